package jsondec

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
)

// keptScratch bounds the scratch text that stays with a pooled decoder.
const keptScratch = 256 << 10

// decoder is the state of one call. Generated code sees it through ir.State.
type decoder struct {
	Options
	arena alloc.Arena

	// checked is set once the whole input is known to be acceptable. Until then
	// only the root has been written to, and that can be undone unless all has been read.
	checked    bool
	depthLimit int // how deep generated code may go
	valueStart int // where generated code began to skip a value that it will keep
	zones      kernel.Zones
	indents    indents
	keys       keyTable

	extent    extent
	generated bool
	level     int             // the first free frame of the nesting stack
	pos       int             // the engine's place in the input
	verdict   jsonwire.Status // of validation, if that has run
	stoppedAt int             // where validation stopped
	saved     error
	faults    int   // counts the errors after which decoding went on
	root      *node // the pointer to the target
	path      []step
	scratch   []byte
	long      alloc.Buffer // a string that outgrew its chunk
	exit      exit
	tally     jit.Tally
	snapshot  [maxSnapshot / unsafe.Sizeof(uintptr(0))]uintptr
}

// machine joins the two, since a [jsonscan.Machine] must come first and is large.
type machine struct {
	jsonscan.Machine
	decoder
}

// extent says how the value relates to the input.
type extent uint8

const (
	whole     extent = iota // the input must be one value
	validated               // the input is one valid value
	leading                 // the input may begin with a complete value
)

// errRejected stops decoding when the input turns out not to be acceptable.
var errRejected = errors.New("json: input rejected")

var machines = sync.Pool{New: func() any { return new(machine) }}

// Unmarshal decodes the one value in data into the target of the pointer v.
func Unmarshal(data []byte, v any, o *Options) error {
	_, err := decode(data, v, o, whole)
	return err
}

// UnmarshalValid is like [Unmarshal] for text that is known to be valid.
func UnmarshalValid(data []byte, v any, o *Options) error {
	_, err := decode(data, v, o, validated)
	return err
}

// UnmarshalLeading decodes the array, object or string at the start of data, and
// returns its end. It returns 0, having changed nothing, unless that value is
// complete and acceptable.
func UnmarshalLeading(data []byte, v any, o *Options) (int, error) {
	return decode(data, v, o, leading)
}

func decode(data []byte, v any, o *Options, e extent) (int, error) {
	pointer, p := pointerNode(v, o.Flags, o.Custom)
	if len(data) <= shortInput && e != leading && p != nil && pointer.in().elem.mayBeShort(len(data)) && storeShort(data, pointer.inside.elem, p, o) {
		return len(data), nil
	}
	d, finished := machines.Get().(*machine), false
	defer func() {
		// If user code panics, the machine is not used again. Its keep list must still
		// be cleared, since those writes are what tells the collector of the memory.
		if d.release(); finished {
			machines.Put(d)
		} else {
			d.zones = kernel.Zones{} // likewise for the locations
		}
	}()
	d.begin(data, o, e)
	var err error
	if p != nil {
		err = d.decodeRoot(pointer, p)
	} else if err = d.check(); err == nil || jsondialect.TargetFirst && e == whole {
		d.pos, err = len(d.Data), &json.InvalidUnmarshalError{Type: reflect.TypeOf(v)}
	}
	end := d.pos
	if d.checked {
		end = len(d.Data)
	}
	switch err {
	case nil:
		err = d.saved
	case errRejected:
		end, err = 0, d.rejection(data)
	}
	finished = true
	return end, err
}

func (d *machine) begin(data []byte, o *Options, e extent) {
	d.Options, d.extent, d.checked, d.verdict, d.depthLimit = *o, e, false, jsonwire.Complete, o.MaxDepth
	d.SetInput(data)
	d.arena.Begin(len(data))
	d.keys.begin()
	d.generated = jit.Enabled()
	d.pos = jsonwire.SkipSpace(data, 0)
}

// check makes sure that the whole input is acceptable, before a step that cannot
// be undone and before the engine, which trusts its text, reads on.
func (d *machine) check() error {
	if d.checked {
		return nil
	}
	return d.checkOnce()
}

func (d *machine) checkOnce() error {
	switch d.extent {
	case whole:
		if d.stoppedAt, d.verdict = d.Validate(d.MaxDepth); d.verdict != jsonwire.Complete {
			return errRejected
		}
	case leading:
		end, status := d.Skip(0, d.MaxDepth)
		if status != jsonwire.Complete {
			return errRejected
		}
		d.SetInput(d.Data[:end])
	}
	if d.Flags&RejectDuplicates != 0 && jsonwire.CheckDuplicates(d.Data) != nil {
		return errRejected
	}
	d.checked, d.depthLimit = true, 3*jsonwire.MaxDepth
	return nil
}

// rejection says what is wrong with an input that was rejected.
func (d *machine) rejection(data []byte) error {
	if d.extent == leading {
		return nil
	}
	d.SetInput(data)
	if d.verdict == jsonwire.Complete {
		d.stoppedAt, d.verdict = d.Validate(d.MaxDepth)
	}
	switch {
	case d.verdict == jsonwire.TooDeep && d.MaxDepth < jsonwire.MaxDepth:
		return jsonwire.DepthError(d.MaxDepth, int64(d.stoppedAt))
	case d.verdict != jsonwire.Complete:
		return d.SyntaxError(d.stoppedAt)
	}
	if err := jsonwire.CheckDuplicates(data); err != nil && d.Flags&RejectDuplicates != 0 {
		return err
	}
	return errors.New("json: the input changed while it was being decoded")
}

func (d *machine) release() {
	d.arena.Release()
	d.Trim()
	d.Data, d.Funcs, d.saved = nil, nil, nil
	if cap(d.scratch) > keptScratch {
		d.scratch = nil
	}
}

// Tally decodes into the target of v with default options, and counts the exits.
func Tally(data []byte, v any) (jit.Tally, error) {
	d := new(machine)
	defer d.release()
	d.begin(data, &Options{MaxDepth: jsonwire.MaxDepth}, whole)
	err := d.decodeRoot(pointerNode(v, 0, nil))
	return d.tally, cmp.Or(err, d.saved)
}

// pointerAt takes the address of a pointer or a map.
func pointerAt(p unsafe.Pointer) *unsafe.Pointer { return (*unsafe.Pointer)(p) }
