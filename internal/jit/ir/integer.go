package ir

// Integer operations. Unless a method says otherwise, its last operand is a
// [Reg], an [Imm] or eight bytes of [Mem], and any registers may be the same.
const (
	OpMov           Op = "mov"
	OpAcquire       Op = "acquire"
	OpStore         Op = "store"
	OpStoreText     Op = "store.text"
	OpPrefetch      Op = "prefetch"
	OpLea           Op = "lea"
	OpAdd           Op = "add"
	OpSub           Op = "sub"
	OpMul           Op = "mul"
	OpMulWide       Op = "mul.wide"
	OpAnd           Op = "and"
	OpAndNot        Op = "and.not"
	OpOr            Op = "or"
	OpXor           Op = "xor"
	OpShl           Op = "shl"
	OpShr           Op = "shr"
	OpSar           Op = "sar"
	OpNeg           Op = "neg"
	OpLowBits       Op = "low.bits"
	OpClearLowest   Op = "clear.lowest"
	OpPrefixXor     Op = "prefix.xor"
	OpTrailingZeros Op = "trailing.zeros"
	OpLeadingZeros  Op = "leading.zeros"
	OpOnesCount     Op = "ones.count"
	OpSwapBytes     Op = "swap.bytes"
	OpSetIf         Op = "set.if"
	OpMovIf         Op = "mov.if"
)

// Mov sets d to a register, a constant, memory of any size or a label's address.
func (b *Builder) Mov(d Reg, x Operand) { b.op(OpMov, d, x, nil) }

// Acquire sets d to the aligned word at address, which another thread publishes
// atomically. Later loads see all that the thread wrote before. After a plain Mov
// that holds only for loads whose address is computed from d.
func (b *Builder) Acquire(d, address Reg) { b.op(OpAcquire, d, address, nil) }

// Store writes the low m.Size bytes of a [Reg] or [Imm].
func (b *Builder) Store(m Mem, x Operand) { b.op(OpStore, m, x, nil) }

// StoreText writes text at m and may overwrite up to 15 bytes after it.
func (b *Builder) StoreText(m Mem, text string) { b.emit(Instr{Op: OpStoreText, Dst: m, Text: text}) }

// Prefetch asks for the cache line at m. It has no other effect, and m may be any address.
func (b *Builder) Prefetch(m Mem) { b.op(OpPrefetch, nil, m, nil) }

// Lea sets d to the address of m.
func (b *Builder) Lea(d Reg, m Mem) { b.op(OpLea, d, m, nil) }

// Add sets d to x + y.
func (b *Builder) Add(d, x Reg, y Operand) { b.op(OpAdd, d, x, y) }

// Sub sets d to x - y.
func (b *Builder) Sub(d, x Reg, y Operand) { b.op(OpSub, d, x, y) }

// Mul sets d to the low half of x * y.
func (b *Builder) Mul(d, x Reg, y Operand) { b.op(OpMul, d, x, y) }

// MulWide sets hi and lo to the unsigned product x * y. If they are one register
// it gets the high half.
func (b *Builder) MulWide(hi, lo, x Reg, y Operand) {
	b.emit(Instr{Op: OpMulWide, Dst: hi, X: x, Y: y, Z: lo})
}

// And sets d to x & y.
func (b *Builder) And(d, x Reg, y Operand) { b.op(OpAnd, d, x, y) }

// AndNot sets d to x &^ y.
func (b *Builder) AndNot(d, x, y Reg) { b.op(OpAndNot, d, x, y) }

// Or sets d to x | y.
func (b *Builder) Or(d, x Reg, y Operand) { b.op(OpOr, d, x, y) }

// Xor sets d to x ^ y.
func (b *Builder) Xor(d, x Reg, y Operand) { b.op(OpXor, d, x, y) }

// Shl sets d to x << (n&63), where n is a [Reg] or [Imm].
func (b *Builder) Shl(d, x Reg, n Operand) { b.op(OpShl, d, x, n) }

// Shr is like Shl for an unsigned shift to the right.
func (b *Builder) Shr(d, x Reg, n Operand) { b.op(OpShr, d, x, n) }

// Sar is like Shl for a signed shift to the right.
func (b *Builder) Sar(d, x Reg, n Operand) { b.op(OpSar, d, x, n) }

// Neg sets d to -x.
func (b *Builder) Neg(d, x Reg) { b.op(OpNeg, d, x, nil) }

// LowBits sets d to the low n bits of x, for n from 0 to 63.
func (b *Builder) LowBits(d, x, n Reg) { b.op(OpLowBits, d, x, n) }

// ClearLowest sets d to x & (x-1).
func (b *Builder) ClearLowest(d, x Reg) { b.op(OpClearLowest, d, x, nil) }

// PrefixXor sets each bit of d to the parity of the bits of x up to and including it.
func (b *Builder) PrefixXor(d, x Reg) { b.op(OpPrefixXor, d, x, nil) }

// TrailingZeros counts as [math/bits.TrailingZeros64] does.
func (b *Builder) TrailingZeros(d, x Reg) { b.op(OpTrailingZeros, d, x, nil) }

// LeadingZeros counts as [math/bits.LeadingZeros64] does.
func (b *Builder) LeadingZeros(d, x Reg) { b.op(OpLeadingZeros, d, x, nil) }

// OnesCount counts as [math/bits.OnesCount64] does.
func (b *Builder) OnesCount(d, x Reg) { b.op(OpOnesCount, d, x, nil) }

// SwapBytes sets d to x with its eight bytes reversed.
func (b *Builder) SwapBytes(d, x Reg) { b.op(OpSwapBytes, d, x, nil) }

// SetIf sets d to 1 if x cond y and else to 0. The operands are as in If.
func (b *Builder) SetIf(d Reg, x Operand, cond Cond, y Operand) {
	b.emit(Instr{Op: OpSetIf, Cond: cond, Dst: d, X: x, Y: y})
}

// MovIf sets d to value, a [Reg] or [Imm], if x cond y, without a branch.
func (b *Builder) MovIf(d Reg, value, x Operand, cond Cond, y Operand) {
	b.emit(Instr{Op: OpMovIf, Cond: cond, Dst: d, X: x, Y: y, Z: value})
}
