// Package sweep measures generated data whose properties vary, to find where the
// cost of a byte changes.
package sweep

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// The dimensions, as indexes of a shape.
const (
	depth = iota
	fields
	stringLength
	floatDigits
	integerDigits
	arrayLength
	escapes
	nonASCII
	nulls
	unknown
	keyOrder
	whiteSpace
	dimensionCount
)

// The levels of keyOrder.
const (
	declared = iota
	reversed
	shuffled
)

// The levels of whiteSpace.
const (
	compact = iota
	spaced
	indented
)

// A shape has a level of each dimension.
type shape [dimensionCount]int

// A reach is the jobs that a dimension makes a difference to.
type reach int

const (
	everyJob reach = iota
	decoding
	jsonDecoding
)

type dimension struct {
	name, about string
	levels      []int
	words       []string // for levels that are not quantities
	reach       reach
}

var dimensions = [dimensionCount]dimension{
	depth:         {name: "depth", about: "objects nested in each record", levels: []int{0, 1, 2, 4, 8}},
	fields:        {name: "fields", about: "fields of each object", levels: []int{1, 4, 8, 16, 64}},
	stringLength:  {name: "string", about: "bytes of each string", levels: []int{1, 32, 256, 65535}},
	floatDigits:   {name: "float", about: "significant digits of each float", levels: []int{3, 7, 15, 17}},
	integerDigits: {name: "integer", about: "digits of each integer", levels: []int{1, 3, 6, 10, 18}},
	arrayLength:   {name: "array", about: "integers in each array", levels: []int{0, 4, 64, 1024}},
	escapes:       {name: "escapes", about: "% of characters that JSON escapes", levels: []int{0, 1, 10, 50}},
	nonASCII:      {name: "non-ascii", about: "% of other characters that are not ASCII", levels: []int{0, 1, 10, 100}},
	nulls:         {name: "nulls", about: "% of fields that are null; above 0, all are pointers", levels: []int{0, 10, 50, 90}},
	unknown:       {name: "unknown", about: "% of the sender's fields that the reader lacks", levels: []int{0, 20, 50, 80}, reach: decoding},
	keyOrder: {
		name: "order", about: "order of the keys", reach: jsonDecoding,
		levels: []int{declared, reversed, shuffled}, words: []string{"declared", "reversed", "shuffled"},
	},
	whiteSpace: {
		name: "space", about: "white space", reach: jsonDecoding,
		levels: []int{compact, spaced, indented}, words: []string{"compact", "spaced", "indented"},
	},
}

var (
	// base is what one dimension at a time departs from.
	base = shape{depth: 1, fields: 8, stringLength: 32, floatDigits: 7, integerDigits: 6, arrayLength: 4}
	// smallest makes a record of about 90 bytes.
	smallest = shape{fields: 4, stringLength: 12, floatDigits: 7, integerDigits: 3, arrayLength: 4}
)

func (d dimension) label(level int) string {
	if d.words != nil {
		return d.words[level]
	}
	return strconv.Itoa(level)
}

func (s shape) String() string {
	var parts []string
	for i, d := range dimensions {
		parts = append(parts, fmt.Sprint(d.name, "=", d.label(s[i])))
	}
	return strings.Join(parts, ",")
}

// A meeting is two levels of two dimensions in one shape.
type meeting struct{ a, aLevel, b, bLevel int }

func (s shape) meetings() (all []meeting) {
	for a := range s {
		for b := range a {
			all = append(all, meeting{a, s[a], b, s[b]})
		}
	}
	return all
}

// covering returns shapes in which every level meets every level of every other
// dimension. Each is the best of some random ones that hold a meeting still missing.
func covering(r *rand.Rand) (shapes []shape) {
	met := map[meeting]bool{}
	cover := func(m meeting) {
		var best shape
		for most, try := 0, 0; try < 200; try++ {
			var s shape
			for i, d := range dimensions {
				s[i] = d.levels[r.IntN(len(d.levels))]
			}
			s[m.a], s[m.b] = m.aLevel, m.bLevel
			fresh := 0
			for _, other := range s.meetings() {
				if !met[other] {
					fresh++
				}
			}
			if fresh > most {
				best, most = s, fresh
			}
		}
		for _, other := range best.meetings() {
			met[other] = true
		}
		shapes = append(shapes, best)
	}
	for _, pair := range base.meetings() {
		for _, pair.aLevel = range dimensions[pair.a].levels {
			for _, pair.bLevel = range dimensions[pair.b].levels {
				if !met[pair] {
					cover(pair)
				}
			}
		}
	}
	return shapes
}
