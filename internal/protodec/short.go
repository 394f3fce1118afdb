package protodec

import (
	"runtime"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/protoplan"
)

// A message whose values all lie in its struct needs no nesting stack, and no memory but
// one copy of an input of up to a chunk for its texts. It is then read on the goroutine's stack, which
// costs less than a pooled machine.

// shortMachine is the state of such a call, and the first part of every other.
type shortMachine struct {
	jit.Machine
	// shift leads from an address in the input to the same byte of what strings may share.
	shift uintptr
	// pause is where Cursor has gone far enough for an exit.
	pause uintptr
	// start is where the tag or the packed list that Go is to read begins.
	start uintptr
	// discards is set if unknown fields are dropped.
	discards bool
}

// reached returns how far the code has come in an input that begins at start.
func (d *shortMachine) reached(start uintptr) int {
	return int(min(d.Regs[Cursor], d.Regs[Limit]) - start)
}

// shortOutcome is what a ShortDecoder leaves in A.
type shortOutcome uintptr

const (
	shortDone     shortOutcome = iota
	shortDeclined              // the input seems malformed
	shortGaveUp                // the input needs an exit
)

// compileShort builds m's ShortDecoder, which shares text. It is never resumed, so the
// stack may move.
func compileShort(m *protoplan.Message) {
	m.ShortDecoder.Compile("proto decode "+m.Struct.String()+", short", func(je *jit.Emitter) {
		e := &emitter{Emitter: je, share: true, short: true}
		finish := func(outcome shortOutcome) {
			e.Mov(A, Imm(outcome))
			e.Exit(Imm(0))
		}
		e.decline = e.Cold(func() { finish(shortDeclined) })
		e.giveUp = e.Cold(func() { finish(shortGaveUp) })
		e.message(m, Imm(0))
		finish(shortDone)
	})
}

// decodeShort runs the ShortDecoder at pc on the struct at p, which has just been reset.
// The data must not be empty.
func decodeShort(pc uintptr, data []byte, m *protoplan.Message, p unsafe.Pointer, o Options) (_ shortOutcome, reached int) {
	text := data
	switch copies, near := m.HasText && !o.ShareInput, endsNearPage(data); {
	case copies && near: // the copy is padded, and read instead
		text = alloc.Uncleared(len(data) + kernel.Reach)[:len(data)]
		copy(text, data)
		data = text
	case copies:
		text = alloc.CloneShort(data)
	case near:
		return shortGaveUp, 0
	}
	// The keep list is the pointer of the unknown fields, whose length stays zero.
	kept := (*unsafe.Pointer)(unsafe.Add(p, m.Unknown))
	*kept = unsafe.Pointer(&text[0])
	var d shortMachine
	start := alloc.AddressOf(data) // in the heap, like p, since both escape
	d.Regs[Base], d.Regs[Cursor], d.Regs[Limit] = uintptr(p), start, start+uintptr(len(data))
	d.shift, d.pause, d.discards = alloc.AddressOf(text)-start, start+stride, o.DiscardUnknown
	d.RunLeaf(pc)
	*kept = nil
	runtime.KeepAlive(data)
	return shortOutcome(d.Regs[A]), d.reached(start)
}
