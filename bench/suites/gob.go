package suites

import (
	"bytes"
	"encoding/gob"
	"slices"
	"strconv"

	"github.com/mach/mach/bench/cases"
	"github.com/mach/mach/bench/harness"
	machgob "github.com/mach/mach/gob"
)

var (
	machGob  = library{name: mach.name, role: harness.Subject, marshal: machgob.Marshal, unmarshal: machgob.Unmarshal}
	freshGob = library{
		name: "encoding/gob",
		marshal: func(v any) ([]byte, error) {
			var b bytes.Buffer
			err := gob.NewEncoder(&b).Encode(v)
			return b.Bytes(), err
		},
		unmarshal: func(data []byte, v any) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(v) },
	}
)

func gobSuite(dir cases.Testdata) harness.Suite {
	gob.Register(map[string]any{})
	gob.Register([]any{})
	gob.Register(cases.User{})
	libraries := []library{machGob, freshGob}
	named := func(names ...string) []cases.Case {
		return slices.DeleteFunc(cases.Main(dir), func(c cases.Case) bool { return !slices.Contains(names, c.Name) })
	}
	s := suite("gob", "Marshal and Unmarshal against a new standard encoder and decoder",
		grouped("small", each(append(named("user", "person", "nested"), session("any-scalars", 7)), roundTrip, libraries)),
		grouped("large", each(named("twitter", "citm", "canada", "github", "floats", "maps"), roundTrip, libraries)),
		grouped("unpooled", each([]cases.Case{session("any-struct", cases.User{Name: "name"})}, roundTrip, libraries)))
	s.Baseline = freshGob.name
	return s
}

// session returns a case of a small map of interfaces, one of which holds extra.
func session(name string, extra any) cases.Case {
	type record struct {
		ID     string
		Values map[string]any
	}
	return cases.Case{Name: name, Load: func() (cases.Specimen, error) {
		r := &record{"4f1c9a", map[string]any{"extra": extra}}
		for i := range 3 {
			r.Values["key"+strconv.Itoa(i)] = "value"
		}
		return cases.Specimen{Value: r, Target: cases.Zeroed[record]}, nil
	}}
}

// roundTrip is the job of Marshal followed by Unmarshal. The standard coders give the right result.
func roundTrip(s cases.Specimen, libraries []library) ([]harness.Entrant, error) {
	through := func(l library, target any) error {
		data, err := l.marshal(s.Value)
		if err != nil {
			return err
		}
		return l.unmarshal(data, target)
	}
	return enter(libraries, func(l library) *harness.Entrant {
		target, reset := s.Target()
		run := func(n int) error {
			for range n {
				reset()
				if err := through(l, target); err != nil {
					return err
				}
			}
			return nil
		}
		return l.entrant(func(n int) error { defer reset(); return run(n) }, func() error {
			defer reset()
			want, _ := s.Target()
			if err := through(freshGob, want); err != nil {
				return err
			}
			if err := run(2); err != nil {
				return err
			}
			return sameDecoded(target, want)
		})
	}), nil
}
