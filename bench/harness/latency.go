package harness

import (
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// The keys of Sample.Extra that Latencies fills.
const (
	P50 = "p50-ns"
	P95 = "p95-ns"
	P99 = "p99-ns"
)

// Latencies is a histogram that several goroutines may add to.
type Latencies struct {
	mu        sync.Mutex
	histogram *hdrhistogram.Histogram
}

// NewLatencies returns a histogram of up to an hour, exact to 1%.
func NewLatencies() *Latencies {
	return &Latencies{histogram: hdrhistogram.New(1, int64(time.Hour), 2)}
}

// Add records the latencies.
func (l *Latencies) Add(latencies ...time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, d := range latencies {
		_ = l.histogram.RecordValue(int64(min(max(d, 1), time.Hour))) // fails only out of range
	}
}

// Percentiles returns P50, P95 and P99.
func (l *Latencies) Percentiles() map[string]float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := func(percentile float64) float64 { return float64(l.histogram.ValueAtPercentile(percentile)) }
	return map[string]float64{P50: at(50), P95: at(95), P99: at(99)}
}
