package gobguard

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"sync"
)

// registry maps the names that have been found in encoding/gob's own to their types.
var registry sync.Map

// concreteType returns the Go type into which an interface value of that name
// and description is decoded.
func (g *Guard) concreteType(at int, name []byte, d *description) reflect.Type {
	if t := g.registered[string(name)]; t != nil {
		return t
	}
	found, ok := registry.Load(string(name))
	if !ok {
		if found, ok = g.probe(at, name, d); !ok {
			return anyTarget
		}
		registry.Store(string(name), found)
	}
	if g.registered == nil {
		g.registered = map[string]reflect.Type{}
	}
	t := found.(reflect.Type)
	g.registered[string(name)] = t
	return t
}

// probe finds a registered type by having encoding/gob decode an empty value of
// it, as that package offers no look-up. If that fails, the real value fails too.
func (g *Guard) probe(at int, name []byte, d *description) (reflect.Type, bool) {
	if g.unresolved {
		return nil, false
	}
	empty := g.emptyValue(at, d, 0)
	if empty == nil {
		return nil, false
	}
	if d.kind != structure {
		empty = append([]byte{0}, empty...)
	}
	var stream []byte
	for id, d := range g.descriptions {
		frame := []byte(d.encoded)
		if d.kind == structure {
			const structVariant = 3 // without fields, it suits every struct
			frame = append(appendUint(nil, unsigned(-int64(id))), structVariant, 0, 0)
		}
		stream = appendCounted(stream, frame)
	}
	frame := appendCounted(append(appendUint(nil, unsigned(interfaceID)), 0), name)
	frame = appendCounted(appendUint(frame, unsigned(int64(d.id))), empty)

	var v any
	g.unresolved = gob.NewDecoder(bytes.NewReader(appendCounted(stream, frame))).Decode(&v) != nil
	return reflect.TypeOf(v), !g.unresolved
}

// emptyValue returns the shortest value of a type, or nil if the type cannot
// hold a struct, so that its destination does not matter.
func (g *Guard) emptyValue(at int, d *description, depth int) []byte {
	const maxArrayDepth = 100
	switch d.kind {
	case structure, slice, mapping:
		return []byte{0}
	case array:
		if d.length == 0 {
			return []byte{0}
		}
		if depth == maxArrayDepth {
			g.refuseDepth(at, maxArrayDepth)
		}
		elem := g.emptyValue(at, g.lookUp(at, d.elem), depth+1)
		if elem == nil {
			return nil
		}
		// The real value is no shorter, and lies in this frame.
		if d.length > uint64((len(g.frame)-at)/len(elem)) {
			g.refusef(at, "array of %d exceeds the input", d.length)
		}
		return append(appendUint(nil, d.length), bytes.Repeat(elem, int(d.length))...)
	}
	return nil
}
