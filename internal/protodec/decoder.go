// Package protodec decodes Protobuf with generated code. The official runtime is its
// Go engine: it takes the messages and fields that generated code does not cover, and
// gives the verdict on any input that generated code declines.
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
	// home for its strings.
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
}

var machines = sync.Pool{New: func() any { return new(machine) }}

// ErrNil is the error for a destination that is nil.
var ErrNil = errors.New("proto: cannot decode into a nil message")

// Unmarshal decodes data into m.
func Unmarshal(data []byte, m proto.Message, o Options) error {
	if Generated(data, m, o) {
		return nil
	}
	if m == nil || !m.ProtoReflect().IsValid() {
		return ErrNil
	}
	if err := unmarshalOfficially(o.official(), data, m); err != nil {
		return locate(data, m.ProtoReflect().Descriptor(), int(o.MaxDepth), err)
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

// Generated decodes data into m with generated code, and reports whether it did.
// If not, m may hold anything, except that it is as it was for a merge.
func Generated(data []byte, m proto.Message, o Options) bool {
	message, p := protoplan.Of(m)
	if message == nil || !jit.Enabled() || o.Merge && !message.IsBlank(p) {
		return false
	}
	// Go clears the root's pointers, so generated code overwrites only what it stored itself.
	message.Resetter.On(p).Reset()
	if pc := message.ShortDecoder.Entry(); pc != 0 && 0 < len(data) && len(data) <= shortInput && !endsNearPage(data) {
		if decodeShort(pc, data, message, p, o.ShareInput) {
			return true
		}
		message.Resetter.On(p).Reset()
	}
	ok, complete := run(data, message, p, o)
	if ok = ok && (complete || proto.CheckInitialized(m) == nil); !ok && o.Merge {
		message.Resetter.On(p).Reset()
	}
	return ok
}

// endsNearPage reports whether reading past the end of data could fault.
func endsNearPage(data []byte) bool {
	return (alloc.AddressOf(data)+uintptr(len(data))-1)%kernel.PageSize >= kernel.PageSize-kernel.Reach
}

// run decodes into the struct at p, which has just been reset, on a pooled machine. Unless
// complete is set, a required field may be missing.
func run(data []byte, message *protoplan.Message, p unsafe.Pointer, o Options) (ok, complete bool) {
	d := machines.Get().(*machine)
	d.Options, d.data, d.shift, d.unsure = o, data, 0, false
	d.arena.Begin(len(data))
	d.arena.Keep(p)
	switch {
	case len(data) == 0:
	case o.ShareInput:
		d.arena.Keep(unsafe.Pointer(&data[0]))
	case message.HasBoxedScalars, message.HasText && len(data) > shortInput:
		if d.arena.ExpectsText() {
			d.arena.NewChunk(0)
		}
	case message.HasText:
		own := make([]byte, len(data))
		copy(own, data)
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
	if ok = pc != 0; ok {
		// A frame's Depth is how many levels of messages may still be opened, its own included.
		d.Begin(0, p, uintptr(o.MaxDepth))
		start := alloc.AddressOf(d.data)
		d.Regs[ir.Cursor], d.Regs[ir.Limit], d.Regs[ir.A], d.pause = start, start+uintptr(len(data)), 0, start+stride
		s := (*site)(d.Run(pc))
		ok = s == nil || d.serve(s)
	}
	complete = !d.unsure || o.AllowPartial

	d.arena.Release()
	if !ok {
		d.arena.ForgetSpares()
	}
	if padded != nil {
		alloc.GiveBack(padded)
	}
	d.Trim()
	d.data = nil
	machines.Put(d)
	return ok, complete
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
	for ; s != nil; s = (*site)(d.Run(s.Retry)) {
		if d.Regs[ir.Cursor] > d.Regs[ir.Limit] || !s.serve(d, s) {
			return false
		}
		d.pause = d.Regs[ir.Cursor] + stride
	}
	return true
}
