package harness

import (
	"errors"
	"fmt"
	"slices"
)

// A Report holds the results of a suite.
type Report struct {
	Suite
	Rows  []Row    `json:"rows"`
	Notes []string `json:"notes,omitempty"`
}

// A Row holds the results of a case.
type Row struct {
	Case
	Results []Result `json:"results"`
	Duels   []Duel   `json:"duels,omitempty"`
}

// An Outcome says whether an entrant did its job.
type Outcome string

const (
	Sound  Outcome = "ok"
	Lossy  Outcome = "lossy"  // is timed, but does not compete
	Failed Outcome = "failed" // returned an error or panicked, and has no figures
)

// A Result is the median of an entrant's samples.
type Result struct {
	ID
	Role    Role    `json:"role"`
	Outcome Outcome `json:"outcome"`
	Fault   string  `json:"fault,omitempty"`
	Size    float64 `json:"encoded_bytes,omitempty"`
	Sample
	// Low and High bound the median time with 95% confidence. Too few rounds leave them 0.
	Low     float64  `json:"ns_low,omitempty"`
	High    float64  `json:"ns_high,omitempty"`
	Samples []Sample `json:"samples,omitempty"`
}

// Competes reports whether the result may win.
func (r Result) Competes() bool { return r.Outcome == Sound && r.Role != Shown }

// Times returns the nanoseconds of each round.
func (r Result) Times() []float64 { return r.each(func(s Sample) float64 { return s.Nanoseconds }) }

func (r Result) each(figure func(Sample) float64) []float64 {
	values := make([]float64, len(r.Samples))
	for i, s := range r.Samples {
		values[i] = figure(s)
	}
	return values
}

func (r *Result) blame(err error) {
	if err == nil {
		return
	} else if errors.Is(err, ErrDoesLess) {
		r.Role = Shown
		return
	}
	r.Outcome, r.Fault = Failed, err.Error()
	if _, lost := errors.AsType[Loss](err); lost {
		r.Outcome = Lossy
	}
}

func (r *Result) summarize(rounds int, messages float64) {
	if r.Outcome == Failed {
		r.Samples = nil
		return
	}
	r.Samples = r.Samples[:rounds]
	for i, s := range r.Samples {
		r.Samples[i] = Sample{s.Nanoseconds / messages, s.Bytes / messages, s.Allocs / messages, s.Extra}
	}
	r.Nanoseconds, r.Low, r.High = medianInterval(r.Times())
	r.Bytes = Median(r.each(func(s Sample) float64 { return s.Bytes }))
	r.Allocs = Median(r.each(func(s Sample) float64 { return s.Allocs }))
	r.Extra = map[string]float64{}
	for unit := range r.Samples[0].Extra {
		r.Extra[unit] = Median(r.each(func(s Sample) float64 { return s.Extra[unit] }))
	}
}

// Find returns the first result that is wanted.
func (r Row) Find(want func(Result) bool) (Result, bool) {
	if i := slices.IndexFunc(r.Results, want); i >= 0 {
		return r.Results[i], true
	}
	return Result{}, false
}

// Of returns the result of an entrant, if that has figures.
func (r Row) Of(id ID) (Result, bool) {
	return r.Find(func(e Result) bool { return e.ID == id && e.Outcome != Failed })
}

// Row returns the row of a case, which is empty if the case did not run.
func (r Report) Row(group, name string) Row {
	if i := slices.IndexFunc(r.Rows, func(row Row) bool { return row.Group == group && row.Name == name }); i >= 0 {
		return r.Rows[i]
	}
	return Row{}
}

// SubjectFaults tells of each case in which a subject was lossy or failed.
func (r Report) SubjectFaults() (faults error) {
	for _, row := range r.Rows {
		for _, e := range row.Results {
			if e.Role == Subject && e.Outcome != Sound {
				faults = errors.Join(faults, fmt.Errorf("%s %s: %s: %s", r.Name, row.FullName(), r.Label(e.ID), e.Fault))
			}
		}
	}
	return faults
}

// A Duel sets a sound subject against its fastest competing peer.
type Duel struct {
	Subject ID      `json:"subject"`
	Peer    ID      `json:"peer"`
	Ratio   float64 `json:"ratio"` // the peer's time over the subject's
	Tie     bool    `json:"tie"`
}

func duels(results []Result, byFormat bool) (found []Duel) {
	for _, subject := range results {
		if subject.Role != Subject || !subject.Competes() {
			continue
		}
		var fastest *Result
		for i, e := range results {
			if e.Role == Peer && e.Competes() && (!byFormat || e.Format == subject.Format) &&
				(fastest == nil || e.Nanoseconds < fastest.Nanoseconds) {
				fastest = &results[i]
			}
		}
		if fastest != nil {
			found = append(found, Duel{subject.ID, fastest.ID, fastest.Nanoseconds / subject.Nanoseconds, Tie(subject.Times(), fastest.Times())})
		}
	}
	return found
}

// A Summary condenses the ratios of one subject in a group of cases.
type Summary struct {
	Group     string
	Subject   ID
	Ratios    []float64 // those that count towards the mean
	Worst     Duel
	WorstCase string
}

// Summaries returns one summary for each group and subject that has a counted ratio.
func (r Report) Summaries() (summaries []Summary) {
	for _, row := range r.Rows {
		if row.Weight == Uncounted {
			continue
		}
		for _, d := range row.Duels {
			i := slices.IndexFunc(summaries, func(s Summary) bool { return s.Group == row.Group && s.Subject == d.Subject })
			if i < 0 {
				i, summaries = len(summaries), append(summaries, Summary{Group: row.Group, Subject: d.Subject})
			}
			s := &summaries[i]
			if s.WorstCase == "" || d.Ratio < s.Worst.Ratio {
				s.Worst, s.WorstCase = d, row.Name
			}
			if row.Weight == MeanAndWorst {
				s.Ratios = append(s.Ratios, d.Ratio)
			}
		}
	}
	return summaries
}
