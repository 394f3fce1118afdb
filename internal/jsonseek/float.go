package jsonseek

import (
	"math"
	"runtime"
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/kernel"
)

// floatKernel leaves Cursor at zero if it declines. It is zero if it cannot be loaded.
var floatKernel = sync.OnceValue(func() (entry jit.Routine) {
	jit.Kernels("json float", func(e *jit.Emitter) {
		parse := e.Label()
		e.Define(&entry, "json float", func() {
			e.Try(parse, e.Cold(func() {
				e.Mov(ir.Cursor, ir.Imm(0))
				e.Exit(ir.Imm(0))
			}))
			e.Exit(ir.Imm(0))
		})
		e.Bind(parse)
		kernel.ParseFloat(e.Builder, 8)
	})
	return entry
})

// Float returns the float64 nearest to the valid number at the start of text, if
// generated code can tell. text must not be on a stack.
func Float(text string) (f float64, ok bool) {
	if len(text) < jsonscan.Margin || !jit.Enabled() {
		return 0, false
	}
	entry := floatKernel()
	if entry == 0 {
		return 0, false
	}
	var m jit.Machine
	m.Regs[ir.Cursor] = uintptr(unsafe.Pointer(unsafe.StringData(text)))
	m.RunLeaf(uintptr(entry))
	runtime.KeepAlive(text)
	return math.Float64frombits(uint64(m.Regs[ir.A])), m.Regs[ir.Cursor] != 0
}
