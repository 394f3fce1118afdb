package output

import (
	"slices"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
)

// Unchecked is the [Emitter.Used] with which the code must look at Limit before it writes.
const Unchecked = Margin

// Emitter writes one unit. It gathers fixed text until something else has to be
// written, and looks at Limit only when the margin might be used up.
type Emitter struct {
	*jit.Emitter
	// AskRoom returns cold code that has Go move Limit and go on at retry.
	AskRoom func(retry Label) Label
	// Used is the most that can have been written since the last look at Limit.
	Used int

	pending string
	bases   []int
}

// Place completes s for the current place in the code.
func (e *Emitter) Place(s *Site, retry, next Label) {
	s.bases = slices.Clone(e.bases)
	e.Resolve(&s.Retry, retry)
	e.Resolve(&s.Next, next)
}

// Write gathers fixed text.
func (e *Emitter) Write(text string) { e.pending += text }

// Reserve makes sure that size more bytes may be written.
func (e *Emitter) Reserve(size int) {
	const overshoot = 2 * kernel.Reach // of wide stores
	if e.Used+size+overshoot > Margin {
		e.If(Cursor, AboveEq, Limit, e.AskRoom(e.Here()))
		e.Used = 0
	}
	e.Used += size
}

// Flush writes the gathered text.
func (e *Emitter) Flush() {
	for e.pending != "" {
		piece := e.pending[:min(len(e.pending), Margin/2)]
		e.pending = e.pending[len(piece):]
		e.Reserve(len(piece))
		e.Put(piece)
	}
}

// Put writes text, for which there must be room, at once.
func (e *Emitter) Put(text string) {
	e.StoreText(At(Cursor, 0), text)
	e.Add(Cursor, Cursor, Imm(len(text)))
}

// Prepare flushes, and makes room for a scalar or a short word.
func (e *Emitter) Prepare() {
	e.Flush()
	e.Reserve(kernel.Reach)
}

// Instead returns cold code that writes a short text, for which there must be room,
// and goes to done.
func (e *Emitter) Instead(text string, done Label) Label {
	return e.Cold(func() {
		e.Put(text)
		e.Jump(done)
	})
}

// Branch emits body, which may go to the label that it gets, and joins both ways.
func (e *Emitter) Branch(body func(done Label)) {
	e.Flush()
	before, done := e.Used, e.Label()
	body(done)
	e.Flush()
	e.Bind(done)
	e.Used = max(e.Used, before)
}

// KeepingBase emits body, which moves Base and may use a number of further slots.
func (e *Emitter) KeepingBase(slots int, body func(first int)) {
	saved, release := e.TakeSlots(1 + slots)
	defer release()
	e.Store(jit.Slot(saved), Base)
	e.bases = append(e.bases, saved)
	body(saved + 1)
	e.bases = e.bases[:len(e.bases)-1]
	e.Mov(Base, jit.Slot(saved))
}

// CountOmitted lets a struct's optional fields count towards the stride, since those
// that are left out take time too.
func (e *Emitter) CountOmitted(optional int) {
	if optional > 16 {
		e.Sub(Limit, Limit, Imm(min(optional/2, Margin/2)))
	}
}

// The methods below walk the listing whose slots start at first. They overwrite A.

// IfNoEntry goes to none if no entry is left.
func (e *Emitter) IfNoEntry(first int, none Label) {
	e.Mov(A, jit.Slot(first+slotNext))
	e.If(A, EQ, jit.Slot(first+slotEnd), none)
}

// LoadEntry points Base at the current entry, which has size bytes.
func (e *Emitter) LoadEntry(first int, size uintptr) {
	e.Mov(A, jit.Slot(first+slotNext))
	e.Mov(Base, At(A, 0))
	e.Mul(Base, Base, Imm(size))
	e.Add(Base, Base, jit.Slot(first+slotEntries))
}

// NextEntry moves on, and goes to more unless that was the last entry.
func (e *Emitter) NextEntry(first int, more Label) {
	e.Mov(A, jit.Slot(first+slotNext))
	e.Add(A, A, Imm(8))
	e.Store(jit.Slot(first+slotNext), A)
	e.If(A, NE, jit.Slot(first+slotEnd), more)
}
