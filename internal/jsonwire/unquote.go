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

// Unquote returns the content of a quoted string, in which each lone surrogate and
// each byte that is not UTF-8 becomes U+FFFD. The result is part of quoted if
// nothing had to change, and otherwise is built in *scratch.
func Unquote(quoted []byte, scratch *[]byte) (text []byte, ok bool) {
	if len(quoted) < 2 || quoted[0] != '"' || quoted[len(quoted)-1] != '"' {
		return nil, false
	}
	rest := quoted[1 : len(quoted)-1]
	if n := plainEnd(rest, 0, highBits); n == len(rest) || plainEnd(rest, n, 0) == len(rest) && utf8.Valid(rest[n:]) {
		return rest[:len(rest):len(rest)], true
	}
	text = alloc.Grow((*scratch)[:0], len(rest))
	for len(rest) > 0 {
		if len(rest) > 8 && cap(text)-len(text) > 8 { // up to a word and one short escape, without a call
			w := binary.LittleEndian.Uint64(rest)
			n := bits.TrailingZeros64((flagStops(w)|w)&highBits) / 8
			text, rest = binary.LittleEndian.AppendUint64(text, w)[:len(text)+n], rest[n:]
			if n < 8 && rest[0] == '\\' && Unescaped[rest[1]] != 0 {
				text, rest = append(text, Unescaped[rest[1]]), rest[2:]
				continue
			}
		}
		n := plainEnd(rest, 0, highBits)
		if n > 0 {
			text, rest = alloc.Append(text, rest[:n]), rest[n:]
			continue
		}
		var r rune
		if rest[0] >= utf8.RuneSelf {
			r, n = utf8.DecodeRune(rest)
		} else if r, n = escape(rest); r < 0 {
			return nil, false
		}
		text, rest = utf8.AppendRune(alloc.Grow(text, utf8.RuneLen(r)), r), rest[n:]
	}
	*scratch = text
	return text, true
}

// escape decodes the escape at the start of text. The rune is negative if there is none.
func escape(text []byte) (r rune, size int) {
	switch {
	case len(text) < 2 || text[0] != '\\':
		return -1, 0
	case Unescaped[text[1]] != 0:
		return rune(Unescaped[text[1]]), 2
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
