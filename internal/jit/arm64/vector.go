package arm64

import "github.com/mach/mach/internal/jit/ir"

// IR vectors have their own numbers. Those from firstResident up hold a loop's constants.
const (
	vecScratchX reg = ir.NumVecs + iota // for an operation's first operand
	vecScratchY
	vecScratchZ
	firstResident
	numResidents = 32 - int(firstResident)
)

// Instructions on all 16 bytes as byte lanes, unless their comments say otherwise.
const (
	lanes16, lanes32, lanes64 = 1 << 22, 2 << 22, 3 << 22

	vAnd, vBic, vOrr, vEor = 0x4E201C00, 0x4E601C00, 0x4EA01C00, 0x6E201C00
	bsl, bit, bif          = 0x6E601C00, 0x6EA01C00, 0x6EE01C00
	vAdd, vSub, vMul       = 0x4E208400, 0x6E208400, 0x4E209C00
	uqsub                  = 0x6E202C00
	cmeq, cmgt             = 0x6E208C00, 0x4E203400
	addp, umaxp            = 0x4E20BC00, 0x6E20A400
	uzp1, uzp2             = 0x4E001800, 0x4E005800
	tbl, ext, movi         = 0x4E000000, 0x6E000000, 0x4F00E400
	ushr, shl              = 0x6F000400, 0x4F005400
	umull2                 = 0x6E20C000

	// These read or write the low eight bytes only.
	umull, xtn, shrn = 0x2E20C000, 0x0E212800, 0x0F008400
	cnt, addv        = 0x0E205800, 0x0E31B800

	fmovToVector, fmovFromVector = 0x9E670000, 0x9E660000
	insHigh, umovHigh            = 0x4E181C00, 0x4E183C00 // the second eight bytes
	umov16                       = 0x0E023C00             // the first two bytes

	scvtf, fcvtSingle = 0x9E620000, 0x1E624000
	fmul, fdiv        = 0x1E600800, 0x1E601800
)

// oneInstruction lists the operations that are one instruction d, x, y.
var oneInstruction = map[ir.Op]uint32{
	ir.OpVAnd: vAnd, ir.OpVAndNot: vBic, ir.OpVOr: vOrr, ir.OpVXor: vEor,
	ir.OpVAdd: vAdd, ir.OpVSub: vSub, ir.OpVSubFloor: uqsub,
	ir.OpVEqual: cmeq, ir.OpVGreater: cmgt, ir.OpVShuffle: tbl,
	ir.OpVSub16: vSub | lanes16, ir.OpVMul16: vMul | lanes16, ir.OpVSub64: vSub | lanes64,
	ir.OpVPack32: uzp1 | lanes16,
}

// widening lists the operations that multiply each half into lanes of twice the
// size, and then join the halves with one instruction.
var widening = map[ir.Op]struct{ lanes, join uint32 }{
	ir.OpVMulHigh16: {lanes16, uzp2 | lanes16},
	ir.OpVDot8:      {0, addp | lanes16},
	ir.OpVDot16:     {lanes16, addp | lanes32},
}

var laneWeights = ir.Repeat(0x8040201008040201, 8)

func vec(o ir.Operand) reg { return reg(o.(ir.Vec).N) }

// The immediate of a shift also gives the size of the lanes, or of the narrower lanes.
func shiftRight(op uint32, d, x reg, laneBits, n ir.Imm) uint32 {
	return two(op, d, x) | uint32(2*laneBits-n)<<16
}

// vector lowers in if it is a vector or float operation.
func (a *assembler) vector(in *ir.Instr) bool {
	if op, ok := oneInstruction[in.Op]; ok {
		a.emit(three(op, vec(in.Dst), a.vectorSource(in.X, vecScratchX), a.vectorSource(in.Y, vecScratchY)))
		return true
	}
	if op, ok := widening[in.Op]; ok {
		d, x, y := vec(in.Dst), vec(in.X), a.vectorSource(in.Y, vecScratchY)
		a.emit(three(umull|op.lanes, vecScratchZ, x, y))
		a.emit(three(umull2|op.lanes, d, x, y))
		a.emit(three(op.join, d, vecScratchZ, d))
		return true
	}
	switch in.Op {
	case ir.OpVSelect:
		a.selectLanes(vec(in.Dst), vec(in.Z), vec(in.Y), vec(in.X))
	case ir.OpVLookup:
		a.emit(three(vAnd, vecScratchY, vec(in.Y), a.vectorSource(ir.Splat(0x8F), vecScratchY)))
		a.emit(three(tbl, vec(in.Dst), a.vectorSource(in.X, vecScratchX), vecScratchY))
	case ir.OpVHighNibble:
		a.emit(shiftRight(ushr, vec(in.Dst), vec(in.X), 8, 4))
	case ir.OpVShr16:
		a.emit(shiftRight(ushr, vec(in.Dst), vec(in.X), 16, in.Y.(ir.Imm)))
	case ir.OpVShr64:
		a.emit(shiftRight(ushr, vec(in.Dst), vec(in.X), 64, in.Y.(ir.Imm)))
	case ir.OpVShl64:
		a.emit(two(shl, vec(in.Dst), vec(in.X)) | uint32(64+in.Y.(ir.Imm))<<16)
	case ir.OpVShiftIn:
		a.emit(three(ext, vec(in.Dst), vec(in.Y), vec(in.X)) | uint32(Width-in.Z.(ir.Imm))<<11)
	case ir.OpVMulLow32:
		a.emit(three(umull|lanes32, vec(in.Dst), a.lowHalves(in.X, vecScratchX), a.lowHalves(in.Y, vecScratchY)))
	case ir.OpVMask:
		a.emit(three(vAnd, vecScratchX, vec(in.X), a.vectorSource(laneWeights, vecScratchY)))
		for range 3 {
			a.emit(three(addp, vecScratchX, vecScratchX, vecScratchX))
		}
		a.emit(two(umov16, gpr(in.Dst), vecScratchX))
	case ir.OpVFirst:
		// Narrowing leaves four bits of each flag, and an empty mask counts as 64/4.
		d := gpr(in.Dst)
		a.emit(shiftRight(shrn, vecScratchX, vec(in.X), 8, 4))
		a.emit(two(fmovFromVector, d, vecScratchX))
		a.trailingZeros(d, d)
		a.shift(lsrv, d, d, ir.Imm(2))
	case ir.OpVIf:
		a.emit(three(umaxp|lanes32, vecScratchX, vec(in.X), vec(in.X)))
		a.emit(two(fmovFromVector, scratchX, vecScratchX))
		a.branchOnZero(scratchX, in.Cond == ir.NoBits, in.Dst)
	case ir.OpFFromInt:
		a.emit(two(scvtf, vec(in.Dst), gpr(in.X)))
	case ir.OpFMul:
		a.floatWithMemory(fmul, in)
	case ir.OpFDiv:
		a.floatWithMemory(fdiv, in)
	case ir.OpFNarrow:
		a.emit(two(fcvtSingle, vec(in.Dst), vec(in.X)))
	default:
		return a.vectorMove(in)
	}
	return true
}

// vectorMove lowers in if it moves data into or out of a vector register.
func (a *assembler) vectorMove(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpVMov, ir.OpVLoadSplit, ir.OpVCarry:
		a.copyVector(vec(in.Dst), a.vectorSource(in.X, vec(in.Dst)))
	case ir.OpVStore, ir.OpVStoreSplit:
		a.access(storeVector, vec(in.X), in.Dst.(ir.Mem))
	case ir.OpVFromReg:
		if m, ok := in.X.(ir.Mem); ok {
			a.access(loadFloat, vec(in.Dst), m)
		} else {
			a.emit(two(fmovToVector, vec(in.Dst), gpr(in.X)))
		}
	case ir.OpVSetHigh:
		a.emit(two(insHigh, vec(in.Dst), gpr(in.X)))
	case ir.OpVToReg:
		a.emit(two([...]uint32{fmovFromVector, umovHigh}[in.Y.(ir.Imm)], gpr(in.Dst), vec(in.X)))
	default:
		return false
	}
	return true
}

// vectorSource returns a register that holds o: its own, the loop's, or else scratch.
func (a *assembler) vectorSource(o ir.Operand, scratch reg) reg {
	switch o := o.(type) {
	case ir.Lanes:
		if r, ok := a.resident(o); ok {
			return r
		}
		a.moveLanes(scratch, o)
	case ir.Mem:
		a.access(loadVector, scratch, o)
	default:
		return vec(o)
	}
	return scratch
}

func (a *assembler) moveLanes(d reg, l ir.Lanes) {
	if c := int64(l[0]); l == ir.Splat(l[0]) {
		a.emit(movi | field(c>>5, 3, 16) | field(c, 5, 5) | uint32(d))
	} else {
		a.refer(reference{literal, inPool, literalVector | uint32(d), a.pooledVector(l)})
	}
}

func (a *assembler) copyVector(d, x reg) {
	if d != x {
		a.emit(three(vOrr, d, x, x))
	}
}

// lowHalves returns a register that starts with the low halves of o's 64-bit lanes.
func (a *assembler) lowHalves(o ir.Operand, scratch reg) reg {
	if l, ok := o.(ir.Lanes); ok {
		copy(l[4:8], l[8:])
		return a.vectorSource(l, scratch)
	}
	a.emit(two(xtn|lanes32, scratch, a.vectorSource(o, scratch)))
	return scratch
}

// selectLanes picks the instruction that overwrites the operand that d already is.
func (a *assembler) selectLanes(d, flags, set, unset reg) {
	switch d {
	case unset:
		a.emit(three(bit, d, set, flags))
	case set:
		a.emit(three(bif, d, unset, flags))
	default:
		a.copyVector(d, flags)
		a.emit(three(bsl, d, set, unset))
	}
}

func (a *assembler) floatWithMemory(op uint32, in *ir.Instr) {
	a.access(loadFloat, vecScratchY, in.Y.(ir.Mem))
	a.emit(three(op, vec(in.Dst), vec(in.X), vecScratchY))
}
