package kernel

import . "github.com/mach/mach/internal/jit/ir"

// spreadDigits sets v to the 16 digit values of two numbers below 10^8.
func spreadDigits(b *Builder, v Vec, high, low Reg) {
	defer b.Scope()()
	q, t := b.Vec16(), b.Vec16()
	b.VFromReg(v, high)
	b.VSetHigh(v, low)

	b.VMulLow32(q, v, Repeat(1<<40/10000+1, 8))
	b.VShr64(q, q, 40)
	b.VMulLow32(t, q, Repeat(10000, 8))
	b.VSub64(v, v, t)
	b.VShl64(v, v, 32)
	b.VOr(v, v, q)

	b.VMulHigh16(q, v, Repeat(1<<19/100+1, 4))
	b.VShr16(q, q, 3)
	b.VMul16(t, q, Repeat(100, 4))
	b.VSub16(v, v, t)
	b.VShl64(v, v, 16)
	b.VOr(v, v, q)

	// q | (v-10q)<<8, as v<<8 - 2559q.
	b.VMulHigh16(q, v, Repeat(1<<16/10+1, 2))
	b.VShl64(v, v, 8)
	b.VMul16(t, q, Repeat(10<<8-1, 2))
	b.VSub16(v, v, t)
}

// sixteenDigits sets v to the digit values of x, which is below 10^16. It
// overwrites x, t and u.
func sixteenDigits(b *Builder, v Vec, x, t, u Reg) {
	divideWide(b, t, x, 1e8)
	subtractProduct(b, x, t, 1e8, u)
	spreadDigits(b, v, t, x)
}

// leadingGroup writes x, which is below 1000, without leading zeros. It overwrites x and t.
func leadingGroup(b *Builder, table tableBase, x, t Reg) {
	b.Mov(x, table.triple(x))
	b.Shr(t, x, Imm(24))
	b.Sub(Cursor, Cursor, t)
	b.Shl(t, t, Imm(3))
	b.Shr(x, x, t)
	b.Shr(t, t, Imm(3))
	b.Store(At(Cursor, 0).Plus(t, 1).Sized(4), x)
	b.Add(Cursor, Cursor, Imm(3))
}

// FormatInt is a whole kernel that writes the signed integer in A at Cursor. It
// runs on into FormatUint, which must be emitted next.
func FormatInt(b *Builder) {
	b.Rarely(A, LT, Imm(0), func() {
		b.Store(Byte(Cursor, 0), Imm('-'))
		b.Add(Cursor, Cursor, Imm(1))
		b.Neg(A, A)
	})
}

// FormatUint is a whole kernel that writes the unsigned integer in A at Cursor.
// It ends in Succeed.
func FormatUint(b *Builder) {
	defer b.Scope()()
	table := loadTables(b)
	q, t, u := b.Temp(), b.Temp(), b.Temp()
	v := b.Vec16()
	group := func(x Reg) {
		b.Mov(x, table.triple(x))
		b.Store(At(Cursor, 0).Sized(4), x)
		b.Add(Cursor, Cursor, Imm(3))
	}

	b.When(A, Below, Imm(1e3), func() {
		leadingGroup(b, table, A, t)
		b.Succeed()
	})
	b.When(A, Below, Imm(1e9), func() {
		divide(b, q, A, 1e3, 30)
		subtractProduct(b, A, q, 1e3, t)
		b.When(q, Below, Imm(1e3), func() {
			leadingGroup(b, table, q, t)
			group(A)
			b.Succeed()
		})
		divide(b, u, q, 1e3, 20)
		subtractProduct(b, q, u, 1e3, t)
		leadingGroup(b, table, u, t)
		group(q)
		group(A)
		b.Succeed()
	})
	b.When(A, Below, Imm(1e16), func() {
		// The count comes from the bit length, so that Cursor need not wait for the digits.
		b.LeadingZeros(q, A)
		b.Xor(q, q, Imm(63))
		b.Mul(q, q, Imm(1233)) // log10(2) in 12 fractional bits
		b.Shr(q, q, Imm(12))
		b.SetIf(t, A, AboveEq, table.pow10(q).Offset(8))
		b.Lea(q, At(q, 1).Plus(t, 1))
		sixteenDigits(b, v, A, t, u)
		b.VOr(v, v, Splat('0'))
		b.Neg(t, q)
		b.VShuffle(v, v, table.dropFirst(t).Offset(16))
		b.VStore(At(Cursor, 0), v)
		b.Add(Cursor, Cursor, q)
		b.Succeed()
	})

	b.Shr(q, A, Imm(1))
	divideWide(b, q, q, 1e16/2)
	subtractProduct(b, A, q, 1e16, t)
	rest := b.Label()
	b.If(q, AboveEq, Imm(1000), b.Cold(func() {
		b.Store(Byte(Cursor, 0), Imm('1'))
		b.Add(Cursor, Cursor, Imm(1))
		b.Sub(q, q, Imm(1000))
		group(q)
		b.Jump(rest)
	}))
	leadingGroup(b, table, q, t)
	b.Bind(rest)
	sixteenDigits(b, v, A, t, u)
	b.VOr(v, v, Splat('0'))
	b.VStore(At(Cursor, 0), v)
	b.Add(Cursor, Cursor, Imm(16))
	b.Succeed()
}
