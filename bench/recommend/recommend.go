// Package recommend names a format and a library, from measurements and a user's needs.
package recommend

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/report"
)

// Needs are what a user asks of a format.
type Needs struct {
	OtherLanguages bool      `json:"other_languages"` // programs that are not in Go read the data
	Readable       bool      `json:"readable"`        // people read it
	Schema         Schema    `json:"schema"`
	Evolution      Evolution `json:"evolution"`
	Goal           Goal      `json:"goal"`
}

// Schema says whether the user will keep a schema or generated code.
type Schema string

const (
	SchemaNone     Schema = "none"
	SchemaAllowed  Schema = "allowed"
	SchemaRequired Schema = "required"
)

// Evolution is how a type changes while old data is still read.
type Evolution string

const (
	AddFields    Evolution = "add" // and remove them, which every format here allows
	RenameFields Evolution = "rename"
)

// A Goal is what decides among the libraries that will do.
type Goal string

const (
	Speed Goal = "speed"
	Size  Goal = "size"
)

// sizeTie is the share by which a size may exceed the smallest and be as good.
const sizeTie = 0.02

// A format is what is true of a format whatever the data.
type format struct {
	id, name                         string
	readable, otherLanguages, schema bool
}

var formats = []format{
	{id: entrants.JSON, name: "JSON", readable: true, otherLanguages: true},
	{id: entrants.Proto, name: "Protobuf", otherLanguages: true, schema: true},
	{id: entrants.Msgpack, name: "MessagePack", otherLanguages: true},
	{id: entrants.BSON, name: "BSON", otherLanguages: true},
	{id: entrants.KSPack, name: "kspack"},
	{id: entrants.Gob, name: "gob"},
}

// objection returns why a format will not do, or "".
func (n Needs) objection(f format) string {
	switch {
	case n.Readable && !f.readable:
		return "is not readable text"
	case n.OtherLanguages && !f.otherLanguages:
		return "has little or no support outside Go"
	case n.Schema == SchemaNone && f.schema:
		return "needs a schema"
	case n.Schema == SchemaRequired && !f.schema:
		return "has no schema"
	case n.Evolution == RenameFields && !f.schema:
		return "finds a field by its name, which therefore cannot change"
	}
	return ""
}

// Validate tells of an unknown value, or of needs that no format meets.
func (n Needs) Validate() error {
	switch {
	case !slices.Contains([]Schema{SchemaNone, SchemaAllowed, SchemaRequired}, n.Schema):
		return fmt.Errorf("the schema is %s, %s or %s, not %q", SchemaNone, SchemaAllowed, SchemaRequired, n.Schema)
	case n.Evolution != AddFields && n.Evolution != RenameFields:
		return fmt.Errorf("the evolution is %s or %s, not %q", AddFields, RenameFields, n.Evolution)
	case n.Goal != Speed && n.Goal != Size:
		return fmt.Errorf("the goal is %s or %s, not %q", Speed, Size, n.Goal)
	}
	conflict := errors.New("no format meets these needs")
	for _, f := range formats {
		if n.objection(f) == "" {
			return nil
		}
		conflict = errors.Join(conflict, fmt.Errorf("%s %s", f.name, n.objection(f)))
	}
	return conflict
}

// Advice is the recommendation for one data.
type Advice struct {
	Data string `json:"data"`
	// Choice has no name if no library of the format was measured, and is empty if
	// none that meets the needs keeps the data.
	Choice  harness.ID `json:"choice"`
	Verdict string     `json:"verdict"`
	Reasons []string   `json:"reasons"`
}

func (a *Advice) because(format string, args ...any) {
	a.Reasons = append(a.Reasons, fmt.Sprintf(format, args...))
}

func library(id harness.ID) entrants.Library {
	if found := entrants.Where(func(l entrants.Library) bool { return l.ID() == id }); len(found) > 0 {
		return found[0]
	}
	return entrants.Library{} // the results are from another version
}

func formatOf(id harness.ID) format {
	if i := slices.IndexFunc(formats, func(f format) bool { return f.id == id.Format }); i >= 0 {
		return formats[i]
	}
	return format{id: id.Format, name: id.Format}
}

// exclusion returns why a result cannot be chosen, or "".
func (n Needs) exclusion(trip harness.Result) string {
	switch {
	case n.objection(formatOf(trip.ID)) != "":
		return "wrong format"
	case trip.Outcome != harness.Sound:
		return string(trip.Outcome)
	case trip.Role == harness.Shown:
		return "does less"
	case n.Schema == SchemaNone && library(trip.ID).Generated:
		return "generated code"
	}
	return ""
}

// burden ranks what a library asks of its user: nothing, a dependency, or also a build step.
func burden(trip harness.Result) int {
	switch {
	case trip.Name == entrants.Std:
		return 0
	case trip.Format == entrants.Proto && library(trip.ID).Generated:
		return 3
	case trip.Format == entrants.Proto || library(trip.ID).Generated:
		return 2
	}
	return 1
}

// Advise chooses among the round trips of one data, which are fastest first.
func (n Needs) Advise(data string, trips []harness.Result) Advice {
	a := Advice{Data: data}
	eligible := slices.DeleteFunc(slices.Clone(trips), func(t harness.Result) bool { return n.exclusion(t) != "" })
	protoUnmeasured := n.objection(formatOf(harness.ID{Format: entrants.Proto})) == "" &&
		!slices.ContainsFunc(trips, func(t harness.Result) bool { return t.Format == entrants.Proto })
	switch {
	case len(eligible) > 0:
		n.choose(&a, eligible, trips)
	case protoUnmeasured && (n.Schema == SchemaRequired || n.Evolution == RenameFields):
		a.Choice.Format, a.Verdict = entrants.Proto, "use Protobuf, the one format that meets the needs; there are no figures to choose its library by"
	default:
		a.Verdict = "no measured library both meets the needs and keeps this data"
	}
	if protoUnmeasured {
		a.because("Protobuf was not measured. It takes part where the data has a schema: see lab.Data.WithSchema.")
	}
	for _, f := range formats {
		if objection := n.objection(f); objection != "" {
			a.because("Not %s: it %s.", f.name, objection)
		}
	}
	return a
}

func (n Needs) choose(a *Advice, eligible, all []harness.Result) {
	finalists, among := eligible, "libraries that meet the needs and keep the data"
	if n.Goal == Size {
		smallest := slices.MinFunc(eligible, func(a, b harness.Result) int { return cmp.Compare(a.Size, b.Size) })
		finalists = slices.DeleteFunc(slices.Clone(eligible), func(t harness.Result) bool { return t.Size > smallest.Size*(1+sizeTie) })
		a.because("The smallest encoding of the %s is %s.", among, report.Size(smallest.Size))
		among = fmt.Sprintf("libraries within %v%% of that size", 100*sizeTie)
	}
	fastest := finalists[0]
	// A noisy run can make a tie, which must not pass over a large gap.
	const widestTie = 1.25
	tied := slices.DeleteFunc(slices.Clone(finalists), func(t harness.Result) bool {
		return t.ID != fastest.ID && (!harness.Tie(t.Times(), fastest.Times()) || t.Nanoseconds > widestTie*fastest.Nanoseconds)
	})
	best := slices.MinFunc(tied, func(a, b harness.Result) int { return cmp.Compare(burden(a), burden(b)) })
	a.Choice = best.ID
	a.Verdict = fmt.Sprintf("use %s with %s", formatOf(best.ID).name, describe(best.ID))
	a.because("A round trip takes %s, and a message %s.", report.Time(best.Nanoseconds), report.Size(best.Size))
	if best.ID == fastest.ID {
		a.because("It is the fastest of the %s, of which there are %d.", among, len(finalists))
	} else {
		a.because("It ties with %s, the fastest of the %s, and needs fewer dependencies or build steps.", fastest, among)
	}
	told := []harness.ID{best.ID}
	for _, rival := range []struct {
		title string
		among []harness.Result
		is    func(harness.Result) bool
	}{
		{"The fastest of the others", eligible, func(t harness.Result) bool { return t.ID != best.ID }},
		{"The fastest other library of the format", eligible, func(t harness.Result) bool { return t.ID != best.ID && t.Format == best.Format }},
		{"The standard library", all, func(t harness.Result) bool { return t.ID == harness.ID{Format: entrants.JSON, Name: entrants.Std} }},
	} {
		if i := slices.IndexFunc(rival.among, rival.is); i >= 0 && !slices.Contains(told, rival.among[i].ID) {
			t := rival.among[i]
			told = append(told, t.ID)
			a.because("%s, %s, takes %s the time and %s the size.", rival.title, t,
				report.Ratio(t.Nanoseconds/best.Nanoseconds), report.Ratio(t.Size/best.Size))
			if harness.Tie(t.Times(), best.Times()) {
				a.Reasons[len(a.Reasons)-1] += " In time that is a tie."
			}
		}
	}
}

func describe(id harness.ID) string {
	switch id.Name {
	case entrants.Std:
		return "encoding/" + id.Format
	case entrants.Mach:
		return library(id).Module + "/" + id.Format
	}
	return cmp.Or(library(id).Module, id.Name)
}
