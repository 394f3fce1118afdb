package plan

import (
	"reflect"
	"unsafe"
)

// Pointers says which words of a value are pointers.
type Pointers struct {
	Offsets []uintptr
	ToText  []uintptr // those of them that point to a string
	Arrays  []PointerArray
}

// PointerArray is an array, within a value, whose elements have pointers.
type PointerArray struct {
	Offset, Stride uintptr
	Count          int
	Elem           *Pointers
}

func pointersOf(t reflect.Type) *Pointers {
	var p Pointers
	p.add(t, 0)
	if p.Offsets == nil && p.Arrays == nil {
		return nil
	}
	return &p
}

func (p *Pointers) add(t reflect.Type, offset uintptr) {
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func, reflect.String, reflect.Slice:
		p.Offsets = append(p.Offsets, offset)
		if t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.String {
			p.ToText = append(p.ToText, offset)
		}
	case reflect.Interface:
		p.Offsets = append(p.Offsets, offset+unsafe.Offsetof(Interface{}.Data))
	case reflect.Struct:
		for f := range t.Fields() {
			p.add(f.Type, offset+f.Offset)
		}
	case reflect.Array:
		if elem := pointersOf(t.Elem()); elem != nil && t.Len() > 0 {
			p.Arrays = append(p.Arrays, PointerArray{offset, t.Elem().Size(), t.Len(), elem})
		}
	}
}

// Clear zeroes the count values at p. For a few it is quicker than reflection.
func (t *Type) Clear(p unsafe.Pointer, count int) {
	if t.Pointers != nil {
		for i := range uintptr(count) {
			t.Pointers.clear(unsafe.Add(p, i*t.Bytes))
		}
	}
	// The pointers went with their write barriers, so the rest is only bytes.
	clear(unsafe.Slice((*byte)(p), uintptr(count)*t.Bytes))
}

// clear writes only words that the type of the value at base declares to be pointers.
func (p *Pointers) clear(base unsafe.Pointer) {
	for _, offset := range p.Offsets {
		*(*unsafe.Pointer)(unsafe.Add(base, offset)) = nil
	}
	for _, a := range p.Arrays {
		for i := range a.Count {
			a.Elem.clear(unsafe.Add(base, a.Offset+uintptr(i)*a.Stride))
		}
	}
}
