package jsondec

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mach/mach/internal/plan"
)

// maxKey bounds the keys that generated code matches, with their closing quote.
const maxKey = 64

const (
	firstMultiplier = 0x9E3779B97F4A7C15
	caseBits        = 0x2020202020202020
)

// fieldTable is a hash table from the keys of one struct, at one place in the
// code, to the code for their values.
type fieldTable struct {
	multiplier uint64
	shift      uint64
	unknown    uintptr      // the code for any other key, or 0 to ask Go
	partial    bool         // the table lacks some spelling of a name
	slots      []*keyedCode // probed upwards; the last is always nil
	targets    []uintptr    // by field index
}

// keyedCode matches the keys for which text&mask == want.
type keyedCode struct {
	want, mask [maxKey]byte
	size       int      // of the key
	target     *uintptr // nil to ask Go
}

// hashOf is the twin of hashKey.
func hashOf(key string) uint64 {
	var padded [maxKey + 8]byte
	n := copy(padded[:], key)
	first := binary.LittleEndian.Uint64(padded[:]) | caseBits
	last := binary.LittleEndian.Uint64(padded[max(n-8, 0):]) | caseBits
	return (3*first+last)<<((64-8*min(n, 8))%64) + uint64(n)
}

// hasOtherSpelling reports whether a key may have other bytes for r, beyond ASCII's two cases.
func hasOtherSpelling(r rune) bool {
	return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r || r == utf8.RuneError
}

func newFieldTable(n *node) *fieldTable {
	fields := n.in().fields
	t := &fieldTable{targets: make([]uintptr, len(fields))}
	var entries []*keyedCode
	var hashes []uint64
	add := func(name string, anyCase bool, target *uintptr) {
		if t.partial = t.partial || len(name) >= maxKey || strings.ContainsFunc(name, hasOtherSpelling); len(name) >= maxKey {
			return
		}
		entry := &keyedCode{size: len(name), target: target}
		want, mask := plan.KeyPattern(name+`"`, anyCase)
		copy(entry.want[:], want)
		copy(entry.mask[:], mask)
		entries, hashes = append(entries, entry), append(hashes, hashOf(name))
	}
	for i := range fields {
		add(fields[i].Name, n.flags&CaseSensitive == 0 && !fields[i].ambiguous, &t.targets[i])
	}
	// Go decides on the other spellings of an ambiguous name, and on the ASCII ones
	// of a name with a letter such as the Kelvin sign.
	for folded, f := range n.in().folded {
		if f.ambiguous || len(folded) != len(f.Name) {
			add(folded, true, nil)
		}
	}
	t.place(entries, hashes)
	return t
}

// place tries a few multipliers and keeps the one with the fewest collisions.
func (t *fieldTable) place(entries []*keyedCode, hashes []uint64) {
	sizeBits := bits.Len(uint(len(entries))) + 2
	t.shift = uint64(64 - sizeBits)
	fewest := -1
	for try, multiplier := 0, uint64(firstMultiplier); try < 8 && fewest != 0; try, multiplier = try+1, multiplier*firstMultiplier {
		slots, collisions := make([]*keyedCode, 1<<sizeBits+len(entries)), 0
		for i, entry := range entries {
			slot := hashes[i] * multiplier >> t.shift
			for ; slots[slot] != nil; slot++ {
				collisions++
			}
			slots[slot] = entry
		}
		if fewest < 0 || collisions < fewest {
			fewest, t.multiplier, t.slots = collisions, multiplier, slots
		}
	}
}
