package jit

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/mach/mach/internal/jit/amd64"
	"github.com/mach/mach/internal/jit/ir"
)

const (
	vectorWidth    = amd64.Width
	instructionSet = "AVX2"
)

// hasFullVectors asks for VBMI2 too, since the CPUs without it slow down after AVX-512.
func hasFullVectors() bool { return cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2 }

func lower(p ir.Program, origin uintptr) ir.Image { return amd64.Lower(p, origin) }

func missingCPU() string {
	x := &cpu.X86
	for _, feature := range []struct {
		name    string
		present bool
	}{{"AVX2", x.HasAVX2}, {"BMI1", x.HasBMI1}, {"BMI2", x.HasBMI2}, {"POPCNT", x.HasPOPCNT}, {"PCLMULQDQ", x.HasPCLMULQDQ}} {
		if !feature.present {
			return "the CPU lacks " + feature.name
		}
	}
	return ""
}

// Instruction fetch sees earlier writes by itself.
func syncInstructions([]byte) {}

// enter loads the registers from m, runs the code at pc until it exits, saves the
// registers and returns the exit's reason. m escapes, as generated code requires.
func enter(m *Machine, pc uintptr) unsafe.Pointer
