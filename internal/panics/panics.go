// Package panics turns a panic in foreign code into an error.
package panics

import "fmt"

// AsError, when deferred, stops a panic and stores it in *err behind the prefix.
// A panic with an error is wrapped.
func AsError(prefix string, err *error) {
	switch p := recover().(type) {
	case nil:
	case error:
		*err = fmt.Errorf("%s: %w", prefix, p)
	default:
		*err = fmt.Errorf("%s: %v", prefix, p)
	}
}
