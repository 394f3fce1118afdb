package infer

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// A kinds is a set of the kinds of value that were met at one place.
type kinds uint

const (
	null kinds = 1 << iota
	boolean
	text
	array
	object
	fraction   // a number that is not written as an integer
	small      // an integer from 0 to 2^53, which every numeric type holds
	negative   // an integer from -2^53 to 0
	large      // an int64 above 2^53
	veryLow    // an int64 below -2^53
	unsigned   // a uint64 above every int64
	outOfRange // a number that no Go number holds
	tooDeep

	inexact = large | veryLow | unsigned | outOfRange // what a float64 may not hold
	numbers = fraction | small | negative | inexact
)

const (
	maxDepth = 1000
	// maxTypedDepth is where typing gives way to any. The name of a made type holds the
	// names of all within it, so memory grows with the square of the depth.
	maxTypedDepth = 32
	// maxFields is the most keys that are taken for fields and not for data.
	maxFields = 256
	// manyKeys is the fewest keys that are taken for data because their values are alike.
	manyKeys = 16
	// sparseShare is the most of those keys that the objects of a map have on average.
	sparseShare = 0.25
)

// A shape is what was met at one place of the messages.
type shape struct {
	kinds
	count    int    // of values, nulls included
	objects  int    // of values that were objects
	elements *shape // of arrays
	keys     []string
	members  map[string]*shape
}

func numberKind(n json.Number) kinds {
	const exact = 1 << 53
	if strings.ContainsAny(string(n), ".eE") {
		if _, err := n.Float64(); err != nil {
			return outOfRange
		}
		return fraction
	}
	i, err := n.Int64()
	switch {
	case err != nil:
		if _, err := strconv.ParseUint(string(n), 10, 64); err == nil {
			return unsigned
		}
		return outOfRange
	case i > exact:
		return large
	case i < -exact:
		return veryLow
	case n[0] == '-':
		return negative
	}
	return small
}

// observe adds the next value of d.
func (s *shape) observe(d *json.Decoder, depth int) error {
	s.count++
	if depth > maxTypedDepth {
		s.kinds |= tooDeep
	}
	token, err := d.Token()
	switch token := token.(type) {
	case nil:
		s.kinds |= null
	case bool:
		s.kinds |= boolean
	case string:
		s.kinds |= text
	case json.Number:
		s.kinds |= numberKind(token)
	case json.Delim:
		if depth == maxDepth {
			return fmt.Errorf("the value nests more than %d deep, at which some libraries would exhaust the memory", maxDepth)
		} else if token == '[' {
			err = s.observeElements(d, depth+1)
		} else {
			err = s.observeMembers(d, depth+1)
		}
		if err == nil {
			_, err = d.Token()
		}
	}
	return err
}

func (s *shape) observeElements(d *json.Decoder, depth int) (err error) {
	s.kinds |= array
	for err == nil && d.More() {
		err = s.element().observe(d, depth)
	}
	return err
}

func (s *shape) observeMembers(d *json.Decoder, depth int) error {
	s.kinds |= object
	s.objects++
	for previous := ""; d.More(); {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key := token.(string)
		if err := s.member(key, previous).observe(d, depth); err != nil {
			return err
		}
		previous = key
	}
	return nil
}

func (s *shape) element() *shape {
	if s.elements == nil {
		s.elements = new(shape)
	}
	return s.elements
}

// member puts a new key after the one that it followed, so that fields are in the
// order of the text even if the first object lacks some.
func (s *shape) member(key, previous string) *shape {
	if s.members == nil {
		s.members = map[string]*shape{}
	}
	if s.members[key] == nil {
		at := len(s.keys)
		if at <= maxFields {
			at = slices.Index(s.keys, previous) + 1
		}
		s.keys, s.members[key] = slices.Insert(s.keys, at, key), new(shape)
	}
	return s.members[key]
}

// alike reports whether s has many keys, whose values are all of one kind.
func (s *shape) alike() bool {
	var met kinds
	for _, m := range s.members {
		met |= m.kinds &^ (null | tooDeep)
	}
	return len(s.keys) >= manyKeys && (met&^numbers == 0 || bits.OnesCount(uint(met)) == 1)
}

// isIndex reports whether s files records by name: some key is in all its values.
func (s *shape) isIndex() bool {
	return s.alike() && slices.ContainsFunc(s.members[s.keys[0]].keys, func(shared string) bool {
		return !slices.ContainsFunc(s.keys, func(key string) bool { return s.members[key].members[shared] == nil })
	})
}

// isSparse reports whether the objects at s each have keys of their own, as labels do.
func (s *shape) isSparse() bool {
	present := 0
	for _, m := range s.members {
		present += m.count
	}
	return s.alike() && float64(present) <= sparseShare*float64(s.objects)*float64(len(s.keys))
}

// merge adds all that was met at another place.
func (s *shape) merge(other *shape) {
	s.kinds, s.count, s.objects = s.kinds|other.kinds, s.count+other.count, s.objects+other.objects
	if other.elements != nil {
		s.element().merge(other.elements)
	}
	previous := ""
	for _, key := range other.keys {
		s.member(key, previous).merge(other.members[key])
		previous = key
	}
}
