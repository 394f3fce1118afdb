// Machbench times mach against its peers, checks that they agree, and prints a
// table for each suite. Run it in the bench directory:
//
//	go run ./cmd/machbench -suite decode,encode
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mach/mach/bench/cases"
	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/suites"
)

// profileSamples is the time for which a case is profiled, in samples.
const profileSamples = 100

type settings struct {
	harness.Options
	suites, testdata, cpuProfile string
	markdown, quiet              bool
}

func main() {
	suites.ServeFirstCall()
	if err := parseFlags().run(); err != nil {
		fmt.Fprintln(os.Stderr, "machbench:", err)
		os.Exit(1)
	}
}

func parseFlags() (s settings) {
	pattern := func(name, usage string, into **regexp.Regexp) {
		flag.Func(name, usage, func(text string) (err error) {
			*into, err = regexp.Compile(text)
			return err
		})
	}
	flag.StringVar(&s.suites, "suite", "decode,encode", "comma-separated `list` of "+suiteNames()+"; or all")
	pattern("case", "run only the cases that match `regexp`", &s.Cases)
	pattern("only", "run only the entrants that match `regexp`", &s.Entrants)
	flag.IntVar(&s.Rounds, "rounds", 5, "samples of each entrant")
	flag.DurationVar(&s.SampleTime, "time", 10*time.Millisecond, "length of a sample")
	flag.StringVar(&s.cpuProfile, "cpuprofile", "", fmt.Sprintf("instead of a table, write to `file` a profile of mach alone, running each case for %d times -time", profileSamples))
	flag.StringVar(&s.testdata, "testdata", "../../shared/testdata", "`directory` that holds corpus/, the shared documents")
	flag.BoolVar(&s.markdown, "markdown", false, "print Markdown")
	flag.BoolVar(&s.quiet, "q", false, "leave out the legend")
	flag.Parse()
	return s
}

func suiteNames() string {
	var names []string
	for _, s := range suites.All("") {
		names = append(names, s.Name)
	}
	return strings.Join(names, ", ")
}

func (s settings) run() error {
	chosen, err := s.chosenSuites()
	switch {
	case err != nil:
		return err
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flag.Arg(0))
	case s.Rounds < 1 || s.SampleTime <= 0:
		return errors.New("-rounds and -time must be positive")
	case len(chosen) == 0:
		return fmt.Errorf("no case matches %q", s.Cases)
	case s.cpuProfile != "" && len(chosen) > 1:
		return errors.New("-cpuprofile takes one suite")
	}
	if !s.quiet && s.cpuProfile == "" {
		fmt.Printf("%s %s/%s, %d CPUs, median of %d rounds. std is encoding/json.\n%s\n",
			runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), s.Rounds, harness.Legend)
	}
	for _, suite := range chosen {
		if failure := s.runSuite(suite); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", suite.Name, failure))
		}
	}
	return err
}

// chosenSuites returns the named suites that have a selected case.
func (s settings) chosenSuites() ([]harness.Suite, error) {
	all := suites.All(cases.Testdata(s.testdata))
	chosen := all
	if s.suites != "all" {
		chosen = nil
		for name := range strings.SplitSeq(s.suites, ",") {
			i := slices.IndexFunc(all, func(suite harness.Suite) bool { return suite.Name == name })
			if i < 0 {
				return nil, fmt.Errorf("no suite %q: there are %s", name, suiteNames())
			}
			chosen = append(chosen, all[i])
		}
	}
	return slices.DeleteFunc(chosen, func(suite harness.Suite) bool { return len(s.Selected(suite)) == 0 }), nil
}

func (s settings) runSuite(suite harness.Suite) error {
	if slices.ContainsFunc(suite.Env, func(setting string) bool { return !slices.Contains(os.Environ(), setting) }) {
		return runInChild(suite)
	}
	if s.cpuProfile != "" {
		file, err := os.Create(s.cpuProfile)
		if err != nil {
			return err
		}
		return errors.Join(harness.Profile(file, suite, s.Options, profileSamples*s.SampleTime), file.Close())
	}
	report, err := harness.Run(suite, s.Options)
	switch {
	case len(report.Rows) == 0:
	case s.markdown:
		fmt.Print("\n", report.Markdown())
	default:
		fmt.Print("\n", report.Text())
	}
	return err
}

// runInChild repeats this command for one suite, in the environment that it needs.
func runInChild(suite harness.Suite) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.Command(self, slices.Concat(os.Args[1:], []string{"-q", "-suite", suite.Name})...)
	child.Env, child.Stdout, child.Stderr = append(os.Environ(), suite.Env...), os.Stdout, os.Stderr
	return child.Run()
}
