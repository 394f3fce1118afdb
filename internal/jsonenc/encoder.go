package jsonenc

import (
	"runtime"
	"strconv"
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

// Encoder is the state of one call. Generated code sees it through ir.State.
type Encoder struct {
	jsonscan.Machine
	options Options
	// Out has the output so far.
	Out alloc.Buffer

	spare     alloc.Buffer // for reworking the output
	zones     kernel.Zones
	generated bool
	level     int // the first free frame of the nesting stack
	depth     depth
	trail     output.Trail
	// pins shows the collector what generated code is in the middle of.
	pins     output.Pins
	word     unsafe.Pointer // the root's data word, where it can be addressed
	source   *byte          // the text that a kernel is reading
	listings output.Listings
	shapes   mapio.Shapes
	scratch  []byte
	tally    jit.Tally
	held     output.HeldTypes
	// lastRoot is that of lastKey, or nil. A stream has many values of one type.
	lastKey  plan.Key
	lastRoot *root
}

var encoders = sync.Pool{New: func() any { return new(Encoder) }}

// Get returns an encoder with no output. If user code panics, it is never released.
func Get() *Encoder { return encoders.Get().(*Encoder) }

// Release ends the use of the encoder and its output.
func (e *Encoder) Release() {
	e.Out.Reset()
	e.Data = nil
	encoders.Put(e)
}

// root is the way straight into generated code for the values of one type.
type root struct {
	entry uintptr
	depth depth
	// direct is set if the data word is the value itself, such as a map.
	direct bool
}

var roots plan.Cache[root]

// Encode appends the JSON for v to Out.
func (e *Encoder) Encode(v any, o *Options) error {
	typeWord, p := plan.Unpack(v)
	key := plan.Key{Type: typeWord, Variant: o.Custom.Variant(uint32(o.Flags))}
	var err error
	if key != e.lastKey || e.lastRoot == nil {
		e.lastKey, e.lastRoot = key, roots.Get(key)
	}
	if r := e.lastRoot; r != nil && p != nil && jit.Enabled() {
		if e.Begin(0, p, uintptr(r.depth)); r.direct {
			e.word, e.Regs[ir.Base] = p, uintptr(unsafe.Pointer(&e.word))
		}
		output.Aim(&e.Machine.Machine, &e.Out, 0)
		s := e.step(r.entry)
		if s == nil && !r.direct {
			output.Collect(&e.Machine.Machine, &e.Out)
			runtime.KeepAlive(p)
			return nil
		}
		e.options, e.generated, e.word = *o, true, p
		err = e.serve(s)
	} else {
		e.options, e.generated, e.word = *o, jit.Enabled() && kernelsReady(), p
		err = e.dynamic(v, &e.word)
		if e.generated && p != nil {
			addRoot(key, v, o)
		}
	}
	e.listings.Finish()
	e.shapes.Forget()
	e.pins.Release()
	e.trail.Release()
	e.Trim()
	e.options.Funcs, e.word, e.source, e.level, e.depth = nil, nil, nil, 0, 0
	if cap(e.scratch) > alloc.ChunkSize {
		e.scratch = nil
	}
	return err
}

func addRoot(key plan.Key, v any, o *Options) {
	n, _ := dynamicNode(v, o.Flags, o.Custom)
	var r root
	if n.kind == kindPointer {
		n, r.depth = n.in().elem, oneReference
	} else {
		r.direct = n.Direct
	}
	if r.entry = n.entry(); r.entry != 0 {
		roots.GetOrBuild(key, func() *root { return new(r) })
	}
}

// Marshal appends the JSON for v to dst.
func Marshal(dst []byte, v any, o *Options) ([]byte, error) {
	switch v.(type) {
	case nil, bool, int, int64, string:
		if text := marshalShort(dst, v, o); text != nil {
			return text, nil
		}
	}
	e := Get()
	typeWord, _ := plan.Unpack(v)
	if dst == nil {
		e.Out.Expect(typeWord)
	}
	err := e.Encode(v, o)
	if err == nil && dst == nil {
		dst = e.Out.Take(typeWord)
	} else if err == nil {
		dst = e.Out.AppendTo(dst)
	}
	e.Release()
	return dst, err
}

// marshalShort spares a lone scalar the cost of an encoder. Many MarshalJSON methods end
// in such a call. It returns nil if v is not that simple.
func marshalShort(dst []byte, v any, o *Options) []byte {
	if o.Custom != nil {
		return nil
	}
	var room [maxEscape*shortText + len(`""`)]byte
	if text := AppendShort(room[:0], v, o.Flags); text != nil {
		return alloc.Append(dst, text)
	}
	return nil
}

// AppendShort appends one of the commonest scalars, and returns nil for any other value.
func AppendShort(dst []byte, v any, flags Flags) []byte {
	switch v := v.(type) {
	case nil:
		return append(dst, "null"...)
	case bool:
		return strconv.AppendBool(dst, v)
	case int:
		return strconv.AppendInt(dst, int64(v), 10)
	case int64:
		return strconv.AppendInt(dst, v, 10)
	case string:
		if len(v) <= shortText {
			return jsonwire.AppendQuoted(dst, v, flags.escapeHTML())
		}
	}
	return nil
}

// Tally encodes v with default options, and counts the exits.
func Tally(v any) (jit.Tally, error) {
	e := new(Encoder)
	err := e.Encode(v, &Options{})
	return e.tally, err
}

// Indent swaps the output for the same value set out on lines.
func (e *Encoder) Indent(prefix, indent string) error {
	e.Out, e.spare = e.spare, e.Out
	defer e.spare.Reset()
	if !e.AppendLayout(&e.Out, e.spare.B, &jsonwire.Layout{Indented: true, Prefix: prefix, Indent: indent}) {
		return jsonwire.IndentError(e.spare.B) // a value can be deeper than a text may be
	}
	return nil
}
