package protodec

import (
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/plan"
	"github.com/mach/mach/internal/protoplan"
)

// A field that comes twice in one input is merged, so generated code can also merge into
// a message of the caller's. It has no write barriers, so Go first keeps each pointer that
// it may overwrite.

// adopt keeps all that the struct at p points to, before generated code enters it.
func (d *machine) adopt(m *protoplan.Message, p unsafe.Pointer) {
	if !m.Covered {
		return
	}
	d.arena.KeepReferents(m.Struct, p, 1)
	for _, f := range m.BoxedLists {
		if list := *(**plan.Slice)(unsafe.Add(p, f.Offset)); list != nil { // a field of the struct
			d.arena.Keep(list.Data)
		}
	}
}

// serveAdopt adopts the message that a field holds, and sets A to it. A oneof may hold a
// nil wrapper or a wrapper of nil, and is then cleared.
func (d *machine) serveAdopt(s *site) bool {
	held := d.base(s.field.Offset)
	var p unsafe.Pointer
	if s.field.Shape != protoplan.Member {
		p = *(*unsafe.Pointer)(held)
	} else if oneof := (*plan.Interface)(held); oneof.Data == nil || *(*unsafe.Pointer)(oneof.Data) == nil {
		*oneof = plan.Interface{}
	} else {
		p = *(*unsafe.Pointer)(oneof.Data) // the wrapper's only field
	}
	if d.Regs[ir.A] = uintptr(p); p != nil && !d.adoptedBefore(p) {
		d.arena.Keep(p)
		d.adopt(s.field.Message(), p)
	}
	return true
}

// adoptedBefore spares an input that names one message again and again from having it
// adopted each time. A call starts to take note only after many adoptions.
func (d *machine) adoptedBefore(p unsafe.Pointer) bool {
	const unnoted = 64
	d.adoptions++
	return d.adoptions > unnoted && d.note(p)
}

// note reports whether the call has noted p before.
func (d *machine) note(p unsafe.Pointer) (again bool) {
	if d.noted == nil {
		d.noted = map[unsafe.Pointer]bool{}
	}
	again, d.noted[p] = d.noted[p], true
	return again
}

// growPacked is like grow, but leaves alone the spare capacity of an array that may be the
// caller's. The official runtime does so for a packed list.
func (d *machine) growPacked(class *alloc.Class, list *plan.Slice, n int) {
	foreign := d.inPlace && list.Cap > list.Len && !d.noted[list.Data]
	if foreign {
		list.Cap = list.Len
	}
	if d.grow(class, list, n); foreign {
		d.note(list.Data)
	}
}

// serveOccupied keeps what lies just after the last element of a list, in spare
// capacity that the caller has used before.
func (d *machine) serveOccupied(s *site) bool {
	list, t := d.list(s.field), s.field.Type
	d.arena.KeepReferents(t, unsafe.Add(list.Data, uintptr(list.Len)*t.Bytes), 1) // Len is below Cap
	return true
}

// grow gives a list room for n more elements. An array that may be the caller's stays as it is.
func (d *machine) grow(class *alloc.Class, list *plan.Slice, n int) {
	if d.inPlace && list.Len > 0 {
		class = alloc.ClassOf(class.Type, alloc.Traits{Use: alloc.Slab, Exposed: true})
	}
	d.arena.Grow(class, list, n)
}
