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
	put := func(text string, taken int) {
		b.StoreText(At(out, 0), text)
		b.Add(out, out, Imm(len(text)))
		b.Add(from, from, Imm(taken))
		b.Jump(done)
	}
	for _, r := range "\u2028\u2029" {
		b.When(At(from, 1).Sized(2), EQ, Text(string(r)[1:]), func() { put(string(jsonwire.AppendEscape(nil, r)), 3) })
	}
	put(string([]byte{separatorLead}), 1)
}
