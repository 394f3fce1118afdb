//go:build !machcover

package jit

import "github.com/mach/mach/internal/jit/ir"

const probeWords = 0

func withProbes(p ir.Program) ir.Program { return p }
