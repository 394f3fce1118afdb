package jsonenc

import (
	"runtime"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/output"
)

const (
	// textPiece is how much of a long text a kernel takes at a time.
	textPiece = 3 << 10
	// shortText is the length up to which Go is done before generated code is entered.
	shortText = 24

	_ uint = output.MaxRoom - 2*uint(maxEscape)*textPiece // does not compile if pieces are too long
)

// site describes one exit, or one call of another unit.
type site struct {
	output.Site
	// serve does what the code could not, and returns the address to go on at. It may
	// run other code on the machine, and so must read the registers first.
	serve  func(e *Encoder, x exit) (uintptr, error)
	node   *node
	field  *field
	offset uintptr // of the value, from Base
	depth  depth   // within the unit
	slot   int
	aside  bool    // serve neither writes output nor runs code on the machine
	after  uintptr // the end of a call, for when the engine takes its value
}

// exit is generated code that is waiting for Go.
type exit struct {
	*site
	level int
	base  uintptr
}

// target returns the address of the site's value, which the root or a pin keeps alive.
func (x exit) target() unsafe.Pointer { return jit.Pointer(x.base + x.offset) }

// run encodes the value at p, which must not be on a stack, with n's generated code.
func (e *Encoder) run(n *node, p unsafe.Pointer) error {
	e.Begin(e.level, p, uintptr(e.depth))
	output.Aim(&e.Machine.Machine, &e.Out, 0)
	err := e.serve(e.step(n.Entry()))
	runtime.KeepAlive(p)
	return err
}

// step runs generated code up to its next exit, which is nil at the end of its value.
func (e *Encoder) step(pc uintptr) *site {
	e.tally.Exits++
	return (*site)(e.Run(pc))
}

// serve serves exits, starting with s, until the code is at the end of its value.
func (e *Encoder) serve(s *site) error {
	for output.Collect(&e.Machine.Machine, &e.Out); s != nil; output.Collect(&e.Machine.Machine, &e.Out) {
		x := exit{s, e.Level(), e.Regs[ir.Base]}
		pc, err := s.serve(e, x)
		if err != nil {
			return err
		}
		if !s.aside {
			e.SetLevel(x.level)
			e.Regs[ir.Base] = x.base
			output.Aim(&e.Machine.Machine, &e.Out, 0)
		}
		s = e.step(pc)
	}
	return nil
}

// pin prepares for user code. Its result is for [output.Pins.Resume].
func (e *Encoder) pin(x exit) int { return e.pins.Add(&e.Machine.Machine, &x.Site, x.level, x.base) }

// engine runs step, which may reach user code, at the depth of an exit.
func (e *Encoder) engine(x exit, step func() error) error {
	e.tally.Declined++
	mark, level, depthBefore := e.pin(x), e.level, e.depth
	e.level, e.depth = x.level+1, depth(e.Frame(x.level).Depth)+x.depth
	err := step()
	e.pins.Resume(mark)
	e.level, e.depth = level, depthBefore
	return err
}

// serveRoom leaves it to the run loop to move Limit and to grow the stack.
func (e *Encoder) serveRoom(x exit) (uintptr, error) { return x.Retry, nil }

// serveCall compiles the unit to be called.
func (e *Encoder) serveCall(x exit) (uintptr, error) {
	if x.node.entry() != 0 {
		return x.Retry, nil
	}
	_, err := e.serveValue(x)
	return x.after, err
}

// serveValue has the engine encode the site's value.
func (e *Encoder) serveValue(x exit) (uintptr, error) {
	return x.Next, e.engine(x, func() error { return e.interpret(x.node, x.target()) })
}

// serveZone tells generated code the zone of a time, for its second try.
func (e *Encoder) serveZone(x exit) (uintptr, error) {
	e.zones.LearnWritten(*(*time.Time)(x.target()))
	return x.Next, nil
}

// serveMarshalJSON returns in A and B what a MarshalJSON method gives.
func (e *Encoder) serveMarshalJSON(x exit) (uintptr, error) {
	mark := e.pin(x)
	text, err := x.node.json.On(x.target()).MarshalJSON()
	return e.methodReturned(x, mark, text, err)
}

// serveMarshalText is like serveMarshalJSON for MarshalText or AppendText.
func (e *Encoder) serveMarshalText(x exit) (uintptr, error) {
	mark := e.pin(x)
	text, err := e.marshalText(x.node, x.target())
	return e.methodReturned(x, mark, text, err)
}

func (e *Encoder) methodReturned(x exit, mark int, text []byte, err error) (uintptr, error) {
	if e.pins.Resume(mark); err != nil {
		return 0, x.node.methodError(text, err)
	}
	e.source = unsafe.SliceData(text)
	e.Regs[ir.A], e.Regs[ir.B] = alloc.AddressOf(text), uintptr(len(text))
	return x.Next, nil
}

// argument returns the B bytes at A, which are part of the value or are e.source.
func (e *Encoder) argument() []byte {
	return unsafe.Slice((*byte)(jit.Pointer(e.Regs[ir.A])), e.Regs[ir.B])
}

// serveJSON writes the JSON of a method, which is in A and B.
func (e *Encoder) serveJSON(x exit) (uintptr, error) {
	if text := e.argument(); !e.compact(text, x.node.flags.escapeHTML()) {
		return 0, x.node.methodError(text, nil)
	}
	return x.Next, nil
}

// serveOmit decides whether a field is written (Retry) or left out (Next).
func (e *Encoder) serveOmit(x exit) (uintptr, error) {
	mark := e.pin(x)
	omitted := x.field.omitted(x.target())
	if e.pins.Resume(mark); omitted {
		return x.Next, nil
	}
	return x.Retry, nil
}

// serveText writes the content of the string in A and B.
func (e *Encoder) serveText(x exit) (uintptr, error) {
	e.escape(alloc.AsString(e.argument()), x.node.flags.escapeHTML())
	return x.Next, nil
}

// serveBytes writes the base64 of the bytes in A and B.
func (e *Encoder) serveBytes(x exit) (uintptr, error) {
	for b := e.argument(); len(b) > 0; {
		n := min(len(b), e.pieceFor(2)/3*3)
		e.convert(kernels.base64Thunk, b[:n], 2*n)
		b = b[n:]
	}
	return x.Next, nil
}

// EscapeHTML appends JSON text to Out with <, >, &, U+2028 and U+2029 escaped. It may
// leave the rest of a long text for another call, and returns that.
func (e *Encoder) EscapeHTML(text []byte) (rest []byte) {
	const unread = 64 // keeps the kernel's reads within the text
	if len(text) > 2*unread && jit.Enabled() && kernelsReady() {
		e.convert(kernels.htmlThunk, text[:min(len(text)-unread, textPiece)], maxEscape*(textPiece+unread))
		return text[e.Regs[ir.A]-alloc.AddressOf(text):]
	}
	n := kernel.WholeRunes(text, textPiece)
	e.Out.Reserve(maxEscape * n)
	e.Out.B = jsonwire.AppendHTMLSafe(e.Out.B, text[:n])
	return text[n:]
}

// pieceFor returns how much text to convert next, if each byte needs room for growth
// bytes. A piece is small where a large one would outgrow the buffer for nothing.
func (e *Encoder) pieceFor(growth int) int {
	return min(max((cap(e.Out.B)-len(e.Out.B)-2*output.Margin)/growth, 96), textPiece)
}

// convert runs a thunk that writes at most room bytes for text. It could fail only for want of
// them, and no piece needs more than [output.MaxRoom].
func (e *Encoder) convert(thunk jit.Routine, text []byte, room int) {
	output.Aim(&e.Machine.Machine, &e.Out, room)
	e.source = unsafe.SliceData(text) // makes text escape, since stacks move
	e.Regs[ir.A], e.Regs[ir.B] = alloc.AddressOf(text), uintptr(len(text))
	e.Try(thunk)
	e.source = nil
	output.Collect(&e.Machine.Machine, &e.Out)
}

// serveMap lists a map's entries for generated code, which goes on at Retry if there are none.
func (e *Encoder) serveMap(x exit) (uintptr, error) {
	in := &x.node.inside // resolved, since the node was compiled
	if in.lister.Len(x.target()) == 0 {
		return x.Retry, nil
	}
	listing := e.listings.Reuse(x.level, x.slot, in.lister)
	if in.spellsByMethod {
		defer e.pins.Resume(e.pin(x))
	}
	if err := e.list(x.node, x.target(), depth(e.Frame(x.level).Depth)+x.depth, listing); err != nil {
		return 0, err
	}
	e.listings.Open(&e.Machine.Machine, x.level, x.slot, listing)
	return x.Next, nil
}
