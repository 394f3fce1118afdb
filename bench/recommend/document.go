package recommend

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/infer"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/bench/lab"
	"github.com/mach/mach/bench/report"
)

// Findings are the needs, and the advice for each data.
type Findings struct {
	Needs  Needs    `json:"needs"`
	Advice []Advice `json:"advice"`
}

// Read returns the results that a comparison saved as JSON.
func Read(path string) (measured report.Document, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return measured, err
	}
	err = json.Unmarshal(text, &measured)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return measured, infer.Located(path, text, max(0, int(syntax.Offset)-1), err)
	} else if err != nil {
		return measured, fmt.Errorf("%s: %w", path, err)
	}
	if len(measured.Reports) != 1 || measured.Reports[0].Name != lab.SuiteName {
		return measured, fmt.Errorf("%s does not hold the results of compare", path)
	}
	return measured, nil
}

// From returns the results of a comparison with advice on each of its data.
func From(measured report.Document, n Needs) (report.Document, error) {
	document, findings := measured, Findings{Needs: n}
	document.Title, document.Sections = "Recommendation", nil
	document.Legend = "A round trip is one typed encoding and one decoding. std is the standard library."
	if err := n.Validate(); err != nil {
		return report.Document{}, err
	}
	for _, r := range measured.Reports {
		for _, row := range r.Rows {
			if row.Group != lab.Typed+jobs.Encode {
				continue
			}
			trips := lab.Trips(r, lab.Typed, row.Name)
			advice := n.Advise(row.Name, trips)
			findings.Advice = append(findings.Advice, advice)
			document.Sections = append(document.Sections, report.Section{
				Title: row.Name, About: advice.Verdict, Tables: []report.Table{n.table(advice, trips)},
				Notes: slices.Concat(advice.Reasons, row.Notes, report.Faults(r.Row(lab.Typed+jobs.Decode, row.Name), row)),
			})
		}
	}
	if len(measured.Reports) > 0 && findings.Advice == nil {
		document.Notes = append(document.Notes, "There is no advice, since no data was measured both typed-decode and typed-encode.")
	}
	document.Findings = findings
	return document, nil
}

func (n Needs) table(a Advice, trips []harness.Result) report.Table {
	table := report.Table{Head: []string{"library", "round trip", "size", "verdict"}}
	for _, t := range trips {
		mark, verdict := report.Mark(""), "would do"
		if t.ID == a.Choice {
			mark, verdict = report.Ours, "chosen"
		} else if why := n.exclusion(t); why != "" {
			mark, verdict = report.Aside, why
		}
		table.Add(mark, t.String(), report.Time(t.Nanoseconds), report.Size(t.Size), verdict)
	}
	return table
}
