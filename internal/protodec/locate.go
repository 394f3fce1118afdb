package protodec

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/protoplan"
)

// shownFields bounds the path in an error.
const shownFields = 16

// Error is a fault at one place of the input.
type Error struct {
	// Offset is that of the tag of the faulty field, or the end of an open group.
	Offset int
	// Field is the path to it: the message's name, then field names or numbers. A
	// long path leaves out its middle.
	Field string
	// Err says what is wrong.
	Err error
}

func (e *Error) Error() string {
	return fmt.Sprintf("proto: %s at offset %d: %v", e.Field, e.Offset, e.Err)
}

// Unwrap returns Err and [proto.Error], which all the official runtime's errors match.
func (e *Error) Unwrap() []error { return []error{e.Err, proto.Error} }

var (
	errUTF8      = errors.New("string is not valid UTF-8")
	errNumber    = errors.New("field number is too large")
	errOpenGroup = errors.New("group is not closed")
	errStrayEnd  = errors.New("end of a group that is not open")
)

// locator finds the first fault in an input, since neither generated code nor the
// official runtime names a place.
type locator struct {
	data     []byte
	maxDepth int
	// The fields that end before the offset sound are known to have no fault.
	sound int
	// depth counts the fields that are open.
	depth int
	// unknownGroups counts the unknown groups among those, for which the official runtime has a limit of its own.
	unknownGroups int
	// path has the fields around the fault, from the innermost.
	path []string
	// skim leaves out what cannot add a level: text, packed lists and unknown groups.
	skim bool
}

// checkDepth must pass before the official runtime decodes data into m, since that
// starts its count of levels again within an extension. Broken framing fails too: what
// lies behind it has not been measured.
func checkDepth(data []byte, m proto.Message, maxDepth int) error {
	if len(data) < maxDepth { // each level after the first takes a tag
		return nil
	}
	md := m.ProtoReflect().Descriptor()
	if !protoplan.NestingOf(md).Extensible {
		return nil
	}
	l := locator{data: data, maxDepth: maxDepth, skim: true}
	_, err := l.message(md, 0, len(data), 0)
	return err
}

// locate returns the place of the fault, or verdict if the input is well formed.
func locate(data []byte, sound int, md protoreflect.MessageDescriptor, maxDepth int, verdict error) error {
	l := locator{data: data, maxDepth: maxDepth, sound: sound}
	at, err := l.message(md, 0, len(data), 0)
	if err == nil {
		return verdict
	}
	l.path = append(l.path, string(md.FullName()))
	slices.Reverse(l.path)
	if len(l.path) > shownFields {
		l.path = append(append(l.path[:shownFields/2:shownFields/2], "(more)"), l.path[len(l.path)-shownFields/2:]...)
	}
	return &Error{at, strings.Join(l.path, "."), err}
}

// wireError returns the reason for one of protowire's negative lengths.
func wireError(n int) error {
	err := protowire.ParseError(n)
	if errors.Is(err, proto.Error) { // drop its prefix, whose space is not always ASCII
		return errors.New(strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")))
	}
	return err
}

// message returns the end of a message or group, or the offset of its fault. md is
// nil within an unknown group.
func (l *locator) message(md protoreflect.MessageDescriptor, at, end int, group protowire.Number) (int, error) {
	for at < end {
		number, wire, n := protowire.ConsumeTag(l.data[at:end])
		switch {
		case n < 0:
			return at, wireError(n)
		case number > protowire.MaxValidNumber && md != nil:
			return at, errNumber
		case wire == protowire.EndGroupType && number == group:
			return at + n, nil
		case wire == protowire.EndGroupType:
			return at, errStrayEnd
		case at < l.sound && wire != protowire.StartGroupType: // to find the end of a group is to read it
			if size := protowire.ConsumeFieldValue(number, wire, l.data[at+n:end]); size >= 0 && at+n+size < l.sound {
				at += n + size
				continue
			}
		}
		fd := fieldOf(md, number)
		l.depth++
		var err error
		if at, err = l.value(fd, number, wire, at, at+n, end); err != nil {
			l.noteField(fd, number)
			return at, err
		}
		l.depth--
	}
	if group != 0 {
		return at, errOpenGroup
	}
	return at, nil
}

func (l *locator) noteField(fd protoreflect.FieldDescriptor, number protowire.Number) {
	if l.path == nil {
		l.path = make([]string, 0, l.depth+1)
	}
	if fd != nil {
		l.path = append(l.path, string(fd.Name()))
	} else {
		l.path = append(l.path, strconv.Itoa(int(number)))
	}
}

func fieldOf(md protoreflect.MessageDescriptor, number protowire.Number) protoreflect.FieldDescriptor {
	if md == nil {
		return nil
	}
	fd := md.Fields().ByNumber(number)
	if fd == nil && md.ExtensionRanges().Has(number) {
		if extension, err := protoregistry.GlobalTypes.FindExtensionByNumber(md.FullName(), number); err == nil {
			return extension.TypeDescriptor()
		}
	}
	return fd
}

// value is like message for the value at start, of the field whose tag is at tag.
func (l *locator) value(fd protoreflect.FieldDescriptor, number protowire.Number, wire protowire.Type, tag, start, end int) (int, error) {
	var inner protoreflect.MessageDescriptor
	if fd != nil && wire == protoplan.WireType(fd.Kind()) {
		inner = fd.Message()
	}
	// The official runtime counts a level for a map before it looks at the wire type.
	if l.depth >= l.maxDepth && (inner != nil || fd != nil && fd.IsMap()) {
		return tag, tooDeep(l.maxDepth)
	}
	if wire == protowire.StartGroupType && inner != nil {
		return l.message(inner, start, end, number)
	} else if wire == protowire.StartGroupType && !l.skim {
		return l.unknownGroup(number, tag, start, end)
	}
	n := protowire.ConsumeFieldValue(number, wire, l.data[start:end])
	if n < 0 {
		return tag, wireError(n)
	}
	end = start + n
	if wire != protowire.BytesType || fd == nil {
		return end, nil
	}
	content, _ := protowire.ConsumeBytes(l.data[start:end])
	switch {
	case inner != nil:
		return l.message(inner, end-len(content), end, 0)
	case l.skim:
	case protoplan.ChecksUTF8(fd) && !utf8.Valid(content):
		return tag, errUTF8
	case fd.IsList() && protoplan.IsScalar(fd.Kind()):
		for ; len(content) > 0; content = content[n:] {
			if n = protowire.ConsumeFieldValue(number, protoplan.WireType(fd.Kind()), content); n < 0 {
				return tag, wireError(n)
			}
		}
	}
	return end, nil
}

func (l *locator) unknownGroup(number protowire.Number, tag, start, end int) (int, error) {
	if l.unknownGroups > protowire.DefaultRecursionLimit {
		return tag, tooDeep(protowire.DefaultRecursionLimit)
	}
	l.unknownGroups++
	at, err := l.message(nil, start, end, number)
	l.unknownGroups--
	return at, err
}

func tooDeep(maxDepth int) error {
	return fmt.Errorf("%w: the limit is %d", limit.ErrTooDeep, maxDepth)
}
