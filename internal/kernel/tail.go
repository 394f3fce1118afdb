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
