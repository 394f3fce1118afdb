package plan

import (
	"reflect"
	"unsafe"
)

// Pointers says which words of a value are pointers.
type Pointers struct {
	offsets []uintptr
	toText  []uintptr // those of them that point to a string
	arrays  []pointerArray
}

type pointerArray struct {
	offset, stride uintptr
	count          int
	elem           *Pointers
}

func pointersOf(t reflect.Type) *Pointers {
	var p Pointers
	p.add(t, 0)
	if p.offsets == nil && p.arrays == nil {
		return nil
	}
	return &p
}

func (p *Pointers) add(t reflect.Type, offset uintptr) {
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func, reflect.String, reflect.Slice:
		p.offsets = append(p.offsets, offset)
		if t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.String {
			p.toText = append(p.toText, offset)
		}
	case reflect.Interface:
		p.offsets = append(p.offsets, offset+unsafe.Offsetof(Interface{}.Data))
	case reflect.Struct:
		for i := range t.NumField() {
			f := t.Field(i)
			p.add(f.Type, offset+f.Offset)
		}
	case reflect.Array:
		if elem := pointersOf(t.Elem()); elem != nil && t.Len() > 0 {
			p.arrays = append(p.arrays, pointerArray{offset, t.Elem().Size(), t.Len(), elem})
		}
	}
}

// Append appends the non-nil pointers of the value at base, and the text of each string that
// one of them points to.
func (p *Pointers) Append(list []unsafe.Pointer, base unsafe.Pointer) []unsafe.Pointer {
	for _, offset := range p.offsets {
		if q := *(*unsafe.Pointer)(unsafe.Add(base, offset)); q != nil {
			list = append(list, q)
		}
	}
	for _, offset := range p.toText {
		if s := *(**string)(unsafe.Add(base, offset)); s != nil {
			list = append(list, unsafe.Pointer(unsafe.StringData(*s)))
		}
	}
	for _, a := range p.arrays {
		for i := range a.count {
			list = a.elem.Append(list, unsafe.Add(base, a.offset+uintptr(i)*a.stride))
		}
	}
	return list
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

func (p *Pointers) clear(base unsafe.Pointer) {
	for _, offset := range p.offsets {
		*(*unsafe.Pointer)(unsafe.Add(base, offset)) = nil
	}
	for _, a := range p.arrays {
		for i := range a.count {
			a.elem.clear(unsafe.Add(base, a.offset+uintptr(i)*a.stride))
		}
	}
}
