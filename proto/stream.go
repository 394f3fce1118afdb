package proto

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/protoenc"
	"github.com/mach/mach/internal/stream"
)

// Encoder writes messages, each after its size as a varint, as package protodelim does.
type Encoder struct {
	w       io.Writer
	options protoenc.Options
}

// NewEncoder returns an encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return Config{}.NewEncoder(w) }

// NewEncoder is like the function [NewEncoder].
func (c Config) NewEncoder(w io.Writer) *Encoder { return &Encoder{w, c.encoding()} }

// Encode writes m with one call of Write, or with none if m cannot be encoded.
func (e *Encoder) Encode(m Message) error {
	const room = binary.MaxVarintLen64
	buffer := alloc.Borrow(alloc.ChunkSize)
	defer alloc.GiveBack(buffer)
	data, err := protoenc.Append((*buffer)[:room], m, e.options)
	if err != nil {
		return err
	}
	size := binary.AppendUvarint(make([]byte, 0, room), uint64(len(data)-room))
	data = data[room-len(size):]
	copy(data, size)
	n, err := e.w.Write(data)
	if err == nil && n < len(data) {
		return io.ErrShortWrite
	}
	return err
}

// Decoder reads what an [Encoder] writes. It may read beyond the last message that it
// has returned.
type Decoder struct {
	in     stream.Source
	config Config
}

// NewDecoder returns a decoder that reads from r.
func NewDecoder(r io.Reader) *Decoder { return Config{}.NewDecoder(r) }

// NewDecoder is like the function [NewDecoder].
func (c Config) NewDecoder(r io.Reader) *Decoder {
	c.ShareInput = false
	return &Decoder{stream.Source{Reader: r}, c}
}

// Decode reads the next message into m. It returns [io.EOF] at the end of the stream,
// and wraps [io.ErrUnexpectedEOF] if that is within a message. After a malformed
// message, the next call reads the one that follows.
func (d *Decoder) Decode(m Message) error {
	offset := d.in.Offset()
	err := d.decode(m)
	if err == nil || err == io.EOF {
		return err
	}
	return fmt.Errorf("%w (in the message at offset %d of the stream)", err, offset)
}

func (d *Decoder) decode(m Message) error {
	size, n := binary.Uvarint(d.in.Unread())
	for ; n == 0; size, n = binary.Uvarint(d.in.Unread()) {
		if err := d.fill(len(d.in.Unread()) + 1); err != nil {
			return err
		}
	}
	if n < 0 {
		size = math.MaxUint64
	}
	if err := checkSize(size, d.config.MaxSize); err != nil {
		return err
	}
	if err := checkSize(size, math.MaxInt-binary.MaxVarintLen64); err != nil {
		return err
	}
	end := n + int(size)
	if err := d.fill(end); err != nil {
		return err
	}
	defer d.in.Consume(end)
	return d.config.Unmarshal(d.in.Unread()[n:end], m)
}

// fill reads until size bytes are at hand. Memory grows only as bytes arrive.
func (d *Decoder) fill(size int) error {
	for len(d.in.Unread()) < size {
		if err := d.in.ReadMore(math.MaxInt); err == io.EOF && len(d.in.Unread()) > 0 {
			return fmt.Errorf("proto: %w", io.ErrUnexpectedEOF)
		} else if err != nil {
			return err
		}
	}
	return nil
}
