package jsondec

import (
	"hash/maphash"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/plan"
)

// show puts the items so far in the slices and maps that are open around an exit, where
// user code finds them under encoding/json. The input must have been checked.
func (d *machine) show(x *exit) {
	for s, level, base := x.site, x.level, x.base; ; {
		frame := d.Frame(level)
		for sc := s.scope; sc != nil; sc = sc.parent {
			o := sc.open(frame, base)
			if base = o.outer; sc.class != nil {
				d.showRun(sc, o)
			}
		}
		if s = (*site)(frame.Caller()); s == nil || frame.Memo != 0 { // the callers have not moved since
			return
		}
		frame.Memo, level, base = 1, level-1, base-s.offset
	}
}

// showRun takes the run's last item to be unfinished.
func (d *machine) showRun(sc *scope, o openScope) {
	r, slots := o.run(sc), o.frame.Slots[sc.slot:]
	done := r.Len(sc.class)
	if sc.node.kind == kindMap {
		if offset := int(slots[slotShown]); offset >= 0 {
			sc.node.in().filler.Make(o.container(sc), countKeys(d.Data[offset:]))
		}
		if ^int(slots[slotShown]) != done {
			o.storeEntries(sc, done)
		}
	} else if slots[slotHome] != inTarget {
		// The run's memory is kept, and has room for the unfinished item.
		*(*plan.Slice)(o.container(sc)) = plan.Slice{Data: jit.Pointer(r.Start), Len: done + 1, Cap: done + 1}
		slots[slotHome] |= shown
	}
}

// storeEntries puts the run's first count entries in their map, less those that are there
// already, and returns its length.
func (o openScope) storeEntries(sc *scope, count int) int {
	slots := o.frame.Slots[sc.slot:]
	stored := max(0, ^int(slots[slotShown]))
	var entries unsafe.Pointer
	if count > stored { // else the address could be past the end of the run's memory
		entries = jit.Pointer(slots[slotStart] + uintptr(stored)*sc.class.Bytes)
	}
	slots[slotShown] = uintptr(^count)
	return sc.node.in().filler.Fill(o.container(sc), entries, count-stored)
}

var keySeed = maphash.MakeSeed()

// countKeys guesses how many different keys the valid object has whose first key starts text. It
// stops where members are so long or so many that letting the map grow costs less than to go on.
func countKeys(text []byte) (count int) {
	const firstBytes, bytesEach, most = 128, 64, 1024
	var seen [most / 8]uint64
	for i, more, members := jsonwire.SkipSpace(text, 0), true, 0; more && members < most; members++ {
		near := text[:min(len(text), firstBytes+bytesEach*members)]
		start := min(i, len(near)-1)
		end := jsonwire.StringEnd(near, start)
		if i = jsonwire.MemberValue(near, end); i == len(near) {
			break
		}
		hash := maphash.Bytes(keySeed, near[start:end])
		if row, bit := &seen[hash/64%uint64(len(seen))], uint64(1)<<(hash%64); *row&bit == 0 {
			*row |= bit
			count++
		}
		i, more = jsonwire.NextItem(near, jsonwire.ValueEnd(near, i))
	}
	return count
}
