package concurrent

import (
	"fmt"
	"strconv"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/report"
)

const legend = "A call is one round trip. P50 to P99: the time of a call, without its wait for a turn. CPU: 100% is one core. " +
	"GCs, paused and longest: the collections of one sample, and their stops of the world. " +
	"channel: the same value handed to another goroutine, not serialized. " + report.MarksLegend

var heads = []string{"calls/s", "±", "P50", "P95", "P99", "CPU", "memory", "GCs", "paused", "longest"}

func figures(e harness.Result) []string {
	cpu := "-"
	if use, known := e.Extra[cpuUse]; known {
		cpu = fmt.Sprintf("%.0f%%", use)
	}
	return []string{
		report.Count(1e9 / e.Nanoseconds), report.Spread(e),
		report.Time(e.Extra[harness.P50]), report.Time(e.Extra[harness.P95]), report.Time(e.Extra[harness.P99]),
		cpu, report.Size(e.Bytes), fmt.Sprint(e.Extra[gcCycles]), report.Time(e.Extra[gcPauses]), report.Time(e.Extra[gcMaxPause]),
	}
}

func sections(r harness.Report, goroutines []int) (made []report.Section) {
	for _, section := range []report.Section{
		{Title: fresh, About: "a new buffer for each message"},
		{Title: reused, About: "one buffer for each goroutine"},
	} {
		var rows []harness.Row
		var steps []string
		for _, n := range goroutines {
			if row := r.Row(section.Title, caseName(n)); row.Results != nil {
				table := report.Standings(row, heads, figures)
				table.Folded = len(rows) > 0
				rows, steps, section.Tables = append(rows, row), append(steps, strconv.Itoa(n)), append(section.Tables, table)
			}
		}
		if len(rows) == 0 {
			continue
		}
		section.Notes, section.Charts = report.Faults(rows...), []report.Chart{
			{
				Title: "throughput", XLabel: "goroutines", YLabel: "calls a second", Steps: steps, Format: report.Count,
				Curves: report.Curves(rows, func(e harness.Result) float64 { return 1e9 / e.Nanoseconds }),
			}, {
				Title: "P99", XLabel: "goroutines", Steps: steps, Format: report.Time,
				Curves: report.Curves(rows, func(e harness.Result) float64 { return e.Extra[harness.P99] }),
			},
		}
		made = append(made, section)
	}
	return made
}
