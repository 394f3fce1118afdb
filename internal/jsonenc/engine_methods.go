package jsonenc

import (
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/plan"
)

// method encodes a value through user code.
func (e *Encoder) method(n *node, p unsafe.Pointer) error {
	isInterface := !n.json.Exists() && !n.text.Exists() && n.kind != kindFunc
	if isInterface && (*plan.Interface)(p).Type == nil {
		e.write("null")
		return nil
	}
	if isInterface && n.holdsCustom(p) {
		return e.dynamic(n.ValueAt(p).Interface(), &(*plan.Interface)(p).Data)
	}
	var text []byte
	var err error
	switch {
	case n.kind == kindFunc:
		text, err = e.options.Funcs[n.custom.Index(n.Type.Type)](e.scratch[:0], p)
		if cap(text) > cap(e.scratch) {
			e.scratch = make([]byte, 0, min(2*len(text), alloc.ChunkSize)) // text may be the function's own
		}
	case n.kind == kindText && isInterface:
		text, err = n.ValueAt(p).Interface().(encoding.TextMarshaler).MarshalText()
	case n.kind == kindText:
		text, err = n.text.On(p).MarshalText()
	case isInterface:
		text, err = n.ValueAt(p).Interface().(json.Marshaler).MarshalJSON()
	default:
		if n.kind == kindTime && e.time((*time.Time)(p)) {
			return nil
		}
		text, err = n.json.On(p).MarshalJSON()
	}
	if n.kind == kindText && err == nil {
		e.quote(alloc.AsString(text), n.flags.escapeHTML())
	} else if err != nil || !e.AppendLayout(&e.Out, text, &jsonwire.Layout{EscapeHTML: n.flags.escapeHTML()}) {
		return n.methodError(text, err)
	}
	return nil
}

// holdsCustom reports whether the interface at p holds a value, or a pointer to one,
// that has an encode function.
func (n *node) holdsCustom(p unsafe.Pointer) bool {
	t := n.ValueAt(p).Elem().Type()
	return n.custom.Index(t) >= 0 || t.Kind() == reflect.Pointer && n.custom.Index(t.Elem()) >= 0
}

// time writes a time without the allocation of its MarshalJSON, if it is valid.
func (e *Encoder) time(t *time.Time) bool {
	e.Out.Reserve(scalarRoom)
	b, err := t.AppendText(append(e.Out.B, '"'))
	if err == nil {
		e.Out.B = append(b, '"')
	}
	return err == nil
}

// failedJSON and failedText replay what a method returned. A MarshalerError has a
// private field, so only encoding/json can make one.
type (
	failedJSON struct {
		text []byte
		err  error
	}
	failedText struct{ err error }
)

func (f failedJSON) MarshalJSON() ([]byte, error) { return f.text, f.err }
func (f failedText) MarshalText() ([]byte, error) { return nil, f.err }

// methodError returns the error for a method that failed or wrote invalid text.
func (n *node) methodError(text []byte, cause error) error {
	var replay any = failedJSON{text, cause}
	if n.kind == kindText {
		replay = failedText{cause}
	}
	_, err := json.Marshal(replay)
	if wrapper, ok := errors.AsType[*json.MarshalerError](err); ok {
		if wrapper.Type = n.Type.Type; n.flags&pointee != 0 {
			wrapper.Type = reflect.PointerTo(wrapper.Type)
		}
	}
	return err
}
