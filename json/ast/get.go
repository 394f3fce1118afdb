package ast

import (
	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/internal/jsonwire"
)

// Get returns the value at path, and stops at the comma or bracket after it. The value
// is valid JSON. Of the values before it, Get checks only that strings end and brackets
// balance. It allocates nothing unless it fails, and then the node carries the error too.
func Get(data []byte, path ...any) (Node, error) {
	n := seek(data, path)
	if n.Exists() {
		return n, nil
	}
	if n.tree == nil {
		n = failure(located(errMalformed, data))
	}
	return n, n.Err()
}

// GetString is like [Get], without the copy that a conversion would make.
func GetString(document string, path ...any) (Node, error) {
	return Get(alloc.AsBytes(document), path...)
}

// seek returns the zero Node if the text is malformed.
func seek(data []byte, path []any) Node {
	if len(path) > jsonwire.MaxDepth {
		return failure(errTooDeep)
	}
	pos, taken := leadingKeys(data, jsonwire.SkipSpace(data, 0), path)
	if pos == len(data) {
		return Node{}
	}
	if taken < len(path) {
		var missing Node
		if pos, missing = follow(data, pos, path, taken); pos == jsonseek.Malformed {
			return missing
		}
	}
	end := validEnd(data, pos, len(path))
	if end == jsonseek.Malformed {
		return Node{}
	}
	return Node{text: alloc.AsString(data[pos:end])}
}

// leadingKeys follows path for as long as it names first members, plainly spelt,
// since then there is nothing to skip.
func leadingKeys(data []byte, pos int, path []any) (value, taken int) {
	for i, element := range path {
		key, isKey := element.(string)
		end := pos + len(`{"`) + len(key)
		if !isKey || end+len(`":`) >= len(data) || string(data[end:end+2]) != `":` || string(data[pos:pos+2]) != `{"` || data[end+2] <= ' ' {
			return pos, i
		}
		for j, c := range data[pos+2 : end] {
			if c != key[j] || int8(c) <= '"' || c == '\\' {
				return pos, i
			}
		}
		pos = end + len(`":`)
	}
	return pos, len(path)
}

// follow takes the steps of path from the one at a position, in the value at pos. If it
// finds no value it returns Malformed, and the result for seek.
func follow(data []byte, pos int, path []any, position int) (int, Node) {
	var s jsonseek.Seeker
	s.Reset(data)
	for i := position; i < len(path); i++ {
		var status jsonseek.Status
		next := stepOf(path[i])
		s.Depth = i + 1
		switch {
		case !next.Enters(data[pos]):
			if !hasKind(data, pos) {
				return jsonseek.Malformed, Node{}
			}
			return jsonseek.Malformed, failedStep(next, i, ErrKind)
		case data[pos] == '{':
			pos, status = seekKey(&s, pos+1, next.Key)
		default:
			pos, _, status = s.NextElement(pos+1, next.Index)
		}
		switch status {
		case jsonseek.Closed:
			return jsonseek.Malformed, failedStep(next, i, ErrNotFound)
		case jsonseek.Failed:
			return jsonseek.Malformed, Node{}
		}
	}
	return pos, Node{}
}

// hasKind reports whether a valid scalar or an opening bracket is at pos.
func hasKind(data []byte, pos int) bool {
	_, valid := jsonwire.ScalarEnd(data, pos)
	return valid || data[pos]|0x20 == '{'
}

// seekKey moves from just inside an object to the first value for key.
func seekKey(s *jsonseek.Seeker, pos int, key string) (int, jsonseek.Status) {
	var filter jsonseek.Filter
	filter.Add(key)
	for pos != jsonseek.Malformed {
		m, status := s.NextMember(pos, filter)
		switch {
		case status != jsonseek.Found:
			return 0, status
		case m.Plain && string(s.Data[m.Start+1:m.KeyEnd-1]) == key, !m.Plain && spells(s.Data[m.Start:m.KeyEnd], key):
			return m.Value, status
		}
		pos = s.ValueEnd(m.Value)
	}
	return 0, jsonseek.Failed
}

// shortString is how much of a string is validated without generated code.
const shortString = 128

// validEnd validates the value at pos, which lies within depth containers, and
// returns its end or Malformed.
func validEnd(data []byte, pos, depth int) int {
	end, valid := 0, false
	if c := data[pos]; c == '"' {
		end, valid = jsonwire.ScalarEnd(data[:min(len(data), pos+shortString)], pos)
	} else if c|0x20 != '{' {
		end, valid = jsonwire.ScalarEnd(data, pos)
	}
	if !valid {
		e := jsonenc.Get()
		e.SetInput(data)
		var status jsonwire.Status
		end, status = e.Skip(pos, jsonwire.MaxDepth-depth)
		e.Release()
		if status != jsonwire.Complete {
			return jsonseek.Malformed
		}
	}
	// What follows shows that a number is whole, and neither cut short nor run on.
	after := jsonwire.SkipSpace(data, end)
	if after == len(data) && depth == 0 || after < len(data) && depth > 0 && (data[after] == ',' || data[after]|0x20 == '}') {
		return end
	}
	return jsonseek.Malformed
}
