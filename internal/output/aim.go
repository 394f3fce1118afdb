// Package output holds what the encoders of all formats do alike: aiming generated
// code at a buffer, emitting the code that fills it, and showing the collector the
// values and map listings that the code is in the middle of.
package output

import (
	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
)

const (
	// Margin is how many bytes generated code may write from a Cursor that it has
	// just found to be below Limit.
	Margin = 1024
	// stride is how much output generated code writes between exits, which bounds
	// how long it cannot be preempted.
	stride = 64 << 10
	// MaxRoom bounds the room that [Aim] can be asked for.
	MaxRoom = stride
	// PrefetchLead is how far ahead of its output generated code asks for memory. A large result
	// is new, so seldom in a cache, and stores alone fetch too few lines at a time.
	PrefetchLead = 2 << 10
)

// Aim points Cursor at the end of the output, and Limit at least room beyond it.
func Aim(m *jit.Machine, out *alloc.Buffer, room int) {
	out.Reserve(room + 2*Margin)
	Point(m, out)
}

// Point is [Aim] for a buffer that is known to have the room.
func Point(m *jit.Machine, out *alloc.Buffer) {
	end := alloc.AddressOf(out.B) + uintptr(len(out.B))
	m.Regs[ir.Cursor] = end
	m.Regs[ir.Limit] = end + uintptr(min(cap(out.B)-len(out.B)-Margin, stride))
}

// Collect adds what generated code wrote to the output.
func Collect(m *jit.Machine, out *alloc.Buffer) {
	out.B = out.B[:m.Regs[ir.Cursor]-alloc.AddressOf(out.B)]
}
