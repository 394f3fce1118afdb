package mach

import "github.com/mach/mach/internal/jit"

// EngineInfo says how this process encodes and decodes. Results are the same
// either way; only speed differs.
type EngineInfo struct {
	// Generated is true if types are compiled to machine code, and false if the
	// portable Go engines run.
	Generated bool
	// Reason says why, in words meant for a log.
	Reason string
}

// Engine reports which engine every format uses, and why. The choice is made once,
// at the first call of Engine or of any format.
func Engine() EngineInfo {
	instructions, obstacle := jit.Status()
	if obstacle != "" {
		return EngineInfo{Reason: obstacle}
	}
	return EngineInfo{Generated: true, Reason: "the CPU has " + instructions + " and the system grants executable memory"}
}

// String returns a line such as "portable engine: MACH_JIT=off is set".
func (e EngineInfo) String() string {
	if e.Generated {
		return "generated code: " + e.Reason
	}
	return "portable engine: " + e.Reason
}
