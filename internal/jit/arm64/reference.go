package arm64

// reference is an instruction that names an address relative to its own. Each has
// longer forms for when the address is out of its reach.
type reference struct {
	form   form
	space  space
	word   uint32 // the short form, without the distance
	target int64
}

type form uint8

const (
	padding     form = iota
	transfer         // B or BL: 128 MiB
	conditional      // B.cond, CBZ or CBNZ: 1 MiB
	bitTest          // TBZ or TBNZ: 32 KiB
	addressOf        // ADR: 1 MiB
	literal          // LDR: 1 MiB
)

// space says how to read a reference's target.
type space uint8

const (
	absolute space = iota
	inCode         // a label
	inPool         // an offset
)

// pageReach is well inside the 4 GiB that ADRP reaches from any place in a program.
const pageReach = 1 << 31

func fitsSigned(n int64, bits int) bool { return n == n<<(64-bits)>>(64-bits) }

func field(n int64, bits, shift int) uint32 { return uint32(n) & (1<<bits - 1) << shift }

// relative encodes ADR or ADRP.
func relative(op uint32, d reg, n int64) uint32 {
	return op | field(n, 2, 29) | field(n>>2, 19, 5) | uint32(d)
}

func pageOf(d reg, pc, target int64) uint32 { return relative(adrp, d, target>>12-pc>>12) }

func appendFarAddress(out []uint32, d reg, pc, target int64) []uint32 {
	return append(out, pageOf(d, pc, target), two(addImm, d, d)|field(target, 12, 10))
}

// expand appends the shortest form that reaches target from pc.
func (r reference) expand(out []uint32, pc, target int64) []uint32 {
	distance, d := (target-pc)/wordSize, reg(r.word&31)
	switch r.form {
	case transfer:
		if fitsSigned(distance, 26) {
			return append(out, r.word|field(distance, 26, 0))
		}
		return append(appendFarAddress(out, farScratch, pc, target), indirect(r.word, farScratch))
	case bitTest:
		if fitsSigned(distance, 14) {
			return append(out, r.word|field(distance, 14, 5))
		}
		// Testing apart keeps the usual case a branch that is not taken.
		mask, _ := bitmask(1 << (r.word>>31<<5 | r.word>>19&31))
		out = append(out, two(andsReg&opcodeBits|logicalImm, zero, d)|mask)
		return reference{form: conditional, word: branchIf | r.word/nonZero&1}.expand(out, pc+wordSize, target)
	case conditional:
		if fitsSigned(distance, 19) {
			return append(out, r.word|field(distance, 19, 5))
		}
		opposite, skip := r.word^nonZero, len(out)
		if r.word&^15 == branchIf {
			opposite = r.word ^ 1
		}
		out = reference{form: transfer, word: branch}.expand(append(out, opposite), pc+wordSize, target)
		out[skip] |= field(int64(len(out)-skip), 19, 5)
	case addressOf:
		if fitsSigned(distance, 19) {
			return append(out, relative(adr, d, target-pc))
		}
		return appendFarAddress(out, d, pc, target)
	case literal:
		if fitsSigned(distance, 19) {
			return append(out, r.word|field(distance, 19, 5))
		}
		kind := load64
		if r.word&^31 == literalVector {
			kind = loadVector
		}
		return append(out, pageOf(farScratch, pc, target), kind.scaled(d, farScratch, target&0xFFF))
	}
	return out
}
