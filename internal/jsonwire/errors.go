package jsonwire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// The errors for a value past a configured limit.
var (
	ErrTooLarge = errors.New("json: value is too large")
	ErrTooDeep  = errors.New("json: value is nested too deeply")
)

// SizeError returns the error for a value of more than limit bytes.
func SizeError(limit int) error { return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, limit) }

// DepthError returns the error for a bracket at offset that passes a configured limit.
func DepthError(limit int, offset int64) error {
	return fmt.Errorf("%w at offset %d: the limit is %d", ErrTooDeep, offset, limit)
}

// SyntaxError returns the error of encoding/json for an invalid text. Only that
// package can make one, since its message is private.
func SyntaxError(text []byte) error { return json.Unmarshal(text, new(json.RawMessage)) }

// CompactError is like [SyntaxError] for the error of [json.Compact].
func CompactError(text []byte) error { return json.Compact(new(bytes.Buffer), text) }

// IndentError is like [SyntaxError] for the error of [json.Indent].
func IndentError(text []byte) error { return json.Indent(new(bytes.Buffer), text, "", "") }
