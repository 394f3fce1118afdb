package jsonscan

import (
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
)

// text consumes the string whose opening quote is at Cursor.
func (g *walkEmitter) text(in container, state jsonwire.State) {
	if g.mode == indexing {
		g.recordText(func() { g.anyText(in, state) })
		return
	}
	g.anyText(in, state)
}

// plainMember consumes the key at Cursor and its colon, if the key is short and plain, and
// goes on to the value. Otherwise it runs on with nothing consumed. The end of a short
// string after it comes from the same mask, which does not wait for the length of the key.
func (g *walkEmitter) plainMember() {
	defer g.Scope()()
	block, flags, stops := g.Vec(), g.Vec(), g.u
	otherKey, otherValue := g.Label(), g.Label()
	maskStops := func(d Reg, offset int) {
		g.VMov(block, At(Cursor, 1+offset))
		FlagStringStops(g.Builder, flags, block, g.mode == indexing)
		g.VMask(d, flags)
	}
	maskStops(stops, 0)
	g.If(stops, EQ, Imm(0), otherKey)
	g.TrailingZeros(g.n, stops)
	g.If(At(Cursor, 1).Plus(g.n, 1).Sized(2), NE, Text(`":`), otherKey)
	if g.mode == indexing {
		g.Lea(g.c, At(g.n, len(`""`)))
		g.recordScalar(g.c)
	}
	g.Lea(g.n, At(Cursor, len(`"":`)).Plus(g.n, 1))
	g.When(Byte(g.n, 0), EQ, Imm(' '), func() { g.Add(g.n, g.n, Imm(1)) })
	g.When(Byte(g.n, 0), EQ, Imm('"'), func() {
		maskStops(g.t, g.Width)
		g.Shl(g.t, g.t, Imm(g.Width))
		g.Or(stops, stops, g.t)
		g.ClearLowest(stops, stops) // the end of the key
		g.ClearLowest(stops, stops) // the start of the value
		g.If(stops, EQ, Imm(0), otherValue)
		g.TrailingZeros(stops, stops)
		g.If(Byte(Cursor, 1).Plus(stops, 1), NE, Imm('"'), otherValue)
		g.Lea(Cursor, At(Cursor, len(`""`)).Plus(stops, 1))
		if g.mode == indexing {
			g.Sub(g.n, g.n, textOrigin)
			g.Store(startAt, g.n)
			g.recordOffset(tailAt)
			g.endToken()
		}
		g.Jump(g.at[inObject][jsonwire.AfterValue])
	})
	g.Bind(otherValue)
	g.Mov(Cursor, g.n)
	g.Jump(g.at[inObject][jsonwire.BeforeValue])
	g.Bind(otherKey)
}

func (g *walkEmitter) anyText(in container, state jsonwire.State) {
	defer g.Scope()()
	block, stops := g.Vec(), g.Vec()
	inside, stop, loaded, closing := g.at[in][state], g.stop[state], g.Label(), g.Label()
	load := func(offset int) {
		g.VMov(block, At(Cursor, offset))
		if g.mode.copies() {
			g.VStore(At(output, offset), block)
		}
		FlagStringStops(g.Builder, stops, block, false)
		if g.mode == escaping {
			defer g.Scope()()
			html := g.Vec()
			FlagHTML(g.Builder, html, block)
			g.VOr(stops, stops, html)
		}
	}

	g.consume(`"`)
	load(0)
	g.VFirst(g.n, stops)
	g.If(g.n, EQ, Imm(g.Width), g.Cold(func() {
		g.advance(Imm(g.Width))
		g.Bind(inside)
		g.If(Cursor, AboveEq, Limit, stop)
		for range 2 {
			load(0)
			g.VFirst(g.n, stops)
			g.If(g.n, NE, Imm(g.Width), loaded)
			g.advance(Imm(g.Width))
		}
		g.Jump(inside)
	}))
	g.Bind(loaded)
	g.If(Byte(Cursor, 0).Plus(g.n, 1), NE, Imm('"'), g.Cold(func() {
		single := g.Label()
		g.If(Byte(Cursor, 0).Plus(g.n, 1), NE, Imm('\\'), single)
		g.If(Byte(Cursor, 1).Plus(g.n, 1), Above, Imm('n'), single) // a block would stop at \r or \u
		g.simpleEscapes(load, block, stops, stop, closing, single)
		g.Bind(single)
		g.advance(g.n)
		g.oneStop(inside, stop)
	}))
	g.Bind(closing)
	g.Add(g.n, g.n, Imm(1))
	g.advance(g.n)
}

// simpleEscapes takes whole blocks at once while they have no stops other than common
// two-byte escapes. Then n is the index of the closing quote or another stop.
func (g *walkEmitter) simpleEscapes(load func(offset int), block, stops Vec, stop, closing, other Label) {
	defer g.Scope()()
	flags, hard, easy, straddles := g.Vec(), g.c, g.u, g.n
	g.Mov(straddles, Imm(0)) // 1 if the first byte ends an escape
	again := g.Here()
	MaskOf(g.Builder, easy, g.t, func(offset int) Vec {
		g.VMov(flags, At(Cursor, offset))
		g.VEqual(flags, flags, Splat('\\'))
		return flags
	})
	g.AndNot(easy, easy, straddles)
	KeepEscapeStarts(g.Builder, easy, g.t)
	MaskOf(g.Builder, hard, g.t, func(offset int) Vec {
		g.VMov(block, At(Cursor, offset+1))
		FlagMembers(g.Builder, flags, block, `"\/tnf`)
		return flags
	})
	g.And(easy, easy, hard)
	MaskOf(g.Builder, hard, g.t, func(offset int) Vec {
		load(offset)
		return stops
	})
	g.Lea(g.t, At(easy, 0).Plus(easy, 2)) // both bytes of each
	g.Or(g.t, g.t, straddles)
	g.AndNot(hard, hard, g.t)
	g.When(hard, EQ, Imm(0), func() {
		g.Shr(straddles, easy, Imm(BlockSize-1))
		g.advance(Imm(BlockSize))
		g.If(Cursor, Below, Limit, again)
		g.Neg(straddles, straddles) // a checkpoint is never within an escape
		g.advance(straddles)
		g.Jump(stop)
	})
	g.TrailingZeros(g.n, hard)
	g.If(Byte(Cursor, 0).Plus(g.n, 1), EQ, Imm('"'), closing)
	g.Jump(other)
}

// oneStop handles the byte at Cursor, which is neither plain nor the closing quote.
func (g *walkEmitter) oneStop(inside, invalid Label) {
	escape := g.Label()
	copyEscape := func(size Imm) {
		if g.mode.copies() {
			g.Mov(g.t, At(Cursor, 0))
			g.Store(At(output, 0), g.t)
		}
		g.advance(size)
		g.If(Byte(Cursor, 0), NE, Imm('\\'), inside)
		g.If(Cursor, Below, Limit, escape) // they often come in runs
		g.Jump(inside)
	}
	g.Mov(g.c, Byte(Cursor, 0))
	g.When(g.c, EQ, Imm('\\'), func() {
		g.Bind(escape)
		g.Mov(g.c, Byte(Cursor, 1))
		Unescape(g.Builder, g.c, g.t)
		g.When(g.c, NE, Imm(0), func() { copyEscape(2) })
		CodeUnit(g.Builder, g.c, At(Cursor, 0), g.t, g.u, invalid)
		copyEscape(6)
	})
	if g.mode != escaping {
		g.Jump(invalid)
		return
	}
	g.If(g.c, Below, Imm(' '), invalid)
	EscapeHTML(g.Builder, output, Cursor, g.c, g.t, inside)
}
