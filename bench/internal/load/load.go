package load

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/bench/report"
	"github.com/mach/mach/contrib/examples/orders"
)

const (
	maxItems    = 10_000
	maxMessage  = 16 << 20 // holds maxItems in every format
	maxRequests = 5e6      // of one sample, which are queued in memory
	// kneeFactor is the rise of P99 that is a knee.
	kneeFactor = 3
)

// Options shape the load.
type Options struct {
	Items       int           `json:"items"`       // of each order
	Rate        float64       `json:"rate"`        // requests a second of the first step
	Step        float64       `json:"step"`        // the factor from one rate to the next
	MaxRate     float64       `json:"max_rate"`    // the steps end here at the latest
	Connections int           `json:"connections"` // the most requests under way
	Latency     time.Duration `json:"latency_ns"`  // that each request asks for
	Errors      float64       `json:"errors"`      // the share of requests that ask for an error
}

// Defaults returns a load of orders of about 2 kB of Protobuf.
func Defaults() Options {
	return Options{Items: 20, Rate: 1000, Step: 1.5, MaxRate: 300_000, Connections: 64}
}

func (o Options) validate(method harness.Options) error {
	switch {
	case o.Items < 1 || o.Items > maxItems:
		return fmt.Errorf("an order has from 1 to %d items", maxItems)
	case !(o.Rate >= 1 && o.MaxRate >= o.Rate && o.Step >= 1.1):
		return errors.New("the rate must be from 1 to the highest rate, and the step at least 1.1")
	case o.MaxRate*method.SampleTime.Seconds() > maxRequests:
		return fmt.Errorf("a sample at the highest rate may have at most %.0f requests", maxRequests)
	case o.Connections < 1 || o.Connections > 10_000:
		return errors.New("there may be from 1 to 10000 connections")
	case o.Latency < 0 || o.Latency > MaxLatency || o.Latency%time.Millisecond != 0:
		return fmt.Errorf("the latency must be whole milliseconds, up to %v", MaxLatency)
	case !(o.Errors >= 0 && o.Errors <= 1):
		return errors.New("the share of errors must be from 0 to 1")
	}
	return nil
}

// A route is one way to call the service.
type route struct {
	library entrants.Library // its format is the transport, and for HTTP also the body's
	send    caller
}

func connect(p ports, connections int) (routes []route, hangUp func() error, err error) {
	client := newHTTPClient(connections)
	var closers []func() error
	hangUp = func() (err error) {
		client.CloseIdleConnections()
		for _, c := range closers {
			err = errors.Join(err, c())
		}
		return err
	}
	for _, l := range httpLibraries() {
		routes = append(routes, route{entrants.Library{Format: "http-" + l.Format, Name: l.Name, Role: l.Role}, httpCaller(client, p.HTTP, l)})
	}
	for _, c := range grpcCodecs {
		send, closer, err := grpcCaller(p.GRPC[c.name], c.codec)
		if err != nil {
			return nil, hangUp, err
		}
		routes, closers = append(routes, route{entrants.Library{Format: "grpc", Name: c.name}, send}), append(closers, closer)
	}
	return routes, hangUp, nil
}

func (o Options) entrant(ctx context.Context, r route, rate float64, length time.Duration) harness.Entrant {
	order := orders.Sample(o.Items)
	e := r.library.Entrant(nil, func() error {
		const firstCall = 30 * time.Second // in which a library may compile the type
		ctx, cancel := context.WithTimeout(ctx, firstCall)
		defer cancel()
		want, wantErr := new(orders.Service).Quote(ctx, proto.CloneOf(order))
		got, err := r.send(ctx, call{order: order})
		if err := errors.Join(err, wantErr); err != nil {
			return err
		}
		return jobs.Equivalent(got, want)
	})
	e.Sample = func() (harness.Sample, error) { return o.drive(ctx, r.send, order, rate, length) }
	return *e
}

// Run starts the service, raises the rate until each route has passed its knee, and
// stops the service. If ctx ends, it returns the results so far.
func Run(ctx context.Context, method harness.Options, o Options) (document report.Document, err error) {
	document = report.New("Load on an order service", method, "github.com/go-kit/kit", "google.golang.org/grpc")
	if err := errors.Join(method.Validate(), o.validate(method)); err != nil {
		return document, err
	}
	p, stop, err := startServer(method)
	if err != nil {
		return document, err
	}
	routes, hangUp, err := connect(p, o.Connections)
	defer func() { err = errors.Join(err, hangUp(), stop()) }()

	all := harness.Report{Name: "load", About: "quotes of an order", ByFormat: true, Unit: harness.P99}
	var rates []float64
	for rate := o.Rate; rate <= o.MaxRate; rate = math.Ceil(rate * o.Step) {
		rates = append(rates, rate)
	}
	var measured []float64
	for i := 0; i < len(rates) && len(routes) > 0 && err == nil && ctx.Err() == nil; i++ {
		step, stepMethod := all.Suite, method
		step.Cases = []harness.Case{{Name: fmt.Sprintf("rate=%.0f", rates[i]), Entrants: func() (entered []harness.Entrant, _ error) {
			for _, r := range routes {
				entered = append(entered, o.entrant(ctx, r, rates[i], method.SampleTime))
			}
			return entered, nil
		}}}
		if method.Progress != nil {
			stepMethod.Progress = func(name string, _, _ int) { method.Progress(name, i, len(rates)) }
		}
		var r harness.Report
		if r, err = harness.Run(ctx, step, stepMethod); len(r.Rows) == 0 {
			continue
		}
		all.Rows, measured = append(all.Rows, r.Rows[0]), append(measured, rates[i])
		routes = slices.DeleteFunc(routes, func(route route) bool {
			_, running := r.Rows[0].Of(route.library.ID())
			_, past := kneeOf(all.Rows, route.library.ID())
			return !running || past
		})
	}
	describe(&document, all, measured, o)
	return document, err
}

// kneeOf returns the first row in which a route left requests unanswered, or from which
// its P99 stays risen, or -1. A rise in the last row may yet prove a passing disturbance,
// so it is not sure.
func kneeOf(rows []harness.Row, id harness.ID) (knee int, sure bool) {
	knee = -1
	var calm [][]float64
	for i, row := range rows {
		e, ran := row.Of(id)
		if !ran {
			break
		}
		swamped := e.Extra[unanswered] > 0
		switch steps := append(calm, e.Times()); {
		case !swamped && harness.Knee(steps, kneeFactor) == 0:
			knee, calm = -1, steps
		case knee >= 0:
			return knee, true
		case swamped:
			return i, true
		default:
			knee = i
		}
	}
	return knee, false
}
