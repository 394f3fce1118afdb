package testkit

import (
	"runtime"
	"runtime/debug"
)

// LiveHeap collects garbage once and returns the bytes still in use. What a
// sync.Pool holds survives one collection, so it is counted.
func LiveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// SettledHeap is LiveHeap without what the pools hold.
func SettledHeap() int64 {
	runtime.GC()
	return LiveHeap()
}

// Allocated returns the bytes and objects that one call of f allocates once it
// is warm. Like testing.AllocsPerRun it uses one processor, and it holds off
// the collector, so that pools stay filled.
func Allocated(f func()) (bytes, objects uint64) {
	const warmUps, runs = 2, 3
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for range warmUps {
		f()
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range runs {
		f()
	}
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) / runs, (after.Mallocs - before.Mallocs) / runs
}
