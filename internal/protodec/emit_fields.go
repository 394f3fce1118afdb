package protodec

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/plan"
	"github.com/mach/mach/internal/protoplan"
)

func slabOf(t *plan.Type) *alloc.Class { return alloc.ClassOf(t, alloc.Traits{Use: alloc.Slab}) }

// field reads the value at Cursor, and for a list or map those that directly follow.
func (e *emitter) field(c tagCase) {
	defer e.Scope()()
	f, at := c.Field, At(Base, c.Offset)
	switch {
	case f.Shape == protoplan.Map:
		e.entries(c)
	case f.Shape == protoplan.List && c.wire != protoplan.WireType(f.Kind):
		done := e.Label()
		e.Store(startAt, Cursor)
		e.Lea(A, at)
		e.Try(kernels.packed[f.Kind].Addr(), e.exit((*machine).servePacked, site{field: f, class: slabOf(f.Type)}, done))
		e.Bind(done)
	case f.Shape == protoplan.List:
		e.elements(c)
	case f.IsMessage():
		e.singularMessage(f)
	default:
		e.value(f)
		if f.Box != nil {
			box := e.Temp()
			e.allocate(box, f.Box)
			e.storeBox(f, box)
			at = At(box, 0)
		}
		e.storeValue(f, at)
		if f.PresenceMask != 0 {
			flags := At(Base, f.PresenceOffset).Sized(1)
			e.Mov(A, flags)
			e.Or(A, A, Imm(f.PresenceMask))
			e.Store(flags, A)
		}
	}
}

// allocate sets d to a new t, which is zero unless it is a scalar.
func (e *emitter) allocate(d Reg, t *plan.Type) {
	retry := e.Here()
	if t.Pointers == nil && t.Bytes == uintptr(t.Align()) {
		e.memory.TakeAligned(e.Builder, d, Imm(t.Bytes), int(t.Bytes), e.exit((*machine).serveChunk, site{}, retry))
		return
	}
	e.allocateZero(d, t)
}

func (e *emitter) allocateZero(d Reg, t *plan.Type) {
	class := slabOf(t)
	e.memory.Take(e.Builder, d, class, e.exit((*machine).serveRefill, site{class: class}, e.Here()))
}

// storeBox makes the field point to box, as a member's wrapper if it is a member.
func (e *emitter) storeBox(f *protoplan.Field, box Reg) {
	at := At(Base, f.Offset)
	if f.Shape == protoplan.Member {
		e.Store(at, Imm(uintptr(f.Table)))
		at = at.Offset(8)
	}
	e.Store(at, box)
}

// value reads a scalar into A, or a text into A and B.
func (e *emitter) value(f *protoplan.Field) {
	switch size := protoplan.ScalarSize(f.Kind); {
	case f.IsText():
		e.text(f)
		return
	case protoplan.WireType(f.Kind) == protowire.VarintType:
		e.varint()
		convert(e.Builder, f.Kind)
	default:
		e.Mov(A, At(Cursor, 0).Sized(size))
		e.Add(Cursor, Cursor, Imm(size))
	}
	e.requireWithinLimit()
}

func (e *emitter) storeValue(f *protoplan.Field, at Mem) {
	if f.Kind == protoreflect.BytesKind && f.Shape == protoplan.Implicit {
		e.MovIf(A, B, B, EQ, Imm(0)) // nil, as from the official runtime
	}
	e.Store(at.Sized(min(int(f.Type.Bytes), 8)), A)
	for word := 8; word < int(f.Type.Bytes); word += 8 {
		e.Store(at.Offset(word), B)
	}
}

// text reads a string or bytes. One vector of ASCII needs no kernel.
func (e *emitter) text(f *protoplan.Field) {
	defer e.Scope()()
	e.length()
	done := e.Label()
	long := e.Cold(func() {
		e.Try(kernels.text[textMode{e.share, f.ChecksUTF8}].Addr(), e.exit((*machine).serveText, site{field: f}, done))
		e.Jump(done)
	})
	t, v := e.Temp(), e.Vec()
	e.Sub(t, B, Imm(1))
	e.If(t, AboveEq, Imm(e.Width), long)
	e.VMov(v, At(Cursor, 0))
	if e.share {
		e.Add(A, Cursor, shiftAt)
	} else {
		e.Mov(A, e.memory.TextNext())
		e.Add(t, A, B)
		e.If(t, Above, e.memory.TextEnd(), long)
		e.VStore(At(A, 0), v)
	}
	if f.ChecksUTF8 {
		needASCII(e.Builder, v, B, long)
	}
	if !e.share {
		e.Store(e.memory.TextNext(), t)
	}
	e.Add(Cursor, Cursor, B)
	e.Bind(done)
}

// singularMessage merges into the field's message, which it makes if there is none.
func (e *emitter) singularMessage(f *protoplan.Field) {
	at, ready := At(Base, f.Offset), e.Label()
	start := e.Here()
	again := e.Cold(func() {
		e.When(inPlaceAt, NE, Imm(0), func() {
			e.ask((*machine).serveAdopt, site{field: f})
			e.If(A, EQ, Imm(0), start)
		})
		e.Mov(A, at)
		if f.Shape == protoplan.Member {
			e.Mov(A, at.Offset(8))
			e.Mov(A, At(A, 0))
		}
		e.mayPause()
		e.Jump(ready)
	})
	if f.Shape == protoplan.Member {
		e.Mov(B, at)
		e.If(B, EQ, Imm(uintptr(f.Table)), again)
		e.allocateZero(B, f.Box)
		e.storeBox(f, B)
		at = At(B, 0)
	} else {
		e.If(at, NE, Imm(0), again)
	}
	e.allocateZero(A, f.Message().Struct)
	e.Store(at, A)
	e.Bind(ready)
	e.submessage(f)
}

// repeat emits body, and runs it again as long as the same tag follows.
func (e *emitter) repeat(c tagCase, body func()) {
	start, done := e.Here(), e.Label()
	body()
	e.Add(A, Cursor, Imm(len(c.Tag(c.wire))))
	e.If(A, Above, Limit, done)
	e.ifTag(c.Tag(c.wire), NE, done)
	e.Mov(Cursor, A)
	e.If(Cursor, Below, pauseAt, start)
	e.Jump(e.exit((*machine).servePause, site{}, start))
	e.Bind(done)
}

// header returns the place of a list's slice, which may take a temporary.
func (e *emitter) header(f *protoplan.Field) Mem {
	if !f.Boxed {
		return At(Base, f.Offset)
	}
	t := e.Temp()
	e.Mov(t, At(Base, f.Offset))
	return At(t, 0)
}

// elements appends to a list.
func (e *emitter) elements(c tagCase) {
	f := c.Field
	if f.Boxed {
		e.When(At(Base, f.Offset), EQ, Imm(0), func() {
			e.allocateZero(A, f.Box)
			e.storeBox(f, A)
		})
	}
	e.repeat(c, func() {
		e.needElement(c)
		if f.IsMessage() {
			e.allocateZero(A, f.Message().Struct)
		} else {
			e.value(f)
		}
		end := e.Scope()
		list, at, n := e.header(f), e.Temp(), e.Temp()
		e.Mov(n, list.Offset(8))
		e.Mul(at, n, Imm(f.Type.Bytes))
		e.Add(at, at, list)
		if f.Type.Pointers != nil {
			vacant := e.Label()
			e.If(At(at, 0), NE, Imm(0), e.exit((*machine).serveOccupied, site{field: f}, vacant))
			e.Bind(vacant)
		}
		e.Add(n, n, Imm(1))
		e.Store(list.Offset(8), n)
		e.storeValue(f, At(at, 0))
		end()
		if f.IsMessage() {
			e.submessage(f)
		}
	})
}

// needElement makes sure that a list has room. A new one gets exactly as many
// elements as stand side by side in the input.
func (e *emitter) needElement(c tagCase) {
	f, class, done := c.Field, slabOf(c.Type), e.Label()
	grow := e.exit((*machine).serveGrow, site{field: f, class: class}, done)
	end := e.Scope()
	list := e.header(f)
	e.Mov(A, list.Offset(16))
	e.If(A, Above, list.Offset(8), done)
	end()
	if c.wire == protowire.StartGroupType {
		e.Jump(grow)
		e.Bind(done)
		return
	}
	defer e.Scope()()
	e.If(A, NE, Imm(0), grow)
	e.Mov(A, Text(f.Tag(c.wire)))
	e.Mov(B, Imm(len(f.Tag(c.wire))))
	e.Try(kernels.count[c.wire].Addr(), grow)
	if size := protoplan.ScalarSize(f.Kind); size > 0 {
		bytes := e.Temp()
		e.Mul(bytes, B, Imm(size))
		e.memory.TakeAligned(e.Builder, A, bytes, size, grow)
		e.clearText(A, bytes) // an error would leave the rest in the list's capacity
	} else {
		e.memory.TakeMany(e.Builder, A, B, class, grow)
	}
	list = e.header(f)
	e.Store(list, A)
	e.Store(list.Offset(16), B)
	e.Bind(done)
}

// clearText zeroes a positive number of bytes that were just taken from the chunk, and
// perhaps a word more of what is free. It overwrites bytes.
func (e *emitter) clearText(from, bytes Reg) {
	e.Sub(bytes, bytes, Imm(1))
	e.And(bytes, bytes, Imm(-8))
	next := e.Here()
	e.Store(At(from, 0).Plus(bytes, 1), Imm(0))
	e.Sub(bytes, bytes, Imm(8))
	e.If(bytes, GE, Imm(0), next)
}

// entries collects the entries of a map side by side, and has Go store them.
func (e *emitter) entries(c tagCase) {
	filler := mapio.NewFiller(c.Type)
	value := c.Value.At(filler.ValueOffset)
	class := alloc.ClassOf(filler.Entry, alloc.Traits{Use: alloc.Entries, Nests: value.IsMessage()})
	first, release := e.TakeSlots(mapSlots)
	defer release()
	s := site{field: c.Field, class: class, filler: filler, slot: first}

	e.Store(jit.Slot(first+slotOwner), Base)
	e.memory.OpenRun(e.Builder, Base, A, class)
	e.Store(jit.Slot(first+slotStart), Base)
	e.Store(jit.Slot(first+slotEnd), A)
	e.repeat(c, func() {
		e.If(Base, AboveEq, jit.Slot(first+slotEnd), e.exit((*machine).serveEntry, s, e.Here()))
		e.nested(protoreflect.MessageKind, func() { e.fields(nil, []*protoplan.Field{c.Key, value}, Imm(0)) })
		if value.IsMessage() {
			e.Rarely(At(Base, value.Offset), EQ, Imm(0), func() {
				e.allocateZero(A, value.Message().Struct)
				e.Store(At(Base, value.Offset), A)
				e.Store(unsureAt, Imm(1))
			})
		}
		e.Add(Base, Base, Imm(filler.Entry.Bytes))
	})
	e.ask((*machine).serveMap, s)
}
