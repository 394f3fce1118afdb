package output

import (
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/plan"
)

// HeldTypes tells generated code the units for what interfaces hold. Each encoder has
// its own, on the heap, which Go fills in when the code misses.
type HeldTypes struct {
	types [1 << heldBits]heldType // with addresses of things that are never collected
	// words has a copy of the [plan.Type.Wrapped] value that each level of the nesting
	// stack is calling a unit for. Deeper ones are left to the engine.
	words [64]uintptr //nolint:unused // by Go
}

const (
	heldBits       = 7
	heldMultiplier = 0x9E3779B97F4A7C15
)

type heldType struct {
	word    uintptr // the interface's first word
	owner   uintptr // the interface's node, which stands for the options
	entry   uintptr
	direct  bool // the second word is the value itself
	wrapped bool
}

// Note records that the unit at entry writes the values of type t that an interface
// like v, whose node is owner, holds.
func (h *HeldTypes) Note(v *plan.Interface, owner unsafe.Pointer, t *plan.Type, entry uintptr) {
	word := uintptr(v.Type)
	h.types[uint64(word)*heldMultiplier>>(64-heldBits)] = heldType{word, uintptr(owner), entry, t.Direct, t.Wrapped}
}

// EmitFindHeld is the kernel that looks up the interface at B, whose node is in A, in the
// [HeldTypes] at an offset in the state. It sets A to the unit and B to the address of the value.
func EmitFindHeld(b *Builder, table uintptr, fail Label) {
	word, slot := b.Temp(), b.Temp()
	field := func(offset uintptr) Mem {
		return At(State, table+unsafe.Offsetof(HeldTypes{}.types)+offset).Plus(slot, 1)
	}
	b.Mov(word, At(B, 0))
	b.Mul(slot, word, Bits(heldMultiplier))
	b.Shr(slot, slot, Imm(64-heldBits))
	b.Mul(slot, slot, Imm(unsafe.Sizeof(heldType{})))
	b.If(word, NE, field(unsafe.Offsetof(heldType{}.word)), fail)
	b.If(A, NE, field(unsafe.Offsetof(heldType{}.owner)), fail)
	b.Mov(A, field(unsafe.Offsetof(heldType{}.entry)))
	b.Mov(word, At(B, 8))
	b.If(field(unsafe.Offsetof(heldType{}.wrapped)).Sized(1), NE, Imm(0), b.Cold(func() {
		jit.LoadLevel(b, B)
		b.If(B, AboveEq, Imm(len(HeldTypes{}.words)), fail)
		b.Lea(B, At(State, table+unsafe.Offsetof(HeldTypes{}.words)).Plus(B, 8))
		b.Store(At(B, 0), word)
		b.Succeed()
	}))
	b.Add(B, B, Imm(8))
	b.MovIf(B, word, field(unsafe.Offsetof(heldType{}.direct)).Sized(1), EQ, Imm(0))
	b.Succeed()
}

// relay goes on as the unit whose address is in A.
var relay jit.Unit

// HeldCall describes the call of the unit for what an interface that is not nil holds.
type HeldCall struct {
	Interface Mem
	Owner     Imm         // the interface's node
	Find      jit.Routine // from [EmitFindHeld]
	Depth     Imm         // within the unit
	// Missed has Go write the value, and [HeldTypes.Note] its unit.
	Missed Label
	// RoomSite returns a held site whose exit has Go make room on the stack and go on at retry.
	RoomSite func(retry Label) (*Site, Imm)
}

// CallHeld emits a call. It runs on, or goes to c.Missed.
func (e *Emitter) CallHeld(c HeldCall) {
	if relay.Compile("encode relay", func(e *jit.Emitter) { e.Jump(A) }) == 0 {
		e.Jump(c.Missed)
		return
	}
	e.Mov(A, c.Owner)
	e.Lea(B, c.Interface)
	e.Try(c.Find.Addr(), c.Missed)
	e.KeepingBase(1, func(word int) {
		e.Mov(Base, c.Interface.Offset(8))
		e.Store(jit.Slot(word), Base) // so that it is pinned, since the collector does not see a copy
		e.Mov(Base, B)
		s, address := c.RoomSite(e.Here())
		s.bases = append(s.bases, word)
		e.CallUnit(&relay, 0, c.Depth, &s.Site, e.Cold(func() { e.Exit(address) }))
	})
}
