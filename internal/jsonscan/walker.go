package jsonscan

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
)

// A walker is the generated twin of [jsonwire.Scanner]: a kernel that validates
// one value and may copy its tokens. At Limit, and at anything that it does not
// accept, it stores the last checkpoint as the scanner's state and fails. A points at
// the scanner's innermost open bracket, and B at the deepest one allowed.
type walker struct {
	start  jit.Routine
	thunks [containers][jsonwire.Checkpoints]jit.Routine
}

type mode uint8

const (
	validating mode = iota
	indexing        // validating, with a record of each token
	tight           // validating, up to any white space
	compacting
	escaping // compacting, with HTML escapes
	indenting
)

func (m mode) copies() bool { return m >= compacting }

// The walkers that copy run on their own, so they have these registers to spare.
const output, outputLimit = Base, Frame

// container is what a value lies in. Each has its own copy of the code, so that
// nothing is looked up after a scalar.
type container uint8

const (
	atTop container = iota
	inArray
	inObject
	containers
)

func containerOf(bracket byte) container { return container(bracket>>6 + bracket>>5&1) }

var walkers = [...]func() *walker{
	validating: compileOnce("json validate", validating, false),
	indexing:   compileOnce("json index", indexing, false),
	tight:      compileOnce("json tight", tight, false),
	compacting: compileOnce("json compact", compacting, false),
	escaping:   compileOnce("json compact for HTML", escaping, false),
	indenting:  compileOnce("json indent", indenting, false),
}

// mappedWalkers find the ends of strings in a [stopMap].
var mappedWalkers = [...]func() *walker{
	validating: compileOnce("json validate by a map", validating, true),
	indexing:   compileOnce("json index by a map", indexing, true),
	tight:      compileOnce("json tight by a map", tight, true),
}

// validator is the validating walker once it exists, at less cost than its function.
var validator atomic.Pointer[walker]

func compileOnce(name string, m mode, mapped bool) func() *walker {
	return sync.OnceValue(func() *walker {
		w := new(walker)
		if !jit.Kernels(name, func(e *jit.Emitter) { emitWalker(e, w, m, mapped) }) {
			return nil
		}
		if m == validating && !mapped {
			validator.Store(w)
		}
		return w
	})
}

var (
	scannerAt = At(State, unsafe.Offsetof(Machine{}.Scanner))
	stateAt   = scannerAt.Offset(int(unsafe.Offsetof(jsonwire.Scanner{}.State))).Sized(1)
	openAt    = scannerAt.Offset(int(unsafe.Offsetof(jsonwire.Scanner{}.Open)))
)

// CanSkip reports whether [EmitSkip] may be used.
func CanSkip() bool { return walkers[validating]() != nil }

// EmitSkip emits the rest of a kernel that validates and consumes the value at
// Cursor, which may nest B deep. If it fails, call [Machine.FinishSkip].
func EmitSkip(b *Builder) {
	b.Lea(A, openAt)
	b.Add(B, B, A)
	b.Jump(walkers[validating]().start.Addr())
}

type walkEmitter struct {
	*jit.Emitter
	mode       mode
	mapped     bool
	c, n, t, u Reg
	at         [containers][jsonwire.Checkpoints]Label
	stop       [jsonwire.Checkpoints]Label
}

func emitWalker(e *jit.Emitter, w *walker, m mode, mapped bool) {
	g := &walkEmitter{Emitter: e, mode: m, mapped: mapped, c: e.Temp(), n: e.Temp(), t: e.Temp(), u: e.Temp()}
	for state := range jsonwire.Checkpoints {
		g.stop[state] = e.Cold(func() {
			e.Store(stateAt, Imm(state))
			e.Fail()
		})
		for in := range containers {
			g.at[in][state] = e.Label()
		}
	}
	e.Resolve((*uintptr)(&w.start), g.at[atTop][jsonwire.BeforeValue])

	g.value(atTop)
	e.Bind(g.at[atTop][jsonwire.AfterValue])
	e.Succeed()
	g.opening(inArray, jsonwire.BeforeFirstValue, ']')
	g.value(inArray)
	g.afterValue(inArray, jsonwire.BeforeValue, ']')
	g.opening(inObject, jsonwire.BeforeFirstKey, '}')
	g.key()
	g.value(inObject)
	g.afterValue(inObject, jsonwire.BeforeKey, '}')

	var mapText Label
	if mapped {
		mapText = e.Define(new(jit.Routine), "map text", g.mapText)
	}
	for in, states := range [containers][]jsonwire.State{
		inArray:  {jsonwire.BeforeFirstValue},
		inObject: {jsonwire.BeforeFirstKey, jsonwire.BeforeKey, jsonwire.InKey, jsonwire.BeforeColon},
	} {
		for _, state := range append(states, jsonwire.BeforeValue, jsonwire.InString, jsonwire.AfterValue) {
			if mapped {
				e.Resolve((*uintptr)(&w.thunks[in][state]), e.Here())
				e.Call(mapText)
				e.Thunk(new(jit.Routine), g.at[in][state])
			} else {
				e.Thunk(&w.thunks[in][state], g.at[in][state])
			}
		}
	}
}

// checkpoint loads the first byte of the next token into c. White space before that may take
// Cursor past Limit, by less than a vector.
func (g *walkEmitter) checkpoint(in container, state jsonwire.State) {
	here, stop := g.at[in][state], g.stop[state]
	g.Bind(here)
	g.If(Cursor, AboveEq, Limit, stop)
	g.Mov(g.c, Byte(Cursor, 0))
	if g.mode == tight {
		g.If(g.c, BelowEq, Imm(' '), stop)
		return
	}
	g.When(g.c, BelowEq, Imm(' '), func() {
		CountSpace(g.Builder, g.t, At(Cursor, 0))
		g.passSpace(state)
		g.Mov(g.c, Byte(Cursor, 0))
		g.If(g.c, BelowEq, Imm(' '), g.Cold(func() {
			g.If(g.t, NE, Imm(0), here)
			g.Jump(stop)
		}))
	})
}

// spaceHistory has the length of the last white space, and for each state by how much
// that differed from the one before. Any values give the right result.
type spaceHistory struct {
	last   int
	change [jsonwire.Checkpoints]int
}

// passSpace moves past t bytes of white space. Indentation is regular, so it adds a guess
// that a branch confirms, and the next token does not wait for the count.
func (g *walkEmitter) passSpace(state jsonwire.State) {
	history := At(State, unsafe.Offsetof(Machine{}.space))
	last := history.Offset(int(unsafe.Offsetof(spaceHistory{}.last)))
	change := history.Offset(int(unsafe.Offsetof(spaceHistory{}.change)) + 8*int(state))
	g.Mov(g.n, last)
	g.Add(g.n, g.n, change)
	g.Rarely(g.n, NE, g.t, func() {
		g.Sub(g.n, g.t, last)
		g.Store(change, g.n)
		g.Mov(g.n, g.t)
	})
	g.Store(last, g.n)
	g.Add(Cursor, Cursor, g.n)
}

// consume moves past text, and copies it.
func (g *walkEmitter) consume(text string) {
	g.Add(Cursor, Cursor, Imm(len(text)))
	g.write(text)
}

func (g *walkEmitter) write(text string) {
	if g.mode.copies() {
		g.StoreText(At(output, 0), text)
		g.Add(output, output, Imm(len(text)))
	}
}

// copyToken copies n bytes at Cursor, for advance to pass. It overwrites t.
func (g *walkEmitter) copyToken(n Reg) {
	if g.mode.copies() {
		CopyBlocks(g.Builder, output, At(Cursor, 0), n, g.t)
	}
}

// breakLine writes before, then starts a line at the depth of A plus change. It goes
// to stop, having written nothing, if that is too long.
func (g *walkEmitter) breakLine(before string, change int, stop Label) {
	if g.mode != indenting {
		if before != "" {
			g.write(before)
		}
		return
	}
	template := At(State, unsafe.Offsetof(Machine{}.lines))
	g.Lea(g.t, openAt.Offset(-change))
	g.Sub(g.n, A, g.t)
	g.Mul(g.n, g.n, template.Offset(int(unsafe.Offsetof(lineTemplate{}.step))))
	g.Add(g.n, g.n, template.Offset(int(unsafe.Offsetof(lineTemplate{}.start))))
	g.If(g.n, Above, Imm(maxLine), stop)
	g.If(output, AboveEq, outputLimit, stop)
	if before != "" {
		g.write(before)
	}
	CopyBlocks(g.Builder, output, template.Offset(int(unsafe.Offsetof(lineTemplate{}.text))), g.n, g.t)
	g.Add(output, output, g.n)
}

// opening handles what follows an opening bracket, and runs on into the first item.
func (g *walkEmitter) opening(in container, first jsonwire.State, closer byte) {
	g.checkpoint(in, first)
	g.When(g.c, EQ, Imm(closer), func() { g.close(closer) })
	g.breakLine("", 0, g.stop[first])
}

func (g *walkEmitter) close(closer byte) {
	g.consume(string(closer))
	g.recordClose()
	g.Sub(A, A, Imm(1))
	g.Mov(g.c, Byte(A, 0))
	g.If(g.c, EQ, Imm('{'), g.at[inObject][jsonwire.AfterValue])
	g.If(g.c, EQ, Imm('['), g.at[inArray][jsonwire.AfterValue])
	g.Succeed()
}

func (g *walkEmitter) key() {
	g.checkpoint(inObject, jsonwire.BeforeKey)
	g.If(g.c, NE, Imm('"'), g.stop[jsonwire.BeforeKey])
	g.plainMember()
	g.text(inObject, jsonwire.InKey)
	g.checkpoint(inObject, jsonwire.BeforeColon)
	g.If(g.c, NE, Imm(':'), g.stop[jsonwire.BeforeColon])
	g.consume(":")
	g.spaceAfterColon()
	g.ifBlank(Cursor, func() { g.Add(Cursor, Cursor, Imm(1)) })
}

// ifBlank emits pass for a space at an address, unless the walker stops at those.
func (g *walkEmitter) ifBlank(at Reg, pass func()) {
	if g.mode != tight {
		g.When(Byte(at, 0), EQ, Imm(' '), pass)
	}
}

func (g *walkEmitter) spaceAfterColon() {
	if g.mode == indenting {
		g.write(" ")
	}
}

// value runs on into the code for after it.
func (g *walkEmitter) value(in container) {
	stop, after := g.stop[jsonwire.BeforeValue], g.at[in][jsonwire.AfterValue]
	g.checkpoint(in, jsonwire.BeforeValue)
	g.When(g.c, Above, Imm('9'), func() {
		for _, inner := range []struct {
			bracket string
			first   Label
		}{{"{", g.at[inObject][jsonwire.BeforeFirstKey]}, {"[", g.at[inArray][jsonwire.BeforeFirstValue]}} {
			g.When(g.c, EQ, Text(inner.bracket), func() {
				g.If(A, AboveEq, B, stop)
				g.Add(A, A, Imm(1))
				g.Store(Byte(A, 0), g.c)
				g.recordOpen()
				g.consume(inner.bracket)
				g.Jump(inner.first)
			})
		}
		for _, word := range []string{"null", "true", "false"} {
			g.When(g.c, EQ, Imm(word[0]), func() {
				g.If(At(Cursor, len(word)-4).Sized(4), NE, Text(word[len(word)-4:]), stop)
				g.recordScalar(Imm(len(word)))
				g.consume(word)
				g.Jump(after)
			})
		}
		g.Jump(stop)
	})
	g.When(g.c, NE, Imm('"'), func() {
		g.number(in)
		g.advance(g.n)
		g.Jump(after)
	})
	g.text(in, jsonwire.InString)
}

// number measures the number at Cursor into n, and copies or records it. In an array it goes
// on through those that follow on the same line, whose mask need not wait for the length before.
func (g *walkEmitter) number(in container) {
	stop, measured, last := g.stop[jsonwire.BeforeValue], g.Label(), g.Label()
	long := g.Cold(func() {
		g.If(Cursor, AboveEq, Limit, stop)
		MeasureNumber(g.Builder, g.n, Cursor, g.u, g.t, stop)
		g.Jump(measured)
	})
	kernel.NonDigitMask(g.Builder, g.u, At(Cursor, 0), g.t)
	lengthByMask(g.Builder, g.n, Cursor, g.u, g.t, long)
	g.Bind(measured)
	g.copyToken(g.n)
	g.recordScalar(g.n)
	if in != inArray || g.mode == indenting {
		return
	}
	g.If(Byte(Cursor, 0).Plus(g.n, 1), NE, Imm(','), last)
	g.If(Byte(Cursor, 1).Plus(g.n, 1), Below, Imm(' '), last)
	g.If(g.n, AboveEq, Imm(shortNumber), last)
	g.maskNonDigits(g.u)
	if g.mode.copies() {
		g.Store(Byte(output, 0).Plus(g.n, 1), Imm(','))
	}
	g.Add(g.n, g.n, Imm(1))
	g.Shr(g.u, g.u, g.n)
	g.advance(g.n)
	g.ifBlank(Cursor, func() {
		g.Add(Cursor, Cursor, Imm(1))
		g.Shr(g.u, g.u, Imm(1))
	})
	g.If(Cursor, AboveEq, Limit, stop)
	lengthByMask(g.Builder, g.n, Cursor, g.u, g.t, g.at[in][jsonwire.BeforeValue])
	g.Jump(measured)
	g.Bind(last)
}

func (g *walkEmitter) afterValue(in container, item jsonwire.State, closer byte) {
	stop := g.stop[jsonwire.AfterValue]
	g.checkpoint(in, jsonwire.AfterValue)
	g.When(g.c, EQ, Imm(','), func() {
		g.breakLine(",", 0, stop)
		g.Add(Cursor, Cursor, Imm(1))
		g.Jump(g.at[in][item])
	})
	g.If(g.c, NE, Imm(closer), stop)
	g.breakLine("", -1, stop)
	g.close(closer)
}

// advance moves past n bytes that have been copied already.
func (g *walkEmitter) advance(n Operand) {
	g.Add(Cursor, Cursor, n)
	if g.mode.copies() {
		g.Add(output, output, n)
	}
}
