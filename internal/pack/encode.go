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
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

// piece is how much output an encoder gathers before it writes to a stream.
const piece = 16 << 10

// encoder is the state of one call. Generated code sees it through ir.State.
type encoder struct {
	jit.Machine
	origin uintptr // the address of the output
	// keyData and keySize are the key of the next item, where the code does not know it.
	keyData, keySize uintptr
	zones            kernel.Zones

	rules
	out       alloc.Buffer
	stream    *Encoder // if the output may leave in pieces
	registry  *Extensions
	sorted    bool
	generated bool
	level     int // the first free frame of the nesting stack
	depth     int
	declined  int // counts the values left to the engine, for tests
	landmark  visit
	pins      output.Pins
	listings  output.Listings
	word      unsafe.Pointer // the root's data word, where it can be addressed
	// listers are for the maps whose keys only an encoder can spell.
	listers   map[*node]*mapio.Lister
	roots     roots
	heldTypes output.HeldTypes
}

// An encoder is left to the collector if user code panics.
var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Append appends the item for v to dst. On an error it returns dst unchanged.
func Append(dst []byte, v any, o *Options) ([]byte, error) {
	e := encoders.Get().(*encoder)
	typeWord, _ := plan.Unpack(v)
	if dst == nil {
		e.out.Expect(typeWord)
	}
	err := e.encode(v, o)
	if err == nil && dst == nil {
		dst = e.out.Take(typeWord)
	} else if err == nil {
		dst = e.out.AppendTo(dst)
	}
	e.out.Reset()
	encoders.Put(e)
	return dst, err
}

// encode goes straight into generated code if an earlier call had the same type and
// rules, and sets the engine up only if that code exits.
func (e *encoder) encode(v any, o *Options) (err error) {
	typeWord, p := plan.Unpack(v)
	r := e.roots.place(typeWord)
	if p == nil || !r.matches(typeWord, o) || !jit.Enabled() {
		return e.encodeUnseen(v, o, r)
	}
	base := p
	if r.inWord {
		e.word, base = p, unsafe.Pointer(&e.word) // finish clears it
	}
	e.keySize = 0
	e.Begin(0, base, 0)
	if s := e.step(r.entry); s != nil || r.inWord {
		e.begin(p, o)
		err = e.finish(e.serve(s))
	}
	runtime.KeepAlive(p)
	return err
}

// encodeUnseen encodes v by way of the engine, and notes its root in r.
func (e *encoder) encodeUnseen(v any, o *Options, r *root) error {
	typeWord, p := plan.Unpack(v)
	if e.begin(p, o); p != nil && e.generated {
		n, _ := e.held(v)
		if n.kind == kindPointer && !n.in().elem.indirect() {
			r.note(typeWord, o, n.inside.elem, n.inside.elem.encodeEntry(), false)
		} else if !n.exposed() {
			r.note(typeWord, o, n, n.encodeEntry(), n.Direct)
		}
	}
	return e.finish(e.dynamic(v, &e.word, key{}))
}

func (e *encoder) begin(word unsafe.Pointer, o *Options) {
	e.rules, e.registry, e.sorted, e.generated, e.word = o.rules(0), o.Extensions, o.SortedMaps, o.Format.generates(), word
	e.flags &^= ShareInput
}

func (e *encoder) finish(err error) error {
	e.listings.Finish()
	e.pins.Release()
	e.Trim()
	e.word, e.registry = nil, nil
	if err == nil && e.format.sized && uint64(len(e.out.B)) > math.MaxUint32 {
		err = errTooLong
	}
	if err != nil {
		e.depth, e.landmark = 0, visit{}
		return fmt.Errorf("%s: %w", e.format.name, err)
	}
	return nil
}

func (e *encoder) due() bool { return e.stream != nil && len(e.out.B) >= piece }

// flush hands the output so far to the stream.
func (e *encoder) flush() error {
	err := e.stream.write(e.out.B)
	e.out.B = e.out.B[:0]
	return err
}

// Encoder writes values to a stream.
type Encoder struct {
	w       io.Writer
	options Options
	midway  bool  // part of a value has been written
	err     error // ends the stream
}

// NewEncoder returns an encoder that writes to w.
func NewEncoder(w io.Writer, o Options) Encoder { return Encoder{w: w, options: o} }

// Encode writes the item for v.
func (s *Encoder) Encode(v any) error {
	if s.midway && s.err == nil {
		s.err = fmt.Errorf("%s: a panic left the previous value unfinished", s.options.Format.name)
	}
	if s.err != nil {
		return s.err
	}
	e := encoders.Get().(*encoder)
	if !s.options.Format.sized {
		e.stream = s
	}
	err := e.encode(v, &s.options)
	if err == nil && len(e.out.B) > 0 {
		err = s.write(e.out.B)
	}
	e.stream = nil
	e.out.Reset()
	encoders.Put(e)
	if err != nil && s.midway {
		s.err = err
	}
	s.midway = false
	return err
}

func (s *Encoder) write(b []byte) error {
	s.midway = true
	n, err := s.w.Write(b)
	if err == nil && n < len(b) {
		return io.ErrShortWrite
	}
	return err
}
