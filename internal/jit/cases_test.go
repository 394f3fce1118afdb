package jit_test

import (
	"math"
	"math/bits"
	"math/rand/v2"

	. "github.com/mach/mach/internal/jit/ir"
)

// picker makes up operands, and adjusts a model's state so that they are valid.
type picker struct {
	*rand.Rand
	*Builder
	m      *model
	target Label // for jumps
	wide   bool
	full   bool
	few    bool // draw from few registers, so that operands coincide
}

// edges are where some encoding of a constant or displacement starts or ends.
var edges = []int64{
	0, 8, 16, 64, 1 << 7, 1 << 8, 1 << 9, 1 << 10, 1 << 12, 1 << 13, 1 << 14, 1 << 15, 1 << 16,
	1 << 24, 1 << 31, 1 << 32, 1 << 48, math.MinInt64,
}

func oneOf[T any](p *picker, choices ...T) T { return choices[p.IntN(len(choices))] }

func (p *picker) number() uint64 {
	var n uint64
	switch p.IntN(8) {
	case 0:
		n = p.Uint64()
	case 1:
		n = p.Uint64() >> p.IntN(64)
	case 2: // a repeated, rotated run of ones
		size := 2 << p.IntN(6)
		n = bits.RotateLeft64(math.MaxUint64/(1<<size-1)*(1<<p.IntN(size)-1), p.IntN(64))
	case 3: // some 16-bit parts missing
		for range 4 {
			n = n<<16 | oneOf(p, 0, 0, 0xFFFF, p.Uint64N(1<<16))
		}
	case 4:
		n = p.Uint64N(1<<12) << oneOf(p, 0, 12, p.IntN(53))
	case 5:
		n = p.Uint64N(18)
	default:
		n = uint64(oneOf(p, edges...) + oneOf[int64](p, -16, -8, -1, -1, 0, 0, 1, 8))
	}
	return oneOf(p, n, n, n, -n)
}

func (p *picker) imm() Imm { return Bits(p.number()) }

// dst returns a register that may be written, and src one that may be read.
func (p *picker) dst() Reg {
	if p.few {
		return oneOf(p, Cursor, Frame, A)
	}
	return Reg(p.IntN(NumRegs))
}

func (p *picker) src() Reg {
	if p.IntN(NumRegs) == 0 {
		return State
	}
	return p.dst()
}

// mem returns eight bytes with room after them, and sets the registers that name them.
func (p *picker) mem() Mem {
	at := Mem{Base: p.src(), Size: 8, Disp: oneOf(p, 0, int32(p.number()), int32(p.number()))}
	if p.IntN(2) == 0 {
		at = at.Plus(p.dst(), oneOf[uint8](p, 1, 2, 4, 8))
	}
	at.Disp = min(at.Disp, math.MaxInt32-128)
	want := p.m.memoryStart() + 16 + p.Uint64N(64)
	switch missing := int64(want - uint64(at.Disp)); {
	case at.Base == State && at.Scale == 0:
		at.Disp = int32(want - p.m.origin)
	case at.Base == State:
		p.m.Regs[at.Index] = uintptr((missing - int64(p.m.origin)) / int64(at.Scale))
	case at.Base == at.Index && at.Scale != 0:
		p.m.Regs[at.Base] = uintptr(missing / int64(at.Scale+1))
	default:
		p.m.Regs[at.Base] += uintptr(want - p.m.address(at))
	}
	return at
}

func (p *picker) sized() Mem { return p.mem().Sized(1 << p.IntN(4)) }

func (p *picker) regOrImm() Operand { return oneOf[Operand](p, p.src(), p.imm()) }

func (p *picker) last() Operand {
	if p.IntN(4) == 0 {
		return p.mem()
	}
	return oneOf[Operand](p, p.src(), p.imm(), p.imm())
}

// comparison returns operands for If that are often equal or nearly so.
func (p *picker) comparison() (Operand, Cond, Operand) {
	cond, near := Cond(p.IntN(int(NoBits)+1)), oneOf[uint64](p, 0, 0, 1, math.MaxUint64, p.number())
	y := oneOf(p, p.imm(), p.imm(), 0, 1<<p.IntN(64))
	if p.IntN(3) == 0 {
		x := p.sized()
		if x.Size < 8 {
			y &= 1<<(8*x.Size) - 1
			if LT <= cond && cond <= LE {
				cond += Below - LT
			}
		}
		setLane(p.m.bytes(x), int(x.Size), 0, oneOf(p, uint64(y), ^uint64(y))+near)
		return x, cond, y
	}
	if p.IntN(3) == 0 {
		x, y := p.src(), p.mem()
		setLane(p.m.bytes(y), 8, 0, p.m.reg(x)+near)
		return x, cond, y
	}
	x, other := p.dst(), oneOf[Operand](p, p.src(), y, y)
	p.m.Regs[x] = uintptr(oneOf(p, p.m.integer(other), ^p.m.integer(other)) + near)
	return x, cond, other
}

func (p *picker) vec() Vec {
	if p.few {
		return Vec{N: oneOf[uint8](p, 0, 8, NumVecs-1), Wide: p.wide}
	}
	return Vec{N: uint8(p.IntN(NumVecs)), Wide: p.wide}
}

// blockVec is like vec, for the operations that take a [Builder.BlockVec] too.
func (p *picker) blockVec() Vec {
	v := p.vec()
	v.Full = p.full
	return v
}

func (p *picker) narrow() Vec { return p.vec().Narrow() }

func (p *picker) fill(b []byte) {
	common := p.IntN(2) == 0
	for i := range b {
		n := p.Uint32()
		if b[i] = byte(n); common {
			b[i] = "\x00\x01\x0F\x10\x7F\x80\x8F\xFF"[n&7]
		}
	}
}

func (p *picker) lanes() (l Lanes) {
	if p.IntN(2) == 0 {
		return Repeat(p.number(), 1<<p.IntN(4))
	}
	p.fill(l[:])
	return l
}

func (p *picker) vecOrLanes() Operand { return oneOf[Operand](p, p.vec(), p.lanes()) }

func (p *picker) vectorLast() Operand {
	if p.IntN(3) == 0 {
		return p.mem()
	}
	return p.vecOrLanes()
}

// within clears the bits outside mask in each eight bytes of o.
func within[O Operand](p *picker, o O, mask uint64) O {
	apply := func(b []byte) {
		for i := range len(b) / 8 {
			setLane(b, 8, i, lane(b, 8, i)&mask)
		}
	}
	switch v := Operand(o).(type) {
	case Vec:
		apply(p.m.vecs[v.N][:])
	case Mem:
		apply(p.m.bytes(v)[:maxWidth])
	case Lanes:
		apply(v[:])
		return Operand(v).(O)
	}
	return o
}

// sparse returns a vector in which the lanes of a random set have a value.
func (p *picker) sparse(value byte) Vec {
	v := p.vec()
	width := int(choose(p.full, BlockSize, BlockSize/2))
	set := oneOf(p, 0, 1<<p.IntN(width), 1<<p.IntN(width), p.Uint64(), p.Uint64()<<p.IntN(width), math.MaxUint64)
	for i := range maxWidth {
		p.m.vecs[v.N][i] = byte(set>>i&1) * value
	}
	return v
}

// float makes the float64 at the start of b finite and not zero.
func (p *picker) float(b []byte) {
	setLane(b, 8, 0, oneOf(p, p.Uint64()&^(1<<52)|1, math.Float64bits(p.NormFloat64()*1e9)))
}

func binaryCase(op func(*Builder, Reg, Reg, Operand)) func(*picker) {
	return func(p *picker) { op(p.Builder, p.dst(), p.src(), p.last()) }
}

func shiftCase(op func(*Builder, Reg, Reg, Operand)) func(*picker) {
	return func(p *picker) { op(p.Builder, p.dst(), p.src(), p.regOrImm()) }
}

func unaryCase(op func(*Builder, Reg, Reg)) func(*picker) {
	return func(p *picker) { op(p.Builder, p.dst(), p.src()) }
}

func maskedCase(op func(*Builder, Vec, Vec, Operand), mask uint64) func(*picker) {
	return func(p *picker) { op(p.Builder, p.vec(), within(p, p.vec(), mask), within(p, p.vectorLast(), mask)) }
}

func vectorCase(op func(*Builder, Vec, Vec, Operand)) func(*picker) {
	return maskedCase(op, math.MaxUint64)
}

func orCase(p *picker) {
	if p.full {
		p.VOr(p.blockVec(), p.blockVec(), p.blockVec())
	} else {
		p.VOr(p.vec(), p.vec(), p.vectorLast())
	}
}

func matchCase(p *picker) {
	defer p.Scope()()
	x, y := p.sparse(byte(p.number())), p.sparse(byte(p.number()))
	for range p.IntN(NumVecs) {
		p.Vec()
	}
	x.Wide, y.Wide, x.Full, y.Full = p.Width > 16, p.Width > 16, p.full, p.full
	p.VMatch(p.dst(), x, y)
}

func vectorShiftCase(op func(*Builder, Vec, Vec, int), bits int) func(*picker) {
	return func(p *picker) { op(p.Builder, p.vec(), p.vec(), 1+p.IntN(bits-1)) }
}

func floatCase(op func(*Builder, Vec, Vec, Mem)) func(*picker) {
	return func(p *picker) {
		x, y := p.narrow(), p.mem()
		p.float(p.m.vecs[x.N][:])
		p.float(p.m.bytes(y))
		op(p.Builder, p.narrow(), x, y)
	}
}

// cases has, for each operation on data, a function that emits it in a random form.
var cases = map[Op]func(*picker){
	OpMov:   func(p *picker) { p.Mov(p.dst(), oneOf[Operand](p, p.regOrImm(), p.signedOrNot())) },
	OpStore: func(p *picker) { p.Store(p.sized(), p.regOrImm()) },
	OpStoreText: func(p *picker) {
		text := make([]byte, oneOf(p, p.IntN(10), p.IntN(70)))
		p.fill(text)
		p.StoreText(p.mem(), string(text))
	},
	OpAcquire: func(p *picker) {
		address := p.dst()
		p.m.Regs[address] = uintptr(p.m.memoryStart()) + 8*uintptr(p.IntN(8))
		p.Acquire(p.dst(), address)
	},
	OpPrefetch: func(p *picker) { p.Prefetch(p.mem()) },
	OpLea:      func(p *picker) { p.Lea(p.dst(), p.mem()) },
	OpAdd:      binaryCase((*Builder).Add),
	OpSub:      binaryCase((*Builder).Sub),
	OpMul:      binaryCase((*Builder).Mul),
	OpAnd:      binaryCase((*Builder).And),
	OpOr:       binaryCase((*Builder).Or),
	OpXor:      binaryCase((*Builder).Xor),
	OpShl:      shiftCase((*Builder).Shl),
	OpShr:      shiftCase((*Builder).Shr),
	OpSar:      shiftCase((*Builder).Sar),
	OpMulWide:  func(p *picker) { p.MulWide(p.dst(), p.dst(), p.src(), p.last()) },
	OpAndNot:   func(p *picker) { p.AndNot(p.dst(), p.src(), p.src()) },
	OpLowBits: func(p *picker) {
		n := p.dst()
		p.m.Regs[n] &= 63
		p.LowBits(p.dst(), p.src(), n)
	},
	OpNeg:           unaryCase((*Builder).Neg),
	OpClearLowest:   unaryCase((*Builder).ClearLowest),
	OpPrefixXor:     unaryCase((*Builder).PrefixXor),
	OpTrailingZeros: unaryCase((*Builder).TrailingZeros),
	OpLeadingZeros:  unaryCase((*Builder).LeadingZeros),
	OpOnesCount:     unaryCase((*Builder).OnesCount),
	OpSwapBytes:     unaryCase((*Builder).SwapBytes),
	OpIf: func(p *picker) {
		x, cond, y := p.comparison()
		p.If(x, cond, y, p.target)
	},
	OpSetIf: func(p *picker) {
		x, cond, y := p.comparison()
		p.SetIf(p.dst(), x, cond, y)
	},
	OpMovIf: func(p *picker) {
		x, cond, y := p.comparison()
		p.MovIf(p.dst(), p.regOrImm(), x, cond, y)
	},

	OpVMov:        func(p *picker) { p.VMov(p.blockVec(), p.vectorLast()) },
	OpVStore:      func(p *picker) { p.VStore(p.mem(), p.blockVec()) },
	OpVLoadSplit:  func(p *picker) { p.VLoadSplit(p.vec(), p.mem(), p.IntN(33)) },
	OpVStoreSplit: func(p *picker) { p.VStoreSplit(p.mem(), p.vec(), p.IntN(33)) },
	OpVFromReg:    func(p *picker) { p.VFromReg(p.narrow(), oneOf[Operand](p, p.src(), p.mem())) },
	OpVSetHigh:    func(p *picker) { p.VSetHigh(p.narrow(), p.src()) },
	OpVToReg:      func(p *picker) { p.VToReg(p.dst(), p.vec(), p.IntN(2)) },
	OpVAnd:        vectorCase((*Builder).VAnd),
	OpVOr:         orCase,
	OpVMatch:      matchCase,
	OpVXor:        vectorCase((*Builder).VXor),
	OpVAdd:        vectorCase((*Builder).VAdd),
	OpVSub:        vectorCase((*Builder).VSub),
	OpVSubFloor:   vectorCase((*Builder).VSubFloor),
	OpVEqual:      vectorCase((*Builder).VEqual),
	OpVSub16:      vectorCase((*Builder).VSub16),
	OpVMul16:      vectorCase((*Builder).VMul16),
	OpVMulHigh16:  vectorCase((*Builder).VMulHigh16),
	OpVSub64:      vectorCase((*Builder).VSub64),
	OpVMulLow32:   vectorCase((*Builder).VMulLow32),
	OpVDot8:       maskedCase((*Builder).VDot8, 0x7F7F7F7F7F7F7F7F),
	OpVDot16:      maskedCase((*Builder).VDot16, 0x7FFF7FFF7FFF7FFF),
	OpVShr16:      vectorShiftCase((*Builder).VShr16, 16),
	OpVShl64:      vectorShiftCase((*Builder).VShl64, 64),
	OpVShr64:      vectorShiftCase((*Builder).VShr64, 64),
	OpVAndNot:     func(p *picker) { p.VAndNot(p.vec(), p.vec(), p.vec()) },
	OpVGreater:    func(p *picker) { p.VGreater(p.vec(), p.vecOrLanes(), p.vectorLast()) },
	OpVSelect:     func(p *picker) { p.VSelect(p.vec(), p.sparse(0xFF), p.vec(), p.vec()) },
	OpVShuffle: func(p *picker) {
		p.VShuffle(p.vec(), p.vecOrLanes(), within(p, p.vectorLast(), oneOf[uint64](p, 0x8F8F8F8F8F8F8F8F, math.MaxUint64)))
	},
	OpVLookup:     func(p *picker) { p.VLookup(p.vec(), p.vectorLast(), p.vec()) },
	OpVHighNibble: func(p *picker) { p.VHighNibble(p.vec(), p.vec()) },
	OpVCarry:      func(p *picker) { p.VCarry(p.vec(), p.vec(), p.vec()) },
	OpVShiftIn:    func(p *picker) { p.VShiftIn(p.vec(), p.vec(), p.vec(), 1+p.IntN(15)) },
	OpVMask:       func(p *picker) { p.VMask(p.dst(), p.sparse(0xFF)) },
	OpVFirst:      func(p *picker) { p.VFirst(p.dst(), p.sparse(0xFF)) },
	OpVIf:         func(p *picker) { p.VIf(p.sparse(1<<p.IntN(8)), oneOf(p, AnyBits, NoBits), p.target) },
	OpVPack32: func(p *picker) {
		p.VPack32(p.vec(), within(p, p.vec(), 0x0000FFFF0000FFFF), within(p, p.vec(), 0x0000FFFF0000FFFF))
	},
	OpFFromInt: func(p *picker) { p.FFromInt(p.narrow(), p.src()) },
	OpFMul:     floatCase((*Builder).FMul),
	OpFDiv:     floatCase((*Builder).FDiv),
	OpFNarrow: func(p *picker) {
		x := p.narrow()
		p.float(p.m.vecs[x.N][:])
		p.FNarrow(p.narrow(), x)
	},
}

func (p *picker) signedOrNot() Mem {
	at := p.sized()
	return oneOf(p, at, at.AsSigned())
}

// newPicker returns a picker with a random world that is to be copied to origin.
func newPicker(r *rand.Rand, b *Builder, origin uint64) *picker {
	p := &picker{Rand: r, Builder: b, m: &model{origin: origin, width: b.Width, widest: b.BlockStep()}}
	p.wide, p.few = b.Width > 16 && r.IntN(2) == 0, r.IntN(3) == 0
	p.full = p.wide && b.FullVectors && r.IntN(2) == 0
	for i := range p.m.Regs {
		p.m.Regs[i] = uintptr(p.number())
	}
	for i := range p.m.vecs {
		p.fill(p.m.vecs[i][:])
	}
	p.fill(p.m.memory[:])
	return p
}
