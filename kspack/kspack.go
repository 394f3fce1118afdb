// Package kspack encodes and decodes kspack, a self-describing binary format in which
// every item states its size. Struct fields are named by their json tags.
// docs/kspack.md describes the format and how Go types map to it.
package kspack

import (
	"io"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/pack"
	"github.com/mach/mach/internal/plan"
)

// Config changes how values are encoded and decoded. Its zero value is what the
// package's functions use. A Config is safe for concurrent use and costs nothing to make.
type Config struct {
	// SortedMaps writes the members of a map in the order of their keys, so that equal
	// values give equal bytes.
	SortedMaps bool

	// RejectUnknownFields makes it an error if a key matches no field of its struct.
	RejectUnknownFields bool
	// ShareInput lets decoded strings and byte slices point into the input, which must
	// then never change and stays alive as long as any of them. A [Decoder] always copies.
	ShareInput bool
	// MaxSize bounds the bytes of one value to decode. Zero means no bound.
	MaxSize int
	// MaxDepth bounds the nesting of a value to decode. Zero, or anything larger,
	// means 10,000.
	MaxDepth int
}

func (c *Config) options() pack.Options {
	return pack.Options{
		Format: pack.KSPack, SortedMaps: c.SortedMaps, RejectUnknown: c.RejectUnknownFields,
		MaxSize: c.MaxSize, MaxDepth: c.MaxDepth, Flags: plan.FlagIf(c.ShareInput, pack.ShareInput),
	}
}

var defaults = new(Config).options()

// DecodeError is the error for input that is malformed or does not suit its target.
// Its fields are the Offset of the item at fault, the path to it as Field, and the
// cause as Err, which is [io.ErrUnexpectedEOF] for input that is cut short.
type DecodeError = pack.DecodeError

var (
	// ErrTooLarge is wrapped by the error for a value past [Config.MaxSize].
	ErrTooLarge = limit.ErrTooLarge
	// ErrTooDeep is wrapped by the error for a value past [Config.MaxDepth], or with a cycle.
	ErrTooDeep = limit.ErrTooDeep
)

// Marshal returns the encoding of v.
func Marshal(v any) ([]byte, error) { return pack.Append(nil, v, &defaults) }

// Append appends the encoding of v to dst. On an error it returns dst unchanged.
func Append(dst []byte, v any) ([]byte, error) { return pack.Append(dst, v, &defaults) }

// Unmarshal decodes the one value in data into the target of the pointer v. After an
// error the target may be partly filled.
func Unmarshal(data []byte, v any) error { return pack.Unmarshal(data, v, &defaults) }

// Marshal is like the package's [Marshal].
func (c Config) Marshal(v any) ([]byte, error) { return c.Append(nil, v) }

// Append is like the package's [Append].
func (c Config) Append(dst []byte, v any) ([]byte, error) {
	return pack.Append(dst, v, new(c.options()))
}

// Unmarshal is like the package's [Unmarshal].
func (c Config) Unmarshal(data []byte, v any) error { return pack.Unmarshal(data, v, new(c.options())) }

// Name returns "kspack", the name of the format as a codec.
func (Config) Name() string { return "kspack" }

// ContentType returns the media type of the format.
func (Config) ContentType() string { return "application/x-kspack" }

// Encoder writes values to a stream, one after another.
type Encoder struct{ stream pack.Encoder }

// NewEncoder returns an encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return &Encoder{pack.NewEncoder(w, defaults)} }

// NewEncoder is like the package's [NewEncoder].
func (c Config) NewEncoder(w io.Writer) *Encoder { return &Encoder{pack.NewEncoder(w, c.options())} }

// Encode writes v in one call of Write, since an item starts with its size. An error
// from the writer ends the stream.
func (enc *Encoder) Encode(v any) error { return enc.stream.Encode(v) }

// Decoder reads values from a stream. It may read past the value that it returns.
type Decoder struct{ stream pack.Decoder }

// NewDecoder returns a decoder that reads from r.
func NewDecoder(r io.Reader) *Decoder { return &Decoder{pack.NewDecoder(r, defaults)} }

// NewDecoder is like the package's [NewDecoder].
func (c Config) NewDecoder(r io.Reader) *Decoder { return &Decoder{pack.NewDecoder(r, c.options())} }

// Decode reads the next value into the target of the pointer v, as [Unmarshal] does.
// It returns [io.EOF] at a clean end of the stream. After a value that does not suit
// its target, the next call reads the next value.
func (dec *Decoder) Decode(v any) error { return dec.stream.Decode(v) }

// Buffered returns what has been read from the stream and not yet decoded.
func (dec *Decoder) Buffered() io.Reader { return dec.stream.Buffered() }

// InputOffset returns the offset in the stream of the end of the last value.
func (dec *Decoder) InputOffset() int64 { return dec.stream.Offset() }

// Unmarshaler is implemented by types that decode themselves.
type Unmarshaler interface {
	// UnmarshalKSPACK is given one whole item, with its header and any key.
	UnmarshalKSPACK(item []byte) error
}

// The engine looks for this twin, since it cannot import this package.
var _ pack.KSPackUnmarshaler = Unmarshaler(nil)
