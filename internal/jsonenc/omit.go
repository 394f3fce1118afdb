package jsonenc

import (
	"reflect"
	"unsafe"

	"github.com/mach/mach/internal/plan"
)

type zeroer interface{ IsZero() bool }

// zeroMethod returns a function that calls t's IsZero, or nil if it has none. The
// method is not called on a nil pointer, nor on memory that is not addressable.
func zeroMethod(t *plan.Type, isAddressable bool) func(unsafe.Pointer) bool {
	ownMethod := t.Implements(reflect.TypeFor[zeroer]())
	method, onPointer := plan.MethodOf[zeroer](t)
	switch {
	case onPointer && (ownMethod || isAddressable):
		return func(p unsafe.Pointer) bool { return method.On(p).IsZero() }
	case onPointer:
		return func(p unsafe.Pointer) bool {
			clone := t.New()
			t.ValueAt(clone).Set(t.ValueAt(p))
			return method.On(clone).IsZero()
		}
	case !ownMethod:
		return nil
	}
	return func(p unsafe.Pointer) bool { // a pointer or an interface
		held := t.ValueAt(p).Interface()
		v := reflect.ValueOf(held)
		return held == nil || v.Kind() == reflect.Pointer && v.IsNil() || held.(zeroer).IsZero()
	}
}

// omitted reports whether a field tagged omitempty or omitzero, whose value is at p, is left out.
func (f *field) omitted(p unsafe.Pointer) bool {
	switch k := f.node.kind; {
	case k == kindPointer && f.isZero == nil:
		return *(*unsafe.Pointer)(p) == nil
	case k == kindString && f.isZero == nil:
		return *(*string)(p) == ""
	case f.OmitEmpty && plan.IsEmpty(f.node.ValueAt(p)):
		return true
	case f.isZero != nil:
		return f.isZero(p)
	}
	return f.OmitZero && f.node.ValueAt(p).IsZero()
}
