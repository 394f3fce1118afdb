// Package plan answers what every format asks about a Go type: its fields, its
// layout in memory, and how to reach a value of it from an address.
package plan

import (
	"reflect"
	"unsafe"
)

// Type is a Go type with the facts that hot paths need at hand.
type Type struct {
	reflect.Type
	// These hide methods of reflect.Type. Their promoted forms would make the linker keep every
	// method in a program that looks one up, even by a constant name.
	Method, MethodByName, Methods struct{}

	Bytes    uintptr
	Pointers *Pointers // nil if a value holds none
	// Direct reports whether an interface holds the value itself in its data
	// word, and not a pointer to it.
	Direct bool
	// Wrapped is set for a Direct struct or array. User code can run between two reads of its
	// word, so an encoder must not read that from an interface which the code could change.
	Wrapped bool

	pointerWord unsafe.Pointer
}

var types Cache[Type]

// TypeOf returns the plan of t.
func TypeOf(t reflect.Type) *Type {
	return types.GetOrBuild(Key{Type: TypeWord(t)}, func() *Type {
		p := &Type{Type: t, Bytes: t.Size(), Pointers: pointersOf(t), pointerWord: TypeWord(reflect.PointerTo(t))}
		if p.Bytes == unsafe.Sizeof(uintptr(0)) && t.Kind() != reflect.Interface {
			// A boxed zero value still has an address; a direct one is a nil word.
			_, data := Unpack(reflect.Zero(t).Interface())
			p.Direct = data == nil
			p.Wrapped = p.Direct && (t.Kind() == reflect.Struct || t.Kind() == reflect.Array)
		}
		return p
	})
}

// PointerTo returns p, which must point at a value of the type, as a *T.
func (t *Type) PointerTo(p unsafe.Pointer) any { return Pack(t.pointerWord, p) }

// ValueAt returns the settable value at p, which must be of the type.
func (t *Type) ValueAt(p unsafe.Pointer) reflect.Value { return reflect.ValueOf(t.PointerTo(p)).Elem() }

// Held returns where to read a value of the type from, given an interface's data word and the
// address of that word.
func (t *Type) Held(data unsafe.Pointer, word *unsafe.Pointer) unsafe.Pointer {
	switch {
	case t.Wrapped:
		return unsafe.Pointer(new(data))
	case t.Direct:
		return unsafe.Pointer(word)
	}
	return data
}

// New allocates a zero value of the type.
func (t *Type) New() unsafe.Pointer { return reflect.New(t.Type).UnsafePointer() }

// Interface is the layout of every interface value.
type Interface struct{ Type, Data unsafe.Pointer }

// Slice is the layout of every slice.
type Slice struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// Empty is where empty slices point, so that none points past an object.
var Empty [2]uint64

// Unpack returns the two words of v.
func Unpack(v any) (typeWord, data unsafe.Pointer) {
	words := (*Interface)(unsafe.Pointer(&v))
	return words.Type, words.Data
}

// Pack is the inverse of [Unpack].
func Pack(typeWord, data unsafe.Pointer) any {
	return *(*any)(unsafe.Pointer(&Interface{typeWord, data}))
}

// TypeWord returns the first word of an empty interface that holds a t. A
// reflect.Type is a pointer to that very descriptor, which is never collected
// while a plan refers to it.
func TypeWord(t reflect.Type) unsafe.Pointer {
	_, word := Unpack(t)
	return word
}

// Method turns addresses into values of the interface I without a type assertion.
type Method[I any] struct{ table unsafe.Pointer }

// MethodOf returns the method for values of type *T, if *T implements I.
func MethodOf[I any](t *Type) (Method[I], bool) {
	i, ok := t.PointerTo(nil).(I)
	return Method[I]{(*Interface)(unsafe.Pointer(&i)).Type}, ok
}

// Exists reports whether the type has the method.
func (m Method[I]) Exists() bool { return m.table != nil }

// On returns p, which must point at a value of the method's type, as an I.
func (m Method[I]) On(p unsafe.Pointer) I { return *(*I)(unsafe.Pointer(&Interface{m.table, p})) }
