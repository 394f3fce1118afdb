package jsondec

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// step is one part of the way from the root to the value being decoded: a field
// that the engine entered, or all that generated code had entered at an exit.
type step struct {
	field *field
	site  *site
	level int
}

// save keeps the first error after which decoding goes on.
func (d *machine) save(err error) {
	if d.saved == nil {
		d.saved = d.locate(err)
	}
}

// mismatch saves the error for a value, described as what, that does not fit n.
func (d *machine) mismatch(what string, n *node, offset int) {
	if d.saved == nil {
		d.save(&json.UnmarshalTypeError{Value: what, Type: n.Type.Type, Offset: int64(offset)})
	}
}

// locate adds the current field to a type error, even one from a user's method.
func (d *machine) locate(err error) error {
	typeErr, ok := err.(*json.UnmarshalTypeError)
	if !ok {
		return err
	}
	var fields []*field // innermost first
	for _, s := range slices.Backward(d.path) {
		if s.field != nil {
			fields = append(fields, s.field)
			continue
		}
		d.eachScope(s.site, s.level, 0, func(sc *scope, _ openScope) {
			if sc.field != nil {
				fields = append(fields, sc.field)
			}
		})
	}
	if len(fields) == 0 {
		return err
	}
	var names []string
	for _, f := range slices.Backward(fields) {
		names = append(append(names, f.Embedded...), f.Name)
	}
	if typeErr.Field != "" {
		names = append(names, typeErr.Field)
	}
	typeErr.Struct, typeErr.Field = fields[0].owner.Name(), strings.Join(names, ".")
	return err
}

func badQuoted(text []byte, t reflect.Type) error {
	return fmt.Errorf("json: invalid use of ,string struct tag, trying to unmarshal %q into %v", text, t)
}

// describe names the kind of the value that starts with c, as type errors do.
func describe(c byte) string {
	switch c {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "bool"
	case 'n':
		return "null"
	}
	return "number"
}
