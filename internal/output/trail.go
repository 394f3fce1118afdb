package output

import (
	"math/bits"
	"unsafe"
)

// Visit identifies a value that is being encoded.
type Visit struct {
	Node   unsafe.Pointer // since values of several types may share an address
	Target unsafe.Pointer
	Length int
}

// Trail is the set of open values, for finding cycles. They close in reverse order, so a hash
// table whose chains run through a stack does for a fraction of a map's cost. The zero value is empty.
type Trail struct {
	open   []chainedVisit
	newest []int32 // for each hash, a position in open counted from 1; a power of two long
}

type chainedVisit struct {
	Visit
	earlier int32
}

func (t *Trail) chain(v Visit) *int32 {
	hash := (uint64(uintptr(v.Target)) + uint64(v.Length)) * 0x9E3779B97F4A7C15
	return &t.newest[hash>>(64-bits.TrailingZeros(uint(len(t.newest))))]
}

// Enter adds v, and reports false if it is already open.
func (t *Trail) Enter(v Visit) bool {
	if len(t.open) == len(t.newest) {
		t.grow()
	}
	chain := t.chain(v)
	for i := *chain; i > 0; i = t.open[i-1].earlier {
		if t.open[i-1].Visit == v {
			return false
		}
	}
	t.open = append(t.open, chainedVisit{v, *chain})
	*chain = int32(len(t.open))
	return true
}

func (t *Trail) grow() {
	open, size := t.open, max(64, 4*len(t.open))
	t.open, t.newest = make([]chainedVisit, 0, size), make([]int32, size)
	for _, o := range open {
		t.Enter(o.Visit)
	}
}

// Leave removes the value that was entered last.
func (t *Trail) Leave() {
	last := t.open[len(t.open)-1]
	*t.chain(last.Visit), t.open = last.earlier, t.open[:len(t.open)-1]
}

// Release ends a call, in which an error may have left values open.
func (t *Trail) Release() {
	if t.open != nil {
		*t = Trail{}
	}
}
