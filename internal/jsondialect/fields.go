package jsondialect

import (
	"reflect"
	"time"

	"github.com/mach/mach/internal/plan"
)

// Field is a struct field with the meaning of its json tag.
type Field struct {
	plan.Field
	OmitEmpty, OmitZero bool
	Quoted              bool // the option "string", on a type that it applies to
	// QuotedNull is set for a pointer that becomes nil if its target accepts the string "null".
	QuotedNull bool
}

// Fields returns the members of the struct t in the order they are written.
func Fields(t reflect.Type) []Field {
	planned := plan.Fields(t, readTag)
	fields := make([]Field, len(planned))
	for i, f := range planned {
		fields[i] = Field{Field: f, OmitEmpty: f.Has("omitempty"), OmitZero: f.Has("omitzero")}
		if f.Has("string") {
			target := quotedTarget(f.Type)
			fields[i].Quoted = reflect.Bool <= target.Kind() && target.Kind() <= reflect.Float64 || target.Kind() == reflect.String
			fields[i].QuotedNull = version2 && target != f.Type && target.Kind() != reflect.Pointer &&
				target.Kind() != reflect.Interface && target != reflect.TypeFor[time.Time]()
		}
	}
	return fields
}

// quotedTarget returns the type that the option "string" is about, in a field of type t.
func quotedTarget(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer && (version2 || t.Name() == "") {
		return t.Elem()
	}
	return t
}
