package proto

import (
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/mach/mach/internal/protodec"
	"github.com/mach/mach/internal/protoenc"
)

// JSON is the codec for the JSON form of messages, which is not what a JSON package
// makes of their structs. It is [protojson], and its zero value has that package's defaults.
type JSON struct {
	// Encoding and Decoding are passed on as they are.
	Encoding protojson.MarshalOptions
	Decoding protojson.UnmarshalOptions
	// MaxSize bounds the bytes of one message to decode. Zero means no bound.
	MaxSize int
}

// Name returns "protojson", the name of the format as a codec.
func (JSON) Name() string { return "protojson" }

// ContentType returns the media type of JSON.
func (JSON) ContentType() string { return "application/json" }

// Marshal returns the JSON form of v, which must be a [Message].
func (j JSON) Marshal(v any) ([]byte, error) { return j.Append(nil, v) }

// Append appends the JSON form of v to dst. After an error it returns dst as it was.
func (j JSON) Append(dst []byte, v any) ([]byte, error) {
	m, err := asMessage(v)
	if err != nil {
		return dst, err
	}
	if err := protoenc.CheckDepth(m); err != nil {
		return dst, err
	}
	text, err := j.Encoding.MarshalAppend(dst, m)
	if err != nil {
		return dst, err
	}
	return text, nil
}

// Unmarshal resets v, which must be a [Message], and decodes data into it.
func (j JSON) Unmarshal(data []byte, v any) error {
	m, err := asMessage(v)
	if err != nil {
		return err
	}
	if !m.ProtoReflect().IsValid() {
		return protodec.ErrNil
	}
	if err := checkSize(uint64(len(data)), j.MaxSize); err != nil {
		return err
	}
	return j.Decoding.Unmarshal(data, m)
}
