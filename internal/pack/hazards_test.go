package pack

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/testkit"
)

// useDecoder has every call of the test use the decoder that it returns.
func useDecoder(t *testing.T) *decoder {
	d, usual := new(decoder), decoders.New
	decoders = sync.Pool{New: func() any { return d }}
	t.Cleanup(func() { decoders = sync.Pool{New: usual} })
	return d
}

type panicky struct{ reason string }

func (p *panicky) UnmarshalText(text []byte) error {
	p.reason = string(text)
	panic(p.reason)
}

func (p panicky) MarshalText() ([]byte, error) { panic(p.reason) }

func TestAPanicWithinAValueEndsTheStream(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		var stream bytes.Buffer
		enc := NewEncoder(&stream, Options{Format: MessagePack})
		defer func() {
			written := stream.Len()
			if reason, err := recover(), enc.Encode(1); reason != "reason" || err == nil || stream.Len() != written {
				t.Errorf("after the panic %v: %v, and %d more bytes", reason, err, stream.Len()-written)
			}
		}()
		t.Error(enc.Encode([]any{make([]byte, 4*piece), panicky{"reason"}}))
	})
}

func TestAPanicEndsTheKeepList(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		var target struct {
			A string
			B panicky
		}
		d, data := useDecoder(t), encode(t, map[string]string{"A": "kept", "B": "reason"}, o)
		defer func() {
			kept := reflect.ValueOf(&d.arena).Elem().FieldByName("keep").Len()
			if reason := recover(); reason != "reason" || target.A != "kept" || kept > 0 || d.data != nil {
				t.Errorf("after the panic %v: %q, with %d objects and %d bytes still held", reason, target.A, kept, len(d.data))
			}
		}()
		t.Error(Unmarshal(data, &target, o))
	})
}

func TestBytesPastTheInputNameNoField(t *testing.T) {
	type target struct {
		Number *int
		List   any
		Object any
		Inner  *struct{ A int }
	}
	everyWay(t, func(t *testing.T, o *Options) {
		object := map[string]int{"A": 1}
		data := encode(t, target{new(1), []int{1}, object, &struct{ A int }{1}}, o)
		for sf := range reflect.TypeFor[target]().Fields() {
			for n := range bytes.Index(data, []byte(sf.Name)) + len(sf.Name) + 1 {
				var got target
				if err := Unmarshal(data[:n], &got, o); err == nil || !reflect.ValueOf(got).FieldByIndex(sf.Index).IsZero() {
					t.Errorf("cut at %d: %s is set in %+v, with the error %v", n, sf.Name, got, err)
				}
			}
		}
	})
}

func TestUnknownMembers(t *testing.T) {
	type few struct{ Known, Size int }
	fence := testkit.NewFence(t, 8<<10)
	for _, f := range formats {
		t.Run(f.name, func(t *testing.T) {
			testkit.NeedGenerated(t)
			o, members := &Options{Format: f, SortedMaps: true}, map[string]any{"Known": 1, "Size": 2}
			for i, v := range []any{
				nil, true, -1, 300, uint64(1 << 63), float32(1), 0.5, "", "text", strings.Repeat("x", 260), []byte{1}, time.Unix(1e9, 5),
				[]any{}, map[string]any{}, make([]bool, 16), map[string]any{"a": []any{"b", map[string]any{"c": 1}}, "d": 2}, time.Time{},
			} {
				members[fmt.Sprintf("%c-other", 'A'+2*i)] = v
			}
			d, data := useDecoder(t), encode(t, members, o)
			if requireSame(t, decode[few](t, data, o), few{1, 2}); d.declined > 0 {
				t.Errorf("the engine took %d members", d.declined)
			}
			fresh := func() any { return new(few) }
			for i := range data {
				_, _ = decodeBothWays(t, data[:i], fresh, o)
				_, _ = decodeBothWays(t, fence.AtEnd(data[:i]), fresh, o)
				for _, change := range []byte{1, 4, 16, 128, 255} {
					damaged := bytes.Clone(data)
					damaged[i] += change
					_, _ = decodeBothWays(t, damaged, fresh, o)
				}
			}
			var nested any
			for depth := 2; depth < 2*maxSkipDepth; depth++ {
				nested = []any{nested}
				data := encode(t, map[string]any{"Other": nested}, o)
				for _, most := range []int{0, depth - 1, depth} {
					if err := Unmarshal(data, new(few), &Options{Format: f, MaxDepth: most}); (err != nil) != (most == depth-1) {
						t.Errorf("%d levels of at most %d: %v", depth, most, err)
					}
				}
			}
		})
	}
}

func TestKeysThatOnlyTheEngineMatchesAreNotSkipped(t *testing.T) {
	type Far struct{ Away int }
	type target struct {
		*Far
		Kiss int `msgpack:",alias:old"`
		Long int `json:"a123456789b123456789c123456789d123456789e123456789f123456789g123456789" msgpack:"a123456789b123456789c123456789d123456789e123456789f123456789g123456789"`
	}
	everyWay(t, func(t *testing.T, o *Options) {
		want := target{&Far{1}, 2, 3}
		requireSame(t, decode[target](t, encode(t, want, o), o), want)
		for _, name := range map[*Format][]string{KSPack: {"kISS", "\u212aiss", "Kis\u017f"}, MessagePack: {"old"}}[o.Format] {
			requireSame(t, decode[target](t, encode(t, map[string]int{name: 1}, o), o), target{Kiss: 1})
		}
		if o.Format == KSPack {
			type kelvin struct {
				Degrees int `json:"\u212a"`
			}
			requireSame(t, decode[kelvin](t, encode(t, map[string]int{"k": 1}, o), o), kelvin{1})
		}
	})
}

func TestOmitemptyEndsOnACycle(t *testing.T) {
	type Link struct {
		Next any `msgpack:",omitempty"`
	}
	type holder struct{ *Link }
	ring := &Link{}
	ring.Next = holder{ring}
	testkit.Engines(t, func(t *testing.T) {
		if _, err := Append(nil, ring, &Options{Format: MessagePack}); !errors.Is(err, limit.ErrTooDeep) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnEmbeddedStructNamedLikeItsField(t *testing.T) {
	type Label struct{ Label string }
	type target struct{ Label }
	everyWay(t, func(t *testing.T, o *Options) {
		want := target{Label{"text"}}
		requireSame(t, decode[target](t, encode(t, want, o), o), want)
	})
}

type counter struct{ calls int }

func (c *counter) MarshalText() ([]byte, error) {
	c.calls++
	return nil, nil
}

func TestAMethodOfAShadowedFieldGetsACopy(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		held := any(struct {
			First  counter `msgpack:"id"`
			Second int     `msgpack:"id"`
		}{Second: time.Now().Year()})
		before := fmt.Sprint(held)
		encode(t, held, &Options{Format: MessagePack})
		requireSame(t, fmt.Sprint(held), before)
	})
}

func TestASliceTooLongToCount(t *testing.T) {
	length := uint64(math.MaxUint32)
	if length > math.MaxInt {
		t.Skip("no slice is that long")
	}
	testkit.NeedGenerated(t) // which rules out -race, whose checks would refuse the slice
	// Only the length is read.
	v := struct{ List []bool }{unsafe.Slice(new(bool), length)}
	everyWay(t, func(t *testing.T, o *Options) {
		if _, err := Append(nil, &v, o); !errors.Is(err, limit.ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	})
}

// remembered notes the address that its method is called on.
type remembered struct {
	n    int
	seen *[]*remembered
}

func (r *remembered) MarshalText() ([]byte, error) {
	*r.seen = append(*r.seen, r)
	return nil, nil
}

func TestAMethodMayKeepAMapValue(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		var seen []*remembered
		encode(t, []map[string]remembered{{"a": {1, &seen}}, {"b": {2, &seen}}}, &Options{Format: MessagePack})
		requireSame(t, []int{seen[0].n, seen[1].n}, []int{1, 2})
	})
}
