package harness

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Legend explains the marks in a table.
const Legend = "Ratio: the fastest competing peer's time over mach's. (time): does not compete. " +
	"time!: wrong result, does not compete. case +: counts towards the worst only. (case): not counted."

// Text returns the report as a table for a terminal.
func (r Report) Text() string {
	cells := r.cells()
	widths := make([]int, len(cells[0]))
	for _, line := range cells {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	text := fmt.Sprintf("%s: %s\n", r.Suite.Name, r.Suite.About)
	for _, line := range cells {
		text += fmt.Sprintf("%-*s", widths[0], line[0])
		for i := 1; i < len(line); i++ {
			text += fmt.Sprintf("  %*s", widths[i], line[i])
		}
		text += "\n"
	}
	return text + r.footer("")
}

// Markdown returns the report as a section of a page.
func (r Report) Markdown() string {
	cells := r.cells()
	text := fmt.Sprintf("### %s: %s\n\n", r.Suite.Name, r.Suite.About)
	for i, line := range cells {
		text += "| " + strings.Join(line, " | ") + " |\n"
		if i == 0 {
			text += "| --- |" + strings.Repeat(" ---: |", len(line)-1) + "\n"
		}
	}
	return text + "\n" + r.footer("- ")
}

// cells returns the heading and a line for each case.
func (r Report) cells() [][]string {
	var names []string
	for _, row := range r.Rows {
		for _, e := range row.Results {
			if !slices.Contains(names, e.Name) {
				names = append(names, e.Name)
			}
		}
	}
	versus := " (" + r.Suite.Baseline + ")"
	cells := [][]string{slices.Concat([]string{"case"}, names, []string{"ratio", "against", "bytes" + versus, "allocs" + versus})}
	for _, row := range r.Rows {
		line := []string{fmt.Sprintf(weightMarks[row.Case.Weight], row.Case.FullName())}
		for _, name := range names {
			line = append(line, timeCell(row.named(name)))
		}
		if ratio, peer, ok := row.Ratio(); ok {
			line = append(line, fmt.Sprintf("%.2fx", ratio), peer)
		} else {
			line = append(line, "-", "-")
		}
		cells = append(cells, append(line, memoryCells(row, r.Suite.Baseline)...))
	}
	return cells
}

var weightMarks = [...]string{MeanAndWorst: "%s", WorstOnly: "%s +", Uncounted: "(%s)"}

func timeCell(e Result, entered bool) string {
	text := scaled(e.Nanoseconds, "ns", "µs", "ms", "s")
	switch {
	case !entered:
		return "-"
	case e.Nanoseconds == 0:
		return "failed"
	case e.Fault != nil:
		return text + "!"
	case e.Role == Shown:
		return "(" + text + ")"
	}
	return text
}

func memoryCells(row Row, baseline string) []string {
	subject, ok := row.subject()
	if !ok {
		return []string{"-", "-"}
	}
	size := func(e Result) string { return scaled(e.Bytes, "B", "kB", "MB") }
	bytes, allocs := size(subject), fmt.Sprintf("%.0f", subject.Allocs)
	if base, ok := row.named(baseline); ok {
		bytes += " (" + size(base) + ")"
		allocs += fmt.Sprintf(" (%.0f)", base.Allocs)
	}
	return []string{bytes, allocs}
}

// scaled writes about three digits of v in units that are 1,000 apart.
func scaled(v float64, units ...string) string {
	unit := 0
	for ; v >= 999.5 && unit < len(units)-1; unit++ {
		v /= 1000
	}
	places := 0
	switch {
	case unit > 0 && v < 9.995:
		places = 2
	case unit > 0 && v < 99.95:
		places = 1
	}
	return fmt.Sprintf("%.*f%s", places, v, units[unit])
}

func (r Report) footer(bullet string) (text string) {
	for _, s := range r.Summaries() {
		text += bullet + strings.TrimSpace(r.Suite.Name+" "+s.Group) + ": "
		if s.InMean > 0 {
			text += fmt.Sprintf("geometric mean %.2fx of %d, ", s.Mean, s.InMean)
		}
		text += fmt.Sprintf("worst %.2fx (%s)\n", s.Worst, s.WorstCase)
	}
	return text
}
