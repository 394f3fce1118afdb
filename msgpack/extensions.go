package msgpack

import (
	"reflect"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/pack"
)

// Marshaler is implemented by types that encode themselves.
type Marshaler interface {
	// MarshalMsgpack returns exactly one value.
	MarshalMsgpack() ([]byte, error)
}

// Unmarshaler is implemented by types that decode themselves.
type Unmarshaler interface {
	// UnmarshalMsgpack is given exactly one value. A nil on the wire zeroes the target without a call.
	UnmarshalMsgpack(value []byte) error
}

// The engine looks for these twins, since it cannot import this package.
var (
	_ pack.MsgpackMarshaler   = Marshaler(nil)
	_ pack.MsgpackUnmarshaler = Unmarshaler(nil)
)

// RawMessage is one encoded value, for decoding later or passing on. An empty one
// stands for nil.
type RawMessage []byte

// MarshalMsgpack returns m.
func (m RawMessage) MarshalMsgpack() ([]byte, error) {
	if len(m) == 0 {
		return Marshal(nil)
	}
	return m, nil
}

// UnmarshalMsgpack sets *m to a copy of value.
func (m *RawMessage) UnmarshalMsgpack(value []byte) error {
	*m = alloc.Append(nil, value)
	return nil
}

// RawExtension is an extension as it is on the wire: a Code (int8) and its Data ([]byte).
// It is what an any gets for a code that has no Go type.
type RawExtension = pack.RawExtension

// Extension ties a Go type to an extension code.
type Extension struct{ extension pack.Extension }

// Extend returns the extension that writes a T under a code from 0 to 127. T must not
// be a pointer or an interface; pointers to it are followed as usual.
func Extend[T any](code int8, encode func(T) ([]byte, error), decode func(data []byte) (T, error)) Extension {
	// The engine calls these only with the address of a value of Type.
	return Extension{pack.Extension{
		Code: code, Type: reflect.TypeFor[T](),
		Encode: func(p unsafe.Pointer) ([]byte, error) { return encode(*(*T)(p)) },
		Decode: func(data []byte, p unsafe.Pointer) error {
			v, err := decode(data)
			if err == nil {
				*(*T)(p) = v
			}
			return err
		},
	}}
}

// Extensions is a set of extensions for a [Config]. It never changes.
type Extensions pack.Extensions

// NewExtensions returns the set of the given extensions. It is an error if two have
// the same code or type.
func NewExtensions(extensions ...Extension) (*Extensions, error) {
	list := make([]pack.Extension, len(extensions))
	for i, e := range extensions {
		list[i] = e.extension
	}
	set, err := pack.NewExtensions(list)
	return (*Extensions)(set), err
}
