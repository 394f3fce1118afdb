package kernel

import . "github.com/mach/mach/internal/jit/ir"

// The vector steps are those of Muła and Lemire, "Faster Base64 Encoding and
// Decoding Using AVX2 Instructions" (2018).

const base64Alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// EncodeBase64 writes the B bytes at A at Cursor, in the standard alphabet with
// padding. It may overwrite one vector past its output.
func EncodeBase64(b *Builder) {
	defer b.Scope()()
	end, t := b.Temp(), b.Temp()
	v, w, u := b.Vec(), b.Vec(), b.Vec()
	step := b.Width / 4 * 3
	var toLetter Lanes // what to add to a sextet, by the range that it lies in
	for sextet, letter := range []byte(base64Alphabet) {
		class := max(sextet-51, 0)
		if sextet < 26 {
			class = 13
		}
		toLetter[class] = letter - byte(sextet)
	}
	encode := func() {
		b.VShuffle(v, v, Lanes{1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10})
		b.VAnd(w, v, Repeat(0x0FC0FC00, 4))
		b.VMulHigh16(w, w, Repeat(0x04000040, 4))
		b.VAnd(v, v, Repeat(0x003F03F0, 4))
		b.VMul16(v, v, Repeat(0x01000010, 4))
		b.VOr(v, v, w)
		b.VSubFloor(w, v, Splat(51))
		b.VGreater(u, Splat(26), v)
		b.VAnd(u, u, Splat(13))
		b.VOr(w, w, u)
		b.VShuffle(w, toLetter, w)
		b.VAdd(v, v, w)
		b.VStore(At(Cursor, 0), v)
	}

	done, tail := b.Label(), b.Label()
	b.Add(end, A, B)
	next := b.Here()
	b.Sub(B, end, A)
	b.If(B, LT, Imm(b.Width), tail)
	b.VLoadSplit(v, At(A, 0), 12)
	whole := b.Here()
	encode()
	b.Add(A, A, Imm(step))
	b.Add(Cursor, Cursor, Imm(b.Width))
	b.Jump(next)

	b.Bind(tail)
	b.If(B, EQ, Imm(0), done)
	SafeTail(b, A, end, t)
	b.VLoadSplit(v, At(A, 0), 12)
	b.If(B, GE, Imm(step), whole)
	b.Neg(t, B)
	b.VLoadSplit(w, loadTables(b).lanesFrom(t), 12)
	b.VAndNot(v, v, w)
	encode()
	b.Add(t, B, Imm(2))
	divide(b, t, t, 3, 8)
	b.Add(B, B, t)
	b.StoreText(At(Cursor, 0).Plus(B, 1), "==")
	b.Lea(Cursor, At(Cursor, 0).Plus(t, 4))
	b.Bind(done)
}

// DecodeBase64 reads base64 at Cursor and writes its bytes at out, advancing both,
// up to the first byte outside the alphabet and past the padding that must follow
// there. It goes to stopped, between two groups, if Cursor reaches Limit or out
// passes outEnd, and to invalid if the padding is wrong. It may overwrite one vector
// past its output, and keeps A and B.
func DecodeBase64(b *Builder, out Reg, outEnd Operand, stopped, invalid Label) {
	defer b.Scope()()
	n, t := b.Temp(), b.Temp()
	v, high, w, u := b.Vec(), b.Vec(), b.Vec(), b.Vec()
	// A byte is valid if the bit for its high nibble is set in the row for its low one.
	var rows, toSextet Lanes
	for sextet, letter := range []byte(base64Alphabet) {
		rows[letter&15] |= 1 << (letter >> 4)
		class := letter >> 4
		if letter == '/' {
			class--
		}
		toSextet[class] = byte(sextet) - letter
	}

	next := b.Here()
	b.If(Cursor, AboveEq, Limit, stopped)
	b.If(out, AboveEq, outEnd, stopped)
	b.VMov(v, At(Cursor, 0))
	b.VHighNibble(high, v)
	b.VLookup(w, rows, v)
	b.VShuffle(u, Lanes{1, 2, 4, 8, 16, 32, 64, 128}, high)
	b.VAnd(w, w, u)
	b.VEqual(w, w, Splat(0))
	b.VFirst(n, w)
	b.VEqual(u, v, Splat('/'))
	b.VAdd(u, u, high)
	b.VShuffle(u, toSextet, u)
	b.VAdd(v, v, u)
	b.VAndNot(v, v, w)
	b.VDot8(v, v, Repeat(64|1<<8, 2))
	b.VDot16(v, v, Repeat(4096|1<<16, 4))
	b.VShuffle(v, v, Lanes{2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0x80, 0x80, 0x80, 0x80})
	b.VStoreSplit(At(out, 0), v, 12)
	b.When(n, EQ, Imm(b.Width), func() {
		b.Add(Cursor, Cursor, Imm(b.Width))
		b.Add(out, out, Imm(b.Width/4*3))
		b.Jump(next)
	})

	b.Add(Cursor, Cursor, n)
	b.Lea(t, At(n, 0).Plus(n, 2))
	b.Shr(t, t, Imm(2))
	b.Add(out, out, t)
	b.And(n, n, Imm(3))
	b.When(n, NE, Imm(0), func() {
		b.If(n, EQ, Imm(1), invalid)
		pad := b.Here()
		b.If(Byte(Cursor, 0), NE, Imm('='), invalid)
		b.Add(Cursor, Cursor, Imm(1))
		b.Add(n, n, Imm(1))
		b.If(n, NE, Imm(4), pad)
	})
}
