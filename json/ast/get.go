package ast

import (
	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/internal/jsonwire"
)

// Get returns the value at path, and reads no further. The value is valid JSON. Of
// the values before it, Get checks only that strings end and brackets balance. It
// allocates nothing unless it fails, and then the node carries the error too.
func Get(data []byte, path ...any) (Node, error) {
	text, err := seek(data, path)
	if err != nil {
		err = located(err, data)
		return failure(err), err
	}
	return Node{text: text}, nil
}

// GetString is like [Get], without the copy that a conversion would make.
func GetString(document string, path ...any) (Node, error) {
	return Get(alloc.AsBytes(document), path...)
}

func seek(data []byte, path []any) (string, error) {
	var s jsonseek.Seeker
	s.Reset(data)
	pos := jsonwire.SkipSpace(data, 0)
	if pos == len(data) {
		return "", errMalformed
	} else if len(path) > jsonwire.MaxDepth {
		return "", errTooDeep
	}
	for i, element := range path {
		next, status := stepOf(element), jsonseek.Found
		s.Depth = i + 1
		switch {
		case !next.enters(data[pos]):
			if _, valid := jsonwire.ScalarEnd(data, pos); !valid && data[pos]|0x20 != '{' {
				return "", errMalformed
			}
			return "", next.failed(i, ErrKind)
		case data[pos] == '{':
			pos, status = seekKey(&s, pos+1, next.key)
		default:
			pos, _, status = s.NextElement(pos+1, next.index)
		}
		switch status {
		case jsonseek.Closed:
			return "", next.failed(i, ErrNotFound)
		case jsonseek.Failed:
			return "", errMalformed
		}
	}
	end := validEnd(data, pos, len(path))
	if end == jsonseek.Malformed {
		return "", errMalformed
	}
	return alloc.AsString(data[pos:end]), nil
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
