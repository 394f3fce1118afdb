package protodec

import (
	"sync"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/plan"
	"github.com/mach/mach/internal/protoplan"
)

// maxCounted bounds the elements that a kernel looks ahead at.
const maxCounted = 128

// kernels are the routines that all units share. Each is entered with Try.
var kernels struct {
	varint jit.Routine
	skip   jit.Routine
	text   map[textMode]*jit.Routine
	count  [protowire.Fixed32Type + 1]jit.Routine
	packed [protoplan.Kinds]jit.Routine
}

type textMode struct{ share, checkUTF8 bool }

const arenaOffset = unsafe.Offsetof(machine{}.arena)

var (
	shiftAt  = At(State, unsafe.Offsetof(machine{}.shift))
	pauseAt  = At(State, unsafe.Offsetof(machine{}.pause))
	startAt  = At(State, unsafe.Offsetof(machine{}.start))
	unsureAt = At(State, unsafe.Offsetof(machine{}.unsure)).Sized(1)

	discardsAt = At(State, unsafe.Offsetof(machine{}.discards)).Sized(1)
	inPlaceAt  = At(State, unsafe.Offsetof(machine{}.inPlace)).Sized(1)
)

var kernelsReady = sync.OnceValue(func() bool { return jit.Kernels("proto decode kernels", emitKernels) })

func emitKernels(e *jit.Emitter) {
	b, k := e.Builder, &kernels
	memory := &alloc.Access{Offset: arenaOffset}
	fail := b.Cold(b.Fail)
	define := func(r *jit.Routine, name string, body func()) {
		e.Define(r, name, func() {
			body()
			b.Succeed()
		})
	}
	define(&k.varint, "read varint", func() { longVarint(b, fail) })
	define(&k.skip, "skip value", func() { skipValue(b, fail) })
	k.text = map[textMode]*jit.Routine{}
	for _, mode := range []textMode{{false, false}, {false, true}, {true, false}, {true, true}} {
		k.text[mode] = new(jit.Routine)
		define(k.text[mode], "read text", func() { longText(b, memory, mode, fail) })
	}
	for _, wire := range []protowire.Type{protowire.VarintType, protowire.Fixed32Type, protowire.Fixed64Type, protowire.BytesType} {
		define(&k.count[wire], "count elements", func() { countElements(b, wire, fail) })
	}
	for kind := range protoreflect.Kind(protoplan.Kinds) {
		if protoplan.IsScalar(kind) {
			define(&k.packed[kind], "read packed "+kind.String(), func() { packedList(b, memory, kind, fail) })
		}
	}
}

// shortVarint reads a varint of one or two bytes into A and overwrites B. For any
// other it runs long, with Cursor at the varint.
func shortVarint(b *Builder, long func()) {
	done := b.Label()
	b.Mov(A, Byte(Cursor, 0))
	b.If(A, AnyBits, Imm(0x80), b.Cold(func() {
		b.Mov(B, Byte(Cursor, 1))
		b.When(B, AnyBits, Imm(0x80), func() {
			long()
			b.Jump(done)
		})
		b.Shl(B, B, Imm(7))
		b.Lea(A, At(A, -0x80).Plus(B, 1))
		b.Add(Cursor, Cursor, Imm(2))
		b.Jump(done)
	}))
	b.Add(Cursor, Cursor, Imm(1))
	b.Bind(done)
}

// longVarint reads any varint into A, and overwrites B and two temporaries.
func longVarint(b *Builder, tooLong Label) {
	defer b.Scope()()
	t, high := b.Temp(), b.Temp()
	done := b.Label()
	// squeeze closes the gaps between the groups of seven bits.
	squeeze := func() {
		for _, step := range []struct {
			low, high uint64
			gap       Imm
		}{{0x007F007F007F007F, 0x7F007F007F007F00, 1}, {0x00003FFF00003FFF, 0x3FFF00003FFF0000, 2}, {0x000000000FFFFFFF, 0x0FFFFFFF00000000, 4}} {
			b.And(t, A, Bits(step.high))
			b.And(A, A, Bits(step.low))
			b.Shr(t, t, step.gap)
			b.Or(A, A, t)
		}
	}
	b.Mov(A, At(Cursor, 0))
	b.Mov(B, Bits(0x8080808080808080))
	b.AndNot(B, B, A)
	b.If(B, EQ, Imm(0), b.Cold(func() {
		b.Mov(high, Byte(Cursor, 8))
		b.Add(Cursor, Cursor, Imm(9))
		b.When(high, AnyBits, Imm(0x80), func() {
			b.Mov(t, Byte(Cursor, 0))
			b.If(t, Above, Imm(1), tooLong)
			b.Shl(t, t, Imm(7))
			b.Lea(high, At(high, -0x80).Plus(t, 1))
			b.Add(Cursor, Cursor, Imm(1))
		})
		squeeze()
		b.Shl(high, high, Imm(56))
		b.Or(A, A, high)
		b.Jump(done)
	}))
	b.TrailingZeros(B, B)
	b.LowBits(A, A, B)
	b.Shr(B, B, Imm(3))
	b.Lea(Cursor, At(Cursor, 1).Plus(B, 1))
	squeeze()
	b.Bind(done)
}

// skipValue moves Cursor past the value for the tag in A, unless that is a group.
// A failure may move Cursor too.
func skipValue(b *Builder, fail Label) {
	wire := b.Temp()
	b.If(A, Below, Imm(protowire.EncodeTag(protowire.MinValidNumber, 0)), fail)
	b.If(A, Above, Imm(protowire.EncodeTag(protowire.MaxValidNumber, 7)), fail)
	b.And(wire, A, Imm(7))
	for _, fixed := range []struct {
		wire protowire.Type
		size Imm
	}{{protowire.Fixed32Type, 4}, {protowire.Fixed64Type, 8}} {
		b.When(wire, EQ, Imm(fixed.wire), func() {
			b.Add(Cursor, Cursor, fixed.size)
			b.Succeed()
		})
	}
	b.If(wire, Above, Imm(protowire.BytesType), fail)
	shortVarint(b, func() { longVarint(b, fail) })
	b.When(wire, EQ, Imm(protowire.BytesType), func() {
		b.If(A, AnyBits, Imm(-1<<48), fail) // the sum below must not wrap around
		b.Add(A, A, Cursor)
		b.If(A, Above, Limit, fail)
		b.Mov(Cursor, A)
	})
}

// convert turns the varint in A into a value of the kind, and overwrites B.
func convert(b *Builder, kind protoreflect.Kind) {
	switch kind {
	case protoreflect.BoolKind:
		b.SetIf(A, A, NE, Imm(0))
	case protoreflect.Sint32Kind, protoreflect.Sint64Kind:
		if kind == protoreflect.Sint32Kind {
			b.And(A, A, Imm(1<<32-1))
		}
		b.And(B, A, Imm(1))
		b.Shr(A, A, Imm(1))
		b.Neg(B, B)
		b.Xor(A, A, B)
	}
}

// longText reads the B bytes at Cursor, which are within the input, and sets A to
// their address. It keeps B, and fails with nothing changed.
func longText(b *Builder, memory *alloc.Access, mode textMode, fail Label) {
	b.When(B, EQ, Imm(0), func() {
		b.Mov(A, Addr(&plan.Empty))
		b.Succeed()
	})
	b.If(B, Above, Imm(alloc.ChunkSize), fail)
	b.If(Cursor, AboveEq, pauseAt, fail) // shared text fills no chunk, which would end the stride
	i, end, next := b.Temp(), b.Temp(), b.Temp()
	v, seen := b.Vec(), b.Vec()
	b.Add(end, Cursor, B)
	if mode.share {
		b.Add(A, Cursor, shiftAt)
	} else {
		b.Mov(A, memory.TextNext())
		b.Add(next, A, B)
		b.If(next, Above, memory.TextEnd(), fail)
	}
	b.Mov(i, Imm(0))
	b.VXor(seen, seen, seen)
	loop, last := b.Here(), b.Label()
	b.VMov(v, At(Cursor, 0).Plus(i, 1))
	if !mode.share {
		b.VStore(At(A, 0).Plus(i, 1), v)
	}
	b.Add(i, i, Imm(b.Width))
	b.If(i, AboveEq, B, last)
	b.VOr(seen, seen, v)
	b.Jump(loop)
	b.Bind(last)
	if mode.checkUTF8 {
		valid := b.Label()
		notASCII := b.Cold(func() {
			kernel.CheckUTF8(b, Cursor, end, false, fail)
			b.Jump(valid)
		})
		b.VAnd(seen, seen, Splat(0x80))
		b.VIf(seen, AnyBits, notASCII)
		b.Sub(i, B, i)
		b.Add(i, i, Imm(b.Width))
		needASCII(b, v, i, notASCII)
		b.Bind(valid)
	}
	if !mode.share {
		b.Store(memory.TextNext(), next)
	}
	b.Mov(Cursor, end)
}

// needASCII goes to otherwise unless the first n lanes of v, which it overwrites, are ASCII.
func needASCII(b *Builder, v Vec, n Reg, otherwise Label) {
	defer b.Scope()()
	first := b.Temp()
	b.VGreater(v, Splat(0), v)
	b.VFirst(first, v)
	b.If(first, Below, n, otherwise)
}

// countElements sets B to the number of values from Cursor on that are separated
// by the tag in A, which has B bytes.
func countElements(b *Builder, wire protowire.Type, fail Label) {
	at, count, tagBits, t := b.Temp(), b.Temp(), b.Temp(), b.Temp()
	b.Mov(at, Cursor)
	b.Mov(count, Imm(0))
	b.Shl(tagBits, B, Imm(3))
	next, done := b.Here(), b.Label()
	b.Add(count, count, Imm(1))
	switch wire {
	case protowire.Fixed32Type:
		b.Add(at, at, Imm(4))
	case protowire.Fixed64Type:
		b.Add(at, at, Imm(8))
	case protowire.VarintType:
		more := b.Here()
		b.If(at, AboveEq, Limit, fail)
		b.If(at, AboveEq, pauseAt, fail) // a malformed varint can be any length
		b.Add(at, at, Imm(1))
		b.If(Byte(at, -1), AnyBits, Imm(0x80), more)
	default:
		b.Mov(t, Byte(at, 0))
		b.Rarely(t, AnyBits, Imm(0x80), func() {
			high := b.Temp()
			b.Mov(high, Byte(at, 1))
			b.If(high, AnyBits, Imm(0x80), fail)
			b.Shl(high, high, Imm(7))
			b.Lea(t, At(t, 1-0x80).Plus(high, 1))
		})
		b.Lea(at, At(at, 1).Plus(t, 1))
	}
	b.If(at, AboveEq, Limit, done)
	b.Mov(t, At(at, 0))
	b.LowBits(t, t, tagBits)
	b.If(t, NE, A, done)
	b.Add(at, at, B)
	b.If(count, Below, Imm(maxCounted), next)
	b.Jump(fail)
	b.Bind(done)
	b.Mov(B, count)
}

// packedList reads a length and a short packed list into the text chunk, for the
// slice at A if that is empty. After a failure only Cursor has changed.
func packedList(b *Builder, memory *alloc.Access, kind protoreflect.Kind, fail Label) {
	size := protoplan.ScalarSize(kind)
	list, end, out, full := b.Temp(), b.Temp(), b.Temp(), b.Temp()
	b.Mov(list, A)
	b.If(At(list, 16), NE, Imm(0), fail)
	shortVarint(b, func() { b.Jump(fail) })
	b.If(A, EQ, Imm(0), fail)
	b.Add(end, Cursor, A)
	b.If(end, Above, Limit, fail)
	v := b.Vec()

	if protoplan.WireType(kind) != protowire.VarintType {
		b.If(A, AnyBits, Imm(size-1), fail)
		memory.TakeAligned(b, out, A, size, fail)
		b.Store(At(list, 0), out)
		alloc.Count(b, A, uintptr(size))
		b.Store(At(list, 8), A)
		b.Store(At(list, 16), A)
		next := b.Here()
		b.VMov(v, At(Cursor, 0))
		b.VStore(At(out, 0), v)
		b.Add(Cursor, Cursor, Imm(b.Width))
		b.Add(out, out, Imm(b.Width))
		b.If(Cursor, Below, end, next)
		b.Mov(Cursor, end)
		return
	}

	// Each value has one byte below 0x80, and so must the list's last byte be.
	b.If(Byte(end, -1), AnyBits, Imm(0x80), fail)
	b.Mov(full, Imm(0))
	b.Mov(out, Cursor)
	count := b.Here()
	b.VMov(v, At(out, 0))
	b.VGreater(v, v, Splat(0xFF))
	b.VMask(B, v)
	b.When(A, Below, Imm(b.Width), func() { b.LowBits(B, B, A) })
	b.OnesCount(B, B)
	b.Add(full, full, B)
	b.Add(out, out, Imm(b.Width))
	b.Sub(A, A, Imm(b.Width))
	b.If(A, GT, Imm(0), count)

	b.Mul(A, full, Imm(size))
	memory.TakeAligned(b, out, A, size, fail)
	b.Store(jit.ScratchAt(0), out)
	b.Store(jit.ScratchAt(8), full)
	b.Add(full, out, A)
	next := b.Here()
	b.If(Cursor, AboveEq, end, fail)
	shortVarint(b, func() { longVarint(b, fail) })
	convert(b, kind)
	b.Store(At(out, 0).Sized(size), A)
	b.Add(out, out, Imm(size))
	b.If(out, Below, full, next)
	b.Mov(A, jit.ScratchAt(0))
	b.Mov(B, jit.ScratchAt(8))
	b.Store(At(list, 0), A)
	b.Store(At(list, 8), B)
	b.Store(At(list, 16), B)
}
