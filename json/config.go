package json

import (
	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/plan"
)

// Config changes how values are encoded and decoded. Its zero value behaves as
// encoding/json does. A Config is safe for concurrent use and costs nothing to make.
type Config struct {
	// NoEscapeHTML writes <, > and & as they are.
	NoEscapeHTML bool
	// UnsortedMaps writes the members of a map in any order.
	UnsortedMaps bool
	// NilAsEmpty writes a nil slice as [], a nil map as {} and a nil []byte as "".
	NilAsEmpty bool
	// Floats says how floats are written.
	Floats FloatFormat

	// Numbers says what a number becomes in an any.
	Numbers NumberMode
	// CaseSensitive matches a key only to the field of exactly that name.
	CaseSensitive bool
	// RejectUnknownFields is like [Decoder.DisallowUnknownFields].
	RejectUnknownFields bool
	// RejectDuplicateKeys returns a [*DuplicateKeyError] if any object of the input
	// has a key twice, or has two keys for one field.
	RejectDuplicateKeys bool
	// ShareInput lets decoded strings point into the input, which must then never
	// change and stays alive as long as any of them. A [Decoder] always copies.
	ShareInput bool
	// SlabStructs allocates the structs behind pointers side by side. Keeping one
	// keeps its neighbours, and [runtime.SetFinalizer] must not be called on it.
	SlabStructs bool
	// MaxSize bounds the bytes of one value to decode. Zero means no bound.
	MaxSize int
	// MaxDepth bounds the nesting of a value to decode. Zero, or anything larger,
	// means 10,000. Passing that gives a [SyntaxError], as in encoding/json.
	MaxDepth int

	// Funcs replaces the rules for some types.
	Funcs *Funcs
}

// FloatFormat is a way to write floats. The zero value writes the fewest digits
// that identify the number.
type FloatFormat struct{ flags jsonenc.Flags }

// Decimals returns the format that rounds to n digits after the point and uses no
// exponent. n is brought into the range from 0 to 255.
func Decimals(n int) FloatFormat {
	return FloatFormat{jsonenc.Decimals(min(max(n, 0), jsonenc.MaxDecimals))}
}

// NumberMode is the Go type of a number in an any.
type NumberMode uint8

const (
	// AsFloat64 gives a float64.
	AsFloat64 NumberMode = iota
	// AsNumber gives a [Number], like [Decoder.UseNumber].
	AsNumber
	// AsInt64 gives an int64 for an integer that fits and is written without a point
	// or exponent, and a float64 for any other number and for -0.
	AsInt64
)

func (c *Config) encoding() jsonenc.Options {
	return c.Funcs.encoding(c.Floats.flags |
		plan.FlagIf(c.NoEscapeHTML, jsonenc.NoEscapeHTML) |
		plan.FlagIf(c.UnsortedMaps, jsonenc.UnsortedMaps) |
		plan.FlagIf(c.NilAsEmpty, jsonenc.NilAsEmpty))
}

func (c *Config) decoding() jsondec.Options {
	o := jsondec.Options{MaxDepth: limit.Depth(c.MaxDepth, jsonwire.MaxDepth), Flags: plan.FlagIf(c.Numbers == AsNumber, jsondec.NumbersAsText) |
		plan.FlagIf(c.Numbers == AsInt64, jsondec.NumbersAsInt64) |
		plan.FlagIf(c.CaseSensitive, jsondec.CaseSensitive) |
		plan.FlagIf(c.RejectUnknownFields, jsondec.RejectUnknown) |
		plan.FlagIf(c.RejectDuplicateKeys, jsondec.RejectDuplicates) |
		plan.FlagIf(c.ShareInput, jsondec.ShareInput) |
		plan.FlagIf(c.SlabStructs, jsondec.SlabStructs)}
	if c.Funcs != nil {
		o.Custom, o.Funcs = c.Funcs.decoded, c.Funcs.decoders
	}
	return o
}
