package pack

import (
	"reflect"
	"unsafe"

	"github.com/mach/mach/internal/plan"
)

// omission says when a field is left out.
type omission uint8

const (
	omitNever omission = iota
	// omitPlain leaves out false, zero, nil and a length of zero.
	omitPlain
	// omitDeep also asks IsZero, and looks into interfaces and structs.
	omitDeep
)

// maxEmptyDepth bounds how far omitDeep looks, since a value may have a cycle. What
// goes deeper is written.
const maxEmptyDepth = 100

type zeroer interface{ IsZero() bool }

func (f *field) optional() bool { return f.omit != omitNever || len(f.Hops) > 0 && !f.always }

// omitted reports whether the field of the struct at base is left out.
func (f *field) omitted(base unsafe.Pointer) bool { return f.omittedAt(base, 0) }

func (f *field) omittedAt(base unsafe.Pointer, depth int) bool {
	switch p := f.Locate(base); {
	case p == nil:
		return !f.always
	case f.omit == omitDeep:
		return depth < maxEmptyDepth && f.node.deeplyEmpty(p, depth)
	default:
		return f.omit == omitPlain && plan.IsEmpty(f.node.ValueAt(p))
	}
}

func (n *node) deeplyEmpty(p unsafe.Pointer, depth int) bool {
	v := n.ValueAt(p)
	switch k := n.Kind(); {
	case (k == reflect.Interface || k == reflect.Pointer || k == reflect.Slice || k == reflect.Map) && v.IsNil():
		return true
	case k == reflect.Interface:
		held, data := n.held(v.Interface())
		return held.deeplyEmpty(held.Held(data, &(*plan.Interface)(p).Data), depth) // only read: IsZero gets a copy
	case n.hasIsZero:
		return v.Interface().(zeroer).IsZero()
	case k != reflect.Struct:
		return plan.IsEmpty(v)
	case n.kind != kindStruct && !v.IsZero():
		return false // its methods write it, and they may see what no field shows
	}
	for _, f := range n.in().fields {
		if !f.omittedAt(p, depth+1) {
			return false
		}
	}
	return true
}
