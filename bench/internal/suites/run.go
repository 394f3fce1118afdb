package suites

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/child"
	"github.com/mach/mach/bench/report"
)

// Names returns the names of the suites.
func Names() (names []string) {
	for _, s := range All("") {
		names = append(names, s.Name)
	}
	return names
}

// Run measures the named suites, or all of them for the name "all". The error tells
// of each case in which mach was wrong.
func Run(ctx context.Context, names []string, dir cases.Testdata, o harness.Options) (document report.Document, failures error) {
	chosen, err := choose(names, dir, o)
	if err != nil {
		return document, err
	}
	document = report.New("Suites", o)
	document.Legend = report.RatioLegend
	for _, s := range chosen {
		var r harness.Report
		if len(s.Env) > 0 || len(chosen) > 1 {
			r, err = suiteTask.Call(ctx, suiteRun{s.Name, dir, o}, s.Env...)
		} else {
			r, err = harness.Run(ctx, s, o)
		}
		document.Add(r, report.Ratios(r))
		failures = errors.Join(failures, err, r.SubjectFaults())
	}
	return document, failures
}

// choose returns the named suites that have a selected case.
func choose(names []string, dir cases.Testdata, o harness.Options) (chosen []harness.Suite, err error) {
	all := All(dir)
	for name := range strings.SplitSeq(strings.Join(names, ","), ",") {
		if i := slices.IndexFunc(all, func(s harness.Suite) bool { return s.Name == name }); i >= 0 {
			chosen = append(chosen, all[i])
		} else if name == "all" {
			chosen = append(chosen, all...)
		} else {
			return nil, fmt.Errorf("no suite %q: there are %s, and all", name, strings.Join(Names(), ", "))
		}
	}
	chosen = slices.DeleteFunc(chosen, func(s harness.Suite) bool { return len(o.Selected(s)) == 0 })
	if len(chosen) > 1 && o.Profiling() {
		return nil, errors.New("a profile takes one suite")
	}
	return chosen, nil
}

// A suiteRun asks for a suite in a process of its own. It may need another environment, and
// the heap that earlier suites leave behind makes large allocations slower.
type suiteRun struct {
	Name     string
	Testdata cases.Testdata
	Options  harness.Options
}

var suiteTask = child.Task[suiteRun, harness.Report]{
	Variable: "MACHBENCH_SUITE",
	Do: func(ctx context.Context, r suiteRun) (harness.Report, error) {
		chosen, err := choose([]string{r.Name}, r.Testdata, r.Options)
		if len(chosen) == 0 {
			return harness.Report{}, err
		}
		return harness.Run(ctx, chosen[0], r.Options)
	},
}

// ServeChild must come first in a program that runs suites, some of which start that
// program again.
func ServeChild() {
	firstCallTask.Serve()
	suiteTask.Serve()
}
