//go:build amd64 || arm64

package jit

import "unsafe"

// enterLeaf is enter, for code that leaves the address of m nowhere when it exits.
//
//go:noescape
func enterLeaf(m *Machine, pc uintptr) unsafe.Pointer

// RunLeaf is like [Machine.Run] for a machine that may be on a goroutine's stack, and reports
// whether the reason was nil. The stack can move between entries but not during one, so the code
// may keep no address within the machine across an exit, and Go may put in its registers only
// addresses in the heap or static memory.
func (m *Machine) RunLeaf(pc uintptr) (finished bool) { return enterLeaf(m, pc) == nil }
