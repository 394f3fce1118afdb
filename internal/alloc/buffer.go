package alloc

import (
	"math/bits"
	"sync"
	"unsafe"
)

// SmallBuffer is the size of the memory that a [Buffer] owns between calls.
const SmallBuffer = 32 << 10

// buffers has a pool for each power of two. A call looks only in the pools
// that it needs, so the collector soon frees what one huge value left behind.
var buffers [bits.UintSize]sync.Pool

// Borrow returns size bytes, a power of two, of any content.
func Borrow(size int) *[]byte {
	if b, ok := buffers[bits.TrailingZeros(uint(size))].Get().(*[]byte); ok {
		return b
	}
	return new(Uncleared(size)[:size:size])
}

// PowerOfTwo returns the least size for [Borrow] that holds n bytes.
func PowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

// GiveBack ends the use of a result of [Borrow].
func GiveBack(b *[]byte) { buffers[bits.TrailingZeros(uint(len(*b)))].Put(b) }

// Unshared returns an empty list for pooled state, whose memory has its cache lines to
// itself. A shorter one could lie beside another processor's, and each write would then
// take the line from that one.
func Unshared[T any]() []T {
	const twoLines = 128 // processors fetch them in pairs, and the heap aligns such sizes
	var item T
	size := unsafe.Sizeof(item)
	return make([]T, 0, max(1, twoLines/(size&-size))) // a multiple of twoLines
}

// Buffer is working memory for output of unknown size. The zero value is ready.
type Buffer struct {
	// B is the output so far. Callers may append to it.
	B []byte

	small  []byte
	large  *[]byte // borrowed from buffers
	repeat repetition
	last   int // the size of the previous output that outgrew small
}

// Reserve makes room for n more bytes.
func (b *Buffer) Reserve(n int) {
	if n > cap(b.B)-len(b.B) {
		b.grow(len(b.B) + n)
	}
}

func (b *Buffer) grow(size int) {
	if b.B == nil && size <= SmallBuffer {
		b.small = make([]byte, 0, SmallBuffer)
		b.B = b.small
		return
	}
	// Outputs tend to repeat their size, which saves the copies on the way there.
	large := Borrow(PowerOfTwo(max(size, min(b.last, 64*size), 2*SmallBuffer)))
	grown := (*large)[:len(b.B)]
	Copy(grown, b.B)
	b.giveBack()
	b.B, b.large, b.repeat.direct = grown, large, 0
}

func (b *Buffer) giveBack() {
	if b.large != nil {
		GiveBack(b.large)
		b.large = nil
	}
}

// Reset empties the buffer and gives up any large memory.
func (b *Buffer) Reset() {
	if unsafe.SliceData(b.B) != unsafe.SliceData(b.small) {
		b.shrink()
	}
	b.B = b.B[:0]
}

func (b *Buffer) shrink() {
	b.last, b.repeat.direct = len(b.B), 0
	b.giveBack()
	b.B = b.small
}

// AppendTo appends the output to dst with at most one allocation.
func (b *Buffer) AppendTo(dst []byte) []byte { return Append(dst, b.B) }
