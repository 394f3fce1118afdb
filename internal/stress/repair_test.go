package stress

import (
	"strings"
	"testing"

	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

// The last bytes before an unreadable page are read from a copy. Here the invalid ones reach just into those.
func TestInvalidUTF8NearTheEndOfAPage(t *testing.T) {
	fence, lead := testkit.NewFence(t, 1024), strings.Repeat("a", 300)
	for after := jsonscan.Margin - 40; after < jsonscan.Margin; after++ {
		var got struct{ Text, More string } // the second text leaves room in the chunk for the first
		text := `{"Text":"` + lead + "\xff\xff\xff\xff" + `","More":"` + lead[:after-len(`,"More":""}`)] + `"}`
		if err := json.Unmarshal(fence.AtEnd([]byte(text)), &got); err != nil || got.Text != lead+"\ufffd\ufffd\ufffd\ufffd" {
			t.Fatalf("before %d bytes: got %q, %v", after, got.Text, err)
		}
	}
}
