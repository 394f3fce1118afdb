// Package amd64 lowers the IR to x86-64 with AVX2, BMI1, BMI2, LZCNT, POPCNT and PCLMULQDQ.
// Full vectors take AVX-512.
package amd64

import (
	"bytes"
	"encoding/binary"

	"github.com/mach/mach/internal/jit/ir"
)

// Width is the size of a wide vector in bytes.
const Width = 32

const (
	alignment = 32
	trap      = 0xCC
	always    = 0xFF // in place of a condition code
)

// assembler holds code in which every item whose size or content depends on the
// final layout is left out and recorded as a gap.
type assembler struct {
	origin uintptr
	code   []byte
	gaps   []gap
	labels []place
	pool   []byte
	pooled map[ir.Lanes]int32
}

// place is a position in code, after a number of gaps.
type place struct{ offset, gaps int }

type gap struct {
	kind      gapKind
	condition byte
	size      int
	offset    int   // in assembler.code
	target    int64 // a label, a pool offset or an address
	shift     int   // the total size of the gaps up to and including this one
}

type gapKind uint8

const (
	branch gapKind = iota
	padding
	labelRef // the references are four bytes, relative to their end
	poolRef
	addressRef
)

// Lower translates p into code that runs at origin, a multiple of 32.
func Lower(p ir.Program, origin uintptr) ir.Image {
	a := &assembler{origin: origin, labels: make([]place, p.Labels), pooled: map[ir.Lanes]int32{}}
	for i := range a.labels {
		a.labels[i].offset = -1
	}
	starts := make([]place, 0, len(p.Instrs)+1)
	for i := range p.Instrs {
		in := &p.Instrs[i]
		if in.Op == ir.OpFunc {
			a.gaps = append(a.gaps, gap{kind: padding, offset: len(a.code)})
		}
		starts = append(starts, a.here())
		if !a.control(in) && !a.integer(in) && !a.full(in) && !a.vector(in) {
			panic("amd64: unknown operation " + in.Op)
		}
	}
	starts = append(starts, a.here())
	a.gaps = append(a.gaps, gap{kind: padding, offset: len(a.code)})
	for a.widenBranches() {
	}
	return ir.Image{Bytes: a.link(), Labels: a.offsets(a.labels), Instrs: a.offsets(starts)}
}

func (a *assembler) here() place { return place{len(a.code), len(a.gaps)} }

func (a *assembler) refer(kind gapKind, target int64) {
	a.gaps = append(a.gaps, gap{kind: kind, size: 4, offset: len(a.code), target: target})
}

func (a *assembler) branch(condition byte, target ir.Operand) {
	a.gaps = append(a.gaps, gap{condition: condition, size: 2, offset: len(a.code), target: int64(target.(ir.Label))})
}

// constant returns l as a memory operand of either width.
func (a *assembler) constant(l ir.Lanes) rm {
	offset, ok := a.pooled[l]
	if !ok {
		offset = int32(len(a.pool))
		a.pooled[l] = offset
		a.pool = append(append(a.pool, l[:]...), l[:]...)
	}
	return rm{kind: inPool, index: noIndex, disp: offset}
}

func (a *assembler) offset(p place) int {
	if p.gaps == 0 {
		return p.offset
	}
	return p.offset + a.gaps[p.gaps-1].shift
}

func (a *assembler) offsets(places []place) []int {
	offsets := make([]int, len(places))
	for i, p := range places {
		offsets[i] = a.offset(p)
	}
	return offsets
}

func (a *assembler) labelOffset(label int64) int {
	if a.labels[label].offset < 0 {
		panic("amd64: unbound label " + ir.Label(label).String())
	}
	return a.offset(a.labels[label])
}

// widenBranches lays the code out and reports whether a short branch had to grow.
func (a *assembler) widenBranches() (grew bool) {
	shift := 0
	for i := range a.gaps {
		g := &a.gaps[i]
		if g.kind == padding {
			g.size = -(g.offset + shift) & (alignment - 1)
		}
		shift += g.size
		g.shift = shift
	}
	for i := range a.gaps {
		g := &a.gaps[i]
		if g.kind == branch && g.size == 2 && !fitsInt8(int64(a.labelOffset(g.target)-g.offset-g.shift)) {
			g.size, grew = 6, true
			if g.condition == always {
				g.size = 5
			}
		}
	}
	return grew
}

// link fills the gaps and appends the constant pool.
func (a *assembler) link() []byte {
	poolStart := a.offset(a.here())
	out := make([]byte, 0, poolStart+len(a.pool))
	copied := 0
	for _, g := range a.gaps {
		out = append(out, a.code[copied:g.offset]...)
		copied = g.offset
		var target int64
		switch g.kind {
		case padding:
			out = append(out, bytes.Repeat([]byte{trap}, g.size)...)
			continue
		case poolRef:
			target = int64(poolStart) + g.target
		case addressRef:
			target = g.target - int64(a.origin)
		default:
			target = int64(a.labelOffset(g.target))
		}
		distance := target - int64(len(out)+g.size)
		switch {
		case g.size == 2 && g.condition == always:
			out = append(out, 0xEB, byte(distance))
			continue
		case g.size == 2:
			out = append(out, 0x70|g.condition, byte(distance))
			continue
		case g.size == 5:
			out = append(out, 0xE9)
		case g.size == 6:
			out = append(out, 0x0F, 0x80|g.condition)
		}
		out = binary.LittleEndian.AppendUint32(out, uint32(distance))
	}
	return append(out, a.pool...)
}
