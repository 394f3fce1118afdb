package ir

// BlockSize is how many bytes of text a register has a bit for.
const BlockSize = 64

// OpVMatch is emitted only for full vectors.
const OpVMatch Op = "v.match"

// BlockVec takes a vector register of [Builder.BlockStep] bytes until the end of the
// scope. Only VMov, VStore, VOr and VMatch take it, and VOr no constant or memory.
func (b *Builder) BlockVec() Vec {
	v := b.Vec()
	v.Full = b.FullVectors
	return v
}

// BlockStep returns the size of the widest vector.
func (b *Builder) BlockStep() int {
	if b.FullVectors {
		return BlockSize
	}
	return b.Width
}

// Part returns the first [Builder.Width] bytes of a result of [Builder.BlockVec], for
// any operation to read.
func (v Vec) Part() Vec { return Vec{N: v.N, Wide: v.Wide} }

// VMatch sets bit i of d if lane i of x equals that of y, and clears the rest.
func (b *Builder) VMatch(d Reg, x, y Vec) {
	if x.Full {
		b.op(OpVMatch, d, x, y)
		return
	}
	defer b.Scope()()
	flags := b.Vec()
	b.VEqual(flags, x, y)
	b.VMask(d, flags)
}

// JoinMasks sets d to the mask of a block, whose parts it asks for step bytes at a time.
// It overwrites t.
func (b *Builder) JoinMasks(d, t Reg, step int, maskAt func(part Reg, offset int)) {
	maskAt(d, 0)
	for offset := step; offset < BlockSize; offset += step {
		maskAt(t, offset)
		b.Shl(t, t, Imm(offset))
		b.Or(d, d, t)
	}
}
