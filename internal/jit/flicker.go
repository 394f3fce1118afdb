//go:build machflicker

package jit

import (
	"slices"
	"unsafe"

	"github.com/mach/mach/internal/jit/ir"
)

// In this build, generated code plays a goroutine that writes to the bytes after an input. It does
// so before every load, where a real one would hit the gap between two loads once in a million calls.

const probeWords = 3

// Flickering is a stretch of memory that changes.
type Flickering = [32]byte

var flicker = struct {
	target *Flickering
	random uint64
	fills  [2]Flickering
}{target: new(Flickering)}

// Flicker has generated code copy one of two fills to target, at random, until the next call.
// Only one goroutine may be running generated code.
func Flicker(target *Flickering, fills [2]Flickering) { flicker.target, flicker.fills = target, fills }

func withProbes(p ir.Program) ir.Program {
	const state, fill, word = ir.A, ir.B, ir.Cursor
	b, saved := NewBuilder(), []ir.Reg{state, fill, word}
	spill := ir.At(ir.State, unsafe.Offsetof(Machine{}.probeSpill))
	for i, r := range saved {
		b.Store(spill.Offset(8*i), r)
	}
	b.Mov(state, ir.Addr(&flicker))
	b.Mov(fill, ir.At(state, unsafe.Offsetof(flicker.random)))
	b.Mul(fill, fill, ir.Imm(6364136223846793005)) // Knuth's linear congruential generator
	b.Add(fill, fill, ir.Imm(1))
	b.Store(ir.At(state, unsafe.Offsetof(flicker.random)), fill)
	b.Shr(fill, fill, ir.Imm(63))
	b.Mul(fill, fill, ir.Imm(len(Flickering{})))
	b.Add(fill, fill, state)
	b.Mov(state, ir.At(state, unsafe.Offsetof(flicker.target)))
	for i := 0; i < len(Flickering{}); i += 8 {
		b.Mov(word, ir.At(fill, unsafe.Offsetof(flicker.fills)).Offset(i))
		b.Store(ir.At(state, i), word)
	}
	for i, r := range saved {
		b.Mov(r, spill.Offset(8*i))
	}

	write, probed := b.Program().Instrs, ir.Program{Labels: p.Labels}
	for _, in := range p.Instrs {
		if slices.ContainsFunc([]ir.Operand{in.X, in.Y, in.Z}, mayBeInput) {
			probed.Instrs = append(probed.Instrs, write...)
		}
		probed.Instrs = append(probed.Instrs, in)
	}
	return probed
}

func mayBeInput(o ir.Operand) bool {
	m, ok := o.(ir.Mem)
	return ok && m.Base != ir.State && m.Base != ir.Frame
}
