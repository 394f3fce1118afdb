package jsonseek

import "math"

// Step is a path element. One that was parsed from text can be both key and index.
type Step struct {
	Key   string
	Index int
	Keyed bool
}

// Values of Index with a meaning of their own. They sort first and last.
const (
	NoIndex  = -1
	EndIndex = math.MaxInt
)

// Enters reports whether s can lead into the value that begins with the byte first.
func (s *Step) Enters(first byte) bool {
	return first == '{' && s.Keyed || first == '[' && s.Index != NoIndex
}
