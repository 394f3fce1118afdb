package protodec

import (
	"encoding/binary"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/plan"
	"github.com/mach/mach/internal/protoplan"
)

// The addresses in frames and registers that become pointers here lie in memory that
// is on the keep list: generated code reaches no other.

// site describes one exit. The code goes on at Retry, with the registers as serve
// leaves them.
type site struct {
	jit.Site
	serve   service
	message *protoplan.Message // nil for a map's entry
	field   *protoplan.Field
	class   *alloc.Class
	filler  *mapio.Filler
	depth   int // of the message, within the unit
	slot    int // the first of a map's
}

// A service does what the code could not, or reports false to decline the input.
type service func(*machine, *site) bool

// The slots of a run of map entries.
const (
	slotOwner = iota
	slotStart
	slotEnd
	mapSlots
)

// from returns the input from an address to the end of the current message.
func (d *machine) from(address uintptr) []byte {
	return d.data[address-alloc.AddressOf(d.data) : d.Regs[ir.Limit]-alloc.AddressOf(d.data)]
}

// leave points Cursor at rest, which ends where the current message does.
func (d *machine) leave(rest []byte) { d.Regs[ir.Cursor] = d.Regs[ir.Limit] - uintptr(len(rest)) }

func (d *machine) base(offset uintptr) unsafe.Pointer { return jit.Pointer(d.Regs[ir.Base] + offset) }

func (d *machine) decline(*site) bool { return false }

func (d *machine) servePause(*site) bool { return true }

func (d *machine) serveSlots(*site) bool {
	d.arena.AddSlots()
	return true
}

func (d *machine) serveRefill(s *site) bool {
	d.arena.Refill(s.class, s.class.Slot, 1)
	return true
}

// serveChunk makes room for one scalar.
func (d *machine) serveChunk(*site) bool {
	d.arena.NewChunk(16)
	return true
}

// serveCall compiles the unit to be called and makes room on the stack.
func (d *machine) serveCall(s *site) bool {
	d.SetLevel(d.Level())
	if entry(s.message, d.ShareInput) != 0 {
		return true
	}
	if !d.inPlace || !d.serveMessage(s) { // a merge cannot start again
		return false
	}
	d.SetLevel(d.Level() + 1) // as if the unit returned
	d.resume = s.Next
	return true
}

// serveText reads the B bytes at Cursor, and returns their new address in A.
func (d *machine) serveText(s *site) bool {
	text := d.from(d.Regs[ir.Cursor])[:d.Regs[ir.B]]
	if d.ShareInput {
		d.Regs[ir.A] = d.Regs[ir.Cursor] + d.shift
	} else {
		d.Regs[ir.A] = alloc.AddressOf(d.arena.Clone(text))
	}
	d.Regs[ir.Cursor] += d.Regs[ir.B]
	return !s.field.ChecksUTF8 || kernel.ValidUTF8(&d.Machine, text)
}

func (d *machine) list(f *protoplan.Field) *plan.Slice {
	if f.Boxed {
		return *(**plan.Slice)(d.base(f.Offset))
	}
	return (*plan.Slice)(d.base(f.Offset))
}

// serveGrow makes room for the element at Cursor and for those that directly follow.
// It does not look into groups, which would be read again at each level.
func (d *machine) serveGrow(s *site) bool {
	f, count := s.field, 0
	wire := protoplan.WireType(f.Kind)
	for rest, tag := d.from(d.Regs[ir.Cursor]), protowire.EncodeTag(f.Number, wire); wire != protowire.StartGroupType; {
		if wire == protowire.BytesType && len(rest) > 0 {
			// This is the usual case of what follows: a length and a tag of one byte each.
			if end := 1 + int(rest[0]); end <= 0x80 && end < len(rest) && tag < 0x80 && uint64(rest[end]) == tag {
				count, rest = count+1, rest[end+1:]
				continue
			}
		}
		n := protowire.ConsumeFieldValue(f.Number, wire, rest)
		if n < 0 {
			break // the code finds the fault, after the same elements as if it had needed no exit
		}
		count++
		next, size := protowire.ConsumeVarint(rest[n:])
		if next != tag {
			break
		}
		rest = rest[n+size:]
	}
	d.grow(s.class, d.list(f), max(count, 1))
	return true
}

// serveUnknown takes a field that the code has no case for, and any unknown fields
// that directly follow.
func (d *machine) serveUnknown(s *site) bool {
	rest := d.from(d.start)
	if extensions := leadingExtensions(rest, s.message); len(extensions) > 0 {
		d.leave(rest[len(extensions):])
		return d.handOver(s, extensions)
	}
	run := rest // starts with the fields that are passed, but not yet kept
	keep := func(fields []byte) {
		if len(fields) > 0 && s.message != nil && !d.DiscardUnknown {
			unknown := (*[]byte)(d.base(s.message.Unknown))
			*unknown = alloc.Append(*unknown, fields)
		}
	}
	for first := true; len(rest) > 0; first = false {
		number, wire, tagSize := protowire.ConsumeTag(rest)
		if tagSize < 0 || number > protowire.MaxValidNumber {
			return false
		}
		declared := s.message != nil && s.message.Declares(number)
		if !first && (declared || s.message == nil || wire == protowire.EndGroupType) {
			break
		}
		n := protowire.ConsumeFieldValue(number, wire, rest[tagSize:])
		switch {
		case n < 0, declared && !d.handOver(s, rest[:tagSize+n]):
			return false
		case declared:
			run = rest[tagSize+n:]
		case rest[tagSize-1] == 0: // the official runtime keeps a tag in its shortest form
			keep(run[:len(run)-len(rest)])
			keep(protowire.AppendTag(make([]byte, 0, binary.MaxVarintLen32), number, wire))
			run = rest[tagSize:]
		}
		rest = rest[tagSize+n:]
	}
	keep(run[:len(run)-len(rest)])
	d.leave(rest)
	return true
}

// leadingExtensions returns the whole fields at the start of data that lie in an
// extension range of m, which may be nil.
func leadingExtensions(data []byte, m *protoplan.Message) []byte {
	end := 0
	for m != nil && m.Extensions != 0 {
		number, wire, tagSize := protowire.ConsumeTag(data[end:])
		if tagSize < 0 || !m.Desc.ExtensionRanges().Has(number) {
			break
		}
		n := protowire.ConsumeFieldValue(number, wire, data[end+tagSize:])
		if n < 0 {
			break
		}
		end += tagSize + n
	}
	return data[:end]
}

// serveMessage hands over a whole message whose layout is not known.
func (d *machine) serveMessage(s *site) bool {
	rest := d.from(d.Regs[ir.Cursor])
	fields, n := rest, len(rest)
	if s.field.Kind == protoreflect.GroupKind {
		if fields, n = protowire.ConsumeGroup(s.field.Number, rest); n < 0 {
			return false
		}
	}
	d.leave(rest[n:])
	return d.handOver(s, fields)
}

// handOver has the official runtime merge fields into the message at Base. That
// writes only what generated code leaves alone: extensions, unknown fields, and
// messages that have no unit.
func (d *machine) handOver(s *site, fields []byte) bool {
	o := d.official()
	o.Merge, o.AllowPartial, o.RecursionLimit = true, true, int(d.Frame(d.Level()).Depth)-s.depth
	d.unsure = true
	returned := false
	defer func() {
		if !returned { // user code panicked, and clearing the keep list is what tells the collector of it
			d.arena.Release()
		}
	}()
	d.verdict, returned = unmarshalOfficially(o, fields, s.message.At(d.base(0))), true
	return d.verdict == nil
}

// entries returns the run of map entries that ends at Base, and its place in the arena.
func (d *machine) entries(s *site) (slots []uintptr, r alloc.Run, slot int) {
	frame := d.Frame(d.Level())
	slots = frame.Slots[s.slot:]
	return slots, alloc.Run{Start: slots[slotStart], End: slots[slotEnd], Next: d.Regs[ir.Base]}, s.class.SlotAt(frame.Depth)
}

// serveEntry finds room for one more map entry.
func (d *machine) serveEntry(s *site) bool {
	slots, r, slot := d.entries(s)
	if r.Next == r.Start {
		r = d.arena.FirstRun(s.class, slot)
	} else {
		r = d.arena.Spill(s.class, slot, r, false)
	}
	slots[slotStart], slots[slotEnd], d.Regs[ir.Base] = r.Start, r.End, r.Next
	return true
}

// serveMap stores a run of entries in their map.
func (d *machine) serveMap(s *site) bool {
	slots, r, slot := d.entries(s)
	d.Regs[ir.Base] = slots[slotOwner]
	s.filler.Fill(d.base(s.field.Offset), jit.Pointer(r.Start), r.Len(s.class))
	d.arena.Recycle(s.class, slot, r)
	return true
}
