package suites

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/child"
)

// A firstCall names one entrant of one start-up case.
type firstCall struct {
	Testdata      cases.Testdata
	Case, Entrant string
}

var firstCallTask = child.Task[firstCall, harness.Sample]{Variable: "MACHBENCH_FIRST_CALL", Do: measureFirstCall}

func startupCases(dir cases.Testdata) []harness.Case {
	return bothWays([]cases.Case{cases.TwitterCase(dir), cases.Graph()}, mach, sonic)
}

// firstCalls returns the start-up cases with every sample taken in a new process.
func firstCalls(dir cases.Testdata) []harness.Case {
	list := startupCases(dir)
	for i, c := range list {
		list[i].Entrants = func() ([]harness.Entrant, error) {
			entered, err := c.Entrants()
			for j, e := range entered {
				entered[j].Run, entered[j].Sample = nil, firstCall{dir, c.FullName(), e.Name}.inChild
			}
			return entered, err
		}
	}
	return list
}

func (f firstCall) inChild() (harness.Sample, error) {
	return firstCallTask.Call(context.Background(), f)
}

// measureFirstCall relies on a case being set up by encoding/json alone, which leaves
// the entrants cold.
func measureFirstCall(_ context.Context, f firstCall) (harness.Sample, error) {
	for _, c := range startupCases(f.Testdata) {
		if c.FullName() != f.Case {
			continue
		}
		entered, err := c.Entrants()
		if err != nil {
			return harness.Sample{}, err
		}
		if i := slices.IndexFunc(entered, func(e harness.Entrant) bool { return e.Name == f.Entrant }); i >= 0 {
			runtime.GC() // the garbage of setting up is not the entrant's
			return harness.Measure(entered[i].Run, 1)
		}
	}
	return harness.Sample{}, fmt.Errorf("no entrant %q in a start-up case %q", f.Entrant, f.Case)
}
