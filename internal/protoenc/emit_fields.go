package protoenc

import (
	"reflect"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/protoplan"
)

// field writes a field that is not in a oneof, if it is set.
func (e *emitter) field(f *protoplan.Field) {
	at, done := At(Base, f.Offset), e.Label()
	absent := done
	if f.Required() {
		absent = e.Cold(func() {
			e.Store(unsureAt, Imm(1))
			e.Jump(done)
		})
	}
	if f.PresenceMask != 0 {
		e.If(At(Base, f.PresenceOffset).Sized(1), NoBits, Imm(f.PresenceMask), absent)
	}
	if f.Boxed {
		e.Mov(A, at)
		e.If(A, EQ, Imm(0), absent)
		at = At(A, 0)
	}
	switch f.Shape {
	case protoplan.Map:
		e.If(at, EQ, Imm(0), done)
		e.entries(f)
	case protoplan.List:
		e.Mov(B, at.Offset(8))
		e.If(B, EQ, Imm(0), done)
		e.Mov(A, at)
		e.list(f)
	default:
		e.load(f, at)
		if f.Shape == protoplan.Implicit && f.IsText() {
			e.If(B, EQ, Imm(0), done)
		} else if f.Shape == protoplan.Implicit || f.HasPointer() && !f.Boxed {
			e.If(A, EQ, Imm(0), absent)
		}
		e.value(f)
	}
	e.Bind(done)
}

// oneof writes the member that is set, if any.
func (e *emitter) oneof(members []*protoplan.Field) {
	at, done := At(Base, members[0].Offset), e.Label()
	e.Mov(A, at.Offset(8))
	e.If(A, EQ, Imm(0), done)
	e.Mov(B, at)
	for _, f := range members {
		e.When(B, EQ, Imm(uintptr(f.Table)), func() {
			e.element(f, At(A, 0))
			e.Jump(done)
		})
	}
	e.Jump(e.exit((*machine).decline, site{}, done))
	e.Bind(done)
}

// load sets A to a scalar or pointer, or A and B to a text. at may depend on A.
func (e *emitter) load(f *protoplan.Field, at Mem) {
	if f.IsText() {
		e.Mov(B, at.Offset(8))
	} else if at = at.Sized(int(f.Type.Bytes)); f.Type.Kind() == reflect.Int32 {
		at = at.AsSigned()
	}
	e.Mov(A, at)
}

// element writes a value that cannot be absent. A nil message counts as empty.
func (e *emitter) element(f *protoplan.Field, at Mem) {
	e.load(f, at)
	if f.IsMessage() {
		e.Rarely(A, EQ, Imm(0), func() { e.Mov(A, jit.Hold(e.Emitter.Emitter, (*byte)(f.Message().Struct.New()))) })
	}
	e.value(f)
}

// value writes what load gave, with its tag.
func (e *emitter) value(f *protoplan.Field) {
	switch {
	case f.IsMessage():
		e.submessage(f)
	case f.IsText():
		e.text(f)
	default:
		e.scalar(f.Kind, f.Tag(protoplan.WireType(f.Kind)))
	}
}

func (e *emitter) scalar(kind protoreflect.Kind, tag string) {
	if size := protoplan.ScalarSize(kind); isVerbatim(kind) {
		e.put(A, size, 0)
		e.tag(tag, size)
		return
	}
	if kind == protoreflect.Sint32Kind || kind == protoreflect.Sint64Kind {
		e.Sar(B, A, Imm(63))
		e.Add(A, A, A)
		e.Xor(A, A, B)
	}
	e.varint(tag)
}

// isVerbatim reports whether a scalar is written as it lies in memory.
func isVerbatim(kind protoreflect.Kind) bool {
	return kind == protoreflect.BoolKind || protoplan.WireType(kind) != protowire.VarintType
}

// text writes the B bytes at A, their length and the tag.
func (e *emitter) text(f *protoplan.Field) {
	if e.measuring {
		e.longText(f)
	} else {
		e.anyText(f)
	}
	e.Mov(A, B)
	e.varint(f.Tag(protowire.BytesType))
}

// anyText is like longText, but copies up to a vector itself, together with the bytes
// before the text if those are in the same page.
func (e *emitter) anyText(f *protoplan.Field) {
	defer e.Scope()()
	copied := e.Label()
	long := e.Cold(func() {
		e.longText(f)
		e.Jump(copied)
	})
	t, v := e.Temp(), e.Vec()
	e.Sub(t, B, Imm(1))
	e.If(t, AboveEq, Imm(e.Width), long)
	e.If(A, NoBits, Imm(kernel.PageSize-e.Width), long)
	e.VMov(v, At(A, -e.Width).Plus(B, 1))
	e.VStore(At(Cursor, -e.Width), v)
	if f.ChecksUTF8 {
		// Shifting the flags up by B leaves those of the text above the width.
		e.VGreater(v, Splat(0), v)
		e.VMask(t, v)
		e.Shl(t, t, B)
		e.Shr(t, t, Imm(e.Width))
		e.If(t, NE, Imm(0), long)
	}
	e.Sub(Cursor, Cursor, B)
	e.Bind(copied)
}

// longText writes any B bytes at A, and keeps B. f is nil for unknown fields.
func (e *emitter) longText(f *protoplan.Field) {
	if e.measuring {
		e.Sub(Cursor, Cursor, B)
		return
	}
	routine, done := kernels.bytes, e.Label()
	if f != nil && f.ChecksUTF8 {
		routine = kernels.checkedString
	}
	e.Try(routine.Addr(), e.exit((*machine).serveText, site{field: f}, done))
	e.Bind(done)
}

// list writes the B elements at A, of which there is at least one.
func (e *emitter) list(f *protoplan.Field) {
	size := Imm(f.Type.Bytes)
	e.Mul(B, B, size)
	switch {
	case f.Desc.IsPacked() && isVerbatim(f.Kind):
		e.text(f)
	case f.Desc.IsPacked():
		defer e.Scope()()
		first, at := e.Temp(), e.Temp()
		e.Mov(first, A)
		e.Add(at, A, B)
		e.delimited(f, func() {
			next := e.Here()
			e.needRoom()
			e.Sub(at, at, size)
			e.load(f, At(at, 0))
			e.scalar(f.Kind, "")
			e.If(at, NE, first, next)
		})
	default:
		e.KeepingBase(1, func(first int) {
			e.Store(jit.Slot(first), A)
			e.Add(Base, A, B)
			next := e.Here()
			e.needRoom()
			e.Sub(Base, Base, size)
			if f.IsMessage() {
				e.prefetchElement(jit.Slot(first))
			}
			e.element(f, At(Base, 0))
			e.If(Base, NE, jit.Slot(first), next)
		})
	}
}

// prefetchElement asks for a message that the list at Base will come to soon, since the
// processor does not foresee where pointers lead. The list's first pointer is at first.
func (e *emitter) prefetchElement(first Mem) {
	const ahead, line = 8, 64
	e.Sub(A, Base, Imm(8*ahead))
	e.MovIf(A, Base, A, Below, first)
	e.Mov(A, At(A, 0))
	e.Prefetch(At(A, 0))
	e.Prefetch(At(A, line))
}

// entries has Go list a map, and writes its entries from the last to the first.
func (e *emitter) entries(f *protoplan.Field) {
	var spell mapio.Speller
	if !f.Key.IsText() {
		spell = spellKey
	}
	lister := mapio.NewLister(f.Type, spell)
	e.KeepingBase(output.MapSlots, func(first int) {
		listed, done := e.Label(), e.Label()
		e.Jump(e.exit((*machine).serveMap, site{field: f, lister: lister, slot: first}, listed))
		e.Bind(listed)
		e.IfNoEntry(first, done)
		next := e.Here()
		e.needRoom()
		e.LoadEntry(first, lister.Entry.Bytes)
		e.delimited(f, func() {
			e.element(f.Value, At(Base, lister.ValueOffset))
			e.key(f.Key)
		})
		e.NextEntry(first, next)
		e.Bind(done)
	})
}

// key writes the key of the entry at Base, undoing what spellKey did.
func (e *emitter) key(f *protoplan.Field) {
	if f.IsText() {
		e.element(f, At(Base, 0))
		return
	}
	e.Mov(A, At(Base, 0))
	e.Mov(A, At(A, 0))
	e.SwapBytes(A, A)
	if k := f.Type.Kind(); k == reflect.Int32 || k == reflect.Int64 {
		e.Xor(A, A, Bits(signBit))
	}
	e.value(f)
}
