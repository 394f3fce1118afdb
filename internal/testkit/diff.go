package testkit

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
)

// Diff describes the first difference between two values, or returns "" if
// there is none. Like reflect.DeepEqual it follows pointers, reads unexported
// fields and tells nil from empty and one time zone from another. Unlike it, it
// compares floats by their bits, so NaN equals itself and -0 differs from 0.
func Diff(got, want any) string {
	d := differ{seen: map[visit]bool{}}
	found := d.values(reflect.ValueOf(&got).Elem(), reflect.ValueOf(&want).Elem())
	if found == nil {
		return ""
	}
	return fmt.Sprintf("at value%s: %s", Clip(found.path), found.what)
}

// DiffBytes shows where two texts part, or returns "" if they are equal.
func DiffBytes(got, want []byte) string {
	if bytes.Equal(got, want) {
		return ""
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	const context = 60
	around := func(b []byte) []byte { return b[max(0, at-context):min(len(b), at+context)] }
	return fmt.Sprintf("at byte %d (lengths %d and %d): got %#q, want %#q", at, len(got), len(want), around(got), around(want))
}

// Clip shortens a long text for a failure message, unless one seed is traced.
func Clip(text string) string {
	const head, tail = 500, 150
	if len(text) <= head+tail || Tracing() {
		return text
	}
	return fmt.Sprintf("%s …%d bytes… %s", text[:head], len(text)-head-tail, text[len(text)-tail:])
}

type difference struct{ path, what string }

func (d *difference) under(format string, step any) *difference {
	d.path = fmt.Sprintf(format, step) + d.path
	return d
}

func differs(format string, got, want any) *difference {
	return &difference{what: "got " + Clip(fmt.Sprintf(format, got)) + ", want " + Clip(fmt.Sprintf(format, want))}
}

// visit is a pair of references under comparison. Meeting it again is a cycle.
type visit struct {
	got, want uintptr
	length    int
	typ       reflect.Type
}

type differ struct{ seen map[visit]bool }

func (d differ) values(got, want reflect.Value) *difference {
	switch got.Kind() {
	case reflect.Interface, reflect.Pointer, reflect.Slice, reflect.Map, reflect.Func, reflect.Chan:
		if got.IsNil() != want.IsNil() {
			return differs("%#v", got, want)
		}
		if got.IsNil() {
			return nil
		}
		return d.references(got, want)
	case reflect.Array:
		return d.elements(got, want)
	case reflect.Struct:
		for i := range got.NumField() {
			if found := d.values(got.Field(i), want.Field(i)); found != nil {
				return found.under(".%s", got.Type().Field(i).Name)
			}
		}
	case reflect.Float32, reflect.Float64:
		if math.Float64bits(got.Float()) != math.Float64bits(want.Float()) {
			return differs("%v", got, want)
		}
	case reflect.String:
		if got.String() != want.String() {
			return &difference{what: DiffBytes([]byte(got.String()), []byte(want.String()))}
		}
	default:
		if !got.Equal(want) {
			return differs("%#v", got, want)
		}
	}
	return nil
}

// references compares what two non-nil values of one type refer to. Functions
// and channels have no contents to compare.
func (d differ) references(got, want reflect.Value) *difference {
	switch got.Kind() {
	case reflect.Interface:
		if got.Elem().Type() != want.Elem().Type() {
			return differs("type %v", got.Elem().Type(), want.Elem().Type())
		}
		return d.values(got.Elem(), want.Elem())
	case reflect.Pointer:
		if d.firstVisit(got, want, 0) {
			return d.values(got.Elem(), want.Elem())
		}
	case reflect.Slice, reflect.Map:
		switch {
		case got.Len() != want.Len():
			return differs("length %d", got.Len(), want.Len())
		case !d.firstVisit(got, want, got.Len()):
			return nil
		case got.Kind() == reflect.Map:
			return d.entries(got, want)
		}
		return d.elements(got, want)
	}
	return nil
}

func (d differ) firstVisit(got, want reflect.Value, length int) bool {
	v := visit{got.Pointer(), want.Pointer(), length, got.Type()}
	if v.got == v.want || d.seen[v] {
		return false
	}
	d.seen[v] = true
	return true
}

func (d differ) elements(got, want reflect.Value) *difference {
	for i := range got.Len() {
		if found := d.values(got.Index(i), want.Index(i)); found != nil {
			return found.under("[%d]", i)
		}
	}
	return nil
}

func (d differ) entries(got, want reflect.Value) *difference {
	for key, wanted := range want.Seq2() {
		entry := d.lookUp(got, key)
		if !entry.IsValid() {
			return (&difference{what: "the key is missing"}).under("[%#v]", key)
		}
		if found := d.values(entry, wanted); found != nil {
			return found.under("[%#v]", key)
		}
	}
	return nil
}

// lookUp also finds keys that == cannot, such as NaN and pointers to equal values.
func (d differ) lookUp(m, key reflect.Value) reflect.Value {
	if entry := m.MapIndex(key); entry.IsValid() {
		return entry
	}
	for candidate, entry := range m.Seq2() {
		if (differ{seen: map[visit]bool{}}).values(candidate, key) == nil {
			return entry
		}
	}
	return reflect.Value{}
}
