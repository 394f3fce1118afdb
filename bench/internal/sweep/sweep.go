package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/bench/report"
)

// The parts of a sweep that are not one of the dimensions.
const (
	sizePart     = "size"
	pairsPart    = "pairs"
	coveringPart = "covering"
)

// messageSize is the bytes of JSON in a case that is not about size.
const messageSize = 16_000

// Options say what to generate.
type Options struct {
	Seed  uint64   `json:"seed"`
	Parts []string `json:"parts"` // of Parts()
	Kinds []string `json:"kinds"` // that the fields have in turn: string, integer, float or array
}

// Defaults returns every part but the covering sample.
func Defaults() Options {
	parts := Parts()
	return Options{Seed: 1, Parts: parts[:len(parts)-1], Kinds: []string{"string", "integer", "float", "array"}}
}

// Parts returns the names of the dimensions, and then size, pairs and covering.
func Parts() (names []string) {
	for _, d := range dimensions {
		names = append(names, d.name)
	}
	return append(names, sizePart, pairsPart, coveringPart)
}

func (o Options) validate() error {
	for _, part := range o.Parts {
		if !slices.Contains(Parts(), part) {
			return fmt.Errorf("cannot vary %q: there are %s", part, strings.Join(Parts(), ", "))
		}
	}
	if len(o.Kinds) == 0 || slices.ContainsFunc(o.Kinds, func(kind string) bool { return fieldTypes[kind] == nil }) {
		return fmt.Errorf("the kinds of field are %s", strings.Join(Defaults().Kinds, ", "))
	}
	return nil
}

// A series is the cases along one dimension.
type series struct {
	name, about string
	steps       []string
	cases       []cases.Case
	reach       reach
}

func (o Options) generated(name string, s shape, size int) cases.Case {
	return cases.Case{Name: name, Load: func() (cases.Specimen, error) { return generator{s, o.Kinds, random(o.Seed)}.specimen(size) }}
}

func (o Options) series() (all []series) {
	add := func(label string, s shape, size int) {
		last := &all[len(all)-1]
		last.steps, last.cases = append(last.steps, label), append(last.cases, o.generated(last.name+"="+label, s, size))
	}
	for i, d := range dimensions {
		all = append(all, series{name: d.name, about: d.about, reach: d.reach})
		for _, level := range d.levels {
			s := base
			s[i] = level
			add(d.label(level), s, messageSize)
		}
	}
	all = append(all, series{name: sizePart, about: "bytes of the message as JSON"})
	for i, size := 0, 100; size <= 10e6; i, size = i+1, size*10 {
		add([]string{"100B", "1KB", "10KB", "100KB", "1MB", "10MB"}[i], smallest, size)
	}
	return slices.DeleteFunc(all, func(s series) bool { return !slices.Contains(o.Parts, s.name) })
}

func (s series) timed() []harness.Case {
	libraries := entrants.All
	switch s.reach {
	case everyJob:
		return jobs.BothWays("", s.cases, libraries)
	case jsonDecoding:
		libraries = entrants.Of(entrants.JSON)
	}
	return jobs.Grouped(jobs.Decode, jobs.Each(s.cases, jobs.Decoding, libraries))
}

// Findings is what a sweep concludes.
type Findings struct {
	Options
	Knees []Knee `json:"knees"`
}

// Run measures the parts that o names. If ctx ends, it returns the results so far.
func Run(ctx context.Context, method harness.Options, o Options) (report.Document, error) {
	document := report.New(fmt.Sprint("Sweep with seed ", o.Seed), method)
	document.Legend = legend
	if err := o.validate(); err != nil {
		return document, err
	}
	suite := harness.Suite{Name: "sweep", About: "generated data", ByFormat: true}
	all := o.series()
	for _, s := range all {
		suite.Cases = append(suite.Cases, s.timed()...)
	}
	if slices.Contains(o.Parts, coveringPart) {
		for _, s := range covering(random(o.Seed)) {
			suite.Cases = append(suite.Cases, jobs.BothWays("", []cases.Case{o.generated(s.String(), s, messageSize)}, entrants.All)...)
		}
	}
	r, err := harness.Run(ctx, suite, method)
	findings := Findings{Options: o}
	var sections []report.Section
	for _, s := range all {
		if section, knees := s.section(r); len(section.Tables) > 0 {
			sections, findings.Knees = append(sections, section), append(findings.Knees, knees...)
		}
	}
	document.Add(r, sections...)
	if slices.Contains(o.Parts, pairsPart) && !method.Profiling() {
		compared, pairsErr := harness.Run(ctx, pairsSuite(o.Seed), method)
		document.Add(compared, pairsSection(compared))
		err = errors.Join(err, pairsErr)
	}
	if len(r.Rows) > 0 {
		document.Sections = append(document.Sections, report.Section{
			Title: "ranking", About: fmt.Sprintf("seed %d; the time of the fastest peer of the same format over mach's, the worst first", o.Seed),
			Tables: []report.Table{report.Ranking(r.Rows, func(harness.Duel) bool { return true })},
			Notes:  append(report.Means(r), report.Faults(r.Rows...)...),
		})
	}
	document.Findings = findings
	return document, err
}
