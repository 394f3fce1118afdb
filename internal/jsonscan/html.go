package jsonscan

import (
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
)

// separatorLead is the first byte of U+2028 and U+2029.
const separatorLead = 0xE2

// FlagHTML flags the lanes of text that may need an escape within HTML.
func FlagHTML(b *Builder, flags, text Vec) {
	defer b.Scope()()
	t := b.Vec()
	FlagMembers(b, flags, text, "<>&")
	b.VEqual(t, text, Splat(separatorLead))
	b.VOr(flags, flags, t)
}

// EscapeHTML writes at out what stands for the text at from, whose first byte is in c and
// was flagged by [FlagHTML]. It advances both, overwrites c and t, and goes to done.
func EscapeHTML(b *Builder, out, from, c, t Reg, done Label) {
	b.When(c, NE, Imm(separatorLead), func() {
		WriteEscape(b, out, c, t)
		b.Add(from, from, Imm(1))
		b.Jump(done)
	})
	EscapeSeparator(b, out, from, done)
	b.Store(Byte(out, 0), c)
	b.Add(out, out, Imm(1))
	b.Add(from, from, Imm(1))
	b.Jump(done)
}

// EscapeSeparator runs on unless the three bytes at from are U+2028 or U+2029. It writes
// the escape of those at out, advances both, and goes to done.
func EscapeSeparator(b *Builder, out, from Reg, done Label) {
	b.When(At(from, 0).Sized(2), EQ, Text("\u2028"[:2]), func() {
		for _, r := range "\u2028\u2029" {
			b.When(Byte(from, 2), EQ, Imm(string(r)[2]), func() {
				escape := string(jsonwire.AppendEscape(nil, r))
				b.StoreText(At(out, 0), escape)
				b.Add(out, out, Imm(len(escape)))
				b.Add(from, from, Imm(len(string(r))))
				b.Jump(done)
			})
		}
	})
}
