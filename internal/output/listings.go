package output

import (
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/mapio"
)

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

// closeFrom releases the listings whose slots are at or above a place in the stack.
// Generated code does not report the end of a map, but one that starts at a place
// shows that all from there on have ended.
func (l *Listings) closeFrom(level, slot int) {
	for n := len(*l) - 1; n >= 0 && (*l)[n].position >= level*jit.FrameSlots+slot; n-- {
		(*l)[n].Release()
		(*l)[n], *l = openListing{}, (*l)[:n]
	}
}

// Reuse is like closeFrom, and returns a listing of ls for [mapio.Listing.Relist]. That is
// the outermost of those closed if it can be, since neighbours often have one type.
func (l *Listings) Reuse(level, slot int, ls *mapio.Lister) *mapio.Listing {
	l.closeFrom(level, slot+1)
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
		if l.closeFrom(0, (*l)[0].position+1); !(*l)[0].Clear() {
			l.closeFrom(0, 0)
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
