package protoplan

import (
	"math/bits"
	"reflect"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/plan"
)

// Shape says how many values a field has, and when it counts as set.
type Shape uint8

const (
	// Implicit is one value, which is not written if it is zero.
	Implicit Shape = iota
	// Explicit is one value, which is set if its presence bit is and its pointer
	// is not nil, as far as it has them.
	Explicit
	// Member is one value in a wrapper, which the interface of a oneof holds.
	Member
	// List is a slice of values.
	List
	// Map is a Go map.
	Map
)

// Field is the plan of one field.
type Field struct {
	Desc   protoreflect.FieldDescriptor
	Number protowire.Number
	Kind   protoreflect.Kind
	Shape  Shape
	Offset uintptr
	// Type is that of one value, or of the map.
	Type *plan.Type
	// Boxed is set if the struct has a pointer to the scalar, string or slice.
	Boxed bool
	// Box is what that pointer points to, or a member's wrapper.
	Box *plan.Type
	// ChecksUTF8 is set for a string that must be valid.
	ChecksUTF8 bool

	// PresenceMask, unless zero, selects a bit of the byte at PresenceOffset.
	PresenceMask   uint8
	PresenceOffset uintptr

	// Oneof counts from 1 for a member, and Table is the first word of an
	// interface that holds its wrapper.
	Oneof int
	Table unsafe.Pointer

	// Key and Value belong to a map. Their offsets are 0.
	Key, Value *Field
}

// kinds has the Go kind and the wire type of each Protobuf kind.
var kinds = [...]struct {
	stored reflect.Kind
	wire   protowire.Type
}{
	protoreflect.BoolKind:     {reflect.Bool, protowire.VarintType},
	protoreflect.EnumKind:     {reflect.Int32, protowire.VarintType},
	protoreflect.Int32Kind:    {reflect.Int32, protowire.VarintType},
	protoreflect.Sint32Kind:   {reflect.Int32, protowire.VarintType},
	protoreflect.Uint32Kind:   {reflect.Uint32, protowire.VarintType},
	protoreflect.Int64Kind:    {reflect.Int64, protowire.VarintType},
	protoreflect.Sint64Kind:   {reflect.Int64, protowire.VarintType},
	protoreflect.Uint64Kind:   {reflect.Uint64, protowire.VarintType},
	protoreflect.Sfixed32Kind: {reflect.Int32, protowire.Fixed32Type},
	protoreflect.Fixed32Kind:  {reflect.Uint32, protowire.Fixed32Type},
	protoreflect.FloatKind:    {reflect.Float32, protowire.Fixed32Type},
	protoreflect.Sfixed64Kind: {reflect.Int64, protowire.Fixed64Type},
	protoreflect.Fixed64Kind:  {reflect.Uint64, protowire.Fixed64Type},
	protoreflect.DoubleKind:   {reflect.Float64, protowire.Fixed64Type},
	protoreflect.StringKind:   {reflect.String, protowire.BytesType},
	protoreflect.BytesKind:    {reflect.Slice, protowire.BytesType},
	protoreflect.MessageKind:  {reflect.Pointer, protowire.BytesType},
	protoreflect.GroupKind:    {reflect.Pointer, protowire.StartGroupType},
}

// Kinds bounds the numbers of the Protobuf kinds.
const Kinds = len(kinds)

// WireType returns how one value of the kind is written.
func WireType(k protoreflect.Kind) protowire.Type { return kinds[k].wire }

// IsScalar reports whether k is a number, an enum or a bool: a kind that can be packed.
func IsScalar(k protoreflect.Kind) bool { return ScalarSize(k) > 0 }

// ScalarSize returns the bytes of a scalar in memory, and 0 for other kinds.
func ScalarSize(k protoreflect.Kind) int {
	switch kinds[k].stored {
	case reflect.Bool:
		return 1
	case reflect.Int32, reflect.Uint32, reflect.Float32:
		return 4
	case reflect.Int64, reflect.Uint64, reflect.Float64:
		return 8
	}
	return 0
}

// ChecksUTF8 reports whether the field holds strings that must be valid UTF-8.
func ChecksUTF8(fd protoreflect.FieldDescriptor) bool {
	if fd.Kind() != protoreflect.StringKind {
		return false
	}
	if feature, ok := fd.(interface{ EnforceUTF8() bool }); ok && fd.Syntax() == protoreflect.Editions {
		return feature.EnforceUTF8()
	}
	return fd.Syntax() == protoreflect.Proto3
}

// IsText reports whether the field's values are strings or bytes.
func (f *Field) IsText() bool {
	return f.Kind == protoreflect.StringKind || f.Kind == protoreflect.BytesKind
}

// IsMessage reports whether the field's values are messages, as groups or not.
func (f *Field) IsMessage() bool { return kinds[f.Kind].stored == reflect.Pointer }

// Required reports whether a message is incomplete without the field.
func (f *Field) Required() bool { return f.Desc.Cardinality() == protoreflect.Required }

// HasPointer reports whether the field's first word is nil while it is not set.
func (f *Field) HasPointer() bool {
	return f.Boxed || f.IsMessage() || f.Kind == protoreflect.BytesKind && f.PresenceMask == 0
}

// MayBeSet reports whether a field of messages, in the struct at p, has a first word. If not, it is not set.
func (f *Field) MayBeSet(p unsafe.Pointer) bool {
	return *(*unsafe.Pointer)(unsafe.Add(p, f.Offset)) != nil // a pointer, slice, map or interface starts with a pointer
}

// Message returns the plan of the field's messages.
func (f *Field) Message() *Message { return ofType(f.Type.Type) }

// Tag returns the field's tag for a wire type, as it is written.
func (f *Field) Tag(wire protowire.Type) string {
	return string(protowire.AppendTag(nil, f.Number, wire))
}

// At returns a copy of the field that lies at another offset.
func (f Field) At(offset uintptr) *Field {
	f.Offset = offset
	return &f
}

// newField returns a field whose values have type t, if that suits their kind.
func newField(fd protoreflect.FieldDescriptor, shape Shape, t reflect.Type) (*Field, bool) {
	f := &Field{Desc: fd, Number: fd.Number(), Kind: fd.Kind(), Shape: shape, Type: plan.TypeOf(t), ChecksUTF8: ChecksUTF8(fd)}
	switch {
	case shape == Map:
		return f, t.Kind() == reflect.Map
	case f.IsMessage():
		return f, isMessage(t)
	case f.Kind == protoreflect.BytesKind:
		return f, t == reflect.TypeFor[[]byte]()
	}
	return f, t.Kind() == kinds[f.Kind].stored
}

func (l *layout) field(fd protoreflect.FieldDescriptor) (f *Field, ok bool) {
	if oneof := fd.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
		return l.member(fd, oneof)
	}
	stored, ok := l.numbered[fd.Number()]
	if !ok {
		return nil, false
	}
	t := stored.Type
	var box *plan.Type
	if t.Kind() == reflect.Pointer && !isMessage(t) {
		t = t.Elem()
		box = plan.TypeOf(t)
	}
	switch {
	case fd.IsMap():
		f, ok = mapField(fd, stored.Type)
	case fd.IsList():
		if t.Kind() != reflect.Slice || (box != nil) != (l.opaque && fd.Message() != nil) {
			return nil, false
		}
		f, ok = newField(fd, List, t.Elem())
	case fd.HasPresence():
		f, ok = newField(fd, Explicit, t)
		if ok && l.opaque && !f.IsMessage() {
			ok = l.findPresence(f)
		}
		ok = ok && (box != nil) == (f.Kind == protoreflect.StringKind || IsScalar(f.Kind) && !l.opaque)
	default:
		f, ok = newField(fd, Implicit, stored.Type)
	}
	f.Offset, f.Box, f.Boxed = stored.Offset, box, box != nil
	return f, ok
}

func mapField(fd protoreflect.FieldDescriptor, t reflect.Type) (*Field, bool) {
	f, ok := newField(fd, Map, t)
	if !ok {
		return f, false
	}
	var keyOK, valueOK bool
	f.Key, keyOK = newField(fd.MapKey(), Explicit, t.Key())
	f.Value, valueOK = newField(fd.MapValue(), Explicit, t.Elem())
	return f, keyOK && valueOK && f.Kind == protoreflect.MessageKind && f.Value.Kind != protoreflect.GroupKind
}

// member learns the wrapper of a member from what the official runtime stores.
func (l *layout) member(fd protoreflect.FieldDescriptor, oneof protoreflect.OneofDescriptor) (*Field, bool) {
	stored, ok := l.oneofs[oneof.Name()]
	if !ok {
		return nil, false
	}
	held := unsafe.Add(l.probe(fd), stored.Offset) // a field of the new struct
	wrapper := reflect.NewAt(stored.Type, held).Elem().Elem()
	if wrapper.Kind() != reflect.Pointer || wrapper.Type().Elem().Kind() != reflect.Struct || wrapper.Type().Elem().NumField() != 1 {
		return nil, false
	}
	box := plan.TypeOf(wrapper.Type().Elem())
	f, ok := newField(fd, Member, box.Field(0).Type)
	f.Offset, f.Box, f.Oneof, f.Table = stored.Offset, box, oneof.Index()+1, (*plan.Interface)(held).Type
	return f, ok
}

// findPresence learns a field's presence bit from the one that the official runtime sets.
func (l *layout) findPresence(f *Field) bool {
	if l.presence.Type == nil {
		return false
	}
	count := 0
	// The bytes are those of an array in the new struct.
	for i, b := range unsafe.Slice((*byte)(unsafe.Add(l.probe(f.Desc), l.presence.Offset)), l.presence.Type.Size()) {
		if b != 0 {
			f.PresenceOffset, f.PresenceMask = l.presence.Offset+uintptr(i), b
			count += bits.OnesCount8(b)
		}
	}
	return count == 1
}
