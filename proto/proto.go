// Package proto encodes and decodes Protocol Buffers. It works on the messages that
// protoc-gen-go generates and gives the results of google.golang.org/protobuf/proto,
// through machine code that it compiles for each message type on first use.
package proto

import (
	"google.golang.org/protobuf/proto"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/protodec"
	"github.com/mach/mach/internal/protoenc"
	"github.com/mach/mach/internal/protoplan"
)

// Message is the very interface of the official runtime.
type Message = proto.Message

// DecodeError reports malformed input. Its fields are the Offset of the fault, the
// path of its Field, and the Err that says what is wrong.
type DecodeError = protodec.Error

var (
	// ErrTooLarge is wrapped by the error for a message past [Config.MaxSize].
	ErrTooLarge = limit.ErrTooLarge
	// ErrTooDeep is wrapped by the error for a message past [Config.MaxDepth], and
	// for one to encode that holds itself or nests beyond 10,000 levels.
	ErrTooDeep = limit.ErrTooDeep
)

// Marshal returns the encoding of m.
func Marshal(m Message) ([]byte, error) { return protoenc.Append(nil, m, protoenc.Options{}) }

// Append appends the encoding of m to dst. After an error it returns dst as it was.
func Append(dst []byte, m Message) ([]byte, error) {
	return protoenc.Append(dst, m, protoenc.Options{})
}

// Size returns the length of the encoding of m, or 0 if m holds itself or is
// otherwise too deep to encode.
func Size(m Message) int { return protoenc.Size(m) }

// Unmarshal resets m and decodes data into it. After an error m may hold part of the input.
func Unmarshal(data []byte, m Message) error {
	return protodec.Unmarshal(data, m, protodec.Options{MaxDepth: protoplan.MaxDepth})
}
