package jit_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/testkit"
)

func load(t *testing.T, b *Builder) jit.Code {
	t.Helper()
	code, err := jit.Load(t.Name(), b)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// actual is the world that generated code runs in. It is static, so it never moves.
var actual world

// trial is a piece of code with the state that it starts from.
type trial struct {
	start  Label
	before *model
}

// runTrials emits count pieces of code in one program, runs each, and compares
// the whole world afterwards with the model's.
func runTrials(t *testing.T, count int, emit func(*picker)) {
	count = max(200, testkit.Cases(count))
	b, r := jit.NewBuilder(), rand.New(rand.NewPCG(1, uint64(count)))
	eachVec := func(do func(Vec, Mem)) {
		for n := range NumVecs {
			do(Vec{N: uint8(n), Wide: b.Width > 16, Full: b.FullVectors}, At(State, unsafe.Offsetof(actual.vecs)).Offset(n*maxWidth))
		}
	}
	leave := func(reason Operand) {
		eachVec(func(v Vec, at Mem) { b.VStore(at, v) })
		b.Exit(reason)
	}
	enter := b.Here()
	eachVec(func(v Vec, at Mem) { b.VMov(v, at) })
	b.Jump(At(State, unsafe.Offsetof(actual.next)))
	ranOn, jumped := b.Cold(func() { leave(Imm(0)) }), b.Cold(func() { leave(State) })

	trials := make([]trial, count)
	for i := range trials {
		trials[i].start = b.Here()
		p := newPicker(r, b, uint64(Addr(&actual)))
		p.target = oneOf(p, jumped, b.Label())
		emit(p)
		b.Jump(ranOn)
		if p.target != jumped {
			b.Bind(p.target)
			b.Jump(jumped)
		}
		trials[i].before = p.m
	}
	code, instrs := load(t, b), b.Program().Instrs
	for _, trial := range trials {
		m := trial.before
		actual = m.world
		actual.next = code.Addr(trial.start)
		jumps := actual.Run(code.Addr(enter)) != nil

		instrs = instrs[slices.Index(instrs, Instr{Op: OpBind, Dst: trial.start})+1:]
		body := instrs[:slices.Index(instrs, Instr{Op: OpJump, Dst: ranOn})]
		before := m.Regs
		if fault := m.differs(jumps, m.run(body)); fault != "" {
			t.Fatalf("%v\nfrom registers %x: %s", body, before, fault)
		}
	}
}

// run reports whether the code jumps out of itself.
func (m *model) run(code []Instr) (jumps bool) {
	for i := 0; i < len(code); i++ {
		if m.step(code[i]) {
			if i = slices.Index(code, Instr{Op: OpBind, Dst: code[i].Dst}); i < 0 {
				return true
			}
		}
	}
	return false
}

func (m *model) differs(jumped, wantJump bool) string {
	same := func(got, want, loose []byte) bool {
		for i := range got {
			if (got[i]^want[i])&^loose[i] != 0 {
				return false
			}
		}
		return true
	}
	switch {
	case jumped != wantJump:
		return fmt.Sprintf("jumped is %t", jumped)
	case actual.Regs != m.Regs:
		return fmt.Sprintf("registers are\n%x, want\n%x", actual.Regs, m.Regs)
	case !same(actual.memory[:], m.memory[:], m.looseMemory[:]):
		return fmt.Sprintf("memory is\n%x, want\n%x", actual.memory, m.memory)
	}
	for n := range m.vecs {
		if got, want := actual.vecs[n][:m.widest], m.vecs[n][:m.widest]; !same(got, want, m.looseVecs[n][:]) {
			return fmt.Sprintf("vector %d is\n%x, want\n%x", n, got, want)
		}
	}
	return ""
}

func TestOperations(t *testing.T) {
	testkit.NeedGenerated(t)
	for _, op := range slices.Sorted(maps.Keys(cases)) {
		count := 6000
		if strings.HasPrefix(string(op), "v.") {
			count = 1000
		}
		t.Run(string(op), func(t *testing.T) { runTrials(t, count, cases[op]) })
	}
}

// A new operation must get an entry in cases and a meaning in the model.
func TestEveryOperationHasACase(t *testing.T) {
	for _, file := range []string{"ir/integer.go", "ir/vector.go", "ir/block.go"} {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		ops := regexp.MustCompile(`Op = "(.+)"`).FindAllSubmatch(source, -1)
		if len(ops) == 0 {
			t.Errorf("%s declares no operations", file)
		}
		for _, op := range ops {
			if cases[Op(op[1])] == nil {
				t.Errorf("%s has no case", op[1])
			}
		}
	}
}

// A back end may merge accesses to neighbouring memory.
func TestNeighbouringAccesses(t *testing.T) {
	testkit.NeedGenerated(t)
	runTrials(t, 6000, func(p *picker) {
		at, kind := p.mem().Offset(16), p.IntN(4)
		for last := false; !last; last = p.IntN(3) == 0 {
			here, d := at.Offset(oneOf(p, -16, -8, 0, 0, 8, 16)), p.dst()
			switch oneOf(p, kind, kind, kind, p.IntN(5)) {
			case 0:
				if d == at.Base || d == at.Index {
					// Point the register at the same place again.
					p.Store(here, d)
					p.Mov(d, here)
					p.Mov(p.dst(), here.Offset(8))
					return
				}
				p.Mov(d, here)
			case 1:
				p.Store(here, oneOf(p, p.regOrImm(), Operand(Imm(0))))
			case 2:
				p.VMov(p.narrow(), here)
			case 3:
				p.VStore(here, p.narrow())
			case 4:
				p.When(d, LT, Imm(0), func() { p.Store(here, d) })
			}
		}
	})
}

// A back end may keep a loop's constants in registers, however the loop is entered.
func TestConstantsInLoops(t *testing.T) {
	testkit.NeedGenerated(t)
	runTrials(t, 1500, func(p *picker) {
		mix := func(most int) {
			for range p.IntN(most) {
				oneOf(p, p.VXor, p.VAdd, p.VSub64, p.VMulLow32)(p.vec(), p.vec(), p.lanes())
			}
		}
		loop := func(counter Reg, body func()) {
			middle := p.Label()
			p.Mov(counter, Imm(1+p.IntN(3)))
			p.If(Cursor, AnyBits, Imm(1<<p.IntN(8)), middle)
			head := p.Here()
			mix(12)
			p.Bind(middle)
			body()
			p.Sub(counter, counter, Imm(1))
			p.If(counter, NE, Imm(0), head)
		}
		loop(A, func() {
			if mix(16); p.IntN(2) == 0 {
				loop(B, func() { mix(4) })
			}
		})
		mix(3)
	})
}
