package jsonenc

import (
	"encoding/base64"
	"runtime"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/mapio"
)

const (
	// margin is how many bytes generated code may write from a Cursor that it has
	// just found to be below Limit.
	margin = 1024
	// stride is how much output generated code writes between exits, which bounds
	// how long it cannot be preempted.
	stride = 64 << 10
	// textPiece is how much of a long text a kernel takes at a time.
	textPiece = 3 << 10
)

// site describes one exit, or one call of another unit.
type site struct {
	jit.Site
	// serve does what the code could not, and returns the address to go on at. It may
	// run other code on the machine, and so must read the registers first.
	serve  func(e *Encoder, x exit) (uintptr, error)
	node   *node
	field  *field
	offset uintptr // of the value, from Base
	depth  depth   // within the unit
	// bases has the slots that hold an outer Base.
	bases []int
	slot  int
	after uintptr // the end of a call, for when the engine takes its value
}

// exit is generated code that is waiting for Go.
type exit struct {
	*site
	level int
	base  uintptr
}

// target returns the address of the site's value, which the root or a pin keeps alive.
func (x exit) target() unsafe.Pointer { return jit.Pointer(x.base + x.offset) }

func addressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// aim points Cursor at the end of the output, and Limit at least room beyond it.
func (e *Encoder) aim(room int) {
	e.Out.Reserve(room + 2*margin)
	end := addressOf(e.Out.B) + uintptr(len(e.Out.B))
	e.Regs[ir.Cursor] = end
	e.Regs[ir.Limit] = end + uintptr(min(cap(e.Out.B)-len(e.Out.B)-margin, stride))
}

// collect adds what generated code wrote to the output.
func (e *Encoder) collect() { e.Out.B = e.Out.B[:e.Regs[ir.Cursor]-addressOf(e.Out.B)] }

// run encodes the value at p, which must not be on a stack, with n's generated code.
func (e *Encoder) run(n *node, p unsafe.Pointer) error {
	e.Begin(e.level, p, uintptr(e.depth))
	for pc := n.Entry(); ; {
		e.aim(0)
		s := (*site)(e.Run(pc))
		e.collect()
		e.Exits++
		if s == nil {
			runtime.KeepAlive(p)
			return nil
		}
		x := exit{s, e.Level(), e.Regs[ir.Base]}
		var err error
		if pc, err = s.serve(e, x); err != nil {
			return err
		}
		e.SetLevel(x.level)
		e.Regs[ir.Base] = x.base
	}
}

// pin shows the collector every value that generated code is in the middle of. User
// code is about to run, and may drop the last other reference to one.
func (e *Encoder) pin(x exit) {
	e.pins = append(e.pins, jit.Pointer(x.base))
	for s, level := x.site, x.level; s != nil; level-- {
		frame := e.Frame(level)
		for _, slot := range s.bases {
			e.pins = append(e.pins, jit.Pointer(frame.Slots[slot]))
		}
		s = (*site)(frame.Caller()) // a jit.Site is the first field of a site
	}
}

// engine runs step, which may reach user code, at the depth of an exit.
func (e *Encoder) engine(x exit, step func() error) error {
	pinned, level, depthBefore := len(e.pins), e.level, e.depth
	e.pin(x)
	e.level, e.depth = x.level+1, depth(e.Frame(x.level).Depth)+x.depth
	err := step()
	clear(e.pins[pinned:])
	e.pins, e.level, e.depth = e.pins[:pinned], level, depthBefore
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
	if x.node.kind == kindTime {
		e.zones.LearnWritten(*(*time.Time)(x.target()))
	}
	return x.Next, e.engine(x, func() error { return e.interpret(x.node, x.target()) })
}

// serveOmit decides whether a field is written (Retry) or left out (Next).
func (e *Encoder) serveOmit(x exit) (uintptr, error) {
	pc := x.Retry
	err := e.engine(x, func() error {
		if x.field.omitted(x.target()) {
			pc = x.Next
		}
		return nil
	})
	return pc, err
}

// serveText writes the content of the string in A and B.
func (e *Encoder) serveText(x exit) (uintptr, error) {
	e.escape(unsafe.String((*byte)(jit.Pointer(e.Regs[ir.A])), e.Regs[ir.B]), x.node.flags.escapeHTML())
	return x.Next, nil
}

// escape writes the content of a string. The kernel takes it in pieces.
func (e *Encoder) escape(s string, escapeHTML bool) {
	if !e.generated {
		e.Out.Reserve(len(s))
		e.Out.B = jsonwire.AppendEscaped(e.Out.B, s, escapeHTML)
		return
	}
	for s != "" {
		piece := s[:jsonwire.WholeRunes(alloc.AsBytes(s), textPiece)]
		if !e.convert(kernels.escapeThunk[boolIndex(escapeHTML)], alloc.AsBytes(piece), maxEscape*len(piece)) {
			e.Out.B = jsonwire.AppendEscaped(e.Out.B, piece, escapeHTML)
		}
		s = s[len(piece):]
	}
}

// serveBytes writes the base64 of the bytes in A and B.
func (e *Encoder) serveBytes(x exit) (uintptr, error) {
	for b := unsafe.Slice((*byte)(jit.Pointer(e.Regs[ir.A])), e.Regs[ir.B]); len(b) > 0; {
		n := min(len(b), textPiece)
		e.convert(kernels.base64Thunk, b[:n], 2*base64.StdEncoding.EncodedLen(n))
		b = b[n:]
	}
	return x.Next, nil
}

// convert runs a thunk that writes at most room bytes for text.
func (e *Encoder) convert(thunk jit.Routine, text []byte, room int) bool {
	e.aim(room)
	e.source = unsafe.SliceData(text) // makes text escape, since stacks move
	e.Regs[ir.A], e.Regs[ir.B] = addressOf(text), uintptr(len(text))
	ok := e.Try(thunk)
	e.source = nil
	e.collect()
	return ok
}

// openListing is a map that generated code is writing, or has written.
type openListing struct {
	*mapio.Listing
	position int // of its slots in the nesting stack
}

// The slots of a map that is being written.
const (
	slotEntries = iota
	slotNext    // in the listing's order
	slotEnd
	mapSlots
)

// serveMap lists a map's entries for generated code.
func (e *Encoder) serveMap(x exit) (uintptr, error) {
	// Generated code does not report the end of a map, but one that starts at a
	// position shows that all from there on have ended.
	position := x.level*jit.FrameSlots + x.slot
	e.closeListings(position)
	var listing *mapio.Listing
	list := func() (err error) {
		listing, err = x.node.list(x.target())
		return err
	}
	var err error
	if x.node.in().spellsByMethod {
		err = e.engine(x, list)
	} else {
		err = list()
	}
	if err != nil {
		return 0, err
	}
	e.listings = append(e.listings, openListing{listing, position})
	slots := e.Frame(x.level).Slots[x.slot:]
	slots[slotEntries] = uintptr(listing.Entries())
	slots[slotNext] = uintptr(unsafe.Pointer(unsafe.SliceData(listing.Order)))
	slots[slotEnd] = slots[slotNext] + 8*uintptr(len(listing.Order))
	return x.Next, nil
}

func (e *Encoder) closeListings(position int) {
	for n := len(e.listings) - 1; n >= 0 && e.listings[n].position >= position; n-- {
		e.listings[n].Release()
		e.listings[n], e.listings = openListing{}, e.listings[:n]
	}
}
