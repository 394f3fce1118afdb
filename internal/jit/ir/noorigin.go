//go:build !machcover

package ir

func withOrigin(in Instr) Instr { return in }
