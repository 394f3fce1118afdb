package random

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// Type returns a type of a few levels, most often a struct.
func (s *Source) Type() reflect.Type {
	const depth = 3
	switch n := s.IntN(30); {
	case n == 0:
		return s.structOf(70+s.IntN(70), 1)
	case n < 20:
		return s.structOf(1+s.IntN(10), depth)
	}
	return s.composite(depth)
}

func (s *Source) typeOf(depth int) reflect.Type {
	if depth > 0 && s.IntN(5) < 2 {
		return s.composite(depth)
	}
	if s.OneIn(300) {
		return Pick(s, unsupportedTypes...)
	}
	return Pick(s, Pick(s, commonScalars, commonScalars, commonScalars, otherScalars, standardTypes, declaredTypes)...)
}

func (s *Source) composite(depth int) reflect.Type {
	switch s.IntN(10) {
	case 0, 1:
		return reflect.PointerTo(s.typeOf(depth - 1))
	case 2, 3, 4:
		return reflect.SliceOf(s.typeOf(depth - 1))
	case 5:
		if s.OneIn(10) {
			return reflect.ArrayOf(Pick(s, 33, 300), s.typeOf(0))
		}
		return reflect.ArrayOf(s.IntN(4), s.typeOf(depth-1))
	case 6, 7:
		return reflect.MapOf(Pick(s, keyTypes...), s.typeOf(depth-1))
	}
	return s.structOf(s.IntN(6), depth)
}

// FieldNames are the Go names that made-up structs prefer. They are few, and
// some are equal under case folding, so that fields collide.
var FieldNames = []string{"A", "B", "N", "Name", "NAME", "ID", "Id", "Kind", "Sk", "SK", "Été", "Created_At", "CreatedAt", "ALongerFieldName"}

var tagNames = []string{
	"a", "b", "A", "n", "name", "Name", "nAme", "id", "kind", "\u212aind", "sk", "\u017fk", "created_at", "created-at", "été", "名前", "ß", "σ", "ς",
	"0", "-", "_", "a b", "a.b", "$ref", "@type", "<b>&", "a/b", "[x]", "{", "a:b", "a€", `a"b`, `a\b`, "'a'",
}

func (s *Source) structOf(count, depth int) reflect.Type {
	fields := make([]reflect.StructField, count)
	taken := map[string]bool{}
	tagged := !s.OneIn(4)
	for i := range fields {
		field := reflect.StructField{Name: Pick(s, FieldNames...)}
		if taken[field.Name] {
			field.Name += strconv.Itoa(i)
		}
		taken[field.Name] = true
		switch {
		case depth > 1 && s.OneIn(12):
			field.Anonymous, field.Type = true, s.embedded(depth-1)
		case s.OneIn(20):
			field.Name, field.PkgPath, field.Type = fmt.Sprint("private", i), "random", s.typeOf(0)
		default:
			field.Type = s.typeOf(depth - 1)
		}
		if tagged && (!field.Anonymous || s.OneIn(4)) {
			field.Tag = reflect.StructTag(s.TagKey + ":" + strconv.Quote(s.tag(i)))
		}
		fields[i] = field
	}
	return reflect.StructOf(fields)
}

// embedded returns a type without methods, as reflect.StructOf requires.
func (s *Source) embedded(depth int) reflect.Type {
	t := Pick(s, embeddable...)
	if s.OneIn(2) {
		t = s.structOf(s.IntN(5), depth)
	}
	return Pick(s, t, reflect.PointerTo(t))
}

func (s *Source) tag(index int) string {
	var name string
	switch s.IntN(8) {
	case 0, 1:
	case 2, 3:
		name = Pick(s, tagNames...)
	case 4: // long names that differ only at one end
		shared := strings.Repeat("long_name_", 8)[:Pick(s, 5, 6, 7, 13, 14, 15, 29, 30, 31, 63, 80)]
		name = Pick(s, shared+strconv.Itoa(index), strconv.Itoa(index)+shared)
	default:
		name = s.letters(1+s.IntN(18), "abcdeksXYZ_1")
	}
	return name + Pick(s, "", "", "", "", "", "", "", ",", ",omitempty", ",omitempty", ",omitempty", ",omitzero", ",omitzero",
		",string", ",string", ",omitempty,omitzero", ",string,omitempty", ",other")
}
