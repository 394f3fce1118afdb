package alloc

import (
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/plan"
)

// This file serves formats that know a slice's length before they read its elements.

// TakeAligned sets d to a positive number of bytes of the text chunk, of any content,
// for scalars of the given size. Without room it goes to short.
func (x *Access) TakeAligned(b *Builder, d Reg, bytes Operand, size int, short Label) {
	defer b.Scope()()
	t := b.Temp()
	b.Mov(d, x.TextNext())
	if size > 1 {
		b.Add(d, d, Imm(size-1))
		b.And(d, d, Imm(-size))
	}
	b.Add(t, d, bytes)
	b.If(t, Above, x.TextEnd(), short)
	b.Store(x.TextNext(), t)
}

// Grow gives s, whose elements are of a [Slab] class, room for n more. Its new
// array is kept. Growing one slice again and again takes linear time.
func (a *Arena) Grow(c *Class, s *plan.Slice, n int) {
	if n <= s.Cap-s.Len {
		return
	}
	capacity := s.Len + max(n, s.Len)
	var home unsafe.Pointer
	switch size := uintptr(capacity) * c.Bytes; {
	case size > ChunkSize/4:
		home, _ = a.allocate(c, capacity)
	case c.Pointers == nil:
		room := a.Bytes(int(size + c.Bytes - 1))
		clear(room)
		home = unsafe.Pointer(&room[-uintptr(unsafe.Pointer(&room[0]))%c.Bytes]) // aligned, within room
	default:
		a.AddSlots()
		slot := &a.slots[c.Slot]
		if size > slot.End-slot.Next {
			a.Refill(c, c.Slot, capacity)
		}
		home = jit.Pointer(slot.Next) // inside a kept slab, as size is positive
		slot.Next += size
	}
	a.move(c, home, s.Data, s.Len, !c.Exposed)
	s.Data, s.Cap = home, capacity
}
