package jsonwire

// The functions in this file trust that the text is valid as far as it goes. If it
// is cut short they return len(data).

// StringEnd returns the index just past the string that starts at data[i].
func StringEnd(data []byte, i int) int {
	if end, status := stringRest(data, i+1); status == Complete {
		return end
	}
	return len(data)
}

// ValueEnd returns the index just past the value that starts at data[i].
func ValueEnd(data []byte, i int) int {
	switch c := data[i]; c {
	case '"':
		return StringEnd(data, i)
	case 't', 'n':
		return min(i+len("true"), len(data))
	case 'f':
		return min(i+len("false"), len(data))
	case '[', '{':
		return containerEnd(data, i)
	}
	end, _ := numberRest(data, i, numberStart)
	return max(end, i+1)
}

func containerEnd(data []byte, i int) int {
	for depth := 0; i < len(data); {
		switch data[i] {
		case '"':
			i = StringEnd(data, i)
			continue
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
		i++
	}
	return i
}

// NextItem moves from an opening bracket, or from the end of an item, to the next
// element or key. If there is none it returns the index past the closing bracket.
func NextItem(data []byte, i int) (next int, ok bool) {
	if byteAt(data, i) == ',' {
		if next = skipSomeSpace(data, i+1); next < len(data) && data[next]|0x20 != '}' {
			return next, true
		}
	}
	if i = SkipSpace(data, i); i < len(data) && data[i] != ']' && data[i] != '}' {
		i = SkipSpace(data, i+1)
	}
	if i == len(data) {
		return i, false
	}
	if data[i] == ']' || data[i] == '}' {
		return i + 1, false
	}
	return i, true
}

// MemberValue moves from the end of a key to the start of its value.
func MemberValue(data []byte, i int) int {
	return SkipSpace(data, min(SkipSpace(data, i)+1, len(data)))
}
