package amd64

import "github.com/mach/mach/internal/jit/ir"

var (
	vLoad     = vexOp{pF3, t0F, 0x6F, false} // VMOVDQU
	vStore    = vexOp{pF3, t0F, 0x7F, false}
	vMoveMask = vexOp{p66, t0F, 0xD7, false}
)

// threeOperand lists the operations that are one instruction d, x, y.
var threeOperand = map[ir.Op]vexOp{
	ir.OpVAnd:       {p66, t0F, 0xDB, false},
	ir.OpVOr:        {p66, t0F, 0xEB, false},
	ir.OpVXor:       {p66, t0F, 0xEF, false},
	ir.OpVAdd:       {p66, t0F, 0xFC, false},
	ir.OpVSub:       {p66, t0F, 0xF8, false},
	ir.OpVSubFloor:  {p66, t0F, 0xD8, false},
	ir.OpVEqual:     {p66, t0F, 0x74, false},
	ir.OpVGreater:   {p66, t0F, 0x64, false},
	ir.OpVShuffle:   {p66, t0F38, 0x00, false},
	ir.OpVLookup:    {p66, t0F38, 0x00, false},
	ir.OpVSub16:     {p66, t0F, 0xF9, false},
	ir.OpVMul16:     {p66, t0F, 0xD5, false},
	ir.OpVMulHigh16: {p66, t0F, 0xE4, false},
	ir.OpVSub64:     {p66, t0F, 0xFB, false},
	ir.OpVMulLow32:  {p66, t0F, 0xF4, false},
	ir.OpVDot8:      {p66, t0F38, 0x04, false},
	ir.OpVDot16:     {p66, t0F, 0xF5, false},
	ir.OpVPack32:    {p66, t0F38, 0x2B, false},
	ir.OpFMul:       {pF2, t0F, 0x59, false},
	ir.OpFDiv:       {pF2, t0F, 0x5E, false},
}

func xmm(o ir.Operand) reg { return reg(o.(ir.Vec).N) }

func isWide(o ir.Operand) bool { return o.(ir.Vec).Wide }

// vector lowers in if it is a vector or float operation.
func (a *assembler) vector(in *ir.Instr) bool {
	if op, ok := threeOperand[in.Op]; ok {
		wide, x := isWide(in.Dst), a.vectorSource(in.X)
		if x.kind != inReg {
			a.vex(vLoad, wide, vecScratch, 0, x)
			x = direct(vecScratch)
		}
		a.vex(op, wide, xmm(in.Dst), x.base, a.vectorSource(in.Y))
		return true
	}
	switch in.Op {
	case ir.OpVAndNot:
		a.vex(vexOp{p66, t0F, 0xDF, false}, isWide(in.Dst), xmm(in.Dst), xmm(in.Y), direct(xmm(in.X)))
	case ir.OpVSelect:
		a.vex(vexOp{p66, t0F3A, 0x4C, false}, isWide(in.Dst), xmm(in.Dst), xmm(in.X), direct(xmm(in.Y)))
		a.bytes(byte(xmm(in.Z)) << 4)
	case ir.OpVHighNibble:
		a.vectorShift(0x71, 2, in, 4)
		a.vex(threeOperand[ir.OpVAnd], isWide(in.Dst), xmm(in.Dst), xmm(in.Dst), a.constant(ir.Splat(0x0F)))
	case ir.OpVShr16:
		a.vectorShift(0x71, 2, in, in.Y.(ir.Imm))
	case ir.OpVShr64:
		a.vectorShift(0x73, 2, in, in.Y.(ir.Imm))
	case ir.OpVShl64:
		a.vectorShift(0x73, 6, in, in.Y.(ir.Imm))
	case ir.OpVCarry:
		if !isWide(in.Dst) {
			a.vex(vLoad, false, xmm(in.Dst), 0, direct(xmm(in.X)))
			break
		}
		a.vex(vexOp{p66, t0F3A, 0x46, false}, true, xmm(in.Dst), xmm(in.X), direct(xmm(in.Y))) // VPERM2I128
		a.bytes(0x21)
	case ir.OpVShiftIn:
		a.vex(vexOp{p66, t0F3A, 0x0F, false}, isWide(in.Dst), xmm(in.Dst), xmm(in.X), direct(xmm(in.Y))) // VPALIGNR
		a.bytes(byte(16 - in.Z.(ir.Imm)))
	case ir.OpVMask, ir.OpVFirst:
		d := gpr(in.Dst)
		a.vex(vMoveMask, isWide(in.X), d, 0, direct(xmm(in.X)))
		if in.Op == ir.OpVFirst {
			a.count(4, 0xBC, d, d)
		}
	case ir.OpVIf:
		a.vex(vexOp{p66, t0F38, 0x17, false}, isWide(in.X), xmm(in.X), 0, direct(xmm(in.X))) // VPTEST
		a.branch(conditionCodes[in.Cond], in.Dst)
	case ir.OpFFromInt:
		// The conversion merges into its source, so clear that to cut the dependency.
		d := xmm(in.Dst)
		a.vex(threeOperand[ir.OpVXor], false, d, d, direct(d))
		a.vex(vexOp{pF2, t0F, 0x2A, true}, false, d, d, direct(gpr(in.X)))
	case ir.OpFNarrow:
		a.vex(vexOp{pF2, t0F, 0x5A, false}, false, xmm(in.Dst), xmm(in.X), direct(xmm(in.X)))
	default:
		return a.vectorMove(in)
	}
	return true
}

// vectorMove lowers in if it moves data into or out of a vector register.
func (a *assembler) vectorMove(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpVMov:
		a.vex(vLoad, isWide(in.Dst), xmm(in.Dst), 0, a.vectorSource(in.X))
	case ir.OpVStore:
		a.vex(vStore, isWide(in.X), xmm(in.X), 0, memory(in.Dst.(ir.Mem)))
	case ir.OpVLoadSplit:
		d, m := xmm(in.Dst), in.X.(ir.Mem)
		a.vex(vLoad, false, d, 0, memory(m))
		if isWide(in.Dst) {
			a.vex(vexOp{p66, t0F3A, 0x38, false}, true, d, d, memory(m.Offset(int(in.Y.(ir.Imm))))) // VINSERTI128
			a.bytes(1)
		}
	case ir.OpVStoreSplit:
		x, m := xmm(in.X), in.Dst.(ir.Mem)
		a.vex(vStore, false, x, 0, memory(m))
		if isWide(in.X) {
			a.vex(vexOp{p66, t0F3A, 0x39, false}, true, x, 0, memory(m.Offset(int(in.Y.(ir.Imm))))) // VEXTRACTI128
			a.bytes(1)
		}
	case ir.OpVFromReg:
		a.vex(vexOp{p66, t0F, 0x6E, true}, false, xmm(in.Dst), 0, a.source(in.X)) // VMOVQ
	case ir.OpVSetHigh:
		a.vex(vexOp{p66, t0F3A, 0x22, true}, false, xmm(in.Dst), xmm(in.Dst), direct(gpr(in.X))) // VPINSRQ
		a.bytes(1)
	case ir.OpVToReg:
		if in.Y == ir.Imm(0) {
			a.vex(vexOp{p66, t0F, 0x7E, true}, false, xmm(in.X), 0, direct(gpr(in.Dst))) // VMOVQ
			break
		}
		a.vex(vexOp{p66, t0F3A, 0x16, true}, false, xmm(in.X), 0, direct(gpr(in.Dst))) // VPEXTRQ
		a.bytes(1)
	default:
		return false
	}
	return true
}

func (a *assembler) vectorSource(o ir.Operand) rm {
	switch o := o.(type) {
	case ir.Lanes:
		return a.constant(o)
	case ir.Mem:
		return memory(o)
	}
	return direct(xmm(o))
}

func (a *assembler) vectorShift(opcode byte, extension reg, in *ir.Instr, n ir.Imm) {
	a.vex(vexOp{p66, t0F, opcode, false}, isWide(in.Dst), extension, xmm(in.Dst), direct(xmm(in.X)))
	a.bytes(byte(n))
}
