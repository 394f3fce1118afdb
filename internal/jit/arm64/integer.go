package arm64

import (
	"math/bits"

	"github.com/mach/mach/internal/jit/ir"
)

const ldar = 0xC8DFFC00

// integer lowers in if it is an integer operation.
func (a *assembler) integer(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpStore:
		a.store(in.Dst.(ir.Mem), in.X)
		return true
	case ir.OpStoreText:
		a.storeText(in.Dst.(ir.Mem), in.Text)
		return true
	case ir.OpPrefetch:
		a.access(prefetch, 0, in.X.(ir.Mem)) // the register 0 stands for PLDL1KEEP
		return true
	}
	dst, ok := in.Dst.(ir.Reg)
	if !ok {
		return false
	}
	switch d := reg(dst); in.Op {
	case ir.OpMov:
		a.move(d, in.X)
	case ir.OpAcquire:
		a.emit(two(ldar, d, gpr(in.X)))
	case ir.OpLea:
		a.lea(d, in.X.(ir.Mem))
	case ir.OpAdd:
		a.add(addReg, 1, in)
	case ir.OpSub:
		a.add(subReg, -1, in)
	case ir.OpMul:
		a.multiply(d, gpr(in.X), in.Y)
	case ir.OpMulWide:
		a.multiplyWide(d, gpr(in.Z), gpr(in.X), a.source(in.Y, scratchY))
	case ir.OpAnd:
		a.logical(andReg, d, gpr(in.X), in.Y)
	case ir.OpOr:
		a.logical(orrReg, d, gpr(in.X), in.Y)
	case ir.OpXor:
		a.logical(eorReg, d, gpr(in.X), in.Y)
	case ir.OpAndNot:
		a.emit(three(bicReg, d, gpr(in.X), gpr(in.Y)))
	case ir.OpShl:
		a.shift(lslv, d, gpr(in.X), in.Y)
	case ir.OpShr:
		a.shift(lsrv, d, gpr(in.X), in.Y)
	case ir.OpSar:
		a.shift(asrv, d, gpr(in.X), in.Y)
	case ir.OpNeg:
		a.emit(three(subReg, d, zero, gpr(in.X)))
	case ir.OpLowBits:
		a.move(scratchY, ir.Imm(-1))
		a.shift(lslv, scratchY, scratchY, in.Y)
		a.emit(three(bicReg, d, gpr(in.X), scratchY))
	case ir.OpClearLowest:
		a.addNumber(scratchY, gpr(in.X), -1, scratchY)
		a.emit(three(andReg, d, gpr(in.X), scratchY))
	case ir.OpPrefixXor:
		for shift, x := 1, gpr(in.X); shift < 64; shift, x = 2*shift, d {
			a.emit(shifted(eorReg, d, x, x, shift))
		}
	case ir.OpTrailingZeros:
		a.trailingZeros(d, gpr(in.X))
	case ir.OpLeadingZeros:
		a.emit(two(clz, d, gpr(in.X)))
	case ir.OpOnesCount:
		a.emit(two(fmovToVector, vecScratchX, gpr(in.X)))
		a.emit(two(cnt, vecScratchX, vecScratchX))
		a.emit(two(addv, vecScratchX, vecScratchX))
		a.emit(two(fmovFromVector, d, vecScratchX))
	case ir.OpSwapBytes:
		a.emit(two(rev, d, gpr(in.X)))
	case ir.OpSetIf:
		a.compare(in)
		a.emit(three(csinc, d, zero, zero) | conditionCodes[in.Cond.Not()]<<12)
	case ir.OpMovIf:
		a.compare(in)
		a.emit(three(csel, d, a.sourceOrZero(in.Z, scratchX), d) | conditionCodes[in.Cond]<<12)
	default:
		return false
	}
	return true
}

// source returns a register that holds o: its own, or else scratch. It keeps the flags.
func (a *assembler) source(o ir.Operand, scratch reg) reg {
	if r, ok := o.(ir.Reg); ok {
		return reg(r)
	}
	a.move(scratch, o)
	return scratch
}

// sourceOrZero is source for a field in which number 31 is the zero register.
func (a *assembler) sourceOrZero(o ir.Operand, scratch reg) reg {
	if o == ir.Imm(0) {
		return zero
	}
	return a.source(o, scratch)
}

// move keeps the flags.
func (a *assembler) move(d reg, x ir.Operand) {
	switch x := x.(type) {
	case ir.Reg:
		a.copy(d, reg(x))
	case ir.Imm:
		a.moveNumber(d, uint64(x))
	case ir.Mem:
		a.access(loadOf(x), d, x)
	case ir.Label:
		a.refer(reference{addressOf, inCode, uint32(d), int64(x)})
	default:
		panic("arm64: not an integer operand")
	}
}

func (a *assembler) copy(d, x reg) {
	if d != x {
		a.emit(three(orrReg, d, zero, x))
	}
}

func (a *assembler) add(op uint32, sign int64, in *ir.Instr) {
	if n, ok := in.Y.(ir.Imm); ok {
		a.addNumber(gpr(in.Dst), gpr(in.X), sign*int64(n), scratchY)
	} else {
		a.emit(three(op, gpr(in.Dst), gpr(in.X), a.source(in.Y, scratchY)))
	}
}

func (a *assembler) logical(op uint32, d, x reg, y ir.Operand) {
	n, _ := y.(ir.Imm)
	if mask, ok := bitmask(uint64(n)); ok {
		a.emit(two(op&opcodeBits|logicalImm, d, x) | mask)
	} else {
		a.emit(three(op, d, x, a.sourceOrZero(y, scratchY)))
	}
}

// multiply uses shifts and additions where they take no more instructions than
// loading the factor would.
func (a *assembler) multiply(d, x reg, y ir.Operand) {
	n, _ := y.(ir.Imm)
	low, high := bits.TrailingZeros64(uint64(n)), bits.Len64(uint64(n))-1
	switch {
	case bits.OnesCount64(uint64(n)) == 1:
		a.shift(lslv, d, x, ir.Imm(low))
	case bits.OnesCount64(uint64(-n)) == 1:
		a.emit(shifted(subReg, d, zero, x, low))
	case bits.OnesCount64(uint64(n)) == 2:
		a.emit(shifted(addReg, d, x, x, high-low))
		a.shift(lslv, d, d, ir.Imm(low))
	default:
		a.emit(three(mul, d, x, a.source(y, scratchY)))
	}
}

func (a *assembler) multiplyWide(hi, lo, x, y reg) {
	switch {
	case hi == lo:
		a.emit(three(umulh, hi, x, y))
	case lo != x && lo != y:
		a.emit(three(mul, lo, x, y))
		a.emit(three(umulh, hi, x, y))
	case hi != x && hi != y:
		a.emit(three(umulh, hi, x, y))
		a.emit(three(mul, lo, x, y))
	default:
		a.emit(three(mul, scratchX, x, y))
		a.emit(three(umulh, hi, x, y))
		a.copy(lo, scratchX)
	}
}

// shift takes the instruction that shifts by a register.
func (a *assembler) shift(op uint32, d, x reg, by ir.Operand) {
	imm, isImm := by.(ir.Imm)
	switch n := int64(imm & 63); {
	case !isImm:
		a.emit(three(op, d, x, gpr(by)))
	case n == 0:
		a.copy(d, x)
	case op == lslv:
		a.emit(two(ubfm, d, x) | field(-n, 6, 16) | field(63-n, 6, 10))
	case op == lsrv:
		a.emit(two(ubfm, d, x) | field(n, 6, 16) | 63<<10)
	default:
		a.emit(two(sbfm, d, x) | field(n, 6, 16) | 63<<10)
	}
}

func (a *assembler) trailingZeros(d, x reg) {
	a.emit(two(rbit, d, x))
	a.emit(two(clz, d, d))
}
