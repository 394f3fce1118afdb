package arm64

import (
	"slices"

	"github.com/mach/mach/internal/jit/ir"
)

// NEON has no memory operands, so each use of a vector constant costs an
// instruction. It has registers to spare, though, and an innermost loop keeps its
// constants in them.
//
// Each label of such a loop is split in two. The loop's own jumps go to the inner
// one. Everything else, Go included, arrives at the original, which loads the
// constants first. So no path into the loop finds them missing.

// maxLoop bounds the operations in a loop, and so the cost of looking for loops.
const maxLoop = 96

type loop struct {
	first, last int // the label at its head, and the jump back to it
	constants   []ir.Lanes
	inner       map[ir.Label]ir.Label
	collecting  bool // any constant that is asked for becomes resident
}

// sideEntry leads into the middle of a loop.
type sideEntry struct {
	outer, inner ir.Label
	constants    []ir.Lanes
}

// findLoops returns the innermost loops that use vector constants, in order.
func findLoops(p ir.Program) (loops []loop) {
	heads := map[ir.Label]int{}
	for i := range p.Instrs {
		in := &p.Instrs[i]
		target, isLabel := in.Dst.(ir.Label)
		switch first, seen := heads[target]; {
		case in.Op == ir.OpBind:
			heads[target] = i
		case in.Op == ir.OpCall || in.Op == ir.OpTry || in.Op == ir.OpFunc:
			// A kernel has constants of its own, and loops of its own.
			heads = map[ir.Label]int{}
		case isLabel && seen && i-first < maxLoop && reachesEnd(p.Instrs[first:i]):
			if constants := constantsOf(p.Instrs[first:i]); len(constants) > 0 {
				loops = append(loops, loop{first: first, last: i, constants: constants})
				heads = map[ir.Label]int{}
			}
		}
	}
	return loops
}

// reachesEnd tells a loop from cold code that merely jumps back into hot code.
func reachesEnd(body []ir.Instr) bool {
	reached, targets := true, []ir.Operand(nil)
	for i := range body {
		in := &body[i]
		switch in.Op {
		case ir.OpBind:
			reached = reached || slices.Contains(targets, in.Dst)
		case ir.OpIf, ir.OpVIf, ir.OpJump:
			if reached {
				targets = append(targets, in.Dst)
			}
			reached = reached && in.Op != ir.OpJump
		case ir.OpReturn, ir.OpSucceed, ir.OpFail, ir.OpExit:
			reached = false
		}
	}
	return reached
}

// constantsOf lowers body for nothing, since some constants appear only then.
func constantsOf(body []ir.Instr) []ir.Lanes {
	a := newAssembler(0, 0)
	a.loop.collecting = true
	for i := range body {
		a.vector(&body[i])
	}
	return a.loop.constants
}

// resident returns the register in which the current loop keeps l.
func (a *assembler) resident(l ir.Lanes) (reg, bool) {
	i := slices.Index(a.loop.constants, l)
	if i < 0 && a.loop.collecting && len(a.loop.constants) < numResidents {
		i, a.loop.constants = len(a.loop.constants), append(a.loop.constants, l)
	}
	return firstResident + reg(i), i >= 0
}

// withinLoop returns the label that stands for target here.
func (a *assembler) withinLoop(target ir.Operand) ir.Label {
	if inner, ok := a.loop.inner[target.(ir.Label)]; ok {
		return inner
	}
	return target.(ir.Label)
}

// enterLoop lowers the label at the head of l.
func (a *assembler) enterLoop(l loop, program []ir.Instr) {
	head := program[l.first].Dst.(ir.Label)
	l.inner = map[ir.Label]ir.Label{head: a.newLabel()}
	for _, in := range program[l.first+1 : l.last] {
		if in.Op == ir.OpBind {
			entry := sideEntry{in.Dst.(ir.Label), a.newLabel(), l.constants}
			l.inner[entry.outer] = entry.inner
			a.entries = append(a.entries, entry)
		}
	}
	a.bindEntry(head, l.constants)
	a.bind(l.inner[head])
	a.loop = l
}

func (a *assembler) bindEntry(outer ir.Label, constants []ir.Lanes) {
	a.bind(outer)
	for i, l := range constants {
		a.moveLanes(firstResident+reg(i), l)
	}
}

// sideEntries follows the rest of the code.
func (a *assembler) sideEntries() {
	for _, entry := range a.entries {
		a.bindEntry(entry.outer, entry.constants)
		a.transfer(branch, entry.inner)
	}
}
