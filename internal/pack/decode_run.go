package pack

import (
	"bytes"
	"runtime"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/plan"
)

// The addresses in frames and registers that become pointers here lie in the input or
// in memory that is on the keep list: generated code reaches no other.

const (
	// readMargin is how far past Limit generated code may read. It uses none of those
	// bytes, except to find that it should leave the item to Go.
	readMargin = 128
	// readStride is how much input generated code takes between exits, which bounds
	// how long it cannot be preempted.
	readStride = 48 << 10
	// paddedInput is the longest input that is copied if its page ends too soon.
	paddedInput = 1024
)

// blindfold is what Cursor points into once the margin would reach another page. It
// starts no item in either format, so the code leaves the last bytes to the engine.
var blindfold = [2 * readMargin]byte(bytes.Repeat([]byte{0xC1}, 2*readMargin))

// window is the part of the input that generated code may read.
type window struct {
	safeEnd int // Limit may be up to here
	limit   int // the offset of Limit, or -1 while blindfolded
	padded  [paddedInput + readMargin]byte
}

// hasMargin reports whether the page that data, which is not empty, ends in has readMargin more.
func hasMargin(data []byte) bool {
	return uintptr(unsafe.Pointer(&data[len(data)-1]))%kernel.PageSize < kernel.PageSize-readMargin
}

func (d *decoder) openWindow() {
	d.safeEnd = len(d.data)
	if hasMargin(d.data) {
		return
	} else if len(d.data) <= paddedInput && !d.share {
		d.data = d.padded[:copy(d.padded[:], d.data)]
	} else {
		d.safeEnd -= readMargin
	}
}

func (d *decoder) origin() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(d.data))) }

// resume runs the code at pc from d.pos, and leaves there where it stopped.
func (d *decoder) resume(pc uintptr) *readSite {
	if d.pos > d.safeEnd {
		d.Regs[ir.Cursor], d.Regs[ir.Limit], d.limit = uintptr(unsafe.Pointer(&blindfold[1])), 0, -1
		return (*readSite)(d.Run(pc))
	}
	d.limit = min(d.safeEnd, d.pos+readStride)
	d.Regs[ir.Cursor], d.Regs[ir.Limit] = d.origin()+uintptr(d.pos), d.origin()+uintptr(d.limit)
	s := (*readSite)(d.Run(pc))
	d.pos = int(d.Regs[ir.Cursor] - d.origin())
	return s
}

// nearLimit reports whether the code may have stopped only for want of a new Limit.
func (d *decoder) nearLimit() bool {
	return d.limit >= 0 && d.limit < d.safeEnd && d.limit-d.pos < readStride/2
}

// readSite describes one exit of a decoder's code, or one call of another unit.
type readSite struct {
	jit.Site
	// serve does what the code could not. It leaves the place to go on from in d.pos,
	// and returns the address to go on at.
	serve func(d *decoder, x readExit) (uintptr, error)
	place
	field *field
	class *alloc.Class
	slot  int // the first of the container's
	depth int // within the unit
	inAny bool
	after uintptr // the end of a call, for when the engine takes its value
}

// The slots of a container that is being read.
const (
	slotLeft = iota // members, by the count
	slotEnd         // the address where a sized container ends
	memberSlots
)

// The further slots of one whose items Base moves through.
const (
	slotOuter   = memberSlots + iota // Base around the container
	slotRoomEnd                      // of the memory for the items
	slotRoom                         // of a map's entries
	itemSlots
)

// readExit is generated code that is waiting for Go.
type readExit struct {
	*readSite
	level int
	base  uintptr
}

func (x readExit) target() unsafe.Pointer { return jit.Pointer(x.base + x.offset) }

// run decodes the value at d.pos with n's generated code.
func (d *decoder) run(n *node, p unsafe.Pointer) error {
	d.arena.Keep(p)
	d.arena.KeepReferents(n.Type, p, 1)
	d.Begin(d.level, p, uintptr(d.depth))
	return d.serve(d.resume(n.Entry()))
}

// runRoot is run for a known root, with less to do in the usual case of a short input
// and an empty target.
func (d *decoder) runRoot(r *root, p unsafe.Pointer) (err error) {
	if r.words > 0 {
		if !r.isZero(p) {
			d.arena.KeepReferents(r.node.Type, p, 1)
		}
		if !d.share && d.arena.ExpectsText() {
			d.arena.NewChunk(0)
		}
	}
	d.Begin(0, p, 0)
	if s := d.resume(r.entry); s != nil || d.pos != len(d.data) {
		err = d.serve(s)
	}
	runtime.KeepAlive(p)
	return err
}

// serve serves exits, starting with s, until the code is at the end of its value.
func (d *decoder) serve(s *readSite) error {
	for d.pos <= len(d.data) {
		if s == nil {
			return nil
		}
		pc, err := s.serve(d, readExit{s, d.Level(), d.Regs[ir.Base]})
		if err != nil {
			return err
		}
		s = d.resume(pc)
	}
	return cutShort(d.data) // a key was matched with bytes of the margin
}

// engine runs step at the depth of an exit, and puts the machine back with the given Base.
func (d *decoder) engine(x readExit, base uintptr, step func() error) error {
	level, depth := d.level, d.depth
	d.level, d.depth = x.level+1, int(d.Frame(x.level).Depth)+x.depth
	err := step()
	d.level, d.depth = level, depth
	d.SetLevel(x.level)
	d.Regs[ir.Base] = base
	return err
}

// slots returns those of the site's container, until more code runs.
func (d *decoder) slots(x readExit) []uintptr { return d.Frame(x.level).Slots[x.slot:] }

func (d *decoder) rest(x readExit) container {
	slots := d.slots(x)
	return container{int64(slots[slotLeft]), int(slots[slotEnd] - d.origin())}
}

func (d *decoder) serveSlots(x readExit) (uintptr, error) {
	d.arena.AddSlots()
	return x.Retry, nil
}

// serveCall compiles the unit to be called, and makes room on the stack.
func (d *decoder) serveCall(x readExit) (uintptr, error) {
	if d.SetLevel(x.level); x.decodeEntry() != 0 {
		return x.Retry, nil
	}
	d.limit = -1
	_, err := d.serveValue(x)
	return x.after, err
}

// serveValue has the engine decode the site's value.
func (d *decoder) serveValue(x readExit) (uintptr, error) {
	if d.nearLimit() {
		return x.Retry, nil
	}
	d.declined++
	err := d.engine(x, x.base, func() error { return d.interpret(x.node, x.target()) })
	d.arena.KeepReferents(x.Type, x.target(), 1) // a repeated key could overwrite what the engine stored
	return x.Next, err
}

// serveText copies the B bytes at A, for which the chunk had no room, and sets A to the copy.
func (d *decoder) serveText(x readExit) (uintptr, error) {
	text := unsafe.Slice((*byte)(jit.Pointer(d.Regs[ir.A])), d.Regs[ir.B])
	if len(text) <= alloc.ChunkSize/4 && len(d.data)-d.pos > alloc.ChunkSize {
		d.arena.NewChunk(len(text)) // the next such texts then need no exit
	}
	clone := d.arena.Clone(text)
	d.Regs[ir.A] = uintptr(unsafe.Pointer(unsafe.SliceData(clone)))
	return x.Next, nil
}

func (d *decoder) serveOne(x readExit) (uintptr, error) {
	d.arena.Refill(x.class, x.class.Slot, 1)
	return x.Retry, nil
}

// serveMany finds room for A elements.
func (d *decoder) serveMany(x readExit) (uintptr, error) {
	d.arena.Refill(x.class, x.class.Slot, int(d.Regs[ir.A]))
	return x.Retry, nil
}

// serveMember decodes one member of a struct (Retry), or finds that none is left (Next).
func (d *decoder) serveMember(x readExit) (pc uintptr, err error) {
	if d.nearLimit() {
		return x.Retry, nil
	}
	d.declined++
	c, pc := d.rest(x), x.Next
	err = d.engine(x, x.base, func() error {
		if more, err := d.more(&c); !more {
			return err
		}
		f, err := d.member(x.node, x.target())
		if pc = x.Retry; f != nil && len(f.Hops) == 0 {
			d.arena.KeepReferents(f.node.Type, unsafe.Add(x.target(), f.Offset), 1)
		}
		return err
	})
	d.slots(x)[slotLeft] = uintptr(c.left)
	return pc, err
}

// servePromoted has the engine decode the value of a field behind an embedded pointer.
func (d *decoder) servePromoted(x readExit) (uintptr, error) {
	if _, err := d.peek(); err != nil { // the key may have been matched with bytes of the margin
		return 0, err
	}
	d.declined++
	return x.Next, d.engine(x, x.base, func() error { return d.field(x.field, x.target()) })
}

// serveElements has the engine finish a slice or an array.
func (d *decoder) serveElements(x readExit) (uintptr, error) {
	if d.nearLimit() {
		return x.Retry, nil
	}
	c, outer, elem := d.rest(x), d.slots(x)[slotOuter], x.in().elem
	c.left = int64((d.slots(x)[slotRoomEnd] - x.base) / elem.Bytes)
	p := jit.Pointer(outer + x.offset)
	err := d.engine(x, outer, func() (err error) {
		if x.kind == kindArray {
			return d.array(x.node, p, int((x.base-uintptr(p))/elem.Bytes), c)
		}
		// User code may have changed the slice, so the elements are found from Base.
		var next unsafe.Pointer
		if c.left > 0 {
			next = jit.Pointer(x.base)
		}
		found, err := d.elements(elem, next, 0, int(c.left), c)
		s := (*plan.Slice)(p)
		s.Len = max(0, s.Len-max(0, int(c.left)-found))
		return err
	})
	d.arena.KeepReferents(x.Type, p, 1)
	return x.Next, err
}

// entryRun returns the entries of a map so far, and the slot that their memory is from.
func (d *decoder) entryRun(x readExit) (r alloc.Run, slot int) {
	slots := d.slots(x)
	return alloc.Run{Start: slots[slotRoom], End: slots[slotRoomEnd], Next: x.base}, x.class.SlotAt(d.Frame(x.level).Depth)
}

// serveRoom finds room for one more entry of a map.
func (d *decoder) serveRoom(x readExit) (uintptr, error) {
	r, slot := d.entryRun(x)
	if r.Next == r.Start {
		r = alloc.Run{}
	}
	r = d.arena.Spill(x.class, slot, r, false)
	slots := d.slots(x)
	slots[slotRoom], slots[slotRoomEnd], d.Regs[ir.Base] = r.Start, r.End, r.Next
	return x.Retry, nil
}

// serveEntries stores the entries so far in their map, and has the engine decode any others.
func (d *decoder) serveEntries(x readExit) (uintptr, error) {
	if d.nearLimit() {
		return x.Retry, nil
	}
	r, slot := d.entryRun(x)
	c, outer := d.rest(x), d.slots(x)[slotOuter]
	p := jit.Pointer(outer + x.offset)
	var entries unsafe.Pointer
	if r.Next != r.Start {
		entries = jit.Pointer(r.Start)
	}
	x.in().filler.Fill(p, entries, r.Len(x.class))
	d.arena.Recycle(x.class, slot, r)
	d.arena.Keep(*(*unsafe.Pointer)(p))
	if c.left == 0 && (!d.format.isKSPack || d.pos == c.end) {
		d.Regs[ir.Base] = outer
		return x.Next, nil
	}
	err := d.engine(x, outer, func() (err error) {
		if !x.inAny {
			return d.entries(x.node, p, c)
		}
		// Within an any, the map's place is the interface's data word.
		holder := (*any)(unsafe.Add(p, -int(unsafe.Offsetof(plan.Interface{}.Data))))
		*holder, err = d.untypedEntries(&x.rules, *(*map[string]any)(p), c)
		d.arena.Keep(*(*unsafe.Pointer)(p)) // it may be another map now
		return err
	})
	return x.Next, err
}
