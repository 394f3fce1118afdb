package gobguard

import (
	"encoding"
	"encoding/gob"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/plan"
)

// shape is what a Go type says about the nesting of its values.
type shape struct {
	// open is set if the type is recursive or has interfaces, so that only a
	// value tells its depth.
	open      bool
	height    int  // the levels of the parts that are not open
	described bool // encoding/gob sends a description of the type
	key, elem *shape
	fields    []openField
}

type openField struct {
	index int
	shape *shape
}

var shapes plan.Cache[shape]

func shapeOf(t reflect.Type) *shape {
	return shapes.GetOrBuild(plan.Key{Type: plan.TypeWord(t)}, func() *shape {
		return buildShape(t, map[reflect.Type]*shape{})
	})
}

func buildShape(t reflect.Type, built map[reflect.Type]*shape) *shape {
	if s := built[t]; s != nil {
		return s
	}
	if marshalsItself(t) {
		return &shape{described: true}
	}
	// A type that meets itself finds this entry open, and so stays open.
	s := &shape{open: true, height: 1, described: true}
	built[t] = s
	open := false
	include := func(t reflect.Type) *shape {
		inner := buildShape(t, built)
		if !inner.open {
			s.height = max(s.height, 1+inner.height)
		}
		open = open || inner.open
		return inner
	}
	switch base := baseType(t); {
	case base.Kind() == reflect.Interface:
		open = true
	case base.Kind() == reflect.Struct:
		for i := range base.NumField() {
			if f := base.Field(i); f.IsExported() {
				if inner := include(f.Type); inner.open {
					s.fields = append(s.fields, openField{i, inner})
				}
			}
		}
	case base.Kind() == reflect.Map:
		s.key, s.elem = include(base.Key()), include(base.Elem())
	case base.Kind() == reflect.Array, base.Kind() == reflect.Slice && base.Elem().Kind() != reflect.Uint8:
		s.elem = include(base.Elem())
	default:
		*s = shape{}
	}
	s.open = open
	return s
}

func marshalsItself(t reflect.Type) bool {
	if t.Kind() != reflect.Pointer {
		t = reflect.PointerTo(t)
	}
	for range maxPointers {
		if t.Implements(reflect.TypeFor[gob.GobEncoder]()) || t.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) {
			return true
		}
		if t.Kind() != reflect.Pointer {
			break
		}
		t = t.Elem()
	}
	return false
}

// CheckValue refuses a value that has a cycle or is nested deeper than [MaxDepth],
// on which encoding/gob would overflow the stack, and any other nesting that a
// [Guard] would refuse to read back. It also returns the types that need a description
// and that an interface in v holds. It stops listing them at one more than [MaxHeld].
func CheckValue(v reflect.Value) (held []reflect.Type, err error) {
	var w valueWalk
	if !w.fits(v, shapeOf(v.Type()), 0, reference{}) {
		return nil, fmt.Errorf("gob: %w: %v has a cycle or too many levels", limit.ErrTooDeep, v.Type())
	}
	return w.held, nil
}

// MaxHeld is the most types for which the result of [CheckValue] is complete.
const MaxHeld = 16

type valueWalk struct {
	held       []reflect.Type
	interfaces int // how many enclose the value being walked
}

// reference identifies a value that may be met again. The address is only compared.
type reference struct {
	address unsafe.Pointer
	length  int
	shape   *shape
}

// fits walks the open parts of v. The landmark is a value that encloses v. It
// moves at each doubling of the depth (Brent's method), which finds a cycle
// after a few rounds rather than after thousands.
func (w *valueWalk) fits(v reflect.Value, s *shape, depth int, landmark reference) bool {
	if !s.open {
		return depth+s.height <= MaxDepth
	}
	here := reference{shape: s}
	for v.Kind() == reflect.Pointer {
		here.address, v = v.UnsafePointer(), v.Elem()
	}
	kind := v.Kind()
	switch kind {
	case reflect.Invalid:
		return true
	case reflect.Slice, reflect.Map:
		here.address, here.length = v.UnsafePointer(), v.Len()
	}
	if here.address != nil && here == landmark || depth+s.height > MaxDepth {
		return false
	}
	if kind == reflect.Map && s.key.open && unwindsSlowly(w.interfaces, depth) {
		return false
	}
	if depth++; depth&(depth-1) == 0 {
		landmark = reference{}
	}
	if landmark.address == nil {
		landmark = here
	}
	switch kind {
	case reflect.Interface:
		if v = v.Elem(); v.IsValid() {
			s = shapeOf(v.Type())
			if s.described && len(w.held) <= MaxHeld && !slices.Contains(w.held, v.Type()) {
				w.held = append(w.held, v.Type())
			}
			w.interfaces++
			fits := w.fits(v, s, depth, landmark)
			w.interfaces--
			return fits
		}
	case reflect.Struct:
		for _, f := range s.fields {
			if field := v.Field(f.index); !isOmitted(field) && !w.fits(field, f.shape, depth, landmark) {
				return false
			}
		}
	case reflect.Map:
		return w.entriesFit(v, s, depth, landmark)
	default:
		for i := range v.Len() {
			if !w.fits(v.Index(i), s.elem, depth, landmark) {
				return false
			}
		}
	}
	return true
}

// isOmitted reports whether an open field is nil, and so is not sent.
func isOmitted(v reflect.Value) bool {
	return v.Kind() != reflect.Struct && v.Kind() != reflect.Array && v.IsNil()
}

func (w *valueWalk) entriesFit(m reflect.Value, s *shape, depth int, landmark reference) bool {
	if m.Len() == 0 {
		return true
	}
	elem := reflect.New(m.Type().Elem()).Elem()
	for entry := m.MapRange(); entry.Next(); {
		elem.SetIterValue(entry)
		if s.key.open && !w.fits(entry.Key(), s.key, depth, landmark) || !w.fits(elem, s.elem, depth, landmark) {
			return false
		}
	}
	return true
}
