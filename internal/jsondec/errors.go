package jsondec

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mach/mach/internal/jsondialect"
)

// step is one part of the way from the root to the value being decoded: a field
// that the engine entered, or all that generated code had entered at an exit.
type step struct {
	field *field
	site  *site
	level int
}

// enter adds a step to the path, in the dialect whose errors need one.
func (d *machine) enter(s step) {
	if !jsondialect.TypedErrors {
		d.path = append(d.path, s)
	}
}

func (d *machine) leave() {
	if !jsondialect.TypedErrors {
		d.path = d.path[:len(d.path)-1]
	}
}

// save keeps the first error after which decoding goes on.
func (d *machine) save(err error) {
	if d.faults++; d.saved == nil {
		d.saved = err
	}
}

// mismatch saves the error for a value, described as what, that does not fit n.
func (d *machine) mismatch(what string, n *node, offset int) {
	d.unfit(what, n, offset, nil)
}

// unfit is like mismatch with a cause, which may be all that is reported.
func (d *machine) unfit(what string, n *node, offset int, cause error) {
	if d.faults++; d.saved != nil {
		return
	}
	err := &json.UnmarshalTypeError{Value: what, Type: n.Type.Type, Offset: int64(offset)}
	switch {
	case jsondialect.TypedErrors:
		jsondialect.SetCause(err, cause)
		if d.saved = err; n.kind != kindNumber { // the method of Number does not say where it is
			d.fromRoot(err, jsondialect.Path(d.Data, offset))
		}
	case cause != nil:
		d.saved = cause
	default:
		d.saved = d.locate(err)
	}
}

// fromRoot puts the root type and a path from [jsondialect.Path] in err.
func (d *machine) fromRoot(err *json.UnmarshalTypeError, path string) {
	if path != "" {
		err.Struct, err.Field = d.root.Elem().Name(), path[1:]
	}
}

// methodResult returns the error of user code if it stops decoding, or else saves it.
func (d *machine) methodResult(err error) error {
	if err == nil {
		return nil
	}
	stops, err := jsondialect.MethodFailure(err)
	if !stops {
		d.save(err)
		return nil
	} else if jsondialect.TypedErrors {
		return err
	}
	return d.locate(err)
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
