package jsondec

import (
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
)

func emitKeyKernels(e *jit.Emitter, fail Label) {
	b, k := e.Builder, &kernels
	e.Define(&k.firstKey, "reach first key", func() { emitReachKey(b, '{', fail) })
	e.Define(&k.nextKey, "reach next key", func() { emitReachKey(b, ',', fail) })
	e.Define(&k.findKey, "find key", func() { emitFindKey(b, fail) })
}

// emitReachKey moves past a separator and a little white space to an opening quote.
func emitReachKey(b *Builder, separator byte, fail Label) {
	b.If(Cursor, AboveEq, Limit, fail)
	b.If(Byte(Cursor, 0), NE, Imm(separator), fail)
	b.When(Byte(Cursor, 1), EQ, Imm('"'), func() {
		b.Add(Cursor, Cursor, Imm(1))
		b.Succeed()
	})
	countIndentation(b, At(Cursor, 1))
	b.If(Byte(Cursor, 1).Plus(B, 1), NE, Imm('"'), fail)
	b.Lea(Cursor, At(Cursor, 1).Plus(B, 1))
	b.Succeed()
}

// hashKey sets d to a hash, still to be multiplied, of the n bytes at key, whatever
// their case. It overwrites t and u.
func hashKey(b *Builder, d, key, n, t, u Reg) {
	b.Mov(u, Imm(8))
	b.MovIf(u, n, n, Below, u)
	b.Sub(t, n, u)
	b.Mov(d, Bits(caseBits))
	b.Mov(t, At(key, 0).Plus(t, 1))
	b.Or(t, t, d)
	b.Or(d, d, At(key, 0))
	b.Lea(d, At(d, 0).Plus(d, 2))
	b.Add(d, d, t)
	b.Mul(u, u, Imm(-8))
	b.Shl(d, d, u)
	b.Add(d, d, n)
}

// keyFinder emits the lookup of the n bytes at key in the fieldTable at A.
type keyFinder struct {
	*Builder
	key, n Reg
	// Both are reached with the closing quote at key+n. At found, A has the code for the value.
	found, unknown Label
	fail           Label
}

// emitFindKey looks up the key at Cursor in the fieldTable at A. It moves to the
// value and sets A to the code for it.
func emitFindKey(b *Builder, fail Label) {
	f := keyFinder{b, b.Temp(), b.Temp(), b.Label(), b.Label(), fail}
	odd, long := b.Label(), b.Label()
	b.Add(f.key, Cursor, Imm(1))
	f.first(f.n, long, func(flags, text Vec, _ Mem) { jsonscan.FlagStringStops(b, flags, text, true) })
	b.If(Byte(f.key, 0).Plus(f.n, 1), NE, Imm('"'), odd)
	f.lookUp(f.unknown)
	b.Bind(f.found)
	f.reachValue()

	b.Bind(f.unknown)
	b.Mov(A, At(A, unsafe.Offsetof(fieldTable{}.unknown)))
	b.If(A, EQ, Imm(0), fail)
	f.reachValue()

	b.Bind(odd)
	f.oddKey(long)
	b.Bind(long)
	f.longKey()
}

// first sets d to the index of the first of maxKey bytes at key that is flagged, or goes to none.
func (f keyFinder) first(d Reg, none Label, flag func(flags, text Vec, at Mem)) {
	defer f.Scope()()
	text, flags, done := f.Vec(), f.Vec(), f.Label()
	for i := 0; i < maxKey; i += f.Width {
		f.VMov(text, At(f.key, i))
		flag(flags, text, At(f.key, i))
		f.VFirst(d, flags)
		if i > 0 {
			f.Add(d, d, Imm(i))
		}
		f.If(d, Below, Imm(i+f.Width), done)
	}
	f.Jump(none)
	f.Bind(done)
}

// lookUp sets A to the code for a key that a quote follows, or goes to absent. It overwrites B.
func (f keyFinder) lookUp(absent Label) {
	defer f.Scope()()
	slot, t, entry := B, f.Temp(), f.Temp()
	hashKey(f.Builder, slot, f.key, f.n, t, entry)
	f.Mul(slot, slot, At(A, unsafe.Offsetof(fieldTable{}.multiplier)))
	f.Mov(t, At(A, unsafe.Offsetof(fieldTable{}.shift)))
	f.Shr(slot, slot, t)
	f.Mov(t, At(A, unsafe.Offsetof(fieldTable{}.slots)))
	f.Lea(slot, At(t, -8).Plus(slot, 8))

	probe, matched, text := f.Here(), f.Label(), f.Vec()
	f.Add(slot, slot, Imm(8))
	f.Mov(entry, At(slot, 0))
	f.If(entry, EQ, Imm(0), absent)
	f.If(f.n, NE, At(entry, unsafe.Offsetof(keyedCode{}.size)), probe)
	for i := 0; i < maxKey; i += f.Width {
		f.VMov(text, At(f.key, i))
		f.VAnd(text, text, At(entry, unsafe.Offsetof(keyedCode{}.mask)).Offset(i))
		f.VXor(text, text, At(entry, unsafe.Offsetof(keyedCode{}.want)).Offset(i))
		f.VIf(text, AnyBits, probe)
		f.If(f.n, Below, Imm(i+f.Width), matched)
	}
	f.Bind(matched)
	f.Mov(A, At(entry, unsafe.Offsetof(keyedCode{}.target)))
	f.If(A, EQ, Imm(0), f.fail)
	f.Mov(A, At(A, 0))
}

// reachValue moves Cursor past the quote at key+n and its colon, and ends the kernel.
func (f keyFinder) reachValue() {
	f.Add(f.key, f.key, f.n)
	f.Rarely(At(f.key, 0).Sized(2), NE, Text(`":`), func() {
		f.Mov(f.n, At(f.key, 0).Sized(4))
		f.And(f.n, f.n, Imm(0xFFFFFF))
		f.If(f.n, NE, Text(`" :`), f.fail)
		f.Add(f.key, f.key, Imm(1))
	})
	f.Add(Cursor, f.key, Imm(2))
	f.When(Byte(Cursor, 0), EQ, Imm(' '), func() { f.Add(Cursor, Cursor, Imm(1)) })
	f.Succeed()
}

// flagFoldingLetters flags where the text at m may have a letter outside ASCII whose other
// case is within it. A key that the table lacks is unknown only without those.
func (f keyFinder) flagFoldingLetters(flags, text Vec, m Mem) {
	defer f.Scope()()
	first, second := f.Vec(), f.Vec()
	f.VXor(flags, flags, flags)
	for _, letter := range []string{"\u017f", "\u212a"} { // the long s and the Kelvin sign
		f.VEqual(first, text, Splat(letter[0]))
		f.VMov(second, m.Offset(1))
		f.VEqual(second, second, Splat(letter[1]))
		f.VAnd(first, first, second)
		f.VOr(flags, flags, first)
	}
}

func (f keyFinder) requireWholeTable() {
	f.If(At(A, unsafe.Offsetof(fieldTable{}.partial)).Sized(1), NE, Imm(0), f.fail)
}

// oddKey unquotes a key with an escape or a byte outside ASCII, and looks that up. It goes
// to other if it cannot.
func (f keyFinder) oddKey(other Label) {
	// No scalar is being read, so the scratch space is free. Wide stores reach at most 40 bytes
	// past the text's maxKey, which is within it.
	tableAt, textAt := jit.ScratchAt(8), jit.ScratchAt(16)
	restore := func() {
		f.Mov(Cursor, startAt)
		f.Mov(A, tableAt)
	}
	f.Store(startAt, Cursor)
	f.Store(tableAt, A)
	f.Mov(Cursor, f.key)
	f.Lea(B, textAt)
	f.Lea(A, textAt.Offset(maxKey-1))
	f.Free(f.key, f.n)
	unquoteLoop(f.Builder, A, f.Cold(func() {
		restore()
		f.Jump(other)
	}), nil)
	f.key, f.n = f.Temp(), f.Temp()
	defer f.Scope()()
	quote, t := f.Temp(), f.Temp()
	f.Sub(quote, Cursor, Imm(1))
	restore()
	f.Store(Byte(B, 0), Imm('"'))
	f.Lea(f.key, textAt)
	f.Sub(f.n, B, f.key)
	goTo := func(target Label) {
		f.Sub(f.key, quote, f.n)
		f.Jump(target)
	}
	f.lookUp(f.Cold(func() {
		plain := f.Label()
		f.requireWholeTable()
		f.first(t, plain, f.flagFoldingLetters)
		f.If(t, Below, f.n, f.fail)
		f.Bind(plain)
		goTo(f.unknown)
	}))
	goTo(f.found)
}

// longKey passes a key that is too long for the table, if it has no escape.
func (f keyFinder) longKey() {
	text, stops, letters := f.Vec(), f.Vec(), f.Vec()
	f.requireWholeTable()
	f.Add(f.key, Cursor, Imm(1-f.Width))
	next := f.Here()
	f.Add(f.key, f.key, Imm(f.Width))
	f.If(f.key, AboveEq, Limit, f.fail)
	f.VMov(text, At(f.key, 0))
	jsonscan.FlagStringStops(f.Builder, stops, text, false)
	f.flagFoldingLetters(letters, text, At(f.key, 0))
	f.VOr(stops, stops, letters)
	f.VFirst(f.n, stops)
	f.If(f.n, EQ, Imm(f.Width), next)
	f.Lea(B, At(f.key, -maxKey).Plus(f.n, 1))
	f.If(B, Above, Cursor, f.unknown)
	f.Fail()
}
