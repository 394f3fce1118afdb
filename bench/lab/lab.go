// Package lab measures every format and library on the same data: a file, a
// built-in case or a value of your own type.
//
//	document, err := lab.Compare(ctx, harness.Defaults(), lab.Value("order", order))
//	err = document.Text(os.Stdout)
package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/infer"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/bench/report"
)

// Data is something to measure.
type Data struct {
	cases.Case
	Notes    []string // shown with its results
	messages int
}

// Value returns the data of a value of your own type, or of a pointer to one, which
// encoding/json must accept.
func Value[T any](name string, value T) Data {
	return Data{Name: name, Load: func() (cases.Specimen, error) {
		switch v := reflect.ValueOf(value); {
		case v.Kind() == reflect.Pointer && !v.IsNil():
			return cases.Of(value) // a pointer to it would have none of its methods
		case v.IsValid() && v.Type() != reflect.TypeFor[T](): // T is an interface, into which maps would be decoded
			typed := reflect.New(v.Type())
			typed.Elem().Set(v)
			return cases.Of(typed.Interface())
		}
		s, err := cases.Of(&value)
		s.Target = cases.Zeroed[T]
		return s, err
	}}
}

// WithSchema lets Protobuf take part, with a message that holds the same data.
func (d Data) WithSchema(m proto.Message) Data {
	d.Case = cases.Vary(d.Case, d.Name, func(s *cases.Specimen) error {
		twin, err := cases.OfMessage(m)
		s.Schema = twin.Schema
		return err
	})
	return d
}

// File returns the data of a JSON or NDJSON file, in a Go type inferred from it.
func File(path string) (Data, error) {
	sample, err := infer.File(path)
	return Data{cases.Loaded(path, sample.Specimen), sample.Notes, 1 + len(sample.Rest)}, err
}

// BuiltIn returns every built-in case. The public documents are read from corpus/ in the directory testdata.
func BuiltIn(testdata string) (all []Data) {
	for _, c := range slices.Concat(cases.Samples(), cases.Main(cases.Testdata(testdata))) {
		if !slices.ContainsFunc(all, func(d Data) bool { return d.Name == c.Name }) {
			all = append(all, Data{Case: c})
		}
	}
	return all
}

// The groups of a comparison. The directions of jobs.BothWays follow the first two.
const (
	Typed   = "typed-"
	Generic = "generic-"
	get     = "get"
	set     = "set"
)

// Compare measures each data typed, as maps and slices, and by getting and setting
// one value. If ctx ends, it returns the results so far.
func Compare(ctx context.Context, o harness.Options, data ...Data) (report.Document, error) {
	return compare(ctx, o, data, func(c []cases.Case) []harness.Case {
		return slices.Concat(typed(c), jobs.BothWays(Generic, []cases.Case{generic(c[0])}, entrants.All),
			jobs.Grouped(get, jobs.Each(c, jobs.Getting.At(jobs.Midway, 1), entrants.All)),
			jobs.Grouped(set, jobs.Each(c, jobs.Setting.At(jobs.Midway, 1), entrants.All)))
	})
}

// CompareTyped is the typed part of Compare.
func CompareTyped(ctx context.Context, o harness.Options, data ...Data) (report.Document, error) {
	return compare(ctx, o, data, typed)
}

func typed(c []cases.Case) []harness.Case { return jobs.BothWays(Typed, c, entrants.All) }

// SuiteName names the report of a comparison.
const SuiteName = "compare"

func compare(ctx context.Context, o harness.Options, data []Data, casesOf func([]cases.Case) []harness.Case) (report.Document, error) {
	s := harness.Suite{Name: SuiteName, About: "every format and library on the same data", ByFormat: true}
	for i, d := range data {
		if slices.ContainsFunc(data[:i], func(earlier Data) bool { return earlier.Name == d.Name }) {
			return report.Document{}, fmt.Errorf("%s is given twice", d.Name)
		}
		for _, c := range casesOf([]cases.Case{compact(d.Case)}) {
			if c.Notes = d.Notes; c.Group != get && c.Group != set { // those work on the first message
				c.Messages = d.messages
			}
			s.Cases = append(s.Cases, c)
		}
	}
	r, err := harness.Run(ctx, s, o)
	document := report.New("Formats compared", o)
	document.Legend, document.Interrupted = legend, ctx.Err() != nil
	document.Add(r, sections(r, data)...)
	return document, err
}

// compact returns c without the white space of its JSON. Every other format decodes
// what its encoder wrote, so a sample saved with indentation would count against JSON.
func compact(c cases.Case) cases.Case {
	return cases.Vary(c, c.Name, func(s *cases.Specimen) error {
		messages := s.Messages()
		for i, m := range messages {
			var text bytes.Buffer
			if err := json.Compact(&text, m.JSON); err != nil {
				return err
			}
			messages[i].JSON = text.Bytes()
		}
		*s = cases.Together(messages)
		return nil
	})
}

// generic returns c decoded into maps and slices. The values are pointers to
// interfaces, without which gob would not decode into one.
func generic(c cases.Case) cases.Case {
	return cases.Vary(c, c.Name, func(s *cases.Specimen) (err error) {
		messages := s.Messages()
		for i, m := range messages {
			tree := new(any)
			messages[i] = cases.Specimen{Value: tree, JSON: m.JSON, Target: cases.Zeroed[any]}
			if err == nil {
				err = json.Unmarshal(m.JSON, tree)
			}
		}
		*s = cases.Together(messages)
		return err
	})
}
