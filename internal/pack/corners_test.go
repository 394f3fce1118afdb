package pack

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/testkit"
)

// requireGenerated decodes data both ways, and requires that generated code left no value to the engine.
func requireGenerated[T any](t *testing.T, data []byte, o *Options) T {
	t.Helper()
	testkit.NeedGenerated(t)
	d := useDecoder(t)
	got, err := decodeBothWays(t, data, func() any { return new(T) }, o)
	if err != nil || d.declined > 0 {
		t.Fatalf("%s into %T: error %v, and the engine took %d values", o.Format.name, got, err, d.declined)
	}
	return *got.(*T)
}

// damage decodes each variant of data with one byte changed both ways.
func damage(t *testing.T, data []byte, target func() any, o *Options) {
	t.Helper()
	for i := range data {
		for _, by := range []byte{1, 255} {
			damaged := bytes.Clone(data)
			damaged[i] += by
			_, _ = decodeBothWays(t, damaged, target, o)
		}
	}
}

func TestArraysThatTheInputDoesNotFill(t *testing.T) {
	type arrays struct {
		Few    [4]int16
		Many   [40]int32
		Texts  [5]string
		Nested [3][2]bool
		After  int8
	}
	used := func() any {
		v := &arrays{Few: [4]int16{-1, -1, -1, -1}, Texts: [5]string{4: "old"}, Nested: [3][2]bool{{true, true}, 2: {true, true}}, After: 7}
		copy(v.Many[:], slices.Repeat([]int32{-1}, 40))
		return v
	}
	for _, f := range formats {
		o := &Options{Format: f}
		data := encode(t, map[string]any{"Few": []int16{1, 2}, "Many": make([]int32, 8), "Texts": []string{"a"}, "Nested": [][]bool{{true}}}, o)
		got := requireGenerated[arrays](t, data, o)
		requireSame(t, got, arrays{Few: [4]int16{1, 2}, Texts: [5]string{"a"}, Nested: [3][2]bool{{true}}})
		damage(t, data, used, o)
		for n := range 43 {
			for name, value := range map[string]any{
				"Few": slices.Repeat([]int{3}, n), "Many": slices.Repeat([]any{3.0}, n), "Texts": slices.Repeat([]string{"new"}, n),
				"Nested": slices.Repeat([][]bool{{true}}, n),
			} {
				_, _ = decodeBothWays(t, encode(t, map[string]any{name: value}, o), used, o)
			}
			_, _ = decodeBothWays(t, encode(t, map[string]any{"Many": slices.Repeat([]int32{3}, n)}, o), used, o)
		}
	}
}

func TestKeysUnderOtherNames(t *testing.T) {
	type target struct {
		First  int `json:"name" msgpack:",alias:old"`
		Second int `json:"NAME"`
		Signs  int `json:"a_1@"`
	}
	ks, mp := &Options{Format: KSPack}, &Options{Format: MessagePack}
	for key, want := range map[string]target{
		"name": {First: 1}, "NAME": {Second: 1}, "Name": {First: 1}, "A_1@": {Signs: 1},
		"a_1`": {}, "a\x7f1@": {}, "a_\x11@": {}, // each differs by the bit that tells a letter's case
	} {
		requireSame(t, requireGenerated[target](t, encode(t, map[string]int{key: 1}, ks), ks), want)
	}
	for key, want := range map[string]target{"old": {First: 1}, "OLD": {}, "first": {}} {
		requireSame(t, requireGenerated[target](t, encode(t, map[string]int{key: 1}, mp), mp), want)
	}
	type twice struct {
		Old int `msgpack:"n,alias:old"` // the code guesses only the other, which has its name
		New int `msgpack:"n"`
	}
	got, err := decodeBothWays(t, encode(t, map[string]int{"old": 1}, mp), func() any { return new(twice) }, mp)
	if err != nil || *got.(*twice) != (twice{Old: 1}) {
		t.Errorf("got %v, %v", got, err)
	}
	type shadowed struct {
		Kelvin int `json:"\u212a"`
		Plain  int `json:"K"`
	}
	requireSame(t, decode[shadowed](t, encode(t, map[string]int{"k": 1}, ks), ks), shadowed{Kelvin: 1})
}

func TestPointersToPointers(t *testing.T) {
	type target struct {
		Twice []**string
		Held  *any
	}
	for _, f := range formats {
		o, want := &Options{Format: f}, target{[]**string{new(new("text")), nil}, new(any("held"))}
		data := encode(t, want, o)
		requireSame(t, requireGenerated[target](t, data, o), want)
		damage(t, data, func() any { return &target{Held: new(any(new(1)))} }, o)
	}
}

func TestKeysThatAreBoolsOrFloats(t *testing.T) {
	type target struct {
		Flags  map[bool]int
		Ratios map[float32]string
	}
	o, want := &Options{Format: MessagePack}, target{map[bool]int{true: 1, false: 2}, map[float32]string{0.5: "half", -3: "whole"}}
	data := encode(t, map[string]any{"Flags": want.Flags, "Ratios": map[any]string{0.5: "half", -3: "whole"}}, o)
	requireSame(t, requireGenerated[target](t, data, o), want)
	damage(t, encode(t, want, o), func() any { return new(target) }, o)
}

func TestListsOfValuesWithMethods(t *testing.T) {
	type lists struct {
		Slice    []netip.Addr
		Array    [3]netip.Addr
		Pointers []*netip.Addr
		After    string
	}
	address := netip.MustParseAddr("10.0.0.1")
	everyWay(t, func(t *testing.T, o *Options) {
		for _, n := range []int{20_000, 2} {
			want := lists{slices.Repeat([]netip.Addr{address}, n), [3]netip.Addr{1: address}, []*netip.Addr{&address, nil}, "after"}
			data := encode(t, want, o)
			requireSame(t, decode[lists](t, data, o), want)
			if n == 2 {
				damage(t, data, func() any { return new(lists) }, o)
			}
		}
	})
}

func TestLoneValues(t *testing.T) {
	type interned struct {
		Name string `msgpack:",intern"` // which is refused
	}
	values := []any{
		nil, true, false, 0, -1, int8(-5), 1 << 20, int64(math.MinInt64), uint8(7), uint64(1 << 63), float32(1.5), 3.0, 0.1,
		"", "text", strings.Repeat("x", maxLone), []byte{1}, []int{}, map[string]int{}, map[string]int{"k": 1}, time.Unix(5, 0),
	}
	targets := []func() any{
		func() any { return new(any) }, func() any { return new(any(new(1))) }, func() any { return new(any("old")) },
		func() any { return new("old") }, func() any { return new(true) }, func() any { return new(9) },
		func() any { return new(int64(9)) }, func() any { return new(9.5) }, func() any { return new(map[string]int) },
		func() any { return &map[string]int{"old": 1} }, func() any { return &byValue{1} }, func() any { return new(interned) },
		func() any { return (*any)(nil) }, func() any { return (*int)(nil) }, func() any { return (*map[string]int)(nil) }, func() any { return nil },
	}
	for _, f := range formats {
		o := &Options{Format: f}
		for _, v := range values {
			data := encode(t, v, o)
			for _, target := range targets {
				for _, input := range [][]byte{data, data[:len(data)-1], append(slices.Clip(data), 0)} {
					_, _ = decodeBothWays(t, input, target, o)
				}
			}
		}
		if null, empty := encode(t, (*int)(nil), o), encode(t, struct{}{}, o); string(null) != f.null || string(empty) != f.emptyMap {
			t.Errorf("%s: null is %x and an empty map %x", f.name, null, empty)
		}
		if testkit.NeedGenerated(t); !decodeLone(encode(t, 1, o), new(int), o) || !decodeLone([]byte(f.emptyMap), new(map[string]int), o) {
			t.Errorf("%s: a lone value was declined", f.name)
		}
	}
}

func TestTimesInMoreZonesThanTheEncoderKeeps(t *testing.T) {
	var times []time.Time
	for i := range 200 {
		offset := 60*(i-100) + i%50/49 // a few are not in whole minutes
		times = append(times, time.Unix(int64(i)<<25, int64(i%2)).In(time.FixedZone("", offset)))
	}
	o := &Options{Format: KSPack}
	var want []byte
	testkit.Portably(func() { want = encode(t, times, o) })
	for range 3 {
		requireSame(t, encode(t, times, o), want)
	}
}

type ring struct {
	Payload []byte
	Next    any
}

func TestDeepValuesAndLongCycles(t *testing.T) {
	for _, f := range formats {
		o := &Options{Format: f}
		for _, length := range []int{1, 7, 129, generatedDepth, depthBand + 1, 3000, MaxDepth, MaxDepth + 1} {
			last := new(ring)
			first := last
			for range length - 1 {
				first = &ring{[]byte{1}, first}
			}
			var want []byte
			var wantErr error
			testkit.Portably(func() { want, wantErr = Append(nil, first, o) })
			got, err := Append(nil, first, o)
			if !bytes.Equal(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) || (err != nil) != (length > MaxDepth) {
				t.Errorf("%s, %d levels: %d bytes and %v, but the Go engine has %d and %v", f.name, length, len(got), err, len(want), wantErr)
			}
			last.Next = first
			if _, err := Append(nil, first, o); !errors.Is(err, limit.ErrTooDeep) || length <= depthBand+1 && !strings.Contains(err.Error(), "cycle") {
				t.Errorf("%s, a cycle of %d: %v", f.name, length, err)
			}
		}
	}
}

func TestAStreamForOneValueIsNotAllocated(t *testing.T) {
	testkit.NeedGenerated(t) // which rules out -race, under which pools drop what they are given
	for _, f := range formats {
		var stream bytes.Buffer
		sent, got := &byValue{7}, new(byValue)
		allocations := testing.AllocsPerRun(100, func() {
			enc, dec := NewEncoder(&stream, Options{Format: f}), NewDecoder(&stream, Options{Format: f})
			if err := errors.Join(enc.Encode(sent), dec.Decode(got)); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 || *got != *sent {
			t.Errorf("%s: %v, in %v allocations", f.name, *got, allocations)
		}
	}
}

func TestLongTextsInAStream(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		for _, size := range []int{600, 1024, piece, piece + 1, 9*piece + 5} {
			text := strings.Repeat("0123456", size/7+1)[:size]
			want := map[string][]string{"texts": slices.Repeat([]string{text, "short"}, 8)}
			var stream bytes.Buffer
			if err := new(NewEncoder(&stream, *o)).Encode(want); err != nil {
				t.Fatal(err)
			}
			if got := decode[map[string][]string](t, stream.Bytes(), o); !reflect.DeepEqual(got, want) || !bytes.Equal(stream.Bytes(), encode(t, want, o)) {
				t.Errorf("texts of %d bytes differ", size)
			}
		}
	})
}
