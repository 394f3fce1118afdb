// Package jsondialect holds the rules of encoding/json that depend on the Go
// release that builds the program.
package jsondialect

import (
	"reflect"

	"github.com/mach/mach/internal/plan"
)

// InvalidUTF8 is what is written for a byte of a string that is not UTF-8.
const InvalidUTF8 = `\ufffd`

// Field is a struct field with the meaning of its json tag.
type Field struct {
	plan.Field
	OmitEmpty, OmitZero bool
	Quoted              bool // the option "string", on a type that it applies to
}

// Fields returns the members of the struct t in the order they are written.
func Fields(t reflect.Type) []Field {
	planned := plan.Fields(t, readTag)
	fields := make([]Field, len(planned))
	for i, f := range planned {
		fields[i] = Field{f, f.Has("omitempty"), f.Has("omitzero"), f.Has("string") && quotable(f.Type)}
	}
	return fields
}

func readTag(sf reflect.StructField) plan.Tag {
	tag := plan.ParseTag(sf.Tag.Get("json"))
	if !plan.PlainName(tag.Name, " !#$%&()*+-./:;<=>?@[]^_{|}~") {
		tag.Name = ""
	}
	return tag
}

func quotable(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Float64 || t.Kind() == reflect.String
}
