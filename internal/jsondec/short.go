package jsondec

import (
	"encoding/json"
	"unsafe"

	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/plan"
)

// shortInput is the length up to which Go is done with a scalar before a machine is ready.
const shortInput = 48

// mayBeShort reports whether a text of this size is worth trying on [storeShort].
func (n *node) mayBeShort(size int) bool { return n.kind <= kindAny || size <= len("null\r\n") }

// storeShort decodes a lone plain scalar or an empty container into the n at p if that is of
// its own kind, and otherwise reports false, having changed nothing. Many UnmarshalJSON methods
// start with such a call.
func storeShort(text []byte, n *node, p unsafe.Pointer, o *Options) bool {
	for text = text[jsonwire.SkipSpace(text, 0):]; len(text) > 0 && jsonwire.IsSpace(text[len(text)-1]); {
		text = text[:len(text)-1]
	}
	if len(text) == 0 || o.Flags&ShareInput != 0 {
		return false
	}
	// p is the address of an n, which makes its conversions safe.
	if string(text) == "null" && n.kind != kindAny {
		if n.kind == kindPointer || n.kind == kindSlice || n.kind == kindMap {
			n.ValueAt(p).SetZero()
		}
		return kindBool <= n.kind && n.kind <= kindStruct && n.kind != kindInterface
	}
	switch n.kind {
	case kindBool:
		if string(text) != "true" && string(text) != "false" {
			return false
		}
		*(*bool)(p) = text[0] == 't'
	case kindInt, kindUint, kindFloat:
		return jsonwire.IsNumber(text) && storeNumber(n, p, text)
	case kindNumber:
		if !jsonwire.IsNumber(text) {
			return false
		}
		*(*string)(p) = string(text)
	case kindString:
		if !isPlainString(text) {
			return false
		}
		*(*string)(p) = string(text[1 : len(text)-1])
	case kindAny:
		if text[0]|0x20 == '{' {
			return false
		}
		held, ok := PlainScalar(text, o)
		if !ok || *(*any)(p) != nil {
			return false
		}
		*(*any)(p) = held
	case kindStruct:
		return string(text) == "{}"
	case kindMap:
		if string(text) != "{}" || n.in().key == nil {
			return false
		}
		n.in().filler.Fill(p, nil, 0)
	case kindSlice:
		if string(text) != "[]" {
			return false
		}
		*(*plan.Slice)(p) = plan.Slice{Data: unsafe.Pointer(&plan.Empty)}
	default:
		return false
	}
	return true
}

func isPlainString(text []byte) bool {
	end := len(text) - 1
	return end > 0 && text[0] == '"' && text[end] == '"' && jsonwire.ASCIIEnd(text, 1) == end
}

// PlainScalar returns what an any gets for text, if that is a literal, a string of plain
// ASCII, or a number that needs no more than the usual rule.
func PlainScalar(text []byte, o *Options) (held any, ok bool) {
	switch {
	case o.Custom != nil:
		return nil, false
	case isPlainString(text):
		return string(text[1 : len(text)-1]), true
	case string(text) == "null":
		return nil, true
	case string(text) == "true" || string(text) == "false":
		return text[0] == 't', true
	case o.Flags&NumbersAsInt64 != 0 || !jsonwire.IsNumber(text):
		return nil, false
	case o.Flags&NumbersAsText != 0:
		return json.Number(text), true
	}
	f, err := jsonwire.ParseFloat(text, 64)
	return f, err == nil
}
