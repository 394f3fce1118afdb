package jsonenc

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

// depth counts what is open around a value: in its high half the references
// (pointers, slices and maps), and in its low half those and the brackets together.
type depth uint64

const (
	oneBracket   depth = 1
	oneReference depth = 1<<32 | 1

	// cycleDepth is the number of references from which encoding/json looks for a
	// cycle. Starting at the same place gives the same error.
	cycleDepth = 1000
	// generatedDepth leaves everything near cycleDepth and beyond to the engine.
	generatedDepth = cycleDepth - 100
)

func (d depth) references() int { return int(d >> 32) }

func (d depth) shallow() bool { return uint32(d) < generatedDepth }

func (d depth) brackets() int { return int(uint32(d)) - d.references() }

// full reports whether no further bracket may be opened.
func (d depth) full() bool { return jsondialect.BoundedDepth && d.brackets() >= jsonwire.MaxDepth }

// reference encodes a pointer, slice or map. Each is nil if its first word is.
func (e *Encoder) reference(n *node, p unsafe.Pointer) (err error) {
	v := output.Visit{Target: *(*unsafe.Pointer)(p)}
	if v.Target == nil {
		e.write(n.whenNil())
		return nil
	}
	switch n.kind {
	case kindPointer:
		v.Node = unsafe.Pointer(n)
	case kindSlice:
		v.Length = (*plan.Slice)(p).Len + 1
	}
	if e.depth.full() && n.kind != kindPointer && n.ValueAt(p).Len() > 0 {
		return jsonwire.NestingError()
	}
	e.depth += oneReference
	watched := e.depth.references() > cycleDepth
	if watched && !e.trail.Enter(v) {
		return &json.UnsupportedValueError{Value: n.copyOf(p), Str: "encountered a cycle via " + n.String()}
	}
	switch n.kind {
	case kindPointer:
		err = e.value(n.in().elem, v.Target)
	case kindSlice:
		err = e.elements(n.in().elem, v.Target, v.Length-1)
	default:
		err = e.members(n, p)
	}
	if e.depth -= oneReference; watched {
		e.trail.Leave()
	}
	return err
}

func (e *Encoder) open(bracket byte) {
	e.depth += oneBracket
	e.writeByte(bracket)
}

func (e *Encoder) close(bracket byte) {
	e.depth -= oneBracket
	e.writeByte(bracket)
}

func (e *Encoder) elements(elem *node, first unsafe.Pointer, count int) error {
	e.open('[')
	for i := range count {
		if e.Out.Reserve(1); i > 0 {
			e.Out.B = append(e.Out.B, ',')
		}
		if err := e.value(elem, unsafe.Add(first, uintptr(i)*elem.Bytes)); err != nil {
			return err
		}
	}
	e.close(']')
	return nil
}

func (e *Encoder) object(n *node, base unsafe.Pointer) error {
	e.open('{')
	fields, first := n.in().fields, true
	for i := range fields {
		f := &fields[i]
		p := f.Locate(base)
		if p == nil || (f.OmitEmpty || f.OmitZero) && f.omitted(p) {
			continue
		}
		e.Out.Reserve(1 + len(f.key) + scalarRoom)
		b := e.Out.B
		if !first {
			b = append(b, ',')
		}
		e.Out.B, first = append(b, f.key...), false
		switch v := f.node; { // the commonest fields are spared two calls
		case v.kind == kindInt && v.flags&quoted == 0:
			e.Out.B = strconv.AppendInt(e.Out.B, plan.LoadInt(p, v.Bytes), 10)
		case v.kind == kindString && v.flags&quoted == 0:
			e.quote(*(*string)(p), v.flags.escapeHTML())
		default:
			if err := e.value(v, p); err != nil {
				return err
			}
		}
	}
	e.close('}')
	return nil
}

// list puts the entries of the map at p, which lies at the given depth, in listing.
func (e *Encoder) list(n *node, p unsafe.Pointer, at depth, listing *mapio.Listing) (err error) {
	if n.flags&UnsortedMaps == 0 {
		err = e.shapes.Relist(listing, p, int(at))
	} else {
		err = listing.Relist(p, false)
	}
	if err != nil && jsondialect.MarshalerErrors {
		key := n.Key()
		if key.Kind() != reflect.Pointer {
			key = reflect.PointerTo(key)
		}
		return marshalerError(failedText{err}, key)
	} else if err != nil {
		return fmt.Errorf("json: encoding error for type %q: %q", n.String(), err.Error())
	}
	return nil
}

func (e *Encoder) members(n *node, p unsafe.Pointer) error {
	listing := n.in().lister.Empty()
	if err := e.list(n, p, e.depth, listing); err != nil {
		return err
	}
	e.open('{')
	for i, index := range listing.Order {
		if i > 0 {
			e.writeByte(',')
		}
		key, value := listing.Entry(index)
		e.quote(key, n.flags.escapeHTML())
		e.writeByte(':')
		if err := e.value(n.in().elem, value); err != nil {
			return err
		}
	}
	e.close('}')
	listing.Release()
	return nil
}
