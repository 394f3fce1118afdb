package suites

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/mach/mach/bench/cases"
	"github.com/mach/mach/bench/harness"
)

// firstCallVariable holds, in a child process, the firstCall that it is to make.
const firstCallVariable = "MACHBENCH_FIRST_CALL"

// A firstCall names one entrant of one start-up case.
type firstCall struct {
	Testdata      cases.Testdata
	Case, Entrant string
}

func startupCases(dir cases.Testdata) []harness.Case {
	return bothWays([]cases.Case{cases.TwitterCase(dir), cases.Graph()}, mach, sonicStd)
}

// firstCalls returns the start-up cases with every sample taken in a new process.
func firstCalls(dir cases.Testdata) []harness.Case {
	list := startupCases(dir)
	for i, c := range list {
		list[i].Entrants = func() ([]harness.Entrant, error) {
			entrants, err := c.Entrants()
			for j, e := range entrants {
				entrants[j].Run, entrants[j].Sample = nil, firstCall{dir, c.FullName(), e.Name}.inChild
			}
			return entrants, err
		}
	}
	return list
}

func (f firstCall) inChild() (sample harness.Sample, err error) {
	self, selfErr := os.Executable()
	request, err := json.Marshal(f)
	if err := errors.Join(selfErr, err); err != nil {
		return sample, err
	}
	var complaint strings.Builder
	child := exec.Command(self)
	child.Env, child.Stderr = append(os.Environ(), firstCallVariable+"="+string(request)), &complaint
	reply, err := child.Output()
	if err != nil {
		return sample, fmt.Errorf("child process: %w: %s", err, complaint.String())
	}
	err = json.Unmarshal(reply, &sample)
	return sample, err
}

// ServeFirstCall must come first in a program that runs the startup suite. In a
// child process of that suite it measures one call and exits.
func ServeFirstCall() {
	request, isChild := os.LookupEnv(firstCallVariable)
	if !isChild {
		return
	}
	var f firstCall
	err := json.Unmarshal([]byte(request), &f)
	if err == nil {
		err = f.serve()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serve relies on a case being set up by encoding/json alone, which leaves the
// entrants cold.
func (f firstCall) serve() error {
	for _, c := range startupCases(f.Testdata) {
		if c.FullName() != f.Case {
			continue
		}
		entrants, err := c.Entrants()
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(entrants, func(e harness.Entrant) bool { return e.Name == f.Entrant }); i >= 0 {
			runtime.GC() // the garbage of setting up is not the entrant's
			sample, err := harness.Measure(entrants[i].Run, 1)
			return errors.Join(err, json.NewEncoder(os.Stdout).Encode(sample))
		}
	}
	return fmt.Errorf("no entrant %q in a start-up case %q", f.Entrant, f.Case)
}
