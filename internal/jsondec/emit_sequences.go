package jsondec

import (
	"reflect"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/plan"
)

// runCode emits a run: the items of a slice or map, decoded side by side with Base
// at the current one.
type runCode struct {
	*emitter
	class *alloc.Class
	first int
	end   func()
}

func (e *emitter) beginRun(v place, item *plan.Type, use alloc.Use) runCode {
	elem := v.in().elem
	class := alloc.ClassOf(item, alloc.Traits{Use: use, Nests: elem.calls(), Exposed: elem.exposed() || v.kind == kindMap && v.in().key.exposed()})
	first, release := e.TakeSlots(runSlots)
	e.Store(jit.Slot(first+slotBase), Base)
	leave := e.enter(scope{slot: first, node: v.node, offset: v.offset, class: class})
	return runCode{e, class, first, func() { leave(); release() }}
}

func (r runCode) slot(i int) Mem { return jit.Slot(r.first + i) }

// open takes whatever room the class has at hand.
func (r runCode) open() {
	r.memory.OpenRun(r.Builder, Base, A, r.class)
	r.Store(r.slot(slotStart), Base)
	r.Store(r.slot(slotEnd), A)
}

// needRoom makes sure that there is an item at Base.
func (r runCode) needRoom() {
	start := r.Here()
	r.If(Base, AboveEq, r.slot(slotEnd), r.exit((*machine).serveRoom, site{}, start, start))
}

// count sets B to the number of items before Base.
func (r runCode) count() {
	r.Sub(B, Base, r.slot(slotStart))
	alloc.Count(r.Builder, B, r.class.Bytes)
}

// indentation skips the white space that indented text has before an item.
func (e *emitter) indentation() {
	e.Rarely(Byte(Cursor, 0), BelowEq, Imm(' '), func() {
		e.When(Cursor, Below, Limit, func() {
			e.Mov(B, Imm(e.depth))
			countIndentation(e.Builder, At(Cursor, 0))
			e.Add(Cursor, Cursor, B)
		})
	})
}

// mayLeadBack reports whether decoding an n that holds something already can reach the slice that it is in.
func (n *node) mayLeadBack() bool { return n.Pointers != nil && n.kind != kindString || n.exposed() }

func (e *emitter) slice(v place) {
	c := e.begin(v.site(), e.clearing(v, 3))
	e.If(Byte(Cursor, 0), NE, Imm('['), c.odd)
	e.elements(v, c.done, false, e.value)
	e.Bind(c.done)
}

// elements decodes the array at Cursor into the slice v, which is nil if fresh.
func (e *emitter) elements(v place, done Label, fresh bool, element func(place)) {
	defer e.nest()()
	elem := v.in().elem
	e.Add(Cursor, Cursor, Imm(1))
	e.firstItem(']', e.Cold(func() {
		e.Store(v.word(0), emptyAddress)
		e.Store(v.word(1), Imm(0))
		e.Store(v.word(2), Imm(0))
		e.Jump(done)
	}))

	item := elem.Type
	if item.Bytes == 0 { // such elements are counted by giving each a byte
		item, fresh = plan.TypeOf(reflect.TypeFor[byte]()), true
	}
	r := e.beginRun(v, item, alloc.Slab)
	defer r.end()
	next := e.Label()
	if !fresh {
		e.If(v.word(2), NE, Imm(0), e.Cold(func() {
			e.Store(r.slot(slotHome), Imm(inTarget))
			e.Mov(A, Imm(0))
			if elem.Pointers == nil && !elem.exposed() { // then nothing needs keeping
				e.Mov(B, v.word(2))
				e.MovIf(A, B, checkedAt, NE, Imm(0))
				e.Mul(A, A, Imm(elem.Bytes))
			}
			e.Mov(Base, v.word(0))
			e.Store(r.slot(slotStart), Base)
			e.Add(A, A, Base)
			e.Store(r.slot(slotEnd), A)
			e.Jump(next)
		}))
	}
	e.Store(r.slot(slotHome), Imm(inSlab))
	r.open()
	// watch emits body, with the count in B, for an array of the caller's whose elements may change the slice.
	watch := func(body func(header Mem)) {
		if !fresh && elem.mayLeadBack() {
			e.Rarely(r.slot(slotHome), EQ, Imm(inTarget), func() {
				r.count()
				e.Mov(A, r.slot(slotBase))
				body(At(A, v.offset))
			})
		}
	}
	e.Bind(next)
	r.needRoom()
	watch(func(header Mem) {
		e.Add(B, B, Imm(1))
		e.When(B, Above, header.Offset(8), func() { e.Store(header.Offset(8), B) })
	})
	e.indentation()
	element(placeOf(elem, 0))
	e.Add(Base, Base, Imm(item.Bytes))
	watch(func(header Mem) {
		changed := e.exit((*machine).serveRest, v.site(), done, done)
		e.If(B, Above, header.Offset(8), changed)
		e.Mov(B, header.Offset(16))
		e.Mov(A, header)
		e.If(A, NE, r.slot(slotStart), changed)
		e.Mul(B, B, Imm(item.Bytes))
		e.Add(A, A, B)
		e.If(A, Below, r.slot(slotEnd), changed) // the capacity has shrunk
	})
	e.nextItem(']', next)

	length := func() {
		r.count()
		e.Mov(Base, r.slot(slotBase))
	}
	e.If(r.slot(slotHome), AnyBits, Imm(spilled|inTarget), e.Cold(func() {
		e.If(r.slot(slotHome), NE, Imm(inTarget), e.exit((*machine).serveClose, site{}, done, done))
		length()
		e.Store(v.word(1), B)
		e.Jump(done)
	}))
	e.Mov(A, r.slot(slotEnd))
	e.memory.CloseRun(e.Builder, Base, A, r.class)
	length()
	e.Mov(A, r.slot(slotStart))
	e.storeBytes(v)
}

func (e *emitter) array(v place) {
	elem := v.in().elem
	c := e.begin(v.site(), nil)
	defer e.nest()()
	e.If(Byte(Cursor, 0), NE, Imm('['), c.odd)
	e.Lea(A, v.word(0))
	e.within(func() {
		// For Go, Cursor stays at each bracket or comma until it is clear that an element follows.
		rest := e.exit((*machine).serveRest, v.site(), c.done, c.done)
		start, closed := e.Here(), e.Label()
		short := e.zeroRest(v, closed, rest)
		e.If(Byte(Cursor, 1), EQ, Imm(']'), e.Cold(func() {
			e.If(Byte(Cursor, 0), NE, Imm('['), rest)
			e.Add(Cursor, Cursor, Imm(1))
			e.Jump(short)
		}))
		e.Rarely(Byte(Cursor, 1), BelowEq, Imm(' '), func() {
			e.Mov(B, Imm(e.depth))
			countIndentation(e.Builder, At(Cursor, 1))
			e.If(Byte(Cursor, 1).Plus(B, 1), EQ, Imm(']'), rest)
			e.If(Byte(Cursor, 1).Plus(B, 1), BelowEq, Imm(' '), rest)
			e.Add(Cursor, Cursor, B)
		})
		e.Add(Cursor, Cursor, Imm(1))
		e.value(placeOf(elem, 0))
		e.Add(Base, Base, Imm(elem.Bytes))

		after := e.Here()
		e.If(Byte(Cursor, 0), BelowEq, Imm(' '), e.closingSpaceOr(after))
		e.Sub(A, Base, jit.Slot(e.scope.slot))
		e.When(A, NE, Imm(v.offset+v.Bytes), func() {
			e.If(Byte(Cursor, 0), NE, Imm(','), short)
			e.If(Cursor, Below, Limit, start)
			e.Jump(e.exit((*machine).serveSeek, site{}, after, after))
		})
		e.If(Byte(Cursor, 0), NE, Imm(']'), e.Cold(func() {
			e.If(Byte(Cursor, 0), NE, Imm(','), rest)
			e.Add(Cursor, Cursor, Imm(1))
			e.skip(v.flags)
			e.Jump(after)
		}))
		e.Bind(closed)
		e.Add(Cursor, Cursor, Imm(1))
	})
	e.Bind(c.done)
}

// zeroRest returns cold code that ends a small array whose text is short, or goes to other.
// That cannot be undone, so the input must have been checked.
func (e *emitter) zeroRest(v place, closed, other Label) Label {
	if v.Bytes > 256 {
		return other
	}
	return e.Cold(func() {
		e.If(checkedAt, EQ, Imm(0), other)
		e.If(Byte(Cursor, 0), NE, Imm(']'), other)
		e.Mov(A, jit.Slot(e.scope.slot))
		e.Add(B, A, Imm(v.offset+v.Bytes))
		next := e.Here()
		e.Store(At(Base, 0).Sized(v.Align()), Imm(0))
		e.Add(Base, Base, Imm(v.Align()))
		e.If(Base, Below, B, next)
		e.Jump(closed)
	})
}

func (e *emitter) mapValue(v place) {
	c := e.begin(v.site(), e.clearing(v, 1))
	e.If(Byte(Cursor, 0), NE, Imm('{'), c.odd)
	e.members(v, c.done)
	e.Bind(c.done)
}

// members collects the entries of the object at Cursor, has Go store them in the
// map v, and goes to done.
func (e *emitter) members(v place, done Label) {
	defer e.nest()()
	in := v.in()
	e.Add(Cursor, Cursor, Imm(1))
	e.firstItem('}', e.Cold(func() {
		e.If(v.word(0), NE, Imm(0), done)
		e.allocate(A, v.Type, alloc.Maps, e.Here())
		e.Store(v.word(0), A)
		e.Jump(done)
	}))
	r := e.beginRun(v, in.filler.Entry, alloc.Entries)
	defer r.end()
	e.markOffset(r.slot(slotShown))
	r.open()
	next := e.Here()
	r.needRoom()
	e.indentation()
	e.reachQuote(next)
	stored := e.Label()
	switch {
	case in.key.kind >= kindText:
		_, release := e.TakeSlots(2) // slotKey and slotKeyEnd, since slots are taken in order
		defer release()
		e.markOffset(r.slot(slotKey))
		e.skip(v.flags)
		e.markOffset(r.slot(slotKeyEnd))
	case in.key.kind == kindInt || in.key.kind == kindUint:
		e.quotedScalar(in.key, e.exit((*machine).serveOddKey, site{}, next, done))
		e.Store(At(Base, 0).Sized(int(in.key.Bytes)), A)
	default:
		e.text(v.flags, next)
		if in.elem.kind == kindAny {
			e.Call(kernels.intern.Addr())
		}
		e.storeText(At(Base, 0))
	}
	colon := e.Here()
	e.If(Byte(Cursor, 0), NE, Imm(':'), e.spaceOr(colon))
	e.Add(Cursor, Cursor, Imm(1))
	e.When(Byte(Cursor, 0), EQ, Imm(' '), func() { e.Add(Cursor, Cursor, Imm(1)) })
	keyByMethod := func(first bool) {
		if in.key.kind >= kindText && first == jsondialect.KeysFirst {
			fits := e.Label()
			e.leave((*machine).serveMethodKey, site{}, stored, fits)
			e.Bind(fits)
		}
	}
	keyByMethod(true)
	e.item(placeOf(in.elem, in.filler.ValueOffset))
	keyByMethod(false)
	e.Add(Base, Base, Imm(in.filler.Entry.Bytes))
	e.Bind(stored)
	e.nextItem('}', next)
	e.leave((*machine).serveClose, site{}, done, done)
}
