package jobs

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"sync"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
)

// A Coder is a library with the messages of a case, in the form that it takes them.
// Making one calls no library, so that a first call can be timed.
type Coder struct {
	entrants.Library
	messages []cases.Specimen
	Values   []any // nil if the library cannot encode them
	// Target is nil if the library cannot decode. It is pointer, adapted.
	Target, pointer any
	Reset           func()
}

// NewCoder readies l for s. A Protobuf library can do nothing without a schema.
func NewCoder(l entrants.Library, s cases.Specimen) *Coder {
	c := &Coder{Library: l}
	if l.Format == entrants.Proto {
		if s.Schema == nil {
			return c
		}
		s = *s.Schema
	}
	c.messages = s.Messages()
	if c.pointer, c.Reset = s.Target(); l.Unmarshal != nil {
		c.Target = l.Adapted(c.pointer)
	}
	if l.Marshal != nil && l.Adapted(s.Value) != nil {
		for _, m := range c.messages {
			c.Values = append(c.Values, l.Adapted(m.Value))
		}
	}
	return c
}

// RoundTrips reports whether the library can both encode and decode.
func (c *Coder) RoundTrips() bool { return c.Values != nil && c.Target != nil }

// decodesTo checks what data decodes to. The second call meets whatever the first
// left in the library and the target.
func (c *Coder) decodesTo(data []byte, want any, same func(got, want any) error) error {
	defer c.Reset()
	for range 2 {
		c.Reset()
		if err := c.Unmarshal(data, c.Target); err != nil {
			return err
		}
		if err := same(c.pointer, want); err != nil {
			return err
		}
	}
	return nil
}

// CheckRoundTrip checks that the library reads back each value that it writes, and
// returns the bytes written.
func (c *Coder) CheckRoundTrip() (size int, loss error) {
	for i, m := range c.messages {
		data, err := c.Marshal(c.Values[i])
		if err != nil {
			return 0, err
		}
		size += len(data)
		if err := c.decodesTo(data, m.Value, Equivalent); isFailure(err) {
			return 0, err
		} else if loss = cmp.Or(loss, err); c.Format == entrants.Proto { // mach must not merely agree with itself
			loss = cmp.Or(loss, NewCoder(official, cases.Specimen{Schema: &m}).decodesTo(data, m.Value, Equivalent))
		}
	}
	return size, loss
}

func isFailure(err error) bool {
	_, lost := errors.AsType[harness.Loss](err)
	return err != nil && !lost
}

var (
	std      = entrants.Get(entrants.JSON, entrants.Std)
	official = entrants.Get(entrants.Proto, "official")
)

// jsonLoss returns the check that JSON keeps the values of s. A library that agrees
// with the standard package keeps what that keeps. There is nothing to check where
// the case is about decoding into another type.
func jsonLoss(s cases.Specimen) func() error {
	return sync.OnceValue(func() error {
		c := NewCoder(std, s)
		if reflect.TypeOf(s.Value) != reflect.TypeOf(c.pointer) {
			return nil
		}
		_, err := c.CheckRoundTrip()
		return err
	})
}

// input returns the bytes to decode. A format without given ones decodes its own.
func (c *Coder) input(m cases.Specimen) ([]byte, error) {
	switch {
	case c.Format == entrants.JSON:
		return m.JSON, nil
	case c.Format == entrants.Proto:
		return m.Wire, nil
	case m.Sent != nil:
		return c.Marshal(c.Adapted(m.Sent))
	}
	return c.Marshal(c.Adapted(m.Value))
}

func (c *Coder) checkDecoding(m cases.Specimen, input []byte) error {
	if c.Format != entrants.JSON {
		return c.decodesTo(input, m.Value, Equivalent)
	}
	want, _ := m.Target()
	if err := json.Unmarshal(input, want); err != nil {
		return err
	} else if c.OwnNumbers {
		return c.decodesTo(input, want, Equivalent)
	}
	return c.decodesTo(input, want, SameDecoded)
}

// Decoding is the job of Unmarshal.
func Decoding(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	loss := jsonLoss(s)
	return Enter(libraries, func(l entrants.Library) *harness.Entrant {
		c := NewCoder(l, s)
		if c.Target == nil {
			return nil
		}
		size := 0
		prepare := sync.OnceValues(func() (inputs [][]byte, failure error) {
			for _, m := range c.messages {
				input, err := c.input(m)
				inputs, size, failure = append(inputs, input), size+len(input), cmp.Or(failure, err)
			}
			return inputs, failure
		})
		unmarshal, target, reset := c.Unmarshal, c.Target, c.Reset
		e := l.Entrant(func(n int) error {
			defer reset() // the result is garbage, not a load on the next entrant's heap
			inputs, err := prepare()
			if err != nil {
				return err
			}
			for range n {
				for _, input := range inputs {
					reset()
					if err := unmarshal(input, target); err != nil {
						return err
					}
				}
			}
			return nil
		}, func() error {
			inputs, err := prepare()
			for i := 0; i < len(inputs) && err == nil; i++ {
				err = c.checkDecoding(c.messages[i], inputs[i])
			}
			if err == nil && l.Format == entrants.JSON {
				return loss()
			}
			return err
		})
		e.Size = func() int { return size }
		return e
	}), nil
}

// checkJSON holds what the library writes to what the standard package writes.
func (c *Coder) checkJSON() (size int, loss error) {
	for i, m := range c.messages {
		want, wantErr := json.Marshal(m.Value)
		got, err := c.Marshal(c.Values[i])
		if err := cmp.Or(err, wantErr); err != nil {
			return 0, err
		}
		size, loss = size+len(got), cmp.Or(loss, Agree(c.Agreement, got, want))
	}
	return size, loss
}

// Encoding is the job of Marshal.
func Encoding(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	loss := jsonLoss(s)
	return Enter(libraries, func(l entrants.Library) *harness.Entrant {
		c := NewCoder(l, s)
		marshal, values := c.Marshal, c.Values
		if values == nil {
			return nil
		}
		return c.Entrant(func(n int) error {
			for range n {
				for _, value := range values {
					if _, err := marshal(value); err != nil {
						return err
					}
				}
			}
			return nil
		}, func() (int, error) {
			if l.Format != entrants.JSON {
				return c.CheckRoundTrip()
			}
			size, err := c.checkJSON()
			return size, cmp.Or(err, loss())
		})
	}), nil
}

// RoundTrip is the job of Marshal followed by Unmarshal.
func RoundTrip(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	return Enter(libraries, func(l entrants.Library) *harness.Entrant {
		c := NewCoder(l, s)
		if !c.RoundTrips() {
			return nil
		}
		return c.Entrant(func(n int) error {
			defer c.Reset()
			return c.RunRoundTrips(n)
		}, c.CheckRoundTrip)
	}), nil
}

// RunRoundTrips encodes and decodes every message n times.
func (c *Coder) RunRoundTrips(n int) error {
	for range n {
		for _, value := range c.Values {
			c.Reset()
			data, err := c.Marshal(value)
			if err == nil {
				err = c.Unmarshal(data, c.Target)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Entrant returns the library doing a job whose check also finds the encoded size.
func (c *Coder) Entrant(run func(n int) error, check func() (size int, err error)) *harness.Entrant {
	var size int
	e := c.Library.Entrant(run, func() (err error) {
		size, err = check()
		return err
	})
	e.Size = func() int { return size }
	return e
}
