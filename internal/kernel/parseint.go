package kernel

import . "github.com/mach/mach/internal/jit/ir"

// NonDigits flags the lanes of text that are not decimal digits.
func NonDigits(b *Builder, flags, text Vec) {
	b.VAdd(flags, text, Splat(0x80-'0'))
	b.VGreater(flags, flags, Splat(0x80+9))
}

// NonDigitMask sets bit i of d if byte i of the 32 at m is not a decimal digit.
// It overwrites t.
func NonDigitMask(b *Builder, d Reg, m Mem, t Reg) {
	defer b.Scope()()
	v := b.Vec()
	for i := 0; i < 32; i += b.Width {
		b.VMov(v, m.Offset(i))
		NonDigits(b, v, v)
		if i == 0 {
			b.VMask(d, v)
			continue
		}
		b.VMask(t, v)
		b.Shl(t, t, Imm(i))
		b.Or(d, d, t)
	}
}

// RefuseLeadingZero goes to decline if the number at m starts with a zero and
// another digit. It overwrites t.
func RefuseLeadingZero(b *Builder, m Mem, t Reg, decline Label) {
	// This also catches ":;<=>?" after the zero, none of which may follow a number.
	b.Mov(t, m.Sized(2))
	b.And(t, t, Imm(0xF0FF))
	b.If(t, EQ, Text("00"), decline)
}

// IfExponent goes to target if the byte in c, which it overwrites, is e or E.
func IfExponent(b *Builder, c Reg, target Label) {
	b.Or(c, c, Imm(0x20))
	b.If(c, EQ, Imm('e'), target)
}

// foldQuads turns 16 digit values into four 32-bit lanes of four digits each.
func foldQuads(b *Builder, v Vec) {
	b.VDot8(v, v, Repeat(10|1<<8, 2))
	b.VDot16(v, v, Repeat(100|1<<16, 4))
}

// foldOctets turns the results of foldQuads for v and w into 32-bit lanes of
// eight digits each: v's two, then w's.
func foldOctets(b *Builder, v, w Vec) {
	b.VPack32(v, v, w)
	b.VDot16(v, v, Repeat(10000|1<<16, 4))
}

// joinOctets sets d to the number that the first two lanes of foldOctets spell.
// It overwrites t.
func joinOctets(b *Builder, d Reg, v Vec, t Reg) {
	b.VToReg(d, v, 0)
	b.And(t, d, Imm(0xFFFFFFFF))
	b.Shr(d, d, Imm(32))
	b.Mul(t, t, Imm(1e8))
	b.Add(d, d, t)
}

// digitsValue sets d to the number that 16 digit values spell. It overwrites v and t.
func digitsValue(b *Builder, d Reg, v Vec, t Reg) {
	foldQuads(b, v)
	foldOctets(b, v, v)
	joinOctets(b, d, v, t)
}

// ParseInt reads a decimal integer without leading zeros at Cursor into A. It
// declines one that does not fit 64 bits or goes on with a fraction or exponent.
func ParseInt(b *Builder, signed bool, decline Label) {
	defer b.Scope()()
	if !signed {
		parseMagnitude(b, 0, decline, nil)
		return
	}
	done := b.Label()
	b.If(Byte(Cursor, 0), EQ, Imm('-'), b.Cold(func() {
		parseMagnitude(b, 1, decline, func() { b.If(A, Above, Bits(1<<63), decline) })
		b.Neg(A, A)
		b.Jump(done)
	}))
	parseMagnitude(b, 0, decline, func() { b.If(A, LT, Imm(0), decline) })
	b.Bind(done)
}

// parseMagnitude reads the digits at Cursor+skip. checkRange sees long numbers only.
func parseMagnitude(b *Builder, skip int, decline Label, checkRange func()) {
	defer b.Scope()()
	n, t := b.Temp(), b.Temp()
	text, flags := b.Vec16(), b.Vec16()
	table := loadTables(b)
	counted := b.Label()

	b.VMov(text, At(Cursor, skip))
	NonDigits(b, flags, text)
	b.VFirst(n, flags)
	b.VSub(text, text, Splat('0'))
	RefuseLeadingZero(b, At(Cursor, skip), t, decline)
	b.Sub(t, n, Imm(1))
	b.If(t, AboveEq, Imm(15), b.Cold(func() {
		b.If(n, EQ, Imm(0), decline)
		digitsValue(b, A, text, t)
		b.Mov(n, Imm(16))
		more, end := b.Here(), b.Label()
		b.Mov(t, Byte(Cursor, skip).Plus(n, 1))
		b.Sub(t, t, Imm('0'))
		b.If(t, Above, Imm(9), end)
		b.If(n, AboveEq, Imm(20), decline) // zeros never overflow, and after the end of the input they may be new
		b.MulWide(B, A, A, Imm(10))
		b.If(B, NE, Imm(0), decline)
		b.Add(A, A, t)
		b.If(A, Below, t, decline)
		b.Add(n, n, Imm(1))
		b.Jump(more)
		b.Bind(end)
		if checkRange != nil {
			checkRange()
		}
		b.Jump(counted)
	}))
	b.VShuffle(text, text, table.rightAlign(n))
	digitsValue(b, A, text, t)

	b.Bind(counted)
	b.Mov(t, Byte(Cursor, skip).Plus(n, 1))
	b.If(t, EQ, Imm('.'), decline)
	IfExponent(b, t, decline)
	b.Lea(Cursor, At(Cursor, skip).Plus(n, 1))
}
