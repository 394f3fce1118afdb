package pack

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/plan"
)

// readState is the first part of what generated code sees through ir.State.
type readState struct {
	jit.Machine
	skipped [maxSkipDepth]skippedContainer
}

// decoder is the state of one call.
type decoder struct {
	readState
	arena alloc.Arena
	reader
	// credit is how many more items the input can hold. Every count that memory is
	// allocated for is paid from it, so nested claims cannot add up to more.
	credit int
	window

	registry      *Extensions
	share, strict bool
	generated     bool
	level         int // the first free frame of the nesting stack
	declined      int // counts the steps left to the engine, for tests
	hops          int // open pointers that lead straight to another
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Unmarshal decodes the one value in data into the target of the pointer v.
func Unmarshal(data []byte, v any, o *Options) error {
	if o.MaxSize > 0 && len(data) > o.MaxSize {
		return limit.SizeError(o.Format.name, o.MaxSize)
	} else if mayBeLone(data, v, o.Format) && decodeLone(data, v, o) {
		return nil
	}
	typeWord, p := plan.Unpack(v)
	r := o.Format.decodeRoots.find(typeWord, o)
	if r == nil || p == nil || !jit.Enabled() {
		r = o.rootOf(v, decoding)
	}
	if r != nil && r.short.Entry() != 0 && r.decodeShort(data, p, o) {
		return nil
	}
	d, finished := decoders.Get().(*decoder), false
	defer func() {
		// If user code panics, the decoder is not used again. It must still let go of the
		// keep list and the input, since those writes are what tells the collector of them.
		d.arena.Release()
		d.data, d.registry = nil, nil
		if finished {
			d.Trim()
			decoders.Put(d)
		}
	}()
	var n *node // stays nil for a known root
	if d.generated = r != nil && len(data) > 0; !d.generated {
		if n = d.lookUp(v, len(data), o); n == nil {
			finished = true
			return fmt.Errorf("%s: cannot decode into %v: it must be a pointer that is not nil", o.Format.name, reflect.TypeOf(v))
		}
	}
	d.format, d.data, d.pos, d.maxDepth, d.credit = o.Format, data, 0, o.depthLimit(), len(data)
	d.registry, d.share, d.strict = o.Extensions, o.Flags&ShareInput != 0, o.RejectUnknown
	d.arena.Begin(len(data))
	var err error
	if d.generated {
		d.openWindow()
	}
	if n != nil {
		err = d.value(n, p)
	} else {
		err = d.runRoot(r, p)
	}
	if err == nil && d.pos < len(data) {
		err = d.atEnd()
	}
	if err != nil {
		d.arena.ForgetSpares()
		d.depth, err = 0, explain(err, data, o)
	}
	finished = true
	return err
}

// lookUp returns the node for the target of v, or nil if it has none. It chooses the
// engine for an input of size bytes, and notes the root.
func (d *decoder) lookUp(v any, size int, o *Options) *node {
	n, _ := targetOf(v, o)
	if d.generated = n != nil && size > 0 && o.Format.generates(); d.generated {
		n.noteRoot(plan.TypeWord(reflect.TypeOf(v)), n.decodeEntry(), false)
	}
	return n
}

// targetOf returns the node and the address of what v points to, or nil.
func targetOf(v any, o *Options) (*node, unsafe.Pointer) {
	if v == nil {
		return nil, nil
	}
	r := o.rules(decoding)
	pointer, p := r.held(v)
	if pointer.kind != kindPointer || p == nil {
		return nil, nil
	}
	return pointer.in().elem, p
}
