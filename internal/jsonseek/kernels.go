package jsonseek

import (
	"sync"
	"sync/atomic"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/kernel"
)

// kernels are the generated twins of the loops in seeker.go. Each goes as far as
// the text is ordinary and below Limit, and then names a [stop] for Go to go on from.
type kernels struct {
	keys     jit.Routine // from a key to the next one that passes the filter
	members  jit.Routine // likewise from a member's value
	elements jit.Routine // from an element over as many as are wanted
	rest     jit.Routine // from within a container to its end
	locate   jit.Routine // see [Locator]
	float    jit.Routine
}

// stop is where a kernel has left Cursor.
type stop uintptr

const (
	atKey stop = iota
	atValue
	atWantedValue // mark is its key, which is plain and ends at keyEnd
	afterValue
	inContainer // see depth and inString
	located     // past the value that a Locator was given
	stops
)

// The registers that Go sets or reads.
const (
	mark      = Base  // the start of the key or value being read
	wanted    = Frame // a Filter, or how many elements are left to skip
	depth     = A     // how many brackets are open, less one
	keyEnd    = A
	inString  = B                // all ones or zero
	safeDepth = Reg(NumRegs - 1) // below this depth, no block can nest too deep
	stoppedAt = Reg(NumRegs - 2)
)

// While a mirror is on, these have the address of the next byte to copy, and how
// far from that its copy goes.
const mirrorNext, mirrorDistance = 0, 8

// mirrorLead is how far ahead a mirror asks for the memory that it copies to. That is
// new, so seldom in a cache, and stores alone fetch too few lines at a time.
const mirrorLead = 4 << 10

// straddles is where a kernel notes that an escape ends in the next block.
var straddles = jit.ScratchAt(16)

var (
	compilers = [...]func() *kernels{compileOnce(false), compileOnce(true)}
	plain     atomic.Pointer[kernels] // the first of those, without the cost of a call
)

func plainKernels() *kernels {
	if k := plain.Load(); k != nil {
		return k
	}
	return loadPlainKernels()
}

func loadPlainKernels() *kernels {
	plain.Store(compilers[0]())
	return plain.Load()
}

func mirroringKernels() *kernels { return compilers[1]() }

func compileOnce(mirrors bool) func() *kernels {
	return sync.OnceValue(func() *kernels {
		k := new(kernels)
		if !jit.Kernels("json seek", func(e *jit.Emitter) { emitKernels(e, k, mirrors) }) {
			return nil
		}
		return k
	})
}

type emitter struct {
	*jit.Emitter
	mirrors, countsElements                   bool
	t, u, quotes, opens, closes               Reg
	quote, backslash, caseBit, opener, closer Vec
	stop                                      [stops]Label
}

func emitKernels(e *jit.Emitter, k *kernels, mirrors bool) {
	var parseFloat Label
	if !mirrors {
		parseFloat = e.Func("json parse float")
		kernel.ParseFloat(e.Builder, 8)
	}
	g := &emitter{
		Emitter: e, mirrors: mirrors, t: e.Temp(), u: e.Temp(), quotes: e.Temp(), opens: e.Temp(), closes: e.Temp(),
		quote: e.BlockVec(), backslash: e.BlockVec(), caseBit: e.BlockVec(), opener: e.BlockVec(), closer: e.BlockVec(),
	}
	for s := range stops {
		g.stop[s] = e.Cold(func() {
			if s == atKey || s == atValue {
				e.Mov(Cursor, mark)
			}
			e.Mov(stoppedAt, Imm(s))
			e.Exit(Imm(0))
		})
	}
	value := e.Label()
	e.Define(&k.keys, "json seek key", func() {
		g.constants()
		next := g.Here()
		g.key()
		g.stopIfWanted()
		passed := g.Label()
		g.shortValue(passed)
		g.Bind(value)
		g.value()
		g.Bind(passed)
		g.comma()
		g.Jump(next)
	})
	e.Define(&k.members, "json seek member", func() {
		g.constants()
		g.Jump(value)
	})
	e.Define(&k.elements, "json seek element", func() {
		g.countsElements = true
		defer func() { g.countsElements = false }()
		g.constants()
		next := g.Here()
		g.value()
		g.If(wanted, EQ, Imm(1), g.stop[afterValue])
		g.comma()
		g.Sub(wanted, wanted, Imm(1))
		g.Mov(mark, Cursor)
		g.space(g.stop[atValue])
		g.Jump(next)
	})
	e.Define(&k.rest, "json seek end", func() {
		g.constants()
		g.container(g.stop[afterValue])
	})
	if !mirrors {
		e.Define(&k.locate, "json locate", g.locate)
		e.Define(&k.float, "json float", func() { g.float(parseFloat) })
	}
}

func (g *emitter) constants() {
	g.VMov(g.quote, Splat('"'))
	g.VMov(g.backslash, Splat('\\'))
	g.VMov(g.caseBit, Splat('['^'{'))
	g.VMov(g.opener, Splat('{'))
	g.VMov(g.closer, Splat('}'))
}

// space consumes white space and leaves Cursor below Limit, or goes to decline.
func (g *emitter) space(decline Label) {
	again := g.Here()
	g.If(Cursor, AboveEq, Limit, decline)
	g.If(Byte(Cursor, 0), BelowEq, Imm(' '), g.Cold(func() { jsonscan.SkipSpace(g.Builder, g.t, again, decline) }))
}

func (g *emitter) comma() {
	g.space(g.stop[afterValue])
	g.If(Byte(Cursor, 0), NE, Imm(','), g.stop[afterValue])
	g.Add(Cursor, Cursor, Imm(1))
}

// key consumes a plain key and its colon. It leaves the key's length in u, and its last
// byte in quotes.
func (g *emitter) key() {
	defer g.Scope()()
	text, flags, length, decline := g.Vec(), g.Vec(), g.u, g.stop[atKey]
	afterColon := g.Label()
	g.Mov(mark, Cursor)
	g.space(decline)
	g.Mov(mark, Cursor)
	g.If(Byte(Cursor, 0), NE, Imm('"'), decline)
	more := g.Here()
	g.VMov(text, At(Cursor, 1))
	jsonscan.FlagStringStops(g.Builder, flags, text, true)
	g.VFirst(g.t, flags)
	g.Add(Cursor, Cursor, g.t)
	g.If(g.t, EQ, Imm(g.Width), g.Cold(func() {
		g.If(Cursor, Below, Limit, more)
		g.Jump(decline)
	}))
	g.Sub(length, Cursor, mark)
	g.Lea(keyEnd, At(Cursor, 2))
	g.Mov(g.quotes, At(Cursor, -1).Sized(2))
	g.If(At(Cursor, 1).Sized(2), NE, Text(`":`), g.Cold(func() {
		g.If(Byte(Cursor, 1), NE, Imm('"'), decline)
		g.Mov(Cursor, keyEnd)
		g.space(decline)
		g.If(Byte(Cursor, 0), NE, Imm(':'), decline)
		g.Add(Cursor, Cursor, Imm(1))
		g.Jump(afterColon)
	}))
	g.Add(Cursor, Cursor, Imm(3))
	g.Bind(afterColon)
	g.When(Byte(Cursor, 0), EQ, Imm(' '), func() { g.Add(Cursor, Cursor, Imm(1)) })
	g.space(decline)
}

// stopIfWanted is the twin of keyBit.
func (g *emitter) stopIfWanted() {
	length := g.u
	g.Shr(g.t, length, Imm(1))
	g.Mov(g.t, Byte(mark, 1).Plus(g.t, 1))
	g.Lea(g.t, At(length, 0).Plus(g.t, 8))
	g.Add(g.t, g.t, g.quotes)
	g.Mul(g.t, g.t, Imm(keyMixer))
	g.Shr(g.t, g.t, Imm(26))
	g.Shr(g.t, wanted, g.t)
	g.If(g.t, AnyBits, Imm(1), g.stop[atWantedValue])
}

// shortValue consumes the value at Cursor and goes to done, if it is a string without escapes
// or an integer and ends within a block of its item's start at mark. Its end then does not wait for a key's.
func (g *emitter) shortValue(done Label) {
	defer g.Scope()()
	text, flags, other := g.Vec(), g.Vec(), g.Label()
	end := func(skip int, flag func()) {
		jsonscan.MaskOf(g.Builder, g.u, g.t, func(offset int) Vec {
			g.VMov(text, At(mark, offset+skip))
			flag()
			return flags
		})
		g.Sub(g.t, Cursor, mark)
		g.If(g.t, AboveEq, Imm(BlockSize), other)
		g.Shr(g.u, g.u, g.t)
		g.If(g.u, EQ, Imm(0), other)
		g.TrailingZeros(g.u, g.u)
	}
	g.When(Byte(Cursor, 0), EQ, Imm('"'), func() {
		end(1, func() {
			g.VEqual(flags, text, g.quote.Part())
			g.VEqual(text, text, g.backslash.Part())
			g.VOr(flags, flags, text)
		})
		g.If(Byte(Cursor, 1).Plus(g.u, 1), NE, Imm('"'), other)
		g.Lea(Cursor, At(Cursor, 2).Plus(g.u, 1))
		g.Jump(done)
	})
	g.If(Byte(Cursor, 0), Above, Imm('9'), other)
	g.If(Byte(Cursor, 0), Below, Imm('0'), other)
	end(0, func() { kernel.NonDigits(g.Builder, flags, text) })
	g.If(Byte(Cursor, 0).Plus(g.u, 1), NE, Imm(','), other)
	g.Add(Cursor, Cursor, g.u)
	g.Jump(done)
	g.Bind(other)
}

// value consumes the value at Cursor, which is below Limit.
func (g *emitter) value() {
	defer g.Scope()()
	text, flags, more := g.Vec(), g.Vec(), g.Vec()
	done, decline := g.Label(), g.stop[atValue]
	g.Mov(mark, Cursor)
	g.Mov(g.t, Byte(Cursor, 0))
	g.When(g.t, EQ, Imm('"'), func() {
		g.Add(Cursor, Cursor, Imm(1))
		next := g.Here()
		g.If(Cursor, AboveEq, Limit, decline)
		g.VMov(text, At(Cursor, 0))
		g.VEqual(flags, text, g.quote.Part())
		g.VEqual(more, text, g.backslash.Part())
		g.VOr(flags, flags, more)
		g.VFirst(g.t, flags)
		g.When(g.t, EQ, Imm(g.Width), func() {
			g.Add(Cursor, Cursor, Imm(g.Width))
			g.Jump(next)
		})
		g.Lea(Cursor, At(Cursor, 1).Plus(g.t, 1))
		g.If(Byte(Cursor, -1), EQ, Imm('"'), done)
		g.Add(Cursor, Cursor, Imm(1))
		g.Jump(next)
	})
	g.Or(g.t, g.t, Imm('['^'{'))
	g.When(g.t, EQ, Imm('{'), func() {
		g.Add(Cursor, Cursor, Imm(1))
		g.Mov(depth, Imm(0))
		g.Mov(inString, Imm(0))
		g.container(done)
	})
	// This is endsWord.
	g.VMov(text, At(Cursor, 0))
	g.VOr(more, text, g.caseBit.Part())
	jsonscan.FlagMembers(g.Builder, flags, more, ",{}")
	g.VGreater(more, Splat('"'+1), text)
	g.VOr(flags, flags, more)
	g.VEqual(more, text, g.backslash.Part())
	g.VOr(flags, flags, more)
	g.VFirst(g.t, flags)
	g.If(g.t, NoBits, Imm(g.Width-1), decline) // empty or long
	g.Add(Cursor, Cursor, g.t)
	g.Bind(done)
}

// container consumes text until no bracket is open, and goes to done.
func (g *emitter) container(done Label) {
	defer g.Scope()()
	decline := g.stop[inContainer]
	step := g.BlockStep()
	block := make([]Vec, BlockSize/step)
	for i := range block {
		block[i] = g.BlockVec()
	}
	mask := func(d Reg, c Vec) {
		g.JoinMasks(d, g.t, step, func(part Reg, offset int) { g.VMatch(part, block[offset/step], c) })
	}
	// brackets counts those outside the strings, whose bytes are now set in quotes.
	brackets := func() {
		for _, text := range block {
			g.VOr(text, text, g.caseBit)
		}
		mask(g.opens, g.opener)
		mask(g.closes, g.closer)
		g.AndNot(g.opens, g.opens, g.quotes)
		g.AndNot(g.closes, g.closes, g.quotes)
		g.count(done, decline)
		g.Sar(inString, g.quotes, Imm(63))
		g.Add(Cursor, Cursor, Imm(BlockSize))
	}

	g.If(Cursor, AboveEq, Limit, decline)
	next := g.Here()
	if g.mirrors {
		g.mirror(block[0])
	}
	for i, text := range block {
		g.VMov(text, At(Cursor, i*step))
	}
	g.anyMatch(g.u, block, g.backslash)
	mask(g.quotes, g.quote)
	g.If(g.u, NE, Imm(0), g.Cold(func() {
		starts := g.u
		if len(block) > 1 {
			mask(starts, g.backslash)
		}
		jsonscan.KeepEscapeStarts(g.Builder, starts, g.t)
		g.Add(g.t, starts, starts)
		g.AndNot(g.quotes, g.quotes, g.t)
		g.fillStrings()
		g.AndNot(g.t, starts, g.quotes)
		g.If(g.t, NE, Imm(0), decline)
		g.Store(straddles, starts)
		brackets()
		g.Rarely(straddles, LT, Imm(0), func() { g.Add(Cursor, Cursor, Imm(1)) })
		g.If(Cursor, Below, Limit, next)
		g.Jump(decline)
	}))
	g.fillStrings()
	brackets()
	g.If(Cursor, Below, Limit, next)
	g.Jump(decline)
}

// anyMatch sets d to zero unless block holds c. For a block of one vector, d is its mask.
func (g *emitter) anyMatch(d Reg, block []Vec, c Vec) {
	if len(block) == 1 {
		g.VMatch(d, block[0], c)
		return
	}
	defer g.Scope()()
	found, flags := g.Vec(), g.Vec()
	g.VEqual(found, block[0], c)
	for _, text := range block[1:] {
		g.VEqual(flags, text, c)
		g.VOr(found, found, flags)
	}
	g.VMask(d, found)
}

// mirror copies one more block, unless that would get ahead of Cursor.
func (g *emitter) mirror(v Vec) {
	g.Mov(g.t, jit.ScratchAt(mirrorNext))
	g.When(g.t, BelowEq, Cursor, func() {
		g.Mov(g.u, jit.ScratchAt(mirrorDistance))
		g.Prefetch(At(g.t, mirrorLead).Plus(g.u, 1))
		for i := 0; i < BlockSize; i += g.BlockStep() {
			g.VMov(v, At(g.t, i))
			g.VStore(At(g.t, i).Plus(g.u, 1), v)
		}
		g.Add(g.t, g.t, Imm(BlockSize))
		g.Store(jit.ScratchAt(mirrorNext), g.t)
	})
}

// fillStrings turns the mask of quotes into that of the bytes within strings.
func (g *emitter) fillStrings() {
	g.PrefixXor(g.quotes, g.quotes)
	g.Xor(g.quotes, g.quotes, inString)
}

// count adds a block's brackets to depth. If the last one closes on the way, it
// moves Cursor past that and goes to done.
func (g *emitter) count(done, nearLimit Label) {
	counted := g.Label()
	g.OnesCount(g.u, g.closes)
	g.OnesCount(g.t, g.opens)
	g.Sub(depth, depth, g.u)
	// One branch for both rare cases, since the loop is bound by its count of instructions.
	g.If(depth, AboveEq, safeDepth, g.Cold(func() {
		g.Add(g.t, g.t, depth)
		g.Add(depth, depth, g.u)
		g.If(depth, AboveEq, safeDepth, nearLimit)
		// A bracket that directly follows an opening one cannot be the last. The borrow
		// from each opening bracket runs to the next bracket, which picks those out.
		spare := mark
		g.Or(g.u, g.opens, g.closes)
		g.Add(spare, g.opens, g.opens)
		g.Sub(g.u, g.u, spare)
		g.And(g.u, g.u, g.closes)
		g.OnesCount(g.u, g.u)
		g.When(g.u, Above, depth, func() {
			each := g.Here()
			g.TrailingZeros(g.u, g.closes)
			g.LowBits(spare, g.opens, g.u)
			g.OnesCount(spare, spare)
			g.Add(spare, spare, depth)
			g.Sub(depth, depth, Imm(1))
			g.When(spare, EQ, Imm(0), func() { g.lastBracket(g.u, spare, done) })
			g.ClearLowest(g.closes, g.closes)
			g.If(g.closes, NE, Imm(0), each)
		})
		g.Mov(depth, g.t)
		g.Jump(counted)
	}))
	g.Add(depth, depth, g.t)
	g.Bind(counted)
}

// lastBracket ends a value at an index of the block and goes to done. If another
// element to skip opens at once within the block, it counts that and runs on instead.
func (g *emitter) lastBracket(index, t Reg, done Label) {
	leave, stay := g.Label(), g.Label()
	if g.countsElements {
		g.If(wanted, EQ, Imm(1), leave)
		g.If(index, AboveEq, Imm(BlockSize-len(",{")), leave)
		g.Mov(t, At(Cursor, 1).Plus(index, 1).Sized(2))
		g.Or(t, t, Imm(('['^'{')<<8))
		g.If(t, NE, Text(",{"), leave)
		g.Sub(wanted, wanted, Imm(1))
		g.Jump(stay)
	}
	g.Bind(leave)
	g.Lea(Cursor, At(Cursor, 1).Plus(index, 1))
	g.Jump(done)
	g.Bind(stay)
}
