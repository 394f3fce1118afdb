// Package gob encodes Go values as self-contained gob messages: a new decoder of
// [encoding/gob] reads what [Marshal] returns, and [Unmarshal] reads what a new
// encoder wrote. It runs that package's coders, and follows its rules, but keeps
// them in pools so that a type is not described and compiled for every message.
//
// Input is checked first, so that a false count or deep nesting is an error. So
// is a value with a cycle, and whatever makes encoding/gob panic.
//
// Fields with zero values are not sent, and decoding leaves them as they were:
// decode into a new value.
package gob

import (
	"encoding/gob"
	"io"

	"github.com/mach/mach/internal/gobguard"
	"github.com/mach/mach/internal/limit"
)

// Config sets limits on decoding. Its zero value is the behaviour of the package's
// functions. A Config is safe for concurrent use and costs nothing to make.
type Config struct {
	// MaxSize bounds the bytes of one value to decode, with the type descriptions
	// that come with it. Zero means no bound.
	MaxSize int
	// MaxDepth bounds the nesting of a value to decode. Each struct, array, slice,
	// map and interface is a level. Zero, or anything larger, means 10,000.
	MaxDepth int
}

var (
	// ErrTooLarge is wrapped by the error for a value past [Config.MaxSize].
	ErrTooLarge = limit.ErrTooLarge
	// ErrTooDeep is wrapped by the error for a value past [Config.MaxDepth], and
	// for a value to encode that has a cycle or is too deep for any Config to decode.
	ErrTooDeep = limit.ErrTooDeep
)

type (
	// GobEncoder is a type that encodes itself.
	GobEncoder = gob.GobEncoder
	// GobDecoder is a type that decodes itself.
	GobDecoder = gob.GobDecoder
)

const name = "gob"

// Name returns "gob", the name of the format as a codec.
func (Config) Name() string { return name }

// ContentType returns "application/x-gob".
func (Config) ContentType() string { return "application/x-gob" }

func (c Config) input(data []byte) gobguard.Input {
	return gobguard.Input{Data: data, MaxDepth: limit.Depth(c.MaxDepth, gobguard.MaxDepth)}
}

// Marshal returns a message that holds v and the descriptions of its types.
func Marshal(v any) ([]byte, error) { return Config{}.Append(nil, v) }

// Append is like [Marshal] but appends to dst. On error it returns dst.
func Append(dst []byte, v any) ([]byte, error) { return Config{}.Append(dst, v) }

// Unmarshal decodes a message of exactly one value into what v points to.
func Unmarshal(data []byte, v any) error { return Config{}.Unmarshal(data, v) }

// NewEncoder returns an encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return Config{}.NewEncoder(w) }

// NewDecoder returns a decoder that reads from r. It may read ahead unless r is
// an [io.ByteReader].
func NewDecoder(r io.Reader) *Decoder { return Config{}.NewDecoder(r) }

// Register is [gob.Register]: it lets the type of value be sent inside an
// interface. The two packages share one registry.
func Register(value any) { gob.Register(value) }

// RegisterName is like [Register] but chooses the name that is sent.
func RegisterName(name string, value any) { gob.RegisterName(name, value) }
