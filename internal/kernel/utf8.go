package kernel

import (
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
)

// utf8Faults lists the wrong pairs of neighbouring bytes, as sets of the first
// byte's high and low nibbles and of the second byte's high nibble. Each gets one
// bit in three lookup tables: the method of Keiser and Lemire, "Validating UTF-8
// In Less Than One Instruction Per Byte" (2021).
var utf8Faults = [8][3]uint16{
	{0xF000, 0xFFFF, 0xF0FF}, // a lead byte without a continuation
	{0x00FF, 0xFFFF, 0x0F00}, // a continuation after ASCII
	{0x1000, 0x0003, 0x0F00}, // overlong: C0 or C1
	{0x4000, 0x0001, 0x0300}, // overlong: E0 80 to E0 9F
	{0x4000, 0x2000, 0x0C00}, // surrogate: ED A0 to ED BF
	{0x8000, 0xFFE1, 0x0100}, // overlong F0 8x, or too large from F5 8x
	{0x8000, 0xFFF0, 0x0E00}, // too large: from F4 90
	{0x0F00, 0xFFFF, 0x0F00}, // two continuations: right exactly in the third and fourth byte
}

func utf8Table(part int) (table Lanes) {
	for bit, sets := range utf8Faults {
		for nibble := range table {
			table[nibble] |= byte(sets[part]>>nibble&1) << bit
		}
	}
	return table
}

// CheckUTF8 goes to invalid unless the bytes from start to end are whole, valid
// characters. With noSeparators, U+2028 and U+2029 count as invalid too. It reads up
// to one vector past end, needs three temporaries and keeps A and B.
func CheckUTF8(b *Builder, start, end Reg, noSeparators bool, invalid Label) {
	defer b.Scope()()
	at, missing := b.Temp(), b.Temp()
	text, previous, faults := b.Vec(), b.Vec(), b.Vec()
	carry, back1, back2, t, u := b.Vec(), b.Vec(), b.Vec(), b.Vec(), b.Vec()
	block := func() {
		b.VCarry(carry, previous, text)
		b.VShiftIn(back1, text, carry, 1)
		b.VShiftIn(back2, text, carry, 2)
		b.VShiftIn(carry, text, carry, 3)
		b.VMov(previous, text)
		if noSeparators {
			b.VOr(t, text, Splat(1))
			b.VEqual(t, t, Splat(0xA9))
			b.VEqual(u, back1, Splat(0x80))
			b.VAnd(t, t, u)
			b.VEqual(u, back2, Splat(0xE2))
			b.VAnd(t, t, u)
			b.VOr(faults, faults, t)
		}
		b.VHighNibble(t, back1)
		b.VShuffle(t, utf8Table(0), t)
		b.VAnd(u, back1, Splat(0x0F))
		b.VShuffle(u, utf8Table(1), u)
		b.VAnd(t, t, u)
		b.VHighNibble(u, text)
		b.VShuffle(u, utf8Table(2), u)
		b.VAnd(t, t, u)
		b.VSubFloor(back2, back2, Splat(0xE0-0x80))
		b.VSubFloor(carry, carry, Splat(0xF0-0x80))
		b.VOr(u, back2, carry)
		b.VAnd(u, u, Splat(0x80))
		b.VXor(t, t, u)
		b.VOr(faults, faults, t)
	}

	b.VXor(previous, previous, previous)
	b.VXor(faults, faults, faults)
	b.Mov(at, start)
	next := b.Here()
	b.VMov(text, At(at, 0))
	b.Sub(missing, at, end)
	check, checked := b.Label(), b.Label()
	b.When(missing, LE, Imm(-b.Width), func() {
		// ASCII after ASCII needs no check. One word rules that out cheaply for other scripts.
		b.If(At(at, 0).Sized(4), AnyBits, Imm(0x80808080), check)
		b.If(At(at, 4).Sized(4), AnyBits, Imm(0x80808080), check)
		b.VOr(t, text, previous)
		b.VAnd(t, t, Splat(0x80))
		b.VIf(t, NoBits, checked)
		b.Jump(check)
	})
	// The last block is padded with at least one zero, which ends any open character.
	b.VMov(t, loadTables(b).lanesFrom(missing))
	b.VAndNot(text, text, t)
	b.Bind(check)
	block()
	b.Bind(checked)
	b.Add(at, at, Imm(b.Width))
	b.If(at, BelowEq, end, next)
	b.VIf(faults, AnyBits, invalid)
}

// skipASCII moves start past blocks of four vectors before end that are all ASCII.
func skipASCII(b *Builder, start, end Reg) {
	defer b.Scope()()
	next, v := b.Temp(), b.Vec()
	again, done := b.Here(), b.Label()
	b.Add(next, start, Imm(4*b.Width))
	b.If(next, Above, end, done)
	b.VMov(v, At(start, 0))
	for i := 1; i < 4; i++ {
		b.VOr(v, v, At(start, i*b.Width))
	}
	b.VAnd(v, v, Splat(0x80))
	b.VIf(v, AnyBits, done)
	b.Mov(start, next)
	b.Jump(again)
	b.Bind(done)
}

// utf8Thunk checks the bytes from A to B. It is 0 if the system refuses the memory.
var utf8Thunk = sync.OnceValue(func() (thunk jit.Routine) {
	jit.Kernels("UTF-8 kernel", func(e *jit.Emitter) {
		e.Thunk(&thunk, e.Define(new(jit.Routine), "check UTF-8", func() {
			skipASCII(e.Builder, A, B)
			CheckUTF8(e.Builder, A, B, false, e.Cold(e.Fail))
			e.Succeed()
		}))
	})
	return thunk
})

// ValidUTF8 is like [utf8.Valid], for Go code that serves an exit of m. It keeps the
// registers. The text must not be on a stack, which could move as the kernel is entered.
func ValidUTF8(m *jit.Machine, text []byte) bool {
	const least, piece = 4 * Reach, 32 << 10
	valid := true
	if len(text) >= least && utf8Thunk() != 0 {
		saved := m.Regs
		for valid && len(text) >= least {
			n := WholeRunes(text, min(len(text)-Reach, piece)) // the kernel reads past its end
			m.Regs[A] = uintptr(unsafe.Pointer(&text[0]))
			m.Regs[B] = m.Regs[A] + uintptr(n)
			valid, text = m.Try(utf8Thunk()), text[n:]
		}
		m.Regs = saved
	}
	return valid && utf8.Valid(text)
}

// WholeRunes returns the length of a first piece of text that has at most limit
// bytes and does not end within a valid character.
func WholeRunes(text []byte, limit int) int {
	if len(text) <= limit {
		return len(text)
	}
	for n := limit; n > limit-utf8.UTFMax; n-- {
		if utf8.RuneStart(text[n]) {
			return n
		}
	}
	return limit
}
