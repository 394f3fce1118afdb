package json_test

import (
	std "encoding/json"
	"reflect"
	"testing"

	"github.com/mach/mach/json"
)

type undone struct {
	A [2]*int
	B *int
	M map[string]int
	N [2][2]*int
	Y any
	*InnerEmbedded
}

// Generated code may begin a value before it sees the fault, which can be any short run of
// tokens, and may take the bytes after the input for text.
func TestEveryShortFaultLeavesTheTarget(t *testing.T) {
	tokens := []string{"[", "]", "{", "}", ",", ":", "1", `"A"`, `"A":`, "null", " "}
	for _, c := range []struct {
		lead  string
		fresh target
	}{
		{"", zero[[2]*string]()}, {"[1,", zero[[2]*int]()}, {"[", zero[[2][2]*int]()}, {"[", zero[[2]undone]()},
		{"", zero[[2]map[string]int]()}, {"", zero[[2][]struct{}]()}, {"[1,2,", holding(func() [2]int { return [2]int{7, 8} })},
		{`{`, zero[undone]()}, {`{"M":`, zero[undone]()}, {`{"X"`, zero[undone]()}, {`{"B"`, zero[undone]()}, {`{"N":[[1,2]`, zero[undone]()},
		{`{"Y":`, holding(func() undone { return undone{Y: "a"} })}, {"{", holding(func() any { return &map[string]int{"k": 1} })},
	} {
		var extend func(text string, more int)
		extend = func(text string, more int) {
			want := c.fresh().Pointer
			wantErr := std.Unmarshal([]byte(text), want)
			for _, beyond := range []string{"\x00", "1]}", "}]", ":1}"} {
				got := c.fresh().Pointer
				if err := json.Unmarshal([]byte(text + beyond)[:len(text)], got); !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
					t.Fatalf("%#q before %#q: %s and error %v", text, beyond, showValue(got), err)
				}
			}
			for i := 0; more > 0 && i < len(tokens); i++ {
				extend(text+tokens[i], more-1)
			}
		}
		extend(c.lead, 3)
	}
}
