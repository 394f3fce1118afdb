package pack

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

// writerCode emits the code that writes items. Unless a method says otherwise, the
// room for its item has been made with [writer.prepare].
type writerCode interface {
	emitKernels(e *jit.Emitter, k *kernels)
	// putMember is the twin of appendKey, and needs no room.
	putMember(w *writer, name string) keyCode
	// putEntryKey is like putMember for the key, of type n, of the listed entry at Base.
	putEntryKey(w *writer, n *node) keyCode
	// putNil writes what a nil value of the class is.
	putNil(w *writer, c class, k keyCode)
	// putScalar writes the bool or number at m.
	putScalar(w *writer, n *node, m Mem, k keyCode)
	// putShortHead starts a string of B bytes, at most shortText. It keeps A and B.
	putShortHead(w *writer, k keyCode)
	// putTextHead starts a text of B bytes within a kernel. It keeps A and B.
	putTextHead(b *Builder, c class)
	putTextEnd(b *Builder, c class)
	// putTime may leave by way of done.
	putTime(w *writer, m Mem, k keyCode, done Label)
	// putOpen starts a container whose count is a constant or A. It makes its own
	// room, and may use a slot until putClose.
	putOpen(w *writer, c class, count Operand, k keyCode, slot Mem)
	putClose(w *writer, k keyCode, slot Mem)
	// passKey puts k where a kernel or another unit finds it.
	passKey(w *writer, k keyCode)
}

const (
	// shortText is the longest text that is copied without a loop.
	shortText = 31
	// textBlock is how many bytes one step of a copy moves.
	textBlock = shortText + 1
)

var (
	originAt  = At(State, unsafe.Offsetof(writeState{}.origin))
	keyDataAt = At(State, unsafe.Offsetof(writeState{}.keyData))
	keySizeAt = At(State, unsafe.Offsetof(writeState{}.keySize))
	zonesAt   = At(State, unsafe.Offsetof(encoder{}.zones))
)

// keyCode is the key that an item carries: a constant, or the one in the encoder.
type keyCode struct {
	key
	inState bool
}

// source is a value to write, at Base+offset.
type source struct {
	*node
	offset uintptr
	key    keyCode
}

func (v source) word(i int) Mem { return At(Base, v.offset).Offset(8 * i) }

// writer emits one unit of an encoder.
type writer struct {
	output.Emitter
	format  *Format
	kernels *kernels
	depth   int
	// midValue is that of the exits for room. It lasts until the value's words have been read for the last time.
	midValue bool
}

func newWriter(e *jit.Emitter, f *Format) *writer {
	w := &writer{Emitter: output.Emitter{Emitter: e, Used: output.Unchecked}, format: f, kernels: &f.kernels}
	w.AskRoom = func(retry Label) Label {
		return w.exit((*encoder).serveRoom, writeSite{midValue: w.midValue}, retry, retry)
	}
	return w
}

// encodeEntry returns the address of n's unit, or 0 if the engine must encode it.
func (n *node) encodeEntry() uintptr {
	if entry := n.Entry(); entry != 0 || !n.compiles {
		return entry
	}
	return n.Compile(n.format.name+" encode "+n.String(), func(e *jit.Emitter) {
		w, v := newWriter(e, n.format), source{n, 0, keyCode{inState: n.format.isKSPack}}
		w.Branch(func(done Label) {
			w.If(jit.FrameDepth, AboveEq, Imm(generatedDepth), w.decline(v, done))
			w.midValue = n.Direct && !n.Wrapped // it may be the data word of an interface
			w.body(v)
		})
		w.ReturnFromUnit()
	})
}

type writeService = func(*encoder, writeExit) (uintptr, error)

func (w *writer) newSite(serve writeService, s writeSite, retry, next Label) (*writeSite, Imm) {
	s.serve, s.depth = serve, w.depth
	w.Place(&s.Site, retry, next)
	return &s, jit.Hold(w.Emitter.Emitter, &s)
}

// exit returns cold code that leaves for serve.
func (w *writer) exit(serve writeService, s writeSite, retry, next Label) Label {
	_, address := w.newSite(serve, s, retry, next)
	return w.Cold(func() { w.Exit(address) })
}

// decline returns cold code that has the engine write v, and goes to done.
func (w *writer) decline(v source, done Label) Label {
	return w.exit((*encoder).serveValue, writeSite{source: v}, done, done)
}

// prepare makes room for a head, a time or a short text, and the key that it carries.
func (w *writer) prepare(k keyCode) {
	w.Flush()
	if k.inState {
		w.Reserve(headRoom + w.format.maxKey)
	} else {
		w.Reserve(headRoom + len(k.name))
	}
}

// value emits v in line if it is small, and otherwise calls its unit.
func (w *writer) value(v source) {
	switch {
	case v.kind == kindAny:
		w.unlessNil(v, classNull, func(Label) { w.call(v) })
	case v.inlines(w.Emitter.Emitter):
		w.body(v)
	default:
		w.call(v)
	}
}

func (w *writer) call(v source) {
	w.Flush()
	w.format.passKey(w, v.key)
	start, done := w.Here(), w.Label()
	s, address := w.newSite((*encoder).serveCall, writeSite{source: v}, start, done)
	w.Resolve(&s.after, done)
	w.CallUnit(&v.Unit, v.offset, Imm(w.depth), &s.Site.Site, w.Cold(func() { w.Exit(address) }))
	w.Bind(done)
	w.Used = output.Unchecked
}

func (w *writer) byEngine(v source) {
	w.Branch(func(done Label) { w.Jump(w.decline(v, done)) })
}

func (w *writer) body(v source) {
	switch k := v.kind; {
	case !v.compiles:
		w.byEngine(v)
	case k <= kindFloat:
		w.prepare(v.key)
		w.format.putScalar(w, v.node, v.word(0).Sized(int(v.Bytes)), v.key)
	case k == kindString:
		w.string(v)
	case k == kindBytes:
		w.unlessNil(v, classBinary, func(done Label) { w.longText(v, w.kernels.writeBinary, done) })
	case k == kindTime:
		w.prepare(v.key)
		w.Branch(func(done Label) { w.format.putTime(w, v.word(0), v.key, done) })
	case k == kindAny:
		w.unlessNil(v, classNull, func(done Label) { w.held(v, done) })
	case k == kindInterface:
		w.unlessNil(v, classNull, func(done Label) { w.heldUnit(v, done) })
	case k == kindPointer:
		w.pointer(v)
	case k == kindSlice:
		w.slice(v)
	case k == kindArray:
		w.array(v)
	case k == kindMap:
		w.entries(v)
	default:
		w.fields(v)
	}
}

// unlessNil writes v through body, which has room for a head, if its first word is not nil.
func (w *writer) unlessNil(v source, c class, body func(done Label)) {
	w.prepare(v.key)
	w.midValue = false
	w.Branch(func(done Label) {
		w.If(v.word(0), EQ, Imm(0), w.Cold(func() {
			w.format.putNil(w, c, v.key)
			w.Jump(done)
		}))
		body(done)
	})
}

func (w *writer) string(v source) {
	w.prepare(v.key)
	w.Prefetch(At(Cursor, output.PrefetchLead))
	w.Branch(func(done Label) {
		long := w.Cold(func() {
			w.longText(v, w.kernels.writeString, done)
			w.Jump(done)
		})
		w.Mov(B, v.word(1))
		w.Sub(A, B, Imm(1))
		w.If(A, AboveEq, Imm(shortText), long)
		w.Mov(A, v.word(0))
		ifBlockCrossesPage(w.Builder, A, long)
		w.format.putShortHead(w, v.key)
		moveBlock(w.Builder, At(Cursor, 0), At(A, 0))
		w.Add(Cursor, Cursor, B)
		w.format.putTextEnd(w.Builder, classString)
	})
}

// longText writes a text of any length through a kernel.
func (w *writer) longText(v source, write jit.Routine, done Label) {
	w.format.passKey(w, v.key)
	w.Mov(A, v.word(0))
	w.Mov(B, v.word(1))
	w.Try(write.Addr(), w.decline(v, done))
}

// deeper emits body within one more level.
func (w *writer) deeper(body func()) {
	w.depth++
	body()
	w.depth--
}

// container emits the content of an array or map between its head and its end.
func (w *writer) container(c class, count Operand, k keyCode, content func()) {
	slot, release := w.TakeSlots(1)
	defer release()
	w.format.putOpen(w, c, count, k, jit.Slot(slot))
	w.deeper(content)
	w.format.putClose(w, k, jit.Slot(slot))
}

// loop emits item, and then step, which goes to its label if there is another.
func (w *writer) loop(item func(), step func(more Label)) {
	w.Flush()
	more := w.Here()
	w.Used = output.Unchecked
	item()
	w.Flush()
	step(more)
}

func (w *writer) pointer(v source) {
	elem := source{v.in().elem, 0, v.key}
	w.unlessNil(v, classNull, func(Label) {
		w.KeepingBase(0, func(int) {
			w.Mov(Base, v.word(0))
			if elem.indirect() {
				w.deeper(func() { w.value(elem) })
			} else {
				w.value(elem)
			}
		})
	})
}

// elements writes the values from the address in A up to that in B, at least one.
func (w *writer) elements(elem *node) {
	w.KeepingBase(1, func(end int) {
		w.Mov(Base, A)
		w.Store(jit.Slot(end), B)
		w.loop(func() { w.value(source{node: elem}) }, func(more Label) {
			w.Add(Base, Base, Imm(elem.Bytes))
			w.If(Base, NE, jit.Slot(end), more)
		})
	})
}

func (w *writer) slice(v source) {
	elem := v.in().elem
	if elem.alwaysExits() { // one exit serves them all
		w.byEngine(v)
		return
	}
	w.unlessNil(v, classArray, func(done Label) {
		w.Mov(A, v.word(1))
		w.If(A, AboveEq, Imm(math.MaxUint32), w.decline(v, done))
		w.midValue = true
		w.container(classArray, A, v.key, func() {
			w.midValue = false
			w.Branch(func(empty Label) {
				w.Mov(B, v.word(1))
				w.If(B, EQ, Imm(0), empty)
				w.Mov(A, v.word(0))
				w.Mul(B, B, Imm(elem.Bytes))
				w.Add(B, B, A)
				w.elements(elem)
			})
		})
	})
}

func (w *writer) array(v source) {
	elem := v.in().elem
	w.container(classArray, Imm(v.Len()), v.key, func() {
		if v.unrolls() {
			for i := range uintptr(v.Len()) {
				w.value(source{node: elem, offset: v.offset + i*elem.Bytes})
			}
			return
		}
		w.Lea(A, v.word(0))
		w.Add(B, A, Imm(v.Bytes))
		w.elements(elem)
	})
}

func (w *writer) entries(v source) {
	in := v.in()
	if in.lister == nil {
		w.byEngine(v)
		return
	}
	w.unlessNil(v, classMap, func(Label) {
		w.KeepingBase(output.MapSlots, func(first int) {
			listed := w.Label()
			_, address := w.newSite((*encoder).serveMap, writeSite{source: v, slot: first}, listed, listed)
			w.Exit(address)
			w.Bind(listed)
			w.container(classMap, A, v.key, func() {
				w.Branch(func(empty Label) {
					w.IfNoEntry(first, empty)
					w.loop(func() {
						w.LoadEntry(first, in.lister.Entry.Bytes)
						w.value(source{in.elem, in.lister.ValueOffset, w.format.putEntryKey(w, in.key)})
					}, func(more Label) { w.NextEntry(first, more) })
				})
			})
		})
	})
}

// usualTypes are those that the unit for any writes itself, likeliest first.
var usualTypes = []reflect.Type{
	stringType, reflect.TypeFor[float64](), reflect.TypeFor[int64](), objectType, listType,
	reflect.TypeFor[int](), reflect.TypeFor[bool](),
}

// held writes what an any that is not nil holds, and goes to done.
func (w *writer) held(v source, done Label) {
	before := w.Used
	for _, t := range usualTypes {
		w.When(v.word(0), EQ, Imm(uintptr(plan.TypeWord(t))), func() {
			if n := v.nodeOf(t); n.Direct {
				w.midValue = true
				w.body(source{n, v.offset + 8, v.key})
				w.midValue = false
			} else {
				w.KeepingBase(0, func(int) {
					w.Mov(Base, v.word(1))
					w.body(source{n, 0, v.key})
				})
			}
			w.Flush()
			w.Jump(done)
		})
		w.Used = before
	}
	w.heldUnit(v, done)
}

// heldUnit calls the unit for what an interface that is not nil holds. It runs on, or goes to done.
func (w *writer) heldUnit(v source, done Label) {
	w.format.passKey(w, v.key)
	w.CallHeld(output.HeldCall{
		Interface: v.word(0), Owner: Addr(v.node), Find: w.kernels.findHeld, Depth: Imm(w.depth),
		Missed: w.exit((*encoder).serveHeld, writeSite{source: v}, done, done),
		RoomSite: func(retry Label) (*output.Site, Imm) {
			s, address := w.newSite((*encoder).serveRoom, writeSite{midValue: true}, retry, retry)
			return &s.Site, address
		},
	})
	w.Used = output.Unchecked
}

func ifBlockCrossesPage(b *Builder, from Reg, target Label) {
	defer b.Scope()()
	t := b.Temp()
	b.And(t, from, Imm(kernel.PageSize-1))
	b.If(t, Above, Imm(kernel.PageSize-textBlock), target)
}

// moveBlock copies textBlock bytes.
func moveBlock(b *Builder, to, from Mem) {
	defer b.Scope()()
	v := b.Vec()
	for i := 0; i < textBlock; i += b.Width {
		b.VMov(v, from.Offset(i))
		b.VStore(to.Offset(i), v)
	}
}

// copyOut writes the n bytes at from, and reads no page that they do not touch.
func copyOut(b *Builder, from, n Reg) {
	defer b.Scope()()
	i, last := b.Temp(), b.Temp()
	done, long, bytewise := b.Label(), b.Label(), b.Label()
	b.Mov(i, Imm(0))
	b.If(n, Above, Imm(shortText), long)
	b.If(n, EQ, Imm(0), done)
	ifBlockCrossesPage(b, from, bytewise)
	moveBlock(b, At(Cursor, 0), At(from, 0))
	b.Jump(done)

	b.Bind(bytewise)
	b.Mov(last, Byte(from, 0).Plus(i, 1))
	b.Store(Byte(Cursor, 0).Plus(i, 1), last)
	b.Add(i, i, Imm(1))
	b.If(i, Below, n, bytewise)
	b.Jump(done)

	b.Bind(long)
	b.Sub(last, n, Imm(textBlock))
	next := b.Here()
	b.Prefetch(At(Cursor, output.PrefetchLead).Plus(i, 1))
	moveBlock(b, At(Cursor, 0).Plus(i, 1), At(from, 0).Plus(i, 1))
	b.Add(i, i, Imm(textBlock))
	b.If(i, Below, last, next)
	moveBlock(b, At(Cursor, 0).Plus(last, 1), At(from, 0).Plus(last, 1))
	b.Bind(done)
	b.Add(Cursor, Cursor, n)
}

func emitWriterKernels(e *jit.Emitter, f *Format) {
	e.Define(&f.kernels.writeString, "write string", func() { emitWriteText(e.Builder, f, classString) })
	e.Define(&f.kernels.writeBinary, "write binary", func() { emitWriteText(e.Builder, f, classBinary) })
	e.Define(&f.kernels.findHeld, "find held type", func() {
		output.EmitFindHeld(e.Builder, unsafe.Offsetof(encoder{}.heldTypes), e.Cold(e.Fail))
	})
	e.Define(&f.kernels.copyOut, "copy out", func() {
		copyOut(e.Builder, A, B)
		e.Return()
	})
}

// emitWriteText writes the B bytes at A as an item, or fails if they would reach Limit.
// So the code has used no more of its margin afterwards than a head and key take.
func emitWriteText(b *Builder, f *Format, c class) {
	end := b.Temp()
	b.Add(end, Cursor, B)
	b.If(end, AboveEq, Limit, b.Cold(b.Fail))
	b.Free(end)
	f.putTextHead(b, c)
	copyOut(b, A, B)
	f.putTextEnd(b, c)
	b.Succeed()
}
