package json

import (
	"encoding/json"

	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/limit"
)

// These are the very types of encoding/json, so values and errors pass between code
// that uses either package.
type (
	Delim       = json.Delim
	Marshaler   = json.Marshaler
	Number      = json.Number
	RawMessage  = json.RawMessage
	Token       = json.Token
	Unmarshaler = json.Unmarshaler

	InvalidUnmarshalError = json.InvalidUnmarshalError
	MarshalerError        = json.MarshalerError
	SyntaxError           = json.SyntaxError
	UnmarshalTypeError    = json.UnmarshalTypeError
	UnsupportedTypeError  = json.UnsupportedTypeError
	UnsupportedValueError = json.UnsupportedValueError

	InvalidUTF8Error    = json.InvalidUTF8Error    //nolint:staticcheck // deprecated there, but programs name it
	UnmarshalFieldError = json.UnmarshalFieldError //nolint:staticcheck // likewise
)

// DuplicateKeyError reports a repeated key under [Config.RejectDuplicateKeys]. Its
// fields are the Key and the Offset of its opening quote.
type DuplicateKeyError = jsonwire.DuplicateKeyError

var (
	// ErrTooLarge is wrapped by the error for a value past [Config.MaxSize].
	ErrTooLarge = limit.ErrTooLarge
	// ErrTooDeep is wrapped by the error for a value past a [Config.MaxDepth] of under 10,000.
	ErrTooDeep = limit.ErrTooDeep
)
