// Package arm64 lowers the IR to A64 with NEON. It uses nothing beyond ARMv8.0.
package arm64

import (
	"encoding/binary"

	"github.com/mach/mach/internal/jit/ir"
)

// Width is the size of a wide vector in bytes.
const Width = 16

const (
	wordSize  = 4
	alignment = 16
	unbound   = -1
)

// assembler cuts the code into runs of finished instructions, each followed by a
// reference, whose length depends on the layout.
type assembler struct {
	origin int64
	runs   []run // the last is still open
	words  []uint32
	labels []position

	pool    []byte
	vectors map[ir.Lanes]int64 // offsets in the pool
	numbers map[uint64]int64
	spare   int64 // the offset of a free half of a pool entry, or 0

	previous access // the last instruction, if a neighbouring access may join it
	loop     loop
	entries  []sideEntry
}

type run struct {
	start  int // in assembler.words
	offset int // in the image
	reference
	room int // how many words the reference has been given
}

// position is a count of words into a run.
type position struct{ run, words int }

func newAssembler(origin uintptr, labels int) *assembler {
	a := &assembler{origin: int64(origin), runs: make([]run, 1), vectors: map[ir.Lanes]int64{}, numbers: map[uint64]int64{}}
	for range labels {
		a.newLabel()
	}
	return a
}

// Lower translates p into code that runs at origin, a multiple of 16.
func Lower(p ir.Program, origin uintptr) ir.Image {
	a, loops := newAssembler(origin, p.Labels), findLoops(p)
	starts := make([]position, len(p.Instrs)+1)
	for i := range p.Instrs {
		in := &p.Instrs[i]
		if in.Op == ir.OpFunc {
			a.refer(reference{form: padding})
		}
		starts[i] = a.here()
		if len(loops) > 0 && loops[0].first == i {
			a.enterLoop(loops[0], p.Instrs)
			loops = loops[1:]
			continue
		}
		a.lower(in)
		if i == a.loop.last {
			a.loop = loop{}
		}
	}
	a.sideEntries()
	starts[len(p.Instrs)] = a.here()
	a.refer(reference{form: padding})

	code := a.link()
	offsets := func(positions []position) []int {
		out := make([]int, len(positions))
		for i, at := range positions {
			if at.run != unbound {
				out[i] = a.offset(at)
			}
		}
		return out
	}
	return ir.Image{Bytes: code, Labels: offsets(a.labels[:p.Labels]), Instrs: offsets(starts)}
}

func (a *assembler) lower(in *ir.Instr) {
	if !a.control(in) && !a.integer(in) && !a.vector(in) {
		panic("arm64: unknown operation " + in.Op)
	}
}

func (a *assembler) emit(word uint32) {
	a.words = append(a.words, word)
	a.previous = access{}
}

func (a *assembler) refer(r reference) {
	a.runs[len(a.runs)-1].reference = r
	a.runs = append(a.runs, run{start: len(a.words)})
	a.previous = access{}
}

func (a *assembler) here() position {
	last := len(a.runs) - 1
	return position{last, len(a.words) - a.runs[last].start}
}

func (a *assembler) newLabel() ir.Label {
	a.labels = append(a.labels, position{run: unbound})
	return ir.Label(len(a.labels) - 1)
}

func (a *assembler) bind(l ir.Label) {
	a.labels[l] = a.here()
	a.previous = access{}
}

func (a *assembler) offset(p position) int { return a.runs[p.run].offset + wordSize*p.words }

// pooledVector returns the offset of l in the pool.
func (a *assembler) pooledVector(l ir.Lanes) int64 {
	if _, ok := a.vectors[l]; !ok {
		a.vectors[l] = int64(len(a.pool))
		a.pool = append(a.pool, l[:]...)
	}
	return a.vectors[l]
}

// pooledNumber returns the offset of n in the pool. Two numbers share an entry,
// which keeps the vectors aligned.
func (a *assembler) pooledNumber(n uint64) int64 {
	offset, ok := a.numbers[n]
	if ok {
		return offset
	}
	if offset, a.spare = a.spare, 0; offset == 0 {
		offset = int64(len(a.pool))
		a.pool, a.spare = append(a.pool, make([]byte, Width)...), offset+8
	}
	binary.LittleEndian.PutUint64(a.pool[offset:], n)
	a.numbers[n] = offset
	return offset
}

func (a *assembler) address(r reference) int64 {
	switch r.space {
	case inCode:
		if a.labels[r.target].run == unbound {
			panic("arm64: unbound label " + ir.Label(r.target).String())
		}
		return a.origin + int64(a.offset(a.labels[r.target]))
	case inPool:
		return a.origin + int64(a.runs[len(a.runs)-1].offset) + r.target
	}
	return r.target
}

// place gives each run its offset.
func (a *assembler) place() {
	for i := 1; i < len(a.runs); i++ {
		before := &a.runs[i-1]
		end := before.offset + wordSize*(a.runs[i].start-before.start)
		if before.form == padding {
			before.room = -end & (alignment - 1) / wordSize
		} else {
			before.room = max(before.room, 1)
		}
		a.runs[i].offset = end + wordSize*before.room
	}
}

// link lays the code out until every reference fits its room, and appends the
// pool. Rooms only grow, so that comes to an end.
func (a *assembler) link() []byte {
	var words []uint32
	for settled := false; !settled; {
		a.place()
		words, settled = words[:0], true
		for i := range len(a.runs) - 1 {
			r, next := &a.runs[i], &a.runs[i+1]
			words = append(words, a.words[r.start:next.start]...)
			start, pc := len(words), a.origin+int64(next.offset-wordSize*r.room)
			words = r.expand(words, pc, a.address(r.reference))
			if len(words)-start > r.room {
				r.room, settled = len(words)-start, false
			}
			for len(words)-start < r.room {
				words = append(words, nop)
			}
		}
	}
	code := make([]byte, 0, wordSize*len(words)+len(a.pool))
	for _, word := range words {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	return append(code, a.pool...)
}
