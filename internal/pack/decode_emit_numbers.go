package pack

import (
	. "github.com/mach/mach/internal/jit/ir"
)

// This file has the twins of the conversions in [node.setScalar].

// anyNumber sets A to a number in any spelling that fits n, and B to its end.
func (s *scanner) anyNumber(n *node, odd Label) {
	read, lowest := s.kernels.readUint, Imm(0)
	switch {
	case n.kind == kindInt:
		read, lowest = s.kernels.readInt, -1<<(8*n.Bytes-1)
	case n.kind == kindFloat && n.Bytes == 4:
		read = s.kernels.readFloat32
	case n.kind == kindFloat:
		read = s.kernels.readFloat64
	}
	s.Try(read.Addr(), odd)
	if n.kind != kindFloat && n.Bytes < 8 {
		defer s.Scope()()
		t := s.Temp()
		s.Sub(t, A, lowest)
		s.Shr(t, t, Imm(8*n.Bytes))
		s.If(t, NE, Imm(0), odd)
	}
}

// floatFromInt turns the int64 in A into a float64.
func floatFromInt(b *Builder) {
	defer b.Scope()()
	v := b.Vec16()
	b.FFromInt(v, A)
	b.VToReg(A, v, 0)
}

// The parts of a float32, and what it takes to move its exponent to a float64's.
const (
	float32Sign       = 1 << 31
	float32Infinity   = 0xFF << 23
	float32Smallest   = 1 << 23 // of the normal ones
	extraFraction     = 52 - 23
	extraExponentBias = (1023 - 127) << 52
)

// narrowFloat turns the float64 in A into a float32, or goes to odd unless that is finite.
func narrowFloat(b *Builder, odd Label) {
	defer b.Scope()()
	v, exponent := b.Vec16(), b.Temp()
	b.VFromReg(v, A)
	b.FNarrow(v, v)
	b.VToReg(A, v, 0)
	b.And(exponent, A, Imm(float32Infinity))
	b.If(exponent, EQ, Imm(float32Infinity), odd)
}

// widenFloat turns the float32 in A into a float64, or goes to odd unless it is zero or normal.
func widenFloat(b *Builder, odd Label) {
	defer b.Scope()()
	size := b.Temp()
	b.And(size, A, Imm(float32Sign-1))
	b.Xor(A, A, size)
	b.Shl(A, A, Imm(32))
	b.When(size, NE, Imm(0), func() {
		b.If(size, Below, Imm(float32Smallest), odd)
		b.If(size, AboveEq, Imm(float32Infinity), odd)
		b.Shl(size, size, Imm(extraFraction))
		b.Add(size, size, Imm(extraExponentBias))
		b.Or(A, A, size)
	})
}
