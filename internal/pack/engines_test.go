package pack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/plan"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
)

var formats = []*Format{KSPack, MessagePack}

// everyWay runs test for both formats under both engines.
func everyWay(t *testing.T, test func(t *testing.T, o *Options)) {
	for _, f := range formats {
		t.Run(f.name, func(t *testing.T) {
			testkit.Engines(t, func(t *testing.T) { test(t, &Options{Format: f, SortedMaps: true}) })
		})
	}
}

func encode(t testing.TB, v any, o *Options) []byte {
	t.Helper()
	data, err := Append(nil, v, o)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode[T any](t testing.TB, data []byte, o *Options) (v T) {
	t.Helper()
	if err := Unmarshal(data, &v, o); err != nil {
		t.Fatal(err)
	}
	return v
}

func requireSame(t testing.TB, got, want any) {
	t.Helper()
	if diff := testkit.Diff(got, want); diff != "" {
		t.Fatal(diff)
	}
}

// decodeBothWays requires one outcome of both engines, and returns it.
func decodeBothWays(t testing.TB, data []byte, target func() any, o *Options) (any, error) {
	t.Helper()
	got, want := target(), target()
	var wantErr error
	testkit.Portably(func() { wantErr = Unmarshal(data, want, o) })
	if err := Unmarshal(data, got, o); fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Fatalf("%.200x into %.300s: error %v, but the Go engine has %v", data, fmt.Sprintf("%T", got), err, wantErr)
	}
	if wantErr == nil {
		requireSame(t, got, want)
	}
	return want, wantErr
}

func TestEnginesAgreeOnRandomTypes(t *testing.T) {
	fence := testkit.NewFence(t, 1<<20)
	testkit.Seeds(t, 400, func(t *testing.T, seed uint64) {
		s := random.New(seed)
		o := &Options{Format: formats[seed%2], SortedMaps: true, RejectUnknown: s.OneIn(8), Flags: plan.FlagIf(s.OneIn(6), ShareInput)}
		if o.Format == MessagePack {
			s.TagKey, o.Flags = "msgpack", o.Flags|plan.FlagIf(s.OneIn(5), StructsAsArrays)
		}
		s.Large = s.OneIn(10)
		typ := s.Type()
		fresh := func() any { return reflect.New(typ).Interface() }
		for range 3 {
			value := s.Value(typ)
			var want []byte
			var wantErr error
			testkit.Portably(func() { want, wantErr = Append(nil, value, o) })
			data, err := Append(nil, value, o)
			if (err == nil) != (wantErr == nil) {
				t.Fatalf("%v: error %v, but the Go engine has %v", typ, err, wantErr)
			} else if diff := testkit.DiffBytes(data, want); diff != "" {
				t.Fatalf("%v: %s", typ, diff)
			} else if err != nil || len(data) > 1<<20 {
				continue
			}
			if err := (&reader{format: o.Format, data: data, maxDepth: MaxDepth}).skipAll(); err != nil {
				t.Fatalf("%v: the output is malformed: %v", typ, err)
			}
			used := s.Uint64()
			_, _ = decodeBothWays(t, data, fresh, o)
			_, _ = decodeBothWays(t, fence.AtEnd(data), fresh, o)
			_, _ = decodeBothWays(t, data, func() any { return random.New(used).Value(typ) }, o)
			if tree, err := decodeBothWays(t, fence.AtEnd(data), func() any { return new(any) }, o); err == nil {
				_, _ = decodeBothWays(t, encode(t, tree, o), fresh, o) // has its members in another order
			}
			for range 6 {
				damaged := bytes.Clone(data)
				damaged[s.IntN(len(data))] += random.Pick(s, 1, 255, byte(s.Uint32()))
				_, _ = decodeBothWays(t, random.Pick(s, damaged, fence.AtEnd(damaged)), fresh, o)
			}
			if _, err := decodeBothWays(t, data[:s.IntN(len(data))], fresh, o); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%v: error %v for an input that is cut short", typ, err)
			}
		}
	})
}

// sample has every kind of value that generated code handles.
type sample struct {
	Flag    bool
	Small   int8
	Count   uint32
	Big     int64
	Ratio   float32
	Name    string `json:",omitempty" msgpack:",omitempty"`
	Blob    []byte
	When    time.Time
	Pair    [2]float64
	Words   [3]string
	List    []int
	Table   map[string][]string
	Extra   any
	Next    *sample `json:",omitempty" msgpack:",omitempty"`
	Friends []*sample
}

func newSample(levels int) *sample {
	s := &sample{
		Flag: true, Small: -100, Count: 70000, Big: -1 << 40, Ratio: 0.5, Name: "name", Blob: []byte{1, 2},
		When: time.Unix(1e9, 5).UTC(), Pair: [2]float64{1, -2}, Words: [3]string{"a", "", string(make([]byte, 300))},
		List: []int{1, -200, 1 << 20}, Table: map[string][]string{"": {"x"}, "k": {}},
		Extra: map[string]any{"list": []any{int64(-1), "two", 3.0, nil, true, []byte{4}}}, Friends: []*sample{nil},
	}
	if levels > 0 {
		s.Next, s.Friends = newSample(levels-1), append(s.Friends, newSample(levels-1))
	}
	return s
}

func TestRoundTrip(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		for _, levels := range []int{0, 1, 9} { // the last is many strides long
			want := newSample(levels)
			requireSame(t, decode[*sample](t, encode(t, want, o), o), want)
		}
	})
}

func TestGeneratedCodeTakesTheUsualCases(t *testing.T) {
	testkit.NeedGenerated(t)
	newEncoder, newDecoder := encoders.New, decoders.New
	defer func() { encoders, decoders = sync.Pool{New: newEncoder}, sync.Pool{New: newDecoder} }()
	for _, f := range formats {
		e, d, o := new(encoder), new(decoder), &Options{Format: f, SortedMaps: true}
		encoders, decoders = sync.Pool{New: func() any { return e }}, sync.Pool{New: func() any { return d }}
		want := newSample(0)
		want.When, want.Extra, want.Table = time.Unix(1e9, 0).UTC(), []any{1.5, map[string]any{"k": "v"}}, map[string][]string{"k": {"v"}}
		data := encode(t, want, o)
		reordered := encode(t, decode[any](t, data, o), o)
		if e.declined, d.declined = 0, 0; len(reordered) > paddedInput {
			t.Fatal("the end of the input might be left to the engine")
		}
		encode(t, want, o)
		requireSame(t, decode[sample](t, data, o), *want)
		requireSame(t, decode[sample](t, reordered, o), *want)
		if e.declined+d.declined > 0 || o.rootOf(want, notDecoding) == nil || o.rootOf(want, decoding) == nil {
			t.Errorf("%s: the engine took %d values to encode and %d to decode", f.name, e.declined, d.declined)
		}
	}
}

func TestTextsOfEveryLengthBesideUnreadablePages(t *testing.T) {
	fence := testkit.NewFence(t, 80<<10)
	everyWay(t, func(t *testing.T, o *Options) {
		type texts struct {
			S string
			B []byte
			M map[string]bool
		}
		lengths := []int{4000, 4096, 65535, 65536, 70000}
		for n := range 300 {
			lengths = append(lengths, n)
		}
		for _, n := range lengths {
			content := bytes.Repeat([]byte("abcdefg"), n/7+1)[:n]
			want := texts{string(content), content, map[string]bool{string(content[:min(n, ksMaxKey)]): true}}
			for _, place := range []func([]byte) []byte{fence.AtStart, fence.AtEnd} {
				fenced := place(content)
				s := alloc.AsString(fenced)
				data := encode(t, texts{s, fenced, map[string]bool{s[:min(n, ksMaxKey)]: true}}, o)
				requireSame(t, decode[texts](t, data, o), want)
			}
		}
	})
}

func TestTruncationAtEveryByte(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		data := encode(t, &sample{Next: newSample(0)}, o)
		for n := range data {
			errs := []error{Unmarshal(data[:n], new(sample), o), Unmarshal(data[:n], new(any), o), Unmarshal(data[:n], new(struct{}), o)}
			if n > 0 {
				errs = append(errs, new(NewDecoder(bytes.NewReader(data[:n]), *o)).Decode(new(sample)))
			}
			for _, err := range errs {
				if fault, ok := errors.AsType[*DecodeError](err); !ok || fault.Offset != int64(n) || fault.Err != io.ErrUnexpectedEOF {
					t.Fatalf("cut at %d: %v", n, err)
				}
			}
		}
	})
}

func TestErrorsSayWhere(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		data := encode(t, map[string]any{"Friends": []any{nil, map[string]any{"Small": "wrong"}}}, o)
		item := map[*Format]int{KSPack: len("...Small.wrong."), MessagePack: len(".wrong")}[o.Format]
		strict := *o
		strict.RejectUnknown = true
		for want, err := range map[string]error{
			fmt.Sprintf("in Friends[1].Small at offset %d: cannot decode a string into int8", len(data)-item): Unmarshal(data, new(sample), o),
			fmt.Sprintf("in Friends[1].Small at offset %d: unexpected EOF", len(data)-1):                      Unmarshal(data[:len(data)-1], new(sample), o),
			fmt.Sprintf("at offset %d: bytes follow the value", len(data)):                                    Unmarshal(append(data, 0), new(any), o),
			`unknown field "Friends" in struct {}`:                                                            Unmarshal(data, new(struct{}), &strict),
			"sample: it must be a pointer that is not nil":                                                    Unmarshal(data, (*sample)(nil), o),
			"into <nil>: it must be a pointer that is not nil":                                                Unmarshal(data, nil, o),
			"300 does not fit int8":       Unmarshal(encode(t, 300, o), new(int8), o),
			"1e+300 does not fit float32": Unmarshal(encode(t, 1e300, o), new(float32), o),
		} {
			if got := fmt.Sprint(err); !strings.HasPrefix(got, o.Format.name+": ") || !strings.HasSuffix(got, want) {
				t.Errorf("got %q, want it to end in %q", got, want)
			}
		}
	})
}

func TestStreamsDoNotDependOnReads(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		values := []*sample{newSample(0), nil, newSample(5), newSample(1)}
		var stream bytes.Buffer
		var whole []byte
		enc := NewEncoder(&stream, *o)
		for _, v := range values {
			if err := enc.Encode(v); err != nil {
				t.Fatal(err)
			}
			whole = append(whole, encode(t, v, o)...)
		}
		requireSame(t, stream.Bytes(), whole)
		o.Flags = ShareInput // which a stream must ignore
		for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
			dec, got := NewDecoder(wrap(bytes.NewReader(whole)), *o), make([]*sample, len(values))
			for i := range got {
				if err := dec.Decode(&got[i]); err != nil {
					t.Fatal(err)
				}
			}
			if err := dec.Decode(new(any)); err != io.EOF || dec.Offset() != int64(len(whole)) {
				t.Fatalf("at the end: %v at offset %d", err, dec.Offset())
			}
			requireSame(t, got, values)
		}
	})
}

func TestStreamGoesOnAfterAMismatchButNotAFailedRead(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		one, broken := encode(t, 1, o), errors.New("broken")
		data := slices.Concat(one, encode(t, "two", o), one, encode(t, "four", o)[:3])
		dec, n := NewDecoder(io.MultiReader(bytes.NewReader(data), iotest.ErrReader(broken)), *o), 0
		first, second, third, fourth, fifth := dec.Decode(&n), dec.Decode(&n), dec.Decode(&n), dec.Decode(&n), dec.Decode(&n)
		fault, ok := errors.AsType[*DecodeError](second)
		if first != nil || !ok || fault.Offset != int64(len(one)) || third != nil || fourth != broken || fifth != broken {
			t.Fatal(first, second, third, fourth, fifth)
		}
	})
}

func fuzz(f *testing.F, o *Options) {
	for _, v := range []any{newSample(0), newSample(1), []any{1, "a", time.Unix(5, 0)}, nil} {
		f.Add(encode(f, v, o))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = decodeBothWays(t, data, func() any { return new(sample) }, o)
		tree, err := decodeBothWays(t, data, func() any { return new(any) }, o)
		dec := NewDecoder(iotest.HalfReader(bytes.NewReader(data)), *o)
		if streamErr := dec.Decode(new(any)); (err == nil) != (streamErr == nil && dec.Offset() == int64(len(data))) {
			t.Fatalf("error %v, but a stream has %v", err, streamErr)
		} else if err == nil {
			decode[any](t, encode(t, tree, o), o)
		}
	})
}

func FuzzKSPack(f *testing.F) { fuzz(f, &Options{Format: KSPack}) }

func FuzzMessagePack(f *testing.F) { fuzz(f, &Options{Format: MessagePack}) }
