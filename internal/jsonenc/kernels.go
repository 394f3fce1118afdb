package jsonenc

import (
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/output"
)

// kernels are the routines that all units share. Each writes at Cursor what is in A,
// or the B bytes at A. Those that can fail then leave Cursor unchanged.
var kernels struct {
	int, uint    jit.Routine
	float, fixed [2]jit.Routine // by size: float32 first
	time         jit.Routine
	number       jit.Routine
	held         jit.Routine // see output.EmitFindHeld

	// These check the room themselves, and keep A and B when they fail.
	escape, escapeThunk [2]jit.Routine // with HTML escapes second
	base64, base64Thunk jit.Routine
	htmlThunk           jit.Routine
}

func boolIndex(b bool) int {
	if b {
		return 1
	}
	return 0
}

var kernelsReady = sync.OnceValue(func() bool { return jit.Kernels("json encode kernels", emitKernels) })

func emitKernels(e *jit.Emitter) {
	b, k := e.Builder, &kernels
	fail := b.Cold(b.Fail)
	formatUint := b.Label()
	e.Define(&k.int, "format integer", func() {
		kernel.FormatInt(b)
		b.Bind(formatUint)
		kernel.FormatUint(b)
	})
	e.Resolve((*uintptr)(&k.uint), formatUint)
	for i, size := range []int{4, 8} {
		e.Define(&k.float[i], "format float", func() { kernel.FormatFloat(b, size, formatUint) })
		e.Define(&k.fixed[i], "format fixed", func() { kernel.FormatFixed(b, size) })
		e.Thunk(&k.escapeThunk[i], e.Define(&k.escape[i], "escape string", func() { emitEscape(b, i == 1, fail) }))
	}
	e.Define(&k.time, "format time", func() {
		b.Store(Byte(Cursor, 0), Imm('"'))
		b.Add(Cursor, Cursor, Imm(1))
		kernel.FormatTime(b, At(State, unsafe.Offsetof(Encoder{}.zones)), b.Cold(func() {
			b.Sub(Cursor, Cursor, Imm(1))
			b.Fail()
		}))
		b.Store(Byte(Cursor, 0), Imm('"'))
		b.Add(Cursor, Cursor, Imm(1))
		b.Succeed()
	})
	e.Define(&k.number, "copy number", func() { emitNumber(b, fail) })
	e.Define(&k.held, "find held type", func() { output.EmitFindHeld(b, unsafe.Offsetof(Encoder{}.held), fail) })
	e.Thunk(&k.htmlThunk, e.Define(new(jit.Routine), "escape HTML", func() { emitEscapeHTML(b) }))
	e.Thunk(&k.base64Thunk, e.Define(&k.base64, "format base64", func() {
		t := b.Temp()
		b.Lea(t, At(Cursor, 0).Plus(B, 2))
		b.If(t, AboveEq, Limit, fail)
		b.Free(t)
		kernel.EncodeBase64(b)
		b.Succeed()
	}))
}

// emitNumber copies a Number to the output and validates it there.
func emitNumber(b *Builder, fail Label) {
	b.If(B, AboveEq, Imm(jsonscan.LongNumber), fail)
	kernel.CopyTerminated(b, Cursor, A, B)
	n, t, u := b.Temp(), b.Temp(), b.Temp()
	jsonscan.NumberLength(b, n, Cursor, t, u, fail)
	b.If(n, NE, B, fail)
	b.Add(Cursor, Cursor, B) // which is known sooner than n
	b.Succeed()
}
