package jsonscan

import (
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
)

// separatorLead is the first byte of U+2028 and U+2029.
const separatorLead = 0xE2

// text consumes the string whose opening quote is at Cursor.
func (g *walkEmitter) text(in container, state jsonwire.State) {
	defer g.Scope()()
	block, stops := g.Vec(), g.Vec()
	inside, stop, loaded, closing := g.at[in][state], g.stop[state], g.Label(), g.Label()
	load := func() {
		g.VMov(block, At(Cursor, 0))
		if g.mode != validating {
			g.VStore(At(output, 0), block)
		}
		FlagStringStops(g.Builder, stops, block, false)
		if g.mode == escaping {
			g.flagHTML(stops, block)
		}
		g.VFirst(g.n, stops)
	}

	g.consume(`"`)
	load()
	g.If(g.n, EQ, Imm(g.Width), g.Cold(func() {
		more := g.Here()
		g.advance(Imm(g.Width))
		g.Bind(inside)
		g.If(Cursor, AboveEq, Limit, stop)
		load()
		g.If(g.n, EQ, Imm(g.Width), more)
		g.Jump(loaded)
	}))
	g.Bind(loaded)
	g.If(Byte(Cursor, 0).Plus(g.n, 1), NE, Imm('"'), g.Cold(func() {
		single := g.Label()
		g.simpleEscapes(block, stops, inside, closing, single)
		g.Bind(single)
		g.advance(g.n)
		g.oneStop(inside, stop)
	}))
	g.Bind(closing)
	g.Add(g.n, g.n, Imm(1))
	g.advance(g.n)
}

func (g *walkEmitter) flagHTML(stops, block Vec) {
	defer g.Scope()()
	t := g.Vec()
	FlagMembers(g.Builder, t, block, "<>&")
	g.VOr(stops, stops, t)
	g.VEqual(t, block, Splat(separatorLead))
	g.VOr(stops, stops, t)
}

// simpleEscapes takes a whole block at once if it has no stops other than two-byte
// escapes and perhaps the closing quote, whose index it then puts in n.
func (g *walkEmitter) simpleEscapes(block, stops Vec, inside, closing, other Label) {
	defer g.Scope()()
	starts, t := g.c, g.t
	letters, more := g.Vec(), g.Vec()
	EscapeStarts(g.Builder, starts, block, t)
	FlagMembers(g.Builder, letters, block, `"\/tnf`)
	FlagMembers(g.Builder, more, block, "r") // b shares a nibble with it, and is rare
	g.VOr(letters, letters, more)
	FirstHardStop(g.Builder, g.n, starts, letters, stops, t, g.u)
	g.When(g.n, EQ, Imm(g.Width), func() {
		g.advance(Imm(g.Width))
		g.Jump(inside)
	})
	g.When(g.n, EQ, Imm(g.Width-1), func() { // the block may end within an escape
		g.advance(Imm(g.Width - 1))
		g.Jump(inside)
	})
	g.If(Byte(Cursor, 0).Plus(g.n, 1), EQ, Imm('"'), closing)
	g.Jump(other)
}

// oneStop handles the byte at Cursor, which is neither plain nor the closing quote.
func (g *walkEmitter) oneStop(inside, invalid Label) {
	copyEscape := func(size Imm) {
		if g.mode != validating {
			g.Mov(g.t, At(Cursor, 0))
			g.Store(At(output, 0), g.t)
		}
		g.advance(size)
		g.Jump(inside)
	}
	g.Mov(g.c, Byte(Cursor, 0))
	g.When(g.c, EQ, Imm('\\'), func() {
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
	g.When(g.c, NE, Imm(separatorLead), func() {
		WriteEscape(g.Builder, output, g.c, g.t)
		g.Add(Cursor, Cursor, Imm(1))
		g.Jump(inside)
	})
	for _, r := range "\u2028\u2029" {
		g.When(At(Cursor, 1).Sized(2), EQ, Text(string(r)[1:]), func() {
			g.write(string(jsonwire.AppendEscape(nil, r)))
			g.Add(Cursor, Cursor, Imm(3))
			g.Jump(inside)
		})
	}
	copyEscape(1)
}
