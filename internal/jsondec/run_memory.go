package jsondec

import (
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/plan"
)

// The addresses in frames and registers that become pointers here lie in memory that
// is on the keep list: generated code reaches no other.

func (d *machine) serveRefill(x *exit) (uintptr, error) {
	d.arena.Refill(x.class, x.class.SlotAt(d.Frame(x.level).Depth), 1)
	return x.Retry, nil
}

// serveAdopt lets generated code write to the target of a pointer that was not nil,
// and returns that in A.
func (d *machine) serveAdopt(x *exit) (uintptr, error) {
	p := jit.Pointer(d.Regs[ir.A])
	if err := d.check(); err != nil {
		return 0, err
	}
	d.arena.Keep(p)
	d.arena.KeepReferents(x.node.Type, p, 1)
	d.Regs[ir.A] = uintptr(p)
	return x.Next, nil
}

// innermost returns the state of the run that the exit is directly within.
func (d *machine) innermost(x *exit) openScope { return x.scope.open(d.Frame(x.level), x.base) }

func (o openScope) container(sc *scope) unsafe.Pointer { return jit.Pointer(o.outer + sc.offset) }

// serveRoom finds room for one more item of a run.
func (d *machine) serveRoom(x *exit) (uintptr, error) {
	sc, o := x.scope, d.innermost(x)
	slots, slot, r := o.frame.Slots[sc.slot:], sc.class.SlotAt(o.frame.Depth), o.run(sc)
	switch {
	case sc.node.kind == kindSlice && slots[slotHome] == inTarget:
		if err := d.check(); err != nil {
			return 0, err
		}
		r = d.widen(sc.node, (*plan.Slice)(o.container(sc)), r.Len(sc.class))
	case r.Next == r.Start:
		r = d.arena.FirstRun(sc.class, slot)
	case sc.node.kind == kindSlice:
		r = d.arena.Spill(sc.class, slot, r, slots[slotHome]&spilled == 0)
		slots[slotHome] = spilled
	default:
		r = d.arena.Spill(sc.class, slot, r, false)
	}
	slots[slotStart], slots[slotEnd], x.base = r.Start, r.End, r.Next
	return x.Retry, nil
}

// firstWindow is how many elements are kept before the input has shown that it has more.
const firstWindow = 16

// widen keeps the next window of a slice's own array, of which count elements are done.
func (d *machine) widen(n *node, s *plan.Slice, count int) alloc.Run {
	if count == s.Cap {
		n.growSlice(s)
	}
	elem := n.in().elem
	window := s.Cap - count
	if elem.Pointers != nil {
		window = min(window, max(count, min(int(alloc.ChunkSize/elem.Bytes), firstWindow), 1))
	}
	next := unsafe.Add(s.Data, uintptr(count)*elem.Bytes)
	d.arena.Keep(s.Data)
	d.arena.KeepReferents(elem.Type, next, window)
	return alloc.Run{Start: uintptr(s.Data), Next: uintptr(next), End: uintptr(next) + uintptr(window)*elem.Bytes}
}

// serveClose stores a finished run in its slice or map.
func (d *machine) serveClose(x *exit) (uintptr, error) {
	sc, o := x.scope, d.innermost(x)
	if sc.node.kind == kindMap && *pointerAt(o.container(sc)) != nil && !d.readAll(x) {
		if err := d.check(); err != nil {
			return 0, err
		}
	}
	distinct := d.closeRun(sc, o, 0)
	x.base = o.outer
	if !distinct && d.Flags&RejectDuplicates != 0 {
		// The run is gone, so an error must not unwind it again.
		x.site = &site{Site: x.Site, scope: sc.parent}
		return x.Next, d.check()
	}
	return x.Next, nil
}

// readAll reports whether the run that has just ended is the root, and the code that read it
// has left nothing to check.
func (d *machine) readAll(x *exit) bool {
	return x.level == 0 && x.scope.parent == nil && d.Flags&RejectDuplicates == 0 &&
		(d.extent != whole || jsonwire.SkipSpace(d.Data, d.pos) == len(d.Data))
}

// closeRun stores the items of a run, of which the last open ones (0 or 1) are
// unfinished. It reports false if some keys were the same.
func (d *machine) closeRun(sc *scope, o openScope, open int) (distinct bool) {
	r, slot, p := o.run(sc), sc.class.SlotAt(o.frame.Depth), o.container(sc)
	done := r.Len(sc.class)
	r.Next += uintptr(open) * sc.class.Bytes
	if sc.node.kind == kindMap {
		size := o.storeEntries(sc, done)
		d.arena.Keep(*pointerAt(p))
		d.arena.Recycle(sc.class, slot, r)
		return size == done
	}
	switch s := (*plan.Slice)(p); o.frame.Slots[sc.slot+slotHome] &^ shown {
	case inSlab:
		*s = plan.Slice{Data: jit.Pointer(r.Start), Len: done + open, Cap: done + open}
	case spilled:
		*s = d.arena.Settle(sc.class, slot, r)
	case inTarget:
		if !sc.node.in().elem.mayLeadBack() { // else generated code has kept the length current
			s.Len = max(s.Len, done+open)
		}
	}
	return true
}

// serveOddKey has the engine decode the rest of a map, from a key that generated
// code does not take.
func (d *machine) serveOddKey(x *exit) (uintptr, error) {
	if d.NearLimit() {
		return x.Retry, nil
	}
	if err := d.check(); err != nil {
		return 0, err
	}
	sc, o := x.scope, d.innermost(x)
	d.closeRun(sc, o, 0)
	x.site, x.base = &site{Site: x.Site, scope: sc.parent}, o.outer
	return x.Next, d.engine(x, func() error { return d.mapMembersFromKey(sc.node, o.container(sc)) })
}

// serveMethodKey decodes the key of the entry at Base by its method. If the key does
// not fit, it skips the value.
func (d *machine) serveMethodKey(x *exit) (uintptr, error) {
	if err := d.check(); err != nil {
		return 0, err
	}
	in, entry := x.scope.node.in(), jit.Pointer(x.base)
	slots := d.Frame(x.level).Slots[x.scope.slot:]
	start, end, fits := int(slots[slotKey]), int(slots[slotKeyEnd]), false
	err := d.engine(x, func() (err error) {
		fits, err = d.mapKey(in.key, entry, start, end)
		return err
	})
	if fits || err != nil {
		return x.Next, err
	}
	in.filler.Entry.ValueAt(entry).SetZero()
	d.pos = jsonwire.SkipSpace(d.Data, d.pos)
	d.skip()
	return x.Retry, nil
}

// serveRest has the engine finish an array whose length is not its type's, or a slice
// that one of its own elements has changed.
func (d *machine) serveRest(x *exit) (uintptr, error) {
	if err := d.check(); err != nil {
		return 0, err
	}
	n, sc, o := x.node, x.scope, d.innermost(x)
	p := jit.Pointer(o.outer + x.offset)
	x.site, x.base = &site{Site: x.Site, scope: sc.parent, node: n}, o.outer
	err := d.engine(x, func() error {
		if n.kind == kindSlice {
			return d.slice(n, p, o.run(sc).Len(sc.class))
		}
		return d.array(n, p, int((o.item-uintptr(p))/n.in().elem.Bytes))
	})
	d.arena.KeepReferents(n.Type, p, 1) // a repeated key could overwrite what the engine stored
	return x.Next, err
}

// unwind leaves open slices and maps as encoding/json does when an error stops it.
// With discard, it only takes back their working memory.
func (d *machine) unwind(x *exit, discard bool) {
	// An error that stops decoding matters only if the input is acceptable.
	discard = discard || d.check() != nil
	d.eachScope(x.site, x.level, x.base, func(sc *scope, o openScope) {
		if sc.class == nil {
			return
		}
		if !discard {
			d.closeRun(sc, o, 1)
		} else if r := o.run(sc); sc.node.kind == kindMap {
			r.Next = min(r.Next+sc.class.Bytes, r.End)
			d.arena.Recycle(sc.class, sc.class.SlotAt(o.frame.Depth), r)
		}
	})
}
