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

func (g *walkEmitter) anyText(in container, state jsonwire.State) {
	defer g.Scope()()
	block, stops := g.Vec(), g.Vec()
	inside, stop, loaded, closing := g.at[in][state], g.stop[state], g.Label(), g.Label()
	load := func() {
		g.VMov(block, At(Cursor, 0))
		if g.mode.copies() {
			g.VStore(At(output, 0), block)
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
	load()
	g.VFirst(g.n, stops)
	g.If(g.n, EQ, Imm(g.Width), g.Cold(func() {
		g.advance(Imm(g.Width))
		g.Bind(inside)
		g.If(Cursor, AboveEq, Limit, stop)
		for range 2 {
			load()
			g.VFirst(g.n, stops)
			g.If(g.n, NE, Imm(g.Width), loaded)
			g.advance(Imm(g.Width))
		}
		g.Jump(inside)
	}))
	g.Bind(loaded)
	g.If(Byte(Cursor, 0).Plus(g.n, 1), NE, Imm('"'), g.Cold(func() {
		single := g.Label()
		g.simpleEscapes(block, stops, load, stop, closing, single)
		g.Bind(single)
		g.advance(g.n)
		g.oneStop(inside, stop)
	}))
	g.Bind(closing)
	g.Add(g.n, g.n, Imm(1))
	g.advance(g.n)
}

// simpleEscapes takes whole blocks at once while they have no stops other than
// common two-byte escapes. Then n is the index of the closing quote or another stop.
func (g *walkEmitter) simpleEscapes(block, stops Vec, load func(), stop, closing, other Label) {
	defer g.Scope()()
	starts, letters := g.c, g.Vec()
	again := g.Here()
	EscapeStarts(g.Builder, starts, block, g.t)
	FlagMembers(g.Builder, letters, block, `"\/tnf`)
	FirstHardStop(g.Builder, g.n, starts, letters, stops, g.t, g.u)
	// One short of a block, the block may end within an escape. Branching on the size
	// lets the next load start before this block's masks are known.
	for _, size := range []Imm{Imm(g.Width), Imm(g.Width - 1)} {
		g.When(g.n, EQ, size, func() {
			g.advance(size)
			g.If(Cursor, AboveEq, Limit, stop)
			load()
			g.Jump(again)
		})
	}
	g.If(Byte(Cursor, 0).Plus(g.n, 1), EQ, Imm('"'), closing)
	g.Jump(other)
}

// oneStop handles the byte at Cursor, which is neither plain nor the closing quote.
func (g *walkEmitter) oneStop(inside, invalid Label) {
	copyEscape := func(size Imm) {
		if g.mode.copies() {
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
	EscapeHTML(g.Builder, output, Cursor, g.c, g.t, inside)
}
