package protoenc

import (
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"

	"google.golang.org/protobuf/proto"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/protoplan"
)

// The addresses in frames and registers that become pointers here lie in memory that
// the root, a pin or a listing keeps alive.

// site describes one exit. The code goes on at Retry, with the registers as serve
// leaves them.
type site struct {
	output.Site
	serve   service
	message *protoplan.Message
	field   *protoplan.Field
	lister  *mapio.Lister
	depth   int // of the message, within the unit
	slot    int // the first of a map's
}

// A service does what the code could not.
type service func(*machine, *site) error

func (e *machine) decline(*site) error { return errDeclined }

// serveRoom leaves it to the run loop to move Limit.
func (e *machine) serveRoom(*site) error { return nil }

// serveCall compiles the unit to be called and makes room on the stack.
func (e *machine) serveCall(s *site) error {
	if entry(s.message, e.measuring) == 0 {
		return errDeclined
	}
	e.SetLevel(e.Level())
	return nil
}

func (e *machine) serveTooDeep(s *site) error { return depthError(s.field.Desc) }

// serveText writes the B bytes at A. They are a field's, or else unknown fields.
func (e *machine) serveText(s *site) error {
	text := unsafe.Slice((*byte)(jit.Pointer(e.Regs[ir.A])), e.Regs[ir.B])
	if s.field != nil && s.field.ChecksUTF8 && !kernel.ValidUTF8(&e.Machine, text) {
		return errDeclined
	}
	if len(text) < leastLongText {
		e.prepend(text)
	} else {
		e.setAside(text)
	}
	return nil
}

// serveMessage has the official runtime write the message at Base.
func (e *machine) serveMessage(s *site) error {
	e.pin(s)
	m := s.message.At(jit.Pointer(e.Regs[ir.Base]))
	if err := checkByDescriptor(m.ProtoReflect(), e.around(s)); err != nil {
		return err
	}
	return e.handOver(m)
}

// serveExtensions has the official runtime write a message that has only the extensions
// of the one at Base.
func (e *machine) serveExtensions(s *site) error {
	extensions := *s.message.ExtensionsAt(jit.Pointer(e.Regs[ir.Base]))
	if len(extensions) == 0 {
		return nil
	}
	e.pin(s)
	if err := checkExtensions(extensions, e.around(s)+1); err != nil {
		return err
	}
	blank, _ := s.message.Blanks.Get().(unsafe.Pointer)
	if blank == nil {
		blank = s.message.Struct.New()
	}
	*s.message.ExtensionsAt(blank) = extensions
	err := e.handOver(s.message.At(blank))
	*s.message.ExtensionsAt(blank) = nil
	s.message.Blanks.Put(blank)
	return err
}

// around counts the messages around that of the site.
func (e *machine) around(s *site) int { return int(e.Frame(e.Level()).Depth) + s.depth }

// handOver has the official runtime write m, which may run user code.
func (e *machine) handOver(m proto.Message) error {
	o := e.official()
	o.AllowPartial, e.unsure = true, true
	size := o.Size(m)
	if e.measuring {
		e.Regs[ir.Cursor] -= uintptr(size)
		return nil
	}
	e.reserve(size)
	o.UseCachedSize = true
	fields, err := o.MarshalAppend(e.buffer[e.room()-size:][:0:size], m)
	if err != nil {
		return errDeclined
	}
	e.prepend(fields) // in place, unless the size was wrong
	return nil
}

// pin pins every value that the code waiting at s is in the middle of. The callers of
// a frame that was pinned before have not moved on, so they are not visited again:
// many hand-overs deep in a message would take quadratic time.
func (e *machine) pin(s *site) {
	top := e.Level()
	level := top
	for level > 0 && e.Frame(level).Slots[slotPins] == 0 {
		level--
	}
	e.pins.Resume(int(e.Frame(level).Slots[slotPins]))
	e.lone.Begin(0, nil, 0)
	for ; level <= top; level++ {
		frame, waiting := e.Frame(level), s
		if level < top {
			waiting = (*site)(e.Frame(level + 1).Caller()) // a jit.Site is the first field of a site
		}
		e.lone.Frame(0).Slots = frame.Slots
		frame.Slots[slotPins] = uintptr(e.pins.Add(&e.lone, &waiting.Site, 0, e.Regs[ir.Base]))
	}
}

// serveMap lists a map's entries for generated code.
func (e *machine) serveMap(s *site) error {
	listing := e.listings.Reuse(e.Level(), s.slot, s.lister)
	if err := listing.Relist(jit.Pointer(e.Regs[ir.Base]+s.field.Offset), e.Deterministic); err != nil {
		return err
	}
	slices.Reverse(listing.Order)
	e.listings.Open(&e.Machine, e.Level(), s.slot, listing)
	return nil
}

const signBit = 1 << 63

// spellKey appends a key that is not a string as eight bytes that sort as it does.
func spellKey(dst []byte, key reflect.Value) ([]byte, error) {
	var word uint64
	switch {
	case key.CanInt():
		word = uint64(key.Int()) ^ signBit
	case key.CanUint():
		word = key.Uint()
	case key.Bool():
		word = 1
	}
	return binary.BigEndian.AppendUint64(dst, word), nil
}
