package pack

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/stream"
)

// Encoder writes values to a stream. Neither it nor a [Decoder] lets its own address
// escape, so one that is made for a single value needs no allocation.
type Encoder struct {
	w       io.Writer
	options Options
	err     error // ends the stream
}

// NewEncoder returns an encoder that writes to w.
func NewEncoder(w io.Writer, o Options) Encoder { return Encoder{w: w, options: o} }

// Encode writes the item for v.
func (s *Encoder) Encode(v any) error {
	if s.err != nil {
		return s.err
	}
	e, returned := encoders.Get().(*encoder), false
	defer func() {
		if !returned && e.wrote {
			s.err = fmt.Errorf("%s: a panic left the previous value unfinished", s.options.Format.name)
		}
	}()
	e.stream, e.inPieces = s.w, !s.options.Format.isKSPack
	err := e.encode(v, s.options.rootOf(v, notDecoding), &s.options)
	if err == nil {
		err = e.flush()
	}
	if err != nil && e.wrote {
		s.err = err
	}
	e.stream, e.inPieces, e.wrote, returned = nil, false, false, true
	e.out.Reset()
	encoders.Put(e)
	return err
}

// piece is how much output an encoder gathers before it writes to a stream.
const piece = 16 << 10

func (e *encoder) due() bool { return e.inPieces && len(e.out.B) >= piece }

// flush hands the output so far to the stream.
func (e *encoder) flush() error {
	err := e.write(e.out.B)
	e.out.B = e.out.B[:0]
	return err
}

// bypass hands the output so far to the stream, and then b without a copy.
func (e *encoder) bypass(b []byte) error {
	err := e.flush()
	for part := range slices.Chunk(b, 4*piece) {
		if err == nil {
			err = e.write(part)
		}
	}
	return err
}

func (e *encoder) write(b []byte) error {
	if len(b) == 0 {
		return nil
	}
	e.wrote = true
	n, err := e.stream.Write(b)
	if err == nil && n < len(b) {
		return io.ErrShortWrite
	}
	return err
}

// Decoder reads values from a stream.
type Decoder struct {
	stream.Source
	options Options
	err     error // ends the stream
}

// NewDecoder returns a decoder that reads from r.
func NewDecoder(r io.Reader, o Options) Decoder {
	o.Flags &^= ShareInput
	return Decoder{Reader: r, options: o}
}

// Decode reads the next value into the target of the pointer v.
func (s *Decoder) Decode(v any) error {
	if s.err != nil {
		return s.err
	}
	size, err := s.measure()
	if err != nil {
		if err != io.EOF {
			s.err = s.locate(err)
		}
		return err
	}
	err = s.locate(Unmarshal(s.Unread()[:size], v, &s.options))
	s.Consume(size)
	return err
}

// locate makes the offset of an error count from the start of the stream.
func (s *Decoder) locate(err error) error {
	if fault, ok := err.(*DecodeError); ok {
		fault.Offset += s.Offset()
	}
	return err
}

// measure reads until the next value is complete, and returns its size. The buffer
// grows only as bytes arrive, whatever they claim.
func (s *Decoder) measure() (int, error) {
	f, pos := s.options.Format, 0
	for pending := (container{left: 1, end: math.MaxInt}); ; {
		data := s.Unread()
		if pos, pending.left = f.passPlain(data, pos, pending); pending.left == 0 {
			return pos, nil
		}
		if pos < len(data) {
			it := &item{start: pos}
			if err := f.parse(data, it); err == nil && it.end <= len(data) {
				if pending.left--; !f.isKSPack {
					pending.left += it.items()
				}
				pos = max(it.next, it.end)
				continue
			} else if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
				return 0, explain(err, data, &s.options)
			}
		}
		if err := s.fill(); err != nil {
			return 0, err
		}
	}
}

// fill reads more of a value that is not complete.
func (s *Decoder) fill() error {
	held, room := len(s.Unread()), math.MaxInt
	if s.options.MaxSize > 0 {
		if room = s.options.MaxSize - held; room <= 0 {
			return limit.SizeError(s.options.Format.name, s.options.MaxSize)
		}
	}
	err := s.ReadMore(room)
	if err == io.EOF && held > 0 {
		return explain(cutShort(s.Unread()), s.Unread(), &s.options)
	}
	return err
}
