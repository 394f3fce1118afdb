package pack

import (
	"slices"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/plan"
)

// This file has what the emitters of both directions ask about a type.

const (
	// maxInlineCost bounds the values in a type that is emitted within another's unit.
	maxInlineCost = 24
	// inlineSlots is enough of a frame for any one container, if a map has one more.
	inlineSlots = 4
)

// inlines reports whether n is emitted within the unit that e is writing.
func (n *node) inlines(e *jit.Emitter) bool {
	if !n.composite() {
		return true
	}
	small := n.kind == kindPointer && n.in().elem.kind != kindPointer || plan.Cost(n, maxInlineCost, (*node).inner) <= maxInlineCost
	return small && (e.FreeSlots() > inlineSlots || e.FreeSlots() == inlineSlots && n.kind != kindMap)
}

// inner returns the node of a field or an element, for [plan.Cost].
func (n *node) inner(i int) *node {
	if n.kind == kindStruct && i < len(n.in().fields) {
		return n.in().fields[i].node
	} else if i == 0 && kindPointer <= n.kind && n.kind <= kindMap {
		return n.in().elem
	}
	return nil
}

// unrolls reports whether the array n is emitted without a loop.
func (n *node) unrolls() bool {
	elem := n.in().elem
	return n.Len() <= 4 && kindBool <= elem.kind && elem.kind <= kindFloat
}

// farAway reports whether a displacement may not reach the field.
func farAway(f *field) bool {
	return slices.ContainsFunc(f.Hops, func(h plan.Hop) bool { return h.Target.Bytes > maxOffset })
}

// locate returns the place of a field of the struct at m, perhaps through A, or goes to missing.
func locate(b *Builder, m Mem, f *field, missing Label) Mem {
	for _, hop := range f.Hops {
		b.Mov(A, m.Offset(int(hop.Offset)))
		b.If(A, EQ, Imm(0), missing)
		m = At(A, 0)
	}
	return m.Offset(int(f.Offset))
}
