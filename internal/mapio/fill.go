// Package mapio moves entries between Go maps and plain memory, which generated
// code can read and write.
package mapio

import (
	"encoding/json"
	"reflect"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/plan"
)

type entry[K, V any] struct {
	Key   K
	Value V
}

// native has code that the compiler specialised for one common map type. It is chosen only for
// types of which that is the underlying type, so each m is the address of a map[K]V, and entries
// have the layout of entry[K, V], with a string for K in a listing.
type native struct {
	mapType reflect.Type
	fill    func(m, entries unsafe.Pointer, n, room int) int
	list    func(m unsafe.Pointer, l *Listing) error
	lookUp  func(m unsafe.Pointer, keys []string, l *Listing) bool
	size    func(m unsafe.Pointer) int
	clear   func(entries *plan.Slice)
}

func nativeFor[V any]() native {
	return native{reflect.TypeFor[map[string]V](), fillNative[string, V], listNative[V], lookUpNative[V], sizeNative[string, V], clearNative[V]}
}

// keyedBy is nativeFor for keys that must be spelt.
func keyedBy[K comparable, V any]() native {
	return native{reflect.TypeFor[map[K]V](), fillNative[K, V], listSpelt[K, V], nil, sizeNative[K, V], clearNative[V]}
}

var natives = [...]native{
	nativeFor[any](), nativeFor[string](), nativeFor[int](), nativeFor[int64](), nativeFor[uint64](),
	nativeFor[float64](), nativeFor[bool](), nativeFor[[]string](), nativeFor[[]byte](), nativeFor[[]any](),
	nativeFor[map[string]string](), nativeFor[map[string]any](), nativeFor[struct{}](), nativeFor[int32](),
	nativeFor[json.RawMessage](), nativeFor[float32](), nativeFor[uint32](), nativeFor[*string](), nativeFor[time.Duration](),
	nativeFor[uint](), nativeFor[int16](), nativeFor[uint16](), nativeFor[int8](), nativeFor[uint8](),
	keyedBy[int, string](), keyedBy[int, int](), keyedBy[int, bool](), keyedBy[int64, string](),
}

// nativeOf returns the code for t, whose functions are nil if there is none. A
// type that converts to a map type has it as its underlying type.
func nativeOf(t reflect.Type) native {
	for _, n := range natives {
		if t.ConvertibleTo(n.mapType) {
			return n
		}
	}
	return native{}
}

// entryOf returns the type struct{Key; Value} and the offset of its second field.
func entryOf(key, value reflect.Type) (*plan.Type, uintptr) {
	t := reflect.StructOf([]reflect.StructField{{Name: "Key", Type: key}, {Name: "Value", Type: value}})
	return plan.TypeOf(t), t.Field(1).Offset
}

// Filler builds maps of one type.
type Filler struct {
	// Entry is a key followed, at ValueOffset, by a value.
	Entry       *plan.Type
	ValueOffset uintptr

	mapType, key, value *plan.Type
	native              native
}

// NewFiller returns the filler for the map type t.
func NewFiller(t *plan.Type) *Filler {
	f := &Filler{mapType: t, key: plan.TypeOf(t.Key()), value: plan.TypeOf(t.Elem()), native: nativeOf(t.Type)}
	f.Entry, f.ValueOffset = entryOf(t.Key(), t.Elem())
	return f
}

// manyEntries is the number from which it matters if a map is larger than its keys need.
const manyEntries = 64

// Fill stores n entries in the map at m, which it makes if it is nil, and returns the
// map's length.
func (f *Filler) Fill(m, entries unsafe.Pointer, n int) int {
	fresh := *(*unsafe.Pointer)(m) == nil // a map is one pointer
	size := f.fill(m, entries, n, n)
	if fresh && n > manyEntries && size < n/2 { // most keys were repeats, and a map never shrinks
		*(*unsafe.Pointer)(m) = nil
		f.fill(m, entries, n, size)
	}
	return size
}

// Make gives the map at m room for some entries, if it is nil.
func (f *Filler) Make(m unsafe.Pointer, room int) { f.fill(m, nil, 0, room) }

func (f *Filler) fill(m, entries unsafe.Pointer, n, room int) int {
	if f.native.fill != nil {
		return f.native.fill(m, entries, n, room)
	}
	target := f.mapType.ValueAt(m)
	if target.IsNil() {
		target.Set(reflect.MakeMapWithSize(f.mapType.Type, room))
	}
	for i := range uintptr(n) {
		e := unsafe.Add(entries, i*f.Entry.Bytes)
		target.SetMapIndex(f.key.ValueAt(e), f.value.ValueAt(unsafe.Add(e, f.ValueOffset)))
	}
	return target.Len()
}

func fillNative[K comparable, V any](m, entries unsafe.Pointer, n, room int) int {
	target := *(*map[K]V)(m)
	if target == nil {
		target = make(map[K]V, room)
		*(*map[K]V)(m) = target
	}
	for _, e := range unsafe.Slice((*entry[K, V])(entries), n) {
		target[e.Key] = e.Value
	}
	return len(target)
}
