package gob

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/mach/mach/internal/gobguard"
	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/panics"
	"github.com/mach/mach/internal/plan"
)

// The bounds on what is remembered for one destination type.
const (
	maxSenders = 64
	// maxPreambleSize is for the first place. The second takes half of that, the third a third, and so on.
	maxPreambleSize = 512 << 10
	// maxKeptMessage bounds the copy of its last message that a standard decoder holds.
	maxKeptMessage = 1 << 20
)

// sendersByType has the known senders for each destination type.
var sendersByType plan.Cache[senders]

// senders holds the latest preambles that were decoded into one type. Type ids
// depend on the process, fields on its version, and the types within interfaces on
// the value, so there can be several.
type senders struct {
	known [maxSenders]atomic.Pointer[sender]
	added atomic.Uint32
}

// sender has the decoders that have read one preamble and no other description.
type sender struct {
	preamble string
	decoders sync.Pool
}

func (s *senders) find(preamble []byte) *sender {
	for i := range s.known {
		if known := s.known[i].Load(); known != nil && known.preamble == string(preamble) {
			return known
		}
	}
	return nil
}

// add makes room for a sender by forgetting an old one.
func (s *senders) add(preamble []byte) *sender {
	if known := s.find(preamble); known != nil {
		return known
	}
	added := &sender{preamble: string(preamble)}
	places := s.known[:min(maxSenders, maxPreambleSize/max(1, len(preamble)))]
	places[(s.added.Add(1)-1)%uint32(len(places))].Store(added)
	return added
}

// guardedDecoder is a standard decoder and the guard that walks ahead of it.
type guardedDecoder struct {
	guard  gobguard.Guard
	std    *gob.Decoder // nil until it is needed
	source bytes.Reader
}

// decode gives checked data to the standard decoder.
func (d *guardedDecoder) decode(data []byte, v any) (err error) {
	defer panics.AsError("gob: panic while decoding", &err)
	if d.std == nil {
		d.std = gob.NewDecoder(&d.source)
	}
	d.source.Reset(data)
	err = d.std.Decode(v)
	d.source.Reset(nil)
	return err
}

// Unmarshal is like the function [Unmarshal].
func (c Config) Unmarshal(data []byte, v any) error {
	if err := checkDestination(v); err != nil {
		return err
	}
	if c.MaxSize > 0 && len(data) > c.MaxSize {
		return limit.SizeError(name, c.MaxSize)
	}
	typeWord, _ := plan.Unpack(v)
	all := sendersByType.GetOrBuild(plan.Key{Type: typeWord}, func() *senders { return new(senders) })
	preamble := gobguard.Preamble(data)
	from := all.find(preamble)
	var d *guardedDecoder
	if from != nil {
		d, _ = from.decoders.Get().(*guardedDecoder)
	}
	start := len(preamble)
	if d == nil {
		d, start = new(guardedDecoder), 0
	}

	_, end, err := d.guard.Check(c.input(data), start, reflect.TypeOf(v))
	if err != nil {
		return err
	}
	if end < len(data) {
		return fmt.Errorf("gob: unexpected data after the value at offset %d", end)
	}
	if d.std == nil {
		start = 0
	}
	if err := d.decode(data[start:], v); err != nil || len(preamble) > maxPreambleSize {
		return err
	}

	// The standard decoder cannot forget a type that it met inside an interface.
	if d.guard.Rewind() || len(data) > maxKeptMessage {
		d.std = nil
	}
	if from == nil {
		from = all.add(preamble)
	}
	from.decoders.Put(d)
	return nil
}

func checkDestination(v any) error {
	if p := reflect.ValueOf(v); p.Kind() != reflect.Pointer || p.IsNil() {
		return fmt.Errorf("gob: cannot decode into %T: need a pointer that is not nil", v)
	}
	return nil
}
