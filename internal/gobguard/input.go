package gobguard

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/limit"
)

// Input is the bytes of one value, with the descriptions that come with it.
type Input struct {
	// Data is the input so far.
	Data []byte
	// More, if set, supplies further frames, which are appended to Data.
	More io.Reader
	// Offset is the position of Data in its stream, for errors.
	Offset int64
	// MaxSize bounds the bytes taken from More, if it is positive.
	MaxSize int
	// MaxDepth bounds the nesting of the value.
	MaxDepth int
}

// cursor reads an Input. Its methods take a position in Data and return the next.
// They report an error by a panic with a refusal, which keeps the walk short.
type cursor struct {
	Input
	frame []byte // Data, up to the end of the current frame
}

type refusal struct{ err error }

func (c *cursor) refuse(at int, err error) {
	panic(refusal{fmt.Errorf("gob: %w at offset %d", err, c.Offset+int64(min(at, len(c.frame))))})
}

func (c *cursor) refusef(at int, format string, args ...any) {
	c.refuse(at, fmt.Errorf(format, args...))
}

func (c *cursor) refuseDepth(at, maxDepth int) {
	panic(refusal{limit.DepthError(format, maxDepth, c.Offset+int64(at))})
}

var errBadUint = errors.New("invalid integer")

// refuseUint explains why there is no integer at the position.
func (c *cursor) refuseUint(at int) {
	if at < len(c.frame) && uintSize(c.frame[at]) > maxUintSize {
		c.refuse(at, errBadUint)
	}
	c.refuse(at, io.ErrUnexpectedEOF)
}

func (c *cursor) uint(at int) (x uint64, next int) {
	if at < len(c.frame) && c.frame[at] < firstLongUint {
		return uint64(c.frame[at]), at + 1
	}
	x, size := consumeUint(c.frame[min(at, len(c.frame)):])
	if size == 0 {
		c.refuseUint(at)
	}
	return x, at + size
}

// skipUints skips count integers.
func (c *cursor) skipUints(at int, count uint64) int {
	frame := c.frame
	for ; count > 0; count-- {
		if at >= len(frame) || frame[at]-firstLongUint < longestUint-firstLongUint {
			c.refuseUint(at)
		}
		at += uintSize(frame[at])
	}
	if at > len(frame) {
		c.refuse(at, io.ErrUnexpectedEOF)
	}
	return at
}

// counted reads a length and returns the bounds of that many bytes.
func (c *cursor) counted(at int) (start, next int) {
	length, start := c.uint(at)
	if length > uint64(len(c.frame)-start) {
		c.refusef(at, "length %d exceeds the input", length)
	}
	return start, start + int(length)
}

func (c *cursor) typeID(at int) (id typeID, next int) {
	x, next := c.uint(at)
	if x >= math.MaxUint32 {
		c.refusef(at, "type id %d is out of range", signed(x))
	}
	return typeID(signed(x)), next
}

// nextFrame opens the frame that follows the current one.
func (c *cursor) nextFrame() int {
	at := len(c.frame)
	c.require(at, 1)
	c.require(at, uint64(min(uintSize(c.Data[at]), maxUintSize)))
	c.frame = c.Data
	length, start := c.uint(at)
	c.require(start, length)
	c.frame = c.Data[:start+int(length)]
	return start
}

// require makes Data hold size bytes from the position on. It grows with the
// bytes that arrive, whatever size claims.
func (c *cursor) require(at int, size uint64) {
	const firstRead = 512
	if c.MaxSize > 0 && size > uint64(c.MaxSize-at) {
		panic(refusal{limit.SizeError(format, c.MaxSize)})
	}
	for size > uint64(len(c.Data)-at) {
		err := io.ErrUnexpectedEOF
		if c.More != nil {
			have := len(c.Data)
			want := int(min(size-uint64(have-at), uint64(max(have, cap(c.Data)-have, firstRead))))
			if have == cap(c.Data) {
				c.Data = alloc.Grow(c.Data, want)
			}
			want, err = io.ReadFull(c.More, c.Data[have:have+min(want, cap(c.Data)-have, alloc.Piece)])
			c.Data = c.Data[:have+want]
		}
		switch {
		case err == nil:
		case err == io.EOF && len(c.Data) == 0:
			panic(refusal{io.EOF})
		case err == io.EOF || err == io.ErrUnexpectedEOF:
			c.frame = c.Data
			c.refuse(len(c.Data), io.ErrUnexpectedEOF)
		default:
			panic(refusal{err})
		}
	}
}

// nextField reads the step from one field of a struct to the next that is
// present, and returns that field's number, or -1 at the end of the struct.
func (c *cursor) nextField(at, previous, fields int) (field, next int) {
	step, next := c.uint(at)
	if step == 0 {
		return -1, next
	}
	if step >= uint64(fields-previous) {
		c.refusef(at, "field number is out of range")
	}
	return previous + int(step), next
}
