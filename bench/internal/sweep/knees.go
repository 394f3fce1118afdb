package sweep

import (
	"fmt"
	"strconv"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/bench/report"
)

// kneeFactor is the rise in the cost of a byte that is a knee.
const kneeFactor = 1.5

var legend = fmt.Sprintf("Figures are nanoseconds for each byte of the library's own encoding. "+
	"^ or a ring: a knee, the first step at over %v times the lowest cost before it. %s", kneeFactor, report.MarksLegend)

// A Knee is where a byte starts to cost a library more.
type Knee struct {
	harness.ID
	Job  string `json:"job"`
	Case string `json:"case"`
}

// section shows the cost of a byte along the series, for each direction that ran.
func (s series) section(r harness.Report) (section report.Section, knees []Knee) {
	section = report.Section{Title: s.name, About: s.about}
	for _, job := range []string{jobs.Decode, jobs.Encode} {
		var rows []harness.Row
		for _, c := range s.cases {
			rows = append(rows, r.Row(job, c.Name))
		}
		table := report.Table{Title: job + ", ns/B", Head: append([]string{"library"}, s.steps...), Folded: true}
		chart := report.Chart{
			Title: job, XLabel: s.about, YLabel: "ns per byte", Steps: s.steps,
			Format: func(v float64) string { return strconv.FormatFloat(v, 'g', 4, 64) },
			Curves: report.Curves(rows, func(e harness.Result) float64 { return e.Nanoseconds / e.Size }),
		}
		for _, id := range report.Entered(rows...) {
			line, knee := costs(id, rows)
			table.Lines = append(table.Lines, line)
			if knee > 0 {
				knees = append(knees, Knee{id, job, rows[knee].Name})
				chart.Ring(id.String(), knee)
			}
		}
		if len(table.Lines) > 0 {
			section.Tables, section.Charts = append(section.Tables, table), append(section.Charts, chart)
		}
	}
	return section, knees
}

// costs returns one library's cost of a byte in each row, and the index of its knee.
func costs(id harness.ID, rows []harness.Row) (line report.Line, knee int) {
	line = report.Line{Cells: []string{id.String()}}
	samples := make([][]float64, len(rows))
	for i, row := range rows {
		e, _ := row.Find(func(e harness.Result) bool { return e.ID == id })
		for _, t := range e.Times() {
			samples[i] = append(samples[i], t/e.Size)
		}
		if e.Role == harness.Subject {
			line.Mark = report.Ours
		}
		line.Cells = append(line.Cells, report.Marked(fmt.Sprintf("%.3f", e.Nanoseconds/e.Size), e))
	}
	if knee = harness.Knee(samples, kneeFactor); knee > 0 {
		line.Cells[1+knee] = "^" + line.Cells[1+knee]
	}
	return line, knee
}
