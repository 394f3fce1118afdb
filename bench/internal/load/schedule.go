package load

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
)

// A call is one request for a quote.
type call struct {
	order   *orderpb.Order
	headers map[string]string
}

// A caller returns errInjected for a 503 or its gRPC equivalent.
type caller func(context.Context, call) (*orderpb.Order, error)

// The keys of Sample.Extra, beside the percentiles.
const (
	answerRate = "answers/s"
	refused    = "refused-%"    // as the request asked
	unanswered = "unanswered-%" // when patience ran out
)

// patience is how long past the last request's due time answers are waited for.
const patience = time.Second

// drive sends requests at even intervals, whether or not earlier ones have been
// answered. A latency runs from the time that a request was due, so one that had to
// wait for a connection, or for this process, is charged for that. The sample's
// nanoseconds are P99.
func (o Options) drive(ctx context.Context, send caller, order *orderpb.Order, rate float64, length time.Duration) (harness.Sample, error) {
	type request struct {
		due time.Time
		call
	}
	served, spoilt := call{order, map[string]string{}}, call{order, map[string]string{typeHeader: "error"}}
	if o.Latency > 0 {
		milliseconds := strconv.FormatInt(o.Latency.Milliseconds(), 10)
		served.headers[latencyHeader], spoilt.headers[latencyHeader] = milliseconds, milliseconds
	}
	var (
		total          = int(math.Ceil(rate * length.Seconds()))
		queue          = make(chan request, total)
		latencies      = harness.NewLatencies()
		failures       = make([]error, o.Connections)
		refusals, lost atomic.Int64
		senders        sync.WaitGroup
	)
	deadline := time.Now().Add(length + o.Latency + patience)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for i := range o.Connections {
		senders.Go(func() {
			for r := range queue {
				err := ctx.Err()
				if err == nil {
					err = harness.Recovering(func() error {
						_, err := send(ctx, r.call)
						return err
					})
				}
				latencies.Add(time.Since(r.due))
				switch {
				case errors.Is(err, errInjected):
					refusals.Add(1)
				case err != nil && (ctx.Err() != nil || time.Now().After(deadline)): // the server may see the deadline first
					lost.Add(1)
				case err != nil:
					failures[i] = err
				}
			}
		})
	}
	start := time.Now()
	for i := 0; i < total && !errors.Is(ctx.Err(), context.Canceled); i++ {
		r := request{start.Add(time.Duration(float64(i) / rate * float64(time.Second))), served}
		if int(float64(i+1)*o.Errors) > int(float64(i)*o.Errors) {
			r.call = spoilt
		}
		time.Sleep(time.Until(r.due))
		queue <- r
	}
	close(queue)
	senders.Wait()
	extra := latencies.Percentiles()
	extra[answerRate] = float64(int64(total)-lost.Load()) / max(length, time.Since(start)-o.Latency).Seconds()
	extra[refused], extra[unanswered] = 100*float64(refusals.Load())/float64(total), 100*float64(lost.Load())/float64(total)
	p99 := extra[harness.P99]
	delete(extra, harness.P99)
	return harness.Sample{Nanoseconds: p99, Extra: extra}, cmp.Or(failures...)
}
