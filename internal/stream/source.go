package stream

import (
	"bytes"
	"io"

	"github.com/mach/mach/internal/alloc"
)

// maxEmptyReads is how often in a row a reader may return neither bytes nor an error.
const maxEmptyReads = 100

// Source is an [Input] with its reader, for a format that reads until a value is whole.
type Source struct {
	Input
	Reader io.Reader
	err    error // came with the last bytes that were read
}

// ReadMore reads at least one byte and at most limit, or returns why it could not.
func (s *Source) ReadMore(limit int) error {
	for held, tries := len(s.unread), 0; s.err == nil; tries++ {
		if tries == maxEmptyReads {
			return io.ErrNoProgress
		}
		if s.err = s.ReadOnce(s.Reader, limit); len(s.unread) > held {
			return nil
		}
	}
	err := s.err
	s.err = nil
	return err
}

// Buffered returns a reader of a copy of the unread bytes.
func (s *Source) Buffered() io.Reader { return bytes.NewReader(alloc.Append(nil, s.unread)) }
