package jsonwire

import (
	"fmt"
	"slices"
)

// DuplicateKeyError reports a key that an object has twice.
type DuplicateKeyError struct {
	Key    string
	Offset int64 // of the second key's opening quote
}

func (e *DuplicateKeyError) Error() string {
	return fmt.Sprintf("json: duplicate key %q at offset %d", e.Key, e.Offset)
}

// openObject has the keys of an object so far: in a list while they are few.
type openObject struct {
	few  [][]byte
	many map[string]struct{}
}

func (o *openObject) add(key []byte) (repeated bool) {
	if len(o.few) < 24 {
		repeated = slices.ContainsFunc(o.few, func(k []byte) bool { return string(k) == string(key) })
		o.few = append(o.few, key)
		return repeated
	}
	if o.many == nil {
		o.many = map[string]struct{}{}
		for _, k := range o.few {
			o.many[string(k)] = struct{}{}
		}
	}
	_, repeated = o.many[string(key)]
	o.many[string(key)] = struct{}{}
	return repeated
}

// CheckDuplicates returns a [DuplicateKeyError] for the first key in the valid text
// that, once unescaped, repeats one of its object.
func CheckDuplicates(text []byte) error {
	var open []openObject
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			if depth == len(open) {
				open = append(open, openObject{})
			}
			open[depth] = openObject{few: open[depth].few[:0]}
			depth++
		case '}':
			depth--
		case '"':
			end := StringEnd(text, i)
			if next := SkipSpace(text, end); next < len(text) && text[next] == ':' {
				if key, _ := Unquote(text[i:end], new([]byte)); open[depth-1].add(key) {
					return &DuplicateKeyError{string(key), int64(i)}
				}
			}
			i = end - 1
		}
	}
	return nil
}
