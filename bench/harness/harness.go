// Package harness times libraries against each other. A suite is a list of
// cases and a case is a list of entrants; the harness knows no format.
package harness

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// A Suite is one table of results.
type Suite struct {
	Name     string
	About    string
	Baseline string   // the entrant whose memory is shown beside the subject's
	Env      []string // NAME=value settings that the process must start with
	Cases    []Case
}

// A Case is one job that every entrant does.
type Case struct {
	Group    string // cases of a group, such as a direction, share a mean
	Name     string
	Weight   Weight
	Entrants func() ([]Entrant, error) // called only if the case runs
}

// FullName is the name that is shown, and that Options.Cases matches.
func (c Case) FullName() string {
	if c.Group == "" {
		return c.Name
	}
	return c.Group + "/" + c.Name
}

// Weight says what a case counts towards.
type Weight int

const (
	MeanAndWorst Weight = iota
	WorstOnly
	Uncounted
)

// Role says what part an entrant plays.
type Role int

const (
	Peer    Role = iota // competes, if it passes its check
	Subject             // is what the ratios are about; must pass its check
	Shown               // is timed but does not compete
)

// An Entrant is one library doing one case.
type Entrant struct {
	Name string
	Role Role
	// Check does the job and says how the outcome differs from the right one.
	Check func() error
	// Run does the job n times. The loop is the entrant's, so that the harness
	// adds nothing to a call.
	Run func(n int) error
	// Sample is set instead of Run by an entrant that measures itself.
	Sample func() (Sample, error)
}

// A Sample is the cost of one call.
type Sample struct{ Nanoseconds, Bytes, Allocs float64 }

// Options select and size a run. A nil pattern matches everything.
type Options struct {
	Cases, Entrants *regexp.Regexp
	Rounds          int
	SampleTime      time.Duration
}

func matches(pattern *regexp.Regexp, name string) bool {
	return pattern == nil || pattern.MatchString(name)
}

// Selected returns the cases of s that the options ask for.
func (o Options) Selected(s Suite) []Case {
	return slices.DeleteFunc(slices.Clone(s.Cases), func(c Case) bool { return !matches(o.Cases, c.FullName()) })
}

// Run measures the selected cases. The error tells of a case that could not be
// set up, which ends the run, and of each in which the subject was wrong.
func Run(s Suite, o Options) (Report, error) {
	defer holdLiveHeap()()
	report := Report{Suite: s}
	var failures error
	for _, c := range o.Selected(s) {
		entrants, err := c.Entrants()
		if err != nil {
			return report, errors.Join(failures, fmt.Errorf("%s: %w", c.FullName(), err))
		}
		entrants = slices.DeleteFunc(entrants, func(e Entrant) bool { return !matches(o.Entrants, e.Name) })
		row := Row{c, race(entrants, o)}
		if subject, _ := row.subject(); subject.Fault != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %s: %w", c.FullName(), subject.Name, subject.Fault))
		}
		report.Rows = append(report.Rows, row)
	}
	return report, failures
}

// race checks the entrants and samples them in turn. Each round starts with a
// different one, so that none always runs first.
func race(entrants []Entrant, o Options) []Result {
	results := make([]Result, len(entrants))
	for i, e := range entrants {
		results[i] = Result{Name: e.Name, Role: e.Role, Fault: recovering(e.Check)}
	}
	timer := newTimer(o.SampleTime)
	samples := make([][]Sample, len(entrants))
	samplers := make([]func() (Sample, error), len(entrants))
	for i, e := range entrants {
		if samplers[i] = e.Sample; e.Sample == nil {
			samplers[i] = timer.sampler(e.Run)
		}
	}
	for round := range o.Rounds {
		for turn := range entrants {
			i := (round + turn) % len(entrants)
			if samplers[i] == nil {
				continue
			}
			var sample Sample
			err := recovering(func() (err error) {
				sample, err = samplers[i]()
				return err
			})
			if err != nil {
				results[i].Fault, samplers[i], samples[i] = err, nil, nil
				continue
			}
			samples[i] = append(samples[i], sample)
		}
	}
	for i := range results {
		results[i].Sample = medianSample(samples[i])
	}
	return results
}

// recovering calls f and turns a panic into an error.
func recovering(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return f()
}

func medianSample(samples []Sample) Sample {
	var nanoseconds, bytes, allocs []float64
	for _, s := range samples {
		nanoseconds, bytes, allocs = append(nanoseconds, s.Nanoseconds), append(bytes, s.Bytes), append(allocs, s.Allocs)
	}
	return Sample{median(nanoseconds), median(bytes), median(allocs)}
}

// median returns 0 for no values.
func median(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(n-1)/2] + values[n/2]) / 2
}
