package alloc

import (
	"bytes"
	"reflect"
	"slices"
	"unsafe"
)

// A goroutine cannot be preempted within copy, clear, append or a search in assembly,
// and so holds up a stop of the world. This file has their counterparts for any size.

// Piece is how many bytes are copied or cleared at a time. It also bounds a read, which
// for a reader in memory is one copy.
const Piece = 256 << 10

// perPiece returns how many values of a size make a piece.
func perPiece(size uintptr) int { return max(1, Piece/max(1, int(size))) }

// grownCapacity returns the capacity for a long slice that needs room for n more.
func grownCapacity(length, n int) int { return length + max(n, length/2) }

// Copy copies src to a dst of at least its length, which may overlap it only by starting earlier.
func Copy[T any](dst, src []T) {
	for n := perPiece(unsafe.Sizeof(src[0])); len(src) > n; dst, src = dst[n:], src[n:] {
		copyOnePiece(dst, src[:n])
	}
	copy(dst, src)
}

// clearSpare clears the spare capacity of b.
func clearSpare(b []byte) {
	for b = b[len(b):cap(b)]; len(b) > Piece; b = b[Piece:] {
		clearOnePiece(b[:Piece])
	}
	clear(b)
}

// Each of the next three is a call of its own because its stack check lets the goroutine
// be preempted. A signal cannot do that, as it seldom arrives between two pieces.

//go:noinline
func copyOnePiece[T any](dst, src []T) { copy(dst, src) }

//go:noinline
func clearOnePiece(b []byte) { clear(b) }

//go:noinline
func searchOnePiece(b []byte, c byte) int { return bytes.IndexByte(b, c) }

// IndexByte is like [bytes.IndexByte].
func IndexByte(text []byte, c byte) int {
	for from := 0; from < len(text); from += Piece {
		if i := searchOnePiece(text[from:min(from+Piece, len(text))], c); i >= 0 {
			return from + i
		}
	}
	return -1
}

// Grow is like [slices.Grow].
func Grow[T any](s []T, n int) []T {
	if n > cap(s)-len(s) {
		s = grow(s, n)
	}
	return s
}

func grow[T any](s []T, n int) []T {
	if len(s)+n <= perPiece(unsafe.Sizeof(s[0])) {
		return slices.Grow(s, n)
	}
	grown := make([]T, len(s), grownCapacity(len(s), n)) // unlike append, make clears in pieces
	Copy(grown, s)
	return grown
}

// Insert is like [slices.Insert].
func Insert[T any](s []T, i int, v T) []T {
	s = append(Grow(s, 1), v)
	for end, n := len(s)-1, perPiece(unsafe.Sizeof(v)); end > i; end -= n {
		start := max(i, end-n)
		copyOnePiece(s[start+1:], s[start:end])
	}
	s[i] = v
	return s
}

// Delete is like [slices.Delete] for one element.
func Delete[T any](s []T, i int) []T {
	Copy(s[i:], s[i+1:])
	clear(s[len(s)-1:])
	return s[:len(s)-1]
}

// GrowValue is like [reflect.Value.Grow].
func GrowValue(s reflect.Value, n int) {
	length := s.Len()
	if n <= s.Cap()-length {
		return
	}
	step := perPiece(s.Type().Elem().Size())
	if length+n <= step {
		s.Grow(n)
		return
	}
	grown := reflect.MakeSlice(s.Type(), length, grownCapacity(length, n))
	for from := 0; from < length; from += step {
		reflect.Copy(grown.Slice(from, length), s.Slice(from, min(from+step, length)))
	}
	s.Set(grown)
}

// CloneShort returns a copy, never nil, of a text that is too short to need pieces.
func CloneShort(text []byte) []byte {
	clone := make([]byte, len(text)) // the compiler fuses this with the copy, and clears nothing
	copy(clone, text)
	return clone
}

// Append appends text to dst with at most one allocation.
func Append(dst, text []byte) []byte {
	size := len(dst) + len(text)
	switch {
	case dst == nil && size <= Piece:
		return CloneShort(text)
	case size <= Piece:
		return append(dst, text...)
	case size > cap(dst):
		grown := Uncleared(size + len(dst)/4)
		clearSpare(grown[:size])
		Copy(grown[:len(dst)], dst)
		dst = grown[:len(dst)]
	}
	Copy(dst[len(dst):size], text)
	return dst[:size]
}

// Reserve is like [Grow] for a caller that appends all n bytes, and so spares clearing them.
func Reserve(dst []byte, n int) []byte {
	if len(dst) == 0 && cap(dst) < n {
		return Uncleared(n)[:0:n]
	}
	return Grow(dst, n)
}

// GrowBuffer is like [bytes.Buffer.Grow].
func GrowBuffer(b *bytes.Buffer, n int) {
	// Up to half its capacity, a buffer makes room without allocating.
	if n > b.Available() && b.Len()+n > max(Piece, b.Cap()/2) {
		*b = *bytes.NewBuffer(grow(b.Bytes(), n))
	}
	b.Grow(n)
}

// MayHold reports false only if text lies outside all the memory of b.
func MayHold(b *bytes.Buffer, text []byte) bool {
	unread, start := AddressOf(b.Bytes()), AddressOf(text)
	return max(unread, start)-min(unread, start) < uintptr(b.Cap())+uintptr(len(text))
}

// Write is like [bytes.Buffer.Write], for a text that b does not hold.
func Write(b *bytes.Buffer, text []byte) {
	if len(text) > b.Available() {
		GrowBuffer(b, len(text))
	}
	for ; len(text) > Piece; text = text[Piece:] {
		b.Write(text[:Piece])
	}
	b.Write(text)
}
