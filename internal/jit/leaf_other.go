//go:build !amd64 && !arm64

package jit

// RunLeaf is never reached, since no generated code runs here.
func (m *Machine) RunLeaf(uintptr) bool { panic(missingCPU()) }
