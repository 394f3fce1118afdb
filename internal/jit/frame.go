package jit

import (
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/jit/ir"
)

// FrameSlots is how many words a unit can keep across calls and exits.
const FrameSlots = 22

// Frame is one level of the nesting stack. It holds addresses, but no pointers
// that the collector knows of, and never an address within the stack.
type Frame struct {
	caller uintptr // the *Site that called this unit
	Depth  uintptr // the format's measure of nesting at the unit's start
	Memo   uintptr // for Go's use; zero at the unit's start
	Slots  [FrameSlots]uintptr
}

const (
	frameSize   = unsafe.Sizeof(Frame{})
	firstFrames = 16
	keptFrames  = 1024
)

var (
	frameCaller = ir.At(ir.Frame, unsafe.Offsetof(Frame{}.caller))
	// FrameDepth addresses the running unit's [Frame.Depth].
	FrameDepth = ir.At(ir.Frame, unsafe.Offsetof(Frame{}.Depth))

	// fromGo is the caller of every unit that Go enters. It leads to an exit
	// whose reason is nil.
	fromGo Site
)

// Slot addresses a word of the running unit's frame.
func Slot(i int) ir.Mem { return ir.At(ir.Frame, unsafe.Offsetof(Frame{}.Slots)).Offset(8 * i) }

// Caller returns the site that called the frame's unit, or nil if Go did.
func (f *Frame) Caller() unsafe.Pointer {
	if site := Pointer(f.caller); site != unsafe.Pointer(&fromGo) {
		return site
	}
	return nil
}

// Frame returns a level of the stack. The pointer is valid until the stack grows.
func (m *Machine) Frame(level int) *Frame { return &m.frames[level] }

// Level returns the level that the Frame register points at.
func (m *Machine) Level() int {
	return int((m.Regs[ir.Frame] - uintptr(unsafe.Pointer(unsafe.SliceData(m.frames)))) / frameSize)
}

// LoadLevel emits code that sets r to what [Machine.Level] would return.
func LoadLevel(b *ir.Builder, r ir.Reg) {
	b.Sub(r, ir.Frame, ir.At(ir.State, unsafe.Offsetof(Machine{}.frames)))
	b.Mul(r, r, ir.Imm(1<<32/uint64(frameSize)+1)) // divides exactly, for a stack of up to 4 GB
	b.Shr(r, r, ir.Imm(32))
}

// SetLevel points the Frame register at a level, with room for a call above it.
func (m *Machine) SetLevel(level int) {
	if level+1 >= len(m.frames) {
		m.grow(level)
	}
	m.Regs[ir.Frame] = uintptr(unsafe.Pointer(&m.frames[level]))
}

// deepStacks has stacks of more than keptFrames. Only deep values take from it, so the
// collector frees them once those have stopped coming.
var deepStacks sync.Pool

func newStack(size int) []Frame {
	if size > keptFrames {
		if frames, ok := deepStacks.Get().(*[]Frame); ok && len(*frames) >= size {
			return *frames
		}
	}
	return make([]Frame, size)
}

func (m *Machine) grow(level int) {
	frames := newStack(max(firstFrames, 2*(level+1)))
	copy(frames, m.frames)
	m.frames = frames
	m.lastFrame = uintptr(unsafe.Pointer(&frames[len(frames)-2]))
}

// Begin prepares to enter a unit at the given level, for the value at base. Run
// returns nil when that unit does.
func (m *Machine) Begin(level int, base unsafe.Pointer, depth uintptr) {
	m.SetLevel(level)
	m.Regs[ir.Base] = uintptr(base)
	f := &m.frames[level]
	f.caller, f.Depth, f.Memo = uintptr(unsafe.Pointer(&fromGo)), depth, 0
}

// Trim gives up a stack that one deep value made too large to keep with the machine.
func (m *Machine) Trim() {
	if len(m.frames) > keptFrames {
		m.giveUpStack()
	}
}

// giveUpStack is a call of its own so that Trim is not.
//
//go:noinline
func (m *Machine) giveUpStack() {
	deepStacks.Put(new(m.frames))
	m.frames = nil
}
