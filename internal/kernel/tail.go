package kernel

import (
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
)

// PageSize is the smallest page of any supported system. Memory is readable up to
// the next multiple of it.
const PageSize = 4096

// SafeTail makes it safe to read one wide vector at from, where fewer bytes than
// that but at least one are left before end. If the vector would cross into another
// page, it moves those bytes to the machine's scratch space and points from and end
// there. It overwrites t.
func SafeTail(b *Builder, from, end, t Reg) {
	b.And(t, from, Imm(PageSize-1))
	b.Rarely(t, Above, Imm(PageSize-b.Width), func() {
		// The vector that ends at end starts in the same page as from.
		v := b.Vec()
		b.VMov(v, At(end, -b.Width))
		b.Sub(from, from, end)
		b.Lea(end, jit.ScratchAt(b.Width))
		b.VStore(At(end, -b.Width), v)
		b.Add(from, from, end)
	})
}

// CopyTerminated copies the n bytes at from, and a zero, to the address in to. It
// reads no page that they do not touch, and writes up to one wide vector more. The
// stores are whole vectors, so that loads which follow at once need not wait for them.
func CopyTerminated(b *Builder, to, from, n Reg) {
	defer b.Scope()()
	at, end, out, missing := b.Temp(), b.Temp(), b.Temp(), b.Temp()
	v, beyond := b.Vec(), b.Vec()
	b.Mov(at, from)
	b.Add(end, from, n)
	b.Mov(out, to)
	next := b.Here()
	b.Sub(missing, at, end)
	b.When(missing, LE, Imm(-b.Width), func() {
		b.VMov(v, At(at, 0))
		b.VStore(At(out, 0), v)
		b.Add(at, at, Imm(b.Width))
		b.Add(out, out, Imm(b.Width))
		b.Jump(next)
	})
	b.When(missing, NE, Imm(0), func() {
		SafeTail(b, at, end, missing)
		b.Sub(missing, at, end)
		b.VMov(v, At(at, 0))
	})
	b.VMov(beyond, loadTablesInto(b, end).lanesFrom(missing))
	b.VAndNot(v, v, beyond)
	b.VStore(At(out, 0), v)
}
