package plan

import "reflect"

// IsEmpty reports whether the tag omitempty of encoding/json leaves v out.
func IsEmpty(v reflect.Value) bool {
	switch k := v.Kind(); k {
	case reflect.String, reflect.Slice, reflect.Array, reflect.Map:
		return v.Len() == 0
	default:
		return EmptyIfZero(k) && v.IsZero()
	}
}

// EmptyIfZero reports whether a value of the kind has no length, and is empty if it is zero.
func EmptyIfZero(k reflect.Kind) bool {
	return k <= reflect.Float64 || k == reflect.Pointer || k == reflect.Interface
}
