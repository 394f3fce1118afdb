package kernel

import (
	"math/bits"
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
// to one vector past end, needs three temporaries and twelve vectors, and keeps A and B.
func CheckUTF8(b *Builder, start, end Reg, noSeparators bool, invalid Label) {
	defer b.Scope()()
	at, missing := b.Temp(), b.Temp()
	c, previous := newUTF8Check(b, noSeparators), b.Vec()
	b.VXor(previous, previous, previous)
	b.Mov(at, start)
	b.Sub(missing, at, end)
	next, last := b.Here(), b.Label()
	b.VMov(c.text, At(at, 0))
	b.When(missing, GT, Imm(-b.Width), func() {
		// The last vector is padded with at least one zero, which ends any open character.
		defer b.Scope()()
		b.VMov(c.back[0], loadTables(b).lanesFrom(missing))
		b.VAndNot(c.text, c.text, c.back[0])
	})
	b.VCarry(previous, previous, c.text)
	for i, back := range c.back {
		b.VShiftIn(back, c.text, previous, i+1)
	}
	b.VMov(previous, c.text)
	c.addFaults()
	b.Add(at, at, Imm(b.Width))
	b.Sub(missing, at, end)
	b.If(missing, GT, Imm(0), last)
	b.If(missing, GT, Imm(-2*utf8Group*b.Width), next)
	c.bulk(at, end, missing)
	b.VMov(previous, At(at, -b.Width))
	b.Sub(missing, at, end)
	b.Jump(next)
	b.Bind(last)
	b.VIf(c.faults, AnyBits, invalid)
}

// utf8Group is how many vectors [utf8Check.bulk] takes at a time.
const utf8Group = 4

// utf8Check has the registers of [CheckUTF8].
type utf8Check struct {
	*Builder
	noSeparators bool
	text, faults Vec
	back         [3]Vec // the bytes one, two and three places before those of text
	// Constants
	tables     [3]Vec
	lowNibbles Vec
}

func newUTF8Check(b *Builder, noSeparators bool) *utf8Check {
	loaded := func(l Lanes) Vec {
		v := b.Vec()
		b.VMov(v, l)
		return v
	}
	return &utf8Check{
		b, noSeparators, b.Vec(), loaded(Lanes{}), [3]Vec{b.Vec(), b.Vec(), b.Vec()},
		[3]Vec{loaded(utf8Table(0)), loaded(utf8Table(1)), loaded(utf8Table(2))}, loaded(Splat(0x0F)),
	}
}

// bulk moves at, which is past the first vector, over up to 15 groups before end, and at
// least one. It lists the vectors with or after a byte outside ASCII and then checks only
// those, since in European text a branch on each would be a guess. It overwrites t.
func (c *utf8Check) bulk(at, end, t Reg) {
	defer c.Scope()()
	list := c.Temp() // a bit for each vector, the last one lowest, below a bit that marks the end
	c.Mov(list, Imm(^1))
	zero := c.back[0]
	c.VXor(zero, zero, zero)
	more, listed := c.Here(), c.Label()
	for i := range utf8Group {
		c.VMov(c.text, At(at, i*c.Width))
		c.VOr(c.text, c.text, At(at, i*c.Width-1))
		c.VGreater(c.text, zero, c.text)
		c.VFirst(t, c.text)
		c.Shr(t, t, Imm(bits.TrailingZeros(uint(c.Width)))) // 1 for ASCII, so the list is inverted
		c.Lea(list, At(t, 0).Plus(list, 2))
	}
	c.Add(at, at, Imm(utf8Group*c.Width))
	c.Add(t, at, Imm(utf8Group*c.Width))
	c.If(t, Above, end, listed)
	c.If(list, AnyBits, Imm(1)<<(64-utf8Group), more)
	c.Bind(listed)
	c.Xor(list, list, Imm(-1))

	first, check := c.Label(), c.Label()
	c.Jump(first)
	c.Bind(check)
	c.Mul(t, t, Imm(-c.Width))
	vector := At(at, -c.Width).Plus(t, 1)
	c.VMov(c.text, vector)
	for i, back := range c.back {
		c.VMov(back, vector.Offset(-1-i))
	}
	c.addFaults()
	c.Bind(first)
	c.TrailingZeros(t, list)
	c.ClearLowest(list, list)
	c.If(list, NE, Imm(0), check)
}

// addFaults judges text. It overwrites that and the bytes before it.
func (c *utf8Check) addFaults() {
	defer c.Scope()()
	t, u := c.Vec(), c.Vec()
	if c.noSeparators {
		c.VOr(t, c.text, Splat(1))
		c.VEqual(t, t, Splat(0xA9))
		c.VEqual(u, c.back[0], Splat(0x80))
		c.VAnd(t, t, u)
		c.VEqual(u, c.back[1], Splat(0xE2))
		c.VAnd(t, t, u)
		c.VOr(c.faults, c.faults, t)
	}
	c.VShr16(t, c.back[0], 4)
	c.VShr16(c.text, c.text, 4)
	for i, nibbles := range []Vec{t, c.back[0], c.text} {
		c.VAnd(nibbles, nibbles, c.lowNibbles)
		c.VShuffle(nibbles, c.tables[i], nibbles)
	}
	c.VAnd(t, t, c.back[0])
	c.VAnd(t, t, c.text)
	c.VSubFloor(c.back[1], c.back[1], Splat(0xE0-0x80))
	c.VSubFloor(c.back[2], c.back[2], Splat(0xF0-0x80))
	c.VOr(u, c.back[1], c.back[2])
	c.VAnd(u, u, Splat(0x80))
	c.VXor(t, t, u)
	c.VOr(c.faults, c.faults, t)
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
