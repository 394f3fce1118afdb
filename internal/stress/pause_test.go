package stress

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
)

// BenchmarkPause stops the world again and again during one call on a huge document,
// and reports the longest wait. It logs where the call then was.
func BenchmarkPause(b *testing.B) {
	eachShape(b, func(b *testing.B, s shape, f format) {
		huge := sync.OnceValue(func() document { return s.document(b, f, testkit.Cases(200_000_000)) })
		eachEntry(b, f, func(b *testing.B, e entry) {
			d := huge()
			reportPause(b, func() error { return e.call(d) })
		})
	})
}

// BenchmarkPauseWithoutMach gives the waits that the machine causes by itself: in a loop that
// only counts, and in one that writes to 2 GB of pages that the process has not used before.
func BenchmarkPauseWithoutMach(b *testing.B) {
	b.Run("counting", func(b *testing.B) {
		reportPause(b, func() error {
			for start := time.Now(); time.Since(start) < 5*time.Second; {
			}
			return nil
		})
	})
	b.Run("new-pages", func(b *testing.B) {
		reportPause(b, func() error {
			for range 2 << 10 {
				pages := make([]byte, 1<<20)
				for i := 0; i < len(pages); i += os.Getpagesize() {
					pages[i] = 1
				}
			}
			return nil
		})
	})
}

func reportPause(b *testing.B, call func() error) {
	if runtime.GOMAXPROCS(0) < 2 {
		b.Skip("nothing can ask for a stop while the only processor is busy")
	}
	// A collector that waits to scan the caller's stack would take the processor that
	// asks for the stops, and so hide the longest.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	before := stops()
	place := keepStopping(func() {
		for b.Loop() {
			if err := call(); err != nil {
				b.Error(err)
			}
		}
	})
	b.ReportMetric(longestSince(before).Seconds()*1e3, "ms-pause")
	b.Log(place)
}

// stops returns the runtime's histogram of how long the world took to stop.
func stops() *metrics.Float64Histogram {
	samples := []metrics.Sample{{Name: "/sched/pauses/stopping/other:seconds"}}
	metrics.Read(samples)
	return samples[0].Value.Float64Histogram()
}

// longestSince returns the upper bound of the highest bucket that has grown.
func longestSince(before *metrics.Float64Histogram) (longest time.Duration) {
	now := stops()
	for bucket, count := range now.Counts {
		if count > before.Counts[bucket] {
			longest = time.Duration(now.Buckets[bucket+1] * float64(time.Second))
		}
	}
	return longest
}

// keepStopping stops the world while work runs, and returns the innermost calls of work
// at the end of the slowest stop.
func keepStopping(work func()) (place string) {
	done := make(chan struct{})
	var stopper sync.WaitGroup
	stopper.Go(func() {
		var slowest time.Duration
		stacks := make([]byte, 64<<10)
		for {
			select {
			case <-done:
				return
			case <-time.After(time.Millisecond):
			}
			start := time.Now()
			n := runtime.Stack(stacks, true)
			if took := time.Since(start); took > slowest {
				slowest, place = took, innermostCalls(string(stacks[:n]))
			}
		}
	})
	work()
	close(done)
	stopper.Wait()
	return place
}

func innermostCalls(stacks string) string {
	const calls = 6
	var places []string
	for stack := range strings.SplitSeq(stacks, "\n\n") {
		if strings.Contains(stack, "stress.keepStopping(") {
			for line := range strings.Lines(stack) {
				if line[0] == '\t' && len(places) < calls {
					path := strings.Split(strings.Fields(line)[0], "/")
					places = append(places, strings.Join(path[max(0, len(path)-2):], "/"))
				}
			}
		}
	}
	return strings.Join(places, " < ")
}
