package protoenc

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoimpl"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/protoplan"
)

func depthError(fd protoreflect.FieldDescriptor) error {
	return fmt.Errorf("proto: %s: %w, or holds itself: the limit is %d", fd.FullName(), limit.ErrTooDeep, protoplan.MaxDepth)
}

// CheckDepth must pass before the official runtime sees m, since that follows a cycle
// until the stack overflows.
func CheckDepth(m proto.Message) error {
	if message, p := protoplan.Of(m); message != nil && jit.Enabled() {
		if !message.Nesting().Unbounded() {
			return nil
		} else if _, err := measure(message, p); err != errDeclined {
			return err
		}
	}
	return checkByReflection(m)
}

func checkByReflection(m proto.Message) error {
	if m == nil {
		return nil
	}
	return checkMessage(m.ProtoReflect(), 0)
}

// checkMessage checks m, which has a number of messages around it.
func checkMessage(m protoreflect.Message, around int) error {
	message, p := protoplan.Of(m.Interface())
	if message == nil {
		return checkByDescriptor(m, around)
	}
	if !message.Nesting().Unbounded() {
		return nil
	}
	for _, f := range message.Submessages {
		if f.MayBeSet(p) && m.Has(f.Desc) && mayNest(f.Desc) {
			if err := checkField(f.Desc, m.Get(f.Desc), around+1); err != nil {
				return err
			}
		}
	}
	if message.Extensions == 0 {
		return nil
	}
	return checkExtensions(*message.ExtensionsAt(p), around+1)
}

func checkExtensions(extensions protoimpl.ExtensionFields, around int) error {
	for _, x := range extensions {
		if x.IsSet() && mayNest(x.Type().TypeDescriptor()) {
			if err := checkField(x.Type().TypeDescriptor(), x.Value(), around); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkByDescriptor is like checkMessage for a message of any layout.
func checkByDescriptor(m protoreflect.Message, around int) (err error) {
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
