package jsondec

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonwire"
)

// The steps in this file are taken only where a rule of jsondialect asks for them.

// handOver has encoding/json decode the text, which ends at d.pos.
func (d *machine) handOver(n *node, p unsafe.Pointer, text []byte) error {
	o := jsondialect.Decoding{
		CaseSensitive: n.flags&CaseSensitive != 0, RejectUnknown: n.flags&RejectUnknown != 0, RejectDuplicates: n.flags&RejectDuplicates != 0,
	}
	if n.flags&(NumbersAsText|NumbersAsInt64) != 0 {
		o.Number = d.exactNumber
	}
	if funcs := d.Funcs; len(funcs) > 0 {
		o.Func = func(t reflect.Type) func([]byte, unsafe.Pointer) error {
			if i := n.custom.Index(t); i >= 0 {
				return funcs[i]
			}
			return nil
		}
	}
	start := d.pos - len(text)
	switch err := jsondialect.Decode(text, n.PointerTo(p), o).(type) {
	case jsondialect.RepeatedKey:
		d.pos = start + int(err)
		return &jsonwire.DuplicateKeyError{Key: string(d.key()), Offset: int64(start + int(err))}
	case *json.UnmarshalTypeError:
		if d.faults++; d.saved == nil {
			d.saved = d.moved(err, text, start)
		}
	case error:
		d.save(err)
	}
	return nil
}

// moved returns an error about the text at start as one about the whole input. An
// error that names no place in the text is a method's own, and stays as it is.
func (d *machine) moved(err *json.UnmarshalTypeError, text []byte, start int) error {
	inner := jsondialect.Path(text, int(err.Offset))
	if err.Offset == 0 && err.Field == "" || err.Field != strings.TrimPrefix(inner, ".") {
		return err
	}
	moved := *err
	moved.Offset += int64(start)
	d.fromRoot(&moved, jsondialect.Path(d.Data, start+1)+inner)
	return &moved
}

// timeFromText decodes a time.Time from the text, which ends at d.pos.
func (d *machine) timeFromText(n *node, p unsafe.Pointer, text []byte) error {
	switch c := text[0]; c {
	case 'n':
	case '"':
		var t time.Time
		content, _ := jsonwire.Unquote(text, &d.scratch)
		if err := t.UnmarshalText(content); err != nil {
			d.save(err)
		} else {
			*(*time.Time)(p) = t
		}
	default:
		d.mismatch(describe(c), n, d.pos)
	}
	return nil
}

// quotedByStrconv decodes a field tagged "string".
func (d *machine) quotedByStrconv(declared *node, p unsafe.Pointer) error {
	start, faults := d.pos, d.faults
	n := declared
	if n.kind == kindPointer {
		n = n.in().elem
	}
	if c := d.Data[start]; c == 'n' || n.kind < kindBool || n.kind > kindNumber {
		if err := d.value(declared, p, declared); err != nil {
			return err
		}
	} else if _, target := d.follow(declared, p, false); c == '"' {
		d.skip()
		d.quotedScalar(n, target, d.Data[start:d.pos])
	} else {
		d.skip()
		d.mismatch(describe(c), n, d.pos)
	}
	if declared.kind == kindPointer && d.faults == faults && string(d.Data[start:d.pos]) == `"null"` {
		*pointerAt(p) = nil
	}
	return nil
}

// quotedScalar stores the content of a string that ends at d.pos.
func (d *machine) quotedScalar(n *node, p unsafe.Pointer, quoted []byte) {
	text, _ := jsonwire.Unquote(quoted, &d.scratch)
	switch {
	case n.kind == kindNumber && jsonwire.IsNumber(text):
		*(*string)(p) = d.arena.String(text)
	case n.kind != kindNumber && string(text) == "null":
	case n.kind == kindBool && (string(text) == "true" || string(text) == "false"):
		*(*bool)(p) = text[0] == 't'
	case n.kind == kindBool || n.kind == kindNumber:
		d.unfit("string "+string(quoted), n, d.pos, strconv.ErrSyntax)
	case n.kind == kindString:
		if content, err := jsondialect.Unquote(text); err != nil {
			d.unfit("string", n, d.pos, err)
		} else {
			*(*string)(p) = d.arena.String(content)
		}
	case !storeNumber(n, p, text):
		d.mismatch("number "+string(text), n, d.pos)
	}
}
