package jsondec

import (
	"math/bits"
	"sync"
	"unicode/utf8"

	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
)

// unescaper emits the part of [unquoteLoop] for a block, already copied from Cursor to B,
// whose first stop is at index n and is not the closing quote.
type unescaper struct {
	*Builder
	end          Operand
	n            Reg
	block, stops Vec
	// At next a new block starts, and at closing the quote is at index n.
	next, closing, stopped Label
}

// goOn starts a new block at Cursor.
func (u unescaper) goOn() {
	u.If(Cursor, Below, Limit, u.next)
	u.Jump(u.stopped)
}

func (u unescaper) advance(n Operand) {
	u.Add(Cursor, Cursor, n)
	u.Add(B, B, n)
}

// keepShuffles has, for each mask of bytes to drop from eight, the shuffle that
// closes the gaps.
var keepShuffles = sync.OnceValue(func() *[257][8]byte {
	var table [257][8]byte // one spare, as vectors are read from it
	for drop := range 256 {
		for i, kept := 0, ^uint8(drop); kept != 0; i, kept = i+1, kept&(kept-1) {
			table[drop][i] = byte(bits.TrailingZeros8(kept))
		}
	}
	return &table
})

// translateLetters replaces each lane of letters by what it stands for after a backslash, and
// flags those for which that is right: the letters of all short escapes but \b.
func (u unescaper) translateLetters(letters, flags Vec) {
	const bias = 0x2D // gives each a low nibble of its own
	known, meant := Splat('"'), Lanes{}
	for _, c := range []byte(`"\/fnrt`) {
		i := (max(c, bias) - bias) & 15
		known[i], meant[i] = c, jsonwire.Unescaped[c]
	}
	defer u.Scope()()
	index := u.Vec()
	u.VSubFloor(index, letters, Splat(bias))
	u.VLookup(flags, known, index)
	u.VEqual(flags, flags, letters)
	u.VLookup(letters, meant, index)
}

// wholeBlock takes a block with several backslashes at once, as far as its only stops
// are short escapes. It runs on if there are none of those.
func (u unescaper) wholeBlock() {
	defer u.Scope()()
	starts, size, t, table := u.Temp(), u.Temp(), u.Temp(), u.Temp()
	backslashes, letters, flags := u.Vec(), u.Vec(), u.Vec()
	other := u.Label()
	u.If(Byte(Cursor, 1).Plus(u.n, 1), EQ, Imm('u'), other)
	u.VEqual(backslashes, u.block, Splat('\\'))
	u.VMask(starts, backslashes)
	u.ClearLowest(t, starts)
	u.If(t, EQ, Imm(0), other)

	jsonscan.KeepEscapeStarts(u.Builder, starts, t)
	u.VMov(letters, At(Cursor, 1))
	u.translateLetters(letters, flags)
	u.VMask(t, flags)
	u.And(starts, starts, t)
	u.Lea(t, At(starts, 0).Plus(starts, 2)) // both bytes of each
	u.VMask(size, u.stops)
	u.AndNot(size, size, t)

	// What an escape means takes the place of its backslash, and its letter is dropped.
	u.VSelect(letters, backslashes, letters, u.block)
	u.Mov(table, Addr(keepShuffles()))
	compress := func() {
		u.Add(starts, starts, starts)
		for i := 0; i < u.Width; i += 8 {
			from, piece := letters.Narrow(), flags.Narrow()
			if i == 16 {
				u.VCarry(letters, letters, letters) // swaps the halves
			} else if i > 0 {
				u.VShiftIn(piece, from, from, 8)
				from = piece
			}
			u.And(t, starts, Imm(0xFF))
			u.Shr(starts, starts, Imm(8))
			u.VShuffle(piece, from, At(table, 0).Plus(t, 8))
			u.VStore(At(B, i), piece)
			u.OnesCount(t, t)
			u.Sub(B, B, t)
		}
	}
	u.When(size, EQ, Imm(0), func() {
		compress()
		u.advance(Imm(u.Width))
		u.Rarely(starts, NE, Imm(0), func() { u.Add(Cursor, Cursor, Imm(1)) }) // a letter after the block
		u.goOn()
	})
	u.TrailingZeros(size, size)
	u.LowBits(starts, starts, size)
	u.If(starts, EQ, Imm(0), other)
	compress()
	u.advance(size)
	u.Mov(u.n, Imm(0))
	u.If(Byte(Cursor, 0), EQ, Imm('"'), u.closing)
	u.goOn()
	u.Bind(other)
}

// oneByOne takes each escape of the block in turn. The mask of stops says where they are, so
// that neither they nor the next block wait for the text to be searched again.
func (u unescaper) oneByOne() {
	defer u.Scope()()
	mask, blockEnd := u.Temp(), u.Temp()
	u.VMask(mask, u.stops)
	u.Add(blockEnd, Cursor, Imm(u.Width))
	more, taken := u.Here(), u.Label()
	u.advance(u.n)
	u.Shr(mask, mask, u.n)
	u.If(B, AboveEq, u.end, u.stopped)
	u.oneEscape(mask, taken)

	u.Bind(taken)
	u.If(Cursor, AboveEq, blockEnd, u.Cold(u.goOn))
	u.If(B, AboveEq, u.end, u.stopped)
	u.VMov(u.block, At(Cursor, 0))
	u.VStore(At(B, 0), u.block)
	u.When(mask, EQ, Imm(0), func() {
		u.Sub(B, B, Cursor)
		u.Add(B, B, blockEnd)
		u.Mov(Cursor, blockEnd)
		u.goOn()
	})
	u.TrailingZeros(u.n, mask)
	u.If(Byte(Cursor, 0).Plus(u.n, 1), EQ, Imm('\\'), more)
	u.If(Byte(Cursor, 0).Plus(u.n, 1), EQ, Imm('"'), u.closing)
	u.goOn()
}

// oneEscape turns the escape at Cursor into UTF-8 at B, and shifts it out of mask. It overwrites n.
func (u unescaper) oneEscape(mask Reg, done Label) {
	defer u.Scope()()
	r, t, table, low := u.Temp(), u.Temp(), u.Temp(), u.n
	again := u.Label()
	// write stores r, as a lead byte and then size-1 continuation bytes.
	write := func(size, consumed int) {
		for i := range size {
			u.Shr(t, r, Imm(6*(size-1-i)))
			if i > 0 {
				u.And(t, t, Imm(0x3F))
				u.Or(t, t, Imm(0x80))
			} else if size > 1 {
				u.Or(t, t, Imm(0xFF00>>size&0xFF))
			}
			u.Store(Byte(B, i), t)
		}
		u.Add(B, B, Imm(size))
		u.Add(Cursor, Cursor, Imm(consumed))
		u.Shr(mask, mask, Imm(consumed))
		if size > 1 { // in most scripts, one \u escape is followed by another
			u.If(At(Cursor, 0).Sized(2), NE, Text(`\u`), done)
			u.If(Cursor, AboveEq, Limit, done)
			u.If(B, Below, u.end, again)
		}
		u.Jump(done)
	}
	u.If(Byte(Cursor, 0), NE, Imm('\\'), u.stopped)
	u.Mov(r, Byte(Cursor, 1))
	u.When(r, NE, Imm('u'), func() {
		jsonscan.Unescape(u.Builder, r, t)
		u.If(r, EQ, Imm(0), u.stopped)
		write(1, 2)
	})
	u.Bind(again)
	jsonscan.CodeUnit(u.Builder, r, At(Cursor, 0), t, table, u.stopped)
	u.When(r, Below, Imm(0x80), func() { write(1, 6) })
	u.When(r, Below, Imm(0x800), func() { write(2, 6) })
	u.Sub(t, r, Imm(0xD800))
	threeBytes := u.Label()
	u.When(t, AboveEq, Imm(0x800), func() {
		u.Bind(threeBytes)
		write(3, 6)
	})
	unpaired := u.Cold(func() {
		u.Mov(r, Imm(utf8.RuneError))
		u.Jump(threeBytes)
	})
	u.If(t, AboveEq, Imm(0x400), unpaired)
	jsonscan.CodeUnit(u.Builder, low, At(Cursor, 6), t, table, unpaired)
	u.Sub(low, low, Imm(0xDC00))
	u.If(low, AboveEq, Imm(0x400), unpaired)
	u.Shl(r, r, Imm(10))
	u.Lea(r, At(r, 0x10000-0xD800<<10).Plus(low, 1))
	write(4, 12)
}
