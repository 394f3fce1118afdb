package jsonscan

import (
	"sync"
	"unicode/utf8"

	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
)

// Members returns the table with which [Builder.VLookup] maps exactly the given
// ASCII bytes to themselves. Their low nibbles must differ.
func Members(set string) Lanes {
	table := Splat(0x80)
	for _, c := range []byte(set) {
		table[c&15] = c
	}
	return table
}

// FlagMembers flags the lanes of text that are in a set that suits [Members].
func FlagMembers(b *Builder, flags, text Vec, set string) {
	b.VLookup(flags, Members(set), text)
	b.VEqual(flags, flags, text)
}

// CountSpace sets n to the length of the white space at m, up to one wide vector.
func CountSpace(b *Builder, n Reg, m Mem) {
	defer b.Scope()()
	text, flags := b.Vec(), b.Vec()
	b.VMov(text, m)
	FlagMembers(b, flags, text, " \t\n\r")
	b.VEqual(flags, flags, Splat(0))
	b.VFirst(n, flags)
}

// SkipSpace consumes some white space and goes to again, or goes to none if there
// is none at Cursor. It overwrites t.
func SkipSpace(b *Builder, t Reg, again, none Label) {
	CountSpace(b, t, At(Cursor, 0))
	b.Add(Cursor, Cursor, t)
	b.If(t, NE, Imm(0), again)
	b.Jump(none)
}

// FlagStringStops flags quotes, backslashes and controls, and with ascii also the
// bytes outside ASCII.
func FlagStringStops(b *Builder, flags, text Vec, ascii bool) {
	defer b.Scope()()
	t := b.Vec()
	t.Wide = text.Wide
	// Flipping one bit puts the quote next to the controls, and flipping the others makes
	// those the greatest. The comparison is signed, so the top bit decides whether the
	// bytes outside ASCII are greater still.
	var flip byte = 0x7F
	if ascii {
		flip = 0xFF
	}
	b.VXor(flags, text, Splat(flip^2))
	b.VGreater(flags, flags, Splat(flip^0x21))
	b.VEqual(t, text, Splat('\\'))
	b.VOr(flags, flags, t)
}

// MaskOf sets d to the mask of a block, whose flags it asks for a wide vector at a
// time. It overwrites t.
func MaskOf(b *Builder, d, t Reg, flagsAt func(offset int) Vec) {
	b.JoinMasks(d, t, b.Width, func(part Reg, offset int) { b.VMask(part, flagsAt(offset)) })
}

// KeepEscapeStarts reduces the mask of a block's backslashes to those that begin an escape,
// given that its first byte is not escaped. It overwrites t.
func KeepEscapeStarts(b *Builder, starts, t Reg) {
	// The borrow runs along each series of backslashes and leaves alternate bits
	// set, in the phase of the series' first.
	const odd = Imm(-0x5555555555555556)
	b.Add(t, starts, starts)
	b.Or(t, t, odd)
	b.Sub(t, t, starts)
	b.Xor(t, t, odd)
	b.And(starts, starts, t)
}

// escapeTables are for reading and writing escapes one at a time.
type escapeTables struct {
	Unescaped [256]byte // zero if the letter makes no two-byte escape
	Hex       [256]int8
	Spellings [2][256][8]byte // with HTML escapes second
}

// escapes returns the tables, which are never collected.
var escapes = sync.OnceValue(func() *escapeTables {
	t := &escapeTables{Unescaped: jsonwire.Unescaped}
	for c := range t.Hex {
		t.Hex[c] = int8(jsonwire.HexValue(byte(c)))
	}
	for html := range t.Spellings {
		for c := range t.Spellings[html] {
			row := &t.Spellings[html][c]
			row[0], row[7] = byte(c), 1
			if c < utf8.RuneSelf {
				row[7] = byte(len(jsonwire.AppendEscaped(row[:0], string(rune(c)), html == 1)))
			}
		}
	}
	return t
})

// Spellings returns what each byte becomes in a string, with the length in the last byte.
// The table is never collected.
func Spellings(escapeHTML bool) *[256][8]byte {
	if escapeHTML {
		return &escapes().Spellings[1]
	}
	return &escapes().Spellings[0]
}

// Unescape replaces the letter in c by the byte that it stands for after a
// backslash, or by zero. It overwrites t.
func Unescape(b *Builder, c, t Reg) {
	b.Mov(t, Addr(&escapes().Unescaped))
	b.Mov(c, Byte(t, 0).Plus(c, 1))
}

// WriteEscape writes the escape of the ASCII byte in c at out and advances out. It
// overwrites c and t.
func WriteEscape(b *Builder, out, c, t Reg) {
	b.Mov(t, Addr(Spellings(true)))
	b.Mov(c, At(t, 0).Plus(c, 8))
	b.Store(At(out, 0), c)
	b.Shr(c, c, Imm(56))
	b.Add(out, out, c)
}

// CodeUnit sets d to the value of the \uXXXX at m, or goes to invalid. It overwrites t and u.
func CodeUnit(b *Builder, d Reg, m Mem, t, u Reg, invalid Label) {
	b.If(m.Sized(2), NE, Text(`\u`), invalid)
	b.Mov(u, Addr(&escapes().Hex))
	b.Mov(d, Imm(0))
	for i := range 4 {
		b.Mov(t, m.Offset(2+i).Sized(1))
		b.Mov(t, Byte(u, 0).Plus(t, 1).AsSigned())
		b.Shl(d, d, Imm(4))
		b.Or(d, d, t)
	}
	b.If(d, LT, Imm(0), invalid)
}

// CopyBlocks copies the n bytes at from to the address in to, in whole wide vectors
// and at least one. It overwrites t.
func CopyBlocks(b *Builder, to Reg, from Mem, n, t Reg) {
	defer b.Scope()()
	v := b.Vec()
	b.Mov(t, Imm(0))
	next := b.Here()
	b.VMov(v, from.Plus(t, 1))
	b.VStore(At(to, 0).Plus(t, 1), v)
	b.Add(t, t, Imm(b.Width))
	b.If(t, Below, n, next)
}
