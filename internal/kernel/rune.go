package kernel

import (
	"sync"
	"unicode/utf8"
	"unsafe"

	. "github.com/mach/mach/internal/jit/ir"
)

// leadRule says what must follow a byte outside ASCII. Its second byte is one of count
// values from first, and any later ones are continuation bytes.
type leadRule struct{ size, first, count uint64 }

// leadRules also has rules for ASCII, which nothing meets: a byte after the end of an input
// may have changed since the caller looked at it.
var leadRules = sync.OnceValue(func() *[256]leadRule {
	var rules [256]leadRule
	for i := range rules {
		rule := &rules[i]
		rule.size = 2
		for second := byte(0xBF); second >= 0x80; second-- {
			if _, size := utf8.DecodeRune([]byte{byte(i), second, 0x80, 0x80}); size > 1 {
				*rule = leadRule{uint64(size), uint64(second), rule.count + 1}
			}
		}
	}
	return &rules
})

// CopyRune copies the character at from, whose first byte is outside ASCII, to out and
// advances both. If there is no valid one before end, it goes to invalid. It reads nothing
// from end on, which may be nil for padded text, and needs three temporaries.
func CopyRune(b *Builder, out, from Reg, end Operand, invalid Label) {
	defer b.Scope()()
	size, rule, t := b.Temp(), b.Temp(), b.Temp()
	b.Mov(t, Byte(from, 0))
	b.Mul(rule, t, Imm(unsafe.Sizeof(leadRule{})))
	b.Add(rule, rule, Addr(leadRules()))
	b.Mov(size, At(rule, unsafe.Offsetof(leadRule{}.size)))
	if end != nil {
		b.Add(t, from, size)
		b.If(t, Above, end, invalid)
	}
	b.Mov(t, Byte(from, 1))
	b.Sub(t, t, At(rule, unsafe.Offsetof(leadRule{}.first)))
	b.If(t, AboveEq, At(rule, unsafe.Offsetof(leadRule{}.count)), invalid)

	// The last two bytes are both continuations, unless one of them is the first.
	lastTwo := rule
	b.Mov(lastTwo, At(from, -2).Plus(size, 1).Sized(2))
	b.Xor(t, lastTwo, Imm(0x8080))
	b.MovIf(t, Imm(0), size, EQ, Imm(2))
	b.If(t, AnyBits, Imm(0xC0C0), invalid)
	b.Store(At(out, -2).Plus(size, 1).Sized(2), lastTwo)
	b.Mov(t, At(from, 0).Sized(2))
	b.Store(At(out, 0).Sized(2), t)
	b.Add(from, from, size)
	b.Add(out, out, size)
}
