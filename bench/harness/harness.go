// Package harness times libraries against each other. A suite is a list of
// cases and a case is a list of entrants; the harness knows no format.
package harness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"runtime/debug"
	"slices"
	"time"
)

// A Suite is one table of results.
type Suite struct {
	Name     string `json:"name"`
	About    string `json:"about"`
	Baseline string `json:"baseline,omitempty"` // the entrant whose memory is shown beside the subject's
	// ByFormat gives each format a subject, which meets only the peers of that format.
	ByFormat bool `json:"by_format,omitempty"`
	// Unit is the benchstat unit of the nanoseconds, if they are not the time of a call.
	Unit  string   `json:"unit,omitempty"`
	Env   []string `json:"env,omitempty"` // NAME=value settings that the process must start with
	Cases []Case   `json:"-"`
}

// Label tells an entrant from the others in the suite. Options.Entrants matches it.
func (s Suite) Label(id ID) string {
	if s.ByFormat {
		return id.String()
	}
	return id.Name
}

// A Case is one job that every entrant does.
type Case struct {
	Group  string `json:"group,omitempty"` // cases of a group, such as a direction, share a mean
	Name   string `json:"name"`
	Weight Weight `json:"weight,omitempty"`
	// Notes are what a reader of the results should know about the data.
	Notes []string `json:"notes,omitempty"`
	// Messages is how many messages one call handles, if several. Results are for one.
	Messages int                       `json:"messages,omitempty"`
	Entrants func() ([]Entrant, error) `json:"-"` // called only if the case runs
}

// FullName is the name that is shown, and that Options.Cases matches.
func (c Case) FullName() string {
	if c.Group == "" {
		return c.Name
	}
	return c.Group + "/" + c.Name
}

// Weight says what a case counts towards.
type Weight string

const (
	MeanAndWorst Weight = ""
	WorstOnly    Weight = "worst only"
	Uncounted    Weight = "uncounted"
)

// Role says what part an entrant plays.
type Role string

const (
	Peer    Role = "peer"    // competes, if it passes its check
	Subject Role = "subject" // is what the ratios are about
	Shown   Role = "shown"   // is timed but does not compete
)

// An ID names a library and the format that it works in.
type ID struct {
	Format string `json:"format,omitempty"`
	Name   string `json:"name"`
}

func (id ID) String() string { return path.Join(id.Format, id.Name) }

// An Entrant is one library doing one case.
type Entrant struct {
	ID
	Role Role
	// Check does the job. It returns a Loss if the outcome is not the right one.
	Check func() error
	// Size returns the encoded bytes of a call, after Check. It may be nil.
	Size func() int
	// Run does the job n times. The loop is the entrant's, so that the harness
	// adds nothing to a call.
	Run func(n int) error
	// Sample is set instead of Run by an entrant that measures itself.
	Sample func() (Sample, error)
}

// A Loss is the error of an entrant that did its job without complaint, but wrongly.
type Loss string

func (l Loss) Error() string { return string(l) }

// ErrDoesLess is the error of an entrant that kept the value but left out some of the
// work. It becomes Shown.
var ErrDoesLess = errors.New("it does less work than the others")

// Lossf returns a Loss with a formatted text.
func Lossf(format string, a ...any) error { return Loss(fmt.Sprintf(format, a...)) }

// A Sample is the cost of one call.
type Sample struct {
	Nanoseconds float64            `json:"ns"`
	Bytes       float64            `json:"alloc_bytes"`
	Allocs      float64            `json:"allocs"`
	Extra       map[string]float64 `json:"extra,omitempty"` // further figures, by benchstat unit
}

// Options select and size a run. A nil pattern matches everything.
type Options struct {
	Cases      *regexp.Regexp `json:"cases,omitempty"`
	Entrants   *regexp.Regexp `json:"entrants,omitempty"`
	Rounds     int            `json:"rounds"`
	SampleTime time.Duration  `json:"sample_ns"`
	GC         GCMode         `json:"gc"`
	// LiveHeap is the bytes that stay allocated during a run, as a program's data would.
	LiveHeap    int64 `json:"live_heap"`
	MemoryLimit int64 `json:"memory_limit"` // in bytes, for GCOff
	// With either file, Run writes profiles and measures nothing.
	CPUProfile  string `json:"cpu_profile,omitempty"`
	HeapProfile string `json:"heap_profile,omitempty"`
	// Progress is called, unless it is nil, before each case.
	Progress func(name string, done, total int) `json:"-"`
}

// Defaults returns the method of the published figures. Six rounds are the fewest
// that give a median a 95% confidence interval.
func Defaults() Options {
	return Options{Rounds: 6, SampleTime: 10 * time.Millisecond, GC: GCForced, LiveHeap: 64 << 20, MemoryLimit: 1 << 30}
}

// Profiling reports whether a profile is asked for.
func (o Options) Profiling() bool { return o.CPUProfile != "" || o.HeapProfile != "" }

// Validate tells of a setting that is out of range.
func (o Options) Validate() error {
	switch {
	case o.Rounds < 1 || o.SampleTime <= 0:
		return errors.New("the rounds and the time of a sample must be positive")
	case o.LiveHeap < 1<<20:
		return errors.New("the live heap must be at least 1 MiB")
	case o.GC == GCOff && o.MemoryLimit < 2*o.LiveHeap:
		return errors.New("the memory limit must be at least twice the live heap")
	case o.GC != GCForced && o.GC != GCDefault && o.GC != GCOff:
		return fmt.Errorf("no GC mode %q: there are %s, %s and %s", o.GC, GCForced, GCDefault, GCOff)
	}
	return nil
}

func matches(pattern *regexp.Regexp, name string) bool {
	return pattern == nil || pattern.MatchString(name)
}

// Selected returns the cases of s that the options ask for.
func (o Options) Selected(s Suite) []Case {
	return slices.DeleteFunc(slices.Clone(s.Cases), func(c Case) bool { return !matches(o.Cases, c.FullName()) })
}

// enter sets up the entrants of c that the options ask for.
func (o Options) enter(s Suite, c Case) (entrants []Entrant, err error) {
	err = Recovering(func() (err error) {
		entrants, err = c.Entrants()
		return err
	})
	return slices.DeleteFunc(entrants, func(e Entrant) bool { return !matches(o.Entrants, s.Label(e.ID)) }), err
}

// Run measures the selected cases. If ctx ends, it returns what it has so far. A case
// whose files are absent is left out with a note; the error tells of any other that
// could not be set up.
func Run(ctx context.Context, s Suite, o Options) (report Report, failures error) {
	report.Suite = s
	if err := o.Validate(); err != nil {
		return report, err
	}
	defer o.PrepareHeap()()
	if o.Profiling() {
		return report, profile(ctx, s, o)
	}
	selected := o.Selected(s)
	for i, c := range selected {
		if ctx.Err() != nil {
			break
		}
		if o.Progress != nil {
			o.Progress(s.Name+" "+c.FullName(), i, len(selected))
		}
		entrants, err := o.enter(s, c)
		if errors.Is(err, fs.ErrNotExist) {
			if note := fmt.Sprintf("%s is left out: %v", c.Name, err); !slices.Contains(report.Notes, note) {
				report.Notes = append(report.Notes, note)
			}
		} else if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.FullName(), err))
		} else if results := race(ctx, entrants, max(1, c.Messages), o); len(results) > 0 {
			report.Rows = append(report.Rows, Row{c, results, duels(results, s.ByFormat)})
		}
	}
	return report, failures
}

// race checks the entrants and samples them in turn. Each round starts with a
// different one, so that none always runs first. Only whole rounds count.
func race(ctx context.Context, entrants []Entrant, messages int, o Options) []Result {
	results := make([]Result, len(entrants))
	for i, e := range entrants {
		if ctx.Err() != nil {
			return nil
		}
		results[i] = Result{ID: e.ID, Role: e.Role, Outcome: Sound}
		if results[i].blame(Recovering(e.Check)); e.Size != nil && results[i].Outcome != Failed {
			results[i].Size = float64(e.Size()) / float64(messages)
		}
	}
	timer := newTimer(o)
	samplers := make([]func() (Sample, error), len(entrants))
	for i, e := range entrants {
		samplers[i] = timer.sampler(e)
	}
	rounds := 0
	for ; rounds < o.Rounds && sampleEach(ctx, results, samplers, rounds); rounds++ {
	}
	if rounds == 0 {
		return nil
	}
	for i := range results {
		results[i].summarize(rounds, float64(messages))
	}
	return results
}

// sampleEach runs one round, and reports whether it came to its end.
func sampleEach(ctx context.Context, results []Result, samplers []func() (Sample, error), round int) bool {
	for turn := range results {
		i := (round + turn) % len(results)
		if r := &results[i]; r.Outcome != Failed {
			err := Recovering(func() error {
				sample, err := samplers[i]()
				r.Samples = append(r.Samples, sample)
				return err
			})
			if ctx.Err() != nil {
				return false
			} else if err != nil {
				r.Outcome, r.Fault = Failed, err.Error()
			}
		}
	}
	return true
}

// Recovering calls f and turns a panic, also one from a bad address, into an error.
func Recovering(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return f()
}
