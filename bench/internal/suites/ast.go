package suites

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
	machjson "github.com/mach/mach/json"
	"github.com/mach/mach/json/ast"
)

// astSuites returns the suites of json/ast.
func astSuites(dir cases.Testdata) []harness.Suite {
	documents := cases.Documents(dir)
	suites := []harness.Suite{
		suite("ast-get", "one Get", placed(documents, 1, jobs.Getting)),
		suite("ast-parse", "validate, then 20 lookups", placed(documents, 20, jobs.Parsing)),
		suite("ast-set", "one Set, to new bytes", placed(documents, 1, jobs.Setting, getAndCopy)),
		suite("ast-edits", "five edits to a small message", placed(documents[:1], 5, jobs.Setting)),
		suite("ast-visit", "parse, read every key and value, serialize", jobs.Each(documents, visiting, nil)),
	}
	for i := range suites {
		suites[i].Baseline = sonic.Name
	}
	suites[len(suites)-1].Baseline = throughAny
	small := suite("ast-small", "other calls, on 200 bytes", smallJobs())
	small.Baseline = "gjson"
	return append(suites, small)
}

// placed returns a case for each third of each document.
func placed(documents []cases.Case, count int, do jobs.PartJob, shown ...entrants.Library) (made []harness.Case) {
	libraries := append(entrants.Of(entrants.JSON), shown...)
	for _, document := range documents {
		for third := jobs.Early; third <= jobs.Late; third++ {
			named := cases.Case{Name: document.Name + "-" + third.String(), Load: document.Load}
			made = append(made, jobs.Each([]cases.Case{named}, do.At(third, count), libraries)...)
		}
	}
	return made
}

// getAndCopy is about the least that a Set to new bytes could cost.
var getAndCopy = entrants.Library{Name: "get+copy", Role: harness.Shown, Parts: func() entrants.Parts {
	return entrants.Parts{Set: func(text []byte, places []entrants.Place) ([]byte, error) {
		_, err := ast.Get(text, places[0].Path...)
		return bytes.Clone(text), err
	}}
}}

const throughAny = "mach-any"

// A tally sums up what a visit has read, in any order.
type tally struct{ textBytes, positive, truths int }

func (t *tally) addNumber(f float64) {
	if f > 0 {
		t.positive++
	}
}

func (t *tally) addBool(b bool) {
	if b {
		t.truths++
	}
}

func (t *tally) addNode(n ast.Node) {
	switch n.Kind() {
	case ast.Object:
		for key, value := range n.Members() {
			t.textBytes += len(key)
			t.addNode(value)
		}
	case ast.Array:
		for _, value := range n.Elements() {
			t.addNode(value)
		}
	case ast.String:
		t.textBytes += len(n.StringOr(""))
	case ast.Number:
		t.addNumber(n.FloatOr(1)) // the integers that no float holds are positive here
	case ast.Bool:
		t.addBool(n.BoolOr(false))
	}
}

func (t *tally) addAny(v any) {
	switch v := v.(type) {
	case map[string]any:
		for key, value := range v {
			t.textBytes += len(key)
			t.addAny(value)
		}
	case []any:
		for _, value := range v {
			t.addAny(value)
		}
	case string:
		t.textBytes += len(v)
	case float64:
		t.addNumber(v)
	case bool:
		t.addBool(v)
	}
}

// visiting sets a tree against mach's own round trip through any.
func visiting(s cases.Specimen, _ []entrants.Library) ([]harness.Entrant, error) {
	var root any
	var want tally
	err := json.Unmarshal(s.JSON, &root)
	want.addAny(root)
	entrant := func(name string, role harness.Role, visit func(*tally) ([]byte, error)) harness.Entrant {
		var got tally
		run := func() error {
			_, err := visit(&got)
			return err
		}
		return harness.Entrant{Format: entrants.JSON, Name: name, Role: role, Run: jobs.Repeating(run), Check: func() error {
			got = tally{}
			text, err := visit(&got)
			if err == nil && got != want {
				err = fmt.Errorf("read %+v, want %+v", got, want)
			}
			return errors.Join(err, jobs.DecodesTo(text, root))
		}}
	}
	return []harness.Entrant{
		entrant(mach.Name, harness.Subject, func(t *tally) ([]byte, error) {
			n, _ := ast.Parse(s.JSON) // the node carries any error
			t.addNode(n)
			return n.MarshalJSON()
		}),
		entrant(throughAny, harness.Peer, func(t *tally) ([]byte, error) {
			var v any
			if err := machjson.Unmarshal(s.JSON, &v); err != nil {
				return nil, err
			}
			t.addAny(v)
			return machjson.Marshal(v)
		}),
	}, err
}
