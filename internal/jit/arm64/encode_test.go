package arm64

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/mach/mach/internal/jit/ir"
)

func disassemble(t *testing.T, words []uint32) string {
	t.Helper()
	var texts []string
	for _, word := range words {
		in, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
		if err != nil {
			t.Fatalf("%08x: %v", word, err)
		}
		texts = append(texts, strings.TrimSpace(arm64asm.GNUSyntax(in)))
	}
	return strings.Join(texts, "; ")
}

func TestEveryBitmask(t *testing.T) {
	for size := 2; size <= 64; size *= 2 {
		for ones := 1; ones < size; ones++ {
			for rotation := range size {
				n := bits.RotateLeft64(math.MaxUint64/(1<<size-1)*(1<<ones-1), rotation)
				fields, ok := bitmask(n)
				if got := disassemble(t, []uint32{andReg&opcodeBits | logicalImm | fields}); !ok || got != fmt.Sprintf("and x0, x0, #%#x", n) {
					t.Fatalf("%#x gives %s, ok %t", n, got, ok)
				}
			}
		}
	}
}

func TestReferencesAtTheEdgeOfTheirReach(t *testing.T) {
	const pc = 1 << 32
	for _, c := range []struct {
		form     form
		word     uint32
		distance int64
		want     string
	}{
		{transfer, branchLink, 1<<27 - 4, "bl .+0x7fffffc"},
		{transfer, branchLink, 1<<27 + 8, "adrp x14, .+0x8000000; add x14, x14, #0x8; blr x14"},
		{transfer, branch, -1<<27 - 4, "adrp x14, .+0xfffffffff7fff000; add x14, x14, #0xffc; br x14"},
		{conditional, branchIf, 1<<20 - 4, "b.eq .+0xffffc"},
		{conditional, branchIf, 1 << 20, "b.ne .+0x8; b .+0xffffc"},
		{conditional, cbz | 3, 1 << 28, "cbnz x3, .+0x10; adrp x14, .+0x10000000; add x14, x14, #0x0; br x14"},
		{bitTest, tbz | 1<<19 | 3, 1<<15 - 4, "tbz w3, #1, .+0x7ffc"},
		{bitTest, tbz | 1<<19 | 3, 1 << 15, "tst x3, #0x2; b.eq .+0x7ffc"},
		{bitTest, tbz | nonZero | 1<<31 | 3, 1 << 21, "tst x3, #0x100000000; b.eq .+0x8; b .+0x1ffff8"},
		{addressOf, 3, 1<<20 - 4, "adr x3, .+0xffffc"},
		{addressOf, 3, 1<<20 + 4, "adrp x3, .+0x100000; add x3, x3, #0x4"},
		{literal, literalNumber | 3, 1<<20 - 8, "ldr x3, .+0xffff8"},
		{literal, literalNumber | 3, 1<<20 + 8, "adrp x14, .+0x100000; ldr x3, [x14,#8]"},
		{literal, literalVector | 3, 1<<20 + 32, "adrp x14, .+0x100000; ldr q3, [x14,#32]"},
	} {
		if got := disassemble(t, reference{form: c.form, word: c.word}.expand(nil, pc, pc+c.distance)); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestIdioms(t *testing.T) {
	for want, emit := range map[string]func(*ir.Builder){
		"ldp x4, x5, [x2,#8]; stp xzr, x4, [x3]": func(b *ir.Builder) {
			b.Mov(ir.A, ir.At(ir.Base, 8))
			b.Mov(ir.B, ir.At(ir.Base, 16))
			b.Store(ir.At(ir.Frame, 8), ir.A)
			b.Store(ir.At(ir.Frame, 0), ir.Imm(0))
		},
		"movi v17.16b, #0x20; ldr q0, [x0]; cmeq v0.16b, v0.16b, v17.16b; cbz x4, .+0xfffffffffffffff8": func(b *ir.Builder) {
			v, again := b.Vec(), b.Here()
			b.VMov(v, ir.At(ir.Cursor, 0))
			b.VEqual(v, v, ir.Splat(' '))
			b.If(ir.A, ir.EQ, ir.Imm(0), again)
		},
	} {
		b := ir.NewBuilder(Width)
		emit(b)
		image := Lower(b.Program(), 0)
		words := make([]uint32, image.Instrs[len(image.Instrs)-1]/wordSize)
		for i := range words {
			words[i] = binary.LittleEndian.Uint32(image.Bytes[wordSize*i:])
		}
		if got := disassemble(t, words); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
