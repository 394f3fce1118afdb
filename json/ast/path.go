package ast

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mach/mach/internal/jsonseek"
)

// Path leads from a value to one within it. Its elements are string keys, int
// indexes, [End], and those made by [ParsePointer] and [ParseDotted]. Functions take
// one spread out, as in Get(data, path...).
type Path []any

type arrayEnd struct{}

func (arrayEnd) GoString() string { return "End" }

// End is the path element for the place after the last element of an array. Setting
// it appends.
var End arrayEnd

type step = jsonseek.Step

const noIndex, endIndex = jsonseek.NoIndex, jsonseek.EndIndex

// stepOf returns a step that is neither key nor index if element is not valid.
func stepOf(element any) step {
	switch e := element.(type) {
	case string:
		return step{Key: e, Index: noIndex, Keyed: true}
	case int:
		return step{Index: max(noIndex, min(e, endIndex-1))}
	case arrayEnd:
		return step{Index: endIndex}
	case step:
		return e
	}
	return step{Index: noIndex}
}

// makesArray reports whether a container that is created for s is an array.
func makesArray(s step) bool { return !s.Keyed || s.Index == 0 || s.Index == endIndex }

// failed returns the error for s at a position in its path. It copies the key, so
// that paths can stay on their callers' stacks.
func failed(s step, position int, err error) *PathError {
	e := &PathError{Position: position, Err: err}
	switch {
	case s.Keyed:
		e.Element = strings.Clone(s.Key)
	case s.Index == endIndex:
		e.Element = End
	case s.Index != noIndex:
		e.Element = s.Index
	default:
		e.Err = errElementType
	}
	return e
}

// parsedStep returns the element for a token, which is also an index if it is a
// number in its usual spelling, or end.
func parsedStep(token, end string) any {
	if token == end {
		return step{Key: token, Index: endIndex, Keyed: true}
	}
	if token == "" || token[0]-'0' > 9 { // Atoi would allocate its error
		return token
	}
	if i, err := strconv.Atoi(token); err == nil && 0 <= i && i < endIndex && strconv.Itoa(i) == token {
		return step{Key: token, Index: i, Keyed: true}
	}
	return token
}

var pointerEscapes = strings.NewReplacer("~0", "~", "~1", "/")

// ParsePointer parses a JSON Pointer (RFC 6901), such as "/users/0/name". A number is
// an index in an array and a key in an object, and "-" is likewise [End] or a key.
func ParsePointer(pointer string) (Path, error) {
	if pointer == "" {
		return nil, nil
	}
	if pointer[0] != '/' {
		return nil, pathTextError(pointer, 0, "a pointer starts with /")
	}
	for i := range len(pointer) {
		if pointer[i] == '~' && (i+1 == len(pointer) || pointer[i+1]|1 != '1') {
			return nil, pathTextError(pointer, i, "~ must be followed by 0 or 1")
		}
	}
	path := make(Path, 0, strings.Count(pointer, "/"))
	for token := range strings.SplitSeq(pointer[1:], "/") {
		if strings.Contains(token, "~") {
			token = pointerEscapes.Replace(token)
		}
		path = append(path, parsedStep(token, "-"))
	}
	return path, nil
}

// ParseDotted parses a path in the form of gjson and sjson, such as "users.0.name". A
// number is an index in an array and a key in an object, and "-1" is likewise [End]
// or a key. A backslash makes the next character plain, and its element a key.
// Wildcards, queries, modifiers and the like are errors.
func ParseDotted(dotted string) (Path, error) {
	path, token := make(Path, 0, strings.Count(dotted, ".")+1), make([]byte, 0, 32)
	for i := 0; i <= len(dotted); i++ {
		token = token[:0]
		start := i
		for ; i < len(dotted) && dotted[i] != '.'; i++ {
			switch c := dotted[i]; {
			case c == '\\':
				if i++; i == len(dotted) {
					return nil, pathTextError(dotted, i-1, "nothing follows the backslash")
				}
			case c == '*' || c == '?' || c == '|', i == start && strings.IndexByte("#@![{", c) >= 0:
				return nil, pathTextError(dotted, i, "queries are not supported; a backslash makes the character plain")
			}
			token = append(token, dotted[i])
		}
		if len(token) < i-start {
			path = append(path, string(token))
		} else {
			path = append(path, parsedStep(dotted[start:i], "-1"))
		}
	}
	return path, nil
}

func pathTextError(text string, offset int, reason string) error {
	return fmt.Errorf("ast: %w %q at offset %d: %s", ErrPath, text, offset, reason)
}
