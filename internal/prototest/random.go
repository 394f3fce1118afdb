// Package prototest holds the Protobuf schemas that tests use, and makes random and
// damaged messages of them.
package prototest

//go:generate protoc --go_out=. --go_opt=paths=source_relative edition.proto opaque.proto three.proto two.proto

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// Source makes messages and inputs.
type Source struct {
	*rand.Rand
	// Faulty lets a message have invalid strings and lack required fields.
	Faulty bool

	values int // how many more the current message may get
}

// NewSource returns the source for a seed.
func NewSource(seed uint64) *Source { return &Source{Rand: rand.New(rand.NewPCG(seed, 6))} }

func (s *Source) oneIn(n int) bool { return s.IntN(n) == 0 }

// Message returns a random message of the same type as like.
func (s *Source) Message(like proto.Message) proto.Message {
	m := like.ProtoReflect().New()
	s.values = 4 << s.IntN(8)
	s.fill(m)
	return m.Interface()
}

func (s *Source) fill(m protoreflect.Message) {
	md, sparseness := m.Descriptor(), 1+s.IntN(6)
	for _, i := range s.Perm(md.Fields().Len()) {
		fd := md.Fields().Get(i)
		if fd.Cardinality() == protoreflect.Required && (!s.Faulty || !s.oneIn(8)) || s.values > 0 && s.oneIn(sparseness) {
			s.set(m, fd)
		}
	}
	for number := protowire.Number(100); md.ExtensionRanges().Has(number); number++ {
		extension, err := protoregistry.GlobalTypes.FindExtensionByNumber(md.FullName(), number)
		if err != nil {
			break
		}
		if s.oneIn(8) {
			s.set(m, extension.TypeDescriptor())
		}
	}
	for s.oneIn(10) {
		m.SetUnknown(s.appendField(m.GetUnknown(), protowire.Number(5000+s.IntN(3))))
	}
}

func (s *Source) set(m protoreflect.Message, fd protoreflect.FieldDescriptor) {
	count := 1 + s.IntN(4)
	if s.oneIn(20) {
		count = s.IntN(400)
	}
	switch {
	case fd.IsMap():
		entries := m.Mutable(fd).Map()
		for range min(count, 40) {
			entries.Set(s.value(fd.MapKey(), nil).MapKey(), s.value(fd.MapValue(), entries.NewValue))
		}
	case fd.IsList():
		list := m.Mutable(fd).List()
		for range count {
			list.Append(s.value(fd, list.NewElement))
		}
	default:
		m.Set(fd, s.value(fd, func() protoreflect.Value { return m.NewField(fd) }))
	}
}

// word returns an integer of a random number of bits, or its complement.
func (s *Source) word() uint64 {
	w := s.Uint64() >> s.IntN(65)
	if s.oneIn(5) {
		return ^w
	}
	return w
}

func (s *Source) text() string {
	size := s.IntN(40)
	if s.oneIn(8) {
		size = s.IntN(1 << s.IntN(14))
	}
	text := make([]byte, size)
	for i := range text {
		text[i] = byte(s.IntN(0x80))
	}
	var odd string
	if s.Faulty && s.oneIn(40) {
		odd = []string{"\xff", "\xc3", "\xed\xa0\x80", "\xf0\x9f\x98"}[s.IntN(4)]
	} else if s.oneIn(4) {
		odd = strings.Repeat([]string{"é", "語", "😀"}[s.IntN(3)], 1+s.IntN(3))
	}
	return string(slices.Insert(text, s.IntN(size+1), []byte(odd)...))
}

func (s *Source) value(fd protoreflect.FieldDescriptor, blank func() protoreflect.Value) protoreflect.Value {
	s.values--
	if fd.Message() != nil {
		v := blank()
		s.fill(v.Message())
		return v
	}
	switch w := s.word(); fd.Kind() {
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(w&1 == 0)
	case protoreflect.EnumKind:
		return protoreflect.ValueOf(protoreflect.EnumNumber(w))
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOf(int32(w))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(uint32(w))
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return protoreflect.ValueOf(int64(w))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(w)
	case protoreflect.FloatKind:
		return protoreflect.ValueOf(math.Float32frombits(uint32(w)))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(math.Float64frombits(w))
	case protoreflect.StringKind:
		return protoreflect.ValueOf(s.text())
	}
	return protoreflect.ValueOf([]byte(s.text()))
}

// appendField appends a field of any wire type.
func (s *Source) appendField(b []byte, number protowire.Number) []byte {
	wire := []protowire.Type{protowire.VarintType, protowire.Fixed32Type, protowire.Fixed64Type, protowire.BytesType, protowire.StartGroupType}[s.IntN(5)]
	b = protowire.AppendTag(b, number, wire)
	switch wire {
	case protowire.VarintType:
		return protowire.AppendVarint(b, s.word())
	case protowire.Fixed32Type:
		return protowire.AppendFixed32(b, s.Uint32())
	case protowire.Fixed64Type:
		return protowire.AppendFixed64(b, s.Uint64())
	case protowire.BytesType:
		return protowire.AppendString(b, s.text())
	}
	return protowire.AppendTag(s.appendField(b, protowire.Number(1+s.IntN(3))), number, protowire.EndGroupType)
}

// Rework returns data, which encodes a message, as another writer might have put it:
// with fields moved, repeated, left out and added, and with padded varints.
func (s *Source) Rework(md protoreflect.MessageDescriptor, data []byte) []byte {
	var fields [][]byte
	for len(data) > 0 {
		number, wire, tagSize := protowire.ConsumeTag(data)
		n := protowire.ConsumeFieldValue(number, wire, data[tagSize:])
		value := data[tagSize : tagSize+n]
		data = data[tagSize+n:]
		field := s.appendVarint(nil, protowire.EncodeTag(number, wire))
		switch wire {
		case protowire.BytesType:
			value, _ = protowire.ConsumeBytes(value)
			if fd := md.Fields().ByNumber(number); fd != nil && fd.Kind() == protoreflect.MessageKind {
				value = s.Rework(fd.Message(), value)
			}
			field = append(s.appendVarint(field, uint64(len(value))), value...)
		case protowire.VarintType:
			v, _ := protowire.ConsumeVarint(value)
			field = s.appendVarint(field, v)
		default:
			field = append(field, value...)
		}
		switch s.IntN(40) {
		case 0:
		case 1, 2:
			fields = append(fields, field, field)
		case 3:
			fields = append(fields, field, s.appendField(nil, number))
		default:
			fields = append(fields, field)
		}
	}
	if s.oneIn(3) {
		s.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	}
	return slices.Concat(fields...)
}

func (s *Source) appendVarint(b []byte, v uint64) []byte {
	start := len(b)
	b = protowire.AppendVarint(b, v)
	for size := 1 + s.IntN(10); len(b)-start < size && (size > 9 || s.oneIn(4)); {
		b[len(b)-1] |= 0x80
		b = append(b, 0)
	}
	return b
}

// Damage returns a copy of data that is cut short or has a byte changed, added or removed.
func (s *Source) Damage(data []byte) []byte {
	data = append(slices.Clone(data), 0)
	at := s.IntN(len(data))
	switch s.IntN(5) {
	case 0:
		return data[:at]
	case 1:
		data[at] ^= 1 << s.IntN(8)
	case 2:
		data[at] = byte(s.Uint32())
	case 3:
		data = slices.Insert(data, at, byte(s.Uint32()))
	default:
		data = slices.Delete(data, at, at+1)
	}
	return data[:max(len(data)-1, 0)]
}
