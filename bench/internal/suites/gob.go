package suites

import (
	"cmp"
	"encoding/gob"
	"strconv"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
)

func gobSuite(dir cases.Testdata) harness.Suite {
	gob.Register(cases.User{})
	group := func(name string, list ...cases.Case) []harness.Case {
		return jobs.Grouped(name, jobs.Each(list, gobRoundTrip, entrants.Of(entrants.Gob)))
	}
	held := session("any-struct", cases.User{Name: "name"})
	return suite("gob", "Marshal and Unmarshal against a new standard encoder and decoder",
		group("small", append(cases.Pick(cases.Main(dir), "user", "person", "nested"), session("any-scalars", 7))...),
		group("large", cases.Pick(cases.Main(dir), "twitter", "citm", "canada", "github", "floats", "maps")...),
		group("interface", held),
		jobs.Grouped("unpooled", jobs.Each([]cases.Case{held}, gobFromStandard, entrants.Of(entrants.Gob))))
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

// gobFromStandard decodes what a standard encoder wrote.
func gobFromStandard(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	data, err := entrants.Get(entrants.Gob, entrants.Std).Marshal(s.Value)
	return jobs.Enter(libraries, func(l entrants.Library) *harness.Entrant {
		got, reset := s.Target()
		call := func() error { reset(); return l.Unmarshal(data, got) }
		return l.Entrant(jobs.Repeating(call), func() error { return cmp.Or(call(), jobs.Equivalent(got, s.Value)) })
	}), err
}

// gobRoundTrip works on as much of the value as the standard coders keep, since the
// format drops a pointer to zero.
func gobRoundTrip(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	standard := entrants.Get(entrants.Gob, entrants.Std)
	data, err := standard.Marshal(s.Value)
	if s.Value, _ = s.Target(); err == nil {
		err = standard.Unmarshal(data, s.Value)
	}
	if err != nil {
		return nil, err
	}
	return jobs.RoundTrip(s, libraries)
}
