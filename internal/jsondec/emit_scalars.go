package jsondec

import (
	"reflect"

	"github.com/mach/mach/internal/alloc"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonscan"
)

// scalar reads a bool, integer or float that fits n into A. Otherwise it goes to
// decline with Cursor unchanged.
func (e *emitter) scalar(n *node, decline Label) {
	switch {
	case n.kind == kindBool:
		// "true" and "alse" are compared without a branch on which is there.
		defer e.Scope()()
		word, want := e.Temp(), e.Temp()
		e.SetIf(A, Byte(Cursor, 0), NE, Imm('f'))
		e.Sub(B, Cursor, A)
		e.Mov(word, At(B, 1).Sized(4))
		e.Mul(want, A, Text("true")-Text("alse"))
		e.Sub(word, word, want)
		e.If(word, NE, Text("alse"), decline)
		e.Add(Cursor, B, Imm(len("false")))
	case n.kind == kindFloat && n.Bytes == 4:
		e.Try(kernels.float32.Addr(), decline)
	case n.kind == kindFloat:
		e.Try(kernels.float64.Addr(), decline)
	default:
		e.integer(n, decline)
	}
}

func (e *emitter) integer(n *node, decline Label) {
	parse, lowest := kernels.uint, Imm(0)
	if n.kind == kindInt {
		parse, lowest = kernels.int, -1<<(8*n.Bytes-1)
	}
	if n.Bytes == 8 {
		e.Try(parse.Addr(), decline)
		return
	}
	e.Store(startAt, Cursor)
	e.Try(parse.Addr(), decline)
	e.Sub(B, A, lowest)
	e.Shr(B, B, Imm(8*n.Bytes))
	e.If(B, NE, Imm(0), e.Cold(func() {
		e.Mov(Cursor, startAt)
		e.Jump(decline)
	}))
}

// quotedScalar is like scalar for one within quotes.
func (e *emitter) quotedScalar(n *node, decline Label) {
	back := e.Cold(func() {
		e.Mov(Cursor, quoteAt)
		e.Jump(decline)
	})
	e.If(Byte(Cursor, 0), NE, Imm('"'), decline)
	e.Store(quoteAt, Cursor)
	e.Add(Cursor, Cursor, Imm(1))
	e.scalar(n, back)
	e.If(Byte(Cursor, 0), NE, Imm('"'), back)
	e.Add(Cursor, Cursor, Imm(1))
}

// text reads a string into A and B, or goes to other if there is none at Cursor.
func (e *emitter) text(flags Flags, other Label) {
	unquote, done := kernels.unquote, e.Label()
	if flags&ShareInput != 0 {
		unquote = kernels.share
	}
	e.If(Byte(Cursor, 0), NE, Imm('"'), other)
	start := e.Here()
	e.Try(unquote.Addr(), e.exit((*machine).serveString, site{}, start, done))
	e.Bind(done)
}

func (e *emitter) storeText(m Mem) {
	e.Store(m, A)
	e.Store(m.Offset(8), B)
}

func (e *emitter) storeBytes(v place) {
	e.storeText(v.word(0))
	e.Store(v.word(2), B)
}

// numberText copies a number to the chunk and returns it in A and B.
func (e *emitter) numberText(retry, decline Label) {
	e.Try(kernels.number.Addr(), decline)
	e.copyText(At(Cursor, 0), e.exit((*machine).serveChunk, site{}, retry, retry))
	e.Add(Cursor, Cursor, B)
}

// number fills a Number, from a number or a string that holds one.
func (e *emitter) number(v place) {
	c := e.begin(v.site(), nil)
	e.numberText(c.start, e.Cold(func() {
		e.Try(kernels.quotedNumber.Addr(), c.odd)
		e.enclosedText(v, len(`"`), c)
		e.Jump(c.done)
	}))
	e.storeText(v.word(0))
	e.Bind(c.done)
}

// enclosedText stores in the string v the B bytes that have a margin of quotes at Cursor
// and after them.
func (e *emitter) enclosedText(v place, margin int, c valueCode) {
	e.copyText(At(Cursor, margin), e.exit((*machine).serveChunk, site{}, c.start, c.start))
	e.Lea(Cursor, At(Cursor, 2*margin).Plus(B, 1))
	e.storeText(v.word(0))
}

// copyText copies the B bytes at from to the chunk and sets A to them, or goes to full.
func (e *emitter) copyText(from Mem, full Label) {
	defer e.Scope()()
	t := e.Temp()
	e.Mov(A, textNext)
	e.Add(t, A, B)
	e.If(t, Above, textEnd, full)
	e.Store(textNext, t)
	jsonscan.CopyBlocks(e.Builder, A, from, B, t)
}

func (e *emitter) bytes(v place) {
	c := e.begin(v.site(), e.clearing(v, 3))
	e.If(Byte(Cursor, 0), NE, Imm('"'), e.Cold(func() {
		e.If(Byte(Cursor, 0), NE, Imm('['), c.odd)
		if e.atUnitValue() {
			e.elements(v, c.done, false, e.value)
		} else {
			e.call(v)
		}
		e.Jump(c.done)
	}))
	if jsondialect.BytesInPlace {
		e.If(v.word(2), NE, Imm(0), c.odd)
	}
	e.Try(kernels.bytes.Addr(), e.exit((*machine).serveBytes, v.site(), c.start, c.done))
	e.storeBytes(v)
	e.Bind(c.done)
}

// skip validates and consumes a value.
func (e *emitter) skip(flags Flags) {
	start, done := e.Here(), e.Label()
	if flags&RejectDuplicates != 0 {
		e.If(checkedAt, EQ, Imm(0), e.exit((*machine).serveCheck, site{}, start, start))
	}
	e.Mov(B, Imm(e.depth))
	e.Try(kernels.skip.Addr(), e.exit((*machine).serveSkip, site{}, done, done))
	e.Bind(done)
}

// markOffset notes at m the offset of Cursor, which survives exits as an address would not.
func (e *emitter) markOffset(m Mem) {
	e.Sub(A, Cursor, jsonscan.OriginAt)
	e.Store(m, A)
}

// textMethod hands the content of a string to UnmarshalText.
func (e *emitter) textMethod(v place) {
	start, done := e.Here(), e.Label()
	e.lookAtLimit(start)
	e.text(v.flags|ShareInput, e.Cold(func() {
		e.If(Byte(Cursor, 0), BelowEq, Imm(' '), e.spaceOr(start))
		if k := v.Kind(); k != reflect.Map && k != reflect.Slice {
			e.passNull(done)
		}
		e.Jump(e.exit((*machine).serveValue, v.site(), start, done))
	}))
	e.leave((*machine).serveText, v.site(), done, done)
	e.Bind(done)
}

// method skips a value and hands its text over. A RawMessage just takes a copy.
func (e *emitter) method(v place) {
	start, done := e.Here(), e.Label()
	e.lookAtLimit(start)
	e.If(Byte(Cursor, 0), BelowEq, Imm(' '), e.spaceOr(start))
	e.markOffset(valueStartAt)
	e.skip(v.flags)
	if v.kind != kindRaw {
		e.leave((*machine).serveMethod, v.site(), done, done)
		e.Bind(done)
		return
	}
	byGo := e.exit((*machine).serveMethod, v.site(), done, done)
	defer e.Scope()()
	from := e.Temp()
	e.If(v.word(2), NE, Imm(0), byGo)
	e.If(Cursor, AboveEq, Limit, byGo)
	e.Mov(from, jsonscan.OriginAt)
	e.If(from, NE, jsonscan.DataAt, byGo) // the start may not be in the padded copy
	e.Add(from, from, valueStartAt)
	e.Sub(B, Cursor, from)
	e.If(B, Above, Imm(alloc.ChunkSize), byGo)
	e.copyText(At(from, 0), byGo)
	e.storeBytes(v)
	e.Bind(done)
}
