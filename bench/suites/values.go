package suites

import (
	"encoding/json"

	"github.com/mach/mach/bench/cases"
	"github.com/mach/mach/bench/harness"
)

// decoding is the job of Unmarshal.
func decoding(s cases.Specimen, libraries []library) ([]harness.Entrant, error) {
	text := s.JSON
	return enter(libraries, func(l library) *harness.Entrant {
		pointer, reset := s.Target()
		target, unmarshal := l.adapted(pointer), l.unmarshal
		if unmarshal == nil || target == nil {
			return nil
		}
		run := func(n int) error {
			defer reset() // the result is garbage, not a load on the next entrant's heap
			for range n {
				reset()
				if err := unmarshal(text, target); err != nil {
					return err
				}
			}
			return nil
		}
		return l.entrant(run, func() error {
			defer reset()
			want, _ := s.Target()
			if err := json.Unmarshal(text, want); err != nil {
				return err
			}
			// The second call meets whatever the first left in the library and the target.
			for range 2 {
				reset()
				if err := unmarshal(text, target); err != nil {
					return err
				}
				if err := sameDecoded(pointer, want); err != nil {
					return err
				}
			}
			return nil
		})
	}), nil
}

// encoding is the job of Marshal.
func encoding(s cases.Specimen, libraries []library) ([]harness.Entrant, error) {
	want, err := json.Marshal(s.Value)
	return enter(libraries, func(l library) *harness.Entrant {
		value, marshal := l.adapted(s.Value), l.marshal
		if marshal == nil || value == nil {
			return nil
		}
		run := func(n int) error {
			for range n {
				if _, err := marshal(value); err != nil {
					return err
				}
			}
			return nil
		}
		return l.entrant(run, func() error {
			got, err := marshal(value)
			if err != nil {
				return err
			}
			return l.judge(got, want)
		})
	}), err
}
