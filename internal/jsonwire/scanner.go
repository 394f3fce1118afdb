// Package jsonwire is the grammar of JSON as plain functions on bytes.
package jsonwire

import (
	"encoding/binary"
	"math/bits"
)

// MaxDepth is how deep arrays and objects may nest, as in encoding/json.
const MaxDepth = 10000

// State says what a [Scanner] expects next.
type State uint8

// The states between tokens and within strings. Generated code stops and starts
// only in these; the states within a number follow them.
const (
	BeforeValue State = iota
	BeforeFirstValue
	BeforeKey
	BeforeFirstKey
	BeforeColon
	AfterValue
	InString
	InKey
	Checkpoints
)

// Status is the outcome of a scan.
type Status uint8

// The outcomes of a scan.
const (
	Complete Status = iota
	Partial         // valid so far
	Invalid
	TooDeep
)

// Scanner validates one value, whose text may arrive in pieces. Like encoding/json
// it accepts any bytes above the controls in a string.
type Scanner struct {
	State           State
	Depth, MaxDepth int
	// Open has the bracket of each open container, from index 1. Index 0 stays zero.
	Open [MaxDepth + 1]byte
}

// Reset prepares for a value that nests at most maxDepth deep.
func (s *Scanner) Reset(maxDepth int) { s.State, s.Depth, s.MaxDepth = BeforeValue, 0, maxDepth }

// AtEOF turns the outcome of the last scan into the one if no more text comes.
func (s *Scanner) AtEOF(status Status) Status {
	if status == Partial && s.Depth == 0 && s.State.endsNumber() {
		return Complete
	}
	return status
}

// Scan goes on at data[i]. It returns the end of the value if that is Complete, and
// where to go on with more data if it is Partial.
func (s *Scanner) Scan(data []byte, i int) (int, Status) {
	var status Status
	state := s.State
	switch state {
	case BeforeValue, BeforeFirstValue:
		goto value
	case BeforeKey, BeforeFirstKey:
		goto key
	case InKey:
		goto inKey
	case BeforeColon:
		goto colon
	case InString:
		goto inString
	case AfterValue:
		goto afterValue
	default:
		goto inNumber
	}

	// Each step looks for white space last, since compact text has none.
key:
	switch c := byteAt(data, i); {
	case c == '"':
		i++
	case IsSpace(c):
		i = skipSomeSpace(data, i)
		goto key
	case c == '}' && state == BeforeFirstKey:
		goto closer
	default:
		return s.stop(data, i, state)
	}
inKey:
	if i, status = stringRest(data, i); status != Complete {
		s.State = InKey
		return i, status
	}
colon:
	if byteAt(data, i) != ':' {
		if i = skipSomeSpace(data, i); byteAt(data, i) != ':' {
			return s.stop(data, i, BeforeColon)
		}
	}
	i, state = i+1, BeforeValue
value:
	switch c := byteAt(data, i); {
	case c == '"':
		i++
		goto inString
	case isDigit(c) || c == '-':
		state = numberStart
		goto inNumber
	case c|0x20 == '{':
		if s.Depth >= min(s.MaxDepth, MaxDepth) {
			return i, TooDeep
		}
		s.Depth++
		if s.Open[s.Depth], i, state = c, i+1, BeforeFirstValue; c == '[' {
			goto value
		}
		state = BeforeFirstKey
		goto key
	case IsSpace(c):
		i = skipSomeSpace(data, i)
		goto value
	case c == ']' && state == BeforeFirstValue:
		goto closer
	case c == 0:
		return s.stop(data, i, state)
	}
	if i, status = literal(data, i); status != Complete {
		s.State = state
		return i, status
	}
	goto afterValue
inNumber:
	if i, state = numberRest(data, i, state); i == len(data) || !state.endsNumber() {
		return s.stop(data, i, state)
	}
	goto afterValue
closer:
	s.Depth, i = s.Depth-1, i+1
	goto afterValue
inString:
	if i, status = stringRest(data, i); status != Complete {
		s.State = InString
		return i, status
	}
afterValue:
	switch c, open := byteAt(data, i), s.Open[s.Depth]; {
	case c == ',' && open == '{':
		i, state = i+1, BeforeKey
		goto key
	case c == ',' && open == '[':
		i, state = i+1, BeforeValue
		goto value
	case s.Depth == 0:
		return i, Complete
	case c == open+2:
		goto closer
	case IsSpace(c):
		i = skipSomeSpace(data, i)
		goto afterValue
	}
	return s.stop(data, i, AfterValue)
}

// stop ends a scan that did not find at i what its state needs.
func (s *Scanner) stop(data []byte, i int, state State) (int, Status) {
	if s.State = state; i == len(data) {
		return i, Partial
	}
	return i, Invalid
}

// byteAt returns data[i], or past the end a byte that is valid nowhere.
func byteAt(data []byte, i int) byte {
	if uint(i) < uint(len(data)) {
		return data[i]
	}
	return 0
}

// literal returns the end of the literal at data[i], or i if there is none.
func literal(data []byte, i int) (int, Status) {
	rest := data[i:]
	switch {
	case len(rest) >= 4 && (string(rest[:4]) == "null" || string(rest[:4]) == "true"):
		return i + 4, Complete
	case len(rest) >= 5 && string(rest[:5]) == "false":
		return i + 5, Complete
	}
	for _, word := range []string{"null", "true", "false"} {
		if len(rest) < len(word) && string(rest) == word[:len(rest)] {
			return i, Partial
		}
	}
	return i, Invalid
}

// stringRest scans from within a string to just past its closing quote. It never
// stops within an escape.
func stringRest(data []byte, i int) (int, Status) {
	for {
		stops := asciiStops(wordAt(data, i)) // plainEnd's loop, without the call that short strings would feel
		if stops == 0 {
			i += 8
			continue
		}
		switch i += bits.TrailingZeros64(stops) >> 3; {
		case i == len(data):
			return i, Partial
		case data[i] == '"':
			return i + 1, Complete
		case data[i] != '\\':
			return i, Invalid
		case i+1 == len(data):
			return i, Partial
		case Unescaped[data[i+1]] != 0:
			i += 2
			continue
		case data[i+1] != 'u':
			return i, Invalid
		}
		for _, c := range data[i+2 : min(i+6, len(data))] {
			if HexValue(c) < 0 {
				return i, Invalid
			}
		}
		if i+6 > len(data) {
			return i, Partial
		}
		i += 6
	}
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// flagStops sets the top bit of each quote, backslash and control in w. It may also set
// that of a byte outside ASCII, or through a borrow of one after a stop.
func flagStops(w uint64) uint64 {
	// Flipping one bit puts the quote next to the controls.
	return (w ^ 2*eachByte - 0x21*eachByte) | (w ^ '\\'*eachByte - eachByte)
}

// asciiStops has only the top bits from [flagStops], and none for a byte outside ASCII.
func asciiStops(w uint64) uint64 { return flagStops(w) &^ w & highBits }

// plainEnd returns the index of the next quote, backslash or control, or len(data).
// With highBits for also, it stops at bytes outside ASCII too.
func plainEnd(data []byte, i int, also uint64) int {
	for ; ; i += 8 {
		w := wordAt(data, i)
		if stops := asciiStops(w) | w&also; stops != 0 {
			return i + bits.TrailingZeros64(stops)>>3
		}
	}
}

// wordAt returns the eight bytes from data[i] on, with zeros for those past the end.
func wordAt(data []byte, i int) (w uint64) {
	if i+8 <= len(data) {
		return binary.LittleEndian.Uint64(data[i : i+8])
	}
	for j := len(data) - 1; j >= i; j-- {
		w = w<<8 | uint64(data[j])
	}
	return w
}

// IsSpace reports whether c is white space in JSON.
func IsSpace(c byte) bool { return c <= ' ' && (1<<' '|1<<'\t'|1<<'\n'|1<<'\r')>>c&uint64(1) != 0 }

// SkipSpace returns the index of the first byte from i that is not white space, or len(data).
func SkipSpace(data []byte, i int) int {
	if i < len(data) && data[i] > ' ' {
		return i
	}
	return skipSomeSpace(data, i)
}

func skipSomeSpace(data []byte, i int) int {
	for i < len(data) && IsSpace(data[i]) {
		if i++; i+8 <= len(data) && data[i] == ' ' {
			i += bits.TrailingZeros64(binary.LittleEndian.Uint64(data[i:])^' '*eachByte) / 8
		}
	}
	return i
}
