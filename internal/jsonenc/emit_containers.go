package jsonenc

import (
	"reflect"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

// items writes at least one item between brackets. Each is followed by a comma, and
// the closer replaces the last. step moves on, and goes to its label if there is more.
func (e *emitter) items(brackets string, item func(), step func(more Label)) {
	e.Write(brackets[:1])
	e.Flush()
	more := e.Here()
	e.Used = output.Unchecked
	e.deeper(oneBracket, item)
	e.Write(",")
	e.Flush()
	step(more)
	e.Store(Byte(Cursor, -1), Imm(brackets[1]))
}

// elements writes the values from Base up to the address in the slot end. For values of no
// size, the slot has their count.
func (e *emitter) elements(elem *node, end int) {
	e.items("[]", func() { e.item(place{elem, 0}) }, func(more Label) {
		if elem.Bytes == 0 {
			e.Mov(A, jit.Slot(end))
			e.Sub(A, A, Imm(1))
			e.Store(jit.Slot(end), A)
			e.If(A, NE, Imm(0), more)
			return
		}
		e.Add(Base, Base, Imm(elem.Bytes))
		e.If(Base, NE, jit.Slot(end), more)
	})
}

func (e *emitter) slice(v place) {
	elem := v.in().elem
	e.orNil(v, func(done Label) {
		e.Mov(A, v.word(1))
		e.If(A, EQ, Imm(0), e.Instead("[]", done))
		e.KeepingBase(1, func(end int) {
			e.Mov(Base, v.word(0))
			if elem.Bytes > 0 {
				e.Mul(A, A, Imm(elem.Bytes))
				e.Add(A, A, Base)
			}
			e.Store(jit.Slot(end), A)
			e.elements(elem, end)
		})
	})
}

func (e *emitter) array(v place) {
	elem := v.in().elem
	if v.Len() <= 4 && elem.kind <= kindString {
		e.Write("[")
		for i := range uintptr(v.Len()) {
			if i > 0 {
				e.Write(",")
			}
			e.deeper(oneBracket, func() { e.value(place{elem, v.offset + i*elem.Bytes}) })
		}
		e.Write("]")
		return
	}
	e.KeepingBase(1, func(end int) {
		e.Lea(Base, v.word(0))
		e.Add(A, Base, Imm(v.Bytes))
		e.Store(jit.Slot(end), A)
		e.elements(elem, end)
	})
}

func (e *emitter) mapValue(v place) {
	in := v.in()
	e.orNil(v, func(done Label) {
		e.KeepingBase(output.MapSlots, func(first int) {
			s := v.aside()
			s.slot = first
			listed, empty := e.Label(), e.Instead("{}", done)
			e.leave((*Encoder).serveMap, s, empty, listed)
			e.Bind(listed)
			e.IfNoEntry(first, empty) // a key's method may have emptied it
			e.items("{}", func() {
				e.LoadEntry(first, in.lister.Entry.Bytes)
				e.text(v.node, At(Base, 0))
				e.Write(":")
				e.item(place{in.elem, in.lister.ValueOffset})
			}, func(more Label) { e.NextEntry(first, more) })
		})
	})
}

// item emits an element or map value. In a loop, the scalars of an any are worth inlining.
func (e *emitter) item(v place) {
	if v.kind == kindAny {
		e.anyOrNil(v, func(v place) { e.Branch(func(done Label) { e.anyScalars(v, done); e.call(v) }) })
	} else {
		e.value(v)
	}
}

// anyOrNil writes an interface through held, unless it is nil.
func (e *emitter) anyOrNil(v place, held func(place)) {
	e.Prepare()
	e.Branch(func(done Label) {
		e.If(v.word(0), EQ, Imm(0), e.Instead("null", done))
		held(v)
	})
}

// holding emits body for when the any holds a t, and then goes to done.
func (e *emitter) holding(v place, t reflect.Type, done Label, body func(*node)) {
	n := v.other(t, 0)
	if !n.compiles() {
		return
	}
	before := e.Used
	e.When(v.word(0), EQ, Imm(uintptr(plan.TypeWord(t))), func() {
		body(n)
		e.Flush()
		e.Jump(done)
	})
	e.Used = before
}

// anyScalars writes the common scalars, for which there must be room, and goes to
// done. The caller must take the room there as used up.
func (e *emitter) anyScalars(v place, done Label) {
	for _, t := range []reflect.Type{
		reflect.TypeFor[string](), reflect.TypeFor[float64](), reflect.TypeFor[bool](),
		reflect.TypeFor[int](), reflect.TypeFor[int64](),
	} {
		e.holding(v, t, done, func(n *node) {
			e.Mov(A, v.word(1))
			if n.kind == kindString {
				e.text(n, At(A, 0))
			} else {
				e.scalar(n, At(A, 0), func() Label { return e.exit((*Encoder).serveValue, v.site(), done, done) })
			}
		})
	}
}

// anyValue is the unit for an interface that is not nil.
func (e *emitter) anyValue(v place) {
	done := e.Label()
	if v.kind == kindAny {
		e.anyCommon(v, done)
	}
	e.held(v, done)
	e.Bind(done)
	e.Used = output.Unchecked
}

// anyCommon writes the types that decoding puts in an any, and goes to done.
func (e *emitter) anyCommon(v place, done Label) {
	e.holding(v, reflect.TypeFor[map[string]any](), done, func(n *node) { e.mapValue(place{n, v.offset + 8}) })
	e.holding(v, reflect.TypeFor[[]any](), done, func(n *node) {
		e.KeepingBase(0, func(int) {
			e.Mov(Base, v.word(1))
			e.slice(place{n, 0})
		})
	})
	e.anyScalars(v, done)
}
