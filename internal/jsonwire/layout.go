package jsonwire

import "github.com/mach/mach/internal/alloc"

// Layout says how to set out the tokens of a text. The zero value is compact.
type Layout struct {
	EscapeHTML     bool
	Indented       bool
	Prefix, Indent string
}

// Append appends the valid value in text without its own white space.
func (l *Layout) Append(dst, text []byte) []byte {
	depth := 0
	newLine := func() {
		if l.Indented {
			dst = append(append(dst, '\n'), l.Prefix...)
			for range depth {
				dst = append(dst, l.Indent...)
			}
		}
	}
	for i := SkipSpace(text, 0); i < len(text); i = SkipSpace(text, i) {
		dst = alloc.Grow(dst, len(",\n")+len(l.Prefix)+(depth+1)*len(l.Indent)) // append cannot be preempted
		switch c := text[i]; c {
		case '[', '{':
			dst = append(dst, c)
			var more bool
			if i, more = NextItem(text, i); more {
				depth++
				newLine()
			} else {
				dst = append(dst, text[i-1])
			}
			continue
		case ']', '}':
			depth--
			newLine()
			dst = append(dst, c)
		case ',':
			dst = append(dst, c)
			newLine()
		case ':':
			if dst = append(dst, c); l.Indented {
				dst = append(dst, ' ')
			}
		default:
			token := text[i:ValueEnd(text, i)]
			if l.EscapeHTML && c == '"' {
				dst = AppendHTMLSafe(dst, token)
			} else {
				dst = alloc.Append(dst, token)
			}
			i += len(token)
			continue
		}
		i++
	}
	return dst
}

// IsPlainScalar reports whether text is just a number, or a string that every layout
// leaves as it is.
func IsPlainScalar(text []byte) bool {
	if len(text) < 2 || text[0] != '"' {
		return IsNumber(text)
	}
	for _, c := range text[1 : len(text)-1] {
		if suspect[c] != 0 {
			return false
		}
	}
	return text[len(text)-1] == '"'
}
