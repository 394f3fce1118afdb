package suites

import (
	"bytes"
	"runtime"
	"slices"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
)

// binarySuites hold kspack and MessagePack against the same MessagePack peers. Every
// library decodes what it wrote itself.
func binarySuites(dir cases.Testdata) []harness.Suite {
	list := slices.Concat(cases.Main(dir), cases.Sizes())
	race := func(name, about, format string, generated bool) harness.Suite {
		peers := entrants.Where(func(l entrants.Library) bool {
			return l.Format == entrants.Msgpack && l.Name != entrants.Mach && l.Generated == generated
		})
		libraries := append([]entrants.Library{entrants.Get(format, entrants.Mach)}, peers...)
		return harness.Suite{Name: name, About: about, Baseline: peers[0].Name, Cases: slices.Concat(
			jobs.Grouped(jobs.Decode, jobs.Each(list, jobs.Decoding, libraries)),
			jobs.Grouped(jobs.Encode, jobs.Each(list, encodingBesideCopy, libraries)))}
	}
	return []harness.Suite{
		race("msgpack", "MessagePack against the reflection peers", entrants.Msgpack, false),
		race("msgpack-generated", "MessagePack against generated code", entrants.Msgpack, true),
		race("kspack", "kspack against the reflection peers' MessagePack", entrants.KSPack, false),
		race("kspack-generated", "kspack against generated MessagePack code", entrants.KSPack, true),
		suite("kspack-person", "a kspack round trip against encoding/json",
			jobs.Each([]cases.Case{cases.PersonCase()}, jobs.RoundTrip, []entrants.Library{entrants.Get(entrants.KSPack, entrants.Mach), std})),
	}
}

// encodingBesideCopy also shows the floor for the subject: one allocation and a copy.
func encodingBesideCopy(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	written, err := libraries[0].Marshal(s.Value)
	if err != nil {
		return nil, err
	}
	floor := entrants.Library{Name: "copy", Role: harness.Shown}.Entrant(func(n int) error {
		for range n {
			runtime.KeepAlive(bytes.Clone(written))
		}
		return nil
	}, func() error { return nil })
	entered, err := jobs.Encoding(s, libraries)
	return append(entered, *floor), err
}
