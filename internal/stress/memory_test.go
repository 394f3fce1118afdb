package stress

import (
	"runtime"
	"testing"

	"github.com/mach/mach/internal/testkit"
)

const mebibyte = 1 << 20

// TestAHugeMessageLeavesThePools keeps small calls going, so that the pools themselves stay.
func TestAHugeMessageLeavesThePools(t *testing.T) {
	if testing.Short() {
		t.Skip("needs messages of megabytes")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that every call draws on the same pool
	const size, most = mebibyte, mebibyte * 3 / 4
	callAll := func(t *testing.T, s shape, size int) {
		for _, f := range formats {
			if !s.suits(f) || !hasStreams(f) { // Fallback has no memory of its own
				continue
			}
			d := s.document(t, f, size)
			for _, e := range entriesFor(f) {
				if err := e.call(d); err != nil {
					t.Fatalf("%s, %s: %v", f.Name(), e.name, err)
				}
			}
		}
	}
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			settle := func() (live int64) {
				for range 3 {
					callAll(t, s, 1000)
					live = testkit.LiveHeap()
				}
				return live
			}
			before := settle()
			callAll(t, s, size)
			if grown := settle() - before; grown > most {
				t.Errorf("%d bytes stay live after a message of %d in each format", grown, size)
			}
		})
	}
}
