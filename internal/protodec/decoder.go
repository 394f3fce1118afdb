// Package protodec decodes Protobuf with generated code. The official runtime is its
// Go engine: it takes the messages and fields that generated code does not cover, and
// judges input that generated code declines, unless the locator finds a fault in it.
package protodec

import (
	"errors"
	"sync"
	"unsafe"

	"google.golang.org/protobuf/proto"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/protoplan"
)

const (
	// stride is how much input generated code reads between exits, which bounds how
	// long it cannot be preempted.
	stride = 16 << 10
	// shortInput is the size up to which one copy of all the input is the cheapest
	// home for its strings, on a pooled machine.
	shortInput = 256
)

// Options are the settings of one call. Each is named after its field of the public Config.
type Options struct {
	Merge, DiscardUnknown, AllowPartial, ShareInput bool
	// MaxDepth is from 1 to [protoplan.MaxDepth].
	MaxDepth int32
}

func (o Options) official() proto.UnmarshalOptions {
	return proto.UnmarshalOptions{Merge: o.Merge, DiscardUnknown: o.DiscardUnknown, AllowPartial: o.AllowPartial, RecursionLimit: int(o.MaxDepth)}
}

// machine is the state of one call. Generated code sees it through ir.State.
type machine struct {
	shortMachine
	arena alloc.Arena
	Options

	// data is the input, or a copy of it if reading past its end could fault.
	data []byte
	// unsure is set if a required field may be missing.
	unsure bool
	// inPlace is set for a merge into a message that is not empty.
	inPlace bool
	// adoptions counts the caller's messages that such a merge has entered. noted has some
	// of those, and arrays that are known to be the call's own.
	adoptions int
	noted     map[unsafe.Pointer]bool
	// resume is where the code goes on after the current exit.
	resume uintptr
	// verdict is the error of the official runtime for what it was handed.
	verdict error
}

var machines = sync.Pool{New: func() any { return new(machine) }}

// ErrNil is the error for a destination that is nil.
var ErrNil = errors.New("proto: cannot decode into a nil message")

var (
	// errNotTaken says that the call is for the official runtime, and that the message is
	// as it was if the call merges.
	errNotTaken = errors.New("proto: generated code does not take the call")
	// errDeclined says that generated code has met what it takes for a fault.
	errDeclined = errors.New("proto: generated code declines the input")
)

// Unmarshal decodes data into m.
func Unmarshal(data []byte, m proto.Message, o Options) error {
	message, p := protoplan.Of(m)
	if message != nil && jit.Enabled() {
		inPlace := o.Merge && !message.IsBlank(p)
		sound, err := generated(data, message, p, o, inPlace)
		if err == nil {
			return nil
		}
		if err != errNotTaken {
			// The official runtime is not asked about a fault that the locator sees too.
			if fault := locate(data, sound, message.Desc, int(o.MaxDepth), nil); fault != nil {
				return fault
			}
			if inPlace {
				return err // the runtime's own, and it would merge the start of the input twice
			}
		}
		if o.Merge && !inPlace {
			message.Resetter.On(p).Reset()
		}
	} else if m == nil || !m.ProtoReflect().IsValid() {
		return ErrNil
	}
	if err := unmarshalOfficially(o.official(), data, m); err != nil {
		return locate(data, 0, m.ProtoReflect().Descriptor(), int(o.MaxDepth), err)
	}
	return nil
}

// unmarshalOfficially is the one way to the official runtime.
func unmarshalOfficially(o proto.UnmarshalOptions, data []byte, m proto.Message) error {
	if err := checkDepth(data, m, o.RecursionLimit); err != nil {
		return err
	}
	return o.Unmarshal(data, m)
}

// Takes decodes data into m with generated code alone, and reports whether it did. If
// not, m may hold anything. Tests use it to show that the code ran.
func Takes(data []byte, m proto.Message, o Options) bool {
	message, p := protoplan.Of(m)
	if message == nil || !jit.Enabled() {
		return false
	}
	_, err := generated(data, message, p, o, o.Merge && !message.IsBlank(p))
	return err == nil
}

// generated decodes into the struct at p, whose content stays if inPlace is set. After an
// error, the fields that end before the offset sound have no fault.
func generated(data []byte, message *protoplan.Message, p unsafe.Pointer, o Options, inPlace bool) (sound int, err error) {
	if inPlace {
		// Whether the official runtime checks what was there before depends on the input.
		if !o.AllowPartial && message.Nesting().MayBeIncomplete() {
			return 0, errNotTaken
		}
		return run(data, message, p, o, true)
	}
	// Go clears the root's pointers, so generated code overwrites only what it stored itself.
	message.Resetter.On(p).Reset()
	if pc := message.ShortDecoder.Entry(); pc != 0 && 0 < len(data) && len(data) <= alloc.ChunkSize-kernel.Reach {
		switch outcome, sound := decodeShort(pc, data, message, p, o); outcome {
		case shortDone:
			return 0, nil
		case shortDeclined:
			return sound, errDeclined
		}
		message.Resetter.On(p).Reset()
	}
	return run(data, message, p, o, false)
}

// endsNearPage reports whether reading past the end of data could fault.
func endsNearPage(data []byte) bool {
	return (alloc.AddressOf(data)+uintptr(len(data))-1)%kernel.PageSize >= kernel.PageSize-kernel.Reach
}

// run is [generated] on a pooled machine. Unless inPlace is set, the struct has just been reset.
func run(data []byte, message *protoplan.Message, p unsafe.Pointer, o Options, inPlace bool) (sound int, err error) {
	d := machines.Get().(*machine)
	d.Options, d.data, d.shift, d.discards, d.unsure, d.inPlace = o, data, 0, o.DiscardUnknown, false, inPlace
	d.arena.Begin(len(data))
	d.arena.Keep(p)
	if inPlace {
		d.adopt(message, p)
	}
	switch {
	case len(data) == 0:
	case o.ShareInput:
		d.arena.Keep(unsafe.Pointer(&data[0]))
	case message.HasBoxedScalars, message.HasText && len(data) > shortInput:
		if d.arena.ExpectsText() {
			d.arena.NewChunk(0)
		}
	case message.HasText:
		own := alloc.CloneShort(data)
		d.arena.Keep(unsafe.Pointer(&own[0]))
		d.ShareInput, d.shift = true, alloc.AddressOf(own)-alloc.AddressOf(data)
	}
	var padded *[]byte
	if endsNearPage(data) {
		padded = d.pad()
	}

	pc := unitOf(message, d.ShareInput).Entry()
	if pc == 0 {
		pc = entry(message, d.ShareInput)
	}
	if pc == 0 {
		err = errNotTaken
	} else {
		// A frame's Depth is how many levels of messages may still be opened, its own included.
		d.Begin(0, p, uintptr(o.MaxDepth))
		start := alloc.AddressOf(d.data)
		d.Regs[ir.Cursor], d.Regs[ir.Limit], d.Regs[ir.A], d.pause = start, start+uintptr(len(data)), 0, start+stride
		if s := (*site)(d.Run(pc)); s != nil && !d.serve(s) {
			if err, d.verdict = d.verdict, nil; err == nil { // else Cursor has passed what the runtime refused
				sound, err = d.reached(start), errDeclined
			}
		}
	}
	unsure := d.unsure && !o.AllowPartial && !inPlace

	d.arena.Release()
	if err != nil {
		d.arena.ForgetSpares()
	}
	if padded != nil {
		alloc.GiveBack(padded)
	}
	d.Trim()
	d.data, d.noted, d.adoptions = nil, nil, 0
	machines.Put(d)
	if err == nil && unsure && proto.CheckInitialized(message.At(p)) != nil {
		return 0, errNotTaken
	}
	return sound, err
}

// pad moves the input to borrowed memory, in which [kernel.Reach] bytes after it can be read.
func (d *machine) pad() *[]byte {
	padded := alloc.Borrow(alloc.PowerOfTwo(len(d.data) + kernel.Reach))
	alloc.Copy(*padded, d.data)
	d.shift += alloc.AddressOf(d.data) - alloc.AddressOf(*padded)
	d.data = (*padded)[:len(d.data)]
	return padded
}

// serve runs the code to its end, from its first exit.
func (d *machine) serve(s *site) bool {
	for ; s != nil; s = (*site)(d.Run(d.resume)) {
		d.resume = s.Retry
		if d.Regs[ir.Cursor] > d.Regs[ir.Limit] || !s.serve(d, s) {
			return false
		}
		d.pause = d.Regs[ir.Cursor] + stride
	}
	return true
}
