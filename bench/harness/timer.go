package harness

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

// How garbage collection is charged under GCForced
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

// A GCMode says when the collector runs.
type GCMode string

const (
	GCForced  GCMode = "forced"  // between samples, and is charged as told above
	GCDefault GCMode = "default" // when the runtime decides
	GCOff     GCMode = "off"     // only at the memory limit
)

// PrepareHeap gives this process the live heap and the collector that o asks for.
func (o Options) PrepareHeap() (restore func()) {
	ballast := make([]byte, o.LiveHeap)
	if o.GC != GCOff {
		return func() { runtime.KeepAlive(ballast) }
	}
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(o.MemoryLimit)
	return func() {
		runtime.KeepAlive(ballast)
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}

// A timer samples the entrants of one case.
type timer struct {
	sampleTime time.Duration
	forced     bool
	period     float64 // the live heap, and so the bytes between two collections
	marking    float64 // nanoseconds to collect a heap without garbage
}

func newTimer(o Options) timer {
	t := timer{sampleTime: o.SampleTime, forced: o.GC == GCForced, period: float64(o.LiveHeap)}
	if t.forced {
		collections := make([]float64, 7)
		for i := range collections {
			collections[i] = timeCollection()
		}
		t.marking = Median(collections)
	}
	return t
}

func timeCollection() float64 {
	start := time.Now()
	runtime.GC()
	return float64(time.Since(start))
}

// sampler returns a function that takes one sample of e. The first call also
// finds how many calls fill a sample.
func (t timer) sampler(e Entrant) func() (Sample, error) {
	if e.Sample != nil {
		return func() (Sample, error) {
			if t.forced {
				runtime.GC()
			}
			return e.Sample()
		}
	}
	var stretches, calls int
	var guess Sample
	return func() (mean Sample, err error) {
		if stretches == 0 {
			if stretches, calls, guess, err = t.size(e.Run); err != nil {
				return Sample{}, err
			}
		}
		for range stretches {
			s, err := t.stretch(e.Run, calls, guess)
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

// size divides a sample into stretches of equally many calls, given a guess at the cost of one.
func (t timer) size(run func(n int) error) (stretches, calls int, guess Sample, err error) {
	if err := run(1); err != nil { // refills the pools that collections emptied
		return 0, 0, guess, err
	}
	for n := 1; ; n *= 4 {
		s, err := Measure(run, n)
		if err != nil {
			return 0, 0, guess, err
		}
		if s.Nanoseconds*float64(n) >= float64(t.sampleTime)/8 {
			total := math.Ceil(float64(t.sampleTime) / s.Nanoseconds)
			periods := max(1, math.Ceil(total*s.Bytes/t.period))
			return int(periods), int(math.Ceil(total / periods)), s, nil
		}
	}
}

// stretch times n calls and adds their share of garbage collection.
func (t timer) stretch(run func(n int) error, n int, guess Sample) (Sample, error) {
	if t.forced {
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		t.cycleMemory(float64(n)*guess.Bytes, int(guess.Bytes/max(1, guess.Allocs)))
	}
	if err := run(1); err != nil { // warms pools and caches
		return Sample{}, err
	}
	s, err := Measure(run, n)
	if t.forced {
		sweeping := max(0, timeCollection()-t.marking)
		s.Nanoseconds += t.marking*s.Bytes/t.period + sweeping/float64(n+1)
	}
	return s, err
}

// scratch makes the allocations of cycleMemory reach the heap.
var scratch []byte

// cycleMemory writes to the pages that a stretch will get, and to a period's worth more, and
// frees them. The stretch allocates so many bytes in pieces of a mean size. That decides which
// gaps of the heap it gets, and a page fault there can cost more than the call.
func (t timer) cycleMemory(bytes float64, meanPiece int) {
	write := func(bytes float64, piece int) {
		for range int(bytes) / piece {
			scratch = make([]byte, piece)
			for i := 0; i < piece; i += os.Getpagesize() {
				scratch[i] = 1
			}
		}
	}
	write(1.5*min(bytes, t.period), min(max(meanPiece, 8<<10), 4<<20))
	write(t.period, 4<<20)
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
