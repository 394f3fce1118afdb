// Package jsondialect holds the rules of encoding/json that depend on how the program
// is built. That package stands on encoding/json/v2, unless GOEXPERIMENT=nojsonv2 selects
// the classic one, and the constants here say how they differ. What only the first
// can do is handed to it, one value at a time.
package jsondialect

import (
	"reflect"
	"unsafe"
)

// Rules for both directions.
const (
	// MethodsOfAnyType finds methods through named pointers and on structs without a name.
	MethodsOfAnyType = version2
	// KeysOfAnyType refuses no map for the type of its keys, but judges them one by one.
	KeysOfAnyType = version2
)

// Rules for decoding.
const (
	// TargetFirst has Unmarshal refuse a bad target before it looks at the text.
	TargetFirst = version2
	// ShallowestFoldWins gives a key that matches several fields but for case to
	// the least deeply embedded one, and not to the first.
	ShallowestFoldWins = version2
	// KeysFirst decodes a map's key before its value, which a bad key skips. An
	// integer key may be "null", and UnmarshalJSON is not called for a key.
	KeysFirst = version2
	// TypedErrors makes every value that does not fit an UnmarshalTypeError, after
	// which decoding goes on. It names the root type and the path through the input.
	TypedErrors = version2
	// QuotedByStrconv has strconv alone judge a number in a field tagged "string",
	// and leaves the quotes on for a method.
	QuotedByStrconv = version2
	// InterfacesStartEmpty drops what an interface holds, unless it is a pointer, even
	// for a value that does not fit. A number out of range leaves 0 in an any.
	InterfacesStartEmpty = version2
	// TextIgnoresNull lets null leave a map or slice that has UnmarshalText as it is.
	TextIgnoresNull = version2
	// TimeAsText reads a time.Time from any string, with escapes or without.
	TimeAsText = version2
	// BytesInPlace decodes base64 into the array that a slice already has.
	BytesInPlace = version2
	// WholeTokens has a stream take a comma or colon only together with the token
	// after it, and lets Decode read a key.
	WholeTokens = version2
)

// Rules for encoding.
const (
	// AppendsText calls AppendText, ahead of MarshalText.
	AppendsText = version2
	// MethodsOfHeldValue picks the method by what an interface holds, and not by its type.
	MethodsOfHeldValue = version2
	// MarshalerErrors makes a MarshalerError of a bad Number and of a key's failure
	// too. It always names the pointer type.
	MarshalerErrors = version2
	// BoundedDepth refuses a value that is nested more deeply than a text may be.
	BoundedDepth = version2
	// EscapesSeparators escapes U+2028 and U+2029 in a method's JSON, even where HTML is not escaped.
	EscapesSeparators = version2
)

// Decoding has the options for a value that encoding/json decodes.
type Decoding struct {
	CaseSensitive, RejectUnknown, RejectDuplicates bool
	// Number, if set, gives what an any holds for a number, or nil for the usual float64.
	Number func(text []byte) any
	// Func, if set, returns the function that replaces the rules for t, or nil.
	Func func(t reflect.Type) func(text []byte, p unsafe.Pointer) error
}

// Encoding has the options for a value that encoding/json encodes.
type Encoding struct {
	EscapeHTML, SortMaps, NilAsEmpty bool
	// Float, if set, spells a finite float.
	Float func(dst []byte, f float64, bits int) []byte
	// Func is like [Decoding.Func].
	Func func(t reflect.Type) func(dst []byte, p unsafe.Pointer) ([]byte, error)
}

// RepeatedKey is the offset of a key that [Decode] refused under RejectDuplicates.
type RepeatedKey int

func (RepeatedKey) Error() string { return "json: duplicate key" }
