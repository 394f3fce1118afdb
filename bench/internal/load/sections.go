package load

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/report"
)

var legend = fmt.Sprintf("Latency runs from the time that a request was due. A knee, ringed in the chart, is the first rate at which P99 "+
	"is over %d times its lowest and stays so, or requests go unanswered. Both ends use the library. %s", kneeFactor, report.MarksLegend)

// Findings are the load, and how much of it each route took.
type Findings struct {
	Options
	Limits []Limit `json:"limits"`
}

// A Limit is where a route's latency gave way.
type Limit struct {
	harness.ID
	Sustained float64 `json:"sustained"`        // the last rate before the knee, or 0
	Knee      float64 `json:"knee"`             // 0 if it was not reached
	Failed    bool    `json:"failed,omitempty"` // the route ended with an error, and not at a knee
	before    harness.Result
}

func describe(document *report.Document, r harness.Report, rates []float64, o Options) {
	findings := Findings{Options: o}
	chart := report.Chart{
		Title: "P99", XLabel: "requests a second", Format: report.Time,
		Curves: report.Curves(r.Rows, func(e harness.Result) float64 { return e.Nanoseconds }),
	}
	steps := report.Section{Title: "steps", About: "each rate, by P99", Notes: report.Faults(r.Rows...)}
	for i, row := range r.Rows {
		table := report.Standings(row, []string{"P50", "P95", "P99", "±", "answers/s", "503", "unanswered"}, figures)
		table.Folded = true
		chart.Steps, steps.Tables = append(chart.Steps, report.Count(rates[i])), append(steps.Tables, table)
	}
	for _, id := range report.Entered(r.Rows...) {
		limit, end := Limit{ID: id}, len(r.Rows)
		if knee, _ := kneeOf(r.Rows, id); knee >= 0 {
			limit.Knee, end = rates[knee], knee
			chart.Ring(id.String(), knee)
		}
		for i, row := range r.Rows[:end] {
			if e, _ := row.Find(func(e harness.Result) bool { return e.ID == id }); e.Outcome == harness.Failed {
				limit.Failed = true
			} else if e.Outcome != "" {
				limit.Sustained, limit.before = rates[i], e
			}
		}
		findings.Limits = append(findings.Limits, limit)
	}
	slices.SortStableFunc(findings.Limits, func(a, b Limit) int {
		return cmp.Or(cmp.Compare(b.Sustained, a.Sustained), cmp.Compare(a.before.Nanoseconds, b.before.Nanoseconds))
	})
	table := report.Table{Head: []string{"route", "knee", "last rate before", "its P50", "its P99"}}
	for _, l := range findings.Limits {
		knee := "not reached"
		if l.Knee > 0 {
			knee = report.Count(l.Knee) + "/s"
		} else if l.Failed {
			knee = string(harness.Failed)
		}
		table.Add(report.MarkOf(l.before), l.String(), knee, report.Marked(report.Count(l.Sustained)+"/s", l.before),
			report.Marked(report.Time(l.before.Extra[harness.P50]), l.before), report.Marked(report.Time(l.before.Nanoseconds), l.before))
	}
	document.Legend, document.Findings = legend, findings
	document.Add(r, report.Section{
		Title: "knees", About: fmt.Sprintf("orders of %d items, with up to %d requests under way", o.Items, o.Connections),
		Charts: []report.Chart{chart}, Tables: []report.Table{table},
	}, steps)
}

func figures(e harness.Result) []string {
	return []string{
		report.Time(e.Extra[harness.P50]), report.Time(e.Extra[harness.P95]), report.Time(e.Nanoseconds), report.Spread(e),
		report.Count(e.Extra[answerRate]), fmt.Sprintf("%.0f%%", e.Extra[refused]), fmt.Sprintf("%.0f%%", e.Extra[unanswered]),
	}
}
