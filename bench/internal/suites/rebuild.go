package suites

import (
	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
)

// decodingBesideRebuild adds to decoding the floor of any decoder: an entrant
// that parses nothing, and only makes the maps and slices at their final sizes
// and fills them with keys and scalars that already exist.
func decodingBesideRebuild(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	entrants, err := jobs.Decoding(s, libraries)
	root := outlineOf("", s.Value)
	return append(entrants, harness.Entrant{
		Name: "rebuild", Role: harness.Shown,
		Check: func() error { return jobs.SameDecoded(root.build(), s.Value) },
		Run: func(n int) error {
			for range n {
				root.build()
			}
			return nil
		},
	}), err
}

// An outline is a tree laid out in slices, so that copying it iterates no map.
type outline struct {
	key      string
	value    any
	children []outline
}

func outlineOf(key string, value any) outline {
	o := outline{key: key, value: value}
	switch v := value.(type) {
	case map[string]any:
		for key, child := range v {
			o.children = append(o.children, outlineOf(key, child))
		}
	case []any:
		for _, child := range v {
			o.children = append(o.children, outlineOf("", child))
		}
	}
	return o
}

func (o *outline) build() any {
	switch o.value.(type) {
	case map[string]any:
		object := make(map[string]any, len(o.children))
		for i := range o.children {
			object[o.children[i].key] = o.children[i].build()
		}
		return object
	case []any:
		array := make([]any, len(o.children))
		for i := range o.children {
			array[i] = o.children[i].build()
		}
		return array
	}
	return o.value
}
