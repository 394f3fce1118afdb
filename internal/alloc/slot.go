package alloc

import (
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/plan"
)

// maxBatch bounds how many [Objects] are allocated ahead.
const maxBatch = 64

// Slot is one arena's supply of one [Class].
type Slot struct {
	Span
	usage
	batch *[maxBatch]uintptr
	// spare is cleared working memory. For [Entries] it is what Span covers.
	spare      unsafe.Pointer
	spareBytes uintptr
}

// Run is values that are being decoded side by side, for a slice or a map.
type Run struct {
	Start, End uintptr // the room
	Next       uintptr // the end of the values so far
	// Shown is set if user code may have seen the values, as if their class were Exposed.
	Shown bool
}

// reusable reports whether the run's memory may be cleared and used again.
func (r Run) reusable(c *Class) bool { return !c.Exposed && !r.Shown }

// Len returns the number of values in the run.
func (r Run) Len(c *Class) int { return c.size.divide(r.Next - r.Start) }

// AddSlots makes room for every class that exists now.
func (a *Arena) AddSlots() {
	if missing := int(slotCount.Load()) - len(a.slots); missing > 0 {
		a.slots = append(a.slots, make([]Slot, missing)...)
	}
}

// Refill gives an empty slot room for at least need values.
func (a *Arena) Refill(c *Class, slot, need int) {
	s := &a.slots[slot]
	if s.given == 0 {
		a.touched = append(a.touched, slot)
	}
	if c.Use.listed() {
		a.refillObjects(c, s)
		return
	}
	guess := min(s.next(a.inputSize)+c.Bytes-1, fullChunk) / c.Bytes
	if c.Nests && slot == c.SlotAt(levels) {
		guess = 0 // what is left over here is lost when an outer run closes
	}
	p, n := a.allocate(c, max(need, min(int(guess), a.inputSize)))
	if uintptr(need)*c.Bytes > ChunkSize {
		n = need // a small neighbour would keep it all alive
	}
	s.Span = spanOf(p, uintptr(n)*c.Bytes)
	s.given += s.End - s.Next
}

func (a *Arena) refillObjects(c *Class, s *Slot) {
	const word = unsafe.Sizeof(uintptr(0))
	if s.batch == nil {
		s.batch = new([maxBatch]uintptr)
	}
	n := s.next(a.inputSize) / word
	if s.given+s.last == 0 {
		n = 1
	}
	n = max(1, min(n, maxBatch, ChunkSize/c.Bytes))
	for i := range n {
		p := c.one()
		a.Keep(p)
		s.batch[i] = uintptr(p)
	}
	s.Span = spanOf(unsafe.Pointer(s.batch), n*word)
	s.given += n * word
}

// FirstRun returns room for a run whose slot was empty.
func (a *Arena) FirstRun(c *Class, slot int) Run {
	if c.Use == Entries {
		return a.Spill(c, slot, Run{}, false)
	}
	a.Refill(c, slot, 1)
	s := &a.slots[slot]
	r := Run{Start: s.Next, End: s.End, Next: s.Next}
	s.Span = Span{}
	return r
}

// Spill moves a full run to larger working memory. If it was in a slab, the slot
// gets that room back.
func (a *Arena) Spill(c *Class, slot int, r Run, inSlab bool) Run {
	s, used := &a.slots[slot], r.Next-r.Start
	p, size := s.spare, s.spareBytes
	if c.Use == Slab && size > used {
		a.Keep(p)
		s.spare, s.spareBytes = nil, 0
	} else {
		var capacity int
		p, capacity = a.allocate(c, max(2*r.Len(c), int(256/c.Bytes), 1))
		size = uintptr(capacity) * c.Bytes
	}
	a.move(c, p, jit.Pointer(r.Start), r.Len(c), r.reusable(c)) // the old room is kept, or is the slot's spare
	if inSlab && r.reusable(c) {
		s.Span = Span{r.Start, r.End}
	}
	return Run{Start: uintptr(p), End: uintptr(p) + size, Next: uintptr(p) + used}
}

// Settle returns the slice for a run that was spilled. It moves the values to a
// slab or to memory of their exact size, unless the working memory cannot be used
// again and suits the slice, which then keeps it.
func (a *Arena) Settle(c *Class, slot int, r Run) plan.Slice {
	s, n, used := &a.slots[slot], r.Len(c), r.Next-r.Start
	start := jit.Pointer(r.Start) // kept by Spill
	if c.Exposed || r.End-r.Start > keptBytes || r.Shown && 2*used >= r.End-r.Start {
		return plan.Slice{Data: start, Len: n, Cap: int((r.End - r.Start) / c.Bytes)}
	}
	var home unsafe.Pointer
	if used > ChunkSize/2 {
		home, _ = a.allocate(c, n)
	} else {
		if used > s.End-s.Next {
			a.Refill(c, slot, n)
		}
		home = jit.Pointer(s.Next) // inside a kept slab, as the run is not empty
		s.Next += used
	}
	if a.move(c, home, start, n, !r.Shown); !r.Shown {
		a.setSpare(s, r)
	}
	return plan.Slice{Data: home, Len: n, Cap: n}
}

// Recycle clears a run of [Entries] and gives its room back to the slot.
func (a *Arena) Recycle(c *Class, slot int, r Run) {
	if c.Exposed || r.End == r.Start || r.End-r.Start > keptBytes {
		return
	}
	s := &a.slots[slot]
	a.move(c, nil, jit.Pointer(r.Start), r.Len(c), true) // kept by Spill, or the slot's spare
	a.setSpare(s, r)
	s.Span = Span{r.Start, r.End}
}

// ForgetSpares drops all working memory, after a call that left runs unfinished.
func (a *Arena) ForgetSpares() {
	for i := range a.slots {
		if s := &a.slots[i]; s.spare != nil {
			s.Span, s.spare, s.spareBytes = Span{}, nil, 0
		}
	}
}

func (a *Arena) setSpare(s *Slot, r Run) {
	if uintptr(s.spare) != r.Start {
		a.Keep(s.spare) // an outer run may still be using it
		s.spare, s.spareBytes = jit.Pointer(r.Start), r.End-r.Start
	}
}
