// Package report turns results into tables and charts, and writes them for a
// terminal, for a browser and for other programs.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/machine"
)

// A Document is the outcome of one command.
type Document struct {
	Title       string           `json:"title"`
	Machine     machine.Machine  `json:"machine"`
	Method      harness.Options  `json:"method"`
	Interrupted bool             `json:"interrupted,omitempty"`
	Notes       []string         `json:"notes,omitempty"`
	Reports     []harness.Report `json:"suites"`
	// Findings is what the command concludes from the reports, such as knees.
	Findings any `json:"findings,omitempty"`

	Legend   string    `json:"-"`
	Sections []Section `json:"-"`
}

// A Section is what people read about one subject.
type Section struct {
	Title, About string
	Charts       []Chart
	Tables       []Table
	Notes        []string
}

// A Table has a cell for each heading in each line.
type Table struct {
	Title  string
	Head   []string
	Lines  []Line
	Folded bool // a page shows it on request
}

// A Line is a row of a table.
type Line struct {
	Cells []string
	Mark  Mark
}

// A Mark makes a line or a bar stand out.
type Mark string

const (
	Ours  Mark = "ours"  // mach's
	Aside Mark = "aside" // does not compete
	Alarm Mark = "alarm" // a loss or a failure
)

// MarkOf returns the mark that suits a result.
func MarkOf(r harness.Result) Mark {
	switch {
	case r.Outcome != harness.Sound:
		return Alarm
	case r.Role == harness.Shown:
		return Aside
	case r.Role == harness.Subject:
		return Ours
	}
	return ""
}

// Add appends a line.
func (t *Table) Add(mark Mark, cells ...string) { t.Lines = append(t.Lines, Line{cells, mark}) }

// New starts a document about a run on this machine. It records the versions of the
// entrants and of the further modules.
func New(title string, method harness.Options, modules ...string) Document {
	return Document{Title: title, Machine: machine.Describe(append(entrants.Modules(), modules...)...), Method: method}
}

// Add appends a report, and unless that is empty, the sections that show it.
func (d *Document) Add(r harness.Report, sections ...Section) {
	for _, note := range r.Notes {
		if !slices.Contains(d.Notes, note) {
			d.Notes = append(d.Notes, note)
		}
	}
	if len(r.Rows) > 0 {
		d.Reports, d.Sections = append(d.Reports, r), append(d.Sections, sections...)
	}
}

// Setting says in two lines where and how the run was made.
func (d Document) Setting() []string {
	m, o := d.Machine, d.Method
	gc := fmt.Sprintf("GC %s with %d MiB live", o.GC, o.LiveHeap>>20)
	if o.GC == harness.GCOff {
		gc += fmt.Sprintf(" and a limit of %d MiB", o.MemoryLimit>>20)
	}
	if len(m.Affinity) > 0 && len(m.Affinity) < m.Cores {
		gc += fmt.Sprint(", on the CPUs ", m.Affinity)
	}
	return []string{
		fmt.Sprintf("%s, %d cores, governor %s. %s %s/%s. mach: %s.", m.CPU, m.Cores, m.Governor, m.Go, m.OS, m.Arch, m.Engine),
		fmt.Sprintf("Medians of %d interleaved rounds of %v. GOMAXPROCS %d, %s.", o.Rounds, o.SampleTime, m.GOMAXPROCS, gc),
	}
}

// Remarks returns the notes on the whole run.
func (d Document) Remarks() (remarks []string) {
	if d.Interrupted {
		remarks = append(remarks, "The run was interrupted. These are the results so far, and the last case may have fewer rounds.")
	}
	if d.Method.Rounds < harness.TieRounds {
		remarks = append(remarks, fmt.Sprintf("Under %d rounds, a difference cannot be told from noise.", harness.TieRounds))
	}
	return append(remarks, d.Notes...)
}

// Versions lists the libraries.
func (d Document) Versions() (lines []string) {
	for _, module := range slices.Sorted(maps.Keys(d.Machine.Libraries)) {
		lines = append(lines, module+" "+d.Machine.Libraries[module])
	}
	return lines
}

// JSON writes every sample and finding.
func (d Document) JSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(d)
}
