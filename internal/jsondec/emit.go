package jsondec

import (
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/plan"
)

const (
	// maxInlineCost bounds the values in a type that is emitted within another's unit.
	maxInlineCost = 24
	// maxInlineDepth bounds the closing brackets read without a look at Limit.
	maxInlineDepth = 12
	// maxOffset bounds the types whose fields are reached by a displacement.
	maxOffset = 1 << 30
)

// entry returns the address of n's unit, or 0 if the engine must decode it.
func (n *node) entry() uintptr {
	if entry := n.Entry(); entry != 0 {
		return entry
	}
	return n.Compile("json decode "+n.String(), func(je *jit.Emitter) {
		e := &emitter{Emitter: je, memory: alloc.Access{Offset: arenaOffset}}
		e.unit(n)
	})
}

// emitter writes one unit. The code for a value starts with Cursor at it, perhaps
// after white space, and looks at Limit before it reads.
type emitter struct {
	*jit.Emitter
	memory          alloc.Access
	scope           *scope
	depth, maxDepth int // of JSON containers within the unit
}

// place is a value at Base+offset, with what its errors need.
type place struct {
	*node
	offset   uintptr
	declared *node
}

func placeOf(n *node, offset uintptr) place { return place{n, offset, n} }

func (v place) word(i int) Mem { return At(Base, v.offset).Offset(8 * i) }

func (e *emitter) unit(n *node) {
	e.body(place{node: n})
	e.lookAtLimit(e.Here())
	e.ReturnFromUnit()
	e.Prepend(func() {
		start := e.Here()
		e.memory.CheckSlots(e.Builder, e.exit((*machine).serveSlots, site{}, start, start))
		if e.maxDepth > 0 {
			e.Mov(A, jit.FrameDepth)
			e.Add(A, A, Imm(e.maxDepth))
			e.If(A, GT, depthLimitAt, e.exit((*machine).serveCheck, site{}, start, start))
		}
	})
}

type service = func(*machine, *exit) (uintptr, error)

// newSite completes s for the current scope.
func (e *emitter) newSite(serve service, s site, retry, next Label) (*site, Imm) {
	s.serve, s.scope = serve, e.scope
	e.Resolve(&s.Retry, retry)
	e.Resolve(&s.Next, next)
	return &s, jit.Hold(e.Emitter, &s)
}

// leave emits an exit to serve.
func (e *emitter) leave(serve service, s site, retry, next Label) {
	_, address := e.newSite(serve, s, retry, next)
	e.Exit(address)
}

// exit returns cold code that leaves for serve.
func (e *emitter) exit(serve service, s site, retry, next Label) Label {
	return e.Cold(func() { e.leave(serve, s, retry, next) })
}

func (v place) site() site { return site{node: v.node, offset: v.offset, declared: v.declared} }

// lookAtLimit has Go move Limit if Cursor has reached it.
func (e *emitter) lookAtLimit(retry Label) {
	e.If(Cursor, AboveEq, Limit, e.exit((*machine).serveSeek, site{}, retry, retry))
}

// spaceOr returns cold code that skips the white space before an item and goes to retry.
// Anything else at Cursor is a syntax error.
func (e *emitter) spaceOr(retry Label) Label { return e.spaceAtDepthOr(e.depth, retry) }

// closingSpaceOr is like spaceOr where a closing bracket is likely to follow.
func (e *emitter) closingSpaceOr(retry Label) Label { return e.spaceAtDepthOr(e.depth-1, retry) }

func (e *emitter) spaceAtDepthOr(depth int, retry Label) Label {
	return e.Cold(func() {
		e.lookAtLimit(retry)
		e.Mov(B, Imm(depth))
		e.Try(kernels.space.Addr(), e.exit((*machine).serveInvalid, site{}, retry, retry))
		e.Jump(retry)
	})
}

// enter opens a scope, and returns the function that closes it.
func (e *emitter) enter(sc scope) (leave func()) {
	sc.parent, e.scope = e.scope, &sc
	return func() { e.scope = sc.parent }
}

// nest notes that the code is within one more JSON container.
func (e *emitter) nest() (leave func()) {
	e.depth++
	e.maxDepth = max(e.maxDepth, e.depth)
	return func() { e.depth-- }
}

// atUnitValue reports whether the code is at the unit's own value, and not within it.
func (e *emitter) atUnitValue() bool { return e.scope == nil && e.depth == 0 }

// valueCode has the labels of one value.
type valueCode struct {
	start, done Label
	// odd is for anything unexpected while Cursor is still at the start: white
	// space, a null, Limit, or a value for the engine.
	odd Label
}

// begin starts a value. onNull emits what a null does to it, and may be nil.
func (e *emitter) begin(s site, onNull func()) valueCode {
	c := valueCode{start: e.Here(), done: e.Label()}
	c.odd = e.Cold(func() {
		e.Try(kernels.unusual.Addr(), e.exit((*machine).serveValue, s, c.start, c.done))
		e.If(A, EQ, Imm(0), c.start)
		if onNull != nil {
			onNull()
		}
		e.Jump(c.done)
	})
	e.If(Cursor, AboveEq, Limit, c.odd)
	return c
}

// clearing returns the code that zeroes the first words of v.
func (e *emitter) clearing(v place, words int) func() {
	return func() {
		for i := range words {
			e.Store(v.word(i), Imm(0))
		}
	}
}

// value emits v in line if it is small, and otherwise calls its unit.
func (e *emitter) value(v place) {
	if e.inlines(v.node) {
		e.body(v)
	} else {
		e.call(v)
	}
}

func (e *emitter) inlines(n *node) bool {
	switch n.kind {
	case kindPointer:
		return e.FreeSlots() > 0 && n.in().elem.kind != kindPointer
	case kindStruct, kindSlice, kindArray, kindMap:
		return e.depth < maxInlineDepth && e.FreeSlots() >= 2*runSlots && plan.Cost(n, maxInlineCost, (*node).inner) <= maxInlineCost
	}
	return true
}

// inner returns the node of a field or an element, for [plan.Cost].
func (n *node) inner(i int) *node {
	if n.kind == kindStruct && i < len(n.in().fields) {
		return n.in().fields[i].node
	} else if i == 0 && (n.kind == kindPointer || kindSlice <= n.kind && n.kind <= kindMap) {
		return n.in().elem
	}
	return nil
}

// calls reports whether the code for an n may call a unit, and so come back to itself.
func (n *node) calls() bool {
	if plan.Cost(n, maxInlineCost, (*node).inner) > maxInlineCost {
		return true
	}
	switch n.kind {
	case kindStruct:
		for i, fields := 0, n.in().fields; i < len(fields); i++ {
			if fields[i].node.calls() {
				return true
			}
		}
	case kindPointer, kindSlice, kindArray, kindMap:
		return n.in().elem.calls()
	}
	return n.kind == kindAny
}

func (e *emitter) call(v place) {
	start, done := e.Here(), e.Label()
	s, address := e.newSite((*machine).serveCall, v.site(), start, done)
	e.Resolve(&s.other, done)
	e.CallUnit(&v.Unit, v.offset, Imm(e.depth), &s.Site, e.Cold(func() { e.Exit(address) }))
	e.Bind(done)
}

func (e *emitter) body(v place) {
	switch k := v.kind; {
	case v.Bytes > maxOffset:
		e.byEngine(v.site())
	case k == kindBool || k == kindInt || k == kindUint || k == kindFloat:
		c := e.begin(v.site(), nil)
		e.scalar(v.node, c.odd)
		e.Store(v.word(0).Sized(int(v.Bytes)), A)
		e.Bind(c.done)
	case k == kindString:
		c := e.begin(v.site(), nil)
		e.text(v.flags, c.odd)
		e.storeText(v.word(0))
		e.Bind(c.done)
	case k == kindNumber:
		e.number(v)
	case k == kindTime && kernel.TimeLayoutKnown():
		c := e.begin(v.site(), nil)
		e.Lea(A, v.word(0))
		e.Try(kernels.time.Addr(), c.odd)
		e.Bind(c.done)
	case k == kindText:
		e.textMethod(v)
	case k >= kindJSON:
		e.method(v)
	case k == kindPointer:
		e.pointer(v)
	case k == kindAny:
		e.anyValue(v)
	case k == kindInterface:
		e.nilOrByEngine(v)
	case k == kindStruct:
		e.object(v)
	case v.isBytes():
		e.bytes(v)
	case k == kindSlice && (v.Elem().Size() > 0 || !v.in().elem.exposed()):
		e.slice(v)
	case k == kindArray && v.Bytes > 0:
		e.array(v)
	case k == kindMap && v.in().key != nil:
		e.mapValue(v)
	default:
		e.byEngine(v.site())
	}
}

// byEngine leaves a value to Go.
func (e *emitter) byEngine(s site) {
	start, done := e.Here(), e.Label()
	e.leave((*machine).serveValue, s, start, done)
	e.Bind(done)
}

// nilOrByEngine passes a null for an interface that is nil, and leaves all else to Go.
func (e *emitter) nilOrByEngine(v place) {
	done := e.Label()
	e.When(v.word(0), EQ, Imm(0), func() { e.passNull(done) })
	e.byEngine(v.site())
	e.Bind(done)
}

// passNull consumes a null and goes to done, or else runs on.
func (e *emitter) passNull(done Label) {
	e.When(Cursor, Below, Limit, func() {
		e.When(At(Cursor, 0).Sized(4), EQ, Text("null"), func() {
			e.Add(Cursor, Cursor, Imm(4))
			e.Jump(done)
		})
	})
}

func (e *emitter) pointer(v place) {
	elem := v.in().elem
	if elem.Bytes == 0 {
		e.byEngine(v.site())
		return
	}
	c := e.begin(v.site(), e.clearing(v, 1))
	e.If(Byte(Cursor, 0), EQ, Imm('n'), c.odd)
	e.If(Byte(Cursor, 0), BelowEq, Imm(' '), c.odd)
	e.target(v.word(0), elem)
	e.within(func() { e.value(place{elem, 0, v.declared}) })
	e.Bind(c.done)
}

// target sets A to the elem that the pointer at m points to, allocating it if need be.
func (e *emitter) target(m Mem, elem *node) {
	done := e.Label()
	e.Mov(A, m)
	e.If(A, NE, Imm(0), e.Cold(func() {
		// No user code can drop the pointer before a scalar is stored, and the text of a
		// string was kept along with the pointer to it: see [alloc.Arena.KeepReferents].
		if kindBool <= elem.kind && elem.kind <= kindString {
			e.If(checkedAt, NE, Imm(0), done)
		}
		e.leave((*machine).serveAdopt, site{node: elem}, done, done)
	}))
	if kindBool <= elem.kind && elem.kind <= kindFloat { // a scalar has no pointers, so it can share the text chunk
		retry := e.Here()
		e.memory.TakeAligned(e.Builder, A, Imm(elem.Bytes), int(elem.Bytes), e.chunkFull(retry))
		e.Store(At(A, 0).Sized(int(elem.Bytes)), Imm(0))
		e.Store(m, A)
		e.Bind(done)
		return
	}
	use := alloc.Slab
	if elem.kind >= kindText || (elem.kind == kindStruct || elem.kind == kindArray) && (elem.flags&SlabStructs == 0 || elem.exposed()) {
		use = alloc.Objects
	}
	e.allocate(A, elem.Type, use, e.Here())
	e.Store(m, A)
	e.Bind(done)
}

// allocate sets d to a new zero value. If Go has to step in, the code goes on at retry.
func (e *emitter) allocate(d Reg, t *plan.Type, use alloc.Use, retry Label) {
	class := alloc.ClassOf(t, alloc.Traits{Use: use})
	e.memory.Take(e.Builder, d, class, e.exit((*machine).serveRefill, site{class: class}, retry, retry))
}

// within emits body with Base at the address in A.
func (e *emitter) within(body func()) {
	slot, release := e.TakeSlots(1)
	defer release()
	e.Store(jit.Slot(slot), Base)
	e.Mov(Base, A)
	leave := e.enter(scope{slot: slot})
	body()
	leave()
	e.Mov(Base, jit.Slot(slot))
}

var emptyAddress = Imm(uintptr(unsafe.Pointer(&plan.Empty)))
