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
	state := s.State
	for {
		switch state {
		case AfterValue:
			if s.Depth == 0 {
				return i, Complete
			}
		case InString, InKey:
			var status Status
			if i, status = stringRest(data, i); status != Complete {
				s.State = state
				return i, status
			}
			if state == InKey {
				state = BeforeColon
			} else {
				state = AfterValue
			}
			continue
		}
		if state >= Checkpoints {
			switch i, state = numberRest(data, i, state); {
			case i == len(data):
				s.State = state
				return i, Partial
			case !state.endsNumber():
				return i, Invalid
			}
			state = AfterValue
			continue
		}
		if i = SkipSpace(data, i); i == len(data) {
			s.State = state
			return i, Partial
		}
		c, open := data[i], s.Open[s.Depth]
		switch {
		case c == '"' && state <= BeforeFirstValue:
			state = InString
		case c == '"' && state <= BeforeFirstKey:
			state = InKey
		case c == ':' && state == BeforeColon, c == ',' && state == AfterValue && open == '[':
			state = BeforeValue
		case c == ',' && state == AfterValue:
			state = BeforeKey
		case c == open+2 && (state == AfterValue || state == BeforeFirstValue || state == BeforeFirstKey):
			s.Depth--
			state = AfterValue
		case state > BeforeFirstValue:
			return i, Invalid
		case c == '[' || c == '{':
			if s.Depth >= min(s.MaxDepth, MaxDepth) {
				return i, TooDeep
			}
			s.Depth++
			s.Open[s.Depth], state = c, BeforeFirstValue
			if c == '{' {
				state = BeforeFirstKey
			}
		case c == '-' || isDigit(c):
			state = numberStart
			continue
		default:
			end, status := literal(data, i)
			if status != Complete {
				s.State = state
				return i, status
			}
			i, state = end, AfterValue
			continue
		}
		i++
	}
}

func literal(data []byte, i int) (int, Status) {
	word := "null"
	switch data[i] {
	case 't':
		word = "true"
	case 'f':
		word = "false"
	}
	n := min(len(word), len(data)-i)
	switch {
	case string(data[i:i+n]) != word[:n]:
		return i, Invalid
	case n < len(word):
		return i, Partial
	}
	return i + n, Complete
}

// stringRest scans from within a string to just past its closing quote. It never
// stops within an escape.
func stringRest(data []byte, i int) (int, Status) {
	for {
		switch i = plainEnd(data, i, 0); {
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

// plainEnd returns the index of the next quote, backslash or control, or len(data).
// With highBits for also, it stops at bytes outside ASCII too.
func plainEnd(data []byte, i int, also uint64) int {
	for ; i+8 <= len(data); i += 8 {
		w := binary.LittleEndian.Uint64(data[i:])
		// Flipping one bit puts the quote next to the controls. A borrow can flag a
		// byte wrongly only after one that is flagged rightly.
		below := (w ^ 2*eachByte - 0x21*eachByte) | (w ^ '\\'*eachByte - eachByte)
		if stops := below&^w&highBits | w&also; stops != 0 {
			return i + bits.TrailingZeros64(stops)/8
		}
	}
	for i < len(data) && data[i] >= ' ' && data[i] != '"' && data[i] != '\\' && data[i]&byte(also) == 0 {
		i++
	}
	return i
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
		if i++; i+8 <= len(data) {
			i += bits.TrailingZeros64(binary.LittleEndian.Uint64(data[i:])^' '*eachByte) / 8
		}
	}
	return i
}
