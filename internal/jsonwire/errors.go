package jsonwire

import (
	"bytes"
	"encoding/json"

	"github.com/mach/mach/internal/limit"
)

// SizeError returns the error for a value of more than maxSize bytes.
func SizeError(maxSize int) error { return limit.SizeError("json", maxSize) }

// DepthError returns the error for a bracket at offset that passes a configured limit.
func DepthError(maxDepth int, offset int64) error { return limit.DepthError("json", maxDepth, offset) }

// SyntaxError returns the error of encoding/json for an invalid text. Only that
// package can make one, since its message is private.
func SyntaxError(text []byte) error { return json.Unmarshal(text, new(json.RawMessage)) }

// NestingError is the [SyntaxError] for more than [MaxDepth] open brackets.
func NestingError() error { return SyntaxError(bytes.Repeat([]byte("["), MaxDepth+1)) }

// CompactError is like [SyntaxError] for the error of [json.Compact].
func CompactError(text []byte) error { return json.Compact(new(bytes.Buffer), text) }

// IndentError is like [SyntaxError] for the error of [json.Indent].
func IndentError(text []byte) error { return json.Indent(new(bytes.Buffer), text, "", "") }
