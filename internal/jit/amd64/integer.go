package amd64

import (
	"math"

	"github.com/mach/mach/internal/jit/ir"
)

// The opcode extensions of the classic two-operand group.
const (
	aluAdd, aluOr, aluAnd, aluSub, aluXor, aluCmp reg = 0, 1, 4, 5, 6, 7
)

func gpr(o ir.Operand) reg { return hardware[o.(ir.Reg)] }

// integer lowers in if it is an integer operation.
func (a *assembler) integer(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpMov:
		a.move(gpr(in.Dst), in.X)
	case ir.OpAcquire:
		a.load(gpr(in.Dst), ir.At(in.X.(ir.Reg), 0))
	case ir.OpStore:
		a.store(in.Dst.(ir.Mem), in.X)
	case ir.OpStoreText:
		a.storeText(in.Dst.(ir.Mem), in.Text)
	case ir.OpPrefetch:
		a.legacy(4, 0x0F18, 1, memory(in.X.(ir.Mem))) // PREFETCHT0
	case ir.OpLea:
		a.legacy(8, 0x8D, gpr(in.Dst), memory(in.X.(ir.Mem)))
	case ir.OpAdd:
		a.alu(aluAdd, in)
	case ir.OpSub:
		a.alu(aluSub, in)
	case ir.OpAnd:
		a.alu(aluAnd, in)
	case ir.OpOr:
		a.alu(aluOr, in)
	case ir.OpXor:
		a.alu(aluXor, in)
	case ir.OpMul:
		if y, ok := in.Y.(ir.Imm); ok && fitsInt32(int64(y)) {
			a.legacy(8, 0x69, gpr(in.Dst), direct(gpr(in.X)))
			a.immediate(int64(y), 4)
		} else {
			a.twoOperand(0x0FAF, true, in)
		}
	case ir.OpMulWide:
		a.move(scratch, in.Y)
		a.vex(vexOp{pF2, t0F38, 0xF6, true}, false, gpr(in.Dst), gpr(in.Z), direct(gpr(in.X))) // MULX
	case ir.OpAndNot:
		a.vex(vexOp{0, t0F38, 0xF2, true}, false, gpr(in.Dst), gpr(in.Y), direct(gpr(in.X)))
	case ir.OpShl:
		a.shift(4, p66, in)
	case ir.OpShr:
		a.shift(5, pF2, in)
	case ir.OpSar:
		a.shift(7, pF3, in)
	case ir.OpNeg:
		a.move(gpr(in.Dst), in.X)
		a.legacy(8, 0xF7, 3, direct(gpr(in.Dst)))
	case ir.OpLowBits:
		a.vex(vexOp{0, t0F38, 0xF5, true}, false, gpr(in.Dst), gpr(in.Y), direct(gpr(in.X))) // BZHI
	case ir.OpClearLowest:
		a.vex(vexOp{0, t0F38, 0xF3, true}, false, 1, gpr(in.Dst), direct(gpr(in.X))) // BLSR
	case ir.OpPrefixXor: // a carry-less product with all ones
		ones := a.constant(ir.Splat(0xFF))
		ones.disp--                                                                 // for the immediate
		a.vex(vexOp{p66, t0F, 0x6E, true}, false, vecScratch, 0, direct(gpr(in.X))) // VMOVQ
		a.vex(vexOp{p66, t0F3A, 0x44, false}, false, vecScratch, vecScratch, ones)  // VPCLMULQDQ
		a.bytes(0)
		a.vex(vexOp{p66, t0F, 0x7E, true}, false, vecScratch, 0, direct(gpr(in.Dst)))
	case ir.OpTrailingZeros:
		a.count(8, 0xBC, gpr(in.Dst), gpr(in.X))
	case ir.OpLeadingZeros:
		a.count(8, 0xBD, gpr(in.Dst), gpr(in.X))
	case ir.OpOnesCount:
		a.count(8, 0xB8, gpr(in.Dst), gpr(in.X))
	case ir.OpSwapBytes:
		d := gpr(in.Dst)
		a.move(d, in.X)
		a.bytes(0x48|byte(d>>3), 0x0F, 0xC8|byte(d&7))
	case ir.OpSetIf:
		d := gpr(in.Dst)
		a.legacy(1, 0x0F90|int(a.compare(in)), 0, direct(d))
		a.legacy(1, 0x0FB6, d, direct(d))
	case ir.OpMovIf:
		code := a.compare(in)
		a.legacy(8, 0x0F40|int(code), gpr(in.Dst), a.source(in.Z))
	default:
		return false
	}
	return true
}

// source returns o as a ModRM operand, through the scratch register if it is a
// constant. It keeps the flags.
func (a *assembler) source(o ir.Operand) rm {
	switch o := o.(type) {
	case ir.Reg:
		return direct(hardware[o])
	case ir.Mem:
		return memory(o)
	}
	a.move(scratch, o)
	return direct(scratch)
}

// move keeps the flags.
func (a *assembler) move(d reg, x ir.Operand) {
	switch x := x.(type) {
	case ir.Reg:
		if hardware[x] != d {
			a.legacy(8, 0x8B, d, direct(hardware[x]))
		}
	case ir.Mem:
		a.load(d, x)
	case ir.Label:
		a.bytes(0x48|byte(d>>3<<2), 0x8D, byte(d&7)<<3|5)
		a.refer(labelRef, int64(x))
	case ir.Imm:
		switch {
		case 0 <= x && x <= math.MaxUint32:
			if d >= 8 {
				a.bytes(0x41)
			}
			a.bytes(0xB8 | byte(d&7))
			a.immediate(int64(x), 4)
		case fitsInt32(int64(x)):
			a.legacy(8, 0xC7, 0, direct(d))
			a.immediate(int64(x), 4)
		default:
			a.bytes(0x48|byte(d>>3), 0xB8|byte(d&7))
			a.immediate(int64(x), 8)
		}
	default:
		panic("amd64: not an integer operand")
	}
}

func (a *assembler) load(d reg, m ir.Mem) {
	switch {
	case m.Size == 8 || m.Size == 4 && !m.Signed:
		a.legacy(int(m.Size), 0x8B, d, memory(m))
	case m.Size == 4:
		a.legacy(8, 0x63, d, memory(m))
	case m.Signed:
		a.legacy(8, 0x0FBD+int(m.Size), d, memory(m))
	default:
		a.legacy(4, 0x0FB5+int(m.Size), d, memory(m))
	}
}

func (a *assembler) store(m ir.Mem, x ir.Operand) {
	size, notByte := int(m.Size), min(int(m.Size)-1, 1)
	if v, ok := x.(ir.Imm); ok && (size < 8 || fitsInt32(int64(v))) {
		a.legacy(size, 0xC6|notByte, 0, memory(m))
		a.immediate(int64(v), min(size, 4))
		return
	}
	a.legacy(size, 0x88|notByte, a.source(x).base, memory(m))
}

func (a *assembler) storeText(m ir.Mem, text string) {
	for len(text) > 8 {
		var l ir.Lanes
		text = text[copy(l[:], text):]
		a.vex(vLoad, false, vecScratch, 0, a.constant(l))
		a.vex(vStore, false, vecScratch, 0, memory(m))
		m = m.Offset(len(l))
	}
	switch {
	case len(text) > 4:
		a.store(m.Sized(8), ir.Text(text))
	case len(text) > 0:
		a.store(m.Sized(4), ir.Text(text))
	}
}

func (a *assembler) aluImm(size int, op reg, x rm, value int64) {
	if fitsInt8(value) {
		a.legacy(size, 0x83, op, x)
		a.immediate(value, 1)
	} else {
		a.legacy(size, 0x81, op, x)
		a.immediate(value, min(size, 4))
	}
}

func (a *assembler) alu(op reg, in *ir.Instr) {
	d, x := gpr(in.Dst), in.X.(ir.Reg)
	imm, isImm := in.Y.(ir.Imm)
	y, isReg := in.Y.(ir.Reg)
	short := isImm && fitsInt32(int64(imm)) && imm != math.MinInt32
	switch {
	case op == aluAnd && isImm && imm == math.MaxUint32:
		a.legacy(4, 0x8B, d, direct(hardware[x]))
	case op == aluAnd && isImm && imm == math.MaxUint8:
		a.legacy(1, 0x0FB6, d, direct(hardware[x]))
	case op == aluAdd && short && in.Dst != in.X:
		a.legacy(8, 0x8D, d, memory(ir.At(x, int(imm))))
	case op == aluSub && short && in.Dst != in.X:
		a.legacy(8, 0x8D, d, memory(ir.At(x, -int(imm))))
	case op == aluAdd && isReg && in.Dst != in.X && in.Dst != in.Y:
		a.legacy(8, 0x8D, d, memory(ir.At(x, 0).Plus(y, 1)))
	case short:
		a.move(d, x)
		a.aluImm(8, op, direct(d), int64(imm))
	default:
		a.twoOperand(int(op)<<3|3, op != aluSub, in)
	}
}

// twoOperand lowers d = x op y with an instruction that overwrites its first operand.
func (a *assembler) twoOperand(opcode int, commutes bool, in *ir.Instr) {
	d, x, y := gpr(in.Dst), gpr(in.X), a.source(in.Y)
	if d != x && (y.base == d || y.index == d) {
		if commutes {
			a.move(d, in.Y)
			a.legacy(8, opcode, d, direct(x))
			return
		}
		a.move(scratch, in.Y)
		y = direct(scratch)
	}
	a.move(d, in.X)
	a.legacy(8, opcode, d, y)
}

func (a *assembler) shift(extension reg, prefix byte, in *ir.Instr) {
	d := gpr(in.Dst)
	if n, ok := in.Y.(ir.Imm); ok {
		a.move(d, in.X)
		a.legacy(8, 0xC1, extension, direct(d))
		a.bytes(byte(n & 63))
		return
	}
	a.vex(vexOp{prefix, t0F38, 0xF7, true}, false, d, gpr(in.Y), direct(gpr(in.X)))
}

// count emits TZCNT, LZCNT or POPCNT.
func (a *assembler) count(size, opcode int, d, x reg) {
	a.bytes(0xF3)
	a.legacy(size, 0x0F00|opcode, d, direct(x))
}
