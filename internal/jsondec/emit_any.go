package jsondec

import (
	"reflect"

	"github.com/mach/mach/internal/alloc"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/plan"
)

// These are what an any points to if it holds a bool or an empty list.
var (
	bools     = [2]bool{false, true}
	emptyList = []any{}
)

// anyValue emits an any that may already hold something.
func (e *emitter) anyValue(v place) {
	start, fresh, done := e.Here(), e.Label(), e.Label()
	s, address := e.newSite((*machine).serveOccupied, v.site(), start, done)
	e.Resolve(&s.other, fresh)
	e.If(v.word(0), NE, Imm(0), e.Cold(func() {
		for _, t := range []reflect.Type{reflect.TypeFor[string](), reflect.TypeFor[float64](), reflect.TypeFor[bool]()} {
			e.If(v.word(0), EQ, Imm(uintptr(plan.TypeWord(t))), fresh)
		}
		e.Exit(address)
	}))
	if e.atUnitValue() {
		e.Bind(fresh)
		e.anyScalarOr(v, e.anyContainer)
	} else {
		// Most such fields are null, so the rest is left to the unit for any.
		e.passNull(done)
		e.Bind(fresh)
		e.call(v)
	}
	e.Bind(done)
}

// setAny stores a value of type t, whose data word is in data.
func (e *emitter) setAny(v place, t reflect.Type, data Operand) {
	e.Store(v.word(1), data)
	e.Store(v.word(0), Imm(uintptr(plan.TypeWord(plan.TypeOf(t).Type))))
}

// maxBox is the room for a scalar with the padding that aligns it.
const maxBox = 2*8 - 1

// chunkFull returns cold code that has Go make room for a scalar in the text chunk.
func (e *emitter) chunkFull(retry Label) Label {
	return e.Cold(func() {
		e.Mov(B, Imm(maxBox))
		e.leave((*machine).serveChunk, site{}, retry, retry)
	})
}

// boxed emits read, which leaves a scalar in A, and puts that in a new t at B. A
// scalar has no pointers, so it can share the text chunk.
func (e *emitter) boxed(t *plan.Type, retry Label, read func()) {
	// The room is secured first, so that nothing is read twice.
	e.Mov(B, textNext)
	e.Add(B, B, Imm(maxBox))
	e.If(B, Above, textEnd, e.chunkFull(retry))
	read()
	e.Mov(B, textNext)
	e.Add(B, B, Imm(7))
	e.And(B, B, Imm(-8))
	e.Store(At(B, 0).Sized(int(t.Bytes)), A)
	e.Add(A, B, Imm(t.Bytes))
	e.Store(textNext, A)
}

// anyScalarOr emits the scalars of an any, and has container emit the rest.
func (e *emitter) anyScalarOr(v place, container func(v place, done Label)) {
	c := e.begin(v.site(), e.clearing(v, 2))
	boxText := func(t reflect.Type) {
		defer e.Scope()()
		box := e.Temp()
		e.allocate(box, plan.TypeOf(t), alloc.Slab, e.Here())
		e.storeText(At(box, 0))
		e.setAny(v, t, box)
		e.Jump(c.done)
	}
	number := func(t reflect.Type, decline Label) {
		n := nodeOf(t, 0, nil)
		e.boxed(n.Type, c.start, func() { e.scalar(n, decline) })
		e.setAny(v, t, B)
		e.Jump(c.done)
	}

	notText := e.Label()
	e.text(v.flags, notText)
	boxText(reflect.TypeFor[string]())
	e.Bind(notText)
	e.When(Byte(Cursor, 0), BelowEq, Imm('9'), func() {
		if v.flags&NumbersAsText != 0 {
			e.numberText(c.start, c.odd)
			boxText(numberType)
			return
		}
		if v.flags&NumbersAsInt64 != 0 {
			notInteger := e.Label()
			e.If(At(Cursor, 0).Sized(2), EQ, Text("-0"), notInteger)
			number(reflect.TypeFor[int64](), notInteger)
			e.Bind(notInteger)
		}
		number(reflect.TypeFor[float64](), c.odd)
	})
	e.Mov(A, Byte(Cursor, 0))
	e.Or(A, A, Imm('{'^'['))
	e.When(A, NE, Imm('{'), func() {
		e.scalar(nodeOf(reflect.TypeFor[bool](), 0, nil), c.odd)
		e.Add(A, A, Addr(&bools))
		e.setAny(v, reflect.TypeFor[bool](), A)
		e.Jump(c.done)
	})
	container(v, c.done)
	e.Bind(c.done)
}

// anyContainer decodes the array or object at Cursor into a new []any or map[string]any.
func (e *emitter) anyContainer(v place, done Label) {
	e.When(Byte(Cursor, 0), EQ, Imm('{'), func() {
		e.setAny(v, objectType, Imm(0))
		e.members(placeOf(v.plain(objectType), v.offset+8), done)
	})
	e.When(Byte(Cursor, 1), EQ, Imm(']'), func() {
		e.Add(Cursor, Cursor, Imm(len("[]")))
		e.setAny(v, listType, Addr(&emptyList))
		e.Jump(done)
	})
	list := v.plain(listType)
	e.allocate(A, list.Type, alloc.Slab, e.Here())
	e.setAny(v, listType, A)
	e.within(func() {
		filled := e.Label()
		e.elements(placeOf(list, 0), filled, true, e.item)
		e.Bind(filled)
	})
}

// item emits an element or map value that starts out as zero.
func (e *emitter) item(v place) {
	if v.kind != kindAny {
		e.value(v)
		return
	}
	e.anyScalarOr(v, func(v place, _ Label) { e.call(v) })
}
