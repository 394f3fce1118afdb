package harness

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

// How garbage collection is charged
//
// With 64 MB live and the default GOGC, a program collects once for every 64 MB
// that it allocates. A sample of some milliseconds is shorter than that period,
// so with the collector left on it would hold one cycle or none, paid for by
// whoever happened to run, and a median would drop the cycles altogether.
//
// So calls are timed in stretches with the collector off. A stretch starts on a
// heap with no garbage, allocates no more than one period does, and ends with a
// forced collection, which is timed too. That collection has two parts:
//
//   - Marking what is live costs the same whoever ran, and is measured for each
//     case on an idle heap. The entrant pays the share that it brought on: its
//     bytes over the bytes of a period.
//   - The rest is sweeping this entrant's garbage, and it pays all of that,
//     although in a program with a core to spare some would be hidden.
//
// Before a stretch, a period's worth of memory is written and freed. Every
// entrant then allocates from pages that are mapped but have left the near
// caches, as in a steady program, whatever the one before it did.
//
// Write barriers, which are on only while the collector marks, are not charged.
// The live heap holds no pointers, so marking is short; a program whose heap is
// full of them gains more from allocating less than these figures show.

// liveHeap is the memory that stays allocated during a run, and so the bytes
// between two collections.
const liveHeap = 64 << 20

func holdLiveHeap() (release func()) {
	ballast := make([]byte, liveHeap)
	return func() { runtime.KeepAlive(ballast) }
}

// A timer samples the entrants of one case.
type timer struct {
	sampleTime time.Duration
	marking    float64 // nanoseconds to collect a heap without garbage
}

func newTimer(sampleTime time.Duration) timer {
	collections := make([]float64, 7)
	for i := range collections {
		collections[i] = timeCollection()
	}
	return timer{sampleTime, median(collections)}
}

func timeCollection() float64 {
	start := time.Now()
	runtime.GC()
	return float64(time.Since(start))
}

// sampler returns a function that takes one sample of run. The first call also
// finds how many calls fill a sample.
func (t timer) sampler(run func(n int) error) func() (Sample, error) {
	var stretches, calls int
	return func() (mean Sample, err error) {
		if stretches == 0 {
			if stretches, calls, err = t.size(run); err != nil {
				return Sample{}, err
			}
		}
		for range stretches {
			s, err := t.stretch(run, calls)
			if err != nil {
				return Sample{}, err
			}
			mean.Nanoseconds += s.Nanoseconds / float64(stretches)
			mean.Bytes += s.Bytes / float64(stretches)
			mean.Allocs += s.Allocs / float64(stretches)
		}
		return mean, nil
	}
}

// size divides a sample into stretches of equally many calls.
func (t timer) size(run func(n int) error) (stretches, calls int, err error) {
	if err := run(1); err != nil { // refills the pools that collections emptied
		return 0, 0, err
	}
	for n := 1; ; n *= 4 {
		s, err := Measure(run, n)
		if err != nil {
			return 0, 0, err
		}
		if s.Nanoseconds*float64(n) >= float64(t.sampleTime)/8 {
			total := math.Ceil(float64(t.sampleTime) / s.Nanoseconds)
			periods := max(1, math.Ceil(total*s.Bytes/liveHeap))
			return int(periods), int(math.Ceil(total / periods)), nil
		}
	}
}

// stretch times n calls and adds their share of garbage collection.
func (t timer) stretch(run func(n int) error, n int) (Sample, error) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	cycleMemory()
	if err := run(1); err != nil { // warms pools and caches
		return Sample{}, err
	}
	s, err := Measure(run, n)
	sweeping := max(0, timeCollection()-t.marking)
	s.Nanoseconds += t.marking*s.Bytes/liveHeap + sweeping/float64(n+1)
	return s, err
}

// scratch makes the allocations of cycleMemory reach the heap.
var scratch []byte

// cycleMemory writes to a period's worth of pages and frees them.
func cycleMemory() {
	const piece = 1 << 20
	for range liveHeap / piece {
		scratch = make([]byte, piece)
		for i := 0; i < piece; i += os.Getpagesize() {
			scratch[i] = 1
		}
	}
	scratch = nil
	runtime.GC()
}

// Measure returns the mean cost of n calls, with no warm-up and no accounting
// for the collector.
func Measure(run func(n int) error, n int) (Sample, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	err := run(n)
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	return Sample{
		Nanoseconds: float64(elapsed) / float64(n),
		Bytes:       float64(after.TotalAlloc-before.TotalAlloc) / float64(n),
		Allocs:      float64(after.Mallocs-before.Mallocs) / float64(n),
	}, err
}
