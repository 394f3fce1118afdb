package plan

import (
	"cmp"
	"encoding/binary"
	"maps"
	"reflect"
	"slices"
	"sync"
)

// TypeSet is a set of types that get special treatment. Equal sets are one value,
// so that code compiled for a set serves every configuration that names its types.
// A nil TypeSet is empty.
type TypeSet struct {
	id    uint32
	types []reflect.Type
}

var typeSets struct {
	sync.Mutex
	byWords map[string]*TypeSet
}

// typeSetOf returns the set of the given types.
func typeSetOf(types []reflect.Type) *TypeSet {
	if len(types) == 0 {
		return nil
	}
	types = slices.Compact(slices.SortedFunc(slices.Values(types), func(a, b reflect.Type) int {
		return cmp.Compare(uintptr(TypeWord(a)), uintptr(TypeWord(b)))
	}))
	var words []byte
	for _, t := range types {
		words = binary.AppendUvarint(words, uint64(uintptr(TypeWord(t))))
	}
	typeSets.Lock()
	defer typeSets.Unlock()
	set := typeSets.byWords[string(words)]
	if set == nil {
		if typeSets.byWords == nil {
			typeSets.byWords = map[string]*TypeSet{}
		}
		set = &TypeSet{uint32(len(typeSets.byWords) + 1), types}
		typeSets.byWords[string(words)] = set
	}
	return set
}

// Variant returns a [Key.Variant] that tells both the set and the flags apart.
func (s *TypeSet) Variant(flags uint32) uint64 {
	if s == nil {
		return uint64(flags)
	}
	return uint64(s.id)<<32 | uint64(flags)
}

// Index returns the position of t in the set, or -1.
func (s *TypeSet) Index(t reflect.Type) int {
	if s == nil {
		return -1
	}
	return slices.Index(s.types, t)
}

// Tabulate returns the set of m's keys, and its values in the order of that set.
func Tabulate[V any](m map[reflect.Type]V) (*TypeSet, []V) {
	set, values := typeSetOf(slices.Collect(maps.Keys(m))), make([]V, len(m))
	for t, v := range m {
		values[set.Index(t)] = v
	}
	return set, values
}
