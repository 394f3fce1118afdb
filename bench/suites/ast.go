package suites

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mach/mach/bench/cases"
	"github.com/mach/mach/bench/harness"
	machjson "github.com/mach/mach/json"
	"github.com/mach/mach/json/ast"
)

// astSuites returns the suites of json/ast.
func astSuites(dir cases.Testdata) []harness.Suite {
	documents := cases.Documents(dir)
	suites := []harness.Suite{
		suite("ast-get", "one Get", placed(documents, 1, getting)),
		suite("ast-parse", "validate, then 20 lookups", placed(documents, 20, parsing)),
		suite("ast-set", "one Set, to new bytes", placed(documents, 1, setting, getAndCopy)),
		suite("ast-edits", "five edits to a small message", placed(documents[:1], 5, setting)),
		suite("ast-visit", "parse, read every key and value, serialize", each(documents, visiting, nil)),
	}
	for i := range suites {
		suites[i].Baseline = sonicParts.name
	}
	suites[len(suites)-1].Baseline = throughAny
	return suites
}

// A partJob gives a library's run and check for some places of a text.
type partJob func(l partLibrary, text []byte, places []place) (run func() error, check func() error)

// placed returns three cases for each document. A single place is the scalar 5%, 50%
// or 95% of the way through; several are spread evenly over a third of the scalars.
func placed(documents []cases.Case, count int, do partJob, shown ...partLibrary) (made []harness.Case) {
	for _, document := range documents {
		for third, where := range []string{"early", "midway", "late"} {
			made = append(made, harness.Case{Name: document.Name + "-" + where, Entrants: func() ([]harness.Entrant, error) {
				s, err := document.Load()
				if err != nil {
					return nil, err
				}
				leaves, err := cases.Leaves(s.JSON)
				if err != nil {
					return nil, err
				}
				places := []place{placeOf(leaves[len(leaves)*(5+45*third)/100])}
				if count > 1 {
					places = nil
					for i := range count {
						places = append(places, placeOf(leaves[len(leaves)*(third*count+i)/(3*count)]))
					}
				}
				var entrants []harness.Entrant
				for _, l := range append(partLibraries(), shown...) {
					run, check := do(l, bytes.Clone(s.JSON), places)
					entrants = append(entrants, harness.Entrant{Name: l.name, Role: l.role, Run: repeating(run), Check: check})
				}
				return entrants, nil
			}})
		}
	}
	return made
}

func repeating(run func() error) func(int) error {
	return func(n int) error {
		for range n {
			if err := run(); err != nil {
				return err
			}
		}
		return nil
	}
}

// within returns the container of the value at a path of a decoded text, as a getter
// and a setter.
func within(root any, path []any) (get func() any, set func(any)) {
	if len(path) > 1 {
		get, _ = within(root, path[:len(path)-1])
		root = get()
	}
	if key, isKey := path[len(path)-1].(string); isKey {
		return func() any { return root.(map[string]any)[key] }, func(v any) { root.(map[string]any)[key] = v }
	}
	element := &root.([]any)[path[len(path)-1].(int)]
	return func() any { return *element }, func(v any) { *element = v }
}

func looking(text []byte, places []place, look func(seen *[]string) bool) (run, check func() error) {
	errMissing := errors.New("a value was not found")
	run = func() error {
		if !look(nil) {
			return errMissing
		}
		return nil
	}
	return run, func() error {
		var root any
		var seen []string
		if err := json.Unmarshal(text, &root); err != nil || !look(&seen) {
			return errors.Join(err, errMissing)
		}
		var want []any
		for _, p := range places {
			get, _ := within(root, p.path)
			want = append(want, get())
		}
		return decodesTo([]byte("["+strings.Join(seen, ",")+"]"), want)
	}
}

func decodesTo(text []byte, want any) error {
	var got any
	if err := json.Unmarshal(text, &got); err != nil {
		return err
	}
	return sameDecoded(got, want)
}

func getting(l partLibrary, text []byte, places []place) (run, check func() error) {
	return looking(text, places, func(seen *[]string) bool { return l.get(text, &places[0], seen) })
}

func parsing(l partLibrary, text []byte, places []place) (run, check func() error) {
	return looking(text, places, func(seen *[]string) bool { return l.parse(text, places, seen) })
}

func setting(l partLibrary, text []byte, places []place) (run, check func() error) {
	run = func() error {
		_, err := l.set(text, places)
		return err
	}
	if l.role == harness.Shown { // a yardstick, which makes no edit
		return run, run
	}
	return run, func() error {
		var want any
		if err := json.Unmarshal(text, &want); err != nil {
			return err
		}
		for _, p := range places {
			_, set := within(want, p.path)
			set(newValue)
		}
		original := bytes.Clone(text)
		got, err := l.set(text, places)
		return errors.Join(err, decodesTo(got, want), sameBytes(text, original))
	}
}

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
func visiting(s cases.Specimen, _ []library) ([]harness.Entrant, error) {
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
		return harness.Entrant{Name: name, Role: role, Run: repeating(run), Check: func() error {
			got = tally{}
			text, err := visit(&got)
			if err == nil && got != want {
				err = fmt.Errorf("read %+v, want %+v", got, want)
			}
			return errors.Join(err, decodesTo(text, root))
		}}
	}
	return []harness.Entrant{
		entrant(mach.name, harness.Subject, func(t *tally) ([]byte, error) {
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
