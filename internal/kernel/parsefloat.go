package kernel

import . "github.com/mach/mach/internal/jit/ir"

// ParseFloat is a whole kernel, to be entered with Try. It reads a number in JSON's
// grammar at Cursor and leaves the bits of the nearest float of the given size in A.
// It fails on results that are subnormal or near overflow, and where 19 digits and
// 128 bits cannot decide the rounding.
func ParseFloat(b *Builder, size int) {
	defer b.Scope()()
	p := floatParser{Builder: b, decline: b.Cold(b.Fail), done: b.Label()}
	p.length, p.fraction, p.digits, p.start, p.t = b.Temp(), b.Temp(), b.Temp(), b.Temp(), b.Temp()
	p.table = loadTables(b)
	p.scan()

	general, long := b.Label(), b.Label()
	b.If(p.digits, Above, Imm(15), long)
	p.shortSignificand()
	b.Mov(p.t, Byte(Cursor, 0).Plus(p.length, 1))
	IfExponent(b, p.t, general)
	// Both operands are exact, so the one rounding of the division is the right one.
	f := b.Vec16()
	b.FFromInt(f, A)
	b.FDiv(f, f, p.table.float10(p.fraction))
	b.VToReg(A, f, 0)
	b.Bind(p.done)
	p.finish(size)

	b.Bind(long)
	p.longSignificand(b.Cold(func() {
		p.truncate()
		p.scale(true)
		b.Jump(p.done)
	}))
	b.Bind(general)
	p.scale(false)
	p.finish(size)
}

// scale applies the point and any exponent to the significand in A.
func (p *floatParser) scale(truncated bool) {
	exponent, converted := p.fraction, p.Label()
	p.Neg(exponent, p.fraction)
	p.Mov(p.t, Byte(Cursor, 0).Plus(p.length, 1))
	IfExponent(p.Builder, p.t, p.Cold(func() { p.addExponent(exponent, converted) }))
	p.Bind(converted)
	p.eiselLemire(exponent, truncated)
}

// truncate sets A to the first 19 digits, which must include all before the point
// and must not start with zeros, so that what is left out changes little.
func (p *floatParser) truncate() {
	const kept = 19
	p.If(p.length, AboveEq, Imm(32), p.decline) // the number may go on beyond what was measured
	p.When(Byte(p.start, 0), EQ, Imm('0'), func() {
		// Passing one zero of "0.1" leaves a point in front, and gather expects that.
		p.Add(p.start, p.start, Imm(1))
		p.Sub(p.digits, p.digits, Imm(1))
	})
	p.Sub(p.t, p.digits, Imm(kept))
	p.Sub(p.fraction, p.fraction, p.t)
	p.If(p.fraction, LT, Imm(0), p.decline)
	p.Mov(p.digits, Imm(kept))
	p.longSignificand(p.decline)
	p.If(A, Below, Imm(1e17), p.decline)
}

type floatParser struct {
	*Builder
	length, fraction Reg // the bytes of the number so far, and the digits after its point
	digits, start    Reg // the count of all digits, and the address of the first
	t                Reg
	table            tableBase
	decline, done    Label
}

// scan checks the grammar up to any exponent and measures the parts.
func (p *floatParser) scan() {
	mask, sign := A, B
	NonDigitMask(p.Builder, mask, At(Cursor, 0), p.t)
	p.SetIf(sign, Byte(Cursor, 0), EQ, Imm('-'))
	p.Add(p.start, Cursor, sign)
	p.Xor(mask, mask, sign)
	p.If(mask, EQ, Imm(0), p.decline)
	p.TrailingZeros(p.length, mask)
	p.Sub(p.digits, p.length, sign)
	p.If(p.digits, LE, Imm(0), p.decline) // less if a byte after the end of the input has just become a sign
	RefuseLeadingZero(p.Builder, At(p.start, 0), p.t, p.decline)
	p.Mov(p.fraction, Imm(0))
	p.When(Byte(Cursor, 0).Plus(p.length, 1), EQ, Imm('.'), func() {
		p.Add(p.t, p.length, Imm(1))
		p.ClearLowest(mask, mask)
		p.TrailingZeros(p.length, mask)
		p.Sub(p.fraction, p.length, p.t)
		p.If(p.fraction, EQ, Imm(0), p.decline)
		p.Add(p.digits, p.digits, p.fraction)
	})
}

// gather moves n digit values from start to the end of v. Those that afterPoint
// flags come from one byte further on, which leaves the point out.
func (p *floatParser) gather(v Vec, n, afterPoint Mem) {
	defer p.Scope()()
	index := p.Vec16()
	p.VMov(index, n)
	p.VSub(index, index, afterPoint)
	p.VMov(v, At(p.start, 0))
	p.VSub(v, v, Splat('0'))
	p.VShuffle(v, v, index)
}

// shortSignificand sets A to at most 15 digits.
func (p *floatParser) shortSignificand() {
	v := p.Vec16()
	p.gather(v, p.table.rightAlign(p.digits), p.table.lastLanes(p.fraction))
	digitsValue(p.Builder, A, v, p.t)
}

// longSignificand sets A to the last 16 digits and the up to 8 before them.
func (p *floatParser) longSignificand(tooLong Label) {
	head, tail, shifted, afterPoint := p.Vec16(), p.Vec16(), p.Vec16(), p.Vec16()
	p.If(p.digits, Above, Imm(24), tooLong)
	p.VMov(tail, At(p.start, -16).Plus(p.digits, 1))
	p.VMov(shifted, At(p.start, -15).Plus(p.digits, 1))
	p.VMov(afterPoint, p.table.lastLanes(p.fraction))
	p.VSelect(tail, afterPoint, shifted, tail)
	p.VSub(tail, tail, Splat('0'))
	p.gather(head, p.table.rightAlign(p.digits).Offset(-16), p.table.lastLanes(p.fraction).Offset(-16))
	foldQuads(p.Builder, tail)
	foldQuads(p.Builder, head)
	foldOctets(p.Builder, tail, head)
	joinOctets(p.Builder, A, tail, p.t)
	p.VToReg(p.t, tail, 1)
	p.Shr(p.t, p.t, Imm(32))
	p.If(p.t, Above, Imm(1843), tooLong) // 2^64 is 1844.67e16
	p.Mul(p.t, p.t, Imm(1e16))
	p.Add(A, A, p.t)
}

// addExponent reads "e-12" and the like. It converts by itself where both the
// significand and the power of ten are exact floats, and else goes to inexact.
func (p *floatParser) addExponent(exponent Reg, inexact Label) {
	value, sign := p.digits, p.start
	p.Add(p.length, p.length, Imm(1))
	p.Mov(sign, Byte(Cursor, 0).Plus(p.length, 1))
	for _, c := range "+-" {
		p.SetIf(p.t, sign, EQ, Imm(c))
		p.Add(p.length, p.length, p.t)
	}
	nextDigit := func(none Label) {
		p.Mov(p.t, Byte(Cursor, 0).Plus(p.length, 1))
		p.Sub(p.t, p.t, Imm('0'))
		p.If(p.t, Above, Imm(9), none)
		p.Add(p.length, p.length, Imm(1))
	}
	nextDigit(p.decline)
	p.Mov(value, p.t)
	more, end := p.Here(), p.Label()
	nextDigit(end)
	p.If(p.length, Above, Imm(34), p.decline)
	p.Mul(value, value, Imm(10))
	p.Add(value, value, p.t)
	p.If(value, Below, Imm(1000), more)
	p.Jump(p.decline)

	p.Bind(end)
	p.When(sign, EQ, Imm('-'), func() { p.Neg(value, value) })
	p.Add(exponent, exponent, value)
	p.If(exponent, LT, Imm(minPower), p.decline)
	p.If(exponent, GT, Imm(maxPower), p.decline)
	p.If(A, AboveEq, Imm(1<<53), inexact)
	p.Add(p.t, exponent, Imm(22))
	p.If(p.t, Above, Imm(44), inexact)
	f := p.Vec16()
	p.FFromInt(f, A)
	p.When(exponent, LT, Imm(0), func() {
		p.Neg(p.t, exponent)
		p.FDiv(f, f, p.table.float10(p.t))
	})
	p.When(exponent, GT, Imm(0), func() { p.FMul(f, f, p.table.float10(exponent)) })
	p.VToReg(A, f, 0)
	p.Jump(p.done)
}

// eiselLemire sets A to the float64 nearest to A * 10^exponent, by the method of
// Lemire, "Number Parsing at a Gigabyte per Second" (2021).
func (p *floatParser) eiselLemire(exponent Reg, truncated bool) {
	const lowBits = 0x1FF // of the product, below the 54 or 55 bits that are used
	hi, lo, binary, most := p.digits, p.start, B, exponent
	p.If(A, EQ, Imm(0), p.done)
	p.LeadingZeros(p.t, A)
	p.Shl(A, A, p.t)
	p.Mul(binary, exponent, Imm(217706)) // log2(10) in 16 fractional bits
	p.Sar(binary, binary, Imm(16))
	p.Sub(binary, binary, p.t)
	p.Add(exponent, exponent, exponent)
	p.MulWide(hi, lo, A, p.table.wide10(exponent))

	if truncated {
		// The digits left out are worth less than 1 before the shift, and so is the table's low word after it.
		p.Mov(most, Imm(1))
		p.Shl(most, most, p.t)
		p.Lea(most, At(most, 1).Plus(hi, 1))
	} else {
		p.Add(p.t, hi, Imm(1))
		p.Rarely(p.t, NoBits, Imm(lowBits), func() {
			// What the table's high word leaves out could carry into the result.
			p.MulWide(p.t, p.t, A, p.table.wide10(exponent).Offset(8))
			p.Add(lo, lo, p.t)
			p.SetIf(p.t, lo, Below, p.t)
			p.Add(hi, hi, p.t)
			p.If(lo, EQ, Imm(-1), p.decline)
		})
	}
	p.Shr(p.t, hi, Imm(63))
	p.Add(binary, binary, p.t)
	p.Add(p.t, p.t, Imm(9))
	p.Shr(A, hi, p.t)
	p.Rarely(lo, EQ, Imm(0), func() {
		p.When(hi, NoBits, Imm(lowBits), func() {
			p.And(p.t, A, Imm(3))
			p.If(p.t, EQ, Imm(1), p.decline) // perhaps a tie, which would round down
		})
	})
	p.Add(A, A, Imm(1))
	p.Shr(A, A, Imm(1))
	if truncated {
		p.Shr(most, most, Imm(9))
		p.Shr(p.t, hi, Imm(63))
		p.Shr(most, most, p.t)
		p.Add(most, most, Imm(1))
		p.Shr(most, most, Imm(1))
		p.If(most, NE, A, p.decline)
	}
	// The significand's leading bit, and a carry out of it, add to the exponent field.
	p.Add(binary, binary, Imm(64+1023-2))
	p.If(binary, AboveEq, Imm(0x7FD), p.decline)
	p.Shl(binary, binary, Imm(52))
	p.Add(A, A, binary)
}

// finish narrows and signs the float64 in A, and consumes the number.
func (p *floatParser) finish(size int) {
	if size == 4 {
		p.When(A, NE, Imm(0), func() {
			// Rounding twice is right unless the float64 lies midway between two float32s.
			p.And(p.t, A, Imm(1<<29-1))
			p.If(p.t, EQ, Imm(1<<28), p.decline)
			p.Shr(p.t, A, Imm(52))
			p.Sub(p.t, p.t, Imm(1023-126))
			p.If(p.t, AboveEq, Imm(126+127), p.decline)
			f := p.Vec16()
			p.VFromReg(f, A)
			p.FNarrow(f, f)
			p.VToReg(A, f, 0)
		})
	}
	p.SetIf(p.t, Byte(Cursor, 0), EQ, Imm('-'))
	p.Shl(p.t, p.t, Imm(8*size-1))
	p.Or(A, A, p.t)
	p.Add(Cursor, Cursor, p.length)
	p.Succeed()
}
