package jsondec

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/plan"
)

// quoted decodes a field tagged "string", whose literal is the content of a string.
func (d *machine) quoted(declared *node, p unsafe.Pointer) error {
	if jsondialect.QuotedByStrconv {
		return d.quotedByStrconv(declared, p)
	}
	start := d.pos
	d.skip()
	text := d.Data[start:d.pos:d.pos]
	inString := text[0] == '"'
	if inString {
		text, _ = jsonwire.Unquote(text, new([]byte))
	} else if describe(text[0]) == "number" && d.anyNumber(text) == nil {
		text = []byte("null") // encoding/json reads it as an any first, and the failure leaves nil
	}
	switch {
	case len(text) == 0:
		d.save(badQuoted(text, declared.Type.Type))
	case !inString && text[0] != 'n':
		d.save(fmt.Errorf("json: invalid use of ,string struct tag, trying to unmarshal unquoted value into %v", declared.Type.Type))
	default:
		n, p := d.follow(declared, p, text[0] == 'n')
		return d.literal(n, p, declared, text, inString)
	}
	return nil
}

// literal stores a scalar that ends at d.pos. If inString, the text may be anything.
func (d *machine) literal(n *node, p unsafe.Pointer, declared *node, text []byte, inString bool) error {
	c := text[0]
	switch {
	case n.kind >= kindJSON:
		return d.callMethod(n, p, text)
	case c == '"':
		return d.stringLiteral(n, p, declared, text)
	case n.kind == kindText && c == 'n' && jsondialect.TextIgnoresNull:
	case n.kind == kindText && c != 'n':
		if jsondialect.TypedErrors {
			declared = n
		}
		if inString {
			d.save(badQuoted(text, declared.Type.Type))
		} else {
			d.mismatch(describe(c), declared, d.pos)
		}
	case c == 'n' && string(text) == "null":
		switch n.Kind() {
		case reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice:
			n.ValueAt(p).SetZero()
		}
	case c != 'n' && c != 't' && c != 'f':
		return d.numberLiteral(n, p, text, inString)
	case inString && (n.kind != kindBool || string(text) != "true" && string(text) != "false"):
		d.save(badQuoted(text, n.Type.Type))
	case n.kind == kindBool:
		*(*bool)(p) = c == 't'
	case n.kind == kindAny:
		*(*any)(p) = c == 't'
	default:
		d.mismatch("bool", n, d.pos)
	}
	return nil
}

func (d *machine) stringLiteral(n *node, p unsafe.Pointer, declared *node, quoted []byte) error {
	text, ok := jsonwire.Unquote(quoted, &d.scratch)
	switch {
	case !ok && n.kind == kindText:
		return badQuoted(quoted, declared.Type.Type)
	case !ok:
		return badQuoted(quoted, n.Type.Type)
	case n.kind == kindText:
		if !sharesMemory(text, quoted) {
			text = alloc.Append(nil, text) // the method might keep it
		}
		return d.callMethod(n, p, text)
	case n.kind == kindNumber && !jsonwire.IsNumber(text):
		if !jsondialect.TypedErrors {
			return fmt.Errorf("json: invalid number literal, trying to unmarshal %q into Number", quoted)
		}
		d.unfit("string "+string(quoted), n, d.pos, strconv.ErrSyntax)
	case n.kind == kindString || n.kind == kindNumber:
		*(*string)(p) = d.keepText(text, quoted)
	case n.kind == kindAny:
		*(*any)(p) = d.keepText(text, quoted)
	case n.isBytes():
		room := []byte{}
		if held := *(*[]byte)(p); jsondialect.BytesInPlace && held != nil {
			room = held[:0]
		}
		// AppendDecode would make the same room, and clear it in one piece.
		room = alloc.Grow(room, base64.RawStdEncoding.DecodedLen(len(bytes.TrimRight(text, "="))))
		if decoded, err := base64.StdEncoding.AppendDecode(room, text); err != nil {
			d.unfit("string", n, d.pos, err)
		} else {
			*(*[]byte)(p) = decoded
		}
	default:
		d.mismatch("string", n, d.pos)
	}
	return nil
}

// sharesMemory reports whether [jsonwire.Unquote] returned text as part of quoted.
func sharesMemory(text, quoted []byte) bool { return len(text) == 0 || &text[0] == &quoted[1] }

// keepText returns the unquoted text as a string that outlives the call.
func (d *machine) keepText(text, quoted []byte) string {
	if d.Flags&ShareInput != 0 && len(text) > 0 && sharesMemory(text, quoted) {
		return alloc.AsString(text)
	}
	return d.arena.String(text)
}

func (d *machine) numberLiteral(n *node, p unsafe.Pointer, text []byte, inString bool) error {
	numeric := kindInt <= n.kind && n.kind <= kindFloat
	switch c := text[0]; {
	case inString && (c != '-' && c-'0' > 9 || !numeric && n.kind != kindNumber):
		return badQuoted(text, n.Type.Type)
	case numeric:
		if !storeNumber(n, p, text) {
			d.mismatch("number "+string(text), n, d.pos)
		}
	case n.kind == kindNumber:
		*(*string)(p) = d.arena.String(text)
	case n.kind == kindAny:
		if v := d.anyNumber(text); v != nil {
			*(*any)(p) = v
		} else if jsondialect.InterfacesStartEmpty {
			*(*any)(p) = 0.0
		}
	case n.kind != kindInterface || jsondialect.TypedErrors || d.anyNumber(text) != nil:
		d.mismatch("number", n, d.pos)
	}
	return nil
}

// anyNumber returns a number as an any holds it, or saves an error and returns nil.
func (d *machine) anyNumber(text []byte) any {
	if v := d.exactNumber(text); v != nil {
		return v
	}
	f, err := jsonwire.ParseFloat(text, 64)
	if err == nil {
		return f
	}
	offset := d.pos + 1
	if jsondialect.TypedErrors {
		offset = d.pos
	}
	d.mismatch("number "+string(text), nodeOf(reflect.TypeFor[float64](), 0, nil), offset)
	return nil
}

// exactNumber returns what the options make of a number in an any, or nil for a float64.
func (d *machine) exactNumber(text []byte) any {
	if d.Flags&NumbersAsText != 0 {
		return json.Number(d.arena.String(text))
	}
	if d.Flags&NumbersAsInt64 != 0 && !bytes.ContainsAny(text, ".eE") && string(text) != "-0" {
		if i, err := strconv.ParseInt(alloc.AsString(text), 10, 64); err == nil {
			return i
		}
	}
	return nil
}

// storeDecimal is like storeNumber for the commonest numbers, and reports false for any that it leaves to that.
func storeDecimal(n *node, p unsafe.Pointer, number jsonwire.Decimal) bool {
	bits := 8 * n.Bytes
	switch u := number.Digits; {
	case n.kind == kindFloat && bits == 64:
		*(*float64)(p) = number.Float64()
	case n.kind == kindFloat || number.Decimals > 0 || u>>(bits-1) != 0:
		return false
	case !number.Negative:
		plan.StoreUint(p, n.Bytes, u)
	case n.kind == kindInt:
		plan.StoreUint(p, n.Bytes, -u)
	default:
		return false
	}
	return true
}

// storeNumber stores an integer or float and reports whether the text fits its type.
func storeNumber(n *node, p unsafe.Pointer, text []byte) bool {
	s, bits := alloc.AsString(text), 8*int(n.Bytes) // strconv keeps no reference to s
	if n.kind == kindFloat {
		f, err := jsonwire.ParseFloat(text, bits)
		if err == nil {
			plan.StoreFloat(p, n.Bytes, f)
		}
		return err == nil
	}
	if number, end := jsonwire.ReadDecimal(text, 0); end > 0 && end == len(text) && storeDecimal(n, p, number) {
		return true
	}
	var u uint64
	var err error
	if n.kind == kindInt {
		var i int64
		i, err = strconv.ParseInt(s, 10, bits)
		u = uint64(i)
	} else {
		u, err = strconv.ParseUint(s, 10, bits)
	}
	if err == nil {
		plan.StoreUint(p, n.Bytes, u)
	}
	return err == nil
}
