package gobguard

import "reflect"

// Guard walks the values of one stream ahead of a decoder of encoding/gob. It
// visits every element, so each count that passes is backed by as many bytes.
// Once it knows the types it allocates nothing. The zero value is ready.
type Guard struct {
	cursor
	descriptions map[typeID]*description
	layouts      map[pairing]*layout
	registered   map[string]reflect.Type // the part of the registry that this stream uses
	described    int                     // bytes of descriptions
	work         int                     // steps spent on them

	// The state of one Check.
	inValue    bool
	interfaces int  // how many enclose the value being walked
	unresolved bool // an interface names a type that encoding/gob will refuse
	late       lateTypes
}

// lateTypes is what a Guard has learnt from the first description inside a value onwards.
type lateTypes struct {
	descriptions []typeID
	layouts      []pairing
	described    int
}

// Check walks the next value, which begins at position start of in.Data and is to
// be decoded into target, or skipped if that is nil. It returns the input with
// what it has read from in.More, and the end of the value. After an error the
// Guard is of no further use.
func (g *Guard) Check(in Input, start int, target reflect.Type) (data []byte, end int, err error) {
	defer func() {
		data, g.cursor = g.Data, cursor{}
		switch p := recover().(type) {
		case nil:
		case refusal:
			err = p.err
		default:
			panic(p)
		}
	}()
	g.cursor = cursor{in, in.Data[:start]}
	g.inValue, g.unresolved = false, false
	g.late = lateTypes{g.late.descriptions[:0], g.late.layouts[:0], 0}

	id, at := g.typeSequence(start)
	g.inValue = true
	l := g.layoutOf(at, pairing{id, target})
	// A pointer to a nil pointer to a struct is encoded as its type id alone.
	if l.kind != structure || at < len(g.frame) {
		at = g.whole(at, l, 0)
	}
	if at < len(g.frame) {
		g.refusef(at, "unexpected data after the value")
	}
	return g.Data, at, nil
}

// Rewind readies g for another message with the same preamble. It drops the
// descriptions that came inside the last value, and reports whether there were any.
func (g *Guard) Rewind() (hadLateTypes bool) {
	late := g.late
	for _, id := range late.descriptions {
		delete(g.descriptions, id)
	}
	for _, p := range late.layouts {
		delete(g.layouts, p)
	}
	g.described, g.work = g.described-late.described, 0
	g.late = lateTypes{late.descriptions[:0], late.layouts[:0], 0}
	return len(late.descriptions) > 0
}

// typeSequence reads any descriptions and then the id of a value's type.
func (g *Guard) typeSequence(at int) (typeID, int) {
	for {
		if at == len(g.frame) {
			at = g.nextFrame()
		}
		if id, next := g.typeID(at); id >= 0 {
			return id, next
		}
		if at = g.define(at); at < len(g.frame) {
			if !g.inValue {
				g.refusef(at, "unexpected data after a type description")
			}
			at = g.skipUints(at, 1) // the length of the next piece of an enclosing interface
		}
	}
}

// whole walks a value that stands alone. All but a struct have a zero before them.
func (g *Guard) whole(at int, l *layout, depth int) int {
	if l.kind != structure {
		_, at = g.nextField(at, -1, 0)
	}
	return g.value(at, l, depth)
}

// maxUnwinding bounds the cost of a panic that input provokes. encoding/gob raises
// it anew at each enclosing interface, and each time the whole stack is scanned.
const maxUnwinding = 20_000

func unwindsSlowly(interfaces, depth int) bool { return interfaces*depth > maxUnwinding }

// value walks a value that lies inside depth others.
func (g *Guard) value(at int, l *layout, depth int) int {
	switch l.kind {
	case oneUint:
		return g.skipUints(at, 1)
	case twoUints:
		return g.skipUints(at, 2)
	case counted:
		_, at = g.counted(at)
		return at
	}
	if depth >= g.MaxDepth {
		g.refuseDepth(at, g.MaxDepth)
	}
	if l.mayPanic && unwindsSlowly(g.interfaces, depth) {
		g.refuseDepth(at, depth-1)
	}
	switch l.kind {
	case structure:
		return g.structFields(at, l.fields, depth+1)
	case inInterface:
		g.interfaces++
		at = g.interfaceValue(at, l.skipped, depth+1)
		g.interfaces--
		return at
	}
	return g.elements(at, l, depth+1)
}

func (g *Guard) structFields(at int, fields []*layout, depth int) int {
	for i := -1; ; {
		// The usual field has a one-byte step, then a valid integer or a short string.
		for frame := g.frame; at+1 < len(frame); {
			step, first := int(frame[at]), frame[at+1]
			if step == 0 || step >= firstLongUint || i+step >= len(fields) {
				break
			}
			next := len(frame)
			if k := fields[i+step].kind; k == oneUint && (first < firstLongUint || first >= longestUint) {
				next = at + 1 + uintSize(first)
			} else if k == counted && first < firstLongUint {
				next = at + 2 + int(first)
			}
			if next >= len(frame) {
				break
			}
			i, at = i+step, next
		}
		if i, at = g.nextField(at, i, len(fields)); i < 0 {
			return at
		}
		at = g.value(at, fields[i], depth)
	}
}

func (g *Guard) elements(start int, l *layout, depth int) int {
	count, at := g.uint(start)
	if l.kind == array && count != l.length {
		g.refusef(start, "array of %d has %d elements", l.length, count)
	}
	if g.More == nil && count > uint64(len(g.Data)-at) {
		g.refusef(start, "count %d exceeds the input", count)
	}
	if l.key == nil && l.elem.kind == oneUint {
		return g.skipUints(at, count)
	}
	for range count {
		if l.key != nil {
			at = g.value(at, l.key, depth)
		}
		at = g.value(at, l.elem, depth)
	}
	return at
}

func (g *Guard) interfaceValue(start int, skipped bool, depth int) int {
	nameStart, at := g.counted(start)
	name := g.frame[nameStart:at]
	if len(name) == 0 {
		if skipped {
			// encoding/gob would take the bytes that follow for its type and length.
			g.refusef(start, "cannot skip a nil interface value")
		}
		return at
	}
	id, at := g.typeSequence(at)
	if skipped {
		_, at = g.counted(at)
		return at
	}
	at = g.skipUints(at, 1) // the length, which serves only to skip
	d := g.lookUp(at, id)
	if id < firstUserID {
		return g.whole(at, &predefinedLayouts[d.kind], depth)
	}
	return g.whole(at, g.layoutOf(at, pairing{id, g.concreteType(at, name, d)}), depth)
}
