package jsonscan

import (
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
)

// text consumes the string whose opening quote is at Cursor.
func (g *walkEmitter) text(in container, state jsonwire.State) {
	if !g.mapped && g.mode != indexing {
		g.anyText(in, state)
		return
	}
	done := g.Label()
	g.recordStart()
	g.plainText(g.Cold(func() {
		g.recordNotPlain()
		g.anyText(in, state)
		g.Jump(done)
	}))
	g.Bind(done)
	g.recordEnd()
}

// maskStops sets d to a mask of the stops after Cursor, and returns how many bytes that is
// sure to cover. It overwrites t.
func (g *walkEmitter) maskStops(d Reg) (covered int) {
	if !g.mapped {
		g.maskStopsAt(d, 1)
		return g.Width
	}
	g.loadMap(d)
	return mappedBits
}

func (g *walkEmitter) maskStopsAt(d Reg, offset int) {
	defer g.Scope()()
	block, flags := g.Vec(), g.Vec()
	g.VMov(block, At(Cursor, offset))
	g.flagStops(flags, block, g.mode == indexing)
	g.VMask(d, flags)
}

// flagStops is [FlagStringStops], with the bytes that the walker has to escape.
func (g *walkEmitter) flagStops(flags, text Vec, ascii bool) {
	FlagStringStops(g.Builder, flags, text, ascii)
	if g.mode == escaping {
		defer g.Scope()()
		html := g.Vec()
		FlagHTML(g.Builder, html, text)
		g.VOr(flags, flags, html)
	}
}

// plainText consumes the string whose opening quote is at Cursor. If that has another stop,
// it goes to other with Cursor at a byte before that one, which needs no further look.
func (g *walkEmitter) plainText(other Label) {
	more := g.Here()
	covered := Imm(g.maskStops(g.n))
	g.If(g.n, EQ, Imm(0), g.Cold(func() {
		g.Add(Cursor, Cursor, covered)
		g.If(Cursor, Below, Limit, more)
		g.Jump(other)
	}))
	g.TrailingZeros(g.n, g.n)
	g.If(Byte(Cursor, 1).Plus(g.n, 1), NE, Imm('"'), other)
	g.Lea(Cursor, At(Cursor, len(`""`)).Plus(g.n, 1))
}

// plainMember consumes the key at Cursor and its colon, if the key is short and plain, and
// goes on to the value. Otherwise it runs on with nothing consumed. The end of a short string
// or number after it comes from a mask that starts at the key, and so does not wait for its length.
func (g *walkEmitter) plainMember() {
	mask, value := g.u, g.n
	otherKey, otherValue, after := g.Label(), g.Label(), g.at[inObject][jsonwire.AfterValue]
	g.maskStops(mask)
	g.If(mask, EQ, Imm(0), otherKey)
	g.TrailingZeros(g.n, mask)
	g.If(At(Cursor, 1).Plus(g.n, 1).Sized(2), NE, Text(`":`), otherKey)
	if g.mode == indexing {
		g.Lea(g.c, At(g.n, len(`""`)))
		g.recordScalar(g.c)
	}
	if g.mode.copies() {
		g.Lea(g.c, At(g.n, len(`"":`)))
		g.copyToken(g.c)
		g.Add(output, output, g.c)
		g.spaceAfterColon()
	}
	g.Lea(value, At(Cursor, len(`"":`)).Plus(g.n, 1))
	g.ifBlank(value, func() { g.Add(value, value, Imm(1)) })
	g.When(Byte(value, 0), EQ, Imm('"'), func() {
		if !g.mapped {
			g.maskStopsAt(g.t, 1+g.Width)
			g.Shl(g.t, g.t, Imm(g.Width))
			g.Or(mask, mask, g.t)
		}
		g.ClearLowest(mask, mask) // the end of the key
		g.ClearLowest(mask, mask) // the start of the value
		g.If(mask, EQ, Imm(0), otherValue)
		g.TrailingZeros(mask, mask)
		g.If(Byte(Cursor, 1).Plus(mask, 1), NE, Imm('"'), otherValue)
		g.Lea(g.c, At(Cursor, len(`""`)).Plus(mask, 1))
		g.Mov(Cursor, value)
		g.recordStart()
		if g.mode.copies() {
			g.Sub(mask, g.c, value)
			g.copyToken(mask)
			g.Add(output, output, mask)
		}
		g.Mov(Cursor, g.c)
		g.recordEnd()
		g.Jump(after)
	})
	g.When(Byte(value, 0), BelowEq, Imm('9'), func() {
		g.maskNonDigits(mask)
		g.Sub(g.t, value, Cursor)
		g.If(g.t, AboveEq, Imm(BlockSize), otherValue)
		g.Shr(mask, mask, g.t)
		lengthByMask(g.Builder, g.c, value, mask, g.t, otherValue)
		g.Mov(Cursor, value)
		g.copyToken(g.c)
		g.recordScalar(g.c)
		g.advance(g.c)
		g.Jump(after)
	})
	g.Bind(otherValue)
	g.Mov(Cursor, value)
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
		g.flagStops(stops, block, false)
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
		rare := g.Label()
		g.If(Byte(Cursor, 1).Plus(g.n, 1), Above, Imm('n'), rare) // \r, \t or \u
		g.escapes(load, stops, stop, closing, g.maskCommonEscapes)
		g.advance(g.n)
		g.If(Cursor, AboveEq, Limit, stop)
		load(0)
		g.VFirst(g.n, stops)

		g.Bind(rare)
		g.VEqual(block, block, Splat('\\'))
		g.VMask(g.t, block)
		g.ClearLowest(g.t, g.t)
		g.If(g.t, EQ, Imm(0), single) // a lone escape is not worth a block
		g.escapes(load, stops, stop, closing, g.maskAllEscapes)
		g.Bind(single)
		g.advance(g.n)
		g.oneStop(inside, stop)
	}))
	g.Bind(closing)
	g.Add(g.n, g.n, Imm(1))
	g.advance(g.n)
}

// maskNext sets d to the mask of a block's bytes for which flag holds at a distance after them.
func (g *walkEmitter) maskNext(d Reg, distance int, flag func(flags, text Vec)) {
	defer g.Scope()()
	flags, text := g.Vec(), g.Vec()
	MaskOf(g.Builder, d, g.t, func(offset int) Vec {
		g.VMov(text, At(Cursor, offset+distance))
		flag(flags, text)
		return flags
	})
}

// maskNonDigits sets d to the mask of the bytes of a block that are no digits. It overwrites t.
func (g *walkEmitter) maskNonDigits(d Reg) {
	g.maskNext(d, 0, func(flags, text Vec) { kernel.NonDigits(g.Builder, flags, text) })
}

const commonLetters = `"\/tnf`

// maskCommonEscapes sets d to the mask of the bytes that the letter of a common escape follows.
func (g *walkEmitter) maskCommonEscapes(d, _ Reg) {
	g.maskNext(d, 1, func(flags, text Vec) { FlagMembers(g.Builder, flags, text, commonLetters) })
}

// maskAllEscapes is like maskCommonEscapes for any escape, except a \u in the block's last
// three bytes. It overwrites u.
func (g *walkEmitter) maskAllEscapes(d, u Reg) {
	g.maskNext(u, 2, func(flags, text Vec) {
		defer g.Scope()()
		letters := g.Vec()
		FlagMembers(g.Builder, flags, text, "0123456789")
		g.VOr(text, text, Splat('a'^'A'))
		FlagMembers(g.Builder, letters, text, "abcdef")
		g.VOr(flags, flags, letters)
	})
	for _, step := range []Imm{1, 2} { // four hexadecimal digits in a row
		g.Shr(d, u, step)
		g.And(u, u, d)
	}
	g.maskNext(d, 1, func(flags, text Vec) { g.VEqual(flags, text, Splat('u')) })
	g.And(u, u, d)
	g.maskNext(d, 1, func(flags, text Vec) {
		FlagMembers(g.Builder, flags, text, commonLetters)
		g.VOr(text, text, Splat('b'^'r'))
		g.VEqual(text, text, Splat('r'))
		g.VOr(flags, flags, text)
	})
	g.Or(d, d, u)
}

// escapes takes whole blocks at once while they have no stops other than the escapes that
// maskValid allows. Then it goes to closing or runs on, with n at the quote or the other stop.
func (g *walkEmitter) escapes(load func(offset int), stops Vec, stop, closing Label, maskValid func(d, u Reg)) {
	hard, easy, straddles := g.c, g.u, g.n
	g.Mov(straddles, Imm(0)) // 1 if the first byte is the letter of an escape
	again := g.Here()
	maskValid(hard, easy)
	g.maskNext(easy, 0, func(flags, text Vec) { g.VEqual(flags, text, Splat('\\')) })
	g.AndNot(easy, easy, straddles)
	KeepEscapeStarts(g.Builder, easy, g.t)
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
		g.Neg(straddles, straddles) // a checkpoint is never before the letter of an escape
		g.advance(straddles)
		g.Jump(stop)
	})
	g.TrailingZeros(g.n, hard)
	g.If(Byte(Cursor, 0).Plus(g.n, 1), EQ, Imm('"'), closing)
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
