package jsondec

import (
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/kernel"
)

// kernels are the routines that all units share. Each is entered with Try, and
// those for a value fail with Cursor unchanged unless they say otherwise.
var kernels struct {
	int, uint, float32, float64       jit.Routine // the value in A
	time                              jit.Routine // into the time.Time at A
	number, quotedNumber, twiceQuoted jit.Routine // only measure: the length in B
	bytes                             jit.Routine // the text in A and B
	unquote, share                    jit.Routine // see emitUnquote
	intern                            jit.Routine
	skip                              jit.Routine // B is the depth within the unit
	unusual                           jit.Routine
	space                             jit.Routine // see countIndentation; fails if there is none
	firstKey, nextKey                 jit.Routine // B is as for space
	findKey                           jit.Routine

	passASCII, unquoteRest, decodeBase64 jit.Routine // thunks
}

func stateAt(offset uintptr) Mem { return At(State, unsafe.Offsetof(machine{}.decoder)+offset) }

var (
	arenaOffset  = unsafe.Offsetof(machine{}.decoder) + unsafe.Offsetof(decoder{}.arena)
	textNext     = (&alloc.Access{Offset: arenaOffset}).TextNext()
	textEnd      = (&alloc.Access{Offset: arenaOffset}).TextEnd()
	checkedAt    = stateAt(unsafe.Offsetof(decoder{}.checked)).Sized(1)
	depthLimitAt = stateAt(unsafe.Offsetof(decoder{}.depthLimit))
	valueStartAt = stateAt(unsafe.Offsetof(decoder{}.valueStart))
)

var kernelsReady = sync.OnceValue(func() bool {
	return jsonscan.CanSkip() && jit.Kernels("json decode kernels", emitKernels)
})

func emitKernels(e *jit.Emitter) {
	b, k := e.Builder, &kernels
	fail := b.Cold(b.Fail)
	scalar := func(r *jit.Routine, name string, body func()) {
		e.Define(r, name, func() {
			body()
			b.Succeed()
		})
	}
	scalar(&k.int, "parse int", func() { kernel.ParseInt(b, true, fail) })
	scalar(&k.uint, "parse uint", func() { kernel.ParseInt(b, false, fail) })
	e.Define(&k.float64, "parse float64", func() { kernel.ParseFloat(b, 8) })
	e.Define(&k.float32, "parse float32", func() { kernel.ParseFloat(b, 4) })
	scalar(&k.time, "parse time", func() { kernel.ParseTime(b, '"', stateAt(unsafe.Offsetof(decoder{}.zones)), fail) })
	measure := func(at Reg) { jsonscan.MeasureNumber(b, B, at, b.Temp(), b.Temp(), fail) }
	scalar(&k.number, "measure number", func() { measure(Cursor) })
	scalar(&k.quotedNumber, "measure quoted number", func() {
		b.If(Byte(Cursor, 0), NE, Imm('"'), fail)
		b.Add(A, Cursor, Imm(1))
		measure(A)
		b.If(Byte(A, 0).Plus(B, 1), NE, Imm('"'), fail)
	})
	e.Define(&k.skip, "skip value", func() {
		b.Add(A, B, jit.FrameDepth)
		b.Mov(B, depthLimitAt)
		b.Sub(B, B, A)
		jsonscan.EmitSkip(b)
	})
	e.Define(&k.unusual, "space or null", func() { emitUnusual(b, fail) })
	scalar(&k.space, "white space", func() {
		countIndentation(b, At(Cursor, 0))
		b.If(B, EQ, Imm(0), fail)
		b.Add(Cursor, Cursor, B)
	})
	emitKeyKernels(e, fail)
	emitTextKernels(e, fail)
}

// indents has for each depth the length of the last white space before a token there. Any
// values give the right result.
type indents [32]uint8

// countIndentation replaces a depth within the unit, in B, by the length of the white space at m,
// up to one wide vector. It takes the length that was last seen at that depth, and a branch
// confirms it, so that the next token does not wait for the count. It overwrites A.
func countIndentation(b *Builder, m Mem) {
	defer b.Scope()()
	depth := b.Temp()
	last := stateAt(unsafe.Offsetof(decoder{}.indents)).Plus(depth, 1).Sized(1)
	b.Add(depth, B, jit.FrameDepth)
	b.And(depth, depth, Imm(len(indents{})-1))
	b.Mov(B, last)
	jsonscan.CountSpace(b, A, m)
	b.Rarely(A, NE, B, func() {
		b.Store(last, A)
		b.Mov(B, A)
	})
}

// emitUnusual looks at what a value's code did not expect. It consumes white space
// and sets A to 0, or consumes a null and sets A to 1.
func emitUnusual(b *Builder, fail Label) {
	b.If(Cursor, AboveEq, Limit, fail)
	b.When(At(Cursor, 0).Sized(4), EQ, Text("null"), func() {
		b.Add(Cursor, Cursor, Imm(4))
		b.Mov(A, Imm(1))
		b.Succeed()
	})
	b.If(Byte(Cursor, 0), Above, Imm(' '), fail)
	skipped := b.Label()
	b.When(Byte(Cursor, 1), Above, Imm(' '), func() { // a lone space is not worth waiting for a count
		b.When(Byte(Cursor, 0), EQ, Imm(' '), func() {
			b.Add(Cursor, Cursor, Imm(1))
			b.Jump(skipped)
		})
	})
	jsonscan.SkipSpace(b, A, skipped, fail)
	b.Bind(skipped)
	b.Mov(A, Imm(0))
	b.Succeed()
}

// Where the code for a scalar keeps the Cursor to go back to.
var startAt, quoteAt = jit.ScratchAt(0), jit.ScratchAt(8)
