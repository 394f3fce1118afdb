// Package stream buffers the input of the decoders that read from an [io.Reader].
package stream

import (
	"io"

	"github.com/mach/mach/internal/alloc"
)

const (
	firstBuffer = 4 << 10
	// steadyBuffer is what the buffer grows to while reads keep filling it.
	steadyBuffer = 64 << 10
)

// Input holds what has been read and not yet consumed. A decoder has no Close, so it
// gives its buffer back whenever nothing but a line end is left in it.
type Input struct {
	borrowed *[]byte
	unread   []byte
	offset   int64 // of unread in the stream
	size     int   // of the last buffer
	filled   bool  // the last read took all the room that it was given
}

// lineEnds has what an Input points at when it has no buffer. It is never written to.
var lineEnds = []byte("\r\n")

// Unread returns the bytes that are not yet consumed. They are valid until the next call.
func (in *Input) Unread() []byte { return in.unread }

// Offset returns how many bytes of the stream are consumed.
func (in *Input) Offset() int64 { return in.offset }

// Consume drops the first n unread bytes.
func (in *Input) Consume(n int) {
	in.offset += int64(n)
	if in.unread = in.unread[n:]; len(in.unread) <= len(lineEnds) {
		in.releaseIfIdle()
	}
}

func (in *Input) releaseIfIdle() {
	if n := len(in.unread); in.borrowed != nil && n <= len(lineEnds) && string(in.unread) == string(lineEnds[len(lineEnds)-n:]) {
		alloc.GiveBack(in.borrowed)
		in.borrowed, in.unread = nil, lineEnds[len(lineEnds)-n:]
	}
}

// ReadOnce reads at most limit bytes.
func (in *Input) ReadOnce(r io.Reader, limit int) error {
	in.makeRoom()
	held := len(in.unread)
	room := in.unread[held:cap(in.unread)]
	room = room[:min(len(room), limit, alloc.Piece)]
	n, err := r.Read(room[:len(room):len(room)])
	in.unread, in.filled = in.unread[:held+n], n == len(room)
	if err != nil {
		in.releaseIfIdle()
	}
	return err
}

// makeRoom keeps the buffer within a small multiple of the largest recent value, and
// moves each byte only a few times.
func (in *Input) makeRoom() {
	held, size := len(in.unread), max(in.size, firstBuffer)
	switch {
	case in.borrowed != nil && cap(in.unread)-held >= size/4:
		return
	case in.filled && size < steadyBuffer:
		size *= 4
	case held > size/2:
		size *= 2
	case size > steadyBuffer && held < size/8:
		size /= 2
	}
	buffer := in.borrowed
	if buffer == nil || size != in.size {
		buffer = alloc.Borrow(size)
	}
	alloc.Copy(*buffer, in.unread)
	if in.borrowed != nil && in.borrowed != buffer {
		alloc.GiveBack(in.borrowed)
	}
	in.borrowed, in.unread, in.size = buffer, (*buffer)[:held], size
}
