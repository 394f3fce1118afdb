package pack

import (
	"math"

	"github.com/mach/mach/internal/jit"
)

// maxLone is the longest input that decodeLone is tried on.
const maxLone = 32

// mayBeLone is a quick test for decodeLone, which the compiler inlines.
func mayBeLone(data []byte, v any, f *Format) bool {
	if len(data) > maxLone {
		return false
	}
	switch v.(type) {
	case *any, *string, *bool, *int, *int64, *float64:
		return len(data) > 0
	}
	return len(data) == len(f.emptyMap)
}

// decodeLone stores a value that is one scalar or string of a basic type, or an empty map, which
// costs less than to fetch a decoder. Like generated code, it agrees with the engine or declines.
// data is not empty.
func decodeLone(data []byte, v any, o *Options) (done bool) {
	if o.Extensions != nil || !jit.Enabled() { // an extension may have taken the type
		return false
	} else if string(data) == o.Format.emptyMap {
		return decodeEmptyMap(v, o)
	}
	var it item
	if o.Format.parse(data, &it) != nil || it.next != len(data) {
		return false
	}
	isInt := it.class == classInt || it.class == classUint && o.Format.lenient && it.bits <= math.MaxInt64
	isCopy := it.class == classString && o.Flags&ShareInput == 0
	switch p := v.(type) {
	case *bool:
		return it.class == classBool && set(p, it.bits != 0)
	case *int:
		return isInt && int64(int(it.bits)) == int64(it.bits) && set(p, int(it.bits))
	case *int64:
		return isInt && set(p, int64(it.bits))
	case *float64:
		return it.class == classFloat && set(p, it.float())
	case *string:
		return isCopy && set(p, string(it.content(data)))
	case *any:
		if p == nil || *p != nil {
			return false
		} else if classBool <= it.class && it.class <= classFloat {
			r := o.rules(decoding)
			*p, _ = r.untypedScalar(data[0], &it) // its own type holds it
			return true
		}
		return isCopy && set(p, any(string(it.content(data))))
	}
	return false
}

func set[T any](p *T, v T) (done bool) {
	if p != nil {
		*p = v
	}
	return p != nil
}

func decodeEmptyMap(v any, o *Options) (done bool) {
	n, p := targetOf(v, o)
	if n != nil && n.kind == kindMap {
		n.in().filler.Fill(p, nil, 0)
		return true
	}
	return n != nil && n.kind == kindStruct && n.in().refusal == ""
}
