package transcode

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	official "google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/mach/mach/proto"
)

// Schema is a message type, and the types that its extensions and Any fields may have.
type Schema struct {
	message protoreflect.MessageType
	types   *dynamicpb.Types
}

// ErrNoMessage means that a descriptor set lacks the message asked for.
var ErrNoMessage = errors.New("no such message")

// ParseSchema finds a message by its full name in an encoded FileDescriptorSet.
func ParseSchema(descriptorSet []byte, message string) (*Schema, error) {
	const advice = "make one with protoc --include_imports --descriptor_set_out=FILE"
	var set descriptorpb.FileDescriptorSet
	if official.Unmarshal(descriptorSet, &set) != nil || len(set.File) == 0 {
		return nil, errors.New("not a descriptor set: " + advice)
	}
	files, err := protodesc.NewFiles(&set)
	if err != nil {
		return nil, fmt.Errorf("not a complete descriptor set: %w: %s", withoutPrefix(err), advice)
	}
	s := &Schema{types: dynamicpb.NewTypes(files)}
	if s.message, err = s.types.FindMessageByName(protoreflect.FullName(strings.TrimPrefix(message, "."))); err != nil {
		return nil, fmt.Errorf("%w: %q (give the full name, with the package)", ErrNoMessage, message)
	}
	return s, nil
}

// withoutPrefix drops the start of the official runtime's errors, whose space is not always ASCII.
func withoutPrefix(err error) error {
	return errors.New(strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")))
}

// protoSource yields encoded messages. A [proto.Decoder] would decode them as well, and
// without the extensions of the schema.
type protoSource struct {
	r          *bufio.Reader
	delimited  bool
	ended      bool
	message    bytes.Buffer // grows as bytes arrive, whatever size is claimed
	start, end int64        // of the current message
}

func (s *protoSource) place(offset int) string { return bytePlace(s.start + int64(offset)) }

func (s *protoSource) next() ([]byte, error) {
	if s.ended {
		return nil, io.EOF
	}
	s.message.Reset()
	if s.ended = !s.delimited; s.ended {
		_, err := s.message.ReadFrom(s.r)
		return s.message.Bytes(), err
	}
	s.start = s.end
	size, err := s.readSize()
	if err != nil {
		return nil, err
	}
	read, err := io.CopyN(&s.message, s.r, size)
	if s.end = s.start + read; err == io.EOF {
		err = faultAt(int(read), fmt.Errorf("the input ends within a message of %d bytes", size))
	}
	return s.message.Bytes(), err
}

func (s *protoSource) readSize() (int64, error) {
	for length := 1; ; length++ {
		head, err := s.r.Peek(length)
		if err == io.EOF && len(head) > 0 {
			return 0, faultAt(len(head), errCutShort)
		} else if err != nil {
			return 0, err
		}
		if size, n := protowire.ConsumeVarint(head); n > 0 && size <= math.MaxInt64 {
			s.start += int64(n)
			_, err = s.r.Discard(n)
			return int64(size), err
		} else if length == binary.MaxVarintLen64 {
			return 0, faultAt(0, errors.New("the size of a message is not a valid varint"))
		}
	}
}

func (c *converter) decode(data []byte, t protoreflect.MessageType) (protoreflect.Message, error) {
	m := t.New()
	err := official.UnmarshalOptions{Resolver: c.Schema.types, DiscardUnknown: c.DiscardUnknown}.Unmarshal(data, m.Interface())
	if err == nil {
		return m, nil
	}
	if located, ok := errors.AsType[*proto.DecodeError](proto.Unmarshal(data, m.Interface())); ok {
		return nil, faultAt(located.Offset, fmt.Errorf("in %s: %w", located.Field, located.Err))
	}
	return nil, faultAt(0, withoutPrefix(err))
}

func (c *converter) toProtobuf(value []byte) error {
	if c.messages++; c.messages > 1 && !c.Delimited {
		return faultAt(0, errors.New("a second value, but Protobuf holds one message unless it is delimited (--delimited)"))
	}
	data, err := c.encode(value)
	if err != nil {
		return err
	} else if c.Delimited {
		_, _ = c.out.Write(protowire.AppendVarint(c.out.AvailableBuffer(), uint64(len(data)))) // the next write repeats an error
	}
	_, err = c.out.Write(data)
	return err
}

// encoding leaves required fields unchecked, since each message has just been read.
var encoding = proto.Config{Deterministic: true, AllowPartial: true}

func (c *converter) encode(value []byte) ([]byte, error) {
	switch c.From {
	case Protobuf:
		m, err := c.decode(value, c.Schema.message)
		if err != nil {
			return nil, err
		}
		return encoding.Marshal(m.Interface())
	case JSON:
		return c.encodeJSON(value, false)
	}
	c.text.reset(len(value))
	if err := c.walk(value, &c.text); err != nil {
		return nil, err
	}
	data, err := c.encodeJSON(c.text.result(), true)
	return data, withoutOffset(err)
}

// form is how a message is laid out in JSON.
type form uint8

const (
	asObject form = iota
	asField       // as its only field
	asChoice      // as the field that is set
	asText        // as a string
	asAny
)

const (
	timestampName = "google.protobuf.Timestamp"
	valueName     = "google.protobuf.Value"
	anyTypeKey    = "@type"
	anyValueKey   = "value" // holds what an Any has, unless that is laid out as an object
)

func formOf(md protoreflect.MessageDescriptor) form {
	switch name, _ := strings.CutPrefix(string(md.FullName()), "google.protobuf."); {
	case len(name) == len(md.FullName()):
	case name == "Any":
		return asAny
	case name == "Value":
		return asChoice
	case name == "Timestamp", name == "Duration", name == "FieldMask":
		return asText
	case name == "Struct", name == "ListValue", md.ParentFile().Path() == "google/protobuf/wrappers.proto":
		return asField
	}
	return asObject
}
