package concurrent

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/machine"
)

// The keys of Sample.Extra, beside the percentiles.
const (
	cpuUse     = "cpu-%" // of one core
	gcCycles   = "gc-cycles"
	gcPauses   = "gc-pause-ns" // their sum
	gcMaxPause = "gc-max-pause-ns"
)

// A work makes n calls.
type work = func(n int) error

// turnTime is about how long a goroutine runs before it yields, as one that served
// requests would. Without that, a few of a thousand would fill the whole sample. One
// call of each turn is timed, so the clock adds little to the throughput.
const turnTime = 20 * time.Microsecond

// together runs a work on each goroutine for about the given time. The sample's
// nanoseconds are the time that passed over the calls of them all.
func together(goroutines int, length time.Duration, newWork func() work) (harness.Sample, error) {
	turn, err := turnCalls(newWork())
	if err != nil {
		return harness.Sample{}, err
	}
	var (
		running   sync.WaitGroup
		turns     atomic.Int64
		deadline  time.Time
		start     = make(chan struct{})
		latencies = harness.NewLatencies()
		failures  = make([]error, goroutines)
	)
	for i := range goroutines {
		do, pending := newWork(), make([]time.Duration, 0, 32)
		running.Go(func() {
			<-start
			failures[i] = harness.Recovering(func() error {
				for time.Now().Before(deadline) || turns.Load() == 0 {
					err := do(turn - 1)
					began := time.Now()
					if err := cmp.Or(err, do(1)); err != nil {
						return err
					}
					if pending = append(pending, time.Since(began)); len(pending) == cap(pending) {
						latencies.Add(pending...)
						pending = pending[:0]
					}
					turns.Add(1)
					runtime.Gosched()
				}
				return nil
			})
			latencies.Add(pending...)
		})
	}
	var before, after debug.GCStats
	debug.ReadGCStats(&before)
	cpuBefore, _ := machine.CPUTime()
	whole, err := harness.Measure(func(int) error {
		deadline = time.Now().Add(length)
		close(start)
		running.Wait()
		return cmp.Or(failures...)
	}, 1)
	cpuAfter, cpuKnown := machine.CPUTime()
	debug.ReadGCStats(&after)

	calls, cycles := float64(turns.Load()*int64(turn)), after.NumGC-before.NumGC
	extra := latencies.Percentiles()
	extra[gcCycles], extra[gcPauses] = float64(cycles), float64(after.PauseTotal-before.PauseTotal)
	extra[gcMaxPause] = float64(slices.Max(append(after.Pause[:min(int(cycles), len(after.Pause))], 0)))
	if cpuKnown {
		extra[cpuUse] = 100 * float64(cpuAfter-cpuBefore) / whole.Nanoseconds
	}
	return harness.Sample{Nanoseconds: whole.Nanoseconds / calls, Bytes: whole.Bytes / calls, Allocs: whole.Allocs / calls, Extra: extra}, err
}

// turnCalls warms the library and finds how many calls fill a turn.
func turnCalls(do work) (calls int, err error) {
	for range 3 {
		n := 0
		for start := time.Now(); err == nil && (n == 0 || time.Since(start) < turnTime); n++ {
			err = do(1)
		}
		calls = max(calls, n)
	}
	return calls, err
}
