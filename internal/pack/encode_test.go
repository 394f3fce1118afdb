package pack

import (
	"strings"
	"testing"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/testkit"
)

func TestOutputsAroundTheEndOfASmallBuffer(t *testing.T) {
	type record struct {
		Text string
		Tail []int64
	}
	everyWay(t, func(t *testing.T, o *Options) {
		check := func(v *record) {
			t.Helper()
			var want []byte
			testkit.Portably(func() { want = encode(t, v, o) })
			var results [][]byte
			for range 6 { // enough for large outputs to go straight into the result
				results = append(results, encode(t, v, o))
			}
			encode(t, &record{Text: "must not show in earlier results"}, o)
			for i, got := range results {
				if diff := testkit.DiffBytes(got, want); diff != "" {
					t.Fatalf("call %d for %d bytes: %s", i, len(want), diff)
				}
			}
		}
		const limit = alloc.SmallBuffer - output.Margin
		for _, edge := range []int{limit, alloc.SmallBuffer} {
			for size := edge - 80; size < edge+8; size++ {
				check(&record{strings.Repeat("x", size), []int64{1 << 40, -1}})
				check(&record{Text: "small"})
			}
		}
		for size := limit - 3*output.Margin; size < limit; size += 97 {
			check(&record{strings.Repeat("x", size), make([]int64, 2*output.Margin)})
		}
	})
}
