package jsondec

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/plan"
)

// The engine reads valid text from d.pos. Each p below is the address of a value of
// its node's type, which is what makes the conversions of p safe. A returned error
// stops decoding; errors after which it goes on are saved. declared is the node
// before any pointers were followed, which some errors name.

// maxIndirections stops a cycle of pointers and interfaces in the target.
const maxIndirections = 10000

// value decodes one value, through generated code where that is worth entering.
func (d *machine) value(n *node, p unsafe.Pointer, declared *node) error {
	c := d.Data[d.pos]
	if kindPointer <= n.kind && n.kind <= kindAny {
		n, p = d.follow(n, p, c == 'n')
	}
	if d.generated && (c == '{' || c == '[') && kindAny <= n.kind && n.kind <= kindStruct && !n.holdsPointer(p) && n.entry() != 0 {
		d.arena.KeepReferents(n.Type, p, 1)
		return d.run(n, p, declared)
	}
	return d.interpret(n, p, declared)
}

// follow goes through pointers, allocating those that are nil, and through
// interfaces that hold one. For a null it stops at the first that can be set to nil.
func (d *machine) follow(n *node, p unsafe.Pointer, null bool) (*node, unsafe.Pointer) {
	for range maxIndirections {
		switch n.kind {
		case kindPointer:
			if null {
				return n, p
			}
			n = n.in().elem
			if *pointerAt(p) == nil {
				*pointerAt(p) = n.New()
			}
			p = *pointerAt(p)
		case kindAny, kindInterface:
			pointer, target := n.heldPointer(p)
			if target == nil || null && pointer.in().elem.kind != kindPointer || target == p && pointer.Elem() == n.Type.Type {
				return n, p
			}
			n, p = pointer.in().elem, target
		default:
			return n, p
		}
	}
	return n, p
}

// leadsTo returns the pointer at p, or the one that the any at p holds, and its target, which may be nil.
func (n *node) leadsTo(p unsafe.Pointer) (*node, unsafe.Pointer) {
	if n.kind == kindPointer {
		return n, *pointerAt(p)
	}
	return n.heldPointer(p)
}

// holdsPointer reports whether following stopped at an any because of a cycle.
func (n *node) holdsPointer(p unsafe.Pointer) bool {
	if n.kind != kindAny {
		return false
	}
	_, target := n.heldPointer(p)
	return target != nil
}

// heldPointer returns the pointer, if any, in the interface at p.
func (n *node) heldPointer(p unsafe.Pointer) (*node, unsafe.Pointer) {
	switch {
	case (*plan.Interface)(p).Type == nil:
		return nil, nil
	case n.kind == kindAny:
		return pointerNode(*(*any)(p), n.flags, n.custom)
	}
	return pointerNode(n.ValueAt(p).Interface(), n.flags, n.custom)
}

// interpret decodes one level of a value whose pointers have been followed.
func (d *machine) interpret(n *node, p unsafe.Pointer, declared *node) error {
	start := d.pos
	c := d.Data[start]
	switch {
	case c == '"' && n.kind == kindString:
		*(*string)(p) = d.keepText(d.unquote(), d.Data[start:])
		return nil
	case c <= '9' && c != '"' && kindInt <= n.kind && n.kind <= kindFloat:
		if number, end := jsonwire.ReadDecimal(d.Data, start); end > 0 && storeDecimal(n, p, number) {
			d.pos = end
			return nil
		}
	case c == '{' && n.kind == kindStruct:
		return d.object(n, p)
	case c == '{' && n.kind == kindMap && n.in().key != nil:
		return d.mapMembers(n, p)
	case c == '[' && n.kind == kindSlice:
		return d.slice(n, p, 0)
	case c == '[' && n.kind == kindArray:
		return d.array(n, p, 0)
	case c == '{' && n.kind == kindAny:
		return d.anyObject(n.in().elem, (*any)(p))
	case c == '[' && n.kind == kindAny:
		return d.anyArray(n.in().elem, (*any)(p))
	case c == 'n' && n.kind == kindPointer:
		*pointerAt(p), d.pos = nil, start+len("null")
		return nil
	}
	d.skip()
	text := d.Data[start:d.pos:d.pos]
	if jsondialect.InterfacesStartEmpty && n.kind == kindInterface {
		n.ValueAt(p).SetZero()
	}
	switch {
	case n.kind >= kindJSON:
		return d.callMethod(n, p, text)
	case c != '{' && c != '[':
		return d.literal(n, p, declared, text, false)
	case n.kind == kindText && !jsondialect.TypedErrors:
		n = declared
	}
	d.mismatch(describe(c), n, start+1)
	return nil
}

// skip moves past the value at d.pos.
func (d *machine) skip() {
	if c := d.Data[d.pos]; d.generated && (c == '{' || c == '[') {
		d.pos, _ = d.Skip(d.pos, jsonwire.MaxDepth)
	} else {
		d.pos = jsonwire.ValueEnd(d.Data, d.pos)
	}
}

// nextItem moves to the next element or key, or else past the container.
func (d *machine) nextItem() (ok bool) {
	d.pos, ok = jsonwire.NextItem(d.Data, d.pos)
	return ok
}

// forUser returns text in memory that user code may keep or write to.
func (d *machine) forUser(text []byte) []byte {
	if d.ReadOnly {
		return d.arena.Clone(text)
	}
	return text
}

// callMethod hands text to the method or function that decodes n.
func (d *machine) callMethod(n *node, p unsafe.Pointer, text []byte) error {
	if n.kind != kindTime && n.kind != kindRaw {
		text = d.forUser(text)
	}
	switch {
	case n.kind == kindFunc:
		return d.methodResult(d.Funcs[n.custom.Index(n.Type.Type)](text, p))
	case n.kind == kindText:
		return d.methodResult(n.text.On(p).UnmarshalText(text))
	case n.kind == kindStandard:
		return d.handOver(n, p, text)
	case jsondialect.TimeAsText && n.Type.Type == reflect.TypeFor[time.Time]():
		return d.timeFromText(n, p, text)
	}
	return d.methodResult(n.json.On(p).UnmarshalJSON(text))
}
