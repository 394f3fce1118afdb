package mapio

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
)

const (
	// insertedAtMost is the size up to which packing the keys costs more than it saves.
	insertedAtMost = 8
	// rankedAtMost is the size up to which counting beats a sort that branches.
	rankedAtMost = 32
	// maxPrefix bounds the recursion on keys with a long common prefix.
	maxPrefix = 256
)

// sort orders the indexes of entries whose keys agree in their first skip bytes.
// It packs the next bytes of each key, padded with zeros, above its index and sorts those integers.
func (l *Listing) sort(order []uint64, skip int) {
	if len(order) <= insertedAtMost {
		l.insertionSort(order)
		return
	}
	if skip > maxPrefix {
		slices.SortFunc(order, func(a, b uint64) int { return strings.Compare(*l.keyAt(a), *l.keyAt(b)) })
		return
	}
	indexBytes := (bits.Len(uint(l.entries.Len-1)) + 7) / 8
	indexMask := uint64(1)<<(8*indexBytes) - 1
	inAll, inAny := ^uint64(0), uint64(0)
	entries, stride := l.entries.Data, l.lister.Entry.Bytes
	for i, index := range order {
		key := alloc.AsBytes(*(*string)(unsafe.Add(entries, uintptr(index)*stride))) // as keyAt
		var word uint64
		if rest := len(key) - skip; rest >= 4 {
			second := min(rest-4, 4)
			word = uint64(binary.BigEndian.Uint32(key[skip:]))<<32 | uint64(binary.BigEndian.Uint32(key[skip+second:]))<<(uint(32-8*second)&63)
		} else if rest > 0 {
			word = uint64(key[skip])<<56 | uint64(key[skip+rest/2])<<(uint(56-rest/2*8)&63) | uint64(key[len(key)-1])<<(uint(64-8*rest)&63)
		}
		inAll, inAny = inAll&word, inAny|word
		order[i] = word&^indexMask | index
	}
	if common := bits.LeadingZeros64(inAll^inAny) / 8; common >= 5 {
		for i := range order {
			order[i] &= indexMask
		}
		l.sort(order, skip+common)
		return
	}
	if len(order) > len(l.spare) {
		l.spare = make([]uint64, len(order))
	}
	sortWords(order, l.spare)
	start, previous := 0, order[0]
	for i, word := range order {
		if word^previous > indexMask {
			if i-start > 1 {
				l.sort(order[start:i], skip+8-indexBytes)
			}
			start = i
		}
		order[i], previous = word&indexMask, word
	}
	if len(order)-start > 1 {
		l.sort(order[start:], skip+8-indexBytes)
	}
}

func (l *Listing) insertionSort(order []uint64) {
	for i := 1; i < len(order); i++ {
		index, j := order[i], i
		for key := *l.keyAt(index); j > 0 && precedes(key, *l.keyAt(order[j-1])); j-- {
			order[j] = order[j-1]
		}
		order[j] = index
	}
}

// precedes is a < b, without a call where the first bytes decide.
func precedes(a, b string) bool {
	if a != "" && b != "" && a[0] != b[0] {
		return a[0] < b[0]
	}
	return a < b
}

// rankWords puts each word at the index that is the count of smaller ones.
func rankWords(words, others []uint64) {
	others = others[:len(words)]
	for i, w := range words {
		others[i] = ^w
	}
	// A word exceeds another if adding the other's complement carries.
	count := func(rank, word, complement uint64) uint64 {
		_, greater := bits.Add64(word, complement, 0)
		rank, _ = bits.Add64(rank, 0, greater)
		return rank
	}
	for i := 0; i < len(others); i += 4 {
		// The last group repeats a word to be whole.
		last := len(others) - 1
		a, b, c, d := ^others[i], ^others[min(i+1, last)], ^others[min(i+2, last)], ^others[min(i+3, last)]
		var ra, rb, rc, rd uint64
		for _, o := range others {
			ra, rb, rc, rd = count(ra, a, o), count(rb, b, o), count(rc, c, o), count(rd, d, o)
		}
		words[ra], words[rb], words[rc], words[rd] = a, b, c, d
	}
}

// sortWords sorts distinct integers. A map yields its keys in a new order each
// time, so no branch on them can be predicted, and this has none.
func sortWords(words, spare []uint64) {
	spare = spare[:len(words)]
	if len(words) <= rankedAtMost {
		rankWords(words, spare)
		return
	}
	half := len(words) / 2
	sortWords(words[:half], spare)
	sortWords(words[half:], spare)
	copy(spare, words)
	// Merging from both ends at once needs no test for a half that has run out.
	lowLeft, lowRight, highLeft, highRight := 0, half, half-1, len(words)-1
	for i := range half {
		a, b, y, z := spare[lowLeft], spare[lowRight], spare[highLeft], spare[highRight]
		words[i], words[len(words)-1-i] = min(a, b), max(y, z)
		_, leftFirst := bits.Sub64(a, b, 0)
		_, rightLast := bits.Sub64(y, z, 0)
		lowLeft, lowRight = lowLeft+int(leftFirst), lowRight+1-int(leftFirst)
		highLeft, highRight = highLeft-1+int(rightLast), highRight-int(rightLast)
	}
	if len(words)%2 == 1 {
		words[half] = spare[lowRight]
		if lowLeft <= highLeft {
			words[half] = spare[lowLeft]
		}
	}
}
