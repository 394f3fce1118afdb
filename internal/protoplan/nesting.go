package protoplan

import (
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Nesting says what the schema lets a message type hold, at any depth.
type Nesting struct {
	// Extensible is set if it, or a type within it, has an extension range.
	Extensible bool
	// Recursive is set if it, or a type within it, can contain itself.
	Recursive bool
	// Required is set if it, or a type within it, has a required field.
	Required bool
	// Fields are its own fields whose values are messages.
	Fields []protoreflect.FieldDescriptor
}

// Unbounded reports whether the schema sets no bound to the depth of a message.
func (n *Nesting) Unbounded() bool { return n.Extensible || n.Recursive }

// MayBeIncomplete reports whether a message can lack a required field, if only in an extension.
func (n *Nesting) MayBeIncomplete() bool { return n.Extensible || n.Required }

// maxNestings bounds the cache, since a program may make descriptors without end.
const maxNestings = 1 << 14

var (
	nestings     sync.Map // of *Nesting by descriptor
	nestingsMade atomic.Int64
)

// NestingOf returns the nesting of a message type.
func NestingOf(md protoreflect.MessageDescriptor) *Nesting {
	if n, ok := nestings.Load(md); ok {
		return n.(*Nesting)
	}
	n := new(Nesting)
	n.explore(md, map[protoreflect.MessageDescriptor]bool{})
	for i := range md.Fields().Len() {
		if fd := md.Fields().Get(i); ValueMessage(fd) != nil {
			n.Fields = append(n.Fields, fd)
		}
	}
	if nestingsMade.Add(1)%maxNestings == 0 {
		nestings.Clear()
	}
	nestings.Store(md, n)
	return n
}

// Nesting is like [NestingOf] for a covered message, and quicker.
func (m *Message) Nesting() *Nesting {
	n := m.nesting.Load()
	if n == nil {
		n = NestingOf(m.Desc)
		m.nesting.Store(n)
	}
	return n
}

// explore visits each type once. open has all that were met, with true for those around md.
func (n *Nesting) explore(md protoreflect.MessageDescriptor, open map[protoreflect.MessageDescriptor]bool) {
	if around, met := open[md]; met {
		n.Recursive = n.Recursive || around
		return
	}
	n.Extensible = n.Extensible || md.ExtensionRanges().Len() > 0
	n.Required = n.Required || md.RequiredNumbers().Len() > 0
	open[md] = true
	for i := range md.Fields().Len() {
		if inner := ValueMessage(md.Fields().Get(i)); inner != nil {
			n.explore(inner, open)
		}
	}
	open[md] = false
}

// ValueMessage returns the type of a field's value, elements or map values, or nil if
// they are not messages.
func ValueMessage(fd protoreflect.FieldDescriptor) protoreflect.MessageDescriptor {
	if fd.IsMap() {
		return fd.MapValue().Message()
	}
	return fd.Message()
}
