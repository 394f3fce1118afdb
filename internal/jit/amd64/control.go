package amd64

import "github.com/mach/mach/internal/jit/ir"

const (
	carrySet = 0x2
	ret      = 0xC3
	// nearRange is well inside the reach of a 32-bit displacement from any
	// place in one program.
	nearRange = 1 << 30
)

var conditionCodes = [...]byte{
	ir.EQ: 0x4, ir.NE: 0x5, ir.LT: 0xC, ir.GE: 0xD, ir.GT: 0xF, ir.LE: 0xE,
	ir.Below: 0x2, ir.AboveEq: 0x3, ir.Above: 0x7, ir.BelowEq: 0x6, ir.AnyBits: 0x5, ir.NoBits: 0x4,
}

// control lowers in if it is a control operation.
func (a *assembler) control(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpNote, ir.OpFunc:
	case ir.OpBind:
		a.labels[in.Dst.(ir.Label)] = a.here()
	case ir.OpJump:
		if _, ok := in.Dst.(ir.Label); ok {
			a.branch(always, in.Dst)
		} else {
			a.transfer(0xE9, 4, in.Dst)
		}
	case ir.OpIf:
		a.branch(a.compare(in), in.Dst)
	case ir.OpCall:
		a.transfer(0xE8, 2, in.Dst)
	case ir.OpTry:
		a.transfer(0xE8, 2, in.Dst)
		a.branch(carrySet, in.X)
	case ir.OpReturn:
		a.bytes(ret)
	case ir.OpSucceed:
		a.bytes(0xF8, ret) // CLC
	case ir.OpFail:
		a.bytes(0xF9, ret) // STC
	case ir.OpExit:
		a.move(scratch, in.X)
		a.bytes(ret)
	default:
		return false
	}
	return true
}

// transfer jumps or calls, given the direct opcode and the extension of the indirect one.
func (a *assembler) transfer(opcode byte, extension reg, target ir.Operand) {
	switch t := target.(type) {
	case ir.Label:
		a.bytes(opcode)
		a.refer(labelRef, int64(t))
		return
	case ir.Imm:
		if distance := int64(t) - int64(a.origin); -nearRange < distance && distance < nearRange {
			a.bytes(opcode)
			a.refer(addressRef, int64(t))
			return
		}
	}
	a.legacy(4, 0xFF, extension, a.source(target))
}

// compare sets the flags from in.X and in.Y and returns the code of in.Cond.
func (a *assembler) compare(in *ir.Instr) byte {
	size, test := 8, in.Cond == ir.AnyBits || in.Cond == ir.NoBits
	if m, ok := in.X.(ir.Mem); ok {
		size = int(m.Size)
	}
	x := a.source(in.X)
	y, isImm := in.Y.(ir.Imm)
	// Narrow operands compare as bit patterns, so sign extension is free to shorten them.
	value := int64(y) << (64 - 8*size) >> (64 - 8*size)
	opcode := 0x3B // CMP r, r/m
	if test {
		opcode = 0x85
	}
	switch {
	case !isImm:
		a.legacy(8, opcode, x.base, a.source(in.Y))
	case !fitsInt32(value):
		a.move(scratch, y)
		a.legacy(8, opcode&^2, scratch, x) // CMP r/m, r
	case test && (size == 1 || 0 <= value && value < 0x80):
		a.legacy(1, 0xF6, 0, x)
		a.immediate(value, 1)
	case test:
		a.legacy(size, 0xF7, 0, x)
		a.immediate(value, min(size, 4))
	case value == 0 && x.kind == inReg:
		a.legacy(8, 0x85, x.base, x)
	case size == 1:
		a.legacy(4, 0x80, aluCmp, x)
		a.immediate(value, 1)
	default:
		a.aluImm(size, aluCmp, x, value)
	}
	return conditionCodes[in.Cond]
}
