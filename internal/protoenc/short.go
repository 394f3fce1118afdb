package protoenc

import (
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/protoplan"
)

// A flat message needs no nesting stack, and no exit if its output is short. It is
// then written on the goroutine's stack, which costs less than a pooled machine.

const (
	// shortOutput is how much output is sure to fit.
	shortOutput = 160
	// shortMargin bounds what a field of a flat message writes below Limit: a vector
	// of text, and the wide stores of its length and tag.
	shortMargin = 48
	shortEnd    = shortMargin + shortOutput
)

// shortMachine has the output just before shortEnd, after which a vector can be read.
type shortMachine struct {
	jit.Machine
	buffer [shortEnd + 32]byte
}

// compileShort builds m's ShortEncoder, which leaves in A where the output starts in the
// buffer, or its ShortMeasurer, which leaves there its Cursor. Either leaves 0 if it gives
// up. It is never resumed, so the stack may move.
func compileShort(m *protoplan.Message, measuring bool) {
	u := &m.ShortEncoder
	if measuring {
		u = &m.ShortMeasurer
	}
	u.Compile(unitName(m, measuring)+", short", func(je *jit.Emitter) {
		e := &emitter{Emitter: output.Emitter{Emitter: je}, short: true, measuring: measuring}
		e.giveUp = e.Cold(func() {
			e.Mov(A, Imm(0))
			e.Exit(Imm(0))
		})
		if measuring {
			e.Mov(Cursor, Imm(measureFrom))
			e.message(m)
			e.Mov(A, Cursor)
		} else {
			buffer := At(State, unsafe.Offsetof(shortMachine{}.buffer))
			e.Lea(Limit, buffer.Offset(shortMargin))
			e.Lea(Cursor, buffer.Offset(shortEnd))
			e.message(m)
			e.Lea(B, buffer)
			e.Sub(A, Cursor, B)
		}
		e.Exit(Imm(0))
	})
}
