package jsonwire

import "math/bits"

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

// flagNonDigits sets the top bit of the first byte of w that is no digit, and of none before it.
func flagNonDigits(w uint64) uint64 {
	w ^= '0' * eachByte
	return (w + (0x80-10)*eachByte | w) & highBits
}

func digitsEnd(data []byte, i int) int {
	for ; ; i += 8 {
		if others := flagNonDigits(wordAt(data, i)); others != 0 {
			return i + bits.TrailingZeros64(others)>>3
		}
	}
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
