package jit_test

import (
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/testkit"
)

// Blocks of random size jump to each other in a random order, each mixing its
// number into A. The distances fall on both sides of every short branch's reach.
func TestBranchDistances(t *testing.T) {
	testkit.NeedGenerated(t)
	r := rand.New(rand.NewPCG(2, 0))
	for _, shape := range []struct{ programs, blocks, padding int }{{200, 12, 12}, {4, 200, 150}, {1, 600, 2000}} {
		for range shape.programs {
			b, order := jit.NewBuilder(), r.Perm(shape.blocks)
			labels, after := make([]Label, shape.blocks), make([]Label, shape.blocks)
			for i := range labels {
				labels[i] = b.Label()
			}
			next, want := b.Cold(func() { b.Exit(Imm(0)) }), uint64(0)
			for i, block := range order {
				after[block], next = next, labels[block]
				want = want*3 + uint64(order[len(order)-1-i])
			}
			for block, label := range labels {
				if r.IntN(8) == 0 {
					b.Func("aligned")
				}
				b.Bind(label)
				b.Mul(A, A, Imm(3))
				b.Add(A, A, Imm(block))
				jumpSomehow(b, r, after[block])
				b.Exit(State)
				for range r.IntN(shape.padding) {
					b.Neg(A, A)
				}
			}
			m := new(jit.Machine)
			m.Regs[Base] = 4
			if m.Run(load(t, b).Addr(next)) != nil || m.Regs[A] != uintptr(want) {
				t.Fatalf("%+v: A is %#x, want %#x", shape, m.Regs[A], want)
			}
		}
	}
}

// jumpSomehow goes to target, provided that Base is 4.
func jumpSomehow(b *Builder, r *rand.Rand, target Label) {
	switch r.IntN(8) {
	case 0:
		b.Jump(target)
	case 1:
		b.If(Base, EQ, Imm(0), b.Cold(func() { b.Exit(State) }))
		b.If(Base, NE, Imm(0), target)
	case 2:
		b.If(Base, NoBits, Imm(4), b.Cold(func() { b.Exit(State) }))
		b.If(Base, AnyBits, Imm(4), target)
	case 3:
		b.If(Base, Above, Imm(4), b.Cold(func() { b.Exit(State) }))
		b.If(Base, Below, Imm(5), target)
	case 4:
		b.Mov(B, target)
		b.Jump(B)
	case 5:
		b.Try(b.Cold(b.Fail), target)
	case 6:
		v, lanes := Vec{}, Lanes{byte(r.Uint32()), 2, 3, 15: 1}
		b.VMov(v, lanes)
		b.VXor(v, v, Lanes{lanes[0], 2, 3})
		b.VSub(v, v, Lanes{15: 1})
		b.VIf(v, NoBits, target)
	case 7:
		constant := Bits(r.Uint64())
		b.Mov(B, constant)
		b.Xor(B, B, ^constant)
		b.If(B, EQ, Imm(-1), target)
	}
}

func TestCalls(t *testing.T) {
	testkit.NeedGenerated(t)
	kernels := func(b *Builder) (double, even Label) {
		double = b.Cold(func() {
			b.Add(A, A, A)
			b.Return()
		})
		return double, b.Cold(func() {
			b.If(B, AnyBits, Imm(1), b.Cold(b.Fail))
			b.Succeed()
		})
	}
	shared := jit.NewBuilder()
	double, even := kernels(shared)
	leave := shared.Cold(func() { shared.Exit(Addr(&actual)) })
	code := load(t, shared)
	address := func(l Label) Imm { return Imm(code.Addr(l)) }

	for name, targets := range map[string]func(*Builder) (double, even Operand){
		"labels":    func(b *Builder) (Operand, Operand) { return kernels(b) },
		"addresses": func(*Builder) (Operand, Operand) { return address(double), address(even) },
	} {
		b := jit.NewBuilder()
		double, even := targets(b)
		start := b.Here()
		b.Call(double)
		b.Try(even, b.Cold(func() { b.Exit(Imm(0)) }))
		b.Call(double)
		b.Call(even)
		b.Jump(address(leave))
		entry := load(t, b).Addr(start)
		for n, want := range []struct {
			a      uintptr
			reason unsafe.Pointer
		}{{12, unsafe.Pointer(&actual)}, {6, nil}} {
			m := new(jit.Machine)
			m.Regs[A], m.Regs[B] = 3, uintptr(n)
			if reason := m.Run(entry); reason != want.reason || m.Regs[A] != want.a {
				t.Errorf("%s, B=%d: A is %d and the reason %p, want %v", name, n, m.Regs[A], reason, want)
			}
		}
	}
}
