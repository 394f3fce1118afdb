// Package limit holds the errors that every format returns for a value past a
// limit, so that one [errors.Is] serves whichever codec a program uses.
package limit

import (
	"errors"
	"fmt"
)

// The errors for a value past a limit. Each format exports them under these names.
var (
	ErrTooLarge = errors.New("value is too large")
	ErrTooDeep  = errors.New("value is nested too deeply")
)

// SizeError returns the named format's error for a value of more than limit bytes.
func SizeError(format string, limit int) error {
	return fmt.Errorf("%s: %w: the limit is %d bytes", format, ErrTooLarge, limit)
}

// DepthError returns the named format's error for a value at offset that passes a limit on nesting.
func DepthError(format string, limit int, offset int64) error {
	return fmt.Errorf("%s: %w at offset %d: the limit is %d", format, ErrTooDeep, offset, limit)
}

// Depth returns the limit on nesting for a setting: zero, or anything past most, means most.
func Depth(setting, most int) int {
	if 0 < setting && setting < most {
		return setting
	}
	return most
}
