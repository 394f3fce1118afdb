package jsonscan

import (
	"bytes"
	"unsafe"

	. "github.com/mach/mach/internal/jit/ir"
)

// A walker waits for the end of each string before it can read on. To load that
// from a map of the text takes half as long as to search a vector, so a walker that will
// read the whole input may begin each run by mapping what lies before it.

const (
	// mapWindow is how much text one run maps and takes.
	mapWindow = 8 << 10
	// mappedBits is how many bits of a word from a map are sure to be valid.
	mappedBits = 57
	// Less text than leastMapped does not repay its map.
	leastMapped = 256
)

// stopMap has a bit for each byte of a window, and for some on either side, which is set if
// the byte after it is one of [FlagStringStops].
type stopMap struct {
	offset uintptr // from the address of a byte of text, divided by 8, to its place in bits
	bits   [(mapWindow + 3*BlockSize) / 8]byte
}

func mapField(offset uintptr) Mem { return At(State, unsafe.Offsetof(Machine{}.stops)+offset) }

var mapOffsetAt = mapField(unsafe.Offsetof(stopMap{}.offset))

// walkerFor returns the walker that suits the input from pos on. A map repays its making
// where strings are many, and not for long ones or lists of numbers.
func (m *Machine) walkerFor(how mode, pos int) *walker {
	const sampled, leastQuotes = 512, 16
	if rest := m.Data[pos:]; len(rest) < leastMapped || len(rest) > 2*sampled &&
		bytes.Count(rest[:sampled], []byte(`"`))-bytes.Count(rest[:sampled], []byte(`\`)) < leastQuotes {
		return walkers[how]()
	}
	return mappedWalkers[how]()
}

// mapText is the kernel that lowers Limit to within a window of Cursor, and maps the text for a
// block from wherever a checkpoint may leave Cursor. It starts at a multiple of the vector's
// width, which is in Cursor's page.
func (g *walkEmitter) mapText() {
	defer g.Scope()()
	from, to, end := g.c, g.n, g.u
	text, flags := g.Vec(), g.Vec()
	g.Add(end, Cursor, Imm(mapWindow))
	g.MovIf(Limit, end, end, Below, Limit)
	g.Add(end, Limit, Imm(g.Width+BlockSize))
	g.And(from, Cursor, Imm(-g.Width))
	g.Lea(to, mapField(unsafe.Offsetof(stopMap{}.bits)))
	g.Shr(g.t, from, Imm(3))
	g.Sub(g.t, to, g.t)
	g.Store(mapOffsetAt, g.t)
	more := g.Here()
	for i := 0; i < BlockSize; i += g.Width {
		g.VMov(text, At(from, i+1))
		FlagStringStops(g.Builder, flags, text, g.mode == indexing)
		g.VMask(g.t, flags)
		g.Store(At(to, i/8).Sized(g.Width/8), g.t)
	}
	g.Add(from, from, Imm(BlockSize))
	g.Add(to, to, Imm(BlockSize/8))
	g.If(from, Below, end, more)
	g.Return()
}

// loadMap sets d to the bits for the bytes after Cursor, which is less than a vector past Limit.
// After at least mappedBits come zeros. It overwrites t.
func (g *walkEmitter) loadMap(d Reg) {
	g.Mov(g.t, mapOffsetAt)
	g.Shr(d, Cursor, Imm(3))
	g.Mov(d, At(g.t, 0).Plus(d, 1))
	g.And(g.t, Cursor, Imm(7))
	g.Shr(d, d, g.t)
}
