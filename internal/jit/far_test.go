package jit

import (
	"os"
	"testing"
	"unsafe"

	"github.com/mach/mach/internal/jit/ir"
)

// A kernel may lie beyond the reach of a direct call, in either direction.
func TestFarCalls(t *testing.T) {
	if !Enabled() {
		t.Skip("generated code does not run in this build")
	}
	page := int64(os.Getpagesize())
	for _, distance := range []int64{1<<27 - page, 1 << 27, 1<<27 + page, 1<<30 - page, 1<<31 - page, 1<<32 + page} {
		for _, places := range [][2]int64{{0, distance}, {distance, 0}} {
			space, err := reserve(int(distance + page))
			if err != nil {
				t.Skipf("no address space: %v", err)
			}
			loadAt := func(offset int64, b *ir.Builder) Code {
				origin := uintptr(unsafe.Pointer(&space[offset]))
				image := lower(b.Program(), origin)
				if err := publish(space[offset:][:page], image.Bytes); err != nil {
					t.Fatal(err)
				}
				return Code{origin, image.Labels}
			}
			b := NewBuilder()
			leave := b.Here()
			b.Exit(ir.Imm(0))
			double := b.Here()
			b.Add(ir.A, ir.A, ir.A)
			b.Return()
			kernels := loadAt(places[0], b)

			b = NewBuilder()
			b.Mov(ir.A, ir.Imm(21))
			b.Call(ir.Imm(kernels.Addr(double)))
			b.Jump(ir.Imm(kernels.Addr(leave)))
			if m := new(Machine); m.Run(loadAt(places[1], b).origin) != nil || m.Regs[ir.A] != 42 {
				t.Errorf("from %#x to %#x: A is %d", places[1], places[0], m.Regs[ir.A])
			}
		}
	}
}
