// Package protoenc encodes Protobuf with generated code, from the last byte to the
// first, so that each length is known when it is due. The official runtime is its Go
// engine: it takes the messages that generated code does not cover, and gives the
// verdict on any that generated code declines.
package protoenc

import (
	"errors"
	"runtime"
	"sync"
	"unsafe"

	"google.golang.org/protobuf/proto"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/protoplan"
)

const (
	// margin is how many bytes generated code may write below Limit.
	margin = (fieldsPerCheck + protoplan.MaxInlined + 8) * maxFieldBytes
	// stride is how much output generated code writes between exits, which bounds
	// how long it cannot be preempted.
	stride = 16 << 10
	// ownBuffer is the size of the memory that a machine keeps between calls.
	ownBuffer = margin + stride + kernel.Reach
)

// Options are the settings of one call.
type Options struct{ Deterministic, AllowPartial bool }

func (o Options) official() proto.MarshalOptions {
	return proto.MarshalOptions{Deterministic: o.Deterministic, AllowPartial: o.AllowPartial}
}

// errDeclined says that a message is for the official runtime.
var errDeclined = errors.New("proto: generated code declines the message")

// machine is the state of one call. Generated code sees it through ir.State.
type machine struct {
	jit.Machine
	Options

	// buffer has the output from Cursor on, less the long texts. Its last [kernel.Reach] bytes are spare.
	buffer []byte
	// end is as far above Cursor as the output is long.
	end uintptr
	// longTexts are not in the buffer. The last one comes first in the output.
	longTexts []longText
	own       []byte
	large     *[]byte // borrowed
	// lastLarge is the size of the previous buffer that was borrowed.
	lastLarge int

	pins     output.Pins
	lone     jit.Machine // shows pins one frame without its callers
	listings output.Listings
	// unsure is set if a required field may be missing.
	unsure bool
	// measuring is set while the code only counts bytes.
	measuring bool
}

var machines = sync.Pool{New: func() any {
	e := &machine{own: make([]byte, ownBuffer), longTexts: alloc.Unshared[longText]()}
	e.setBuffer(e.own)
	return e
}}

// Append appends the encoding of m to dst. After an error it returns dst as it was.
func Append(dst []byte, m proto.Message, o Options) ([]byte, error) {
	if message, p := protoplan.Of(m); message != nil && jit.Enabled() {
		if pc := message.ShortEncoder.Entry(); pc != 0 {
			var e shortMachine
			e.Regs[ir.Base] = uintptr(p) // in the heap, since m escapes, and alive, since m is used below
			e.RunLeaf(pc)
			if start := e.Regs[ir.A]; start != 0 && dst == nil {
				return alloc.CloneShort(e.buffer[start:shortEnd]), nil // in line, unlike Append
			} else if start != 0 {
				return alloc.Append(dst, e.buffer[start:shortEnd]), nil
			}
		}
		if out, err := run(dst, m, message, p, o); err != errDeclined {
			return out, err
		}
	}
	if err := checkByReflection(m); err != nil {
		return dst, err
	}
	out, err := o.official().MarshalAppend(dst, m)
	if err != nil {
		return dst, locate(m, err)
	}
	if out == nil && m != nil && m.ProtoReflect().IsValid() {
		out = []byte{} // only a nil message gives nil, which an optional bytes field tells apart
	}
	return out, nil
}

// Generated is like [Append] on a pooled machine, and returns errDeclined unless
// generated code does the work.
func Generated(dst []byte, m proto.Message, o Options) ([]byte, error) {
	message, p := protoplan.Of(m)
	if message == nil || !jit.Enabled() {
		return dst, errDeclined
	}
	return run(dst, m, message, p, o)
}

// run writes m, whose plan and address are given, on a pooled machine.
func run(dst []byte, m proto.Message, message *protoplan.Message, p unsafe.Pointer, o Options) ([]byte, error) {
	if message.Encoder.Entry() == 0 && entry(message, false) == 0 {
		return dst, errDeclined
	}
	e := machines.Get().(*machine)
	e.Options, e.unsure = o, false
	e.Begin(0, p, 0) // a frame's Depth counts the messages around its own
	e.Regs[ir.Cursor], e.Regs[ir.Limit] = e.end, e.end-stride
	var err error
	s := (*site)(e.Run(message.Encoder.Entry()))
	if s != nil {
		err = e.serve(s)
	}
	runtime.KeepAlive(p)
	if err == nil && e.unsure && !o.AllowPartial {
		err = proto.CheckInitialized(m)
	}
	if err == nil && len(e.longTexts) == 0 {
		dst = alloc.Append(dst, e.written())
	} else if err == nil {
		dst = e.gather(dst)
	}
	if s != nil {
		e.release()
	}
	machines.Put(e)
	return dst, err
}

// serve runs the code to its end, from its first exit.
func (e *machine) serve(s *site) error {
	for ; s != nil; s = (*site)(e.Run(s.Retry)) {
		if err := s.serve(e, s); err != nil {
			return err
		}
		if e.measuring {
			e.Regs[ir.Limit] = e.Regs[ir.Cursor] - stride
			continue
		}
		e.reserve(0)
		e.Regs[ir.Limit] = e.Regs[ir.Cursor] - uintptr(min(e.room()-margin, stride))
	}
	return nil
}

// release gives up what exits have gathered.
func (e *machine) release() {
	e.listings.Finish()
	e.pins.Release()
	if e.large != nil {
		e.lastLarge = len(e.buffer)
		alloc.GiveBack(e.large)
		e.large = nil
	}
	e.setBuffer(e.own)
	if clear(e.longTexts); cap(e.longTexts) > keptTexts {
		e.longTexts = alloc.Unshared[longText]()
	}
	e.longTexts = e.longTexts[:0]
	e.Trim()
}

func (e *machine) setBuffer(b []byte) {
	e.buffer, e.end = b, alloc.AddressOf(b)+uintptr(len(b)-kernel.Reach)
}

// room returns the number of free bytes before the output.
func (e *machine) room() int { return int(e.Regs[ir.Cursor] - alloc.AddressOf(e.buffer)) }

func (e *machine) written() []byte { return e.buffer[e.room() : len(e.buffer)-kernel.Reach] }

// reserve makes room for n bytes, and for generated code to go on after them.
func (e *machine) reserve(n int) {
	const leastStride = 4 << 10
	if e.room() >= n+margin+leastStride {
		return
	}
	written := e.written()
	size := len(written) + n + margin + leastStride + kernel.Reach
	// Outputs tend to repeat their size, which saves the copies on the way there.
	large := alloc.Borrow(alloc.PowerOfTwo(max(size, min(e.lastLarge, 64*size))))
	total := e.end - e.Regs[ir.Cursor]
	e.setBuffer(*large)
	e.Regs[ir.Cursor] = e.end - uintptr(len(written))
	e.end = e.Regs[ir.Cursor] + total
	alloc.Copy(e.written(), written)
	if e.large != nil {
		alloc.GiveBack(e.large)
	}
	e.large = large
}

func (e *machine) prepend(b []byte) {
	e.reserve(len(b))
	e.Regs[ir.Cursor] -= uintptr(len(b))
	alloc.Copy(e.written(), b)
}
