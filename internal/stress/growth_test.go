package stress

import (
	"runtime"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
)

// allocatedOnce returns the bytes that one call allocates, whatever the pools hold.
func allocatedOnce(t testing.TB, call func() error) float64 {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := call(); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

// checkGrowth compares what is allocated for each byte of two inputs, one ten times the other.
func checkGrowth(t *testing.T, small, large float64) {
	t.Helper()
	// The pools may have had the working memory for one call and not for the other.
	const workingMemory = 24
	if large > 3*small+workingMemory {
		t.Errorf("allocates %.1f bytes for each byte, and %.1f at ten times the size", small, large)
	}
}

func TestMemoryGrowsLinearly(t *testing.T) {
	size := max(testkit.Cases(20_000), 5000)
	eachShape(t, func(t *testing.T, s shape, f format) {
		small, large := s.document(t, f, size), s.document(t, f, 10*size)
		eachEntry(t, f, func(t *testing.T, e entry) {
			perByte := func(d document) float64 {
				return allocatedOnce(t, func() error { return e.call(d) }) / float64(len(d.data))
			}
			perByte(small) // compiles
			checkGrowth(t, perByte(small), perByte(large))
		})
	})
}

// fastest returns the shortest time of some calls, in nanoseconds.
func fastest(b *testing.B, calls int, call func() error) float64 {
	best := time.Duration(1<<63 - 1)
	for range calls {
		start := time.Now()
		if err := call(); err != nil {
			b.Fatal(err)
		}
		best = min(best, time.Since(start))
	}
	return float64(best)
}

// BenchmarkGrowth reports the time for each byte at 1, 10 and 100 times a usual size.
func BenchmarkGrowth(b *testing.B) {
	const calls = 16 // so that some get memory that the process has used before, and no page faults
	eachShape(b, func(b *testing.B, s shape, f format) {
		size := testkit.Cases(32_000)
		documents := map[string]document{"1x": s.document(b, f, size), "10x": s.document(b, f, 10*size), "100x": s.document(b, f, 100*size)}
		eachEntry(b, f, func(b *testing.B, e entry) {
			for b.Loop() {
				for scale, d := range documents {
					b.ReportMetric(fastest(b, calls, func() error { return e.call(d) })/float64(len(d.data)), "ns/B-"+scale)
				}
			}
		})
	})
}
