//go:build !amd64 && !arm64

package jit

import (
	"runtime"
	"unsafe"

	"github.com/mach/mach/internal/jit/ir"
)

const (
	vectorWidth    = 16
	instructionSet = ""
)

func missingCPU() string { return "there is no back end for " + runtime.GOARCH }

func hasFullVectors() bool { return false }

func lower(ir.Program, uintptr) ir.Image { panic(missingCPU()) }

func syncInstructions([]byte) { panic(missingCPU()) }

func enter(*Machine, uintptr) unsafe.Pointer { panic(missingCPU()) }
