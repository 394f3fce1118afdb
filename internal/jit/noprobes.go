//go:build !machcover && !machflicker

package jit

import "github.com/mach/mach/internal/jit/ir"

const probeWords = 0 //nolint:unused // it sizes a field that this build does not use

func withProbes(p ir.Program) ir.Program { return p }
