package alloc

import (
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
)

// Access emits code that takes memory from the [Arena] at Offset in the running state.
type Access struct {
	Offset uintptr
	// Slots is how many slots the code emitted so far needs.
	Slots int
}

// TextNext addresses the start of the free text.
func (x *Access) TextNext() Mem { return At(State, x.Offset+unsafe.Offsetof(Arena{}.Text)) }

// TextEnd addresses the end of the free text.
func (x *Access) TextEnd() Mem { return x.TextNext().Offset(8) }

// CheckSlots goes to missing if the arena is older than a class in the code so
// far. The cure is [Arena.AddSlots].
func (x *Access) CheckSlots(b *Builder, missing Label) {
	if x.Slots > 0 {
		b.If(At(State, x.Offset+unsafe.Offsetof(Arena{}.slots)+8), LT, Imm(x.Slots), missing)
	}
}

// span addresses the slot that [Class.SlotAt] gives for the running frame.
func (x *Access) span(b *Builder, c *Class) (next, end Mem) {
	const size = unsafe.Sizeof(Slot{})
	table, slots := b.Temp(), At(State, x.Offset+unsafe.Offsetof(Arena{}.slots))
	x.Slots = max(x.Slots, c.SlotAt(levels-1)+1)
	if c.Nests {
		b.Mov(table, jit.FrameDepth)
		b.MovIf(table, Imm(levels-1), table, Above, Imm(levels-1))
		b.Mul(table, table, Imm(size))
		b.Add(table, table, slots)
	} else {
		b.Mov(table, slots)
	}
	next = At(table, uintptr(c.Slot)*size)
	return next, next.Offset(8)
}

// Take sets d to the address of one zero value, or goes to empty. The cure is
// [Arena.Refill].
func (x *Access) Take(b *Builder, d Reg, c *Class, empty Label) {
	defer b.Scope()()
	next, end := x.span(b, c)
	t := b.Temp()
	b.Mov(d, next)
	b.If(d, AboveEq, end, empty)
	if c.Use.listed() {
		b.Add(t, d, Imm(8))
		b.Mov(d, At(d, 0))
	} else {
		b.Add(t, d, Imm(c.Bytes))
	}
	b.Store(next, t)
}

// TakeMany sets d to the address of count zero values from a [Slab], where count is
// positive, or goes to empty. The cure is [Arena.Refill].
func (x *Access) TakeMany(b *Builder, d, count Reg, c *Class, empty Label) {
	defer b.Scope()()
	next, end := x.span(b, c)
	t := b.Temp()
	b.Mov(d, next)
	b.Mul(t, count, Imm(c.Bytes))
	b.Add(t, t, d)
	b.If(t, Above, end, empty)
	b.Store(next, t)
}

// OpenRun takes all of a slot's room, which may be none, and leaves the slot empty.
func (x *Access) OpenRun(b *Builder, start, limit Reg, c *Class) {
	defer b.Scope()()
	next, end := x.span(b, c)
	b.Mov(start, next)
	b.Mov(limit, end)
	b.Store(end, start)
}

// CloseRun gives the room from rest to limit back to the slot.
func (x *Access) CloseRun(b *Builder, rest, limit Reg, c *Class) {
	defer b.Scope()()
	next, end := x.span(b, c)
	b.Store(next, rest)
	b.Store(end, limit)
}

// Count turns a number of bytes in r, a multiple of size, into a number of values.
func Count(b *Builder, r Reg, size uintptr) {
	d := divisorOf(size)
	if d.shift > 0 {
		b.Shr(r, r, Imm(d.shift))
	}
	if d.inverse != 1 {
		b.Mul(r, r, Bits(d.inverse))
	}
}
