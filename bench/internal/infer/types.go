package infer

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxRun is the most slices and maps that nest with no struct between them. The code
// that sonic compiles doubles with each, and 30 of them exhaust any machine's memory.
const maxRun = 6

// maxNotes keeps a file with thousands of odd places from burying the results.
const maxNotes = 8

// A builder turns shapes into types, and notes each place that is not plainly typed.
type builder struct {
	notes   []string
	rounded bool // some number changes in an any
}

func (b *builder) note(path, format string, a ...any) {
	if len(b.notes) < maxNotes {
		b.notes = append(b.notes, fmt.Sprintf("%.100s ", path)+fmt.Sprintf(format, a...))
	} else if len(b.notes) == maxNotes {
		b.notes = append(b.notes, "There are more such places.")
	}
}

// typeOf returns a pointer where that is needed to tell null or absence from zero.
// The run is the slices and maps around s since the last struct.
func (b *builder) typeOf(s *shape, path string, run int, optional bool) reflect.Type {
	b.rounded = b.rounded || s.kinds&inexact != 0
	t := b.valueType(s, path, run)
	switch t.Kind() {
	case reflect.Interface, reflect.Slice, reflect.Map:
		return t
	}
	if optional || s.kinds&null != 0 {
		return reflect.PointerTo(t)
	}
	return t
}

func (b *builder) valueType(s *shape, path string, run int) reflect.Type {
	switch met := s.kinds &^ null; {
	case met == 0:
	case met == boolean:
		return reflect.TypeFor[bool]()
	case met == text:
		return reflect.TypeFor[string]()
	case run >= maxRun && met&(array|object) != 0:
		b.note(path, "is within %d arrays or maps, so it is an any.", maxRun)
	case met == array:
		return reflect.SliceOf(b.typeOf(s.element(), path+"[]", run+1, false))
	case met == object:
		return b.objectType(s, path, run)
	case met&^numbers == 0:
		return b.numberType(met, path)
	case met&tooDeep != 0:
		b.note(path, "is more than %d levels deep, so it is an any.", maxTypedDepth)
	case met&inexact != 0:
		b.note(path, "holds several kinds of value, so it is an any, in which its large integers are rounded to float64.")
	default:
		b.note(path, "holds several kinds of value, so it is an any.")
	}
	return reflect.TypeFor[any]()
}

func (b *builder) numberType(met kinds, path string) reflect.Type {
	switch {
	case met&(fraction|unsigned|outOfRange) == 0:
		return reflect.TypeFor[int64]()
	case met&inexact == 0:
		return reflect.TypeFor[float64]()
	case met&^(small|large|unsigned) == 0:
		return reflect.TypeFor[uint64]()
	}
	b.note(path, "holds numbers that no Go number keeps, so it is a json.Number, which binary formats store as text.")
	return reflect.TypeFor[json.Number]()
}

var (
	// taggable matches the keys that every library takes literally in a struct tag.
	taggable  = regexp.MustCompile(`^[\pL\p{Nd}_$@#./+ -]+$`)
	digits    = regexp.MustCompile(`^[0-9]+$`)
	nameWords = regexp.MustCompile(`[A-Za-z0-9]+`)
)

func (b *builder) objectType(s *shape, path string, run int) reflect.Type {
	odd := slices.IndexFunc(s.keys, func(key string) bool { return key == "-" || !taggable.MatchString(key) })
	switch {
	case len(s.keys) == 0:
	case odd >= 0:
		b.note(path, "is a map, since no struct tag can name its key %.40q.", s.keys[odd])
	case len(s.keys) > maxFields:
		b.note(path, "is a map, since it has %d keys.", len(s.keys))
	case !slices.ContainsFunc(s.keys, func(key string) bool { return !digits.MatchString(key) }):
		b.note(path, "is a map, since its keys are numbers.")
	case s.isIndex():
		b.note(path, "is a map, since its %d values are objects of one sort.", len(s.keys))
	case s.isSparse():
		b.note(path, "is a map, since each object has few of its %d keys.", len(s.keys))
	default:
		return b.structType(s, path)
	}
	values := new(shape)
	for _, key := range s.keys {
		values.merge(s.members[key])
	}
	return reflect.MapOf(reflect.TypeFor[string](), b.typeOf(values, path+".*", run+1, false))
}

func (b *builder) structType(s *shape, path string) reflect.Type {
	var fields []reflect.StructField
	taken := map[string]bool{}
	for _, key := range s.keys {
		member, tag := s.members[key], key
		optional := member.count < s.objects
		if optional {
			tag += ",omitempty"
		}
		base := fieldName(key)
		name := base
		for n := 2; taken[name]; n++ {
			name = base + strconv.Itoa(n)
		}
		taken[name] = true
		fields = append(fields, reflect.StructField{
			Name: name, Type: b.typeOf(member, path+"."+key, 0, optional),
			Tag: reflect.StructTag(fmt.Sprintf("json:%[1]q msgpack:%[1]q bson:%[1]q", tag)),
		})
	}
	return reflect.StructOf(fields)
}

// fieldName is the name that a programmer would choose. It matters to gob, which sends it.
func fieldName(key string) (name string) {
	for _, word := range nameWords.FindAllString(key, -1) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	if name == "" || name[0] <= '9' {
		return "F" + name
	}
	return name
}
