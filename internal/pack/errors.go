package pack

import (
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/mach/mach/internal/limit"
)

// DecodeError says where the input is malformed or does not suit its target.
type DecodeError struct {
	// Offset is where the item at fault starts, or where an input that is cut short ends.
	Offset int64
	// Field is the path of keys and indexes to the item, such as users[3].name. It is
	// empty for the root.
	Field string
	// Err is the cause: [io.ErrUnexpectedEOF] for an input that is cut short.
	Err error

	format string
}

func (e *DecodeError) Error() string {
	if e.Field == "" {
		return fmt.Sprintf("%s: at offset %d: %v", e.format, e.Offset, e.Err)
	}
	return fmt.Sprintf("%s: in %s at offset %d: %v", e.format, e.Field, e.Offset, e.Err)
}

// Unwrap returns the cause.
func (e *DecodeError) Unwrap() error { return e.Err }

var (
	errTrailing   = errors.New("bytes follow the value")
	errOverrun    = errors.New("an item runs past the end of its container")
	errSurplus    = errors.New("a container has more items than its count")
	errUnhashable = errors.New("a key that holds an array, a map or bytes cannot be in a Go map")
	errTooLong    = fmt.Errorf("%w: the format's lengths have 32 bits", limit.ErrTooLarge)
	errTooDeep    = fmt.Errorf("%w: the limit is %d", limit.ErrTooDeep, MaxDepth)
)

func faultAt(offset int, cause error) error { return &DecodeError{Offset: int64(offset), Err: cause} }

func cutShort(data []byte) error { return faultAt(len(data), io.ErrUnexpectedEOF) }

func (it *item) faultf(format string, args ...any) error {
	return faultAt(it.start, fmt.Errorf(format, args...))
}

func (it *item) mismatch(t reflect.Type) error {
	return it.faultf("cannot decode %v into %v", it.class, t)
}

func (it *item) unknownCode(data []byte) error {
	return it.faultf("unknown type code 0x%02x", data[it.start])
}
