package jsonwire

import (
	"math"
	"strconv"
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
	for ; i < len(data); i++ {
		switch c := data[i]; {
		case isDigit(c) && state > afterZero:
			for i+1 < len(data) && isDigit(data[i+1]) {
				i++
			}
		case c == '0' && state <= afterMinus:
			state = afterZero
		case isDigit(c) && state <= afterMinus:
			state = inInteger
		case isDigit(c) && state == afterPoint:
			state = inFraction
		case isDigit(c) && state != afterZero:
			state = inExponent
		case c == '-' && state == numberStart:
			state = afterMinus
		case c == '.' && (state == afterZero || state == inInteger):
			state = afterPoint
		case c|0x20 == 'e' && state.endsNumber() && state != inExponent:
			state = afterE
		case (c == '-' || c == '+') && state == afterE:
			state = afterExponentSign
		default:
			return i, state
		}
	}
	return i, state
}

// IsNumber reports whether text is exactly one number.
func IsNumber(text []byte) bool {
	end, state := numberRest(text, 0, numberStart)
	return end == len(text) && state.endsNumber()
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
