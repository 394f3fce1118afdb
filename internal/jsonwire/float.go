package jsonwire

import (
	"bytes"
	"math"
	"strconv"

	"github.com/mach/mach/internal/alloc"
)

// ParseFloat is like [strconv.ParseFloat], but quicker for the commonest numbers.
func ParseFloat(text []byte, bitSize int) (float64, error) {
	if bitSize == 64 {
		if d, end := ReadDecimal(text, 0); end > 0 && end == len(text) {
			return d.Float64(), nil
		}
	}
	if len(text) > decisiveDigits && IsNumber(text) {
		text = abridge(text) // strconv's parser is compiled as part of the runtime, and so cannot be preempted
	}
	return strconv.ParseFloat(alloc.AsString(text), bitSize) // strconv keeps no reference to it
}

// decisiveDigits is how many digits in a row can matter to strconv, which reads five of an
// exponent and rounds by 800. Of any further ones, it sees only whether all are zero.
const decisiveDigits = 100_000 + 2_000

// abridge returns a number of bounded length that strconv reads as it does the valid one in text.
func abridge(text []byte) (short []byte) {
	for inExponent := false; len(text) > 0; {
		end := digitsEnd(text, 0)
		if end == 0 {
			inExponent = inExponent || text[0]|0x20 == 'e'
			short, text = append(short, text[0]), text[1:]
			continue
		}
		digits := text[:end]
		if text = text[end:]; inExponent {
			short, digits = append(short, '0'), bytes.TrimLeft(digits, "0")
		}
		kept := min(len(digits), decisiveDigits)
		short = append(short, digits[:kept]...)
		if rest := bytes.TrimLeft(digits[kept:], "0"); len(rest) > 0 {
			short = append(short, rest[0])
		}
	}
	return short
}

// AppendFloat appends a finite f of the given bit size as ECMAScript writes it.
func AppendFloat(dst []byte, f float64, bitSize int) []byte {
	small, large := 1e-6, 1e21
	if bitSize == 32 {
		small, large = float64(float32(small)), float64(float32(large))
	}
	if size := math.Abs(f); size == 0 || small <= size && size < large {
		return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
	}
	dst = strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	if end := len(dst); string(dst[end-3:end-1]) == "-0" { // strconv pads the exponent to two digits
		dst = append(dst[:end-2], dst[end-1])
	}
	return dst
}
