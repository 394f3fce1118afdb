package json

import (
	"reflect"
	"unsafe"

	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/plan"
)

// Func is an encode or decode function for one type. It takes the place of the
// type's own methods wherever the type is a value, but not as a map key.
type Func struct {
	target reflect.Type
	encode jsonenc.Func
	decode jsondec.Func
}

// The engines call each function below only with the address of a T.

// EncodeFunc returns a [Func] that appends the JSON for a T to dst. What it appends
// is validated and compacted, like the result of a MarshalJSON method.
func EncodeFunc[T any](encode func(dst []byte, v T) ([]byte, error)) Func {
	return Func{target: reflect.TypeFor[T](), encode: func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		return encode(dst, *(*T)(p))
	}}
}

// DecodeFunc returns a [Func] that decodes a T from one valid JSON value. Like an
// UnmarshalJSON method, it must copy data to keep it.
func DecodeFunc[T any](decode func(data []byte, v *T) error) Func {
	return Func{target: reflect.TypeFor[T](), decode: func(data []byte, p unsafe.Pointer) error {
		return decode(data, (*T)(p))
	}}
}

// Funcs is a set of functions for [Config.Funcs].
type Funcs struct {
	encoded, decoded *plan.TypeSet
	encoders         []jsonenc.Func
	decoders         []jsondec.Func
}

// NewFuncs returns the set of the given functions. Of two for the same type and
// direction, the later wins.
func NewFuncs(funcs ...Func) *Funcs {
	encoders, decoders := map[reflect.Type]jsonenc.Func{}, map[reflect.Type]jsondec.Func{}
	for _, f := range funcs {
		if f.encode != nil {
			encoders[f.target] = f.encode
		} else if f.decode != nil {
			decoders[f.target] = f.decode
		}
	}
	set := new(Funcs)
	set.encoded, set.encoders = plan.Tabulate(encoders)
	set.decoded, set.decoders = plan.Tabulate(decoders)
	return set
}

// encoding returns the options for the flags and the set, which may be nil.
func (f *Funcs) encoding(flags jsonenc.Flags) jsonenc.Options {
	if f == nil {
		return jsonenc.Options{Flags: flags}
	}
	return jsonenc.Options{Flags: flags, Custom: f.encoded, Funcs: f.encoders}
}
