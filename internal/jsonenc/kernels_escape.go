package jsonenc

import (
	"sync"
	"unicode/utf8"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/output"
)

// maxEscape is the most that one byte of a string can become.
const maxEscape = len(`\u0000`)

// emitEscape writes the content of a string. It fails if the room might not be enough.
func emitEscape(b *Builder, html bool, fail Label) {
	s := escaper{Builder: b, html: html, from: b.Temp(), end: b.Temp(), out: b.Temp()}
	b.Lea(s.out, At(B, 0).Plus(B, 2))
	b.Lea(s.out, At(Cursor, 0).Plus(s.out, 2))
	b.If(s.out, AboveEq, Limit, fail)
	b.Prefetch(At(Cursor, output.PrefetchLead))
	s.begin()
	beyondASCII, odd := b.Label(), b.Label()
	s.loop(&beyondASCII)
	b.Mov(Cursor, s.out)
	b.Succeed()

	b.Bind(beyondASCII)
	s.loop(nil)
	b.Free(s.from, s.end)
	kernel.CheckUTF8(b, Cursor, s.out, true, odd)
	b.Mov(Cursor, s.out)
	b.Succeed()

	b.Bind(odd)
	s.from, s.end = b.Temp(), b.Temp()
	s.begin()
	s.loopByRunes()
	b.Mov(Cursor, s.out)
	b.Succeed()
}

type escaper struct {
	*Builder
	html           bool
	from, end, out Reg
}

func (s escaper) begin() {
	s.Mov(s.from, A)
	s.Add(s.end, A, B)
	s.Mov(s.out, Cursor)
}

// blockCopier returns what emits the copy of one vector, and flags its stops: the bytes to
// escape, and with ascii also those outside ASCII. Its registers last to the end of the scope.
func (s escaper) blockCopier(block, stops Vec, ascii bool) func() {
	// Each high nibble has a bit, which a low nibble's entry has if the two make a stop.
	// With ascii it is the other way round, since the lookup gives no bits outside ASCII.
	var byLow, byHigh Lanes
	for c := range utf8.RuneSelf {
		byHigh[c>>4] = 1 << (c >> 4)
		if escaped := jsonscan.Spellings(s.html)[c][7] > 1; escaped != ascii {
			byLow[c&15] |= byHigh[c>>4]
		}
	}
	low, high, nibbles, t := s.Vec(), s.Vec(), s.Vec(), s.Vec()
	s.VMov(low, byLow)
	s.VMov(high, byHigh)
	s.VMov(nibbles, Splat(0x0F))
	return func() {
		s.VMov(block, At(s.from, 0))
		s.VStore(At(s.out, 0), block)
		s.VShr16(t, block, 4)
		s.VAnd(t, t, nibbles)
		s.VShuffle(t, high, t)
		s.VLookup(stops, low, block)
		s.VAnd(stops, stops, t)
		if ascii {
			s.VEqual(stops, stops, Lanes{})
		} else {
			s.VGreater(stops, stops, Lanes{}) // the bit that would be the sign has no stop
		}
	}
}

// loopByRunes is like loop for text with U+2028, U+2029 or invalid UTF-8. It judges each
// character outside ASCII by itself.
func (s escaper) loopByRunes() {
	defer s.Scope()()
	size, n, stops := s.Temp(), s.Temp(), s.Vec()
	copyBlock := s.blockCopier(s.Vec(), stops, true)
	next, done := s.Here(), s.Label()
	s.Sub(size, s.end, s.from)
	s.If(size, EQ, Imm(0), done)
	s.When(size, Below, Imm(s.Width), func() { kernel.SafeTail(s.Builder, s.from, s.end, n) })
	copyBlock()
	s.VFirst(n, stops)
	s.MovIf(n, size, size, Below, n)
	s.Add(s.from, s.from, n)
	s.Add(s.out, s.out, n)
	s.Sub(size, size, n)
	s.If(size, EQ, Imm(0), done)
	s.If(n, EQ, Imm(s.Width), next)
	s.Mov(n, Byte(s.from, 0))
	s.When(n, Below, Imm(utf8.RuneSelf), func() {
		s.Add(s.from, s.from, Imm(1))
		jsonscan.WriteEscape(s.Builder, s.out, n, size)
		s.Jump(next)
	})
	s.When(size, AboveEq, Imm(len("\u2028")), func() { jsonscan.EscapeSeparator(s.Builder, s.out, s.from, next) })
	s.Free(size, n)
	kernel.CopyRune(s.Builder, s.out, s.from, s.end, s.Cold(func() {
		s.StoreText(At(s.out, 0), jsondialect.InvalidUTF8)
		s.Add(s.out, s.out, Imm(len(jsondialect.InvalidUTF8)))
		s.Add(s.from, s.from, Imm(1))
		s.Jump(next)
	}))
	s.Jump(next)
	s.Bind(done)
}

// loop escapes up to the end. Bytes outside ASCII are copied unchecked, unless there
// is a label for them.
func (s escaper) loop(beyondASCII *Label) {
	defer s.Scope()()
	size, n := s.Temp(), s.Temp()
	block, stops := s.Vec(), s.Vec()
	copyBlock := s.blockCopier(block, stops, beyondASCII != nil)
	next, done := s.Here(), s.Label()
	special := s.Cold(func() {
		if beyondASCII != nil {
			high := s.Vec()
			s.VGreater(high, Splat(0), block)
			s.VFirst(n, high)
			s.If(n, Below, size, *beyondASCII)
		}
		mixed := s.Label()
		s.insertBackslashes(block, stops, size, n, next, mixed)
		s.Bind(mixed)
		s.VMask(n, stops)
		s.LowBits(n, n, size)
		t := s.Temp()
		s.OnesCount(t, n)
		s.Free(t) // for the cold code below, which does not come back
		s.If(t, AboveEq, Imm(manyStops), s.Cold(func() { s.spellEach(size, n, next) }))
		s.Sub(t, s.end, s.from)
		s.If(t, AboveEq, Imm(2*s.Width), s.Cold(func() { s.spellStops(n, size, next) }))
		s.VFirst(n, stops)
		s.Add(s.out, s.out, n)
		s.Lea(s.from, At(s.from, 1).Plus(n, 1))
		s.Mov(n, Byte(s.from, -1))
		jsonscan.WriteEscape(s.Builder, s.out, n, size)
		s.Jump(next)
	})

	s.Sub(size, s.end, s.from)
	s.When(size, AboveEq, Imm(s.Width), func() {
		s.When(size, AboveEq, Imm(2*s.Width), func() {
			s.farFromEnd(copyBlock, stops, size, n, beyondASCII, special)
			s.Jump(next)
		})
		s.Mov(size, Imm(s.Width))
		copyBlock()
		s.VFirst(n, stops)
		s.If(n, Below, size, special)
		s.Add(s.from, s.from, size)
		s.Add(s.out, s.out, size)
		s.Jump(next)
	})
	s.If(size, EQ, Imm(0), done)
	kernel.SafeTail(s.Builder, s.from, s.end, n)
	copyBlock()
	s.VFirst(n, stops)
	s.If(n, Below, size, special)
	s.Add(s.out, s.out, size)
	s.Bind(done)
}

// manyStops is the number of escapes in a block from which spellEach is the quicker way.
const manyStops = 10

// spellEach takes the size bytes of a block through a table, without a branch on any. It
// leaves what does not fill a group.
func (s escaper) spellEach(size, c Reg, next Label) {
	const group = 4
	table := s.Temp()
	s.Mov(table, Addr(jsonscan.Spellings(s.html)))
	s.And(size, size, Imm(-group))
	s.Add(size, size, s.from)
	more := s.Here()
	for i := range group {
		s.Mov(c, Byte(s.from, i))
		s.Mov(c, At(table, 0).Plus(c, 8))
		s.Store(At(s.out, 0), c)
		s.Shr(c, c, Imm(56))
		s.Add(s.out, s.out, c)
	}
	s.Add(s.from, s.from, Imm(group))
	s.If(s.from, Below, size, more)
	s.Jump(next)
}

// spellStops takes each byte in the mask of a block through spellAt.
func (s escaper) spellStops(mask, c Reg, next Label) {
	i := s.Temp()
	more := s.Here()
	s.TrailingZeros(i, mask)
	s.Mov(c, Byte(s.from, 0).Plus(i, 1))
	s.spellAt(i, c)
	s.ClearLowest(mask, mask)
	s.If(mask, NE, Imm(0), more)
	s.Add(s.from, s.from, Imm(s.Width))
	s.Add(s.out, s.out, Imm(s.Width))
	s.Jump(next)
}

// farFromEnd takes blocks while another whole one follows, if each has at most one stop, as
// prose has at each line break. With any other it goes to special, with size set.
func (s escaper) farFromEnd(copyBlock func(), stops Vec, size, n Reg, beyondASCII *Label, special Label) {
	defer s.Scope()()
	last, t, done := size, s.Temp(), s.Label()
	s.Sub(last, s.end, Imm(2*s.Width))
	more := s.Here()
	advance := func() {
		s.Add(s.from, s.from, Imm(s.Width))
		s.Add(s.out, s.out, Imm(s.Width))
		s.If(s.from, BelowEq, last, more)
	}
	s.Prefetch(At(s.out, output.PrefetchLead))
	copyBlock()
	s.VFirst(n, stops)
	s.When(n, EQ, Imm(s.Width), func() {
		advance()
		s.Jump(done)
	})
	s.VMask(t, stops)
	s.ClearLowest(t, t)
	s.If(t, NE, Imm(0), s.Cold(func() {
		s.Mov(size, Imm(s.Width))
		s.Jump(special)
	}))
	s.Mov(t, Byte(s.from, 0).Plus(n, 1))
	if beyondASCII != nil {
		s.If(t, AboveEq, Imm(utf8.RuneSelf), *beyondASCII)
	}
	s.spellAt(n, t)
	advance()
	s.Bind(done)
}

// spellAt replaces the byte c at index i of a block that has been copied by its spelling, copies
// the rest again, and moves out by the bytes gained. Another whole block must follow, since
// that copy reaches into it. It overwrites c.
func (s escaper) spellAt(i, c Reg) {
	defer s.Scope()()
	rest := s.Vec()
	s.Shl(c, c, Imm(3))
	s.Add(c, c, Addr(jsonscan.Spellings(s.html)))
	s.Mov(c, At(c, 0))
	s.Store(At(s.out, 0).Plus(i, 1), c)
	s.Shr(c, c, Imm(56))
	s.Lea(s.out, At(s.out, -1).Plus(c, 1))
	s.VMov(rest, At(s.from, 1).Plus(i, 1))
	s.VStore(At(s.out, 1).Plus(i, 1), rest)
}

// emitEscapeHTML copies the B bytes of JSON text at A with <, >, &, U+2028 and U+2029
// escaped. A vector and two bytes after them must be readable. It sets A to the end of
// what it took, which may be that much further on.
func emitEscapeHTML(b *Builder) {
	end, n, c := B, b.Temp(), b.Temp()
	block, stops := b.Vec(), b.Vec()
	b.Add(end, A, B)
	next := b.Here()
	b.If(A, AboveEq, end, b.Cold(b.Succeed))
	b.VMov(block, At(A, 0))
	b.VStore(At(Cursor, 0), block)
	jsonscan.FlagHTML(b, stops, block)
	b.VFirst(n, stops)
	b.When(n, EQ, Imm(b.Width), func() {
		b.Add(A, A, Imm(b.Width))
		b.Add(Cursor, Cursor, Imm(b.Width))
		b.Jump(next)
	})
	b.Add(A, A, n)
	b.Add(Cursor, Cursor, n)
	b.Mov(c, Byte(A, 0))
	jsonscan.EscapeHTML(b, Cursor, A, c, n, next)
}

// spreadShuffles has, for each mask of eight bytes, the shuffle that puts lane 8
// before each of those bytes.
var spreadShuffles = sync.OnceValue(func() *[256]Lanes {
	var table [256]Lanes
	for mask := range table {
		row := table[mask][:0]
		for i := range byte(8) {
			if mask>>i&1 != 0 {
				row = append(row, 8)
			}
			row = append(row, i)
		}
	}
	return &table
})

// insertBackslashes takes the size bytes of a block at once if their only stops are those of
// the commonest short escapes. Text that holds JSON or source code is full of them.
func (s escaper) insertBackslashes(block, stops Vec, size, mask Reg, next, other Label) {
	const common = "\"\\\n\r\t"
	var letters Lanes
	for _, c := range []byte(common) {
		letters[c&15] = jsonscan.Spellings(false)[c][1]
	}
	defer s.Scope()()
	t := s.Temp()
	easy, v := s.Vec(), s.Vec()
	jsonscan.FlagMembers(s.Builder, easy, block, common)
	s.VAndNot(v, stops, easy)
	s.VFirst(t, v)
	s.If(t, Below, size, other)
	s.VMask(mask, easy)
	s.LowBits(mask, mask, size)
	s.Shl(mask, mask, Imm(4)) // the size of a table row
	s.VLookup(v, letters, block)
	s.VSelect(block, easy, v, block)
	table, savedEnd := s.end, jit.ScratchAt(2*s.Width) // past any tail that is there
	s.Store(savedEnd, s.end)
	s.Mov(table, Addr(spreadShuffles()))
	backslashes := easy.Narrow()
	s.VMov(backslashes, Splat('\\'))
	for i := 0; i < s.Width; i += 8 {
		piece := v.Narrow()
		if i == 16 {
			s.VCarry(block, block, block) // swaps the halves
		}
		// The eight bytes go first, and backslashes after them.
		if i%16 == 0 {
			s.VShiftIn(piece, block.Narrow(), backslashes, 8)
			s.VShiftIn(piece, backslashes, piece, 8)
		} else {
			s.VShiftIn(piece, backslashes, block.Narrow(), 8)
		}
		s.And(t, mask, Imm(0xFF<<4))
		s.VShuffle(piece, piece, At(table, 0).Plus(t, 1))
		s.VStore(At(s.out, i), piece)
		s.OnesCount(t, t)
		s.Add(s.out, s.out, t)
		s.Shr(mask, mask, Imm(8))
	}
	s.Mov(s.end, savedEnd)
	s.Add(s.from, s.from, size)
	s.Add(s.out, s.out, size)
	s.Jump(next)
}
