package arm64

import (
	"math/bits"

	"github.com/mach/mach/internal/jit/ir"
)

var conditionCodes = [...]uint32{
	ir.EQ: 0, ir.NE: 1, ir.AboveEq: 2, ir.Below: 3, ir.Above: 8, ir.BelowEq: 9,
	ir.GE: 10, ir.LT: 11, ir.GT: 12, ir.LE: 13, ir.NoBits: 0, ir.AnyBits: 1,
}

// A kernel reports failure in the carry flag.
const carrySet = 2

// control lowers in if it is a control operation.
func (a *assembler) control(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpNote, ir.OpFunc:
	case ir.OpBind:
		a.bind(a.withinLoop(in.Dst))
	case ir.OpJump:
		a.transfer(branch, in.Dst)
	case ir.OpIf:
		a.branchIf(in)
	case ir.OpCall:
		a.transfer(branchLink, in.Dst)
	case ir.OpTry:
		a.transfer(branchLink, in.Dst)
		a.branch(conditional, branchIf|carrySet, in.X)
	case ir.OpSucceed:
		a.emit(three(addReg|setFlags, zero, zero, zero))
		a.emit(two(ret, 0, link))
	case ir.OpFail:
		a.emit(three(subReg|setFlags, zero, zero, zero))
		a.emit(two(ret, 0, link))
	case ir.OpReturn:
		a.emit(two(ret, 0, link))
	case ir.OpExit:
		a.move(scratchX, in.X)
		a.emit(two(ret, 0, exitAddress))
	default:
		return false
	}
	return true
}

func (a *assembler) branch(f form, word uint32, target ir.Operand) {
	a.refer(reference{f, inCode, word, int64(a.withinLoop(target))})
}

// transfer jumps or calls, given B or BL.
func (a *assembler) transfer(op uint32, target ir.Operand) {
	_, isLabel := target.(ir.Label)
	address, isImm := target.(ir.Imm)
	switch distance := int64(address) - a.origin; {
	case isLabel:
		a.branch(transfer, op, target)
	case isImm && -pageReach < distance && distance < pageReach:
		a.refer(reference{transfer, absolute, op, int64(address)})
	default:
		a.emit(indirect(op, a.source(target, scratchX)))
	}
}

// branchIf compares and branches in one instruction where it can.
func (a *assembler) branchIf(in *ir.Instr) {
	y, isImm := comparand(in).(ir.Imm)
	testBit := func(bit int, set bool) {
		word := tbz | uint32(bit>>5)<<31 | uint32(bit&31)<<19 | uint32(a.source(in.X, scratchX))
		if set {
			word |= nonZero
		}
		a.branch(bitTest, word, in.Dst)
	}
	switch c := in.Cond; {
	case isImm && y == 0 && (c == ir.EQ || c == ir.NE):
		a.branchOnZero(a.source(in.X, scratchX), c == ir.EQ, in.Dst)
	case isImm && y == 0 && (c == ir.LT || c == ir.GE):
		testBit(63, c == ir.LT)
	case bits.OnesCount64(uint64(y)) == 1 && (c == ir.AnyBits || c == ir.NoBits):
		testBit(bits.TrailingZeros64(uint64(y)), c == ir.AnyBits)
	default:
		a.compare(in)
		a.branch(conditional, branchIf|conditionCodes[c], in.Dst)
	}
}

func (a *assembler) branchOnZero(x reg, isZero bool, target ir.Operand) {
	word := cbz | uint32(x)
	if !isZero {
		word |= nonZero
	}
	a.branch(conditional, word, target)
}

// comparand returns in.Y. Narrow memory is compared with a constant's bit pattern.
func comparand(in *ir.Instr) ir.Operand {
	if m, ok := in.X.(ir.Mem); ok {
		return truncate(in.Y.(ir.Imm), m)
	}
	return in.Y
}

// compare sets the flags from in.X and in.Y.
func (a *assembler) compare(in *ir.Instr) {
	x, y := a.source(in.X, scratchX), comparand(in)
	n, isImm := y.(ir.Imm)
	op, short := addImmediate(int64(n))
	switch {
	case in.Cond == ir.AnyBits || in.Cond == ir.NoBits:
		a.logical(andsReg, zero, x, y)
	case isImm && short:
		a.emit(two(op^addImm^subImm|setFlags, zero, x))
	default:
		a.emit(three(subReg|setFlags, zero, x, a.source(y, scratchY)))
	}
}
