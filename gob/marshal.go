package gob

import (
	"encoding/gob"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/gobguard"
	"github.com/mach/mach/internal/panics"
	"github.com/mach/mach/internal/plan"
)

// encoderPools has a pool of *messageEncoder for each type.
var encoderPools plan.Cache[sync.Pool]

// messageEncoder is a standard encoder that has described one type and no other.
// It will not do so again, so the descriptions are put before each later value.
type messageEncoder struct {
	std      *gob.Encoder
	preamble []byte
	peak     int // the largest message so far, for which std keeps room

	out     []byte
	started bool // out has the preamble
}

// Marshal is like the function [Marshal].
func (c Config) Marshal(v any) ([]byte, error) { return c.Append(nil, v) }

// Append is like the function [Append].
func (Config) Append(dst []byte, v any) ([]byte, error) {
	value := reflect.ValueOf(v)
	lateTypes, err := checkValue(value)
	if err != nil {
		return dst, err
	}
	typeWord, _ := plan.Unpack(v)
	pool := encoderPools.GetOrBuild(plan.Key{Type: typeWord}, func() *sync.Pool { return new(sync.Pool) })
	e, ok := pool.Get().(*messageEncoder)
	if !ok {
		e = new(messageEncoder)
		e.std = gob.NewEncoder(e)
	}
	e.out, e.started = dst, false
	if err := encode(e.std, value); err != nil {
		return dst, err
	}
	out := e.out
	e.out = nil
	// An encoder that described a type inside an interface would not do so for the next message.
	if !lateTypes && e.suits(len(out)-len(dst)) {
		pool.Put(e)
	}
	return out, nil
}

// suits reports whether the encoder's buffer is worth keeping for messages of this size.
func (e *messageEncoder) suits(size int) bool {
	const modest, slack = 64 << 10, 8
	e.peak = max(e.peak, size)
	return e.peak <= modest || size >= e.peak/slack
}

// Write receives one frame from the standard encoder.
func (e *messageEncoder) Write(frame []byte) (int, error) {
	if !e.started {
		if len(gobguard.Preamble(frame)) > 0 {
			e.preamble = append(e.preamble, frame...)
			return len(frame), nil
		}
		e.out = append(alloc.Grow(e.out, len(e.preamble)+len(frame)), e.preamble...)
		e.started = true
	}
	e.out = alloc.Append(e.out, frame)
	return len(frame), nil
}

func checkValue(v reflect.Value) (lateTypes bool, err error) {
	switch {
	case !v.IsValid():
		return false, errors.New("gob: cannot encode nil")
	case v.Kind() == reflect.Pointer && v.IsNil():
		return false, fmt.Errorf("gob: cannot encode a nil %v", v.Type())
	}
	return gobguard.CheckValue(v)
}

func encode(std *gob.Encoder, v reflect.Value) (err error) {
	defer panics.AsError("gob: panic while encoding", &err)
	return std.EncodeValue(v)
}
