package random

import (
	"encoding/json"
	"reflect"
	"slices"
)

const (
	partsPerValue = 150
	maxValueDepth = 12
)

// Value returns a pointer to a new value of type t. Its slices may have stale
// elements beyond their length, and its unexported fields are set too.
func (s *Source) Value(t reflect.Type) any { return s.Destination(t).Pointer }

// Destination is a value to decode into.
type Destination struct {
	Pointer any
	// Aliases are the pointers, maps and slices (at full capacity) that the
	// value held at first. Through them its owner sees what a decoder reused.
	Aliases []any
}

// Destination is Value with the aliases kept. For two equal destinations, call
// it on two Sources of one seed.
func (s *Source) Destination(t reflect.Type) Destination {
	s.budget, s.aliases = partsPerValue, nil
	p := reflect.New(t)
	s.fill(p.Elem(), 0)
	return Destination{p.Interface(), s.aliases}
}

// fill sets v, which is addressable and zero.
func (s *Source) fill(v reflect.Value, depth int) {
	s.budget--
	if depth > 0 && s.OneIn(8) || s.fillSpecial(v) {
		return
	}
	switch {
	case v.CanInt():
		v.SetInt(s.Int(v.Type().Bits()))
	case v.CanUint():
		v.SetUint(s.Uint(v.Type().Bits()))
	case v.CanFloat():
		v.SetFloat(s.Float(v.Type().Bits()))
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(!s.OneIn(3))
	case reflect.String:
		v.SetString(s.stringValue())
	case reflect.Array:
		s.fillElements(v, depth)
	case reflect.Struct:
		for _, field := range v.Fields() {
			// The same address and type, without the ban on unexported fields.
			s.fill(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem(), depth+1)
		}
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		if depth < maxValueDepth && (s.budget > 0 || s.OneIn(4)) {
			s.fillReference(v, depth)
		}
	}
}

// fillSpecial sets the types that not every bit pattern suits.
func (s *Source) fillSpecial(v reflect.Value) bool {
	switch p := v.Addr().Interface().(type) {
	case *Fault:
		if s.fault() {
			*p = Pick(s, Refuse, Garble)
		}
	case *json.Number:
		*p = json.Number(s.Decimal())
		if s.fault() {
			*p = Pick[json.Number](s, "-", "01", "1.", "1e", "+1", " 1", "0x1", "NaN", `"1"`)
		}
	case *json.RawMessage:
		*p = json.RawMessage(Pick(s, `null`, `true`, s.Decimal(), `"a b"`, "\"<\u2028&\xff\\u0041\"", " [ 1 ,\n{ \"a\" : [ ] } ]\t", `{"b":1,"a":{},"b":2}`))
		if s.fault() {
			*p = json.RawMessage(Pick(s, ``, ` `, `{`, `[1,]`, `nul`, `1 1`, `"\x"`))
		}
	default:
		if v.Kind() != reflect.Struct || !v.Type().ConvertibleTo(timeType) {
			return false
		}
		v.Set(reflect.ValueOf(s.Time()).Convert(v.Type()))
	}
	return true
}

func (s *Source) stringValue() string {
	if s.grow() {
		return s.TextOf(s.LargeSize())
	}
	return s.Text()
}

// grow decides on a large part, which uses up much of the budget.
func (s *Source) grow() bool {
	if !s.Large || s.budget <= 0 || !s.OneIn(3) {
		return false
	}
	s.budget -= partsPerValue / 2
	return true
}

func (s *Source) length(elem reflect.Type) int {
	switch {
	case s.grow():
		return min(s.LargeSize()/int(max(elem.Size(), 1)), Pick(s, 600, 600, 9000))
	case elem.Kind() == reflect.Uint8:
		return s.IntN(100)
	case s.budget <= 0:
		return s.IntN(2)
	}
	return s.IntN(Pick(s, 2, 4, 4, 20))
}

func (s *Source) fillElements(v reflect.Value, depth int) {
	for i := range v.Len() {
		s.fill(v.Index(i), depth+1)
	}
}

func (s *Source) fillReference(v reflect.Value, depth int) {
	t := v.Type()
	switch t.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		s.fill(v.Elem(), depth+1)
		s.aliases = append(s.aliases, v.Interface())
	case reflect.Slice:
		length := s.length(t.Elem())
		capacity := length + Pick(s, 0, 0, 1, 3)
		whole := reflect.MakeSlice(t, capacity, capacity)
		s.fillElements(whole, depth)
		v.Set(whole.Slice(0, length))
		s.aliases = append(s.aliases, whole.Interface())
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range s.length(t.Elem()) {
			v.SetMapIndex(s.key(t.Key()), s.part(t.Elem(), depth))
		}
		s.aliases = append(s.aliases, v.Interface())
	case reflect.Interface:
		content := s.part(s.dynamicType(t), depth)
		// A method called on a nil pointer would panic.
		if t.NumMethod() == 0 || content.Kind() != reflect.Pointer || !content.IsNil() {
			v.Set(content)
		}
	}
}

func (s *Source) part(t reflect.Type, depth int) reflect.Value {
	v := reflect.New(t).Elem()
	s.fill(v, depth+1)
	return v
}

// key often returns a field name, so that an input and a map share keys, or a
// string whose order is decided late. No two keys encode alike: no key is NaN,
// and a malformed one has a well-formed ending of its own.
func (s *Source) key(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch t.Kind() {
	case reflect.String:
		v.SetString(Pick(s, Pick(s, FieldNames...), s.letters(s.IntN(4), "a\x00\"<"), "a prefix"+s.letters(s.IntN(10), "ab"),
			s.Text()+s.letters(8, "abcdefghijklmnopqrstuvwxyz")))
	case reflect.Float32, reflect.Float64:
		v.SetFloat(float64(s.IntN(100)) / 4)
	default:
		s.fill(v, 0)
	}
	return v
}

func (s *Source) dynamicType(t reflect.Type) reflect.Type {
	if t.NumMethod() == 0 {
		return Pick(s, Pick(s, decodedTypes, decodedTypes, dynamicTypes)...)
	}
	return Pick(s, slices.DeleteFunc(slices.Clone(dynamicTypes), func(d reflect.Type) bool { return !d.Implements(t) })...)
}
