package mach

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/panics"
)

// Fallback is a [Codec] that encodes with the first of several codecs that
// accepts the value. Its output begins with the byte 0xC1 and a byte that marks
// the format, by which it decodes. A panic in a codec counts as that codec's error.
type Fallback struct {
	// Codecs are tried in order to encode.
	Codecs []Codec
	// Unmarked are tried in order on data without a mark, such as the entries of
	// an older cache. They also decode marked data of a format that Codecs lacks.
	Unmarked []Codec
	// OnFallback, if set, is called each time that a codec has failed and the next
	// is about to be tried. It runs on the caller's goroutine.
	OnFallback func(*CodecError)
}

// CodecError is the failure of one codec of a [Fallback] or an [HTTP].
type CodecError struct {
	Codec    Codec
	Decoding bool // false if the codec failed to encode
	Err      error
}

func (e *CodecError) Error() string {
	verb := "encoding"
	if e.Decoding {
		verb = "decoding"
	}
	return fmt.Sprintf("mach: %s with %s: %v", verb, e.Codec.Name(), e.Err)
}

func (e *CodecError) Unwrap() error { return e.Err }

// Name returns "fallback".
func (Fallback) Name() string { return "fallback" }

// ContentType returns "application/octet-stream".
func (Fallback) ContentType() string { return "application/octet-stream" }

// Marshal returns the marked encoding of v. If no codec accepts v, the error
// joins a [*CodecError] for each.
func (f Fallback) Marshal(v any) ([]byte, error) { return f.Append(nil, v) }

// Append is like [Fallback.Marshal] but appends to dst. On error it returns dst.
func (f Fallback) Append(dst []byte, v any) ([]byte, error) {
	if len(f.Codecs) == 0 {
		return dst, errors.New("mach: Fallback has no codecs to encode with")
	}
	var failures []error
	for i, c := range f.Codecs {
		mark, err := markOf(c)
		if err != nil {
			return dst, err
		}
		out, err := tryAppend(c, alloc.Append(dst, []byte{markPrefix, mark}), v)
		if err == nil {
			return out, nil
		}
		failures = append(failures, f.report(&CodecError{c, false, err}, f.Codecs[i+1:]))
	}
	return dst, errors.Join(failures...)
}

// Unmarshal decodes marked data with the first codec that has its mark, and
// other data with the first of f.Unmarked that accepts it. The destination is
// cleared before each of those attempts, and after the last if all fail.
func (f Fallback) Unmarshal(data []byte, v any) error {
	if len(data) < 2 || data[0] != markPrefix {
		return f.unmarshalUnmarked(data, v)
	}
	mark := data[1]
	if c := f.codecFor(mark); c != nil {
		if err := tryUnmarshal(c, data[2:], v); err != nil {
			return &CodecError{c, true, err}
		}
		return nil
	}
	if name := formatOf(mark); name != "" {
		return fmt.Errorf("mach: data is marked as %s, and Fallback has no such codec", name)
	}
	if mark >= firstUserMark || len(f.Unmarked) == 0 {
		return fmt.Errorf("mach: data has the mark %#02x, and Fallback has no such codec", mark)
	}
	return f.unmarshalUnmarked(data, v) // a Protobuf tag can begin with markPrefix
}

func (f Fallback) codecFor(mark byte) Codec {
	for _, list := range [...][]Codec{f.Codecs, f.Unmarked} {
		for _, c := range list {
			if m, err := markOf(c); err == nil && m == mark {
				return c
			}
		}
	}
	return nil
}

func (f Fallback) unmarshalUnmarked(data []byte, v any) error {
	if len(f.Unmarked) == 0 {
		return errors.New("mach: data has no mark, and Fallback has no codecs for unmarked data")
	}
	pointer := reflect.ValueOf(v)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("mach: cannot decode into %T: need a pointer that is not nil", v)
	}
	clearDestination(pointer)
	var failures []error
	for i, c := range f.Unmarked {
		err := tryUnmarshal(c, data, v)
		if err == nil {
			return nil
		}
		clearDestination(pointer)
		failures = append(failures, f.report(&CodecError{c, true, err}, f.Unmarked[i+1:]))
	}
	return errors.Join(failures...)
}

// report tells the hook of a failure if any codecs remain, and returns the failure.
func (f Fallback) report(failure *CodecError, remaining []Codec) error {
	if f.OnFallback != nil && len(remaining) > 0 {
		f.OnFallback(failure)
	}
	return failure
}

func tryAppend(c Codec, dst []byte, v any) (_ []byte, err error) {
	defer panics.AsError("panic", &err)
	return c.Append(dst, v)
}

func tryUnmarshal(c Codec, data []byte, v any) (err error) {
	defer panics.AsError("panic", &err)
	return c.Unmarshal(data, v)
}
