// Package concurrent measures round trips on many goroutines at once.
package concurrent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/bench/report"
)

// The groups of cases.
const (
	fresh  = "fresh"  // each call gets a new buffer
	reused = "reused" // each goroutine keeps one
)

// maxGoroutines bounds the memory of the goroutines' own coders.
const maxGoroutines = 100_000

// Run measures c, whose value is a *T, at each number of goroutines. If ctx ends, it
// returns the results so far.
func Run[T any](ctx context.Context, o harness.Options, c cases.Case, goroutines []int) (report.Document, error) {
	document := report.New("Concurrent round trips of "+c.Name, o)
	document.Legend = legend
	if len(goroutines) == 0 || slices.Min(goroutines) < 1 || slices.Max(goroutines) > maxGoroutines {
		return document, fmt.Errorf("each number of goroutines must be from 1 to %d", maxGoroutines)
	}
	s := harness.Suite{Name: "concurrent-" + c.Name, About: "round trips on many goroutines", ByFormat: true}
	for _, group := range []string{fresh, reused} {
		for _, n := range goroutines {
			named := cases.Case{Name: caseName(n), Load: c.Load}
			s.Cases = append(s.Cases, jobs.Grouped(group, jobs.Each([]cases.Case{named}, job[T](group, n, o), entrants.All))...)
		}
	}
	r, err := harness.Run(ctx, s, o)
	document.Add(r, sections(r, goroutines)...)
	return document, err
}

func caseName(goroutines int) string { return "goroutines=" + strconv.Itoa(goroutines) }

func job[T any](group string, goroutines int, o harness.Options) jobs.Job[cases.Specimen] {
	return func(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
		value, ok := s.Value.(*T)
		if !ok {
			return nil, errors.New("the case has a value of another type")
		}
		entered := jobs.Enter(libraries, func(l entrants.Library) *harness.Entrant {
			coder := func() *jobs.Coder {
				c := jobs.NewCoder(l, s)
				if group == reused {
					c.Marshal = reusing(l)
				}
				return c
			}
			c := coder()
			if !c.RoundTrips() || c.Marshal == nil {
				return nil
			}
			e := c.Entrant(c.RunRoundTrips, c.CheckRoundTrip)
			e.Sample = func() (harness.Sample, error) {
				return together(goroutines, o.SampleTime, func() work {
					own := coder()
					if group == reused {
						// One of a thousand goroutines makes few calls, so its buffer must have grown
						// already. An error comes again in the sample.
						_, _ = own.Marshal(own.Values[0])
					}
					return own.RunRoundTrips
				})
			}
			return e
		})
		return append(entered,
			handing("by-value", goroutines, o, func() T { return *value }),
			handing("by-pointer", goroutines, o, func() *T { return value })), nil
	}
}

// reusing returns a Marshal whose result lasts until its next call, or nil if the
// library cannot write into a buffer.
func reusing(l entrants.Library) func(any) ([]byte, error) {
	// The buffers of two goroutines, and their headers, must not share a cache line.
	own := new(struct {
		slice  []byte
		buffer bytes.Buffer
		first  [1024 - 64]byte
	})
	switch {
	case l.Append != nil:
		own.slice = own.first[: 0 : len(own.first)-64]
		return func(v any) (_ []byte, err error) {
			own.slice, err = l.Append(own.slice[:0], v)
			return own.slice, err
		}
	case l.NewEncoder != nil:
		own.buffer = *bytes.NewBuffer(own.first[: 0 : len(own.first)-64])
		buffer := &own.buffer
		encoder := l.NewEncoder(buffer)
		return func(v any) ([]byte, error) {
			buffer.Reset()
			err := encoder.Encode(v)
			return buffer.Bytes(), err
		}
	}
	return nil
}

// handing is the yardstick of not serializing: each goroutine sends the result to one
// receiver, over a channel with a slot for each.
func handing[Result any](name string, goroutines int, o harness.Options, result func() Result) harness.Entrant {
	return harness.Entrant{
		Format: "channel", Name: name, Role: harness.Shown, Check: func() error { return nil },
		Sample: func() (harness.Sample, error) {
			results, drained := make(chan Result, goroutines), make(chan struct{})
			go func() {
				defer close(drained)
				for r := range results {
					runtime.KeepAlive(&r)
				}
			}()
			defer func() {
				close(results)
				<-drained
			}()
			send := func(n int) error {
				for range n {
					results <- result()
				}
				return nil
			}
			return together(goroutines, o.SampleTime, func() work { return send })
		},
	}
}
