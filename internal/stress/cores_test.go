package stress

import (
	std "encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/json"
)

// callsPerSecond runs call on as many goroutines as there are processors.
func callsPerSecond(b *testing.B, processors int, call func() error) (total float64) {
	const span = 20 * time.Millisecond
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(processors))
	rates := make([]float64, processors)
	var group sync.WaitGroup
	for i := range rates {
		group.Go(func() {
			start, calls := time.Now(), 0
			for batch := 1; time.Since(start) < span; batch += batch/8 + 1 {
				for range batch {
					if err := call(); err != nil {
						b.Error(err)
						return
					}
				}
				calls += batch
			}
			rates[i] = float64(calls) / time.Since(start).Seconds()
		})
	}
	group.Wait()
	for _, rate := range rates {
		total += rate
	}
	return total
}

// speedup returns the throughput on two processors over that on one.
func speedup(b *testing.B, call func() error) float64 {
	return callsPerSecond(b, 2, call) / callsPerSecond(b, 1, call)
}

// hasTwoCores reports whether work that shares nothing and allocates nothing is twice as fast on
// two processors just now. A virtual machine's are at times two threads of one core.
func hasTwoCores(b *testing.B) bool {
	text := []byte("[" + strings.Repeat(`{"key":[1.5,true]},`, 50) + "0]")
	return math.Abs(speedup(b, func() error { runtime.KeepAlive(std.Valid(text)); return nil })-2) < 0.15
}

// reportSpeedup reports the median speedup of the rounds before and after which the machine had two cores.
func reportSpeedup(b *testing.B, call func() error) {
	var speedups []float64
	for before := hasTwoCores(b); b.Loop(); {
		s, after := speedup(b, call), hasTwoCores(b)
		if before && after {
			speedups = append(speedups, s)
		}
		before = after
	}
	if slices.Sort(speedups); len(speedups) > 0 {
		b.ReportMetric(speedups[len(speedups)/2], "speedup")
	}
	b.ReportMetric(float64(len(speedups)), "rounds")
}

// BenchmarkCores has all goroutines work on the same value and input. The speedup of allocating
// alone shows what the runtime allows.
func BenchmarkCores(b *testing.B) {
	ballast := make([]byte, 64<<20) // as in a server, whose heap is not empty
	defer runtime.KeepAlive(ballast)
	for _, size := range []int{200, 4096, 20_000, 60_000} {
		b.Run(fmt.Sprint("allocate/", size), func(b *testing.B) {
			reportSpeedup(b, func() error {
				runtime.KeepAlive(alloc.Append(nil, ballast[:size]))
				return nil
			})
		})
	}
	for _, s := range shapes {
		if s.name != "records" && s.name != "map" {
			continue
		}
		for _, size := range []int{200, 20_000} {
			for _, f := range append(formats[:len(formats):len(formats)], format{Codec: standardJSON{}}) {
				d := s.document(b, f, size)
				for _, e := range entriesFor(f) {
					b.Run(fmt.Sprintf("%s/%s-%d/%s", f.Name(), s.name, size, e.name), func(b *testing.B) {
						reportSpeedup(b, func() error { return e.call(d) })
					})
				}
			}
		}
	}
}

type standardJSON struct{ json.Config }

func (standardJSON) Name() string                       { return "standard" }
func (standardJSON) Marshal(v any) ([]byte, error)      { return std.Marshal(v) }
func (standardJSON) Unmarshal(data []byte, v any) error { return std.Unmarshal(data, v) }

func (standardJSON) Append(dst []byte, v any) ([]byte, error) {
	text, err := std.Marshal(v)
	return append(dst, text...), err
}
