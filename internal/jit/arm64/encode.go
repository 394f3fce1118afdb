package arm64

import (
	"math/bits"

	"github.com/mach/mach/internal/jit/ir"
)

// reg is a hardware register number, general or vector.
type reg uint32

// IR registers have their own numbers, X0 to X12, as the trampoline knows. X18
// belongs to the platform, and X28 and X29 to Go.
const (
	farScratch     reg = 14 // within one reference or displacement
	addressScratch reg = 15
	scratchX       reg = 16 // for an operation's first operand, and an exit's reason
	scratchY       reg = 17
	exitAddress    reg = 19 // the trampoline's return address, which a call would take from X30
	link           reg = 30
	zero           reg = 31 // but the stack pointer as a base, or beside an immediate in ADD or SUB
)

// Instructions on 64 bits, with all their operand fields zero.
const (
	addImm, subImm   = 0x91000000, 0xD1000000
	addReg, subReg   = 0x8B000000, 0xCB000000
	setFlags         = 1 << 29 // in ADD and SUB
	andReg, orrReg   = 0x8A000000, 0xAA000000
	eorReg, andsReg  = 0xCA000000, 0xEA000000
	bicReg           = 0x8A200000
	opcodeBits       = 0xE0000000 // what a logical instruction shares with its immediate form
	logicalImm       = 0x12000000
	movn, movz, movk = 0x92800000, 0xD2800000, 0xF2800000
	mul, umulh       = 0x9B007C00, 0x9BC07C00
	lslv, lsrv, asrv = 0x9AC02000, 0x9AC02400, 0x9AC02800
	ubfm, sbfm       = 0xD3400000, 0x93400000
	rbit, rev, clz   = 0xDAC00000, 0xDAC00C00, 0xDAC01000
	csel, csinc      = 0x9A800000, 0x9A800400
	adr, adrp        = 0x10000000, 0x90000000

	literalNumber, literalVector = 0x58000000, 0x9C000000

	branch, branchLink = 0x14000000, 0x94000000
	branchIf           = 0x54000000
	cbz, tbz           = 0xB4000000, 0x36000000
	nonZero            = 1 << 24 // makes CBNZ and TBNZ
	br, blr, ret       = 0xD61F0000, 0xD63F0000, 0xD65F0000
	nop                = 0xD503201F
)

func gpr(o ir.Operand) reg { return reg(o.(ir.Reg)) }

func two(op uint32, d, n reg) uint32 { return op | uint32(n<<5|d) }

func three(op uint32, d, n, m reg) uint32 { return two(op, d, n) | uint32(m<<16) }

// shifted encodes op d, n, m<<shift.
func shifted(op uint32, d, n, m reg, shift int) uint32 { return three(op, d, n, m) | uint32(shift)<<10 }

// indirect returns the form of B or BL that takes its target from a register.
func indirect(op uint32, target reg) uint32 {
	if op == branchLink {
		return two(blr, 0, target)
	}
	return two(br, 0, target)
}

// addImmediate returns the ADD or SUB that adds n, without its registers, if one can.
func addImmediate(n int64) (op uint32, ok bool) {
	op = addImm
	if n < 0 {
		op, n = subImm, -n
	}
	switch {
	case n&^0xFFF == 0:
		return op | field(n, 12, 10), true
	case n&^0xFFF000 == 0:
		return op | 1<<22 | field(n>>12, 12, 10), true
	}
	return 0, false
}

// bitmask returns the fields that spell n in a logical instruction. They can if n
// repeats an element of 2 to 64 bits that is a rotated run of ones.
func bitmask(n uint64) (fields uint32, ok bool) {
	if n == 0 || ^n == 0 {
		return 0, false
	}
	start := bits.TrailingZeros64(n &^ bits.RotateLeft64(n, 1))
	upright := bits.RotateLeft64(n, -start)
	ones := bits.TrailingZeros64(^upright)
	size := ones + bits.LeadingZeros64(upright)
	if bits.RotateLeft64(n, size) != n {
		return 0, false
	}
	return uint32(size>>6<<22 | -start&(size-1)<<16 | (-2*size|(ones-1))&63<<10), true
}

// moveNumber keeps the flags. It takes at most two instructions: a longer chain
// of MOVK would cost more time and space than a load from the pool.
func (a *assembler) moveNumber(d reg, n uint64) {
	parts := func(n uint64) (count int) {
		for ; n != 0; n >>= 16 {
			count += int(min(n&0xFFFF, 1))
		}
		return count
	}
	op, differing := uint32(movz), n
	if parts(^n) < parts(n) {
		op, differing = movn, ^n
	}
	mask, isMask := bitmask(n)
	switch count := parts(differing); {
	case count > 1 && isMask:
		a.emit(two(orrReg&opcodeBits|logicalImm, d, zero) | mask)
	case count > 2:
		a.refer(reference{literal, inPool, literalNumber | uint32(d), a.pooledNumber(n)})
	default:
		part := func(op uint32, from uint64, shift int) {
			a.emit(op | uint32(shift/16<<21) | field(int64(from>>shift), 16, 5) | uint32(d))
		}
		part(op, differing, bits.TrailingZeros64(differing)&48)
		if count == 2 {
			part(movk, n, (bits.Len64(differing)-1)&48)
		}
	}
}

// addNumber sets d to x + n. It may overwrite spare, which must not be x.
func (a *assembler) addNumber(d, x reg, n int64, spare reg) {
	op, single := addImmediate(n)
	switch {
	case n == 0 && d == x:
	case single:
		a.emit(two(op, d, x))
	case -1<<24 < n && n < 1<<24:
		a.addNumber(d, x, n-n%(1<<12), spare)
		a.addNumber(d, d, n%(1<<12), spare)
	default:
		a.moveNumber(spare, uint64(n))
		a.emit(three(addReg, d, x, spare))
	}
}
