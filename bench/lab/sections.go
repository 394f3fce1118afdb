package lab

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/bench/report"
)

const legend = "Figures are for one message. ±: 95% confidence. MB/s: of the library's own encoding. memory: bytes allocated. " +
	"behind: time over that of the fastest; a tie is within the noise. " +
	"std is the standard library. (figure): does less work. Neither that nor a lossy library competes."

func sections(r harness.Report, data []Data) (made []report.Section) {
	for _, d := range data {
		rows := slices.DeleteFunc(slices.Clone(r.Rows), func(row harness.Row) bool { return row.Name != d.Name })
		if len(rows) == 0 {
			continue
		}
		section := report.Section{Title: d.Name, Notes: slices.Concat(d.Notes, report.Faults(rows...))}
		if d.messages > 1 {
			section.About = fmt.Sprintf("%d messages", d.messages)
		}
		for _, row := range rows {
			table := report.Standings(row, []string{"time", "±", "MB/s", "memory", "allocs", "size"}, figures)
			table.Title, table.Folded = row.Group, row.Group != Typed+jobs.Decode && row.Group != Typed+jobs.Encode
			section.Tables = append(section.Tables, table)
		}
		for _, kind := range []string{Typed, Generic} {
			if trips := Trips(r, kind, d.Name); len(trips) > 0 {
				section.Charts = append(section.Charts, chart(d.Name+", "+kind[:len(kind)-1], trips))
			}
		}
		made = append(made, section)
	}
	summary := report.Section{Title: "mach and its peers", About: "the time of the fastest peer of the same format over mach's", Notes: report.Means(r)}
	if losses := report.Ranking(r.Rows, func(d harness.Duel) bool { return d.Ratio < 1 || d.Tie }); len(losses.Lines) > 0 {
		losses.Title = "where mach does not win"
		summary.Tables = []report.Table{losses}
	}
	if len(summary.Notes) > 0 {
		made = append(made, summary)
	}
	return made
}

func figures(e harness.Result) []string {
	return []string{
		report.Time(e.Nanoseconds), report.Spread(e), fmt.Sprintf("%.0f", report.Throughput(e.Size, e.Nanoseconds)),
		report.Size(e.Bytes), fmt.Sprintf("%.0f", e.Allocs), report.Size(e.Size),
	}
}

// Trips returns, fastest first, each library's encoding and decoding of some data as
// one result. Its size is that of what the library writes.
func Trips(r harness.Report, kind, name string) (trips []harness.Result) {
	decoding := r.Row(kind+jobs.Decode, name)
	for _, out := range r.Row(kind+jobs.Encode, name).Results {
		back, found := decoding.Of(out.ID)
		if !found || out.Outcome == harness.Failed {
			continue
		}
		trip := harness.Result{ID: out.ID, Role: out.Role, Size: out.Size, Outcome: out.Outcome, Fault: cmp.Or(out.Fault, back.Fault)}
		if back.Outcome == harness.Lossy {
			trip.Outcome = harness.Lossy
		}
		trip.Nanoseconds = out.Nanoseconds + back.Nanoseconds
		for round := range min(len(out.Samples), len(back.Samples)) {
			trip.Samples = append(trip.Samples, harness.Sample{Nanoseconds: out.Samples[round].Nanoseconds + back.Samples[round].Nanoseconds})
		}
		trips = append(trips, trip)
	}
	return report.FastestFirst(harness.Row{Results: trips})
}

func chart(title string, trips []harness.Result) report.Chart {
	c := report.Chart{Title: title, XLabel: "round trips a second (longer is faster); time and size of one"}
	for _, trip := range trips {
		text := report.Time(trip.Nanoseconds) + " · " + report.Size(trip.Size)
		if trip.Outcome == harness.Lossy {
			text += " · lossy"
		} else if trip.Role == harness.Shown {
			text += " · does less"
		}
		c.Bars = append(c.Bars, report.Bar{Label: trip.String(), Text: text, Value: 1e9 / trip.Nanoseconds, Mark: report.MarkOf(trip)})
	}
	return c
}
