package stress

import (
	std "encoding/json"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/json"
)

// callsPerSecond runs call on as many goroutines as there are processors.
func callsPerSecond(b *testing.B, processors int, call func() error) (total float64) {
	const span = 40 * time.Millisecond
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

// reportSpeedup reports the median, over the benchmark's rounds, of the throughput on two
// processors over that on one.
func reportSpeedup(b *testing.B, call func() error) {
	var speedups []float64
	for b.Loop() {
		speedups = append(speedups, callsPerSecond(b, 2, call)/callsPerSecond(b, 1, call))
	}
	slices.Sort(speedups)
	b.ReportMetric(speedups[len(speedups)/2], "speedup")
}

// BenchmarkCores has all goroutines work on the same value and input. The speedup of
// encoding/json shows what the machine allows, and that of allocating alone what the runtime does.
func BenchmarkCores(b *testing.B) {
	ballast := make([]byte, 64<<20) // as in a server, whose heap is not empty
	defer runtime.KeepAlive(ballast)
	for _, size := range []int{200, 4096, 20_000} {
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
