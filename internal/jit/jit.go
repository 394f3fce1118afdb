// Package jit turns IR programs into executable code and runs it. It knows no
// format. docs/architecture.md gives the rules that generated code must keep.
package jit

import (
	"os"
	"sync"
	"sync/atomic"

	"github.com/mach/mach/internal/jit/ir"
)

const (
	undecided = iota
	on
	off
)

var mode atomic.Int32

// unavailable returns why generated code cannot run, or "" if it can.
var unavailable = sync.OnceValue(func() string {
	switch {
	case os.Getenv("MACH_JIT") == "off":
		return "MACH_JIT=off is set"
	case raceEnabled:
		return "the race detector is on"
	}
	if reason := missingCPU(); reason != "" {
		return reason
	}
	e := &Emitter{Builder: NewBuilder()}
	e.LeadingZeros(ir.A, ir.A)
	e.Resolve(&fromGo.Next, e.Here())
	e.Exit(ir.Imm(0))
	code, err := e.Load("return to Go")
	if err != nil {
		return err.Error()
	}
	// x/sys/cpu does not report LZCNT, and an emulator without it runs another instruction instead.
	m := new(Machine)
	m.Regs[ir.A] = 1
	if m.Run(code.origin); m.Regs[ir.A] != 63 {
		return "the CPU lacks LZCNT"
	}
	return ""
})

// Enabled reports whether formats should use generated code.
func Enabled() bool { return mode.Load() == on || decide() }

func decide() bool {
	if mode.Load() == undecided {
		next := int32(off)
		if unavailable() == "" {
			next = on
		}
		mode.CompareAndSwap(undecided, next)
	}
	return mode.Load() == on
}

// Status returns the vector instructions that generated code uses, or else why it
// does not run.
func Status() (instructions, obstacle string) {
	switch {
	case Enabled():
		return instructionSet, ""
	case unavailable() != "":
		return "", unavailable()
	}
	return "", "a test has suspended generated code"
}

// Suspend selects the Go engines until resume is called, so that one test
// process can compare them with generated code.
func Suspend() (resume func()) {
	previous := mode.Swap(off)
	return func() { mode.Store(previous) }
}

// NewBuilder returns a builder for this CPU.
func NewBuilder() *ir.Builder {
	b := ir.NewBuilder(vectorWidth)
	b.FullVectors = hasFullVectors()
	return b
}
