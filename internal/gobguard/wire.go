// Package gobguard checks what encoding/gob takes on trust: the counts and
// nesting of its input, and the nesting of a value that it is to encode.
//
// A gob stream is a series of frames, each a length and that many bytes. A frame
// holds a type description under a negative id, or a value under the id of its
// type. A description that an interface needs interrupts the value, which goes
// on in the next frame.
package gobguard

import (
	"encoding/binary"
	"math/bits"
)

// MaxDepth bounds the nesting of values and of type descriptions.
const MaxDepth = 10_000

const (
	format = "gob"

	// An unsigned integer is one byte below 0x80, or else the negated count of
	// the big-endian bytes that follow.
	firstLongUint = 0x80
	longestUint   = 0xF8
	maxUintSize   = 9
)

// uintSize returns the size of the integer that begins with the byte, which
// exceeds maxUintSize if no integer does.
func uintSize(first byte) int {
	if first < firstLongUint {
		return 1
	}
	return 1 + int(-first)
}

// consumeUint returns the integer at the start of b and its size, or a size of 0.
func consumeUint(b []byte) (x uint64, size int) {
	if len(b) == 0 {
		return 0, 0
	}
	if size = uintSize(b[0]); size == 1 {
		return uint64(b[0]), 1
	}
	if size > min(len(b), maxUintSize) {
		return 0, 0
	}
	for _, c := range b[1:size] {
		x = x<<8 | uint64(c)
	}
	return x, size
}

func appendUint(b []byte, x uint64) []byte {
	if x < firstLongUint {
		return append(b, byte(x))
	}
	var word [8]byte
	binary.BigEndian.PutUint64(word[:], x)
	digits := word[bits.LeadingZeros64(x)/8:]
	return append(append(b, -byte(len(digits))), digits...)
}

// appendCounted appends a frame or a string.
func appendCounted(b, content []byte) []byte {
	return append(appendUint(b, uint64(len(content))), content...)
}

// A signed integer has its sign in the lowest bit, and is complemented if negative.
func signed(x uint64) int64   { return int64(x>>1) ^ -int64(x&1) }
func unsigned(x int64) uint64 { return uint64(x<<1 ^ x>>63) }

// Preamble returns the whole frames at the start of data that hold type descriptions.
func Preamble(data []byte) []byte {
	end := 0
	for {
		length, size := consumeUint(data[end:])
		frame := data[end+size:]
		if length > uint64(len(frame)) {
			return data[:end]
		}
		if id, _ := consumeUint(frame[:length]); signed(id) >= 0 {
			return data[:end]
		}
		end += size + int(length)
	}
}
