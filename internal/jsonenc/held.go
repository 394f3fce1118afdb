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
	if v.kind == kindInterface { // the dialect decides whether a nil pointer's method is called
		e.If(v.word(1), EQ, Imm(0), e.exit((*Encoder).serveValue, v.site(), done, done))
	}
	e.CallHeld(output.HeldCall{
		Interface: v.word(0), Owner: Addr(v.node), Find: kernels.held, Depth: Imm(e.depth),
		Missed: e.exit((*Encoder).serveHeld, v.site(), done, done),
		RoomSite: func(retry Label) (*output.Site, Imm) {
			s, address := e.newSite((*Encoder).serveRoom, site{}, retry, retry)
			return &s.Site, address
		},
	})
}
