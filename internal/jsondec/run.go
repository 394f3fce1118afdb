package jsondec

import (
	"runtime"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
)

// exit is generated code that is waiting for Go. What serves it may run other code
// on the machine, and so must read the registers first and write A and B last.
type exit struct {
	*site
	level int
	base  uintptr
	// root is the declared node of the value that Go entered the code for.
	root *node
}

// target returns the address of the site's value, which lies in kept memory.
func (x *exit) target() unsafe.Pointer { return jit.Pointer(x.base + x.offset) }

// decodeRoot decodes the whole input into the target p of a pointer.
func (d *machine) decodeRoot(pointer *node, p unsafe.Pointer) error {
	d.root = pointer
	n, start := pointer.in().elem, d.pos
	// Following a pointer writes nothing, so its target can be the root, which is decoded unchecked.
	if (n.kind == kindPointer || n.kind == kindAny) && start < len(d.Data) && d.Data[start] != 'n' {
		if next, target := n.leadsTo(p); target != nil {
			pointer, n, p = next, next.in().elem, target
		}
	}
	if !d.generated || !pointer.rootReady.Load() && !pointer.compileRoot() {
		d.generated = d.generated && kernelsReady()
		if err := d.check(); err != nil {
			return err
		}
		return d.value(n, p, d.root)
	}
	d.snapshotRoot(n, p)
	if n.Pointers != nil && d.arena.ExpectsText() && n.flags&ShareInput == 0 {
		d.arena.NewChunk(0)
	}
	err := d.run(n, p, d.root)
	if err == nil && (d.pos > len(d.Data) || d.extent == whole && jsonwire.SkipSpace(d.Data, d.pos) < len(d.Data)) {
		err = errRejected
	}
	if err != nil && err != errRejected && d.check() != nil {
		err = errRejected
	}
	if err == errRejected {
		d.undo(n, p, 0, d.Data[:min(d.pos+1, len(d.Data))], start) // a pointer is set before its value is read
	}
	return err
}

// compileRoot reports whether the target of a pointer can be decoded before the
// input is checked.
func (pointer *node) compileRoot() bool {
	n := pointer.in().elem
	if n.Bytes > maxSnapshot || !kernelsReady() || n.entry() == 0 {
		return false
	}
	pointer.rootReady.Store(true)
	return true
}

// run decodes the value at d.pos with n's generated code. The pointers in the
// value at p must have been kept.
func (d *machine) run(n *node, p unsafe.Pointer, declared *node) error {
	d.Begin(d.level, p, 0)
	for pc := n.Entry(); ; {
		d.Seek(d.pos)
		s := (*site)(d.Run(pc))
		d.pos = d.Pos()
		d.tally.Exits++
		if s == nil {
			runtime.KeepAlive(p)
			return nil
		}
		x, err := &d.exit, errRejected
		x.site, x.level, x.base, x.root = s, d.Level(), d.Regs[ir.Base], declared
		if d.pos <= len(d.Data) {
			pc, err = s.serve(d, x)
		}
		if err != nil {
			d.unwind(x, err == errRejected)
			runtime.KeepAlive(p)
			return err
		}
		d.SetLevel(x.level)
		d.Regs[ir.Base] = x.base
	}
}

// engine runs decode, a step of the Go engine, within the scopes of an exit.
func (d *machine) engine(x *exit, decode func() error) error {
	if d.tally.Declined++; d.checked { // else the step is an odd scalar, which runs no user code
		d.show(x)
	}
	saved, level := *x, d.level
	d.enter(step{site: x.site, level: x.level})
	d.level = x.level + 1
	err := decode()
	d.level, *x = level, saved
	d.leave()
	return err
}

// serveSeek only gives the code a new Limit.
func (d *machine) serveSeek(x *exit) (uintptr, error) { return x.Retry, nil }

func (d *machine) serveInvalid(*exit) (uintptr, error) { return 0, errRejected }

// serveCheck checks the input, which also settles its depth and its exact duplicates.
func (d *machine) serveCheck(x *exit) (uintptr, error) { return x.Retry, d.check() }

func (d *machine) serveSlots(x *exit) (uintptr, error) {
	d.arena.AddSlots()
	return x.Retry, nil
}

// serveCall compiles the unit to be called. The run loop makes room on the stack.
func (d *machine) serveCall(x *exit) (uintptr, error) {
	if x.node.entry() != 0 {
		return x.Retry, nil
	}
	_, err := d.serveValue(x)
	return x.other, err
}

// serveValue has the engine decode the site's value.
func (d *machine) serveValue(x *exit) (uintptr, error) {
	if d.NearLimit() && x.other == 0 {
		return x.Retry, nil
	}
	n, p := x.node, x.target()
	if err := d.checkValue(x); err != nil {
		return 0, err
	}
	first, faults := d.Data[d.pos], d.faults
	err := d.engine(x, func() error {
		if x.field != nil {
			return d.field(x.field, p)
		} else if x.quoted {
			return d.quoted(n, p)
		}
		if inner, target := d.follow(n, p, d.Data[d.pos] == 'n'); inner != n || target != p {
			return d.value(n, p, d.declared(x))
		}
		return d.interpret(n, p, d.declared(x))
	})
	if n.kind == kindTime && first == '"' && err == nil && d.faults == faults {
		d.zones.LearnParsed(*(*time.Time)(p))
	}
	d.arena.KeepReferents(n.Type, p, 1) // a repeated key could overwrite what the engine stored
	return x.Next, err
}

// declared returns the node of the exit's value before any pointers were followed.
func (d *machine) declared(x *exit) *node {
	for s, level := x.site, x.level; s != nil; s, level = (*site)(d.Frame(level).Caller()), level-1 {
		if s.declared != nil {
			return s.declared
		}
	}
	return x.root
}

// checkValue moves to the site's value and makes sure that the engine may take it.
// An odd scalar does not need the rest of the input checked.
func (d *machine) checkValue(x *exit) error {
	if d.pos = jsonwire.SkipSpace(d.Data, d.pos); d.checked {
		return nil
	}
	k := x.node.kind
	plain := k <= kindNumber || k == kindTime || k == kindAny && *(*any)(x.target()) == nil
	if !plain || d.pos == len(d.Data) || d.Data[d.pos] == '{' || d.Data[d.pos] == '[' {
		return d.check()
	}
	if _, status := d.Skip(d.pos, 0); status != jsonwire.Complete {
		return errRejected
	}
	return nil
}

// serveOccupied looks into an any that already holds something.
func (d *machine) serveOccupied(x *exit) (uintptr, error) {
	if _, target := x.node.heldPointer(x.target()); target == nil {
		return x.other, nil
	}
	return d.serveValue(x)
}

// serveSkip finishes a value that the skip kernel did not.
func (d *machine) serveSkip(x *exit) (uintptr, error) {
	end, status := d.FinishSkip()
	if status != jsonwire.Complete {
		return 0, errRejected
	}
	d.pos = end
	return x.Next, nil
}

// serveMethod hands the value that was just skipped to its method.
func (d *machine) serveMethod(x *exit) (uintptr, error) {
	n, p := x.node, x.target()
	text := d.Data[jsonwire.SkipSpace(d.Data, d.valueStart):d.pos:d.pos]
	if n.kind == kindRaw && cap(*(*[]byte)(p)) == 0 {
		*(*[]byte)(p) = d.arena.Clone(text)
		return x.Next, nil
	}
	if err := d.check(); err != nil {
		return 0, err
	}
	if n.kind == kindJSON { // the commonest needs the exit's path only for an error
		d.show(x)
		return x.Next, d.userResult(x, n.json.On(p).UnmarshalJSON(d.forUser(text)))
	}
	return x.Next, d.engine(x, func() error { return d.callMethod(n, p, text) })
}

// serveText hands the B bytes at A to UnmarshalText. They lie in the input or a chunk.
func (d *machine) serveText(x *exit) (uintptr, error) {
	text := []byte{}
	if size := d.Regs[ir.B]; size > 0 {
		text = unsafe.Slice((*byte)(jit.Pointer(d.Regs[ir.A])), size)
	}
	if err := d.check(); err != nil {
		return 0, err
	}
	d.show(x)
	return x.Next, d.userResult(x, x.node.text.On(x.target()).UnmarshalText(d.forUser(text)))
}

// userResult is methodResult within the scopes of an exit.
func (d *machine) userResult(x *exit, err error) error {
	if err == nil {
		return nil
	}
	return d.engine(x, func() error { return d.methodResult(err) })
}

// serveKey looks up a key that the kernel could not, and moves to its value.
func (d *machine) serveKey(x *exit) (uintptr, error) {
	if d.NearLimit() {
		return x.Retry, nil
	}
	end, valid := jsonwire.ScalarEnd(d.Data, d.pos)
	if colon := jsonwire.SkipSpace(d.Data, end); !valid || colon >= len(d.Data) || d.Data[colon] != ':' {
		return 0, errRejected
	}
	d.valueStart = d.pos
	key := d.key()
	if f := x.node.in().lookup(key); f != nil {
		return x.keys.targets[f.index], nil
	}
	d.unknownKey(x.node, key)
	return x.Next, nil
}

// serveDuplicate reports a field that an object names again.
func (d *machine) serveDuplicate(*exit) (uintptr, error) {
	if err := d.check(); err != nil {
		return 0, err
	}
	d.pos = d.valueStart
	return 0, &jsonwire.DuplicateKeyError{Key: string(d.key()), Offset: int64(d.valueStart)}
}
