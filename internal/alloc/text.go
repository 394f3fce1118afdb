package alloc

import (
	"strings"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/plan"
)

const (
	// TextSlack is how far past [Arena.Text] a wide store may reach.
	TextSlack = 48
	// ownText is the size from which a text that does not fit the current chunk
	// gets memory of its own, which bounds what is wasted at the end of a chunk.
	ownText = ChunkSize / 8
	// clearedChunk is the size up to which clearing costs less than avoiding it.
	clearedChunk = 256
)

// NewChunk replaces the text chunk by one with room for at least need bytes.
func (a *Arena) NewChunk(need int) {
	a.text.given -= a.Text.End - a.Text.Next
	room := min(int(a.text.next(a.inputSize)), 4*a.inputSize, fullChunk-TextSlack) // a digit and a comma can become 8 bytes

	// A long text gets a chunk of its size. In a larger one, the next such text would be
	// copied up to the end before it is found not to fit.
	if need > ChunkSize/4 {
		room = 0
	}
	var chunk []byte
	if size := max(room, need) + TextSlack; size <= clearedChunk {
		chunk = make([]byte, (size+15)&^15)
	} else {
		chunk = Uncleared(size)
	}
	p := unsafe.Pointer(unsafe.SliceData(chunk))
	a.Keep(p)
	a.Text = spanOf(p, uintptr(cap(chunk)-TextSlack))
	a.text.given += a.Text.End - a.Text.Next
}

// Bytes returns n kept bytes of any content, whose capacity is n.
func (a *Arena) Bytes(n int) []byte {
	if n == 0 {
		return unsafe.Slice((*byte)(unsafe.Pointer(&plan.Empty)), 0)
	}
	if uintptr(n) > a.Text.End-a.Text.Next {
		if n >= ownText {
			own := Uncleared(n)[:n:n]
			a.Keep(unsafe.Pointer(&own[0]))
			return own
		}
		a.NewChunk(n)
	}
	// The chunk is on the keep list and n is positive, so the address is inside it.
	b := unsafe.Slice((*byte)(jit.Pointer(a.Text.Next)), n)
	a.Text.Next += uintptr(n)
	return b
}

// Clone returns a kept copy of b, which is never nil.
func (a *Arena) Clone(b []byte) []byte {
	clone := a.Bytes(len(b))
	Copy(clone, b)
	return clone
}

// String returns a kept copy of b.
func (a *Arena) String(b []byte) string { return AsString(a.Clone(b)) }

// AsString returns b without a copy. Nothing may write to b while the string is in use.
func AsString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// AsBytes returns s without a copy. Nothing may write to the result.
func AsBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// AddressOf returns where b starts, for generated code. It does not keep b alive.
func AddressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// Uncleared returns an empty slice with room for at least n bytes that hold
// whatever the heap held before. Callers must not expose bytes they did not write.
func Uncleared(n int) []byte {
	// A Builder is the one public way to get such memory. Its empty string
	// points at the buffer, which nothing else refers to once it is dropped.
	var b strings.Builder
	b.Grow(n)
	return unsafe.Slice(unsafe.StringData(b.String()), b.Cap())[:0]
}

// ExpectsText reports whether the previous call that had a chunk used it.
func (a *Arena) ExpectsText() bool { return a.text.last > 0 }
