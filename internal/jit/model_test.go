package jit_test

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
)

const maxWidth = BlockSize

type vector [maxWidth]byte

// world is everything that an operation can see or change.
type world struct {
	jit.Machine
	vecs   [NumVecs]vector
	memory [256]byte
	next   uintptr
}

// model gives each operation its meaning, as the Builder's methods document it.
// It works on a copy of the world at origin.
type model struct {
	world
	origin uint64
	width  int
	widest int

	// The bytes whose values are not defined are marked with 0xFF.
	looseVecs   [NumVecs]vector
	looseMemory [256]byte
}

func (m *model) reg(r Reg) uint64 {
	if r == State {
		return m.origin
	}
	return uint64(m.Regs[r])
}

func (m *model) memoryStart() uint64 { return m.origin + uint64(unsafe.Offsetof(m.memory)) }

func (m *model) address(at Mem) uint64 {
	return m.reg(at.Base) + m.reg(at.Index)*uint64(at.Scale) + uint64(at.Disp)
}

func (m *model) bytes(at Mem) []byte { return m.memory[m.address(at)-m.memoryStart():] }

func (m *model) write(at Mem, data []byte) {
	copy(m.bytes(at), data)
	clear(m.looseMemory[m.address(at)-m.memoryStart():][:len(data)])
}

func lane(b []byte, size, i int) uint64 {
	var word [8]byte
	copy(word[:size], b[i*size:])
	return binary.LittleEndian.Uint64(word[:])
}

func setLane(b []byte, size, i int, value uint64) {
	copy(b[i*size:], binary.LittleEndian.AppendUint64(nil, value)[:size])
}

func (m *model) integer(o Operand) uint64 {
	switch o := o.(type) {
	case Reg:
		return m.reg(o)
	case Imm:
		return uint64(o)
	case Mem:
		value := lane(m.bytes(o), int(o.Size), 0)
		if spare := 64 - 8*o.Size; o.Signed {
			return uint64(int64(value) << spare >> spare)
		}
		return value
	}
	return 0
}

func (m *model) vector(o Operand) (v vector) {
	switch o := o.(type) {
	case Vec:
		v = m.vecs[o.N]
	case Mem:
		copy(v[:], m.bytes(o))
	case Lanes:
		for i := range v {
			v[i] = o[i%len(o)]
		}
	}
	return v
}

func (m *model) size(v Operand) int {
	switch v := v.(Vec); {
	case v.Full:
		return BlockSize
	case v.Wide:
		return m.width
	}
	return 16
}

func holds(x uint64, c Cond, y uint64) bool {
	return [...]bool{
		EQ: x == y, NE: x != y,
		LT: int64(x) < int64(y), GE: int64(x) >= int64(y), GT: int64(x) > int64(y), LE: int64(x) <= int64(y),
		Below: x < y, AboveEq: x >= y, Above: x > y, BelowEq: x <= y,
		AnyBits: x&y != 0, NoBits: x&y == 0,
	}[c]
}

func choose(first bool, x, y uint64) uint64 {
	if first {
		return x
	}
	return y
}

var integerMeaning = map[Op]func(x, y uint64) uint64{
	OpMov:         func(x, _ uint64) uint64 { return x },
	OpAdd:         func(x, y uint64) uint64 { return x + y },
	OpSub:         func(x, y uint64) uint64 { return x - y },
	OpMul:         func(x, y uint64) uint64 { return x * y },
	OpAnd:         func(x, y uint64) uint64 { return x & y },
	OpAndNot:      func(x, y uint64) uint64 { return x &^ y },
	OpOr:          func(x, y uint64) uint64 { return x | y },
	OpXor:         func(x, y uint64) uint64 { return x ^ y },
	OpShl:         func(x, y uint64) uint64 { return x << (y & 63) },
	OpShr:         func(x, y uint64) uint64 { return x >> (y & 63) },
	OpSar:         func(x, y uint64) uint64 { return uint64(int64(x) >> (y & 63)) },
	OpNeg:         func(x, _ uint64) uint64 { return -x },
	OpLowBits:     func(x, y uint64) uint64 { return x & (1<<y - 1) },
	OpClearLowest: func(x, _ uint64) uint64 { return x & (x - 1) },
	OpPrefixXor: func(x, _ uint64) (parities uint64) {
		for ; x != 0; x <<= 1 {
			parities ^= x
		}
		return parities
	},
	OpTrailingZeros: func(x, _ uint64) uint64 { return uint64(bits.TrailingZeros64(x)) },
	OpLeadingZeros:  func(x, _ uint64) uint64 { return uint64(bits.LeadingZeros64(x)) },
	OpOnesCount:     func(x, _ uint64) uint64 { return uint64(bits.OnesCount64(x)) },
	OpSwapBytes:     func(x, _ uint64) uint64 { return bits.ReverseBytes64(x) },
}

// laneMeaning has the operations that work on each lane by itself.
var laneMeaning = map[Op]struct {
	size int
	of   func(x, y uint64) uint64
}{
	OpVMov:        {8, integerMeaning[OpMov]},
	OpVAnd:        {8, integerMeaning[OpAnd]},
	OpVAndNot:     {8, integerMeaning[OpAndNot]},
	OpVOr:         {8, integerMeaning[OpOr]},
	OpVXor:        {8, integerMeaning[OpXor]},
	OpVAdd:        {1, integerMeaning[OpAdd]},
	OpVSub:        {1, integerMeaning[OpSub]},
	OpVSubFloor:   {1, func(x, y uint64) uint64 { return x - min(x, y) }},
	OpVEqual:      {1, func(x, y uint64) uint64 { return choose(x == y, 0xFF, 0) }},
	OpVGreater:    {1, func(x, y uint64) uint64 { return choose(int8(x) > int8(y), 0xFF, 0) }},
	OpVHighNibble: {1, func(x, _ uint64) uint64 { return x >> 4 }},
	OpVSub16:      {2, integerMeaning[OpSub]},
	OpVMul16:      {2, integerMeaning[OpMul]},
	OpVMulHigh16:  {2, func(x, y uint64) uint64 { return x * y >> 16 }},
	OpVShr16:      {2, integerMeaning[OpShr]},
	OpVSub64:      {8, integerMeaning[OpSub]},
	OpVShl64:      {8, integerMeaning[OpShl]},
	OpVShr64:      {8, integerMeaning[OpShr]},
	OpVMulLow32:   {8, func(x, y uint64) uint64 { return x << 32 >> 32 * (y << 32 >> 32) }},
	OpVDot8:       {2, func(x, y uint64) uint64 { return x&0xFF*(y&0xFF) + x>>8*(y>>8) }},
	OpVDot16:      {4, func(x, y uint64) uint64 { return x&0xFFFF*(y&0xFFFF) + x>>16*(y>>16) }},
}

// step runs one operation and reports whether it jumps.
func (m *model) step(in Instr) (jumps bool) {
	switch d := in.Dst.(type) {
	case Label:
		if in.Op == OpVIf {
			x := m.vector(in.X)
			clear(x[m.size(in.X):])
			return (x != vector{}) == (in.Cond == AnyBits)
		}
		return in.Op == OpJump || in.Op == OpIf && holds(m.integer(in.X), in.Cond, m.integer(in.Y))
	case Reg:
		m.Regs[d] = uintptr(m.integerResult(in))
	case Mem:
		m.store(d, in)
	case Vec:
		value, loose := m.vectorResult(in)
		for i := m.size(d); i < maxWidth; i++ {
			loose[i] = 0xFF
		}
		m.vecs[d.N], m.looseVecs[d.N] = value, loose
	}
	return false
}

func (m *model) integerResult(in Instr) uint64 {
	switch in.Op {
	case OpAcquire:
		return m.integer(At(in.X.(Reg), 0))
	case OpLea:
		return m.address(in.X.(Mem))
	case OpVToReg:
		x := m.vector(in.X)
		return lane(x[:], 8, int(in.Y.(Imm)))
	case OpVMatch:
		var mask uint64
		y := m.vector(in.Y)
		for i, x := range m.vector(in.X) {
			mask |= choose(x == y[i], 1<<i, 0)
		}
		return mask
	case OpVMask, OpVFirst:
		var mask uint64
		x := m.vector(in.X)
		for i, flag := range x[:m.size(in.X)] {
			mask |= uint64(flag&1) << i
		}
		return choose(in.Op == OpVMask, mask, uint64(min(bits.TrailingZeros64(mask), m.width)))
	}
	x, y := m.integer(in.X), m.integer(in.Y)
	switch in.Op {
	case OpMulWide:
		hi, lo := bits.Mul64(x, y)
		m.Regs[in.Z.(Reg)] = uintptr(lo)
		return hi
	case OpSetIf:
		return choose(holds(x, in.Cond, y), 1, 0)
	case OpMovIf:
		return choose(holds(x, in.Cond, y), m.integer(in.Z), m.integer(in.Dst))
	}
	return integerMeaning[in.Op](x, y)
}

func (m *model) store(at Mem, in Instr) {
	switch x := m.vector(in.X); in.Op {
	case OpStore:
		m.write(at, binary.LittleEndian.AppendUint64(nil, m.integer(in.X))[:at.Size])
	case OpStoreText:
		m.write(at, []byte(in.Text))
		for i := range 15 {
			m.looseMemory[int(m.address(at)-m.memoryStart())+len(in.Text)+i] = 0xFF
		}
	case OpVStore:
		m.write(at, x[:m.size(in.X)])
	case OpVStoreSplit:
		m.write(at, x[:16])
		m.write(at.Offset(int(in.Y.(Imm))), x[16:m.size(in.X)])
	}
}

func (m *model) vectorResult(in Instr) (d, loose vector) {
	x, y, z := m.vector(in.X), m.vector(in.Y), m.vector(in.Z)
	if meaning, ok := laneMeaning[in.Op]; ok {
		for i := range maxWidth / meaning.size {
			second := lane(y[:], meaning.size, i)
			if n, ok := in.Y.(Imm); ok {
				second = uint64(n)
			}
			setLane(d[:], meaning.size, i, meaning.of(lane(x[:], meaning.size, i), second))
		}
		return d, loose
	}
	scalar := func(size int, value uint64) {
		setLane(d[:], size, 0, value)
		for i := size; i < maxWidth; i++ {
			loose[i] = 0xFF
		}
	}
	fx, fy := math.Float64frombits(lane(x[:], 8, 0)), math.Float64frombits(lane(y[:], 8, 0))
	switch in.Op {
	case OpVLoadSplit:
		copy(d[:], x[:16])
		copy(d[16:], m.bytes(in.X.(Mem).Offset(int(in.Y.(Imm)))))
	case OpVFromReg:
		setLane(d[:], 8, 0, m.integer(in.X))
	case OpVSetHigh:
		d = m.vector(in.Dst)
		setLane(d[:], 8, 1, m.integer(in.X))
	case OpVCarry:
		copy(d[:], x[m.size(in.Dst)-16:][:16])
		copy(d[16:], y[:])
	case OpFFromInt:
		scalar(8, math.Float64bits(float64(int64(m.integer(in.X)))))
	case OpFMul:
		scalar(8, math.Float64bits(fx*fy))
	case OpFDiv:
		scalar(8, math.Float64bits(fx/fy))
	case OpFNarrow:
		scalar(4, uint64(math.Float32bits(float32(fx))))
	default:
		for h := 0; h < maxWidth; h += 16 {
			rearrange(in, d[h:h+16], loose[h:h+16], x[h:h+16], y[h:h+16], z[h:h+16])
		}
	}
	return d, loose
}

// rearrange runs an operation that moves lanes within 16 bytes.
func rearrange(in Instr, d, loose, x, y, z []byte) {
	switch in.Op {
	case OpVSelect:
		for i, flag := range z {
			d[i] = y[i]&flag | x[i]&^flag
		}
	case OpVShuffle, OpVLookup:
		for i, index := range y {
			if index < 128 {
				d[i] = x[index&15]
				loose[i] = byte(choose(in.Op == OpVShuffle && index > 15, 0xFF, 0))
			}
		}
	case OpVShiftIn:
		copy(d[copy(d, y[16-in.Z.(Imm):]):], x)
	case OpVPack32:
		for i := range 4 {
			setLane(d, 2, i, lane(x, 4, i))
			setLane(d, 2, i+4, lane(y, 4, i))
		}
	default:
		panic("no meaning is given for " + in.Op)
	}
}
