package jsonenc

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/plan"
)

// method encodes a value through user code.
func (e *Encoder) method(n *node, p unsafe.Pointer) error {
	isInterface := n.Kind() == reflect.Interface && n.kind != kindFunc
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
		e.growScratch(text)
	case n.kind == kindText && isInterface:
		text, err = n.ValueAt(p).Interface().(encoding.TextMarshaler).MarshalText()
	case n.kind == kindText:
		text, err = e.marshalText(n, p)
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
	} else if err != nil || !e.compact(text, n.flags.escapeHTML()) {
		return n.methodError(text, err)
	}
	return nil
}

// marshalText calls the text method of a concrete type.
func (e *Encoder) marshalText(n *node, p unsafe.Pointer) ([]byte, error) {
	if !n.appender.Exists() {
		return n.text.On(p).MarshalText()
	}
	text, err := n.appender.On(p).AppendText(e.scratch[:0])
	e.growScratch(text)
	return text, err
}

// growScratch makes room for another text like this one, which may be user code's own memory.
func (e *Encoder) growScratch(text []byte) {
	if cap(text) > cap(e.scratch) {
		e.scratch = make([]byte, 0, min(2*len(text), alloc.ChunkSize))
	}
}

var separatorEscaper = strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`)

// compact writes the JSON that user code gave, and reports whether it is valid.
func (e *Encoder) compact(text []byte, escapeHTML bool) bool {
	start := len(e.Out.B)
	if !e.AppendLayout(&e.Out, text, &jsonwire.Layout{EscapeHTML: escapeHTML}) {
		return false
	}
	if jsondialect.EscapesSeparators && !escapeHTML && bytes.Contains(text, []byte("\u2028"[:2])) {
		escaped := separatorEscaper.Replace(string(e.Out.B[start:]))
		e.Out.B = e.Out.B[:start]
		e.write(escaped)
	}
	return true
}

// handOver has encoding/json encode a value.
func (e *Encoder) handOver(n *node, p unsafe.Pointer) error {
	o := jsondialect.Encoding{EscapeHTML: n.flags.escapeHTML(), SortMaps: n.flags&UnsortedMaps == 0, NilAsEmpty: n.flags&NilAsEmpty != 0}
	if decimals, fixed := n.flags.decimals(); fixed {
		o.Float = func(dst []byte, f float64, bits int) []byte { return strconv.AppendFloat(dst, f, 'f', decimals, bits) }
	}
	if funcs := e.options.Funcs; len(funcs) > 0 {
		o.Func = func(t reflect.Type) func([]byte, unsafe.Pointer) ([]byte, error) {
			if i := n.custom.Index(t); i >= 0 {
				return funcs[i]
			}
			return nil
		}
	}
	v := n.PointerTo(p)
	if n.flags&addressable == 0 && n.kind != kindInterface {
		v = n.ValueAt(p).Interface()
	}
	text, err := jsondialect.Encode(v, o)
	e.write(alloc.AsString(text))
	return err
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
	if n.flags&pointee != 0 || jsondialect.MarshalerErrors {
		return marshalerError(replay, reflect.PointerTo(n.Type.Type))
	}
	return marshalerError(replay, n.Type.Type)
}

// marshalerError returns the error for a failedJSON or failedText, as if it were a t.
func marshalerError(replay any, t reflect.Type) error {
	_, err := json.Marshal(replay)
	if wrapper, ok := errors.AsType[*json.MarshalerError](err); ok {
		wrapper.Type = t
	}
	return err
}
