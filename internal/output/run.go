// Package output holds what the encoders of all formats do alike: aiming generated
// code at a buffer, emitting the code that fills it, and showing the collector the
// values and map listings that the code is in the middle of.
package output

import (
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/mapio"
)

const (
	// Margin is how many bytes generated code may write from a Cursor that it has
	// just found to be below Limit.
	Margin = 1024
	// stride is how much output generated code writes between exits, which bounds
	// how long it cannot be preempted.
	stride = 64 << 10
	// MaxRoom bounds the room that [Aim] can be asked for.
	MaxRoom = stride
	// PrefetchLead is how far ahead of its output generated code asks for memory. A large result
	// is new, so seldom in a cache, and stores alone fetch too few lines at a time.
	PrefetchLead = 2 << 10
)

// Aim points Cursor at the end of the output, and Limit at least room beyond it.
func Aim(m *jit.Machine, out *alloc.Buffer, room int) {
	out.Reserve(room + 2*Margin)
	Point(m, out)
}

// Point is [Aim] for a buffer that is known to have the room.
func Point(m *jit.Machine, out *alloc.Buffer) {
	end := alloc.AddressOf(out.B) + uintptr(len(out.B))
	m.Regs[ir.Cursor] = end
	m.Regs[ir.Limit] = end + uintptr(min(cap(out.B)-len(out.B)-Margin, stride))
}

// Collect adds what generated code wrote to the output.
func Collect(m *jit.Machine, out *alloc.Buffer) {
	out.B = out.B[:m.Regs[ir.Cursor]-alloc.AddressOf(out.B)]
}

// Site is the first field of an encoder's description of an exit or a call.
type Site struct {
	jit.Site
	bases []int // the slots that hold an outer Base
}

// Pins shows the collector values whose last other reference user code may drop.
// Generated code goes on reading them afterwards, so a pin outlasts the user code:
// it stays until a value at the same nesting takes its place, or until Release.
type Pins struct {
	list []unsafe.Pointer // outermost first
	open int              // how many belong to code that is waiting for Go
}

// Add pins every value that the code waiting at s, with the given level and Base,
// is in the middle of. Call Resume with the result before that code goes on.
func (p *Pins) Add(m *jit.Machine, s *Site, level int, base uintptr) (mark int) {
	mark = p.open
	p.addOuter(m, s, level)
	p.add(base)
	return mark
}

func (p *Pins) addOuter(m *jit.Machine, s *Site, level int) {
	frame := m.Frame(level)
	if frame.Memo != 0 { // the callers have been waiting since they were pinned
		p.open = int(frame.Memo)
	} else if caller := frame.Caller(); caller != nil {
		p.addOuter(m, (*Site)(caller), level-1) // a jit.Site is the first field of a Site
		frame.Memo = uintptr(p.open)
	}
	for _, slot := range s.bases {
		p.add(frame.Slots[slot])
	}
}

// add takes a Base, which is never one past the end of an array: no loop exits after its last step.
func (p *Pins) add(address uintptr) {
	if p.open == len(p.list) {
		if p.list == nil {
			p.list = alloc.Unshared[unsafe.Pointer]()
		}
		p.list = append(p.list, nil)
	}
	p.list[p.open] = jit.Pointer(address)
	p.open++
}

// Resume lets later pins take the places of those added since mark.
func (p *Pins) Resume(mark int) { p.open = mark }

// Release drops all pins, at the end of a call.
func (p *Pins) Release() {
	clear(p.list)
	p.list, p.open = p.list[:0], 0
}

// The slots of a map that is being written.
const (
	slotEntries = iota
	slotNext    // in the listing's order
	slotEnd
	// MapSlots counts them.
	MapSlots
)

// Listings has the maps that generated code is writing, or has written.
type Listings []openListing

type openListing struct {
	*mapio.Listing
	position int // of its slots in the nesting stack
}

// CloseFrom releases the listings whose slots are at or above a place in the stack.
// Generated code does not report the end of a map, but one that starts at a place
// shows that all from there on have ended.
func (l *Listings) CloseFrom(level, slot int) {
	for n := len(*l) - 1; n >= 0 && (*l)[n].position >= level*jit.FrameSlots+slot; n-- {
		(*l)[n].Release()
		(*l)[n], *l = openListing{}, (*l)[:n]
	}
}

// Reuse is like CloseFrom, and returns a listing of ls for [mapio.Listing.Relist]. That is
// the outermost of those closed if it can be, since neighbours often have one type.
func (l *Listings) Reuse(level, slot int, ls *mapio.Lister) *mapio.Listing {
	l.CloseFrom(level, slot+1)
	if n := len(*l) - 1; n >= 0 && (*l)[n].position == level*jit.FrameSlots+slot {
		listing := (*l)[n].Listing
		if (*l)[n], *l = (openListing{}), (*l)[:n]; listing.Of(ls) {
			return listing
		}
		listing.Release()
	}
	return ls.Empty()
}

// Finish ends a call. The outermost listing stays, empty, for Reuse in the next one.
func (l *Listings) Finish() {
	if len(*l) > 0 {
		if l.CloseFrom(0, (*l)[0].position+1); !(*l)[0].Clear() {
			l.CloseFrom(0, 0)
		}
	}
}

// Open hands a listing to the code whose [MapSlots] start at the given place.
func (l *Listings) Open(m *jit.Machine, level, slot int, listing *mapio.Listing) {
	if *l == nil {
		*l = alloc.Unshared[openListing]()
	}
	*l = append(*l, openListing{listing, level*jit.FrameSlots + slot})
	slots := m.Frame(level).Slots[slot:]
	slots[slotEntries] = uintptr(listing.Entries())
	slots[slotNext] = uintptr(unsafe.Pointer(unsafe.SliceData(listing.Order)))
	slots[slotEnd] = slots[slotNext] + 8*uintptr(len(listing.Order))
}
