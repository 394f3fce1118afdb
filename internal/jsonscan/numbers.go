package jsonscan

import (
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
)

// The bounds on the length of a number that generated code accepts.
const (
	shortNumber = 32  // which one mask covers
	LongNumber  = 128 // which can be measured within [Margin], but leaves little of it
)

// numberGrammar sets n to the length of the number at the address in at, or goes to decline.
// digits emits what moves n past a run of at least one digit. It overwrites t.
func numberGrammar(b *Builder, n, at, t Reg, digits func(), decline Label) {
	run := func() {
		digits()
		b.Mov(t, Byte(at, 0).Plus(n, 1))
	}
	done := b.Label()
	b.SetIf(n, Byte(at, 0), EQ, Imm('-'))
	kernel.RefuseLeadingZero(b, At(at, 0).Plus(n, 1), t, decline)
	run()
	b.When(t, EQ, Imm('.'), func() {
		b.Add(n, n, Imm(1))
		run()
	})
	kernel.IfExponent(b, t, b.Cold(func() {
		b.Mov(t, Byte(at, 1).Plus(n, 1))
		b.Sub(t, t, Imm('+'))
		b.SetIf(t, t, NoBits, Imm(^('-' - '+')))
		b.Lea(n, At(n, 1).Plus(t, 1))
		digits()
		b.Jump(done)
	}))
	b.Bind(done)
}

// NumberLength sets n to the length of the number at the address in at, or goes to decline
// if it is malformed or not below [LongNumber]. It overwrites mask and t.
func NumberLength(b *Builder, n, at, mask, t Reg, decline Label) {
	numberGrammar(b, n, at, t, func() {
		look := func() { kernel.NonDigitMask(b, mask, At(at, 0).Plus(n, 1), t) }
		look()
		b.If(mask, AnyBits, Imm(1), decline)
		count := b.Here()
		b.Or(t, mask, Imm(1)<<shortNumber)
		b.TrailingZeros(t, t)
		b.Add(n, n, t)
		b.If(n, AboveEq, Imm(LongNumber), decline)
		b.When(mask, EQ, Imm(0), func() {
			look()
			b.Jump(count)
		})
	}, decline)
}

// MeasureNumber is [NumberLength] in the input. It declines a number that does not end below
// Limit, since closers and a key may be read after it with no further look.
func MeasureNumber(b *Builder, n, at, mask, t Reg, decline Label) {
	NumberLength(b, n, at, mask, t, decline)
	b.Add(t, at, n)
	b.If(t, AboveEq, Limit, decline)
}

// lengthByMask is like [NumberLength] for a short number, given a mask of the bytes from it on
// that are no digits. It declines one that reaches past the last of those.
func lengthByMask(b *Builder, n, at, mask, t Reg, decline Label) {
	numberGrammar(b, n, at, t, func() {
		b.Shr(t, mask, n)
		b.If(t, AnyBits, Imm(1), decline)
		b.TrailingZeros(t, t)
		b.Add(n, n, t)
		b.If(n, AboveEq, Imm(shortNumber), decline)
	}, decline)
}
