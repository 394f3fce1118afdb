package protoenc

import (
	"fmt"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/protoplan"
)

// locate adds the place to an error of the official runtime about a string.
func locate(m proto.Message, verdict error) error {
	if fd := invalidString(m.ProtoReflect()); fd != nil {
		return fmt.Errorf("%w, in %s", verdict, fd.FullName())
	}
	return verdict
}

// invalidString returns a field within m whose string may not be written, or nil.
func invalidString(m protoreflect.Message) (found protoreflect.FieldDescriptor) {
	check := func(fd protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		if fd.Message() != nil {
			found = invalidString(v.Message())
		} else if protoplan.ChecksUTF8(fd) && !utf8.ValidString(v.String()) {
			found = fd
		}
		return found == nil
	}
	m.Range(func(fd protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		switch {
		case fd.IsMap():
			v.Map().Range(func(key protoreflect.MapKey, v protoreflect.Value) bool {
				return check(fd.MapKey(), key.Value()) && check(fd.MapValue(), v)
			})
		case fd.IsList():
			for i := 0; i < v.List().Len() && found == nil; i++ {
				check(fd, v.List().Get(i))
			}
		default:
			check(fd, v)
		}
		return found == nil
	})
	return found
}
