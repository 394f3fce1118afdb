package amd64

import "github.com/mach/mach/internal/jit/ir"

// maskScratch is K1, which Go expects no call to keep.
const maskScratch reg = 1

// full lowers in to AVX-512F and BW if it works on full vectors.
func (a *assembler) full(in *ir.Instr) bool {
	d, _ := in.Dst.(ir.Vec)
	x, _ := in.X.(ir.Vec)
	if !d.Full && !x.Full {
		return false
	}
	switch _, isConstant := in.X.(ir.Lanes); {
	case in.Op == ir.OpVMov && isConstant:
		a.evex(vexOp{p66, t0F38, 0x5A, false}, xmm(d), 0, a.vectorSource(in.X)) // VBROADCASTI32X4
	case in.Op == ir.OpVMov:
		a.evex(vLoad, xmm(d), 0, a.vectorSource(in.X))
	case in.Op == ir.OpVStore:
		a.evex(vStore, xmm(x), 0, memory(in.Dst.(ir.Mem)))
	case in.Op == ir.OpVOr:
		a.evex(threeOperand[ir.OpVOr], xmm(d), xmm(x), direct(xmm(in.Y)))
	case in.Op == ir.OpVMatch:
		a.evex(threeOperand[ir.OpVEqual], maskScratch, xmm(x), direct(xmm(in.Y)))
		a.vex(vexOp{pF2, t0F, 0x93, true}, false, gpr(in.Dst), 0, direct(maskScratch)) // KMOVQ
	default:
		panic("amd64: no full vectors for " + in.Op)
	}
	return true
}

// evex is like vex for 64 bytes, without a mask.
func (a *assembler) evex(op vexOp, r, v reg, m rm) {
	const lowRegisters, fixedBit, fullLength = 0x10, 0x04, 0x48
	a.bytes(0x62, invertedExtensions(r, m)|lowRegisters|op.table, byte(^v&15)<<3|fixedBit|op.prefix, fullLength, op.opcode)
	m.longDisp = true // a short one would be scaled
	a.modRM(r, m)
}
