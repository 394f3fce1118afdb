// Package kernel emits the conversions that formats share: decimal numbers, times,
// base64 and UTF-8. Each is written once in the IR, for every back end.
//
// A kernel handles the common case exactly and declines the rest by jumping to a
// label, with Cursor unchanged. Unless it says otherwise it may read or write up to
// [Reach] bytes from Cursor, and overwrites A, B and all free temporaries.
package kernel

import (
	"math/bits"
	"sync"
	"unsafe"

	. "github.com/mach/mach/internal/jit/ir"
)

// Reach bounds how far past Cursor a kernel for one scalar reads or writes.
const Reach = 64

// The powers of ten for which the tables have 128-bit significands.
const minPower, maxPower = -342, 324

type tableSet struct {
	// slide, read at 16+n, is the shuffle that drops the first n lanes, and read
	// at n, the one that moves the first n lanes to the end.
	slide [64]byte
	// steps, read at 32-n, flags the lanes from n on.
	steps    [80]byte
	pow10    [20]uint64
	float10  [23]float64
	monthEnd [16]byte
	// triples has three digits, and in the fourth byte how many lead with zero.
	triples [1000][4]byte
	// wide10 has the leading 128 bits of each power, rounded down: high word first.
	wide10 [maxPower - minPower + 1][2]uint64
}

var (
	tables     tableSet
	fillTables = sync.OnceFunc(tables.fill)
)

func (t *tableSet) fill() {
	for i := range t.slide {
		t.slide[i] = 0x80
		if 16 <= i && i < 32 {
			t.slide[i] = byte(i - 16)
		}
	}
	for i := 32; i < len(t.steps); i++ {
		t.steps[i] = 0xFF
	}
	t.pow10[0], t.float10[0] = 1, 1
	for i := 1; i < len(t.pow10); i++ {
		t.pow10[i] = 10 * t.pow10[i-1]
	}
	for i := 1; i < len(t.float10); i++ {
		t.float10[i] = 10 * t.float10[i-1]
	}
	t.monthEnd = [16]byte{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	for i := range t.triples {
		t.triples[i] = [4]byte{'0' + byte(i/100), '0' + byte(i/10%10), '0' + byte(i%10), 0}
		if i < 10 {
			t.triples[i][3] = 2
		} else if i < 100 {
			t.triples[i][3] = 1
		}
	}
	t.fillPowers()
}

// fillPowers works on integers of 1024 bits, high word first. Powers of two do not
// change a significand, so it needs only 5^n, which is exact, and 2^1023/5^n, which
// repeated division rounds down correctly and leaves with over 200 bits.
func (t *tableSet) fillPowers() {
	leading := func(n *[18]uint64) [2]uint64 {
		i := 0
		for n[i] == 0 {
			i++
		}
		shift := bits.LeadingZeros64(n[i])
		return [2]uint64{n[i]<<shift | n[i+1]>>(64-shift), n[i+1]<<shift | n[i+2]>>(64-shift)}
	}
	up := [18]uint64{15: 1}
	for p := 0; p <= maxPower; p++ {
		t.wide10[p-minPower] = leading(&up)
		var carry uint64
		for i := 15; i >= 0; i-- {
			hi, lo := bits.Mul64(up[i], 5)
			var overflow uint64
			up[i], overflow = bits.Add64(lo, carry, 0)
			carry = hi + overflow
		}
	}
	down := [18]uint64{0: 1 << 63}
	for p := -1; p >= minPower; p-- {
		var rest uint64
		for i := range 16 {
			down[i], rest = bits.Div64(rest, down[i], 5)
		}
		t.wide10[p-minPower] = leading(&down)
	}
}

// tableBase is a register that holds the address of the tables.
type tableBase Reg

func loadTables(b *Builder) tableBase { return loadTablesInto(b, b.Temp()) }

func loadTablesInto(b *Builder, r Reg) tableBase {
	fillTables()
	b.Mov(r, Addr(&tables))
	return tableBase(r)
}

func (t tableBase) at(offset uintptr, index Reg, scale uint8) Mem {
	return At(Reg(t), offset).Plus(index, scale)
}

// rightAlign is the shuffle that moves the first n lanes to the end and clears the rest.
func (t tableBase) rightAlign(n Reg) Mem { return t.at(unsafe.Offsetof(tables.slide), n, 1) }

// dropFirst is the shuffle that removes the first n lanes.
func (t tableBase) dropFirst(n Reg) Mem { return t.rightAlign(n).Offset(16) }

// lastLanes flags the last n of 16 lanes, for n from -16 to 48.
func (t tableBase) lastLanes(n Reg) Mem { return t.at(unsafe.Offsetof(tables.steps)+16, n, 1) }

// lanesFrom flags the lanes from n on, given -n for n up to 32.
func (t tableBase) lanesFrom(minusN Reg) Mem { return t.lastLanes(minusN).Offset(16) }

func (t tableBase) pow10(n Reg) Mem   { return t.at(unsafe.Offsetof(tables.pow10), n, 8) }
func (t tableBase) float10(n Reg) Mem { return t.at(unsafe.Offsetof(tables.float10), n, 8) }
func (t tableBase) triple(n Reg) Mem  { return t.at(unsafe.Offsetof(tables.triples), n, 4).Sized(4) }

// wide10 is the high word of 10^p, given 2p. The low word follows it.
func (t tableBase) wide10(twiceP Reg) Mem {
	return t.at(unsafe.Offsetof(tables.wide10)+-minPower*16, twiceP, 8)
}

// divide sets d to x/divisor for an x of at most xBits bits, from 1 to 31.
func divide(b *Builder, d, x Reg, divisor uint64, xBits int) {
	shift := xBits + bits.Len64(divisor-1)
	b.Mul(d, x, Bits(1<<shift/divisor+1))
	b.Shr(d, d, Imm(shift))
}

// divideWide sets d to x/divisor for an x below 2^63.
func divideWide(b *Builder, d, x Reg, divisor uint64) {
	shift := bits.Len64(divisor-1) - 1
	reciprocal, _ := bits.Div64(1<<shift, 0, divisor)
	b.MulWide(d, d, x, Bits(reciprocal+1))
	b.Shr(d, d, Imm(shift))
}

// subtractProduct takes q*factor from x, using t.
func subtractProduct(b *Builder, x, q Reg, factor Imm, t Reg) {
	b.Mul(t, q, factor)
	b.Sub(x, x, t)
}
