package gob

import (
	"encoding/gob"
	"errors"
	"fmt"
	"reflect"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/gobguard"
	"github.com/mach/mach/internal/panics"
)

// messageEncoder is a standard encoder that has described one type, the types that its
// interfaces hold, and no other. It will not do so again, so the descriptions are put
// before each later value.
type messageEncoder struct {
	std      *gob.Encoder
	preamble []byte
	peak     int // the largest message so far, for which std keeps room

	out     []byte
	started bool // out has the preamble
	priming bool // frames other than descriptions are dropped
	skip    bool // so is the next frame
}

// Marshal is like the function [Marshal].
func (c Config) Marshal(v any) ([]byte, error) { return c.Append(nil, v) }

// Append is like the function [Append].
func (Config) Append(dst []byte, v any) ([]byte, error) {
	value := reflect.ValueOf(v)
	held, err := checkValue(value)
	if err != nil {
		return dst, err
	}
	pool := encoderPool(value.Type(), held)
	var e *messageEncoder
	if pool != nil {
		e, _ = pool.Get().(*messageEncoder)
	}
	if e == nil {
		// After a failure, the value itself is to give the error.
		if e = newMessageEncoder(); pool != nil && e.describe(held) != nil {
			e, pool = newMessageEncoder(), nil
		}
	}
	e.out, e.started = dst, false
	if err := encode(e.std, value); err != nil {
		return dst, err
	}
	out := e.out
	e.out = nil
	if pool != nil && e.suits(len(out)-len(dst)) {
		pool.Put(e)
	}
	return out, nil
}

func newMessageEncoder() *messageEncoder {
	e := new(messageEncoder)
	e.std = gob.NewEncoder(e)
	return e
}

// describe adds types to the preamble. The standard encoder would describe each in the
// middle of the first value that holds it, and in no later one. So it is first given a
// struct with a nil pointer to the type, which runs none of the type's methods.
func (e *messageEncoder) describe(held []reflect.Type) error {
	e.priming = true
	for _, t := range held {
		if t.Kind() != reflect.Pointer {
			t = reflect.PointerTo(t)
		}
		// The tag keeps it from being a type of the caller's, whose description would be needed.
		primer := reflect.StructOf([]reflect.StructField{{Name: "Held", Type: t, Tag: `mach:"primer"`}})
		e.skip = true
		if err := encode(e.std, reflect.Zero(primer)); err != nil {
			return err
		}
	}
	e.priming = false
	return nil
}

// suits reports whether the encoder's buffer is worth keeping for messages of this size.
func (e *messageEncoder) suits(size int) bool {
	const modest, slack = 64 << 10, 8
	e.peak = max(e.peak, size)
	return e.peak <= modest || size >= e.peak/slack
}

// Write receives one frame from the standard encoder.
func (e *messageEncoder) Write(frame []byte) (int, error) {
	if e.skip {
		e.skip = false
		return len(frame), nil
	}
	if !e.started {
		if descriptions := gobguard.Preamble(frame); len(descriptions) > 0 || e.priming {
			e.preamble = append(e.preamble, descriptions...)
			return len(frame), nil
		}
		e.out = append(alloc.Reserve(e.out, len(e.preamble)+len(frame)), e.preamble...)
		e.started = true
	}
	e.out = alloc.Append(e.out, frame)
	return len(frame), nil
}

func checkValue(v reflect.Value) (held []reflect.Type, err error) {
	switch {
	case !v.IsValid():
		return nil, errors.New("gob: cannot encode nil")
	case v.Kind() == reflect.Pointer && v.IsNil():
		return nil, fmt.Errorf("gob: cannot encode a nil %v", v.Type())
	}
	return gobguard.CheckValue(v)
}

func encode(std *gob.Encoder, v reflect.Value) (err error) {
	defer panics.AsError("gob: panic while encoding", &err)
	return std.EncodeValue(v)
}
