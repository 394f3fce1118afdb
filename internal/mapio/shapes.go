package mapio

import (
	"math/bits"
	"unsafe"
)

const (
	shapeSlots = 64
	// maxShape bounds the maps that are likely to be records, whose keys repeat.
	maxShape = 64
	// unshaped is how many maps a call lists before it starts to note their keys.
	unshaped = 4
	// patience is how many more guesses may miss than hit before a call stops guessing.
	patience = 24
)

// Shapes remembers the sorted keys of the maps that one call has listed. Records of one kind
// have the same keys, and to look those up costs half as much as to collect and sort them.
type Shapes struct {
	keys   [shapeSlots][]string
	used   uint64 // a bit for each slot
	listed int
	missed int // less the hits
}

// Relist is like [Listing.Relist] with sorting. Maps that are likely to differ should have
// different values of place.
func (s *Shapes) Relist(l *Listing, m unsafe.Pointer, place int) error {
	native := &l.lister.native
	if s.listed++; s.listed <= unshaped || s.missed > patience || native.lookUp == nil {
		return l.Relist(m, true)
	}
	size := native.size(m)
	if size == 0 || size > maxShape {
		return l.Relist(m, true)
	}
	slot := uint(size*5+place) % shapeSlots
	keys := s.keys[slot]
	if l.forget(); len(keys) == size && native.lookUp(m, keys, l) {
		l.numberEntries()
		s.missed--
		return nil
	} else if len(keys) > 0 {
		s.missed++
	}
	err := l.Relist(m, true)
	clear(keys[min(size, len(keys)):])
	keys = keys[:0]
	for _, i := range l.Order {
		keys = append(keys, *l.keyAt(i))
	}
	s.keys[slot], s.used = keys, s.used|1<<slot
	return err
}

// Forget ends a call.
func (s *Shapes) Forget() {
	for s.listed, s.missed = 0, 0; s.used != 0; s.used &= s.used - 1 {
		keys := &s.keys[bits.TrailingZeros64(s.used)]
		clear(*keys)
		*keys = (*keys)[:0]
	}
}

// lookUpNative lists the entries that have the given keys, and reports whether all exist.
func lookUpNative[V any](m unsafe.Pointer, keys []string, l *Listing) bool {
	source, list := *(*map[string]V)(m), roomFor[V](l, len(keys))
	for i, key := range keys {
		value, ok := source[key]
		if !ok {
			return false
		}
		list[i] = entry[string, V]{key, value}
	}
	return true
}

func sizeNative[K comparable, V any](m unsafe.Pointer) int { return len(*(*map[K]V)(m)) }
