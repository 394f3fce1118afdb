package jsondec

import (
	"unicode/utf8"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/kernel"
)

func emitTextKernels(e *jit.Emitter, fail Label) {
	b, k := e.Builder, &kernels
	var unused jit.Routine
	unquote := e.Define(&k.unquote, "unquote", func() { emitUnquote(b, fail) })
	e.Define(&k.share, "share string", func() { emitShare(b, unquote) })
	e.Define(&k.twiceQuoted, "measure string in string", func() { emitTwiceQuoted(b, fail) })
	e.Define(&k.intern, "intern key", func() { emitIntern(b) })
	e.Define(&k.bytes, "parse base64", func() {
		start := b.Temp()
		undo := b.Cold(func() {
			b.Mov(Cursor, start)
			b.Fail()
		})
		b.Mov(start, Cursor)
		b.Mov(B, textNext)
		emitBase64(b, Imm(1), textEnd, undo, undo)
		b.If(B, Above, textEnd, undo)
		takeText(b)
		b.Succeed()
	})

	e.Thunk(&k.passASCII, e.Define(&unused, "pass ASCII", func() {
		passPlain(b, Cursor, A, true, fail)
		b.Succeed()
	}))
	// These thunks write at B and stop once that reaches A.
	e.Thunk(&k.unquoteRest, e.Define(&unused, "unquote long", func() {
		unquoteLoop(b, A, fail, nil)
		b.Succeed()
	}))
	e.Thunk(&k.decodeBase64, e.Define(&unused, "parse long base64", func() {
		emitBase64(b, 0, A, fail, b.Cold(func() {
			b.Mov(A, Imm(0))
			b.Fail()
		}))
		b.Succeed()
	}))
}

func emitBase64(b *Builder, skip Imm, end Operand, stopped, invalid Label) {
	b.Add(Cursor, Cursor, skip)
	kernel.DecodeBase64(b, B, end, stopped, invalid)
	b.If(Byte(Cursor, 0), NE, Imm('"'), invalid)
	b.Add(Cursor, Cursor, Imm(1))
}

// takeText claims the chunk up to B, and returns that text in A and B. An empty
// text still points into the chunk, since nothing is written unless there is room.
func takeText(b *Builder) {
	b.Mov(A, textNext)
	b.Store(textNext, B)
	b.Sub(B, B, A)
}

// emitUnquote copies the string whose opening quote is at Cursor to the chunk, and
// returns it in A and B. When it fails, A is the opening quote, and Cursor and B say
// how far it got.
func emitUnquote(b *Builder, fail Label) {
	b.Mov(A, Cursor)
	b.Add(Cursor, Cursor, Imm(1))
	b.Mov(B, textNext)
	beyondASCII := b.Label()
	unquoteLoop(b, textEnd, fail, &beyondASCII)
	takeText(b)
	b.Succeed()

	b.Bind(beyondASCII)
	unquoteLoop(b, textEnd, fail, nil)
	start, invalid := b.Temp(), b.Label()
	b.Mov(start, textNext)
	kernel.CheckUTF8(b, start, B, false, invalid)
	takeText(b)
	b.Succeed()

	b.Bind(invalid)
	b.Free(start)
	unquoteByRunes(b)
}

// unquoteByRunes starts the work of emitUnquote again, and puts U+FFFD for each byte that is
// not UTF-8. If it fails it reports no progress, since Go takes that for unrepaired text.
func unquoteByRunes(b *Builder) {
	restart := func() {
		b.Add(Cursor, A, Imm(1))
		b.Mov(B, textNext)
	}
	giveUp := b.Cold(func() {
		restart()
		b.Fail()
	})
	restart()
	next, beyondASCII := b.Here(), b.Label()
	b.If(Cursor, AboveEq, Limit, giveUp)
	unquoteLoop(b, textEnd, giveUp, &beyondASCII)
	takeText(b)
	b.Succeed()

	b.Bind(beyondASCII)
	n, high := b.Temp(), b.Vec()
	b.VGreater(high, Splat(0), At(Cursor, 0))
	b.VFirst(n, high)
	b.Add(Cursor, Cursor, n)
	b.Add(B, B, n)
	kernel.CopyRune(b, B, Cursor, nil, b.Cold(func() {
		const replacement = string(utf8.RuneError)
		b.Store(At(B, 0).Sized(4), Text(replacement))
		b.Add(B, B, Imm(len(replacement)))
		b.Add(Cursor, Cursor, Imm(1))
		b.Jump(next)
	}))
	b.Jump(next)
}

// unquoteLoop unescapes from Cursor to B, up to and including the closing quote. It
// goes to stopped at Limit, at end, and at what it does not accept. Bytes outside
// ASCII are copied unchecked, unless there is a label for them.
func unquoteLoop(b *Builder, end Operand, stopped Label, beyondASCII *Label) {
	defer b.Scope()()
	n := b.Temp()
	block, stops := b.Vec(), b.Vec()
	next := b.Here()
	b.If(B, AboveEq, end, stopped)
	b.VMov(block, At(Cursor, 0))
	b.VStore(At(B, 0), block)
	jsonscan.FlagStringStops(b, stops, block, beyondASCII != nil)
	b.VFirst(n, stops)
	b.When(n, EQ, Imm(b.Width), func() {
		b.Add(Cursor, Cursor, Imm(b.Width))
		b.Add(B, B, Imm(b.Width))
		b.If(Cursor, Below, Limit, next)
		b.Jump(stopped)
	})
	closing := b.Label()
	b.If(Byte(Cursor, 0).Plus(n, 1), NE, Imm('"'), b.Cold(func() {
		if beyondASCII != nil {
			b.If(Byte(Cursor, 0).Plus(n, 1), AboveEq, Imm(utf8.RuneSelf), *beyondASCII)
		}
		u := unescaper{b, end, n, block, stops, next, closing, stopped}
		u.wholeBlock()
		u.oneByOne()
	}))
	b.Bind(closing)
	b.Add(B, B, n)
	b.Lea(Cursor, At(Cursor, 1).Plus(n, 1))
	b.If(B, Above, end, b.Cold(func() {
		b.Sub(Cursor, Cursor, Imm(1))
		b.Jump(stopped)
	}))
}

// passPlain moves at to the next of [jsonscan.FlagStringStops], or goes to stopped at Limit.
// It overwrites n.
func passPlain(b *Builder, at, n Reg, ascii bool, stopped Label) {
	defer b.Scope()()
	block, stops := b.Vec(), b.Vec()
	next := b.Here()
	b.VMov(block, At(at, 0))
	jsonscan.FlagStringStops(b, stops, block, ascii)
	b.VFirst(n, stops)
	b.When(n, EQ, Imm(b.Width), func() {
		b.Add(at, at, Imm(b.Width))
		b.If(at, Below, Limit, next)
		b.Jump(stopped)
	})
	b.Add(at, at, n)
}

// The quotes of a string within a string.
const openTwice, closeTwice = `"\"`, `\""`

// emitTwiceQuoted sets B to the length of the plain ASCII between two pairs of quotes at
// Cursor. It fails unless there is some, and a chunk could hold it.
func emitTwiceQuoted(b *Builder, fail Label) {
	require := func(at Reg, quotes string) {
		b.If(At(at, 0).Sized(2), NE, Text(quotes[:2]), fail)
		b.If(Byte(at, 2), NE, Imm(quotes[2]), fail)
	}
	require(Cursor, openTwice)
	b.Add(B, Cursor, Imm(len(openTwice)))
	passPlain(b, B, A, true, fail)
	require(B, closeTwice)
	b.Sub(B, B, Cursor)
	b.Sub(B, B, Imm(len(openTwice)))
	b.If(B, EQ, Imm(0), fail)
	b.If(B, Above, Imm(alloc.ChunkSize/2), fail)
	b.Succeed()
}

// emitShare is like emitUnquote, but returns a string without escapes in place.
func emitShare(b *Builder, unquote Label) {
	end, n := b.Temp(), b.Temp()
	scan := func(ascii bool) {
		passPlain(b, end, n, ascii, unquote)
		b.If(end, AboveEq, Limit, unquote) // so that the result cannot point past the input
	}
	b.Add(A, Cursor, Imm(1))
	b.Mov(end, A)
	scan(true)
	b.Rarely(Byte(end, 0), NE, Imm('"'), func() {
		scan(false)
		b.If(Byte(end, 0), NE, Imm('"'), unquote)
		kernel.CheckUTF8(b, A, end, false, unquote)
	})
	b.Add(Cursor, end, Imm(1))
	b.Sub(B, end, A)
	b.Sub(A, A, jsonscan.OriginAt)
	b.Add(A, A, jsonscan.DataAt)
	b.MovIf(A, B, B, EQ, Imm(0))
	b.Succeed()
}

// keyTable remembers short keys of one call, so that repeats share their text.
type keyTable struct {
	call    uint64 // counts calls, above the low byte
	entries [1 << keyTableBits]struct {
		text uintptr
		tag  uint64 // the call and the text's length
	}
}

const keyTableBits = 8

func (t *keyTable) begin() { t.call += 1 << 8 }

// emitIntern replaces the key in A and B, if it is the last text in the chunk, by an
// equal one from earlier in the call, and then takes its room back.
func emitIntern(b *Builder) {
	table := stateAt(unsafe.Offsetof(decoder{}.keys))
	entries := table.Offset(int(unsafe.Offsetof(keyTable{}.entries)))
	slot, tag, old, t := b.Temp(), b.Temp(), b.Temp(), b.Temp()
	v := b.Vec()
	done, remember := b.Label(), b.Label()
	b.If(jsonscan.DataAt.Offset(8), Below, Imm(512), done) // a small input has little to share
	b.Sub(t, B, Imm(1))
	b.If(t, AboveEq, Imm(b.Width), done)
	b.Add(t, A, B)
	b.If(t, NE, textNext, done)
	hashKey(b, slot, A, B, t, tag)
	b.Mul(slot, slot, Bits(firstMultiplier))
	b.Shr(slot, slot, Imm(64-keyTableBits))
	b.Add(slot, slot, slot)
	b.Or(tag, B, table)
	b.If(tag, NE, entries.Offset(8).Plus(slot, 8), remember)
	b.Mov(old, entries.Plus(slot, 8))
	b.VMov(v, At(A, 0))
	b.VEqual(v, v, At(old, 0))
	b.VEqual(v, v, Splat(0))
	b.VFirst(t, v)
	b.If(t, Below, B, remember)
	b.Store(textNext, A)
	b.Mov(A, old)
	b.Return()

	b.Bind(remember)
	b.Store(entries.Plus(slot, 8), A)
	b.Store(entries.Offset(8).Plus(slot, 8), tag)
	b.Bind(done)
	b.Return()
}
