package jit

import (
	"unsafe"

	"github.com/mach/mach/internal/jit/ir"
)

// Machine is the state of generated code while Go runs. A format makes it the
// first field of its own state, which generated code then reaches through
// [ir.State]. The collector sees none of the addresses in it.
type Machine struct {
	Regs [ir.NumRegs]uintptr // first: the trampoline knows the offset

	// Scratch is for one kernel or one value at a time. It lasts across an exit only if Go runs no other code on the machine.
	Scratch [128]byte

	probeSpill [probeWords]uintptr //nolint:unused // empty, except under the build tags machcover and machflicker

	lastFrame uintptr // the address of the last frame that may make a call
	frames    []Frame
}

// ScratchAt addresses [Machine.Scratch] in generated code.
func ScratchAt(offset int) ir.Mem {
	return ir.At(ir.State, unsafe.Offsetof(Machine{}.Scratch)).Offset(offset)
}

// Run executes the code at pc until it exits, and returns the reason it gives.
func (m *Machine) Run(pc uintptr) unsafe.Pointer { return enter(m, pc) }

// Pointer turns an address from generated code back into a pointer. The address
// must lie inside an object that something else keeps alive, and not on a stack.
func Pointer(address uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}
