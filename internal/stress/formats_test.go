package stress

import (
	"fmt"
	"io"
	"reflect"
	"testing"

	official "google.golang.org/protobuf/proto"

	"github.com/mach/mach"
	"github.com/mach/mach/gob"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
	"github.com/mach/mach/kspack"
	"github.com/mach/mach/msgpack"
	"github.com/mach/mach/proto"
)

// format is a codec with its streams, which are nil if it has none.
type format struct {
	mach.Codec
	write func(w io.Writer, v any) error
	read  func(r io.Reader, v any) error
	// messages is set if the format takes only Protobuf messages.
	messages bool
}

type coder interface{ Encode(v any) error }

type streaming[E coder, D interface{ Decode(v any) error }] interface {
	mach.Codec
	NewEncoder(io.Writer) E
	NewDecoder(io.Reader) D
}

func withStreams[E coder, D interface{ Decode(v any) error }](c streaming[E, D]) format {
	return format{
		Codec: c,
		write: func(w io.Writer, v any) error { return c.NewEncoder(w).Encode(v) },
		read:  func(r io.Reader, v any) error { return c.NewDecoder(r).Decode(v) },
	}
}

// limitedFormats returns every format with the given limits, where 0 is the default.
func limitedFormats(size, depth int) []format {
	p, m := proto.Config{MaxSize: size, MaxDepth: depth}, msgpack.Config{MaxSize: size, MaxDepth: depth}
	return []format{
		withStreams(json.Config{MaxSize: size, MaxDepth: depth}),
		withStreams(m),
		withStreams(kspack.Config{MaxSize: size, MaxDepth: depth}),
		{
			Codec:    p,
			write:    func(w io.Writer, v any) error { return p.NewEncoder(w).Encode(v.(proto.Message)) },
			read:     func(r io.Reader, v any) error { return p.NewDecoder(r).Decode(v.(proto.Message)) },
			messages: true,
		},
		withStreams(gob.Config{MaxSize: size, MaxDepth: depth}),
		{Codec: mach.Fallback{Codecs: []mach.Codec{p, m}}},
	}
}

var formats = limitedFormats(0, 0)

func init() {
	gob.Register(map[string]any{})
	gob.Register([]any{})
}

func (f format) encoded(t testing.TB, v any) []byte {
	t.Helper()
	data, err := f.Marshal(v)
	if err != nil {
		t.Fatalf("%s: %v", f.Name(), err)
	}
	return data
}

// newLike returns a pointer to a zero value of the type that v points to.
func newLike(v any) any { return reflect.New(reflect.TypeOf(v).Elem()).Interface() }

// difference describes how two values differ, or returns "".
func difference(got, want any) string {
	if m, ok := want.(proto.Message); ok {
		if official.Equal(got.(proto.Message), m) {
			return ""
		}
		return "the messages differ"
	}
	if reflect.DeepEqual(got, want) {
		return ""
	}
	return testkit.Diff(got, want)
}

func (f format) roundTrip(values ...any) error {
	for _, want := range values {
		got := newLike(want)
		data, err := f.Marshal(want)
		if err == nil {
			err = f.Unmarshal(data, got)
		}
		if diff := difference(got, want); err != nil || diff != "" {
			return fmt.Errorf("%s: error %v; %s", f.Name(), err, diff)
		}
	}
	return nil
}
