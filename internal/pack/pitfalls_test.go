package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/testkit"
)

type nestedList []nestedList

// ksNested returns arrays within each other, whose sizes are right and whose counts are count.
func ksNested(depth int, count uint32) (data []byte) {
	for level := depth; level > 0; level-- {
		data = binary.LittleEndian.AppendUint32(append(data, ksArray, 0), uint32(10*level-6))
		data = binary.LittleEndian.AppendUint32(data, count)
	}
	return data
}

func TestB1B2ClaimedLengths(t *testing.T) {
	claims := map[*Format][]string{
		MessagePack: {
			"\xdd\xff\xff\xff\xff", "\xdf\xff\xff\xff\xff", "\xdb\xff\xff\xff\xff", "\xc6\xff\xff\xff\xff", "\xc9\xff\xff\xff\xff\x01",
			strings.Repeat("\xdc\xff\xff", 3000), strings.Repeat("\xdc\x03\xff", 3000), strings.Repeat("\xde\x03\xff\xa0", 3000),
		},
		KSPack: {
			"\x20\x00\xff\xff\xff\xff\xff\xff\xff\xff", "\x10\x00\xff\xff\xff\xff\xff\xff\xff\xff", "\x50\x00\xff\xff\xff\xff", "\x60\x00\xff\xff\xff\xff",
			string(ksNested(3000, 9000)[:29999]),
		},
	}
	everyWay(t, func(t *testing.T, o *Options) {
		for _, claim := range claims[o.Format] {
			for _, target := range []any{new(any), new(nestedList), new(map[string]any), new(string), new([]byte)} {
				allocated, _ := testkit.Allocated(func() {
					whole := Unmarshal([]byte(claim), target, o)
					streamed := new(NewDecoder(strings.NewReader(claim), *o)).Decode(target)
					if !errors.Is(whole, io.ErrUnexpectedEOF) || !errors.Is(streamed, io.ErrUnexpectedEOF) {
						t.Fatalf("%.12x into %T: %v and %v", claim, target, whole, streamed)
					}
				})
				if allocated > uint64(64<<10+800*len(claim)) {
					t.Errorf("%.12x into %T: %d bytes allocated for %d", claim, target, allocated, len(claim))
				}
			}
		}
	})
}

func TestB2CountsThatAreTooHighButTolerated(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		data := ksNested(3000, 9000)
		allocated, _ := testkit.Allocated(func() { decode[nestedList](t, data, &Options{Format: KSPack}) })
		if allocated > uint64(200*len(data)) {
			t.Errorf("%d bytes allocated for %d", allocated, len(data))
		}
	})
}

func TestB3Depth(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		nested := func(depth int) []byte {
			if o.Format == KSPack {
				return ksNested(depth, 1)
			}
			return append(bytes.Repeat([]byte{mpFixArray + 1}, depth-1), mpFixArray)
		}
		inField := func(depth int) []byte {
			var v nestedList
			for range depth - 2 {
				v = nestedList{v}
			}
			return encode(t, map[string]any{"Unknown": nestedList{v, {}}}, o)
		}
		encode(t, decode[nestedList](t, nested(MaxDepth), o), o)
		shallow := *o
		shallow.MaxDepth = 50
		decode[any](t, nested(50), &shallow)
		decode[struct{}](t, inField(40), &shallow)
		for _, err := range []error{
			Unmarshal(nested(MaxDepth+1), new(any), o), Unmarshal(nested(100*MaxDepth), new(nestedList), o),
			Unmarshal(nested(51), new(any), &shallow), Unmarshal(nested(51), new(nestedList), &shallow),
			Unmarshal(inField(60), new(struct{}), &shallow),
		} {
			if !errors.Is(err, limit.ErrTooDeep) || len(err.Error()) > 300 {
				t.Errorf("got %.400v", err)
			}
		}
	})
}

func TestCycles(t *testing.T) {
	type loop *loop
	var pointer loop
	var held any
	ring, object, list := &sample{}, map[string]any{}, []any{nil}
	pointer, held, ring.Next, object["self"], list[0] = &pointer, &held, ring, object, list
	everyWay(t, func(t *testing.T, o *Options) {
		for _, v := range []any{pointer, held, ring, object, list} {
			if _, err := Append(nil, v, o); !errors.Is(err, limit.ErrTooDeep) {
				t.Errorf("encoding %T: %v", v, err)
			}
		}
		for _, target := range []any{new(loop), held} {
			if err := Unmarshal(encode(t, 1, o), target, o); !errors.Is(err, limit.ErrTooDeep) {
				t.Errorf("decoding %T: %v", target, err)
			}
		}
	})
}

func TestMaxSize(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		data := encode(t, newSample(3), o)
		for size, want := range map[int]error{len(data): nil, len(data) - 1: limit.ErrTooLarge} {
			o.MaxSize = size
			dec := NewDecoder(bytes.NewReader(slices.Concat(data, data)), *o)
			for _, err := range []error{Unmarshal(data, new(any), o), dec.Decode(new(any)), dec.Decode(new(any))} {
				if !errors.Is(err, want) {
					t.Errorf("limit %d of %d: %v", size, len(data), err)
				}
			}
		}
	})
}

func TestM1Aliasing(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		data := encode(t, newSample(1), o)
		copied := decode[*sample](t, data, o)
		shared := decode[*sample](t, data, &Options{Format: o.Format, Flags: ShareInput})
		clear(data)
		requireSame(t, copied, newSample(1))
		if shared.Name != "\x00\x00\x00\x00" || cap(shared.Blob) != 2 {
			t.Errorf("shared %q, and bytes of capacity %d", shared.Name, cap(shared.Blob))
		}
	})
}

func TestM2M3M4Retention(t *testing.T) {
	type record struct{ ID, Body string }
	everyWay(t, func(t *testing.T, o *Options) {
		data := encode(t, slices.Repeat([]record{{"abcdef", strings.Repeat("x", 250)}}, 4096), o)
		before := testkit.SettledHeap()
		var kept []*record
		for range 16 {
			list := decode[[]*record](t, bytes.Clone(data), o)
			encode(t, list, o)
			runtime.SetFinalizer(list[100], func(*record) {})
			kept = append(kept, list[100])
		}
		for range 2 { // small calls keep the pooled state alive, but nothing large
			decode[record](t, encode(t, kept[0], o), o)
			runtime.GC()
		}
		if grown := testkit.LiveHeap() - before; grown > 400<<10 {
			t.Errorf("%d bytes stay alive", grown)
		}
		runtime.KeepAlive(kept)
		runtime.KeepAlive(data)
	})
}

func TestM5Bystanders(t *testing.T) {
	type guarded struct {
		A     bool
		mu    sync.Mutex
		count int
		B     string
	}
	everyWay(t, func(t *testing.T, o *Options) {
		const rounds = 20000
		var g guarded
		var wg sync.WaitGroup
		wg.Go(func() {
			for range rounds {
				g.mu.Lock()
				g.count++
				g.mu.Unlock()
			}
		})
		data := encode(t, map[string]any{"A": true, "B": "text"}, o)
		for i := range rounds / 10 {
			if err := Unmarshal(data[:len(data)-i%2], &g, o); (err == nil) != (i%2 == 0) {
				t.Error(err)
			}
		}
		if wg.Wait(); g.count != rounds {
			t.Errorf("counted %d of %d", g.count, rounds)
		}
	})
}

func TestUnderConstantCollection(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	everyWay(t, func(t *testing.T, o *Options) {
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() {
				var got sample
				want := newSample(4)
				for range testkit.Cases(30) {
					data, err := Append(nil, want, o)
					got.Table, got.Extra = nil, nil
					if err = errors.Join(err, Unmarshal(data, &got, o)); err != nil || testkit.Diff(&got, want) != "" {
						t.Error(err, testkit.Diff(&got, want))
					}
				}
			})
		}
		wg.Wait()
	})
}

func TestAllocationsOfASmallMessage(t *testing.T) {
	testkit.NeedGenerated(t)
	type person struct {
		Name     string
		BirthDay time.Time
		Phone    string
		Money    float64
		ExInfo   any
	}
	for _, f := range formats {
		o, in, out := &Options{Format: f}, &person{"Ada", time.Now().UTC(), "555-0100", 1.5, "more"}, new(person)
		data := encode(t, in, o)
		_, encoding := testkit.Allocated(func() { encode(t, in, o) })
		_, decoding := testkit.Allocated(func() {
			*out = person{}
			if err := Unmarshal(data, out, o); err != nil {
				t.Fatal(err)
			}
		})
		if encoding != 1 || decoding > 2 {
			t.Errorf("%s: %d allocations to encode and %d to decode", f.name, encoding, decoding)
		}
	}
}
