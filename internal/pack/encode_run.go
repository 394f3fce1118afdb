package pack

import (
	"encoding/binary"
	"runtime"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

// writeSite describes one exit of an encoder's code, or one call of another unit.
type writeSite struct {
	output.Site
	// serve does what the code could not, and returns the address to go on at.
	serve func(e *encoder, x writeExit) (uintptr, error)
	source
	field *field
	depth int // within the unit
	slot  int
	after uintptr // the end of a call, for when the engine takes its value
	// midValue is set if the code has looked at its value and will again. A stream's writer,
	// which could change that, must then wait for the next exit.
	midValue bool
}

// writeExit is generated code that is waiting for Go.
type writeExit struct {
	*writeSite
	level int
	base  uintptr
}

// target returns the address of the site's value, which the root or a pin keeps alive.
func (x writeExit) target() unsafe.Pointer { return jit.Pointer(x.base + x.offset) }

// run encodes the value at p, which must not be on a stack, with n's generated code.
func (e *encoder) run(n *node, p unsafe.Pointer, k key) error {
	// A key belongs to a node or to a listing, and either outlives this call.
	e.keyData, e.keySize = uintptr(unsafe.Pointer(unsafe.StringData(k.name))), uintptr(k.size())
	e.Begin(e.level, p, uintptr(e.depth%depthBand))
	err := e.serve(e.step(n.Entry()))
	runtime.KeepAlive(p)
	return err
}

// step runs generated code up to its next exit, which is nil at the end of its value.
func (e *encoder) step(pc uintptr) *writeSite {
	e.out.Reserve(2 * output.Margin)
	if e.point(); e.due() {
		e.Regs[ir.Limit] = e.Regs[ir.Cursor] + 1
	}
	s := (*writeSite)(e.Run(pc))
	output.Collect(&e.Machine, &e.out)
	return s
}

// point aims generated code at the end of the output, which has room for two margins.
func (e *encoder) point() {
	output.Point(&e.Machine, &e.out)
	e.origin = alloc.AddressOf(e.out.B)
}

// serve serves exits, starting with s, until the code is at the end of its value.
func (e *encoder) serve(s *writeSite) error {
	for s != nil {
		x := writeExit{s, e.Level(), e.Regs[ir.Base]}
		pc, err := s.serve(e, x)
		if err == nil && e.due() && !x.midValue {
			err = e.engine(x, e.flush)
		}
		if err != nil {
			return err
		}
		e.SetLevel(x.level)
		e.Regs[ir.Base] = x.base
		s = e.step(pc)
	}
	return nil
}

// engine runs step, which may reach user code, at the depth of an exit.
func (e *encoder) engine(x writeExit, step func() error) error {
	mark, level, depth := e.pins.Add(&e.Machine, &x.Site, x.level, x.base), e.level, e.depth
	e.level, e.depth = x.level+1, depth-depth%depthBand+int(e.Frame(x.level).Depth)+x.depth
	err := step()
	e.pins.Resume(mark)
	e.level, e.depth = level, depth
	return err
}

// serveRoom leaves it to the run loop to move Limit.
func (e *encoder) serveRoom(x writeExit) (uintptr, error) { return x.Retry, nil }

// serveCall compiles the unit to be called. The run loop makes room on the stack.
func (e *encoder) serveCall(x writeExit) (uintptr, error) {
	if x.encodeEntry() != 0 {
		return x.Retry, nil
	}
	_, err := e.serveValue(x)
	return x.after, err
}

// serveValue has the engine encode the site's value.
func (e *encoder) serveValue(x writeExit) (uintptr, error) {
	e.declined++
	k := x.key.key
	if x.key.inState && e.keySize > 1 {
		k = key{unsafe.String((*byte)(jit.Pointer(e.keyData)), e.keySize-1), true} // see run
	} else if x.key.inState {
		k.named = e.keySize == 1
	}
	return x.Next, e.engine(x, func() error { return e.interpret(x.node, x.target(), k) })
}

// serveZone puts the offset of a time's zone at the start of Scratch.
func (e *encoder) serveZone(x writeExit) (uintptr, error) {
	binary.LittleEndian.PutUint64(e.Scratch[:], uint64(e.zones.Offset(*(*time.Time)(x.target()))))
	return x.Next, nil
}

// serveHeld has the engine encode what an interface holds, and notes its unit for the next time.
func (e *encoder) serveHeld(x writeExit) (uintptr, error) {
	// A method gets a copy of what an interface holds, which takes the engine.
	if n, _ := x.held(x.ValueAt(x.target()).Interface()); !n.exposed() && n.encodeEntry() != 0 {
		e.heldTypes.Note((*plan.Interface)(x.target()), unsafe.Pointer(x.node), n.Type, n.Entry())
	}
	return e.serveValue(x)
}

// serveOmit decides whether a field is written (Retry) or left out (Next).
func (e *encoder) serveOmit(x writeExit) (pc uintptr, err error) {
	err = e.engine(x, func() error {
		if pc = x.Retry; x.field.omitted(x.target()) {
			pc = x.Next
		}
		return nil
	})
	return pc, err
}

// serveMap lists a map's entries, which runs no user code, and returns their count in A.
func (e *encoder) serveMap(x writeExit) (uintptr, error) {
	listing := e.listings.Reuse(x.level, x.slot, x.inside.lister)
	if err := e.list(x.node, x.target(), listing); err != nil {
		return 0, err
	}
	e.listings.Open(&e.Machine, x.level, x.slot, listing)
	e.Regs[ir.A] = uintptr(len(listing.Order))
	return x.Next, nil
}
