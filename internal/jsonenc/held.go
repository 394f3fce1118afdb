package jsonenc

import (
	"unsafe"

	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

// serveHeld has the engine encode what an interface holds, and notes its unit for the next time.
func (e *Encoder) serveHeld(x exit) (uintptr, error) {
	n, _ := dynamicNode(x.node.ValueAt(x.target()).Interface(), e.options.Flags, e.options.Custom)
	if entry := n.entry(); entry != 0 {
		e.held.Note((*plan.Interface)(x.target()), unsafe.Pointer(x.node), n.Type, entry)
	}
	return e.serveValue(x)
}

// held writes what the interface v, which is not nil, holds. It runs on, or goes to done.
func (e *emitter) held(v place, done Label) {
	relay := output.Relay()
	if relay == nil {
		e.Jump(e.exit((*Encoder).serveValue, v.site(), done, done))
		return
	}
	if v.kind == kindInterface { // the dialect decides whether a nil pointer's method is called
		e.If(v.word(1), EQ, Imm(0), e.exit((*Encoder).serveValue, v.site(), done, done))
	}
	e.Mov(A, Addr(v.node))
	e.Lea(B, v.word(0))
	e.Try(kernels.held.Addr(), e.exit((*Encoder).serveHeld, v.site(), done, done))
	e.KeepingBase(0, func(int) {
		e.Mov(Base, B)
		start := e.Here()
		s, address := e.newSite((*Encoder).serveRoom, site{}, start, start)
		e.CallUnit(relay, 0, Imm(e.depth), &s.Site.Site, e.Cold(func() { e.Exit(address) }))
	})
}
