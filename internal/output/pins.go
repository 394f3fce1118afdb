package output

import (
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
)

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
