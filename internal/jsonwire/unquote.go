package jsonwire

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mach/mach/internal/alloc"
)

// Unescaped maps the letter of each two-byte escape to the byte that it stands for.
var Unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// HexValue returns the value of a hexadecimal digit, or -1.
func HexValue(c byte) rune {
	switch {
	case isDigit(c):
		return rune(c - '0')
	case c|0x20-'a' < 6:
		return rune(c | 0x20 - 'a' + 10)
	}
	return -1
}

// codeUnit returns the value of the \uXXXX at the start of text, or a negative number.
func codeUnit(text []byte) rune {
	if len(text) < 6 || string(text[:2]) != `\u` {
		return -1
	}
	return HexValue(text[2])<<12 | HexValue(text[3])<<8 | HexValue(text[4])<<4 | HexValue(text[5])
}

// UnquoteSlack is the room that [Unquote] needs beyond its result: a word and a character.
const UnquoteSlack = 8 + utf8.UTFMax

// Unquote returns the content of a quoted string, in which each lone surrogate and
// each byte that is not UTF-8 becomes U+FFFD. The result is part of quoted if
// nothing had to change, and otherwise is built in *scratch.
func Unquote(quoted []byte, scratch *[]byte) (text []byte, ok bool) {
	if text, size := UnquoteFirst(quoted, scratch); size > 0 && size == len(quoted) {
		return text, true
	}
	return nil, false
}

// UnquoteFirst is like [Unquote] for the string that data starts with. Its size is 0 if there is none.
func UnquoteFirst(data []byte, scratch *[]byte) (text []byte, size int) {
	if byteAt(data, 0) != '"' {
		return nil, 0
	}
	i := plainEnd(data, 1, highBits)
	if byteAt(data, i) >= utf8.RuneSelf {
		i = intactEnd(data, i)
	}
	if byteAt(data, i) == '"' {
		return data[1:i:i], i + 1
	}
	for text = alloc.Append((*scratch)[:0], data[1:i]); ; {
		// A word and one short escape take no call.
		w := wordAt(data, i)
		n := bits.TrailingZeros64((flagStops(w)|w)&highBits) >> 3
		text = alloc.Grow(text, UnquoteSlack)
		text, i = binary.LittleEndian.AppendUint64(text, w)[:len(text)+n], i+n
		var r rune
		switch c := byteAt(data, i); {
		case c == '\\' && Unescaped[byteAt(data, i+1)] != 0:
			text, i = append(text, Unescaped[data[i+1]]), i+2
		case c == '"':
			*scratch = text
			return text, i + 1
		case c >= utf8.RuneSelf || n == 8:
			end := intactEnd(data, i)
			if text, i = alloc.Append(text, data[i:end]), end; byteAt(data, i) >= utf8.RuneSelf {
				text, i = utf8.AppendRune(alloc.Grow(text, utf8.UTFMax), utf8.RuneError), i+1
			}
		default:
			if r, n = escape(data[i:]); r < 0 {
				return nil, 0
			}
			text, i = utf8.AppendRune(text, r), i+n
		}
	}
}

// intactEnd returns the index of the next quote, backslash, control or byte that is not UTF-8, or len(data).
func intactEnd(data []byte, i int) int {
	for i = plainEnd(data, i, highBits); byteAt(data, i) >= utf8.RuneSelf; {
		_, size := utf8.DecodeRune(data[i:])
		if size == 1 {
			break
		} else if i += size; byteAt(data, i) < utf8.RuneSelf {
			i = plainEnd(data, i, highBits)
		}
	}
	return i
}

// escape decodes an escape at the start of text that [Unescaped] lacks. The rune is negative if there is none.
func escape(text []byte) (r rune, size int) {
	switch {
	case len(text) < 2 || text[0] != '\\':
		return -1, 0
	case text[1] == '\'': // not JSON, but encoding/json takes it within a field tagged "string"
		return '\'', 2
	}
	if r = codeUnit(text); !utf16.IsSurrogate(r) {
		return r, 6
	}
	if r = utf16.DecodeRune(r, codeUnit(text[6:])); r == unicode.ReplacementChar {
		return r, 6
	}
	return r, 12
}

// AppendFolded appends a spelling of name that is the same for all names that are
// equal under [strings.EqualFold].
func AppendFolded(dst, name []byte) []byte {
	for _, r := range string(name) {
		dst = utf8.AppendRune(dst, Fold(r))
	}
	return dst
}

// Fold returns the least of the characters that equal r but for case.
func Fold(r rune) rune {
	if 'a' <= r && r <= 'z' {
		r -= 'a' - 'A'
	} else if r >= utf8.RuneSelf {
		for start, other := r, unicode.SimpleFold(r); other != start; other = unicode.SimpleFold(other) {
			r = min(r, other)
		}
	}
	return r
}
