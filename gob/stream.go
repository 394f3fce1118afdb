package gob

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"reflect"
	"sync"

	"github.com/mach/mach/internal/gobguard"
)

// Encoder writes a stream as encoding/gob does: each type is described once,
// so one decoder must read the values in order. It is safe for concurrent use.
type Encoder struct{ std *gob.Encoder }

// NewEncoder is like the function [NewEncoder].
func (Config) NewEncoder(w io.Writer) *Encoder { return &Encoder{gob.NewEncoder(w)} }

// Encode writes v, after the descriptions that the stream still lacks.
func (e *Encoder) Encode(v any) error {
	value := reflect.ValueOf(v)
	if _, err := checkValue(value); err != nil {
		return err
	}
	return encode(e.std, value)
}

// Decoder reads the stream of one encoder, or results of [Marshal] one after
// another. It is safe for concurrent use.
type Decoder struct {
	mu      sync.Mutex
	config  Config
	r       io.Reader
	current *guardedDecoder
	buffer  []byte
	offset  int64
	err     error // what ended the stream
}

// NewDecoder is like the function [NewDecoder].
func (c Config) NewDecoder(r io.Reader) *Decoder {
	if _, ok := r.(io.ByteReader); !ok {
		r = bufio.NewReader(r)
	}
	return &Decoder{config: c, r: r, current: new(guardedDecoder)}
}

// Decode reads the next value into what v points to, or discards it if v is nil.
// It returns [io.EOF] at the end of the stream. After damaged input, a passed
// limit or a failed read, every call returns that error.
func (d *Decoder) Decode(v any) error {
	if v != nil {
		if err := checkDestination(v); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err != nil {
		return d.err
	}
	data, err := d.check(d.buffer[:0], v)
	if errors.Is(err, gobguard.ErrRedefined) {
		// This may be a self-contained message, which owes nothing to those before it.
		d.current = new(guardedDecoder)
		data, err = d.check(data, v)
	}
	if err != nil {
		if err != io.EOF {
			d.err = err
		}
		return err
	}
	d.offset += int64(len(data))
	if cap(data) <= maxKeptMessage {
		d.buffer = data
	}
	return d.current.decode(data, v)
}

// check completes the next value, of which data has been read, and returns it.
func (d *Decoder) check(data []byte, v any) ([]byte, error) {
	in := d.config.input(data)
	in.More, in.Offset, in.MaxSize = d.r, d.offset, d.config.MaxSize
	data, _, err := d.current.guard.Check(in, 0, reflect.TypeOf(v))
	return data, err
}
