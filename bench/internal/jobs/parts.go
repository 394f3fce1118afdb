package jobs

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
)

// A PartJob gives a library's run and check for some places of a text, or nil if the
// library lacks the function.
type PartJob func(l entrants.Parts, text []byte, places []entrants.Place) (run, check func() error)

// A Third is a part of a document.
type Third int

const (
	Early Third = iota
	Midway
	Late
)

func (t Third) String() string { return [...]string{"early", "midway", "late"}[t] }

// At returns the job for count places. A single place is the scalar 5%, 50% or 95% of
// the way through; several are spread evenly over a third of the scalars. Nobody
// enters for a text that has no scalar within it.
func (do PartJob) At(third Third, count int) Job[cases.Specimen] {
	return func(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
		leaves, err := cases.Leaves(s.JSON)
		if err != nil || len(leaves) == 0 || len(leaves[0]) == 0 {
			return nil, err
		}
		places := []entrants.Place{entrants.PlaceOf(leaves[len(leaves)*(5+45*int(third))/100])}
		if count > 1 {
			places = nil
			for i := range count {
				places = append(places, entrants.PlaceOf(leaves[len(leaves)*(int(third)*count+i)/(3*count)]))
			}
		}
		return Enter(libraries, func(l entrants.Library) *harness.Entrant {
			if l.Parts == nil {
				return nil
			}
			run, check := do(l.Parts(), bytes.Clone(s.JSON), places)
			if run == nil {
				return nil
			} else if l.Role == harness.Shown { // a yardstick, which need not do the job
				check = run
			}
			e := l.Entrant(Repeating(run), check)
			e.Size = func() int { return len(s.JSON) }
			return e
		}), nil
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

func looking(text []byte, places []entrants.Place, look func(seen *[]string) bool) (run, check func() error) {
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
			get, _ := within(root, p.Path)
			want = append(want, get())
		}
		return DecodesTo([]byte("["+strings.Join(seen, ",")+"]"), want)
	}
}

// Getting is the job of one lookup.
var Getting PartJob = func(l entrants.Parts, text []byte, places []entrants.Place) (run, check func() error) {
	if l.Get == nil {
		return nil, nil
	}
	return looking(text, places, func(seen *[]string) bool { return l.Get(text, &places[0], seen) })
}

// Parsing is the job of validating a text and looking up every place.
var Parsing PartJob = func(l entrants.Parts, text []byte, places []entrants.Place) (run, check func() error) {
	if l.Parse == nil {
		return nil, nil
	}
	return looking(text, places, func(seen *[]string) bool { return l.Parse(text, places, seen) })
}

// withNewValues returns the decoded text as a set should leave it.
func withNewValues(text []byte, places []entrants.Place) (root any, err error) {
	if err := json.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	for _, p := range places {
		_, set := within(root, p.Path)
		set(entrants.NewValue)
	}
	return root, nil
}

// Setting is the job of making a new text with another value at every place.
var Setting PartJob = func(l entrants.Parts, text []byte, places []entrants.Place) (run, check func() error) {
	if l.Set == nil {
		return nil, nil
	}
	run = func() error {
		_, err := l.Set(text, places)
		return err
	}
	return run, func() error {
		want, err := withNewValues(text, places)
		if err != nil {
			return err
		}
		original := bytes.Clone(text)
		got, err := l.Set(text, places)
		if err != nil {
			return err
		}
		return errors.Join(DecodesTo(got, want), SameBytes(text, original))
	}
}

// Editing is the job of storing a value in a node, which is less than Setting. A library
// without nodes can only do that one.
var Editing PartJob = func(l entrants.Parts, text []byte, places []entrants.Place) (run, check func() error) {
	if l.Edit == nil {
		return Setting(l, text, places)
	}
	at := &places[0]
	run = func() error {
		_, err := l.Edit(text, at)
		return err
	}
	return run, func() error {
		want, wantErr := withNewValues(text, places)
		container, err := l.Edit(text, at)
		if err := errors.Join(err, wantErr); err != nil {
			return err
		}
		if outer := at.Path[:len(at.Path)-1]; len(outer) > 0 {
			get, _ := within(want, outer)
			want = get()
		}
		got, err := container.MarshalJSON()
		if err != nil {
			return err
		}
		return DecodesTo(got, want)
	}
}
