package jsonwire

// ASCIIEnd returns the index of the first quote, backslash, control or byte outside
// ASCII from i, or len(data).
func ASCIIEnd(data []byte, i int) int { return plainEnd(data, i, highBits) }

// ScalarEnd validates the string, number or literal at data[i] and returns its end.
func ScalarEnd(data []byte, i int) (end int, valid bool) {
	var status Status
	switch {
	case i >= len(data):
		return i, false
	case data[i] == '"':
		end, status = stringRest(data, i+1)
	case data[i] > '9':
		end, status = literal(data, i)
	default:
		end, state := numberRest(data, i, numberStart)
		return end, state.endsNumber()
	}
	return end, status == Complete
}
