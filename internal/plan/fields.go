package plan

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unsafe"
)

// Field is a struct field that has a name on the wire. It may be promoted from
// an embedded struct.
type Field struct {
	Tag
	Type reflect.Type
	// Hops are the embedded pointers on the way to the field.
	Hops []Hop
	// Offset counts from the target of the last hop, or else from the struct.
	Offset uintptr
	// Embedded has the Go names of the structs that the field is promoted from.
	Embedded []string
	// Exported is false for an embedded struct of unexported type that a tag names.
	Exported bool
	// Tagged reports whether the name comes from the tag.
	Tagged bool

	index []int
}

// Hop is an embedded pointer to a struct.
type Hop struct {
	Offset   uintptr // counted like [Field.Offset]
	Target   *Type
	Exported bool
}

// Tag is what a format's struct tag says about a field.
type Tag struct {
	Name    string // empty for the Go name
	Options []string
	Skip    bool
}

// Has reports whether the tag has an option.
func (t Tag) Has(option string) bool { return slices.Contains(t.Options, option) }

// ParseTag splits the usual form "name,option,option", in which "-" skips the field.
func ParseTag(tag string) Tag {
	parts := strings.Split(tag, ",")
	return Tag{Name: parts[0], Options: parts[1:], Skip: tag == "-"}
}

// PlainName reports whether name has only letters, digits and the given punctuation.
func PlainName(name, punctuation string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}

// Locate returns the address of the field in the struct at base, or nil if an
// embedded pointer on the way is nil.
func (f *Field) Locate(base unsafe.Pointer) unsafe.Pointer {
	for i := range f.Hops {
		if base = *(*unsafe.Pointer)(unsafe.Add(base, f.Hops[i].Offset)); base == nil {
			return nil
		}
	}
	return unsafe.Add(base, f.Offset)
}

// Fields returns the fields of the struct t in declaration order, by the rules of
// encoding/json: an embedded struct without a tag name is flattened, the
// shallowest field of a name hides the others, and at one depth a sole tagged
// field wins or else none does.
func Fields(t reflect.Type, readTag func(reflect.StructField) Tag) []Field {
	var fields []Field
	decided := map[string]bool{}
	expanded := map[reflect.Type]bool{t: true}
	for level := []*embedding{{Type: t}}; len(level) > 0; {
		var next []*embedding
		rivals := map[string]*contest{}
		for _, parent := range level {
			for sf := range parent.Type.Fields() {
				inner := embeddedStruct(sf)
				if !sf.IsExported() && inner == nil {
					continue
				}
				f := parent.child(sf, readTag(sf))
				switch {
				case f.Skip:
				case inner != nil && f.Name == "":
					next = flatten(next, expanded, f, sf, inner)
				default:
					if f.Tagged = f.Name != ""; !f.Tagged {
						f.Name = sf.Name
					}
					if rivals[f.Name] == nil {
						rivals[f.Name] = new(contest)
					}
					rivals[f.Name].enter(f, parent.repeated)
				}
			}
		}
		for name, c := range rivals {
			if !decided[name] && !c.tied {
				fields = append(fields, *c.best)
			}
			decided[name] = true
		}
		level = next
	}
	slices.SortFunc(fields, func(a, b Field) int { return slices.Compare(a.index, b.index) })
	return fields
}

// embedding is a struct whose fields are being promoted.
type embedding struct {
	Field
	repeated bool // embedded more than once at its depth, so its fields tie with themselves
}

func (e *embedding) child(sf reflect.StructField, tag Tag) Field {
	return Field{
		Tag: tag, Type: sf.Type, Hops: e.Hops, Offset: e.Offset + sf.Offset, Embedded: e.Embedded,
		Exported: sf.IsExported(), index: slices.Concat(e.index, sf.Index),
	}
}

// embeddedStruct returns the struct type that sf embeds, or nil.
func embeddedStruct(sf reflect.StructField) reflect.Type {
	t := sf.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if !sf.Anonymous || t.Kind() != reflect.Struct {
		return nil
	}
	return t
}

// flatten adds the struct inner, embedded as f, to the next level.
func flatten(next []*embedding, expanded map[reflect.Type]bool, f Field, sf reflect.StructField, inner reflect.Type) []*embedding {
	if expanded[inner] {
		for _, e := range next {
			e.repeated = e.repeated || e.Type == inner
		}
		return next
	}
	expanded[inner] = true
	if f.Type != inner {
		f.Hops = append(slices.Clip(f.Hops), Hop{f.Offset, TypeOf(inner), f.Exported})
		f.Type, f.Offset = inner, 0
	}
	f.Embedded = append(slices.Clip(f.Embedded), sf.Name)
	return append(next, &embedding{Field: f})
}

// contest decides among the fields of one name at one depth.
type contest struct {
	best *Field
	tied bool
}

func (c *contest) enter(f Field, repeated bool) {
	switch {
	case c.best == nil || f.Tagged && !c.best.Tagged:
		*c = contest{&f, repeated}
	case f.Tagged == c.best.Tagged:
		c.tied = true
	}
}

// KeyPattern returns what a key must equal after masking if it is to be text. With anyCase,
// the mask lets ASCII letters have either case.
func KeyPattern(text string, anyCase bool) (want, mask []byte) {
	for _, c := range []byte(text) {
		m := byte(0xFF)
		if anyCase && c|0x20-'a' < 26 {
			m = 0xDF
		}
		want, mask = append(want, c&m), append(mask, m)
	}
	return want, mask
}
