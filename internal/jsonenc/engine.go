package jsonenc

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/plan"
)

// Each p below is the address of a value of its node's type, which is what makes
// the conversions of p safe.

// scalarRoom is enough for any scalar other than a text or a float of fixed decimals.
const scalarRoom = 64

func (e *Encoder) write(text string) {
	e.Out.Reserve(len(text))
	e.Out.B = append(e.Out.B, text...)
}

func (e *Encoder) writeByte(c byte) {
	e.Out.Reserve(1)
	e.Out.B = append(e.Out.B, c)
}

// dynamic encodes what an interface holds. word is the address of its data word, or
// of a copy on the heap.
func (e *Encoder) dynamic(v any, word *unsafe.Pointer) error {
	if v == nil {
		e.write("null")
		return nil
	}
	n, p := dynamicNode(v, e.options.Flags, e.options.Custom)
	if n.kind != kindPointer || p == nil || !e.depth.shallow() {
		return e.value(n, n.Held(p, word))
	}
	e.depth += oneReference
	err := e.value(n.in().elem, p)
	e.depth -= oneReference
	return err
}

// value encodes one value, through generated code where that is worth entering.
func (e *Encoder) value(n *node, p unsafe.Pointer) error { return e.encode(n, p, e.generated) }

// interpret encodes one level of a value in Go.
func (e *Encoder) interpret(n *node, p unsafe.Pointer) error { return e.encode(n, p, false) }

func (e *Encoder) encode(n *node, p unsafe.Pointer, generated bool) error {
	if generated && n.compiles() && e.depth.shallow() && n.entry() != 0 {
		return e.run(n, p)
	}
	switch n.kind {
	case kindUnsupported:
		return &json.UnsupportedTypeError{Type: n.Type.Type}
	case kindBool, kindInt, kindUint, kindFloat, kindNumber:
		return e.scalar(n, p)
	case kindString:
		s, escapeHTML := *(*string)(p), n.flags.escapeHTML()
		if n.flags&quoted != 0 {
			s, escapeHTML = alloc.AsString(jsonwire.AppendQuoted(nil, s, escapeHTML)), false
		}
		e.quote(s, escapeHTML)
	case kindBytes:
		if b := *(*[]byte)(p); b == nil {
			e.write(n.whenNil())
		} else {
			e.Out.Reserve(base64.StdEncoding.EncodedLen(len(b)) + 2)
			e.Out.B = append(base64.StdEncoding.AppendEncode(append(e.Out.B, '"'), b), '"')
		}
	case kindAny:
		return e.dynamic(*(*any)(p), &(*plan.Interface)(p).Data)
	case kindStandard:
		return e.handOver(n, p)
	case kindInterface:
		if jsondialect.CallsNilReceiver(n.ValueAt(p)) {
			return e.handOver(n, p)
		}
		return e.dynamic(n.ValueAt(p).Interface(), &(*plan.Interface)(p).Data)
	case kindPointer, kindSlice, kindMap:
		return e.reference(n, p)
	case kindArray:
		if e.depth.full() {
			return jsonwire.NestingError()
		}
		return e.elements(n.in().elem, p, n.Len())
	case kindStruct:
		if e.depth.full() {
			return jsonwire.NestingError()
		}
		return e.object(n, p)
	default:
		return e.method(n, p)
	}
	return nil
}

// whenNil returns the text for a nil pointer, slice or map.
func (n *node) whenNil() string {
	switch {
	case n.flags&NilAsEmpty == 0 || n.kind == kindPointer:
		return "null"
	case n.kind == kindBytes:
		return `""`
	case n.kind == kindMap:
		return "{}"
	}
	return "[]"
}

func (e *Encoder) scalar(n *node, p unsafe.Pointer) error {
	e.Out.Reserve(scalarRoom)
	b := e.Out.B
	if n.flags&quoted != 0 {
		b = append(b, '"')
	}
	switch n.kind {
	case kindBool:
		b = strconv.AppendBool(b, *(*bool)(p))
	case kindInt:
		b = strconv.AppendInt(b, plan.LoadInt(p, n.Bytes), 10)
	case kindUint:
		b = strconv.AppendUint(b, plan.LoadUint(p, n.Bytes), 10)
	case kindFloat:
		f, bits := plan.LoadFloat(p, n.Bytes), 8*int(n.Bytes)
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return &json.UnsupportedValueError{Value: n.copyOf(p), Str: strconv.FormatFloat(f, 'g', -1, bits)}
		} else if decimals, fixed := n.flags.decimals(); fixed {
			b = strconv.AppendFloat(b, f, 'f', decimals, bits)
		} else {
			b = jsonwire.AppendFloat(b, f, bits)
		}
	case kindNumber:
		text := *(*string)(p)
		if text == "" {
			text = "0"
		} else if !jsonwire.IsNumber(alloc.AsBytes(text)) {
			if jsondialect.MarshalerErrors {
				return e.handOver(n, p)
			}
			return fmt.Errorf("json: invalid number literal %q", text)
		}
		b = alloc.Append(alloc.Grow(b, len(text)+scalarRoom), alloc.AsBytes(text))
	}
	if n.flags&quoted != 0 {
		b = append(b, '"')
	}
	e.Out.B = b
	return nil
}

// copyOf returns the value at p for an error to keep, since p may be working memory.
func (n *node) copyOf(p unsafe.Pointer) reflect.Value {
	return reflect.ValueOf(n.ValueAt(p).Interface())
}
