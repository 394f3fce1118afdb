package jsondec

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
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
	partial    bool         // some name is too long for the table, or is not ASCII
	slots      []*keyedCode // probed upwards; the last is always nil
	targets    []uintptr    // by field index
}

// keyedCode matches the keys for which text&mask == want.
type keyedCode struct {
	want, mask [maxKey]byte
	target     *uintptr // nil to ask Go
}

// keyPattern returns what text must equal after masking if it is to name f. The
// mask lets ASCII letters have either case, where that cannot be another field.
func keyPattern(text string, anyCase bool) (want, mask []byte) {
	for _, c := range []byte(text) {
		m := byte(0xFF)
		if anyCase && c|0x20-'a' < 26 {
			m = 0xDF
		}
		want, mask = append(want, c&m), append(mask, m)
	}
	return want, mask
}

// hashOf is the twin of hashKey.
func hashOf(key string) uint64 {
	var padded [maxKey + 8]byte
	n := copy(padded[:], key)
	first := binary.LittleEndian.Uint64(padded[:]) | caseBits
	last := binary.LittleEndian.Uint64(padded[max(n-8, 0):]) | caseBits
	return (3*first+last)<<((64-8*min(n, 8))%64) + uint64(n)
}

// hashKey sets d to a hash, still to be multiplied, of the n bytes at key, whatever
// their case. It overwrites t and u.
func hashKey(b *Builder, d, key, n, t, u Reg) {
	b.Mov(u, Imm(8))
	b.MovIf(u, n, n, Below, u)
	b.Sub(t, n, u)
	b.Mov(d, Bits(caseBits))
	b.Mov(t, At(key, 0).Plus(t, 1))
	b.Or(t, t, d)
	b.Or(d, d, At(key, 0))
	b.Lea(d, At(d, 0).Plus(d, 2))
	b.Add(d, d, t)
	b.Mul(u, u, Imm(-8))
	b.Shl(d, d, u)
	b.Add(d, d, n)
}

func newFieldTable(n *node) *fieldTable {
	fields := n.in().fields
	t := &fieldTable{targets: make([]uintptr, len(fields))}
	var entries []*keyedCode
	var hashes []uint64
	add := func(name string, anyCase bool, target *uintptr) {
		if len(name) >= maxKey || strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
			t.partial = true
			return
		}
		entry := &keyedCode{target: target}
		want, mask := keyPattern(name+`"`, anyCase)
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

func emitKeyKernels(e *jit.Emitter, fail Label) {
	b, k := e.Builder, &kernels
	e.Define(&k.firstKey, "reach first key", func() { emitReachKey(b, '{', fail) })
	e.Define(&k.nextKey, "reach next key", func() { emitReachKey(b, ',', fail) })
	e.Define(&k.findKey, "find key", func() { emitFindKey(b, fail) })
}

// emitReachKey moves past a separator and a little white space to an opening quote.
func emitReachKey(b *Builder, separator byte, fail Label) {
	b.If(Cursor, AboveEq, Limit, fail)
	b.If(Byte(Cursor, 0), NE, Imm(separator), fail)
	b.When(Byte(Cursor, 1), EQ, Imm('"'), func() {
		b.Add(Cursor, Cursor, Imm(1))
		b.Succeed()
	})
	jsonscan.CountSpace(b, A, At(Cursor, 1))
	b.If(Byte(Cursor, 1).Plus(A, 1), NE, Imm('"'), fail)
	b.Lea(Cursor, At(Cursor, 1).Plus(A, 1))
	b.Succeed()
}

// emitForeignKey measures a key that is long or not ASCII. Unless the table at A is partial,
// such a key is unknown if it has no escape and no letter that folds to ASCII.
func emitForeignKey(b *Builder, key, n Reg, found, fail Label) {
	defer b.Scope()()
	text, stops, t := b.Vec(), b.Vec(), b.Vec()
	b.If(At(A, unsafe.Offsetof(fieldTable{}.partial)).Sized(1), NE, Imm(0), fail)
	b.Mov(A, At(A, unsafe.Offsetof(fieldTable{}.unknown)))
	b.Sub(key, key, Imm(b.Width))
	next := b.Here()
	b.Add(key, key, Imm(b.Width))
	b.If(key, AboveEq, Limit, fail)
	b.VMov(text, At(key, 0))
	jsonscan.FlagStringStops(b, stops, text, false)
	for _, letter := range []string{"\u017f", "\u212a"} { // the long s and the Kelvin sign
		b.VEqual(t, text, Splat(letter[len(letter)-1]))
		b.VOr(stops, stops, t)
	}
	b.VFirst(n, stops)
	b.If(n, EQ, Imm(b.Width), next)
	b.Jump(found)
}

// emitFindKey looks up the key at Cursor in the fieldTable at A. It moves to the
// value and sets A to the code for it.
func emitFindKey(b *Builder, fail Label) {
	key, n, slot, t, u := b.Temp(), b.Temp(), B, b.Temp(), b.Temp()
	text, flags := b.Vec(), b.Vec()
	measured, found := b.Label(), b.Label()
	b.Add(key, Cursor, Imm(1))
	for i := 0; i < maxKey; i += b.Width {
		b.VMov(text, At(key, i))
		jsonscan.FlagStringStops(b, flags, text, true)
		b.VFirst(n, flags)
		if i > 0 {
			b.Add(n, n, Imm(i))
		}
		b.If(n, Below, Imm(i+b.Width), measured)
	}
	foreign := b.Here()
	emitForeignKey(b, key, n, found, fail)

	b.Bind(measured)
	b.If(Byte(key, 0).Plus(n, 1), NE, Imm('"'), foreign)
	hashKey(b, slot, key, n, t, u)
	b.Mul(slot, slot, At(A, unsafe.Offsetof(fieldTable{}.multiplier)))
	b.Mov(t, At(A, unsafe.Offsetof(fieldTable{}.shift)))
	b.Shr(slot, slot, t)
	b.Mov(t, At(A, unsafe.Offsetof(fieldTable{}.slots)))
	b.Lea(slot, At(t, -8).Plus(slot, 8))
	b.Mov(A, At(A, unsafe.Offsetof(fieldTable{}.unknown)))

	probe, entry := b.Here(), u
	b.Add(slot, slot, Imm(8))
	b.Mov(entry, At(slot, 0))
	b.If(entry, EQ, Imm(0), found)
	matched := b.Label()
	for i := 0; i < maxKey; i += b.Width {
		b.VMov(text, At(key, i))
		b.VAnd(text, text, At(entry, unsafe.Offsetof(keyedCode{}.mask)).Offset(i))
		b.VXor(text, text, At(entry, unsafe.Offsetof(keyedCode{}.want)).Offset(i))
		b.VIf(text, AnyBits, probe)
		b.If(n, Below, Imm(i+b.Width), matched)
	}
	b.Bind(matched)
	b.Mov(A, At(entry, unsafe.Offsetof(keyedCode{}.target)))
	b.If(A, EQ, Imm(0), fail)
	b.Mov(A, At(A, 0))

	b.Bind(found)
	b.If(A, EQ, Imm(0), fail)
	b.Add(key, key, n)
	b.Rarely(At(key, 0).Sized(2), NE, Text(`":`), func() {
		b.Mov(t, At(key, 0).Sized(4))
		b.And(t, t, Imm(0xFFFFFF))
		b.If(t, NE, Text(`" :`), fail)
		b.Add(key, key, Imm(1))
	})
	b.Add(Cursor, key, Imm(2))
	b.When(Byte(Cursor, 0), EQ, Imm(' '), func() { b.Add(Cursor, Cursor, Imm(1)) })
	b.Succeed()
}
