package mach_test

import (
	"bytes"
	"errors"
	"fmt"
	"go/build"
	"log"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/mach/mach"
	"github.com/mach/mach/gob"
	"github.com/mach/mach/json"
	"github.com/mach/mach/proto"
)

var (
	gobCodec  mach.Codec = gob.Config{}
	jsonCodec mach.Codec = json.Config{}
)

// renamed is JSON under another name.
type renamed struct {
	json.Config
	name string
}

func (r renamed) Name() string { return r.name }

type marked struct {
	renamed
	mark byte
}

func (m marked) Mark() byte { return m.mark }

// broken writes to its output or destination and then panics.
type broken struct{ gob.Config }

var errBroken = errors.New("broken")

func (broken) Append(dst []byte, _ any) ([]byte, error) {
	panic(string(append(dst, "partial"...)))
}

func (broken) Unmarshal(_ []byte, v any) error {
	_ = json.Unmarshal([]byte(`{"Note":"partial"}`), v)
	panic(errBroken)
}

type entry struct {
	ID   int
	Note string
}

func codecs(list ...mach.Codec) []mach.Codec { return list }

func TestRootPackageImportsNoFormat(t *testing.T) {
	p, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range p.Imports {
		for _, format := range []string{"json", "gob", "kspack", "msgpack", "proto"} {
			if strings.Contains(path, format) {
				t.Errorf("imports %s", path)
			}
		}
	}
}

func TestFallbackEncodesWithTheFirstThatAccepts(t *testing.T) {
	var reported []mach.Codec
	f := mach.Fallback{Codecs: codecs(broken{}, gobCodec, jsonCodec), OnFallback: func(e *mach.CodecError) {
		if e.Decoding || e.Err == nil {
			t.Errorf("reported %+v", e)
		}
		reported = append(reported, e.Codec)
	}}
	for _, c := range []struct {
		value    any
		prefix   string
		failures int
	}{
		{entry{ID: 1}, "head\xc1g", 1},
		{[]*int{nil}, "head\xc1j[null]", 2},
		{func() {}, "", 2}, // the last failure is no fallback
	} {
		reported = nil
		got, err := f.Append(append(make([]byte, 0, 64), "head"...), c.value)
		if refused := c.prefix == ""; (err != nil) != refused || refused && string(got) != "head" || !bytes.HasPrefix(got, []byte(c.prefix)) {
			t.Errorf("%T: got %q, %v", c.value, got, err)
		}
		if !slices.Equal(reported, f.Codecs[:c.failures]) {
			t.Errorf("%T: reported %v", c.value, reported)
		}
		if _, ok := errors.AsType[*json.UnsupportedTypeError](err); ok != (err != nil) {
			t.Errorf("%T: error %v lacks the last cause", c.value, err)
		}
	}
}

func TestUnmarkedDataMeetsACleanDestination(t *testing.T) {
	var reported []string
	f := mach.Fallback{Unmarked: codecs(broken{}, gobCodec, jsonCodec), OnFallback: func(e *mach.CodecError) {
		reported = append(reported, fmt.Sprint(e.Codec.Name(), " ", e.Decoding))
	}}
	got := entry{Note: "stale"}
	if err := f.Unmarshal([]byte(`{"ID":1}`), &got); err != nil || got != (entry{ID: 1}) || !slices.Equal(reported, []string{"gob true", "gob true"}) {
		t.Errorf("got %+v, %v after %q", got, err, reported)
	}
	got.Note = "stale"
	if err := (mach.Fallback{Unmarked: codecs(jsonCodec)}).Unmarshal([]byte(`{"ID":2}`), &got); err != nil || got != (entry{ID: 2}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if err := f.Unmarshal([]byte(`{"ID":3,"Note":4}`), &got); !errors.Is(err, errBroken) || got != (entry{}) {
		t.Errorf("after every codec failed: got %+v, %v", got, err)
	}
}

func TestADynamicMessageKeepsItsDescriptor(t *testing.T) {
	descriptor := new(wrapperspb.Int32Value).ProtoReflect().Descriptor()
	got := dynamicpb.NewMessage(descriptor)
	err := mach.Fallback{Unmarked: codecs(proto.JSON{}, proto.Config{})}.Unmarshal([]byte("\x08\x07"), got)
	if err != nil || got.Get(descriptor.Fields().Get(0)).Int() != 7 {
		t.Errorf("got %v, %v", got, err)
	}
}

// Such a struct has the message's Reset, which knows nothing of the other fields.
func TestAStructThatEmbedsAMessageIsCleared(t *testing.T) {
	type byValue struct {
		wrapperspb.Int32Value
		Note string
	}
	type byPointer struct {
		*wrapperspb.Int32Value
		Note string
	}
	f := mach.Fallback{Unmarked: codecs(broken{}, jsonCodec, proto.Config{Merge: true})}
	var value byValue
	if err := f.Unmarshal([]byte(`{"value":7}`), &value); err != nil || value.Value != 7 || value.Note != "" {
		t.Errorf("by value: got %d, %q, %v", value.Value, value.Note, err)
	}
	for _, c := range []struct {
		into byPointer
		data string
		want int32
	}{
		{byPointer{}, `{"value":7}`, 7},
		{byPointer{wrapperspb.Int32(1), "stale"}, "\x08\x07", 7},
		{byPointer{wrapperspb.Int32(1), "stale"}, `{}`, 0},
	} {
		if err := f.Unmarshal([]byte(c.data), &c.into); err != nil || c.into.GetValue() != c.want || c.into.Note != "" {
			t.Errorf("%q: got %d, %q, %v", c.data, c.into.GetValue(), c.into.Note, err)
		}
	}
}

func TestFallbackErrors(t *testing.T) {
	for want, list := range map[string][]mach.Codec{
		"no codecs":     nil,
		"has no mark":   codecs(renamed{name: "own"}, jsonCodec),
		"reserved mark": codecs(marked{mark: 'j'}),
	} {
		if _, err := (mach.Fallback{Codecs: list}).Marshal(1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
	plain := mach.Fallback{Codecs: codecs(jsonCodec, broken{})}
	migrating := mach.Fallback{Unmarked: codecs(jsonCodec)}
	for _, c := range []struct {
		f          mach.Fallback
		data, want string
	}{
		{plain, "", "no mark"},
		{plain, "\xc1", "no mark"},
		{plain, "1", "no mark"},
		{plain, "\xc1j{", "decoding with json"},
		{plain, "\xc1g", "panic: broken"},
		{plain, "\xc1\x01", "mark 0x01"},
		{migrating, "\xc1m1", "marked as msgpack"},
		{migrating, "\xc1\x801", "mark 0x80"},
		{migrating, "\xc1\x01", "decoding with json"}, // Protobuf's field 24 is no mark
	} {
		if err := c.f.Unmarshal([]byte(c.data), new(int)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: error %v, want %q", c.data, err, c.want)
		}
	}
	for _, v := range []any{nil, 1, (*int)(nil)} {
		if err := migrating.Unmarshal([]byte("1"), v); err == nil {
			t.Errorf("no error for the destination %#v", v)
		}
	}
}

// FuzzFallback checks that a mark selects its codec and changes nothing else.
func FuzzFallback(f *testing.F) {
	both := mach.Fallback{Codecs: codecs(gobCodec, jsonCodec), Unmarked: codecs(gobCodec, jsonCodec)}
	for _, c := range codecs(both, gobCodec, jsonCodec) {
		data, err := c.Marshal(entry{1, "note"})
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = both.Unmarshal(data, new(entry))
		for prefix, c := range map[string]mach.Codec{"\xc1g": gobCodec, "\xc1j": jsonCodec} {
			var got, want entry
			err, wantErr := both.Unmarshal(append([]byte(prefix), data...), &got), c.Unmarshal(data, &want)
			if (err == nil) != (wantErr == nil) || got != want {
				t.Errorf("%s: got %+v, %v; want %+v, %v", c.Name(), got, err, want, wantErr)
			}
		}
	})
}

func ExampleCodec() {
	for _, c := range []mach.Codec{json.Config{}, gob.Config{}} {
		data, err := c.Marshal("hi")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %x\n", c.ContentType(), data)
	}
	// Output:
	// application/json: 22686922
	// application/x-gob: 050c00026869
}

func ExampleFallback() {
	cache := mach.Fallback{
		Codecs:     []mach.Codec{gob.Config{}, json.Config{}},
		Unmarked:   []mach.Codec{json.Config{}},
		OnFallback: func(e *mach.CodecError) { fmt.Println(e.Codec.Name(), "failed") },
	}
	data, err := cache.Marshal([]*int{nil}) // gob has no nil elements
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", data)

	var old []int
	if err := cache.Unmarshal([]byte("[1,2]"), &old); err != nil {
		log.Fatal(err)
	}
	fmt.Println(old)
	// Output:
	// gob failed
	// "\xc1j[null]"
	// [1 2]
}
