// Package media reads the media types of HTTP headers, and chooses among them by the
// rules of RFC 9110.
package media

import (
	"iter"
	"mime"
	"strings"
)

// Parse returns the [Name] of a media type, and its parameters.
func Parse(text string) (name string, parameters map[string]string, err error) {
	if strings.Contains(text, ";") {
		_, parameters, err = mime.ParseMediaType(text)
	}
	return Name(text), parameters, err
}

// Name returns a media type in lower case, without parameters, and with one spelling
// for a format that goes by several.
func Name(text string) string {
	name, _, _ := strings.Cut(text, ";")
	switch name = strings.ToLower(strings.TrimSpace(name)); name {
	case "application/msgpack", "application/x-msgpack":
		return "application/vnd.msgpack"
	case "application/protobuf":
		return "application/x-protobuf"
	}
	return name
}

// Syntax returns the type that the suffix of a name stands for, as application/json
// for application/problem+json. A name without a suffix is its own syntax.
func Syntax(name string) string {
	if plus := strings.LastIndexByte(name, '+'); plus >= 0 {
		return Name("application/" + name[plus+1:])
	}
	return name
}

// IsUTF8 reports whether text in the charset, which may be absent, reads as UTF-8.
func IsUTF8(charset string) bool {
	switch strings.ToLower(charset) {
	case "", "utf-8", "utf8", "us-ascii":
		return true
	}
	return false
}

// Lists reports whether the lines of a header have the token as an element.
func Lists(lines []string, token string) bool {
	for element := range elements(lines) {
		if strings.EqualFold(element, token) {
			return true
		}
	}
	return false
}

// elements yields the elements of a header that are not empty. A comma within quotes
// does not end one.
func elements(lines []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, line := range lines {
			for line != "" {
				end := elementEnd(line)
				if element := strings.TrimSpace(line[:end]); element != "" && !yield(element) {
					return
				}
				line = strings.TrimPrefix(line[end:], ",")
			}
		}
	}
}

func elementEnd(line string) int {
	quoted := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && quoted:
			i++
		case c == ',' && !quoted:
			return i
		}
	}
	return len(line)
}
