package kernel

import . "github.com/mach/mach/internal/jit/ir"

// floatWriter holds the registers for writing the float whose bits are in A.
type floatWriter struct {
	*Builder
	size    int
	c, q    Reg // the value is c * 2^q
	t, u, w Reg
	table   tableBase
	decline Label
}

func newFloatWriter(b *Builder, size int) *floatWriter {
	return &floatWriter{b, size, b.Temp(), b.Temp(), b.Temp(), b.Temp(), b.Temp(), loadTables(b), b.Cold(b.Fail)}
}

func (f *floatWriter) fractionBits() Imm {
	if f.size == 4 {
		return 23
	}
	return 52
}

// unpack sets c and q for a normal float, goes to zero for ±0 and declines the rest.
func (f *floatWriter) unpack(zero Label) {
	fraction := f.fractionBits()
	maxExponent := Imm(1)<<(Imm(8*f.size-1)-fraction) - 1
	f.Shr(f.q, A, fraction)
	f.And(f.q, f.q, maxExponent)
	f.Sub(f.q, f.q, Imm(1))
	f.If(f.q, AboveEq, maxExponent-1, f.Cold(func() {
		f.Shl(f.c, A, Imm(65-8*f.size))
		f.If(f.c, NE, Imm(0), f.decline)
		f.Jump(zero)
	}))
	f.Sub(f.q, f.q, maxExponent/2+fraction-1)
	f.And(f.c, A, Imm(1)<<fraction-1)
	f.Or(f.c, f.c, Imm(1)<<fraction)
}

// sign writes any minus sign. Nothing may decline after it.
func (f *floatWriter) sign() {
	f.Store(Byte(Cursor, 0), Imm('-'))
	f.Shr(A, A, Imm(8*f.size-1))
	f.Add(Cursor, Cursor, A)
}

// FormatFloat is a whole kernel, to be entered with Try. It writes the float of
// the given size whose bits are in A as ECMAScript does: the fewest digits that
// identify it, with an exponent below 1e-6 and from 1e21. It fails on subnormal
// and non-finite values and on some rare boundaries. formatUint is [FormatUint].
func FormatFloat(b *Builder, size int, formatUint Label) {
	defer b.Scope()()
	f := newFloatWriter(b, size)
	integer := b.Cold(func() {
		f.sign()
		b.Neg(f.q, f.q)
		b.Shr(A, f.c, f.q)
		b.Jump(formatUint)
	})
	f.unpack(integer)
	b.TrailingZeros(f.t, f.c)
	b.Neg(f.u, f.q)
	b.If(f.u, BelowEq, f.t, integer)

	point, leading, last := f.shortest()
	f.sign()
	f.normalize(point, leading, last)
	f.layOut(point, leading, last)
}

// shortest finds the digits as (10*leading + last) * 10^k. It scales the value so
// that the gap between floats is from 1 to 10. Then either the one multiple of ten
// that rounds to the value is the answer, or else the nearest integer is. This is
// Giulietti's Schubfach, with the single multiplication of Guo's yy_double.
func (f *floatWriter) shortest() (k, leading, last Reg) {
	const ten = 10 << 60 // the comparisons are in fixed point, with 60 fractional bits
	k, leading, last = f.q, f.c, f.w
	shift, fraction, halfGap := f.t, B, f.u

	f.Mov(shift, f.q)
	f.Mul(k, f.q, Imm(315653)) // log10(2) in 20 fractional bits
	f.Sar(k, k, Imm(20))
	f.Mul(f.u, k, Imm(-217707)) // log2(10) in 16 fractional bits
	f.Sar(f.u, f.u, Imm(16))
	f.Lea(shift, At(shift, 1).Plus(f.u, 1))
	f.Shl(f.c, f.c, shift)
	f.Mul(f.w, k, Imm(-2))
	f.Mov(halfGap, f.table.wide10(f.w))
	f.MulWide(f.w, f.w, f.c, f.table.wide10(f.w).Offset(8))
	f.MulWide(f.c, fraction, f.c, halfGap)
	f.Add(fraction, fraction, f.w)
	f.SetIf(f.w, fraction, Below, f.w)
	f.Add(last, f.c, f.w)
	f.Neg(shift, shift)
	f.Add(shift, shift, Imm(5))
	f.Shr(halfGap, halfGap, shift)
	f.MulWide(leading, leading, last, Bits(1<<64/10+1))
	subtractProduct(f.Builder, last, leading, 10, f.t)

	// Each quantity is at most two units short, so anything closer than that to a
	// boundary is declined.
	aboveTens, spare := f.t, Reg(f.table)
	f.Shl(aboveTens, last, Imm(60))
	f.Shr(spare, fraction, Imm(4))
	f.Or(aboveTens, aboveTens, spare)
	f.Shl(spare, A, 64-f.fractionBits())
	f.Rarely(spare, EQ, Imm(0), func() {
		// Below a power of two the gap is half as wide, which only an exact hit can ignore.
		f.If(aboveTens, NE, Imm(0), f.decline)
	})
	f.Add(spare, fraction, Bits(1<<63+2))
	f.Rarely(spare, BelowEq, Imm(2), func() {
		// Up to 10^27 the product is exact, so this is a true tie and rounds to even.
		f.If(spare, NE, Imm(2), f.decline)
		f.Neg(spare, k)
		f.If(spare, Above, Imm(27), f.decline)
		f.Shl(fraction, last, Imm(63))
	})
	f.Shr(fraction, fraction, Imm(63))
	f.Add(last, last, fraction)

	f.Sub(spare, aboveTens, halfGap)
	f.Add(spare, spare, Imm(1))
	f.If(spare, BelowEq, Imm(2), f.decline)
	f.MovIf(last, Imm(0), aboveTens, Below, halfGap)
	f.Add(aboveTens, aboveTens, halfGap)
	f.Mov(halfGap, Bits(ten))
	f.Sub(spare, halfGap, aboveTens)
	f.If(spare, BelowEq, Imm(2), f.decline)
	f.SetIf(spare, aboveTens, Above, halfGap)
	f.Add(leading, leading, spare)
	f.Sub(spare, spare, Imm(1))
	f.And(last, last, spare)
	loadTablesInto(f.Builder, spare)
	return k, leading, last
}

// normalize gives leading exactly 16 digits, and turns k into the number of digits
// before the decimal point.
func (f *floatWriter) normalize(k, leading, last Reg) {
	takeDigit := func() {
		f.Lea(f.t, At(leading, 0).Plus(leading, 4))
		f.Lea(f.t, At(last, 0).Plus(f.t, 2))
		f.SetIf(f.u, leading, AboveEq, Imm(1e15))
		f.MovIf(leading, f.t, f.u, EQ, Imm(0))
		f.Mul(last, last, f.u)
		f.Add(k, k, f.u)
	}
	if f.size == 8 {
		takeDigit()
		f.Add(k, k, Imm(16))
		return
	}
	f.Mul(leading, leading, Imm(10))
	f.Add(leading, leading, last)
	f.Mul(leading, leading, Imm(1e7))
	f.Mov(last, Imm(0))
	takeDigit()
	takeDigit()
	f.Add(k, k, Imm(7))
}

// layOut writes the 17 digits without their trailing zeros.
func (f *floatWriter) layOut(point, leading, last Reg) {
	digits, rest := f.Vec16(), f.Vec16()
	count := f.c
	sixteenDigits(f.Builder, digits, leading, f.t, f.u)
	f.VGreater(rest, digits, Splat(0))
	f.VMask(count, rest)
	f.VOr(digits, digits, Splat('0'))
	f.LeadingZeros(count, count)
	f.Xor(count, count, Imm(63))
	f.Add(count, count, Imm(1))
	f.MovIf(count, Imm(17), last, NE, Imm(0))
	f.Or(last, last, Imm('0'))
	all := func() {
		f.VStore(At(Cursor, 0), digits)
		f.Store(Byte(Cursor, 16), last)
	}
	withPoint := func(at Reg) {
		f.VStore(At(Cursor, 0), digits)
		f.VShuffle(rest, digits, f.table.dropFirst(at))
		f.VStore(At(Cursor, 1).Plus(at, 1), rest)
		f.Store(Byte(Cursor, 17), last)
		f.Store(Byte(Cursor, 0).Plus(at, 1), Imm('.'))
		f.Add(f.t, count, Imm(1))
		f.MovIf(f.t, at, count, BelowEq, at)
		f.Add(Cursor, Cursor, f.t)
	}

	f.Sub(f.t, point, Imm(1))
	f.When(f.t, Below, Imm(16), func() {
		withPoint(point)
		f.Succeed()
	})
	f.Neg(f.t, point)
	f.When(f.t, Below, Imm(6), func() {
		f.StoreText(At(Cursor, 0), "0.00000")
		f.Lea(Cursor, At(Cursor, 2).Plus(f.t, 1))
		all()
		f.Add(Cursor, Cursor, count)
		f.Succeed()
	})
	f.When(point, BelowEq, Imm(21), func() {
		all()
		f.StoreText(At(Cursor, 17), "0000")
		f.Add(Cursor, Cursor, point)
		f.Succeed()
	})
	f.Mov(f.u, Imm(1))
	withPoint(f.u)
	f.StoreText(At(Cursor, 0), "e+")
	f.Sub(point, point, Imm(1))
	f.When(point, LT, Imm(0), func() {
		f.StoreText(At(Cursor, 0), "e-")
		f.Neg(point, point)
	})
	f.Add(Cursor, Cursor, Imm(2))
	leadingGroup(f.Builder, f.table, point, f.t)
	f.Succeed()
}

// MaxFixedDecimals is the most decimals that [FormatFixed] takes.
const MaxFixedDecimals = 15

// FormatFixed is a whole kernel, to be entered with Try. It writes the float of
// the given size whose bits are in A with B decimals, rounding its exact value half
// to even. It fails on subnormal and non-finite values and past 16 digits.
func FormatFixed(b *Builder, size int) {
	defer b.Scope()()
	f := newFloatWriter(b, size)
	hi, lo, shift, rounded := f.u, f.w, f.q, b.Label()
	f.unpack(rounded)
	if size == 4 {
		b.Shl(f.c, f.c, Imm(29))
		b.Sub(f.q, f.q, Imm(29))
	}
	b.If(f.q, GE, Imm(0), f.decline)
	b.Neg(shift, f.q)
	b.MulWide(hi, lo, f.c, f.table.pow10(B))
	b.When(shift, Above, Imm(63), func() {
		// Drop 56 bits, remembering in the lowest whether any was set.
		b.Shl(f.t, lo, Imm(8))
		b.SetIf(f.t, f.t, NE, Imm(0))
		b.Shr(lo, lo, Imm(56))
		b.Or(lo, lo, f.t)
		b.Shl(hi, hi, Imm(8))
		b.Or(lo, lo, hi)
		b.Mov(hi, Imm(0))
		b.Sub(shift, shift, Imm(56))
		b.MovIf(shift, Imm(63), shift, Above, Imm(63))
	})
	b.Shr(f.t, hi, shift)
	b.If(f.t, NE, Imm(0), f.decline)
	b.Shr(f.c, lo, shift)
	b.Neg(shift, shift)
	b.Shl(hi, hi, shift)
	b.Or(f.c, f.c, hi)
	b.If(f.c, AboveEq, Imm(1e16-1), f.decline)
	b.Shl(lo, lo, shift)
	b.And(f.t, f.c, Imm(1))
	b.Or(lo, lo, f.t)
	b.SetIf(f.t, lo, Above, Bits(1<<63))
	b.Add(f.c, f.c, f.t)

	b.Bind(rounded)
	f.sign()
	digits, part := b.Vec16(), b.Vec16()
	point, first := f.q, f.w
	sixteenDigits(b, digits, f.c, f.t, f.u)
	b.VGreater(part, digits, Splat(0))
	b.VFirst(first, part)
	b.VOr(digits, digits, Splat('0'))
	b.Mov(point, Imm(16))
	b.Sub(point, point, B)
	b.Sub(f.t, point, Imm(1))
	b.MovIf(first, f.t, first, Above, f.t)
	b.VShuffle(part, digits, f.table.dropFirst(first))
	b.VStore(At(Cursor, 0), part)
	b.Add(Cursor, Cursor, point)
	b.Sub(Cursor, Cursor, first)
	b.When(B, NE, Imm(0), func() {
		b.Store(Byte(Cursor, 0), Imm('.'))
		b.VShuffle(part, digits, f.table.dropFirst(point))
		b.VStore(At(Cursor, 1), part)
		b.Lea(Cursor, At(Cursor, 1).Plus(B, 1))
	})
	b.Succeed()
}
