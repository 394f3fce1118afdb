package jit

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mach/mach/internal/jit/ir"
)

// Unit is the code for one Go type: a subroutine that is compiled when data first
// reaches it. It takes its value's address in [ir.Base] and preserves it. A Unit
// must never be collected, since generated code holds its address.
type Unit struct {
	entry atomic.Uintptr
	once  sync.Once
	held  []any
}

// Site is a place that generated code leaves and comes back to. A format makes it
// the first field of its own description of that place.
type Site struct {
	Next  uintptr // where to go on once the value is handled
	Retry uintptr // where to go on once the obstacle is removed
}

// Entry returns the unit's address, or 0 if it has not been compiled.
func (u *Unit) Entry() uintptr { return u.entry.Load() }

// Compile builds the unit once, however many goroutines ask, and returns its
// address. The result is 0 if the system refuses the memory.
func (u *Unit) Compile(name string, emit func(*Emitter)) uintptr {
	u.once.Do(func() {
		e := &Emitter{Builder: NewBuilder()}
		emit(e)
		if code, err := e.Load(name); err == nil {
			u.held = e.held
			u.entry.Store(code.origin)
		}
	})
	return u.Entry()
}

// Emitter is a builder that also knows frames, sites and units.
type Emitter struct {
	*ir.Builder
	slots    int
	held     []any
	resolves []resolve
}

type resolve struct {
	address *uintptr
	label   ir.Label
}

// Kernels loads code that all units of a format share. The formats ask for it
// just after [Enabled], and use their Go engines if ok is false.
func Kernels(name string, emit func(*Emitter)) (ok bool) {
	e := &Emitter{Builder: NewBuilder()}
	emit(e)
	_, err := e.Load(name)
	return err == nil
}

// Load loads the code and fills in the addresses asked for with Resolve.
func (e *Emitter) Load(name string) (Code, error) {
	code, err := Load(name, e.Builder)
	if err == nil {
		for _, r := range e.resolves {
			*r.address = code.Addr(r.label)
		}
	}
	return code, err
}

// Resolve has the address of l stored in *address when the code is loaded.
func (e *Emitter) Resolve(address *uintptr, l ir.Label) {
	e.resolves = append(e.resolves, resolve{address, l})
}

// Routine is the address of a kernel.
type Routine uintptr

// Addr returns the kernel as the target of a call.
func (r Routine) Addr() ir.Imm { return ir.Imm(r) }

// Define emits a kernel whose address is stored in *r when the code is loaded.
func (e *Emitter) Define(r *Routine, name string, body func()) ir.Label {
	defer e.Scope()()
	start := e.Func(name)
	e.Resolve((*uintptr)(r), start)
	body()
	return start
}

// Hold returns the address of *p as a constant, and keeps *p alive with the unit.
func Hold[T any](e *Emitter, p *T) ir.Imm {
	e.held = append(e.held, p)
	return ir.Addr(p)
}

// FreeSlots returns how many words of the unit's frame are not in use.
func (e *Emitter) FreeSlots() int { return FrameSlots - e.slots }

// TakeSlots reserves n adjacent words of the frame until release is called.
func (e *Emitter) TakeSlots(n int) (first int, release func()) {
	if n > e.FreeSlots() {
		panic("jit: frame is full")
	}
	first = e.slots
	e.slots += n
	return first, func() { e.slots = first }
}

// FrameAt gives a unit that has no frame, and calls no other, the n words at m as its only slots.
func (e *Emitter) FrameAt(m ir.Mem, n int) {
	e.slots = FrameSlots - n
	e.Lea(ir.Frame, m.Offset(-int(Slot(e.slots).Disp)))
}

// CallUnit runs u on the value at Base+offset, in a frame whose Depth is this
// one's plus depth. If u is not compiled or the stack is full it goes to notReady
// with nothing changed. The caller must hold site, which the new frame names.
func (e *Emitter) CallUnit(u *Unit, offset uintptr, depth ir.Imm, site *Site, notReady ir.Label) {
	defer e.Scope()()
	entry, t := e.Temp(), e.Temp()
	e.Mov(entry, ir.Addr(&u.entry))
	e.Acquire(entry, entry) // the unit reads its sites, which were filled in before it was published
	e.If(entry, ir.EQ, ir.Imm(0), notReady)
	e.If(ir.Frame, ir.Above, ir.At(ir.State, unsafe.Offsetof(Machine{}.lastFrame)), notReady)
	e.Mov(t, FrameDepth)
	e.Add(ir.Frame, ir.Frame, ir.Imm(frameSize))
	e.Add(t, t, depth)
	e.Store(FrameDepth, t)
	e.Store(ir.At(ir.Frame, unsafe.Offsetof(Frame{}.Memo)), ir.Imm(0))
	e.Store(frameCaller, ir.Addr(site))
	if offset != 0 {
		e.Add(ir.Base, ir.Base, ir.Imm(offset))
	}
	e.Jump(entry)

	e.Resolve(&site.Next, e.Here())
	e.Sub(ir.Frame, ir.Frame, ir.Imm(frameSize))
	if offset != 0 {
		e.Sub(ir.Base, ir.Base, ir.Imm(offset))
	}
}

// ReturnFromUnit goes back to the caller's site.
func (e *Emitter) ReturnFromUnit() {
	defer e.Scope()()
	site := e.Temp()
	e.Mov(site, frameCaller)
	e.Jump(ir.At(site, unsafe.Offsetof(Site{}.Next)))
}

// Thunk emits an entry through which Go runs a kernel that ends in Succeed or
// Fail. See [Machine.Try].
func (e *Emitter) Thunk(r *Routine, kernel ir.Label) {
	e.Resolve((*uintptr)(r), e.Here())
	e.Try(kernel, e.Cold(func() { e.Exit(ir.State) }))
	e.Exit(ir.Imm(0))
}

// Try runs a thunk on the machine's registers and reports whether its kernel succeeded.
func (m *Machine) Try(thunk Routine) bool { return m.Run(uintptr(thunk)) == nil }
