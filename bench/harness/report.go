package harness

import (
	"math"
	"slices"
)

// A Report holds the results of a suite.
type Report struct {
	Suite Suite
	Rows  []Row
}

// A Row holds the results of a case.
type Row struct {
	Case    Case
	Results []Result
}

// A Result is the median of an entrant's samples, or zero if it could not run.
type Result struct {
	Name  string
	Role  Role
	Fault error // why the entrant is out of the competition
	Sample
}

func (r Row) find(want func(Result) bool) (Result, bool) {
	if i := slices.IndexFunc(r.Results, want); i >= 0 {
		return r.Results[i], true
	}
	return Result{}, false
}

func (r Row) subject() (Result, bool) {
	return r.find(func(e Result) bool { return e.Role == Subject })
}

func (r Row) named(name string) (Result, bool) {
	return r.find(func(e Result) bool { return e.Name == name })
}

// Ratio returns how many times faster the subject is than the fastest competing
// peer, and that peer. Without a sound subject and a sound peer, ok is false.
func (r Row) Ratio() (ratio float64, peer string, ok bool) {
	subject, ok := r.subject()
	if !ok || subject.Fault != nil {
		return 0, "", false
	}
	fastest := math.Inf(1)
	for _, e := range r.Results {
		if e.Role == Peer && e.Fault == nil && e.Nanoseconds < fastest {
			fastest, peer = e.Nanoseconds, e.Name
		}
	}
	return fastest / subject.Nanoseconds, peer, peer != ""
}

// A Summary condenses the ratios of a group of cases.
type Summary struct {
	Group     string
	Mean      float64 // geometric, over InMean cases
	InMean    int
	Worst     float64
	WorstCase string
}

// Summaries returns one summary for each group that has a counted ratio.
func (r Report) Summaries() []Summary {
	var summaries []Summary
	for _, row := range r.Rows {
		ratio, _, ok := row.Ratio()
		if !ok || row.Case.Weight == Uncounted {
			continue
		}
		i := slices.IndexFunc(summaries, func(s Summary) bool { return s.Group == row.Case.Group })
		if i < 0 {
			i, summaries = len(summaries), append(summaries, Summary{Group: row.Case.Group, Mean: 1, Worst: math.Inf(1)})
		}
		s := &summaries[i]
		if ratio < s.Worst {
			s.Worst, s.WorstCase = ratio, row.Case.Name
		}
		if row.Case.Weight == MeanAndWorst {
			s.InMean++
			s.Mean *= math.Pow(ratio/s.Mean, 1/float64(s.InMean))
		}
	}
	return summaries
}
