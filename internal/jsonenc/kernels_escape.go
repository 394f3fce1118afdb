package jsonenc

import (
	"sync"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/kernel"
)

// maxEscape is the most that one byte of a string can become.
const maxEscape = len(`\u0000`)

// emitEscape writes the content of a string. It fails if the room might not be
// enough, and on invalid UTF-8, U+2028 and U+2029.
func emitEscape(b *Builder, html bool, fail Label) {
	s := escaper{Builder: b, html: html, from: b.Temp(), end: b.Temp(), out: b.Temp()}
	b.Lea(s.out, At(B, 0).Plus(B, 2))
	b.Lea(s.out, At(Cursor, 0).Plus(s.out, 2))
	b.If(s.out, AboveEq, Limit, fail)
	b.Mov(s.from, A)
	b.Add(s.end, A, B)
	b.Mov(s.out, Cursor)
	beyondASCII := b.Label()
	s.loop(&beyondASCII)
	b.Mov(Cursor, s.out)
	b.Succeed()

	b.Bind(beyondASCII)
	s.loop(nil)
	b.Free(s.from, s.end)
	kernel.CheckUTF8(b, Cursor, s.out, true, fail)
	b.Mov(Cursor, s.out)
	b.Succeed()
}

type escaper struct {
	*Builder
	html           bool
	from, end, out Reg
}

// loop escapes up to the end. Bytes outside ASCII are copied unchecked, unless there
// is a label for them.
func (s escaper) loop(beyondASCII *Label) {
	defer s.Scope()()
	size, n := s.Temp(), s.Temp()
	block, stops := s.Vec(), s.Vec()
	next, done := s.Here(), s.Label()
	copyBlock := func() {
		s.VMov(block, At(s.from, 0))
		s.VStore(At(s.out, 0), block)
		jsonscan.FlagStringStops(s.Builder, stops, block, beyondASCII != nil)
		if s.html {
			defer s.Scope()()
			t := s.Vec()
			jsonscan.FlagMembers(s.Builder, t, block, "<>&")
			s.VOr(stops, stops, t)
		}
		s.VFirst(n, stops)
	}
	special := s.Cold(func() {
		if beyondASCII != nil {
			s.If(Byte(s.from, 0).Plus(n, 1), AboveEq, Imm(0x80), *beyondASCII)
		}
		single := s.Label()
		s.insertBackslashes(block, stops, size, n, next, single)
		s.Bind(single)
		s.VFirst(n, stops)
		s.Add(s.out, s.out, n)
		s.Lea(s.from, At(s.from, 1).Plus(n, 1))
		s.Mov(n, Byte(s.from, -1))
		jsonscan.WriteEscape(s.Builder, s.out, n, size)
		s.Jump(next)
	})

	s.Sub(size, s.end, s.from)
	s.When(size, AboveEq, Imm(s.Width), func() {
		s.Mov(size, Imm(s.Width))
		copyBlock()
		s.If(n, Below, size, special)
		s.Add(s.from, s.from, size)
		s.Add(s.out, s.out, size)
		s.Jump(next)
	})
	s.If(size, EQ, Imm(0), done)
	kernel.SafeTail(s.Builder, s.from, s.end, n)
	copyBlock()
	s.If(n, Below, size, special)
	s.Add(s.out, s.out, size)
	s.Bind(done)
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

// insertBackslashes takes the size bytes of a block at once if their only stops are
// quotes and backslashes. Text that holds JSON is full of them.
func (s escaper) insertBackslashes(block, stops Vec, size, mask Reg, next, other Label) {
	defer s.Scope()()
	t := s.Temp()
	easy := s.Vec()
	jsonscan.FlagMembers(s.Builder, easy, block, `"\`)
	s.VAndNot(block, stops, easy)
	s.VFirst(t, block)
	s.If(t, Below, size, other)
	s.VMask(mask, easy)
	s.LowBits(mask, mask, size)
	s.Shl(mask, mask, Imm(4))                          // the size of a table row
	table, savedEnd := s.end, jit.ScratchAt(2*s.Width) // past any tail that is there
	s.Store(savedEnd, s.end)
	s.Mov(table, Addr(spreadShuffles()))
	v := easy.Narrow()
	for i := 0; i < s.Width; i += 8 {
		s.VFromReg(v, At(s.from, i))
		s.VOr(v, v, Lanes{8: '\\'})
		s.And(t, mask, Imm(0xFF<<4))
		s.VShuffle(v, v, At(table, 0).Plus(t, 1))
		s.VStore(At(s.out, i), v)
		s.OnesCount(t, t)
		s.Add(s.out, s.out, t)
		s.Shr(mask, mask, Imm(8))
	}
	s.Mov(s.end, savedEnd)
	s.Add(s.from, s.from, size)
	s.Add(s.out, s.out, size)
	s.Jump(next)
}
