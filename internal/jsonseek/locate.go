package jsonseek

import (
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
)

// The bounds of what a [Locator] takes on. Within a short text, leaving generated
// code at each step would cost more than the skipping.
const (
	MaxPaths    = 8
	maxSteps    = 8
	maxPlaces   = 10
	maxLocating = 4 << 10
)

// Locator is a Seeker that can also follow several paths through a whole short text
// in one run of generated code.
type Locator struct {
	Seeker // first: generated code finds the rest from its machine

	paths  [MaxPaths][]Step
	levels [maxSteps]level
	places [maxPlaces]Place
	found  uint64 // bytes of places
}

// level is an open container. Its sets have a bit for each path.
type level struct {
	ending, entered, met uint8
	closer               byte
	count                uint32 // of the elements so far
}

// Place is an item at which one path ends, or else the end of a container that lacks
// the next step of some paths.
type Place struct {
	Paths uint16 // a bit for each
	Depth uint16 // the position of the step within those paths
	// Start, Value and End are the offsets of an item. For a container, Start is that
	// of the closing bracket, Value is the length of an array, and End is zero.
	Start, Value, End uint16
}

// SetPath gives the path with a number below [MaxPaths], and reports whether it can
// be followed.
func (l *Locator) SetPath(number int, path []Step) bool {
	if len(path) == 0 || len(path) > maxSteps {
		return false
	}
	l.paths[number] = path
	l.levels[0].entered |= 1 << number
	l.levels[len(path)-1].ending |= 1 << number
	return true
}

// CanLocate reports whether Locate may succeed on the text.
func (l *Locator) CanLocate() bool {
	return l.code != nil && len(l.Data) < maxLocating && l.inPlace > len(l.Data)
}

// Locate returns the places of the paths within the value at pos, in the order of the
// text, and the end of the value. There must be a path. It gives up at anything out of the ordinary: a fault,
// a key that is not plain, paths that overlap or that meet a scalar.
func (l *Locator) Locate(pos int) (places []Place, end int, ok bool) {
	end, at := l.run(l.code.locate, pos, atValue)
	return l.places[:l.found/uint64(unsafe.Sizeof(Place{}))], end, at == located && end <= len(l.Data)
}

// The locating kernel counts no elements in wanted, and has its level there.
const openLevel = wanted

func levelField(offset uintptr, size int) Mem {
	return At(State, unsafe.Offsetof(Locator{}.levels)+offset).Plus(openLevel, 8).Sized(size)
}

var (
	endingAt  = levelField(unsafe.Offsetof(level{}.ending), 1)
	enteredAt = levelField(unsafe.Offsetof(level{}.entered), 1)
	metAt     = levelField(unsafe.Offsetof(level{}.met), 1)
	closerAt  = levelField(unsafe.Offsetof(level{}.closer), 1)
	countAt   = levelField(unsafe.Offsetof(level{}.count), 4)
	foundAt   = At(State, unsafe.Offsetof(Locator{}.found))
	originAt  = At(State, unsafe.Offsetof(Locator{}.Data))

	// These last while a value is skipped.
	itemAt, valueAt, matchedAt = jit.ScratchAt(24), jit.ScratchAt(32), jit.ScratchAt(40)
)

func (g *emitter) locate() {
	decline, matched := g.stop[atValue], g.closes
	after, closing, inArray, compared, skip := g.Label(), g.Label(), g.Label(), g.Label(), g.Label()
	g.constants()
	g.Mov(openLevel, Imm(0))

	enter := g.Here()
	g.Mov(g.t, Byte(Cursor, 0))
	g.Or(g.u, g.t, Imm('['^'{'))
	g.If(g.u, NE, Imm('{'), decline)
	g.Add(g.t, g.t, Imm('}'-'{'))
	g.Store(closerAt, g.t)
	g.Store(metAt, Imm(0))
	g.Store(countAt, Imm(0))
	g.Add(Cursor, Cursor, Imm(1))
	g.space(decline)
	g.Mov(g.t, Byte(Cursor, 0))
	g.Or(g.t, g.t, Imm(']'^'}'))
	g.If(g.t, EQ, Imm('}'), closing)

	item := g.Here()
	g.If(closerAt, EQ, Imm(']'), inArray)
	g.key()
	g.matchPaths(matched, g.matchKey)
	g.Bind(compared)
	g.If(matched, EQ, Imm(0), skip)
	g.Mov(g.t, metAt)
	g.Or(g.t, g.t, matched)
	g.Store(metAt, g.t)
	g.Mov(g.t, endingAt)
	g.When(g.t, NoBits, matched, func() {
		g.Add(openLevel, openLevel, Imm(1))
		g.Store(enteredAt, matched)
		g.Jump(enter)
	})
	g.ClearLowest(g.t, matched)
	g.If(g.t, NE, Imm(0), decline)
	g.Store(itemAt, mark)
	g.Store(valueAt, Cursor)
	g.Store(matchedAt, matched)
	passed := g.Label()
	g.shortValue(passed)
	g.value()
	g.Bind(passed)
	g.Mov(matched, matchedAt)
	g.notePlace(matched, func(store func(field uintptr, x Reg)) {
		for _, f := range []struct {
			field   uintptr
			address Operand
		}{{unsafe.Offsetof(Place{}.Start), itemAt}, {unsafe.Offsetof(Place{}.Value), valueAt}, {unsafe.Offsetof(Place{}.End), Cursor}} {
			g.Mov(g.u, f.address)
			g.Sub(g.u, g.u, originAt)
			store(f.field, g.u)
		}
	})
	g.Jump(after)

	g.Bind(inArray)
	g.space(decline)
	g.Mov(mark, Cursor)
	g.Mov(g.u, countAt)
	g.Add(g.t, g.u, Imm(1))
	g.Store(countAt, g.t)
	g.matchPaths(matched, func(step Mem, differs Label) {
		g.If(g.u, NE, step.Offset(int(unsafe.Offsetof(Step{}.Index))), differs)
	})
	g.Jump(compared)

	g.Bind(skip)
	g.shortValue(after)
	g.value()
	g.Bind(after)
	g.space(decline)
	g.If(Byte(Cursor, 0), NE, Imm(','), closing)
	g.Add(Cursor, Cursor, Imm(1))
	g.Jump(item)

	g.Bind(closing)
	g.Mov(g.t, Byte(Cursor, 0))
	g.Mov(g.u, closerAt)
	g.If(g.t, NE, g.u, decline)
	g.Mov(matched, enteredAt)
	g.Mov(g.t, metAt)
	g.AndNot(matched, matched, g.t)
	g.Rarely(matched, NE, Imm(0), func() {
		g.notePlace(matched, func(store func(field uintptr, x Reg)) {
			g.Sub(g.u, Cursor, originAt)
			store(unsafe.Offsetof(Place{}.Start), g.u)
			g.Mov(g.u, countAt)
			store(unsafe.Offsetof(Place{}.Value), g.u)
		})
	})
	g.Add(Cursor, Cursor, Imm(1))
	g.Sub(openLevel, openLevel, Imm(1))
	g.If(openLevel, GE, Imm(0), after)
	g.Jump(g.stop[located])
}

// matchPaths sets matched to the paths in the open container whose step passes a test.
// The test may use t, A and B, and finds u as it was.
func (g *emitter) matchPaths(matched Reg, test func(step Mem, differs Label)) {
	left, step, differs := g.quotes, g.opens, g.Label()
	g.Mov(matched, Imm(0))
	g.Mov(left, enteredAt)
	next := g.Here()
	g.TrailingZeros(step, left)
	g.Mul(step, step, Imm(unsafe.Sizeof([]Step{})))
	g.Mov(step, At(State, unsafe.Offsetof(Locator{}.paths)).Plus(step, 1))
	g.Mul(g.t, openLevel, Imm(unsafe.Sizeof(Step{})))
	test(At(step, 0).Plus(g.t, 1), differs)
	g.Neg(g.t, left)
	g.And(g.t, g.t, left)
	g.Or(matched, matched, g.t)
	g.Bind(differs)
	g.ClearLowest(left, left)
	g.If(left, NE, Imm(0), next)
}

// matchKey compares a step with the key at mark, whose length is in u.
func (g *emitter) matchKey(step Mem, differs Label) {
	const lengthOfString = 8
	key, i, c := step.Base, g.t, A
	g.If(g.u, NE, step.Offset(int(unsafe.Offsetof(Step{}.Key))+lengthOfString), differs)
	g.If(step.Offset(int(unsafe.Offsetof(Step{}.Keyed))).Sized(1), EQ, Imm(0), differs)
	g.Mov(key, step.Offset(int(unsafe.Offsetof(Step{}.Key))))
	g.Mov(i, g.u)
	for _, size := range []int{4, 1} {
		fewer := g.Label()
		more := g.Here()
		g.If(i, Below, Imm(size), fewer)
		g.Sub(i, i, Imm(size))
		g.Mov(c, At(key, 0).Plus(i, 1).Sized(size))
		g.Mov(B, At(mark, 1).Plus(i, 1).Sized(size))
		g.If(c, EQ, B, more)
		g.Jump(differs)
		g.Bind(fewer)
	}
}

// notePlace adds a place, whose offsets fill stores. Those may use u.
func (g *emitter) notePlace(paths Reg, fill func(store func(field uintptr, x Reg))) {
	const size = Imm(unsafe.Sizeof(Place{}))
	store := func(field uintptr, x Reg) {
		g.Store(At(State, unsafe.Offsetof(Locator{}.places)+field).Plus(g.t, 1).Sized(2), x)
	}
	g.Mov(g.t, foundAt)
	g.If(g.t, EQ, maxPlaces*size, g.stop[atValue])
	store(unsafe.Offsetof(Place{}.Paths), paths)
	store(unsafe.Offsetof(Place{}.Depth), openLevel)
	fill(store)
	g.Add(g.t, g.t, size)
	g.Store(foundAt, g.t)
}

// A short text cannot be too deep, so the kernel need not count its levels towards that.
const _ = uint(jsonwire.MaxDepth - maxLocating)
