package pack

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

// writeState is the first part of what generated code sees through ir.State.
type writeState struct {
	jit.Machine
	origin uintptr // the address of the output
	// keyData and keySize are the key of the next item, where the code does not know it.
	keyData, keySize uintptr
}

// encoder is the state of one call.
type encoder struct {
	writeState
	zones kernel.Zones

	rules
	out       alloc.Buffer
	stream    io.Writer
	inPieces  bool // the output may leave for the stream before its end
	wrote     bool // to the stream
	registry  *Extensions
	sorted    bool
	generated bool
	level     int // the first free frame of the nesting stack
	depth     int
	declined  int // counts the values left to the engine, for tests
	trail     output.Trail
	pins      output.Pins
	listings  output.Listings
	word      unsafe.Pointer // the root's data word, where it can be addressed
	// listers are for the maps whose keys only an encoder can spell.
	listers   map[*node]*mapio.Lister
	heldTypes output.HeldTypes
}

// An encoder is left to the collector if user code panics.
var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Append appends the item for v to dst. On an error it returns dst unchanged.
func Append(dst []byte, v any, o *Options) (_ []byte, err error) {
	if v == nil {
		return alloc.Append(dst, alloc.AsBytes(o.Format.null)), nil
	}
	typeWord, p := plan.Unpack(v)
	r := o.Format.encodeRoots.find(typeWord, o)
	if r == nil || p == nil || !jit.Enabled() {
		r = o.rootOf(v, notDecoding)
	}
	if r != nil && r.short.Entry() != 0 {
		if out, done := r.appendShort(dst, p); done {
			return out, nil
		}
	}
	e := encoders.Get().(*encoder)
	if dst == nil {
		e.out.Expect(typeWord)
	}
	if dst != nil || r == nil || r.inWord || cap(e.out.B) != alloc.SmallBuffer {
		err = e.encode(v, r, o)
	} else {
		// A small value feels every call, so its way has none that can be spared.
		e.keySize = 0
		e.Begin(0, p, 0)
		e.point()
		s := (*writeSite)(e.Run(r.entry))
		if s == nil {
			runtime.KeepAlive(p)
			clone := alloc.CloneShort(e.out.B[:e.Regs[ir.Cursor]-e.origin])
			encoders.Put(e) // the buffer is still empty
			return clone, nil
		}
		output.Collect(&e.Machine, &e.out)
		err = e.serveRoot(s, p, o)
	}
	if err == nil && dst == nil {
		dst = e.out.Take(typeWord)
	} else if err == nil {
		dst = e.out.AppendTo(dst)
	}
	e.out.Reset()
	encoders.Put(e)
	return dst, err
}

// encode goes straight into generated code if v has a root r.
func (e *encoder) encode(v any, r *root, o *Options) error {
	if r == nil {
		return e.encodeUnseen(v, o)
	}
	_, p := plan.Unpack(v)
	base := p
	if e.keySize = 0; r.inWord {
		e.word, base = p, unsafe.Pointer(&e.word)
	}
	e.Begin(0, base, 0)
	if s := e.step(r.entry); s != nil || r.inWord {
		return e.serveRoot(s, p, o)
	}
	runtime.KeepAlive(p)
	return nil
}

// serveRoot sets the engine up, which code that does not exit has no need of, and serves
// the exits from s on. word is the root's data word.
func (e *encoder) serveRoot(s *writeSite, word unsafe.Pointer, o *Options) error {
	e.begin(word, o)
	return e.finish(e.serve(s))
}

// encodeUnseen encodes v by way of the engine, and notes its root.
func (e *encoder) encodeUnseen(v any, o *Options) error {
	typeWord, p := plan.Unpack(v)
	if e.begin(p, o); p != nil && e.generated {
		n, _ := e.held(v)
		if n.kind == kindPointer && !n.in().elem.indirect() {
			n.inside.elem.noteRoot(typeWord, n.inside.elem.encodeEntry(), false)
		} else if !n.exposed() {
			n.noteRoot(typeWord, n.encodeEntry(), n.Direct)
		}
	}
	return e.finish(e.dynamic(v, &e.word, key{}))
}

func (e *encoder) begin(word unsafe.Pointer, o *Options) {
	e.rules, e.registry, e.sorted, e.generated, e.word = o.rules(notDecoding), o.Extensions, o.SortedMaps, o.Format.generates(), word
}

func (e *encoder) finish(err error) error {
	e.listings.Finish()
	e.pins.Release()
	e.Trim()
	e.trail.Release()
	e.word, e.registry = nil, nil
	if err == nil && e.format.isKSPack && uint64(len(e.out.B)) > math.MaxUint32 {
		err = errTooLong
	}
	if err != nil {
		e.depth = 0
		return fmt.Errorf("%s: %w", e.format.name, err)
	}
	return nil
}
