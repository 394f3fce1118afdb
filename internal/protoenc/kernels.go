package protoenc

import (
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
)

// kernels are the routines that all units share.
var kernels struct{ varint, bytes, checkedString jit.Routine }

var (
	endAt    = At(State, unsafe.Offsetof(machine{}.end))
	unsureAt = At(State, unsafe.Offsetof(machine{}.unsure)).Sized(1)
)

var kernelsReady = sync.OnceValue(func() bool {
	return jit.Kernels("proto encode kernels", func(e *jit.Emitter) {
		b := e.Builder
		e.Define(&kernels.varint, "write varint", func() {
			longVarint(b)
			b.Return()
		})
		e.Define(&kernels.bytes, "write bytes", func() { copyText(b, false) })
		e.Define(&kernels.checkedString, "write string", func() { copyText(b, true) })
	})
})

// longVarint writes A, which is not zero, and overwrites A, B and a temporary.
func longVarint(b *Builder) {
	defer b.Scope()()
	t, done := b.Temp(), b.Label()
	// spread leaves a gap after each group of seven of the low 56 bits.
	spread := func() {
		for _, step := range []struct {
			low, high uint64
			gap       Imm
		}{{0x000000000FFFFFFF, 0x00FFFFFFF0000000, 4}, {0x00003FFF00003FFF, 0x0FFFC0000FFFC000, 2}, {0x007F007F007F007F, 0x3F803F803F803F80, 1}} {
			b.And(t, A, Bits(step.high))
			b.And(A, A, Bits(step.low))
			b.Shl(t, t, step.gap)
			b.Or(A, A, t)
		}
	}
	b.Shr(B, A, Imm(56))
	b.If(B, NE, Imm(0), b.Cold(func() {
		b.When(B, AnyBits, Imm(0x80), func() {
			b.Sub(Cursor, Cursor, Imm(1))
			b.Store(Byte(Cursor, 0), Imm(1))
		})
		b.Store(Byte(Cursor, -1), B)
		spread()
		b.Or(A, A, Bits(0x8080808080808080))
		b.Sub(Cursor, Cursor, Imm(9))
		b.Store(At(Cursor, 0), A)
		b.Jump(done)
	}))
	spread()
	b.LeadingZeros(B, A)
	b.And(B, B, Imm(-8))
	b.Shl(A, A, B)
	b.Or(A, A, Bits(0x0080808080808080))
	b.Store(At(Cursor, -8), A)
	b.Shr(B, B, Imm(3))
	b.Lea(Cursor, At(Cursor, -8).Plus(B, 1))
	b.Bind(done)
}

// copyText is the kernel that writes the B bytes at A. It reads no others, keeps A
// and B, and fails if the text is invalid or would pass Limit.
func copyText(b *Builder, checkUTF8 bool) {
	fail, copied := b.Cold(b.Fail), b.Label()
	start, i := b.Temp(), b.Temp()
	v, seen := b.Vec(), b.Vec()
	b.When(B, EQ, Imm(0), b.Succeed)
	b.Sub(start, Cursor, B)
	b.If(start, LT, Limit, fail)
	check := copied
	if checkUTF8 {
		check = b.Cold(func() {
			kernel.CheckUTF8(b, start, Cursor, false, fail)
			b.Jump(copied)
		})
	}
	b.Mov(i, B)
	b.If(B, Below, Imm(b.Width), b.Cold(func() {
		c, all := b.Temp(), b.Temp()
		b.Mov(all, Imm(0))
		// copyBy moves pieces of one size from the end, and last the one at the start.
		copyBy := func(size int) {
			next := b.Here()
			b.Sub(i, i, Imm(size))
			b.MovIf(i, Imm(0), i, LT, Imm(0))
			b.Mov(c, At(A, 0).Plus(i, 1).Sized(size))
			b.Store(At(start, 0).Plus(i, 1).Sized(size), c)
			b.Or(all, all, c)
			b.If(i, NE, Imm(0), next)
			b.If(all, AnyBits, Bits(0x8080808080808080), check)
			b.Jump(copied)
		}
		b.When(B, Below, Imm(8), func() { copyBy(1) })
		copyBy(8)
	}))
	b.VMov(seen, At(A, 0))
	b.VStore(At(start, 0), seen)
	next := b.Here()
	b.Sub(i, i, Imm(b.Width))
	b.VMov(v, At(A, 0).Plus(i, 1))
	b.VStore(At(start, 0).Plus(i, 1), v)
	b.VOr(seen, seen, v)
	b.If(i, Above, Imm(b.Width), next)
	if checkUTF8 {
		b.VAnd(seen, seen, Splat(0x80))
		b.VIf(seen, AnyBits, check)
	}
	b.Bind(copied)
	b.Mov(Cursor, start)
	b.Succeed()
}
