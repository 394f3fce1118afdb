package jsonenc

import (
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

// Encoder is the state of one call. Generated code sees it through ir.State.
type Encoder struct {
	jsonscan.Machine
	// Out has the output so far.
	Out alloc.Buffer
	// Spare is a second buffer, for callers that rework the output.
	Spare alloc.Buffer

	options   Options
	zones     kernel.Zones
	generated bool
	level     int // the first free frame of the nesting stack
	depth     depth
	visiting  map[visit]struct{}
	// pins shows the collector what generated code is in the middle of.
	pins     output.Pins
	word     unsafe.Pointer // an addressable copy of a root that is one pointer
	source   *byte          // the text that a thunk is reading
	listings output.Listings
	scratch  []byte
	// Exits counts how often generated code has returned to Go.
	Exits int
}

var encoders = sync.Pool{New: func() any { return new(Encoder) }}

// Get returns an encoder with no output. If user code panics, it is never released.
func Get() *Encoder { return encoders.Get().(*Encoder) }

// Release ends the use of the encoder and its output.
func (e *Encoder) Release() {
	e.Out.Reset()
	e.Spare.Reset()
	e.Data = nil
	encoders.Put(e)
}

// Encode appends the JSON for v to Out.
func (e *Encoder) Encode(v any, o *Options) error {
	e.options = *o
	e.generated = jit.Enabled() && kernelsReady()
	_, e.word = plan.Unpack(v)
	err := e.dynamic(v, &e.word)
	e.listings.CloseFrom(0, 0)
	e.Trim()
	e.options.Funcs, e.word, e.visiting, e.level, e.depth = nil, nil, nil, 0, 0
	if cap(e.scratch) > alloc.ChunkSize {
		e.scratch = nil
	}
	return err
}

// Indent swaps the output for the same value set out on lines.
func (e *Encoder) Indent(prefix, indent string) error {
	e.Out, e.Spare = e.Spare, e.Out
	if !e.AppendLayout(&e.Out, e.Spare.B, &jsonwire.Layout{Indented: true, Prefix: prefix, Indent: indent}) {
		return jsonwire.IndentError(e.Spare.B) // a value can be deeper than a text may be
	}
	return nil
}
