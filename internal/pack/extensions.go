package pack

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/plan"
)

// Extension converts between a Go type and the data of a MessagePack extension.
type Extension struct {
	Code   int8
	Type   reflect.Type
	Encode func(p unsafe.Pointer) ([]byte, error)
	Decode func(data []byte, p unsafe.Pointer) error
}

// Extensions is a set of extensions whose codes and types all differ.
type Extensions struct {
	types  *plan.TypeSet
	byType []Extension // in the order of types
	byCode map[int8]Extension
}

// NewExtensions returns the set of the given extensions.
func NewExtensions(list []Extension) (*Extensions, error) {
	x, byType := &Extensions{byCode: map[int8]Extension{}}, map[reflect.Type]Extension{}
	for _, e := range list {
		if err := e.conflict(x.byCode, byType); err != nil {
			return nil, err
		}
		x.byCode[e.Code], byType[e.Type] = e, e
	}
	x.types, x.byType = plan.Tabulate(byType)
	return x, nil
}

func (x *Extensions) typeSet() *plan.TypeSet {
	if x == nil {
		return nil
	}
	return x.types
}

func (x *Extensions) of(n *node) *Extension { return &x.byType[x.types.Index(n.Type.Type)] }

// conflict says why e cannot join the others.
func (e Extension) conflict(byCode map[int8]Extension, byType map[reflect.Type]Extension) error {
	switch {
	case e.Type == nil:
		return errors.New("msgpack: an extension was not made by Extend")
	case e.Code < 0:
		return fmt.Errorf("msgpack: extension code %d of %v is reserved", e.Code, e.Type)
	case e.Type.Kind() == reflect.Pointer || e.Type.Kind() == reflect.Interface:
		return fmt.Errorf("msgpack: extension type %v is a pointer or an interface", e.Type)
	case byCode[e.Code].Type != nil:
		return fmt.Errorf("msgpack: %v and %v both have extension code %d", byCode[e.Code].Type, e.Type, e.Code)
	case byType[e.Type].Type != nil:
		return fmt.Errorf("msgpack: %v has two extensions", e.Type)
	}
	return nil
}

// RawExtension is a MessagePack extension whose code has no Go type.
type RawExtension struct {
	Code int8
	Data []byte
}

// MarshalMsgpack returns the extension with its header.
func (x RawExtension) MarshalMsgpack() ([]byte, error) {
	h := head{class: classExtension, extension: x.Code, bits: uint64(len(x.Data))}
	if err := h.checkLength(); err != nil {
		return nil, err
	}
	return append(msgpack{}.appendHead(make([]byte, 0, headRoom+len(x.Data)), key{}, h), x.Data...), nil
}

// UnmarshalMsgpack sets x to a copy of the extension in data.
func (x *RawExtension) UnmarshalMsgpack(data []byte) error {
	r := reader{format: MessagePack, data: data}
	it, err := r.peek()
	if err == nil && it.class != classExtension {
		err = it.mismatch(reflect.TypeOf(*x))
	}
	if err != nil {
		return err.(*DecodeError).Err // the caller knows the place
	}
	*x = RawExtension{it.extension, alloc.Append(nil, it.content(r.data))}
	return nil
}
