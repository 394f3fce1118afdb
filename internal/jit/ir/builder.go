package ir

import (
	"math/bits"
	"slices"
)

// Op names an operation. The [Builder] method of the same name defines it.
type Op string

// Instr is one operation. Operands that it does not use are nil.
type Instr struct {
	Op      Op
	Cond    Cond
	Dst     Operand // the result, or the target of a jump
	X, Y, Z Operand
	Text    string
}

// Program is code ready to be lowered. It has no entry point other than its labels.
type Program struct {
	Instrs []Instr
	Labels int
}

// Image is a lowered [Program].
type Image struct {
	Bytes  []byte
	Labels []int // the offset of each label
	Instrs []int // the offset of each instruction, and last the end of the code
}

// Builder collects a [Program].
type Builder struct {
	// Width is the size in bytes of a wide vector: 16 or 32.
	Width int
	// FullVectors is set if the CPU has vectors of [BlockSize] bytes too.
	FullVectors bool

	current, cold []Instr
	labels        int
	temps, vecs   uint16 // the registers in use
}

// NewBuilder returns a builder for a back end whose vectors have width bytes.
func NewBuilder(width int) *Builder { return &Builder{Width: width} }

// ColdNote is the note that stands between hot and cold code.
const ColdNote = "cold code"

// Program returns the hot code followed by the cold code.
func (b *Builder) Program() Program {
	return Program{Instrs: slices.Concat(b.current, []Instr{{Op: OpNote, Text: ColdNote}}, b.cold), Labels: b.labels}
}

func (b *Builder) emit(in Instr) { b.current = append(b.current, withOrigin(in)) }

func (b *Builder) op(op Op, dst, x, y Operand) { b.emit(Instr{Op: op, Dst: dst, X: x, Y: y}) }

// Temp takes a temporary register until the end of the scope. There are six.
func (b *Builder) Temp() Reg { return firstTemp + Reg(take(&b.temps, NumRegs-int(firstTemp))) }

// Vec takes a wide vector register until the end of the scope.
func (b *Builder) Vec() Vec { return Vec{N: take(&b.vecs, NumVecs), Wide: b.Width > 16} }

// Vec16 takes a 16-byte vector register until the end of the scope.
func (b *Builder) Vec16() Vec { return b.Vec().Narrow() }

func take(used *uint16, count int) uint8 {
	n := bits.TrailingZeros16(^*used)
	if n >= count {
		panic("ir: out of registers")
	}
	*used |= 1 << n
	return uint8(n)
}

// Free gives temporaries back before their scope ends.
func (b *Builder) Free(temps ...Reg) {
	for _, r := range temps {
		b.temps &^= 1 << (r - firstTemp)
	}
}

// Scope returns a function that frees the registers taken from now on.
func (b *Builder) Scope() (end func()) {
	temps, vecs := b.temps, b.vecs
	return func() { b.temps, b.vecs = temps, vecs }
}

// Label returns a label to be bound later.
func (b *Builder) Label() Label {
	b.labels++
	return Label(b.labels - 1)
}

// Here returns a label bound to the next instruction.
func (b *Builder) Here() Label {
	l := b.Label()
	b.Bind(l)
	return l
}

// Cold emits body out of line, in a scope of its own, and returns its label.
// Control must not run off its end.
func (b *Builder) Cold(body func()) Label {
	defer b.Scope()()
	outer := b.current
	b.current = nil
	start := b.Here()
	body()
	b.cold = append(b.cold, b.current...)
	b.current = outer
	return start
}

// When emits body in line, to run only if x cond y.
func (b *Builder) When(x Operand, cond Cond, y Operand, body func()) {
	skip := b.Label()
	b.If(x, cond.Not(), y, skip)
	body()
	b.Bind(skip)
}

// Rarely emits body out of line, to run only if x cond y and then to go on here.
func (b *Builder) Rarely(x Operand, cond Cond, y Operand, body func()) {
	back := b.Label()
	b.If(x, cond, y, b.Cold(func() {
		body()
		b.Jump(back)
	}))
	b.Bind(back)
}

// Func starts an aligned routine that listings and profiles call name.
func (b *Builder) Func(name string) Label {
	b.emit(Instr{Op: OpFunc, Text: name})
	return b.Here()
}

// Prepend emits body before all the hot code so far, for a prologue that depends
// on what follows it.
func (b *Builder) Prepend(body func()) {
	rest := b.current
	b.current = nil
	body()
	b.current = append(b.current, rest...)
}
