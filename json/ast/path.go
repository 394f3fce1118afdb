package ast

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/internal/plan"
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

var keyType, stepType = plan.TypeWord(reflect.TypeFor[string]()), plan.TypeWord(reflect.TypeFor[step]())

// boxedKey and boxedStep return *p as an interface, without the allocation of a conversion.
// An interface holds these types by their address, so *p must never change again.
func boxedKey(p *string) any { return plan.Pack(keyType, unsafe.Pointer(p)) }
func boxedStep(p *step) any  { return plan.Pack(stepType, unsafe.Pointer(p)) }

// pathBuilder makes a path of a known length, with the memory for its elements.
type pathBuilder struct {
	path  Path
	steps []step
}

func newPathBuilder(length int) pathBuilder {
	const short = 4
	if length > short {
		return pathBuilder{make(Path, 0, length), make([]step, length)}
	}
	memory := new(struct {
		path  [short]any
		steps [short]step
	})
	return pathBuilder{memory.path[:0:length], memory.steps[:]}
}

// add adds a key that is also an index, unless that is noIndex.
func (b *pathBuilder) add(key string, index int) {
	s := &b.steps[len(b.path)]
	if *s = (step{Key: key, Index: index, Keyed: true}); index == noIndex {
		b.path = append(b.path, boxedKey(&s.Key))
	} else {
		b.path = append(b.path, boxedStep(s))
	}
}

// indexOf returns the index that a token stands for, if it is a number in its usual
// spelling, or end.
func indexOf(token, end string) int {
	if token == end {
		return endIndex
	}
	if token == "" || token[0]-'0' > 9 { // Atoi would allocate its error
		return noIndex
	}
	if i, err := strconv.Atoi(token); err == nil && i < endIndex && (token[0] != '0' || token == "0") {
		return i
	}
	return noIndex
}

var (
	pointerEscapes = strings.NewReplacer("~0", "~", "~1", "/")
	dottedEscapes  = strings.NewReplacer(`\\`, `\`, `\`, "")
)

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
	b := newPathBuilder(strings.Count(pointer, "/"))
	for token := range strings.SplitSeq(pointer[1:], "/") {
		if strings.Contains(token, "~") {
			token = pointerEscapes.Replace(token)
		}
		b.add(token, indexOf(token, "-"))
	}
	return b.path, nil
}

// ParseDotted parses a path in the form of gjson and sjson, such as "users.0.name". A
// number is an index in an array and a key in an object, and "-1" is likewise [End]
// or a key. A backslash makes the next character plain, and its element a key.
// Wildcards, queries, modifiers and the like are errors.
func ParseDotted(dotted string) (Path, error) {
	b := newPathBuilder(strings.Count(dotted, ".") + 1)
	for i := 0; i <= len(dotted); i++ {
		start, escaped := i, false
		for ; i < len(dotted) && dotted[i] != '.'; i++ {
			switch c := dotted[i]; {
			case 'a' <= c && c <= 'z': // most of a path
			case c == '\\':
				if i, escaped = i+1, true; i == len(dotted) {
					return nil, pathTextError(dotted, i-1, "nothing follows the backslash")
				}
			case c == '*' || c == '?' || c == '|', i == start && (c == '#' || c == '@' || c == '!' || c == '[' || c == '{'):
				return nil, pathTextError(dotted, i, "queries are not supported; a backslash makes the character plain")
			}
		}
		if token := dotted[start:i]; escaped {
			b.add(dottedEscapes.Replace(token), noIndex)
		} else {
			b.add(token, indexOf(token, "-1"))
		}
	}
	return b.path, nil
}

func pathTextError(text string, offset int, reason string) error {
	return fmt.Errorf("ast: %w %q at offset %d: %s", ErrPath, text, offset, reason)
}
