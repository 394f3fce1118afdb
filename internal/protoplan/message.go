// Package protoplan joins a Protobuf message's descriptor to the layout of its Go
// struct. It checks all that generated code relies on, and marks a message whose
// struct is not as expected for the official runtime.
package protoplan

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoimpl"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/plan"
)

// MaxDepth is the deepest nesting of messages that is ever encoded or decoded.
const MaxDepth = protowire.DefaultRecursionLimit

// maxFlatFields leaves out the messages whose encoding is seldom short.
const maxFlatFields = 16

// Message is the plan of a message type, or of a map's entry.
type Message struct {
	// Covered reports whether generated code knows the layout. If not, only
	// Struct is set, and that only for a pointer to a struct.
	Covered bool
	Struct  *plan.Type
	Desc    protoreflect.MessageDescriptor
	// Fields are in the order in which the official runtime writes them.
	Fields []*Field
	// Unknown is the offset of the []byte of unknown fields.
	Unknown uintptr
	// Extensions is the offset of the map of extensions, or 0.
	Extensions uintptr
	// HasText is set if it has strings or bytes of its own, and HasBoxedScalars if it
	// has pointers to scalars.
	HasText, HasBoxedScalars bool
	// HasBoxes is set if any of its fields has a Box.
	HasBoxes bool
	// Flat is set if it has few fields, and each is one optional scalar or text.
	Flat bool
	// BoxedLists are the lists whose slices lie behind a pointer.
	BoxedLists []*Field
	// Submessages are the fields whose values, elements or map values are messages.
	Submessages []*Field
	// Resetter is its generated Reset method.
	Resetter plan.Method[interface{ Reset() }]
	// Blanks has pointers to structs in which no field is set.
	Blanks sync.Pool

	Encoder, ShortEncoder, Measurer, ShortMeasurer, Decoder, SharingDecoder, ShortDecoder jit.Unit

	lowNumbers uint64           // a bit for each number below 64 that it declares
	highest    protowire.Number // that it declares
	table      unsafe.Pointer   // the first word of a proto.Message that holds the type
	nesting    atomic.Pointer[Nesting]
}

var messages plan.Cache[Message]

// shortcuts has covered messages by their table, which saves a call on the way to a
// plan. The first type to take a place keeps it, so that readers meet no writes.
var shortcuts [1024]atomic.Pointer[Message]

func shortcut(table unsafe.Pointer) *atomic.Pointer[Message] {
	return &shortcuts[uintptr(table)/32%uintptr(len(shortcuts))] // a table has at least 32 bytes
}

// Of returns the plan of m's type and m as a pointer, or nil if m is nil or not covered.
func Of(m proto.Message) (*Message, unsafe.Pointer) {
	words := (*plan.Interface)(unsafe.Pointer(&m)) // the layout of every interface
	if words.Data == nil {
		return nil, nil
	}
	place := shortcut(words.Type)
	taken := place.Load()
	if taken != nil && taken.table == words.Type {
		return taken, words.Data
	}
	message := ofType(reflect.TypeOf(m))
	if !message.Covered {
		return nil, nil
	}
	if taken == nil {
		place.CompareAndSwap(nil, message)
	}
	return message, words.Data
}

// At returns the struct at p as a message.
func (m *Message) At(p unsafe.Pointer) proto.Message { return m.Struct.PointerTo(p).(proto.Message) }

// ExtensionsAt returns the extensions of the struct at p, which must have that field.
func (m *Message) ExtensionsAt(p unsafe.Pointer) *protoimpl.ExtensionFields {
	return (*protoimpl.ExtensionFields)(unsafe.Add(p, m.Extensions))
}

// Declares reports whether a number belongs to a field or to an extension range.
func (m *Message) Declares(n protowire.Number) bool {
	if n < 64 {
		return m.lowNumbers>>n&1 != 0
	}
	return n <= m.highest && m.describes(n)
}

func (m *Message) describes(n protowire.Number) bool {
	return m.Desc.Fields().ByNumber(n) != nil || m.Desc.ExtensionRanges().Has(n)
}

// noteNumbers prepares the answers of Declares.
func (m *Message) noteNumbers() {
	for n := range protowire.Number(64) {
		if m.describes(n) {
			m.lowNumbers |= 1 << n
		}
	}
	for _, f := range m.Fields {
		m.highest = max(m.highest, f.Number)
	}
	if m.Desc.ExtensionRanges().Len() > 0 {
		m.highest = protowire.MaxValidNumber
	}
}

// IsBlank reports whether the struct at p is as Reset leaves it.
func (m *Message) IsBlank(p unsafe.Pointer) bool {
	const word = unsafe.Sizeof(uintptr(0))
	// The struct has pointers, so it is made of whole words. The first is its state.
	return !slices.ContainsFunc(unsafe.Slice((*uintptr)(p), m.Struct.Bytes/word)[1:], func(w uintptr) bool { return w != 0 })
}

func ofType(t reflect.Type) *Message {
	return messages.GetOrBuild(plan.Key{Type: plan.TypeWord(t)}, func() *Message {
		if !isMessage(t) {
			return &Message{}
		}
		m := &Message{Struct: plan.TypeOf(t.Elem())}
		if m.Covered = m.layOut(); !m.Covered {
			return &Message{Struct: m.Struct}
		}
		return m
	})
}

func isMessage(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct && t.Elem().Size() > 0 &&
		t.Implements(reflect.TypeFor[proto.Message]())
}

// layout is a struct's fields, sorted by what they are for.
type layout struct {
	*Message
	opaque   bool
	numbered map[protowire.Number]reflect.StructField
	oneofs   map[protoreflect.Name]reflect.StructField
	presence reflect.StructField
}

func (m *Message) layOut() bool {
	l := layout{Message: m, numbered: map[protowire.Number]reflect.StructField{}, oneofs: map[protoreflect.Name]reflect.StructField{}}
	m.Resetter, _ = plan.MethodOf[interface{ Reset() }](m.Struct)
	if !m.Resetter.Exists() || !l.readState() || !l.readFields() {
		return false
	}
	held := m.At(m.Struct.New())
	m.table = (*plan.Interface)(unsafe.Pointer(&held)).Type // the layout of every interface
	blank := held.ProtoReflect()
	m.Desc = blank.Descriptor()
	set, _ := m.Desc.(interface{ IsMessageSet() bool })
	if reflect.TypeOf(blank.Interface()) != reflect.PointerTo(m.Struct.Type) || set != nil && set.IsMessageSet() {
		return false
	}
	for i := range m.Desc.Fields().Len() {
		f, ok := l.field(m.Desc.Fields().Get(i))
		if !ok {
			return false
		}
		m.Fields = append(m.Fields, f)
		if f.Boxed && f.Shape == List {
			m.BoxedLists = append(m.BoxedLists, f)
		}
		if ValueMessage(f.Desc) != nil {
			m.Submessages = append(m.Submessages, f)
		}
		m.HasBoxes = m.HasBoxes || f.Box != nil
		m.HasText = m.HasText || f.IsText()
		m.HasBoxedScalars = m.HasBoxedScalars || f.Boxed && IsScalar(f.Kind)
	}
	m.noteNumbers()
	m.Flat = len(m.Fields) <= maxFlatFields && !slices.ContainsFunc(m.Fields, func(f *Field) bool {
		return f.Shape == List || f.IsMessage() || f.Required()
	})
	slices.SortFunc(m.Fields, func(a, b *Field) int {
		return cmp.Or(cmp.Compare(a.Oneof, b.Oneof), cmp.Compare(a.Number, b.Number))
	})
	return true
}

// readState checks that the struct comes from protoc-gen-go, in a known API.
func (l *layout) readState() bool {
	state := l.Struct.Field(0)
	api := state.Tag.Get("protogen")
	l.opaque = api == "opaque.v1"
	return state.Name == "state" && state.Type == reflect.TypeFor[protoimpl.MessageState]() &&
		(l.opaque || api == "" || api == "open.v1" || api == "hybrid.v1")
}

// readFields fails on a field whose purpose it does not know, such as the state of
// lazy decoding.
func (l *layout) readFields() bool {
	for i := 1; i < l.Struct.NumField(); i++ {
		f := l.Struct.Field(i)
		_, rest, _ := strings.Cut(f.Tag.Get("protobuf"), ",")
		digits, _, _ := strings.Cut(rest, ",")
		switch number, err := strconv.ParseInt(digits, 10, 32); {
		case err == nil:
			l.numbered[protowire.Number(number)] = f
		case f.Tag.Get("protobuf_oneof") != "" && f.Type.Kind() == reflect.Interface:
			l.oneofs[protoreflect.Name(f.Tag.Get("protobuf_oneof"))] = f
		case f.Name == "unknownFields" && f.Type == reflect.TypeFor[[]byte]():
			l.Unknown = f.Offset
		case f.Name == "extensionFields" && f.Type == reflect.TypeFor[protoimpl.ExtensionFields]():
			l.Extensions = f.Offset
		case f.Name == "XXX_presence" && f.Type.Kind() == reflect.Array && f.Type.Elem().Kind() == reflect.Uint32:
			l.presence = f
		case f.Name != "sizeCache" && f.Type.Size() > 0:
			return false
		}
	}
	return l.Unknown != 0
}

// probe returns a new struct in which the official runtime has set one field.
func (l *layout) probe(fd protoreflect.FieldDescriptor) unsafe.Pointer {
	p := l.Struct.New()
	m := l.At(p).ProtoReflect()
	m.Set(fd, m.NewField(fd))
	return p
}

const (
	maxInlineFields = 8
	// MaxInlined bounds the fields of other messages that one unit takes in.
	MaxInlined = 64
)

// Inliner decides which messages are emitted within another's unit.
type Inliner struct {
	open   []*Message
	fields int
}

// Enter notes that m's code is being emitted, until leave is called.
func (in *Inliner) Enter(m *Message) (leave func()) {
	in.open = append(in.open, m)
	return func() { in.open = in.open[:len(in.open)-1] }
}

// Admit reports whether m is to be emitted in line here.
func (in *Inliner) Admit(m *Message) bool {
	n := len(m.Fields)
	if n > maxInlineFields || in.fields+n+1 > MaxInlined || slices.Contains(in.open, m) {
		return false
	}
	in.fields += n + 1
	return true
}
