package jsonscan

import (
	"sync"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
)

// Embedder lets an encoder's generated code write JSON text that it was given, without
// an exit. It copies the text to a place further on in the output, which can be read
// past its end, and has a compacting walker bring it back from there.
type Embedder struct{ walk, restore jit.Routine }

// Embedders has the embedder without HTML escapes and the one with them. They are nil
// if the system refuses the memory.
var Embedders = [2]func() *Embedder{embedderOnce(compacting), embedderOnce(escaping)}

func embedderOnce(m mode) func() *Embedder {
	return sync.OnceValue(func() *Embedder {
		w, x := walkers[m](), new(Embedder)
		if w == nil || !jit.Kernels("json embed", func(e *jit.Emitter) { x.emitKernels(e, w) }) {
			return nil
		}
		return x
	})
}

// Emit writes the B bytes at A to Cursor. If they are not one valid value, end in white
// space or may not fit below Limit, it goes to other with no register changed.
func (x *Embedder) Emit(b *Builder, other Label) {
	failed := b.Cold(func() {
		b.Call(x.restore.Addr())
		b.Jump(other)
	})
	b.Try(x.walk.Addr(), failed)
	b.Add(Cursor, Cursor, Imm(1))
	b.If(Cursor, NE, Limit, failed)
	b.Mov(Cursor, output)
	for _, r := range []Reg{Limit, Base, Frame} {
		b.Mov(r, savedAt(r))
	}
}

// savedAt is beyond the scratch space that a tail takes.
func savedAt(r Reg) Mem { return jit.ScratchAt(64 + 8*int(r)) }

func (x *Embedder) emitKernels(e *jit.Emitter, w *walker) {
	named := []Reg{Cursor, Limit, Base, Frame, A, B}
	e.Define(&x.walk, "embed JSON", func() {
		for _, r := range named {
			e.Store(savedAt(r), r)
		}
		// The walker's output, however much it grows, stays a block short of its input,
		// and the walker reads up to a block past that.
		text, end := e.Temp(), e.Temp()
		e.Mul(text, B, Imm(maxGrowth))
		e.Lea(text, At(Cursor, BlockSize).Plus(text, 1))
		e.Lea(end, At(text, 1+BlockSize).Plus(B, 1))
		e.If(end, AboveEq, Limit, e.Cold(e.Fail))
		e.Sub(end, end, Imm(BlockSize))
		kernel.CopyTerminated(e.Builder, text, A, B)
		e.Mov(output, Cursor)
		e.Mov(Cursor, text)
		e.Mov(Limit, end)
		e.Lea(A, openAt)
		e.Add(B, A, Imm(jsonwire.MaxDepth))
		e.Jump(w.start.Addr())
	})
	e.Define(&x.restore, "abandon JSON", func() {
		for _, r := range named {
			e.Mov(r, savedAt(r))
		}
		e.Return()
	})
}
