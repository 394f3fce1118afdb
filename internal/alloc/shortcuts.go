package alloc

import (
	"reflect"
	"unsafe"
)

func makeSlice[T any](n int) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(make([]T, n))) }

// shortcuts has ways without reflection for one type, or nils.
type shortcuts struct {
	allocate func(n int) unsafe.Pointer
	clear    func(p unsafe.Pointer, n int)
	newMap   func() unsafe.Pointer
}

// shortcutsFor serves the class of T, so p is the address of n values of that type.
func shortcutsFor[T any]() shortcuts {
	return shortcuts{makeSlice[T], func(p unsafe.Pointer, n int) { clear(unsafe.Slice((*T)(p), n)) }, nil}
}

// shortcutsOf covers the types that decoding into an any takes.
func shortcutsOf(t reflect.Type) shortcuts {
	type member = struct { // the entry that package mapio makes for a map[string]any
		Key   string
		Value any
	}
	switch t {
	case reflect.TypeFor[string]():
		return shortcutsFor[string]()
	case reflect.TypeFor[any]():
		return shortcutsFor[any]()
	case reflect.TypeFor[[]any]():
		return shortcutsFor[[]any]()
	case reflect.TypeFor[member]():
		return shortcutsFor[member]()
	case reflect.TypeFor[map[string]any]():
		return shortcuts{newMap: func() unsafe.Pointer { return reflect.ValueOf(map[string]any{}).UnsafePointer() }}
	}
	return shortcuts{}
}
