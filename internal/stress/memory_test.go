package stress

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/mach/mach/internal/testkit"
)

const mebibyte = 1 << 20

// TestAHugeMessageLeavesThePools keeps small calls going, so that the pools themselves stay.
func TestAHugeMessageLeavesThePools(t *testing.T) {
	if testing.Short() {
		t.Skip("needs messages of megabytes")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))  // so that every call draws on the same pool
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // two collections in a row would empty it
	const size, most = mebibyte * 5 / 4, mebibyte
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

func TestRepeatedKeysLeaveASmallMap(t *testing.T) {
	eachShape(t, func(t *testing.T, s shape, f format) {
		if s.name != "repeats" || f.Name() == "gob" { // encoding/gob sizes a map by its count
			return
		}
		d := s.document(t, f, mebibyte/4)
		if err := d.Unmarshal(d.data, newLike(d.target)); err != nil { // compiles
			t.Fatal(err)
		}
		growth := func() int64 {
			got, before := newLike(d.target), testkit.SettledHeap()
			defer runtime.KeepAlive(got)
			if err := d.Unmarshal(d.data, got); err != nil {
				t.Fatal(err)
			}
			return testkit.SettledHeap() - before
		}
		// A large map would be there both times, unlike the runtime's own new threads.
		if grown := min(growth(), growth()); grown > int64(len(d.data))/10 {
			t.Errorf("a map with one key holds %d bytes after an input of %d", grown, len(d.data))
		}
		runtime.KeepAlive(d)
	})
}
