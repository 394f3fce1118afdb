package jsonwire

import (
	"unicode/utf8"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsondialect"
)

// AppendEscape appends the escape for a rune below U+10000.
func AppendEscape(dst []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	switch r {
	case '"', '\\':
		return append(dst, '\\', byte(r))
	case '\b', '\t', '\n', '\f', '\r':
		return append(dst, '\\', "btn.fr"[r-'\b'])
	}
	return append(dst, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}

func isHTML(r rune) bool { return r == '<' || r == '>' || r == '&' }

// isSeparator reports whether r ends a line in JavaScript, although not in JSON.
func isSeparator(r rune) bool { return r == '\u2028' || r == '\u2029' }

// suspect is 1 for the bytes that may need an escape.
var suspect = func() (table [256]uint8) {
	for c := range rune(len(table)) {
		if c < ' ' || c == '"' || c == '\\' || isHTML(c) || c >= utf8.RuneSelf {
			table[c] = 1
		}
	}
	return table
}()

// MayNeedEscape reports whether one of the eight bytes in w is ASCII and has an escape, if only
// within HTML.
func MayNeedEscape(w uint64) bool {
	html := (w ^ '&'*eachByte - eachByte) | ((w | ('<'^'>')*eachByte) ^ '>'*eachByte - eachByte)
	return (flagStops(w)|html)&^w&highBits != 0
}

// AppendEscaped appends s as the content of a string, without the quotes.
func AppendEscaped(dst []byte, s string, escapeHTML bool) []byte {
	copied := 0
	for i := 0; i < len(s); {
		if suspect[s[i]] == 0 {
			for i++; i+4 <= len(s) && suspect[s[i]]|suspect[s[i+1]]|suspect[s[i+2]]|suspect[s[i+3]] == 0; {
				i += 4
			}
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			dst, copied = append(append(dst, s[copied:i]...), jsondialect.InvalidUTF8...), i+size
		case size == 1 && (escapeHTML || !isHTML(r)) || isSeparator(r):
			dst, copied = AppendEscape(append(dst, s[copied:i]...), r), i+size
		}
		i += size
	}
	return append(dst, s[copied:]...)
}

// AppendQuoted appends s as a string.
func AppendQuoted(dst []byte, s string, escapeHTML bool) []byte {
	if n := len(dst); len(s) <= 16 && len(s)+len(`""`) <= cap(dst)-n { // a word, which seldom needs an escape
		var odd uint8
		quoted := dst[n : n+len(s)+len(`""`)]
		for i := range len(s) {
			quoted[1+i], odd = s[i], odd|suspect[s[i]]
		}
		if quoted[0], quoted[len(quoted)-1] = '"', '"'; odd == 0 {
			return dst[:n+len(quoted)]
		}
	}
	return append(AppendEscaped(append(dst, '"'), s, escapeHTML), '"')
}

// startsHTML marks the bytes that may start what is not safe within HTML.
var startsHTML = [256]bool{'<': true, '>': true, '&': true, 0xE2: true}

// AppendHTMLSafe appends JSON text with <, >, &, U+2028 and U+2029 escaped.
func AppendHTMLSafe(dst, text []byte) []byte {
	copied := 0
	for i, c := range text {
		if !startsHTML[c] {
			continue
		}
		if r, size := utf8.DecodeRune(text[i:]); isHTML(r) || isSeparator(r) {
			dst, copied = AppendEscape(alloc.Grow(alloc.Append(dst, text[copied:i]), len(`\u003c`)), r), i+size
		}
	}
	return alloc.Append(dst, text[copied:])
}
