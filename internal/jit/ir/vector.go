package ir

// Vector and float operations. The destination's width is the operation's. Unless
// a method says otherwise, its last operand is a [Vec], [Lanes] or [Mem], and any
// registers may be the same. Lanes are bytes unless the name gives their bits.
// Nothing moves between the 16-byte halves of a wide vector, except in VCarry.
const (
	OpVMov        Op = "v.mov"
	OpVStore      Op = "v.store"
	OpVLoadSplit  Op = "v.load.split"
	OpVStoreSplit Op = "v.store.split"
	OpVFromReg    Op = "v.from.reg"
	OpVSetHigh    Op = "v.set.high"
	OpVToReg      Op = "v.to.reg"
	OpVAnd        Op = "v.and"
	OpVAndNot     Op = "v.and.not"
	OpVOr         Op = "v.or"
	OpVXor        Op = "v.xor"
	OpVAdd        Op = "v.add"
	OpVSub        Op = "v.sub"
	OpVSubFloor   Op = "v.sub.floor"
	OpVEqual      Op = "v.equal"
	OpVGreater    Op = "v.greater"
	OpVSelect     Op = "v.select"
	OpVShuffle    Op = "v.shuffle"
	OpVLookup     Op = "v.lookup"
	OpVHighNibble Op = "v.high.nibble"
	OpVCarry      Op = "v.carry"
	OpVShiftIn    Op = "v.shift.in"
	OpVMask       Op = "v.mask"
	OpVFirst      Op = "v.first"
	OpVIf         Op = "v.if"
	OpVSub16      Op = "v.sub16"
	OpVMul16      Op = "v.mul16"
	OpVMulHigh16  Op = "v.mul.high16"
	OpVShr16      Op = "v.shr16"
	OpVSub64      Op = "v.sub64"
	OpVShl64      Op = "v.shl64"
	OpVShr64      Op = "v.shr64"
	OpVMulLow32   Op = "v.mul.low32"
	OpVDot8       Op = "v.dot8"
	OpVDot16      Op = "v.dot16"
	OpVPack32     Op = "v.pack32"
	OpFFromInt    Op = "f.from.int"
	OpFMul        Op = "f.mul"
	OpFDiv        Op = "f.div"
	OpFNarrow     Op = "f.narrow"
)

// VMov sets d to x.
func (b *Builder) VMov(d Vec, x Operand) { b.op(OpVMov, d, x, nil) }

// VStore writes x at m.
func (b *Builder) VStore(m Mem, x Vec) { b.op(OpVStore, m, x, nil) }

// VLoadSplit loads the first 16 bytes of d from m and any second from m+step.
func (b *Builder) VLoadSplit(d Vec, m Mem, step int) { b.op(OpVLoadSplit, d, m, Imm(step)) }

// VStoreSplit writes the first 16 bytes of x at m, then any second at m+step.
func (b *Builder) VStoreSplit(m Mem, x Vec, step int) { b.op(OpVStoreSplit, m, x, Imm(step)) }

// VFromReg sets the first eight bytes of a narrow d to a [Reg] or to eight bytes
// of [Mem], and clears the next eight.
func (b *Builder) VFromReg(d Vec, x Operand) { b.op(OpVFromReg, d, x, nil) }

// VSetHigh sets the second eight bytes of a narrow d to x.
func (b *Builder) VSetHigh(d Vec, x Reg) { b.op(OpVSetHigh, d, x, nil) }

// VToReg sets d to the first (word 0) or second (word 1) eight bytes of x.
func (b *Builder) VToReg(d Reg, x Vec, word int) { b.op(OpVToReg, d, x, Imm(word)) }

// VAnd sets d to x & y.
func (b *Builder) VAnd(d, x Vec, y Operand) { b.op(OpVAnd, d, x, y) }

// VAndNot sets d to x &^ y.
func (b *Builder) VAndNot(d, x, y Vec) { b.op(OpVAndNot, d, x, y) }

// VOr sets d to x | y.
func (b *Builder) VOr(d, x Vec, y Operand) { b.op(OpVOr, d, x, y) }

// VXor sets d to x ^ y.
func (b *Builder) VXor(d, x Vec, y Operand) { b.op(OpVXor, d, x, y) }

// VAdd sets d to x + y, wrapping around.
func (b *Builder) VAdd(d, x Vec, y Operand) { b.op(OpVAdd, d, x, y) }

// VSub sets d to x - y, wrapping around.
func (b *Builder) VSub(d, x Vec, y Operand) { b.op(OpVSub, d, x, y) }

// VSubFloor sets d to the unsigned x - y, or to zero where that is negative.
func (b *Builder) VSubFloor(d, x Vec, y Operand) { b.op(OpVSubFloor, d, x, y) }

// VEqual sets d to the flags of x == y. A flag is a lane of all ones or all zeros.
func (b *Builder) VEqual(d, x Vec, y Operand) { b.op(OpVEqual, d, x, y) }

// VGreater sets d to the flags of the signed x > y. Either may be [Lanes].
func (b *Builder) VGreater(d Vec, x, y Operand) { b.op(OpVGreater, d, x, y) }

// VSelect sets d to set where flags are set and to clear elsewhere.
func (b *Builder) VSelect(d, flags, set, clear Vec) {
	b.emit(Instr{Op: OpVSelect, Dst: d, X: clear, Y: set, Z: flags})
}

// VShuffle sets each lane of d to table[index], or to zero where index is 128 or
// more. An index from 16 to 127 gives an undefined lane. Either may be [Lanes].
func (b *Builder) VShuffle(d Vec, table, index Operand) { b.op(OpVShuffle, d, table, index) }

// VLookup is like VShuffle, but below 128 only the low four bits of index count.
func (b *Builder) VLookup(d Vec, table Operand, index Vec) { b.op(OpVLookup, d, table, index) }

// VHighNibble sets d to x >> 4.
func (b *Builder) VHighNibble(d, x Vec) { b.op(OpVHighNibble, d, x, nil) }

// VCarry sets each half of d to the 16 bytes before that half of x, in a stream
// where previous comes just before x.
func (b *Builder) VCarry(d, previous, x Vec) { b.op(OpVCarry, d, previous, x) }

// VShiftIn sets each lane of d to the one n places (1 to 15) before it in the
// stream, given the result of VCarry for x.
func (b *Builder) VShiftIn(d, x, carry Vec, n int) {
	b.emit(Instr{Op: OpVShiftIn, Dst: d, X: x, Y: carry, Z: Imm(n)})
}

// VMask sets bit i of d to flag i and clears the rest. Prefer VFirst and VIf,
// which are cheaper on NEON.
func (b *Builder) VMask(d Reg, flags Vec) { b.op(OpVMask, d, flags, nil) }

// VFirst sets d to the index of the first flag that is set. If none is, d is the
// builder's Width.
func (b *Builder) VFirst(d Reg, flags Vec) { b.op(OpVFirst, d, flags, nil) }

// VIf jumps to target if x has [AnyBits] or [NoBits] set.
func (b *Builder) VIf(x Vec, cond Cond, target Label) {
	b.emit(Instr{Op: OpVIf, Cond: cond, Dst: target, X: x})
}

// VSub16 sets d to x - y.
func (b *Builder) VSub16(d, x Vec, y Operand) { b.op(OpVSub16, d, x, y) }

// VMul16 sets d to the low half of x * y.
func (b *Builder) VMul16(d, x Vec, y Operand) { b.op(OpVMul16, d, x, y) }

// VMulHigh16 sets d to the high half of the unsigned x * y.
func (b *Builder) VMulHigh16(d, x Vec, y Operand) { b.op(OpVMulHigh16, d, x, y) }

// VShr16 sets d to the unsigned x >> n, for n from 1 to 15.
func (b *Builder) VShr16(d, x Vec, n int) { b.op(OpVShr16, d, x, Imm(n)) }

// VSub64 sets d to x - y.
func (b *Builder) VSub64(d, x Vec, y Operand) { b.op(OpVSub64, d, x, y) }

// VShl64 sets d to x << n, for n from 1 to 63.
func (b *Builder) VShl64(d, x Vec, n int) { b.op(OpVShl64, d, x, Imm(n)) }

// VShr64 sets d to the unsigned x >> n, for n from 1 to 63.
func (b *Builder) VShr64(d, x Vec, n int) { b.op(OpVShr64, d, x, Imm(n)) }

// VMulLow32 sets each 64-bit lane of d to the product of the low halves of x and y.
func (b *Builder) VMulLow32(d, x Vec, y Operand) { b.op(OpVMulLow32, d, x, y) }

// VDot8 multiplies bytes, which must be below 128, and adds each two neighbours
// into a 16-bit lane.
func (b *Builder) VDot8(d, x Vec, y Operand) { b.op(OpVDot8, d, x, y) }

// VDot16 multiplies 16-bit lanes, which must be below 32768, and adds each two
// neighbours into a 32-bit lane.
func (b *Builder) VDot16(d, x Vec, y Operand) { b.op(OpVDot16, d, x, y) }

// VPack32 narrows the 32-bit lanes of x and then of y, which must be below 65536,
// to 16 bits.
func (b *Builder) VPack32(d, x, y Vec) { b.op(OpVPack32, d, x, y) }

// FFromInt sets the float64 in d to the signed x.
func (b *Builder) FFromInt(d Vec, x Reg) { b.op(OpFFromInt, d, x, nil) }

// FMul sets the float64 in d to x times the float64 at y.
func (b *Builder) FMul(d, x Vec, y Mem) { b.op(OpFMul, d, x, y) }

// FDiv sets the float64 in d to x divided by the float64 at y.
func (b *Builder) FDiv(d, x Vec, y Mem) { b.op(OpFDiv, d, x, y) }

// FNarrow sets the first four bytes of d to the float64 in x as a float32.
func (b *Builder) FNarrow(d, x Vec) { b.op(OpFNarrow, d, x, nil) }
