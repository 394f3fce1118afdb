package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mach/mach/bench/harness"
)

// RatioLegend explains the section that Ratios makes.
const RatioLegend = "Ratio: the fastest competing peer's time over mach's; a tie is within the noise. " + MarksLegend +
	" case +: counts towards the worst only. (case): not counted."

var weightMarks = map[harness.Weight]string{harness.MeanAndWorst: "%s", harness.WorstOnly: "%s +", harness.Uncounted: "(%s)"}

// Entered returns the entrants of the rows, in the order of their first appearance.
func Entered(rows ...harness.Row) (ids []harness.ID) {
	for _, row := range rows {
		for _, e := range row.Results {
			if !slices.Contains(ids, e.ID) {
				ids = append(ids, e.ID)
			}
		}
	}
	return ids
}

// Ratios shows a suite that has one subject: a line for each case and a column for each entrant.
func Ratios(r harness.Report) Section {
	ids := Entered(r.Rows...)
	table := Table{Head: []string{"case"}}
	for _, id := range ids {
		table.Head = append(table.Head, id.Name)
	}
	versus := " (" + r.Baseline + ")"
	table.Head = append(table.Head, "ratio", "against", "bytes"+versus, "allocs"+versus)
	for _, row := range r.Rows {
		cells := []string{fmt.Sprintf(weightMarks[row.Weight], row.FullName())}
		for _, id := range ids {
			e, _ := row.Find(func(e harness.Result) bool { return e.ID == id })
			cells = append(cells, Marked(Time(e.Nanoseconds), e))
		}
		mark, ratio := Mark(""), []string{"-", "-"}
		for _, d := range row.Duels {
			mark, ratio = lossMark(d), []string{Tied(Ratio(d.Ratio), d.Tie), d.Peer.Name}
		}
		table.Add(mark, slices.Concat(cells, ratio, memoryCells(row, r.Baseline))...)
	}
	return Section{Title: r.Name, About: r.About, Tables: []Table{table}, Notes: Means(r)}
}

func lossMark(d harness.Duel) Mark {
	if d.Ratio < 1 && !d.Tie {
		return Alarm
	}
	return ""
}

func memoryCells(row harness.Row, baseline string) []string {
	subject, ok := row.Find(func(e harness.Result) bool { return e.Role == harness.Subject })
	if !ok {
		return []string{"-", "-"}
	}
	bytes, allocs := Size(subject.Bytes), fmt.Sprintf("%.0f", subject.Allocs)
	if base, ok := row.Find(func(e harness.Result) bool { return e.Name == baseline }); ok {
		bytes += " (" + Size(base.Bytes) + ")"
		allocs += fmt.Sprintf(" (%.0f)", base.Allocs)
	}
	return []string{bytes, allocs}
}

// Means returns a line on the mean and the worst ratio of each group and subject, and one
// on each case that they leave out although a peer did the job.
func Means(r harness.Report) (lines []string) {
	for _, s := range r.Summaries() {
		about := r.Name
		if r.ByFormat {
			about = s.Subject.Format
		}
		line := strings.TrimSpace(about+" "+s.Group) + ": "
		if len(s.Ratios) > 0 {
			line += fmt.Sprintf("geometric mean %s of %d, ", Ratio(harness.Mean(s.Ratios)), len(s.Ratios))
		}
		lines = append(lines, line+fmt.Sprintf("worst %s (%s)", Tied(Ratio(s.Worst.Ratio), s.Worst.Tie), s.WorstCase))
	}
	for _, row := range r.Rows {
		for _, e := range row.Results {
			if e.Role != harness.Subject || e.Outcome == harness.Sound {
				continue
			}
			if peer, found := row.Find(func(p harness.Result) bool { return p.Competes() && p.Format == e.Format }); found {
				lines = append(lines, fmt.Sprintf("%s: %s %s, and %s did the job", row.FullName(), e, e.Outcome, peer))
			}
		}
	}
	return lines
}

// Ranking lists the wanted duels of the rows, with mach's worst first.
func Ranking(rows []harness.Row, want func(harness.Duel) bool) Table {
	type ranked struct {
		harness.Duel
		row harness.Row
	}
	var all []ranked
	for _, row := range rows {
		for _, d := range row.Duels {
			if want(d) {
				all = append(all, ranked{d, row})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.Ratio, b.Ratio) })
	table := Table{Head: []string{"case", "format", "ratio", "mach", "fastest peer", "its time"}}
	for _, d := range all {
		subject, _ := d.row.Of(d.Subject)
		peer, _ := d.row.Of(d.Peer)
		table.Add(lossMark(d.Duel), d.row.FullName(), d.Subject.Format, Tied(Ratio(d.Ratio), d.Tie), Time(subject.Nanoseconds), d.Peer.Name, Time(peer.Nanoseconds))
	}
	return table
}

// FastestFirst returns the results of a row in order, with those that failed last.
func FastestFirst(row harness.Row) []harness.Result {
	return slices.SortedStableFunc(slices.Values(row.Results), func(a, b harness.Result) int {
		if a.Outcome == harness.Failed || b.Outcome == harness.Failed {
			return cmp.Compare(b.Nanoseconds, a.Nanoseconds) // a failure has no time
		}
		return cmp.Compare(a.Nanoseconds, b.Nanoseconds)
	})
}

// Standings shows one case: a line for each entrant, with the given columns between
// its name and how it stands against the fastest that competes.
func Standings(row harness.Row, head []string, figures func(harness.Result) []string) Table {
	table := Table{Title: row.FullName(), Head: slices.Concat([]string{"library"}, head, []string{"behind"})}
	results := FastestFirst(row)
	first := slices.IndexFunc(results, harness.Result.Competes)
	for i, e := range results {
		cells, standing := slices.Repeat([]string{"-"}, len(head)), string(e.Outcome)
		if e.Outcome != harness.Failed {
			cells = figures(e)
		}
		if i == first {
			standing = "fastest"
		} else if e.Outcome == harness.Sound && first >= 0 {
			standing = Marked(Tied(Ratio(e.Nanoseconds/results[first].Nanoseconds), harness.Tie(e.Times(), results[first].Times())), e)
		}
		table.Add(MarkOf(e), slices.Concat([]string{e.String()}, cells, []string{standing})...)
	}
	return table
}

// Faults says once for each entrant and outcome why it was lossy or failed.
func Faults(rows ...harness.Row) (notes []string) {
	told := map[string]bool{}
	for _, row := range rows {
		for _, e := range row.Results {
			if what := e.String() + " " + string(e.Outcome); e.Outcome != harness.Sound && !told[what] {
				told[what] = true
				notes = append(notes, fmt.Sprintf("%s in %s: %.200s", what, row.FullName(), strings.Join(strings.Fields(e.Fault), " ")))
			}
		}
	}
	return notes
}
