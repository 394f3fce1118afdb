package proto

import (
	"fmt"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/protodec"
	"github.com/mach/mach/internal/protoenc"
	"github.com/mach/mach/internal/protoplan"
)

// Config changes how messages are encoded and decoded. Its zero value behaves as the
// package's functions do. It is safe for concurrent use and costs nothing to make.
// Its methods take any value, as a codec's must, and refuse what is not a [Message].
type Config struct {
	// Deterministic writes the entries of a map in the order of their keys.
	Deterministic bool
	// AllowPartial accepts messages that lack required fields.
	AllowPartial bool

	// Merge adds the input to what the message holds, instead of resetting it.
	Merge bool
	// DiscardUnknown drops the fields that the schema does not have.
	DiscardUnknown bool
	// ShareInput lets decoded strings and bytes point into the input, which must then
	// never change and stays alive as long as any of them. A [Decoder] always copies.
	ShareInput bool
	// MaxSize bounds the bytes of one message to decode. Zero means no bound.
	MaxSize int
	// MaxDepth bounds the nesting of a message to decode. Zero, or anything larger,
	// means 10,000.
	MaxDepth int
}

// Name returns "proto", the name of the format as a codec.
func (Config) Name() string { return "proto" }

// ContentType returns the media type of Protobuf.
func (Config) ContentType() string { return "application/x-protobuf" }

// Marshal is like the function [Marshal].
func (c Config) Marshal(v any) ([]byte, error) { return c.Append(nil, v) }

// Append is like the function [Append].
func (c Config) Append(dst []byte, v any) ([]byte, error) {
	m, err := asMessage(v)
	if err != nil {
		return dst, err
	}
	return protoenc.Append(dst, m, c.encoding())
}

// Unmarshal is like the function [Unmarshal].
func (c Config) Unmarshal(data []byte, v any) error {
	m, err := asMessage(v)
	if err != nil {
		return err
	}
	if err := checkSize(uint64(len(data)), c.MaxSize); err != nil {
		return err
	}
	return protodec.Unmarshal(data, m, protodec.Options{
		Merge: c.Merge, DiscardUnknown: c.DiscardUnknown, AllowPartial: c.AllowPartial, ShareInput: c.ShareInput,
		MaxDepth: int32(limit.Depth(c.MaxDepth, protoplan.MaxDepth)),
	})
}

func (c Config) encoding() protoenc.Options {
	return protoenc.Options{Deterministic: c.Deterministic, AllowPartial: c.AllowPartial}
}

func asMessage(v any) (Message, error) {
	m, ok := v.(Message)
	if !ok {
		return nil, fmt.Errorf("proto: %T is not a Protobuf message", v)
	}
	return m, nil
}

func checkSize(size uint64, maxSize int) error {
	if maxSize > 0 && size > uint64(maxSize) {
		return limit.SizeError("proto", maxSize)
	}
	return nil
}
