package pack

import (
	"reflect"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/plan"
)

// readerCode emits the code that reads the item at Cursor, whose key has keySize bytes
// within it. Each method goes to odd, with Cursor unchanged, if the item is not the
// usual spelling of what is expected or runs past Limit. Those that take a register
// next leave Cursor alone and put there where it is to go.
type readerCode interface {
	takeNull(b *Builder, keySize int, odd Label)
	// takeScalar sets A to a bool or number that fits n.
	takeScalar(s *scanner, n *node, keySize int, odd Label)
	// takeText sets A and B to the content of a string or binary.
	takeText(s *scanner, c class, keySize int, odd Label)
	// takeTime stores a time at m.
	takeTime(s *scanner, m Mem, keySize int, odd Label)
	// peekOpen sets A to a container's count and, if it is sized, B to its end.
	peekOpen(s *scanner, c class, keySize int, next Reg, odd Label)
	// peekKey sets A and B to a member's key.
	peekKey(s *scanner, next Reg, odd Label)
	// takeKey expects a member of the given name, and may run past Limit.
	takeKey(b *Builder, name string, odd Label)
	// keySize returns the keySize of the value of a member with the given name.
	keySize(name string) int
	// checkStart goes to odd unless the item's first byte and its key are within Limit.
	// It may overwrite A and B.
	checkStart(b *Builder, keySize int, odd Label)
	// passItem checks the item at A, not at Cursor, and moves A to the next, perhaps past
	// Limit. For a container it goes to opened, with the count of its items in B and, if
	// it is sized, its end in end.
	passItem(b *Builder, end Reg, opened, odd Label)
}

// anyKeySize is the keySize of an item whose key is not known.
const anyKeySize = -1

var (
	arenaOffset = unsafe.Offsetof(decoder{}.arena)
	creditAt    = At(State, unsafe.Offsetof(decoder{}.credit))
	maxDepthAt  = At(State, unsafe.Offsetof(decoder{}.reader)+unsafe.Offsetof(reader{}.maxDepth))
	emptyAt     = Imm(uintptr(unsafe.Pointer(&plan.Empty)))
)

// place is a value to fill, at Base+offset.
type place struct {
	*node
	offset  uintptr
	keySize int
}

func (v place) word(i int) Mem { return At(Base, v.offset).Offset(8 * i) }

// scanner emits one unit of a decoder. The code for a value starts with Cursor at most
// one key past Limit.
type scanner struct {
	*jit.Emitter
	rules
	kernels         *kernels
	memory          alloc.Access
	depth, maxDepth int   // of containers within the unit
	short           *root // is set in that root's short decoder
}

func newScanner(e *jit.Emitter, r rules) *scanner {
	return &scanner{Emitter: e, rules: r, kernels: &r.format.kernels, memory: alloc.Access{Offset: arenaOffset}}
}

// decodeEntry returns the address of n's unit, or 0 if the engine must decode it.
func (n *node) decodeEntry() uintptr {
	if entry := n.Entry(); entry != 0 || !n.compiles {
		return entry
	}
	return n.Compile(n.format.name+" decode "+n.String(), func(e *jit.Emitter) {
		newScanner(e, n.rules).unit(place{n, 0, anyKeySize})
	})
}

func (s *scanner) unit(v place) {
	s.body(v)
	done := s.Here()
	s.ReturnFromUnit()
	s.Prepend(func() {
		start := s.Here()
		s.memory.CheckSlots(s.Builder, s.exit((*decoder).serveSlots, readSite{}, start, start))
		s.Mov(A, jit.FrameDepth)
		s.Add(A, A, Imm(s.maxDepth))
		s.If(A, GT, maxDepthAt, s.exit((*decoder).serveValue, readSite{place: v}, start, done))
	})
}

type readService = func(*decoder, readExit) (uintptr, error)

func (s *scanner) newSite(serve readService, site readSite, retry, next Label) (*readSite, Imm) {
	site.serve, site.depth = serve, s.depth
	s.Resolve(&site.Retry, retry)
	s.Resolve(&site.Next, next)
	return &site, jit.Hold(s.Emitter, &site)
}

// exit returns cold code that leaves for serve.
func (s *scanner) exit(serve readService, site readSite, retry, next Label) Label {
	_, address := s.newSite(serve, site, retry, next)
	return s.Cold(func() { s.Exit(address) })
}

// nest notes that the code is within one more container.
func (s *scanner) nest() (leave func()) {
	s.depth++
	s.maxDepth = max(s.maxDepth, s.depth)
	return func() { s.depth-- }
}

// valueCode has the labels of one value.
type valueCode struct {
	start, done Label
	odd         Label // for anything unexpected while Cursor is still at the start
}

// value emits v in line if it is small, and otherwise calls its unit.
func (s *scanner) value(v place) {
	switch {
	case v.kind == kindAny:
		// Many are null, and the rest is left to the unit for any.
		held, done := s.Label(), s.Label()
		s.null(v, held)
		s.Jump(done)
		s.Bind(held)
		s.call(v)
		s.Bind(done)
	case v.inlines(s.Emitter):
		s.body(v)
	default:
		s.call(v)
	}
}

func (s *scanner) call(v place) {
	start, done := s.Here(), s.Label()
	site, address := s.newSite((*decoder).serveCall, readSite{place: v}, start, done)
	s.Resolve(&site.after, done)
	s.CallUnit(&v.Unit, v.offset, Imm(s.depth), &site.Site, s.Cold(func() { s.Exit(address) }))
	s.Bind(done)
}

// null zeroes v, which is a bool or is made of words, if the item is null.
func (s *scanner) null(v place, other Label) {
	s.format.takeNull(s.Builder, v.keySize, other)
	for i := range int(v.Bytes+7) / 8 {
		s.Store(s.target(v).Offset(8*i).Sized(min(int(v.Bytes), 8)), Imm(0))
	}
}

func (s *scanner) body(v place) {
	c := valueCode{start: s.Here(), done: s.Label()}
	c.odd = s.exit((*decoder).serveValue, readSite{place: v}, c.start, c.done)
	if k := v.kind; v.compiles && (k == kindBool || k >= kindString && k != kindArray && k != kindStruct) {
		byEngine := c.odd
		c.odd = s.Cold(func() {
			s.null(v, byEngine)
			s.Jump(c.done)
		})
	}
	switch k := v.kind; {
	case !v.compiles:
		s.Jump(c.odd)
	case k <= kindTime:
		s.leaf(v, s.target(v), c.odd)
	case k == kindAny:
		s.untyped(v, c)
	case k == kindPointer:
		s.pointer(v, c)
	case k == kindSlice:
		s.slice(v, c)
	case k == kindArray:
		s.array(v, c)
	case k == kindMap:
		s.entries(v, c, nil)
	default:
		s.fields(v, c)
	}
	s.Bind(c.done)
}

// leaf reads a scalar, a text or a time into m.
func (s *scanner) leaf(v place, m Mem, odd Label) {
	if v.kind == kindTime {
		s.format.takeTime(s, m, v.keySize, odd)
		return
	}
	s.take(v, odd)
	s.store(v.node, m)
}

// take reads a scalar into A, or a text that may be kept into A and B.
func (s *scanner) take(v place, odd Label) {
	switch v.kind {
	case kindString:
		s.format.takeText(s, classString, v.keySize, odd)
		s.keepText()
	case kindBytes:
		s.format.takeText(s, classBinary, v.keySize, odd)
		s.keepText()
	default:
		s.format.takeScalar(s, v.node, v.keySize, odd)
	}
}

// store writes what take read, or a slice of B elements at A.
func (s *scanner) store(n *node, m Mem) {
	s.Store(m.Sized(min(int(n.Bytes), 8)), A)
	for offset := 8; offset < int(n.Bytes); offset += 8 {
		s.Store(m.Offset(offset), B)
	}
}

// keepText is the twin of [decoder.keep] for the B bytes at A.
func (s *scanner) keepText() {
	if s.flags&ShareInput != 0 {
		s.MovIf(A, emptyAt, B, EQ, Imm(0))
		return
	}
	defer s.Scope()()
	to, t, done := s.Temp(), s.Temp(), s.Label()
	full := s.exit((*decoder).serveText, readSite{}, done, done)
	s.Sub(t, B, Imm(1))
	s.If(t, AboveEq, Imm(textBlock), s.Cold(func() {
		s.Try(s.kernels.copyIn.Addr(), full)
		s.Jump(done)
	}))
	takeChunk(s.Builder, to, t, full)
	moveBlock(s.Builder, At(to, 0), At(A, 0))
	s.Mov(A, to)
	s.Bind(done)
}

// takeChunk sets to to B bytes of the text chunk. It overwrites t.
func takeChunk(b *Builder, to, t Reg, full Label) {
	memory := alloc.Access{Offset: arenaOffset}
	b.Mov(to, memory.TextNext())
	b.Add(t, to, B)
	b.If(t, Above, memory.TextEnd(), full)
	b.Store(memory.TextNext(), t)
}

func emitReaderKernels(e *jit.Emitter, f *Format) {
	k := &f.kernels
	e.Define(&k.skipMember, "skip member", func() { emitSkipMember(e.Builder, f) })
	e.Define(&k.copyIn, "copy in", func() { emitCopyIn(e.Builder) })
	e.Define(&k.findField, "find field", func() { emitFindField(e.Builder) })
}

// emitCopyIn copies the B bytes at A to the chunk and sets A to the copy, or fails.
func emitCopyIn(b *Builder) {
	to, i := b.Temp(), b.Temp()
	b.When(B, EQ, Imm(0), func() {
		b.Mov(A, emptyAt)
		b.Succeed()
	})
	takeChunk(b, to, i, b.Cold(b.Fail))
	b.Mov(i, Imm(0))
	next := b.Here()
	moveBlock(b, At(to, 0).Plus(i, 1), At(A, 0).Plus(i, 1))
	b.Add(i, i, Imm(textBlock))
	b.If(i, Below, B, next)
	b.Mov(A, to)
	b.Succeed()
}

// moveOn moves Cursor to next, or goes to odd if that is past Limit.
func moveOn(b *Builder, next Reg, odd Label) {
	b.If(next, Above, Limit, odd)
	b.Mov(Cursor, next)
}

// moveBy is like moveOn for an item of a known size.
func moveBy(b *Builder, size int, odd Label) {
	defer b.Scope()()
	next := b.Temp()
	b.Add(next, Cursor, Imm(size))
	moveOn(b, next, odd)
}

// expect goes to other unless the bytes at m are text.
func expect(b *Builder, m Mem, text string, other Label) {
	size := 8
	for size > len(text) {
		size /= 2
	}
	for done := 0; done < len(text); done += size {
		from := min(done, len(text)-size) // the last word may overlap the one before
		b.If(m.Offset(from).Sized(size), NE, Text(text[from:from+size]), other)
	}
}

// supply returns the class of t, and the code that refills its slot and goes to retry.
func (s *scanner) supply(t *plan.Type, use alloc.Use, retry Label) (*alloc.Class, Label) {
	class := alloc.ClassOf(t, alloc.Traits{Use: use})
	return class, s.exit((*decoder).serveOne, readSite{class: class}, retry, retry)
}

// within emits body with Base at the address in A.
func (s *scanner) within(body func()) {
	slot, release := s.TakeSlots(1)
	defer release()
	s.Store(jit.Slot(slot), Base)
	s.Mov(Base, A)
	body()
	s.Mov(Base, jit.Slot(slot))
}

// pointer leaves a target that the caller supplied to Go, which must keep it first.
func (s *scanner) pointer(v place, c valueCode) {
	elem, use := v.in().elem, alloc.Slab
	if elem.kind == kindPointer && elem.in().elem.indirect() { // the engine ends a chain that leads to itself
		s.Jump(c.odd)
		return
	} else if elem.Kind() == reflect.Struct || elem.Kind() == reflect.Array || elem.exposed() {
		use = alloc.Objects
	}
	s.format.checkStart(s.Builder, v.keySize, c.odd)
	s.If(Byte(Cursor, 0), EQ, Imm(s.format.null[0]), c.odd)
	s.If(v.word(0), NE, Imm(0), c.odd)
	class, empty := s.supply(elem.Type, use, c.start)
	s.memory.Take(s.Builder, A, class, empty)
	s.Store(v.word(0), A)
	s.within(func() { s.value(place{elem, 0, v.keySize}) })
}

// bools is what an any that holds a bool points to.
var bools = [2]bool{false, true}

// untyped fills an any that holds nothing, by a jump on the item's first byte.
func (s *scanner) untyped(v place, c valueCode) {
	targets, labels := new([256]uintptr), map[reflect.Type]Label{nil: c.odd}
	s.If(v.word(0), NE, Imm(0), c.odd)
	s.Mov(A, Byte(Cursor, 0))
	s.Mov(B, jit.Hold(s.Emitter, targets))
	s.Jump(At(B, 0).Plus(A, 8))
	for code := range targets {
		t := s.format.anyType(byte(code))
		if _, ok := labels[t]; !ok {
			labels[t] = s.Here()
			s.boxed(v, s.nodeOf(t), c)
			s.Jump(c.done)
		}
		s.Resolve(&targets[code], labels[t])
	}
}

// boxed reads an n into the any v.
func (s *scanner) boxed(v place, n *node, c valueCode) {
	defer s.Scope()()
	hold := func(data Operand) {
		s.Store(v.word(1), data)
		s.Store(v.word(0), Imm(uintptr(plan.TypeWord(n.Type.Type))))
	}
	inner := place{n, 0, v.keySize}
	if !n.compiles { // an extension has taken its type, or its layout is not known
		s.Jump(c.odd)
		return
	}
	switch n.kind {
	case kindMap:
		inner.offset = v.offset + 8
		s.entries(inner, c, func() { hold(Imm(0)) })
		return
	case kindBool:
		s.take(inner, c.odd)
		s.Add(A, A, Addr(&bools))
		hold(A)
		return
	case kindSlice: // is stored before its head is read
		s.format.checkStart(s.Builder, v.keySize, c.odd)
	}
	class, empty := s.supply(n.Type, alloc.Slab, c.start)
	s.memory.Take(s.Builder, A, class, empty) // first, so that nothing is read twice
	if n.kind == kindSlice {
		hold(A)
		s.within(func() { s.body(inner) })
		return
	}
	if n.kind == kindTime {
		box := s.Temp()
		s.Mov(box, A)
		s.leaf(inner, At(box, 0), c.odd)
		hold(box)
		return
	}
	slot, release := s.TakeSlots(1)
	defer release()
	s.Store(jit.Slot(slot), A)
	s.take(inner, c.odd)
	box := s.Temp()
	s.Mov(box, jit.Slot(slot))
	s.store(n, At(box, 0))
	hold(box)
}

// storeTime stores a time in Unix seconds and moves on to next, unless it is not valid.
func storeTime(b *Builder, m Mem, seconds, nanos, next Reg, odd Label) {
	b.If(nanos, AboveEq, Imm(1e9), odd)
	moveOn(b, next, odd)
	b.Add(seconds, seconds, Imm(kernel.UnixEpoch))
	kernel.StoreTime(b, m, seconds, nanos)
}
