package jsonenc

import (
	"math/bits"
	"unsafe"
)

// visit identifies a reference that is being encoded.
type visit struct {
	node   *node // for a pointer, which may share its address with one of another type
	target unsafe.Pointer
	length int
}

// trail is the set of open references. They close in reverse order, so a hash table whose
// chains run through a stack does for a fraction of a map's cost.
type trail struct {
	open   []chainedVisit
	newest []int32 // for each hash, a position in open counted from 1; a power of two long
}

type chainedVisit struct {
	visit
	earlier int32
}

func (t *trail) chain(v visit) *int32 {
	hash := (uint64(uintptr(v.target)) + uint64(v.length)) * 0x9E3779B97F4A7C15
	return &t.newest[hash>>(64-bits.TrailingZeros(uint(len(t.newest))))]
}

// enter adds v, and reports false if it is already open.
func (t *trail) enter(v visit) bool {
	if len(t.open) == len(t.newest) {
		t.grow()
	}
	chain := t.chain(v)
	for i := *chain; i > 0; i = t.open[i-1].earlier {
		if t.open[i-1].visit == v {
			return false
		}
	}
	t.open = append(t.open, chainedVisit{v, *chain})
	*chain = int32(len(t.open))
	return true
}

func (t *trail) grow() {
	open, size := t.open, max(64, 4*len(t.open))
	t.open, t.newest = make([]chainedVisit, 0, size), make([]int32, size)
	for _, o := range open {
		t.enter(o.visit)
	}
}

// leave removes the reference that was entered last.
func (t *trail) leave() {
	last := t.open[len(t.open)-1]
	*t.chain(last.visit), t.open = last.earlier, t.open[:len(t.open)-1]
}
