// Package ir is a small macro assembler. A format describes its code once with a
// [Builder], and a back end lowers the resulting [Program] to one instruction set.
//
// Integer operations work on 64 bits and leave no flags behind. There is no
// optimiser and no register allocator: what is emitted is what runs.
package ir

import (
	"encoding/binary"
	"fmt"
	"unsafe"
)

// Operand is a [Reg], [Imm], [Mem], [Label], [Vec] or [Lanes].
type Operand interface {
	fmt.Stringer
	operand()
}

// Reg is a 64-bit integer register.
type Reg uint8

// The named registers. Every register survives an exit to Go. A kernel may
// overwrite A, B and the temporaries, and changes the others only as it documents.
const (
	Cursor Reg = iota // the next byte to read or write
	Limit             // where Cursor must stop and ask Go
	Base              // the Go value being visited
	Frame             // the top of the nesting stack
	A                 // first argument or result of a kernel
	B                 // second argument or result of a kernel
	firstTemp

	// NumRegs counts the registers that generated code may write.
	NumRegs = 12
	// State is read-only and holds the address of the running machine.
	State Reg = NumRegs
)

// Imm is an integer constant. As the target of a jump or call it is an address.
type Imm int64

// Bits returns the constant with the given bit pattern.
func Bits(u uint64) Imm { return Imm(u) }

// Addr returns the address of *p, which must be on the heap or static and must
// never be collected.
func Addr[T any](p *T) Imm { return Imm(uintptr(unsafe.Pointer(p))) }

// Text returns up to eight bytes as the constant that a load of them would give.
func Text(s string) Imm {
	var word [8]byte
	copy(word[:], s)
	return Imm(binary.LittleEndian.Uint64(word[:]))
}

// Mem is Size bytes at Base + Index*Scale + Disp, at any alignment. A load
// extends it to 64 bits. Vector operations take their size from the register.
type Mem struct {
	Base, Index Reg
	Scale       uint8 // 1, 2, 4 or 8; 0 if there is no index
	Size        uint8
	Signed      bool
	Disp        int32
}

// At returns the eight bytes at base+disp.
func At[D ~int | ~uintptr](base Reg, disp D) Mem {
	return Mem{Base: base, Size: 8}.Offset(int(disp))
}

// Byte returns the byte at base+disp.
func Byte(base Reg, disp int) Mem { return At(base, disp).Sized(1) }

// Offset returns m moved by n bytes.
func (m Mem) Offset(n int) Mem {
	disp := int64(m.Disp) + int64(n)
	if disp != int64(int32(disp)) {
		panic("ir: displacement out of range")
	}
	m.Disp = int32(disp)
	return m
}

// Plus returns m moved by index*scale bytes.
func (m Mem) Plus(index Reg, scale uint8) Mem { m.Index, m.Scale = index, scale; return m }

// Sized returns the unsigned integer of 1, 2, 4 or 8 bytes at m.
func (m Mem) Sized(size int) Mem { m.Size = uint8(size); return m }

// AsSigned returns m as a signed integer.
func (m Mem) AsSigned() Mem { m.Signed = true; return m }

// Label is a place in the program being built.
type Label int32

// Vec is a vector register of 16 bytes or, if Wide, of [Builder.Width] bytes.
// Its low bytes also serve as a float. No vector survives a call or an exit.
type Vec struct {
	N    uint8
	Wide bool
	Full bool // it has a whole block instead: see [Builder.BlockVec]
}

// NumVecs counts the vector registers.
const NumVecs = 14

// Narrow returns the low 16 bytes of v. Writing them leaves the rest undefined.
func (v Vec) Narrow() Vec { return Vec{N: v.N} }

// Lanes is a vector constant. It is repeated to fill a wide register.
type Lanes [16]byte

// Splat returns the constant with c in every byte.
func Splat(c byte) Lanes { return Repeat(uint64(c), 1) }

// Repeat returns the constant with value in every lane of size bytes.
func Repeat(value uint64, size int) (l Lanes) {
	for i := range l {
		l[i] = byte(value >> (i % size * 8))
	}
	return l
}

// Cond relates two integers.
type Cond uint8

// The conditions. Each even one is followed by its opposite.
const (
	EQ Cond = iota
	NE
	LT // signed
	GE
	GT
	LE
	Below // unsigned
	AboveEq
	Above
	BelowEq
	AnyBits // a&b != 0
	NoBits
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

func (Reg) operand()   {}
func (Imm) operand()   {}
func (Mem) operand()   {}
func (Label) operand() {}
func (Vec) operand()   {}
func (Lanes) operand() {}
