package json

import (
	"bytes"
	"io"

	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsonstream"
	"github.com/mach/mach/internal/jsonwire"
)

// Decoder reads JSON values from a stream. It may read past the value that it returns.
type Decoder struct{ stream jsonstream.Decoder }

// A decoder's buffer goes on to serve other streams, so a method that keeps its
// argument must not be given a part of it.
var streamDecoding = jsondec.Options{MaxDepth: jsonwire.MaxDepth, ReadOnly: true}

// NewDecoder returns a decoder that reads from r.
func NewDecoder(r io.Reader) *Decoder {
	return &Decoder{jsonstream.Decoder{Reader: r, Options: streamDecoding}}
}

// NewDecoder is like the package's [NewDecoder].
func (c Config) NewDecoder(r io.Reader) *Decoder {
	c.ShareInput = false
	o := c.decoding()
	o.ReadOnly = true
	return &Decoder{jsonstream.Decoder{Reader: r, Options: o, MaxSize: max(c.MaxSize, 0)}}
}

// UseNumber has numbers in an any decoded as [Number].
func (dec *Decoder) UseNumber() {
	dec.stream.Options.Flags = dec.stream.Options.Flags&^jsondec.NumbersAsInt64 | jsondec.NumbersAsText
}

// DisallowUnknownFields makes it an error if a key matches no field of its struct.
func (dec *Decoder) DisallowUnknownFields() { dec.stream.Options.Flags |= jsondec.RejectUnknown }

// Decode reads the next value into the target of the pointer v, as [Unmarshal] does.
// It returns [io.EOF] at a clean end of the stream.
func (dec *Decoder) Decode(v any) error { return dec.stream.Decode(v) }

// Token returns the next bracket, key or scalar, and skips commas and colons.
func (dec *Decoder) Token() (Token, error) { return dec.stream.Token() }

// More reports whether the current array or object has another element.
func (dec *Decoder) More() bool { return dec.stream.More() }

// Buffered returns what has been read from the stream and not yet decoded.
func (dec *Decoder) Buffered() io.Reader { return bytes.NewReader(dec.stream.Buffered()) }

// InputOffset returns the offset in the stream of the end of the last token or value.
func (dec *Decoder) InputOffset() int64 { return dec.stream.InputOffset() }
