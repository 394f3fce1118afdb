package arm64

import (
	"math/bits"

	"github.com/mach/mach/internal/jit/ir"
)

// accessKind is a load or store of one size.
type accessKind struct {
	unscaled uint32 // LDUR or STUR, from which the other address modes follow
	pair     uint32 // LDP or STP, if there is one
	log2Size int
}

const loadBit = 1 << 22

var (
	load64      = accessKind{0xF8400000, 0xA9400000, 3}
	store64     = accessKind{0xF8000000, 0xA9000000, 3}
	prefetch    = accessKind{0xF8800000, 0, 3}
	loadFloat   = accessKind{0xFC400000, 0, 3}
	loadVector  = accessKind{0x3CC00000, 0xAD400000, 4}
	storeVector = accessKind{0x3C800000, 0xAD000000, 4}
)

func storeOf(m ir.Mem) accessKind {
	if m.Size == 8 {
		return store64
	}
	log2Size := bits.TrailingZeros8(m.Size)
	return accessKind{0x38000000 | uint32(log2Size)<<30, 0, log2Size}
}

func loadOf(m ir.Mem) accessKind {
	kind := storeOf(m)
	switch {
	case m.Size == 8:
		return load64
	case m.Signed:
		kind.unscaled |= 2 * loadBit
	default:
		kind.unscaled |= loadBit
	}
	return kind
}

func (k accessKind) aligned(disp int64) bool { return disp&(1<<k.log2Size-1) == 0 }

func (k accessKind) scales(disp int64) bool {
	return k.aligned(disp) && 0 <= disp && disp>>k.log2Size < 1<<12
}

func (k accessKind) scaled(r, base reg, disp int64) uint32 {
	return two(k.unscaled|1<<24, r, base) | field(disp>>k.log2Size, 12, 10)
}

func (k accessKind) indexed(r, base, index reg, scaled bool) uint32 {
	word := three(k.unscaled|0x206800, r, base, index)
	if scaled {
		word |= 1 << 12
	}
	return word
}

// access is a load or store at base+disp.
type access struct {
	accessKind
	r, base reg
	disp    int64
}

// access moves r to or from m. It keeps the flags, scratchX and scratchY.
func (a *assembler) access(k accessKind, r reg, m ir.Mem) {
	base, disp := reg(m.Base), int64(m.Disp)
	if m.Scale != 0 {
		shift := bits.TrailingZeros8(m.Scale)
		if disp == 0 && (shift == 0 || shift == k.log2Size) {
			a.emit(k.indexed(r, base, reg(m.Index), shift != 0))
			return
		}
		a.emit(shifted(addReg, addressScratch, base, reg(m.Index), shift))
		base = addressScratch
	}
	if !k.scales(disp) && !fitsSigned(disp, 9) {
		near := disp & 0xFFF
		if !k.scales(near) && !fitsSigned(near, 9) {
			near = 0
		}
		a.addNumber(addressScratch, base, disp-near, farScratch)
		base, disp = addressScratch, near
	}
	next := access{k, r, base, disp}
	if word, ok := a.previous.pairWith(next); ok {
		a.words = a.words[:len(a.words)-1]
		a.emit(word)
		return
	}
	if k.scales(disp) {
		a.emit(k.scaled(r, base, disp))
	} else {
		a.emit(two(k.unscaled, r, base) | field(disp, 9, 12))
	}
	a.previous = next
}

// pairWith returns the one instruction that does what first and then second do.
// Each aligned word of a pair is still written whole, as the collector requires.
func (first access) pairWith(second access) (word uint32, ok bool) {
	if first.pair == 0 || first.accessKind != second.accessKind || first.base != second.base {
		return 0, false
	}
	if first.pair&loadBit != 0 && first.r == second.r || first.accessKind == load64 && first.r == first.base {
		return 0, false
	}
	low, high := first, second
	if low.disp > high.disp {
		low, high = high, low
	}
	slot := low.disp >> low.log2Size
	ok = high.disp-low.disp == 1<<low.log2Size && low.aligned(low.disp) && fitsSigned(slot, 7)
	return two(low.pair, low.r, low.base) | uint32(high.r)<<10 | field(slot, 7, 15), ok
}

// lea sets d to the address of m.
func (a *assembler) lea(d reg, m ir.Mem) {
	base := reg(m.Base)
	if m.Scale != 0 {
		a.emit(shifted(addReg, d, base, reg(m.Index), bits.TrailingZeros8(m.Scale)))
		base = d
	}
	a.addNumber(d, base, int64(m.Disp), farScratch)
}

func (a *assembler) store(m ir.Mem, x ir.Operand) {
	if n, ok := x.(ir.Imm); ok {
		x = truncate(n, m)
	}
	a.access(storeOf(m), a.sourceOrZero(x, scratchX), m)
}

// truncate returns as much of n as m holds.
func truncate(n ir.Imm, m ir.Mem) ir.Imm { return ir.Bits(uint64(n) & (1<<(8*m.Size) - 1)) }

func (a *assembler) storeText(m ir.Mem, text string) {
	for ; len(text) > 8; m = m.Offset(Width) {
		var l ir.Lanes
		text = text[copy(l[:], text):]
		a.moveLanes(vecScratchX, l)
		a.access(storeVector, vecScratchX, m)
	}
	if text != "" {
		a.store(m.Sized(1<<bits.Len(uint(len(text)-1))), ir.Text(text))
	}
}
