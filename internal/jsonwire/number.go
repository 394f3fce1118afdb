package jsonwire

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/mach/mach/internal/alloc"
)

// The states within a number, named for what was read last.
const (
	numberStart State = Checkpoints + iota
	afterMinus
	afterPoint
	afterE
	afterExponentSign
	afterZero // a number may end in this state and those below
	inInteger
	inFraction
	inExponent
)

func (s State) endsNumber() bool { return s >= afterZero }

func isDigit(c byte) bool { return c-'0' <= 9 }

// numberRest scans as far as the text can belong to the number.
func numberRest(data []byte, i int, state State) (int, State) {
	if state == numberStart && byteAt(data, i) == '-' {
		i, state = i+1, afterMinus
	}
	if state <= afterMinus && byteAt(data, i) == '0' {
		i, state = i+1, afterZero
	} else if state <= afterMinus && isDigit(byteAt(data, i)) || state == inInteger {
		i, state = digitsEnd(data, i), inInteger
	}
	if (state == afterZero || state == inInteger) && byteAt(data, i) == '.' {
		i, state = i+1, afterPoint
	}
	if state == afterPoint && isDigit(byteAt(data, i)) || state == inFraction {
		i, state = digitsEnd(data, i), inFraction
	}
	if state.endsNumber() && state != inExponent {
		if byteAt(data, i)|0x20 != 'e' {
			return i, state
		}
		i, state = i+1, afterE
	}
	if state == afterE && (byteAt(data, i) == '-' || byteAt(data, i) == '+') {
		i, state = i+1, afterExponentSign
	}
	if (state == afterE || state == afterExponentSign) && isDigit(byteAt(data, i)) || state == inExponent {
		i, state = digitsEnd(data, i), inExponent
	}
	return i, state
}

func digitsEnd(data []byte, i int) int {
	for ; i+8 <= len(data); i += 8 {
		// A carry can flag a byte wrongly only after one that is flagged rightly.
		w := binary.LittleEndian.Uint64(data[i:]) ^ '0'*eachByte
		if others := (w + (0x80-10)*eachByte | w) & highBits; others != 0 {
			return i + bits.TrailingZeros64(others)/8
		}
	}
	for isDigit(byteAt(data, i)) {
		i++
	}
	return i
}

// IsNumber reports whether text is exactly one number.
func IsNumber(text []byte) bool {
	if byteAt(text, 0)-'1' < 9 { // the commonest are spared the states
		if i := digitsEnd(text, 1); i == len(text) || text[i] == '.' && i+1 < len(text) && digitsEnd(text, i+1) == len(text) {
			return true
		}
	}
	end, state := numberRest(text, 0, numberStart)
	return end == len(text) && state.endsNumber()
}

// ParseFloat is like [strconv.ParseFloat], but quicker for the commonest numbers.
func ParseFloat(text []byte, bitSize int) (float64, error) {
	if bitSize == 64 {
		if f, ok := ShortDecimal(text); ok {
			return f, nil
		}
	}
	return strconv.ParseFloat(alloc.AsString(text), bitSize) // strconv keeps no reference to it
}

// ShortDecimal returns the value of a valid number that has a point, no exponent and at most
// 15 digits. Those and their power of ten are exact, so one division rounds rightly.
func ShortDecimal(text []byte) (f float64, ok bool) {
	digits := text
	if byteAt(text, 0) == '-' {
		digits = text[1:]
	}
	if len(digits) > 16 || byteAt(digits, 0) == '0' && byteAt(digits, 1) != '.' {
		return 0, false
	}
	whole, point := int64(0), 0
	for i, c := range digits {
		if isDigit(c) {
			whole = 10*whole + int64(c-'0')
		} else if c == '.' && point == 0 && i > 0 {
			point = i
		} else {
			return 0, false
		}
	}
	decimals := len(digits) - 1 - point
	if f = float64(whole) / math.Pow10(decimals); len(digits) < len(text) {
		f = -f
	}
	return f, point > 0 && decimals > 0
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
