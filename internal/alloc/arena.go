// Package alloc provides the memory that generated code fills: text chunks, typed
// slabs and output buffers, and the keep list that shows them to the collector.
package alloc

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/mach/mach/internal/plan"
)

const (
	// ChunkSize bounds chunks and slabs, and so what one kept value holds alive.
	ChunkSize = 4096
	// fullChunk is the size of those that a long input takes one after another. Go's heap
	// hands out seven of that size at a time, with their headers, but only two of ChunkSize.
	fullChunk = 3456 - 8
	// keptBytes bounds each piece of working memory that stays in a pool.
	keptBytes = 256 << 10
	// manyKept is the length from which the keep list is searched for repeats.
	manyKept = 1 << 18
)

// Span is free memory that generated code takes from the front of. Its words are
// not pointers, so Next may equal the end of an object.
type Span struct{ Next, End uintptr }

func spanOf(p unsafe.Pointer, bytes uintptr) Span { return Span{uintptr(p), uintptr(p) + bytes} }

// Arena allocates for one decoding call at a time. Everything that it hands out
// stays on its keep list until Release, and belongs to that call alone.
type Arena struct {
	// Text is the rest of the current chunk, less [TextSlack].
	Text Span

	slots []Slot // generated code reads the slice header

	keep      []unsafe.Pointer
	distinct  int   // the length of keep after dropRepeats
	touched   []int // the slots to reset on release
	pooled    bool  // a call has ended
	inputSize int
	text      usage
	headers   [2]plan.Slice // reflect needs addressable slices to work on
}

// Begin starts a call on an input of size bytes, which bounds all guesses.
func (a *Arena) Begin(size int) { a.inputSize = size }

// Keep shows the collector an object that generated code will refer to.
func (a *Arena) Keep(p unsafe.Pointer) {
	if len(a.keep) == cap(a.keep) {
		a.growKeep()
	}
	a.keep = append(a.keep, p)
}

// growKeep is a call of its own so that Keep is not.
//
//go:noinline
func (a *Arena) growKeep() { a.keep = Grow(a.keep, 1) }

// KeepReferents keeps all that the count values at p point to, and the text of each string
// among that, so that generated code may overwrite those pointers without a write barrier.
func (a *Arena) KeepReferents(t *plan.Type, p unsafe.Pointer, count int) {
	if t.Pointers != nil {
		for i := range count {
			a.keepPointers(t.Pointers, unsafe.Add(p, uintptr(i)*t.Bytes))
		}
		if len(a.keep) > max(2*a.distinct, manyKept) {
			a.dropRepeats()
		}
	}
}

// keepPointers reads only words that the type of the value at base declares to be pointers.
func (a *Arena) keepPointers(p *plan.Pointers, base unsafe.Pointer) {
	for _, offset := range p.Offsets {
		if q := *(*unsafe.Pointer)(unsafe.Add(base, offset)); q != nil {
			a.Keep(q)
		}
	}
	for _, offset := range p.ToText {
		if s := *(**string)(unsafe.Add(base, offset)); s != nil {
			a.Keep(unsafe.Pointer(unsafe.StringData(*s)))
		}
	}
	for _, array := range p.Arrays {
		for i := range uintptr(array.Count) {
			a.keepPointers(array.Elem, unsafe.Add(base, array.Offset+i*array.Stride))
		}
	}
}

// dropRepeats keeps an input that names one value again and again from having its
// referents listed each time.
func (a *Arena) dropRepeats() {
	slices.SortFunc(a.keep, func(p, q unsafe.Pointer) int { return cmp.Compare(uintptr(p), uintptr(q)) })
	a.keep = slices.Compact(a.keep)
	a.distinct = len(a.keep)
}

// Release ends the call. The arena keeps only sizes and cleared working memory.
func (a *Arena) Release() {
	for _, i := range a.touched {
		s := &a.slots[i]
		s.finish(s.End-s.Next, a.inputSize)
		s.Span = Span{}
	}
	a.touched = a.touched[:0]
	a.text.finish(a.Text.End-a.Text.Next, a.inputSize)
	a.Text = Span{}
	for i := len(a.keep) - 1; i >= 0; i-- { // the list is usually too short for clear to pay
		a.keep[i] = nil
	}
	a.keep, a.distinct = a.keep[:0], 0
	if !a.pooled || uintptr(cap(a.keep))*unsafe.Sizeof(a.keep[0]) > keptBytes {
		a.keep, a.touched, a.pooled = Unshared[unsafe.Pointer](), Unshared[int](), true
	}
}

// usage guesses, from the previous call, how many bytes of one kind a call needs.
type usage struct {
	given     uintptr // in this call
	last      uintptr
	lastInput int
}

func (u *usage) finish(unused uintptr, inputSize int) {
	if u.given > 0 {
		u.last, u.lastInput, u.given = u.given-min(unused, u.given), inputSize, 0
	}
}

// next returns the size for one more piece: what is still expected, or else as
// much again as the call has had.
func (u *usage) next(inputSize int) uintptr {
	expected := u.last
	if inputSize < u.lastInput {
		expected = uintptr(float64(expected)*float64(inputSize)/float64(u.lastInput)) + 1
	}
	if expected > u.given {
		return min(expected-u.given, fullChunk)
	}
	return min(max(u.given-expected, u.given/2, 32), fullChunk)
}
