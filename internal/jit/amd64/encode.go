package amd64

import (
	"encoding/binary"
	"math/bits"

	"github.com/mach/mach/internal/jit/ir"
)

// reg is a hardware register number, general or vector.
type reg uint8

const (
	scratch    reg = 2 // RDX, which MULX reads implicitly
	vecScratch reg = 15
	noIndex    reg = 4 // RSP cannot be an index, so its number means none
)

// hardware maps IR registers to all but RDX, RSP and RBP. The trampoline has the
// same table.
var hardware = [ir.NumRegs + 1]reg{6, 12, 7, 13, 0, 1, 3, 8, 9, 10, 11, 14, 15}

// rm is what a ModRM byte can name: a register, memory, or a pooled constant.
type rm struct {
	kind        rmKind
	base, index reg
	scale       uint8
	disp        int32
	longDisp    bool
}

type rmKind uint8

const (
	inReg rmKind = iota
	inMemory
	inPool // disp is the offset in the constant pool
)

func direct(r reg) rm { return rm{base: r, index: noIndex} }

func memory(m ir.Mem) rm {
	operand := rm{kind: inMemory, base: hardware[m.Base], index: noIndex, disp: m.Disp}
	if m.Scale != 0 {
		operand.index, operand.scale = hardware[m.Index], uint8(bits.TrailingZeros8(m.Scale))
	}
	return operand
}

func fitsInt8(v int64) bool  { return v == int64(int8(v)) }
func fitsInt32(v int64) bool { return v == int64(int32(v)) }

func (a *assembler) bytes(b ...byte) { a.code = append(a.code, b...) }

// immediate appends the low size bytes of v.
func (a *assembler) immediate(v int64, size int) {
	a.code = binary.LittleEndian.AppendUint64(a.code, uint64(v))[:len(a.code)+size]
}

// legacy encodes an instruction with an optional REX prefix on operands of size
// bytes. An opcode above 0xFF has two bytes.
func (a *assembler) legacy(size int, opcode int, r reg, m rm) {
	if size == 2 {
		a.bytes(0x66)
	}
	rex := byte(r>>3<<2 | m.index>>3<<1 | m.base>>3)
	if size == 8 {
		rex |= 8
	}
	// Without REX, byte registers 4 to 7 would be AH to BH.
	if rex != 0 || size == 1 && (r >= 4 || m.kind == inReg && m.base >= 4) {
		a.bytes(0x40 | rex)
	}
	if opcode > 0xFF {
		a.bytes(byte(opcode >> 8))
	}
	a.bytes(byte(opcode))
	a.modRM(r, m)
}

// vexOp is an opcode with its VEX fields.
type vexOp struct {
	prefix, table, opcode byte
	w                     bool
}

// The values of vexOp.prefix and vexOp.table.
const (
	p66, pF3, pF2     = 1, 2, 3
	t0F, t0F38, t0F3A = 1, 2, 3
)

// vex encodes op r, v, m. An instruction without a v operand takes 0 for it.
func (a *assembler) vex(op vexOp, wide bool, r, v reg, m rm) {
	last := byte(^v&15)<<3 | op.prefix
	if wide {
		last |= 4
	}
	inverted := invertedExtensions(r, m)
	switch {
	case op.w:
		a.bytes(0xC4, inverted|op.table, 0x80|last)
	case op.table == t0F && inverted&0x60 == 0x60:
		a.bytes(0xC5, inverted&0x80|last)
	default:
		a.bytes(0xC4, inverted|op.table, last)
	}
	a.bytes(op.opcode)
	a.modRM(r, m)
}

// invertedExtensions returns the fourth bits of the register numbers, as VEX and EVEX have them.
func invertedExtensions(r reg, m rm) byte {
	return ^byte(r>>3<<7|m.index>>3<<6|m.base>>3<<5) & 0xE0
}

// modRM appends the operand bytes. A pooled constant's displacement counts from their
// end, so the caller must take the size of any immediate off it.
func (a *assembler) modRM(r reg, m rm) {
	field := byte(r&7) << 3
	switch m.kind {
	case inReg:
		a.bytes(0xC0 | field | byte(m.base&7))
		return
	case inPool:
		a.bytes(field | 5)
		a.refer(poolRef, int64(m.disp))
		return
	}
	mod, dispSize := byte(0x80), 4
	switch {
	case m.disp == 0 && m.base&7 != 5: // base 5 without a displacement means no base
		mod, dispSize = 0, 0
	case fitsInt8(int64(m.disp)) && !m.longDisp:
		mod, dispSize = 0x40, 1
	}
	if m.index != noIndex || m.base&7 == 4 {
		a.bytes(mod|field|4, m.scale<<6|byte(m.index&7)<<3|byte(m.base&7))
	} else {
		a.bytes(mod | field | byte(m.base&7))
	}
	a.immediate(int64(m.disp), dispSize)
}
