package jsonenc

import (
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/plan"
)

// heldTypes tells generated code the units for what interfaces hold. Each encoder has
// its own, which Go fills in when the code misses. All its addresses are of things that
// are never collected.
type heldTypes [1 << heldBits]heldType

const (
	heldBits       = 7
	heldMultiplier = 0x9E3779B97F4A7C15
)

type heldType struct {
	word   uintptr // the interface's first word
	owner  uintptr // the interface's node, which stands for the options
	entry  uintptr
	direct uintptr // not zero if the second word is the value itself
}

// serveHeld has the engine encode what an interface holds, and notes its unit for the next time.
func (e *Encoder) serveHeld(x exit) (uintptr, error) {
	n, _ := dynamicNode(x.node.ValueAt(x.target()).Interface(), e.options.Flags, e.options.Custom)
	if entry := n.entry(); entry != 0 {
		word := uintptr((*plan.Interface)(x.target()).Type)
		e.held[uint64(word)*heldMultiplier>>(64-heldBits)] = heldType{word, uintptr(unsafe.Pointer(x.node)), entry, uintptr(boolIndex(n.Direct))}
	}
	return e.serveValue(x)
}

// emitFindHeld looks up the interface at B, whose node is in A. It sets A to the unit and B
// to the address of the value.
func emitFindHeld(b *Builder, fail Label) {
	word, slot := b.Temp(), b.Temp()
	field := func(offset uintptr) Mem { return At(State, unsafe.Offsetof(Encoder{}.held)+offset).Plus(slot, 1) }
	b.Mov(word, At(B, 0))
	b.Mul(slot, word, Bits(heldMultiplier))
	b.Shr(slot, slot, Imm(64-heldBits))
	b.Mul(slot, slot, Imm(unsafe.Sizeof(heldType{})))
	b.If(word, NE, field(unsafe.Offsetof(heldType{}.word)), fail)
	b.If(A, NE, field(unsafe.Offsetof(heldType{}.owner)), fail)
	b.Mov(A, field(unsafe.Offsetof(heldType{}.entry)))
	b.Mov(word, At(B, 8))
	b.Add(B, B, Imm(8))
	b.MovIf(B, word, field(unsafe.Offsetof(heldType{}.direct)), EQ, Imm(0))
	b.Succeed()
}

// relay is a unit that goes on as the unit whose address is in A.
var relay jit.Unit

// held writes what the interface v, which is not nil, holds. It runs on, or goes to done.
func (e *emitter) held(v place, done Label) {
	if relay.Compile("json encode relay", func(e *jit.Emitter) { e.Jump(A) }) == 0 {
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
		e.CallUnit(&relay, 0, Imm(e.depth), &s.Site.Site, e.Cold(func() { e.Exit(address) }))
	})
}
