package jsonseek

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
)

// float is a kernel that parses the number at Cursor into A, or sets Cursor to zero.
func (g *emitter) float(parse ir.Label) {
	g.Try(parse, g.Cold(func() {
		g.Mov(ir.Cursor, ir.Imm(0))
		g.Exit(ir.Imm(0))
	}))
	g.Exit(ir.Imm(0))
}

// Float returns the float64 nearest to the valid number at the start of text, if
// generated code can tell. text must not be on a stack.
func Float(text string) (f float64, ok bool) {
	if len(text) < jsonscan.Margin || !jit.Enabled() {
		return 0, false
	}
	code := plainKernels()
	if code == nil {
		return 0, false
	}
	var m jit.Machine
	m.Regs[ir.Cursor] = uintptr(unsafe.Pointer(unsafe.StringData(text)))
	m.RunLeaf(uintptr(code.float))
	runtime.KeepAlive(text)
	return math.Float64frombits(uint64(m.Regs[ir.A])), m.Regs[ir.Cursor] != 0
}
