package protoenc

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/protoplan"
)

// Size returns the length of the encoding of m, or 0 if m is too deep to have one.
func Size(m proto.Message) int {
	if checkDepth(m, 0) != nil {
		return 0
	}
	return proto.Size(m)
}

func depthError(fd protoreflect.FieldDescriptor) error {
	return fmt.Errorf("proto: %s: %w, or holds itself: the limit is %d", fd.FullName(), limit.ErrTooDeep, protoplan.MaxDepth)
}

// checkDepth must pass before the official runtime sees m, since that follows a cycle
// until the stack overflows. around counts the messages around m.
func checkDepth(m proto.Message, around int) error {
	if m == nil {
		return nil
	}
	return checkMessage(m.ProtoReflect(), around)
}

func checkMessage(m protoreflect.Message, around int) (err error) {
	md := m.Descriptor()
	nesting := protoplan.NestingOf(md)
	switch {
	case !nesting.Unbounded():
		return nil
	case md.ExtensionRanges().Len() > 0:
		return checkSetFields(m, around+1)
	}
	for _, fd := range nesting.Fields {
		if err == nil && m.Has(fd) && mayNest(fd) {
			err = checkField(fd, m.Get(fd), around+1)
		}
	}
	return err
}

// checkSetFields is slower than asking for fields by name, but finds extensions.
func checkSetFields(m protoreflect.Message, around int) (err error) {
	m.Range(func(fd protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		if mayNest(fd) {
			err = checkField(fd, v, around)
		}
		return err == nil
	})
	return err
}

func mayNest(fd protoreflect.FieldDescriptor) bool {
	md := protoplan.ValueMessage(fd)
	return md != nil && protoplan.NestingOf(md).Unbounded()
}

// checkField checks the messages of a field that is set.
func checkField(fd protoreflect.FieldDescriptor, v protoreflect.Value, around int) (err error) {
	switch {
	case around >= protoplan.MaxDepth:
		return depthError(fd)
	case fd.IsMap():
		return checkMap(v.Map(), around)
	case fd.IsList():
		for i, list := 0, v.List(); i < list.Len() && err == nil; i++ {
			err = checkMessage(list.Get(i).Message(), around)
		}
		return err
	}
	return checkMessage(v.Message(), around)
}

func checkMap(entries protoreflect.Map, around int) (err error) {
	entries.Range(func(_ protoreflect.MapKey, v protoreflect.Value) bool {
		err = checkMessage(v.Message(), around)
		return err == nil
	})
	return err
}
