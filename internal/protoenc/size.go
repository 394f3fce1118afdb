package protoenc

import (
	"runtime"
	"unsafe"

	"google.golang.org/protobuf/proto"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/protoplan"
)

// The code that measures is the encoder's without its stores. Its Cursor is no address:
// it counts down from measureFrom.

const measureFrom = ^uintptr(0) >> 1

// Size returns the length of the encoding of m, or 0 if m is too deep to have one.
func Size(m proto.Message) int {
	if message, p := protoplan.Of(m); message != nil && jit.Enabled() {
		if pc := message.ShortMeasurer.Entry(); pc != 0 {
			var e jit.Machine
			e.Regs[ir.Base] = uintptr(p) // in the heap, since m escapes, and alive, since m is used below
			if e.RunLeaf(pc); e.Regs[ir.A] != 0 {
				return int(measureFrom - e.Regs[ir.A])
			}
		}
		if size, err := measure(message, p); err != errDeclined {
			return size
		}
	}
	if checkByReflection(m) != nil {
		return 0
	}
	return proto.Size(m)
}

// measure is like [run] for the size alone, which is 0 after an error.
func measure(message *protoplan.Message, p unsafe.Pointer) (size int, err error) {
	pc := entry(message, true)
	if pc == 0 {
		return 0, errDeclined
	}
	e := machines.Get().(*machine)
	e.Options, e.measuring = Options{}, true
	e.Begin(0, p, 0)
	e.Regs[ir.Cursor], e.Regs[ir.Limit] = measureFrom, measureFrom-stride
	if s := (*site)(e.Run(pc)); s != nil {
		err = e.serve(s)
		e.release()
	}
	runtime.KeepAlive(p)
	if err == nil {
		size = int(measureFrom - e.Regs[ir.Cursor])
	}
	e.measuring = false
	machines.Put(e)
	return size, err
}
