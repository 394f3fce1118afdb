package jsondec

import (
	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
)

// site describes one exit, or one call of another unit.
type site struct {
	jit.Site
	// serve does what the code could not. It leaves the place to go on from in
	// d.pos, and returns the address to go on at.
	serve  func(d *machine, x *exit) (uintptr, error)
	scope  *scope
	node   *node
	offset uintptr // of the value, from Base
	// declared is the node before any pointers were followed. It is nil for the unit's
	// own value, of which the caller knows that.
	declared *node
	class    *alloc.Class
	field    *field // set if the value is this field of the struct at offset
	quoted   bool
	keys     *fieldTable
	// other is a third place to go on at, whose meaning is serve's.
	other uintptr
}

// scope is something that a site lies within, as far out as its unit: a field, or
// a construct that has moved Base.
type scope struct {
	parent *scope
	field  *field
	// The rest is for a scope that has moved Base. Its first slot has the old Base.
	slot   int
	node   *node // the slice or map, if the scope is a run of its items
	offset uintptr
	class  *alloc.Class
}

// The slots of a run.
const (
	slotBase = iota
	slotStart
	slotEnd
	slotHome // where a slice's elements are
	runSlots

	// slotShown has the offset of a map's first key until user code is shown the map. From then
	// on it has the complement of the number of entries that have been stored.
	slotShown = slotHome
	// The offsets of a map's key that waits for its method.
	slotKey, slotKeyEnd = runSlots, runSlots + 1
)

// The values of slotHome.
const (
	inSlab   = 0
	spilled  = 1
	inTarget = 2 // in the array that the slice already had
	shown    = 4 // is added to the first two once user code may have seen the elements
)

// openScope is a scope's state at run time.
type openScope struct {
	frame       *jit.Frame
	item, outer uintptr // Base within the scope and around it
}

func (o openScope) run(sc *scope) alloc.Run {
	slots := o.frame.Slots[sc.slot:]
	return alloc.Run{Start: slots[slotStart], End: slots[slotEnd], Next: o.item, Shown: sc.node.kind == kindSlice && slots[slotHome]&shown != 0}
}

// open returns the state of a scope in frame, within which Base is base.
func (sc *scope) open(frame *jit.Frame, base uintptr) openScope {
	if sc.field != nil {
		return openScope{frame, base, base}
	}
	return openScope{frame, base, frame.Slots[sc.slot+slotBase]}
}

// eachScope visits the scopes around s, from the innermost to the unit that Go entered.
func (d *machine) eachScope(s *site, level int, base uintptr, visit func(*scope, openScope)) {
	for {
		frame := d.Frame(level)
		for sc := s.scope; sc != nil; sc = sc.parent {
			open := sc.open(frame, base)
			visit(sc, open)
			base = open.outer
		}
		if s = (*site)(frame.Caller()); s == nil { // a jit.Site is the first field of a site
			return
		}
		level, base = level-1, base-s.offset
	}
}
