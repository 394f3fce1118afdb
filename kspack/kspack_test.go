package kspack_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/kspack"
)

type (
	Person struct {
		Name     string
		BirthDay time.Time
		Phone    string
		Siblings int
		Spouse   bool
		Money    float64
	}
	Data struct {
		Person
		ExInfo any
	}
	Point  struct{ X, Y int16 }
	Tagged struct {
		A int8 `json:"alpha"`
		B int8 `json:"-"`
		C int8 `json:"-,"` //nolint:staticcheck // the name is a dash
		D int8 `json:",string"`
		e int8
	}
	Opt struct {
		A int8   `json:"a,omitempty"`
		B string `json:"b,omitempty"`
		C bool   `json:"c"`
	}
	Base struct {
		ID   uint32
		Note string
	}
	Derived struct {
		Base
		Note string
		On   bool
	}
	NamedEmbed struct {
		Base `json:"base"`
		On   bool
	}
	PtrEmbed struct {
		*Base
		On bool
	}
	Node struct {
		V    int32
		Next *Node
	}
	hidden      struct{ H int8 }
	HiddenEmbed struct {
		hidden
		V int8
	}
)

// vectors has the value that was written for each exact vector, and the value that is
// left in each of those that show a fault.
var vectors = map[string]any{
	"bool_true": true, "bool_false": false, "int8_min": int8(-128), "int16_negative": int16(-2),
	"int32_byte_order": int32(0x01020304), "int64_min": int64(math.MinInt64), "int_is_int64": 1,
	"uint8_max": uint8(255), "uint16": uint16(0xbeef), "uint32_max": uint32(math.MaxUint32),
	"uint64_max": uint64(math.MaxUint64), "uint_is_uint64": uint(7), "uintptr_is_uint64": uintptr(9),
	"float32": float32(1.5), "float64": math.Pi, "float64_negative_zero": math.Copysign(0, -1),
	"float64_infinity": math.Inf(1), "float64_nan": math.Float64frombits(0x7ff8000000000001),
	"duration_is_int64": 1500 * time.Millisecond, "string_empty": "", "string_ascii": "hello", "string_utf8": "序列化",
	"string_inner_nul": "a\x00b", "string_invalid_utf8": "\xff\xfe",
	"string_253_last_short": strings.Repeat("x", 253), "string_254_first_long": strings.Repeat("x", 254),
	"bytes_nil": []byte(nil), "bytes_short": []byte{0, 1, 255},
	"bytes_255_last_short": bytes.Repeat([]byte{7}, 255), "bytes_256_first_long": bytes.Repeat([]byte{7}, 256),
	"byte_array_is_array": [3]byte{1, 2, 3}, "pointer_nil": (*int)(nil), "pointer_to_struct": &Point{1, -1},
	"slice_nil": []int(nil), "slice_int32": []int32{1, -1}, "slice_string": []string{"a", "", "bc"},
	"slice_nested": [][]int8{{1}, {}, {2, 3}}, "slice_struct": []Point{{1, 2}, {3, 4}}, "slice_pointer": []*Point{nil, {5, 6}},
	"slice_any": []any{int8(1), "a", nil, true, 2.5}, "map_nil": map[string]int(nil), "map_one": map[string]int32{"k": 1},
	"map_three":             map[string]bool{"a": true, "b": false, "c": true},
	"map_any_nested":        map[string]any{"m": map[string]any{"l": []any{uint16(1), []byte{2}, nil}}},
	"map_key_254":           map[string]int8{strings.Repeat("k", 254): 1},
	"map_keyed_long_string": map[string]string{"s": strings.Repeat("y", 300)},
	"struct_empty":          struct{}{}, "struct_tags": Tagged{1, 2, 3, 4, 5}, "struct_omitempty_all_present": Opt{1, "x", true},
	"struct_embedded_shadowed": Derived{Base{ID: 1}, "outer", true}, "struct_embedded_with_tag": NamedEmbed{Base{2, "n"}, true},
	"struct_embedded_pointer_set": PtrEmbed{&Base{3, "p"}, true}, "struct_recursive": Node{1, &Node{2, nil}},
	"time_zero": time.Time{}, "person_zero_time": Person{"0123456789abcdef", time.Time{}, "0123456789", 3, true, 0.5},
	"data_nil_exinfo": Data{Person{Name: "n", Phone: "p", Siblings: -1, Money: 2}, nil}, "data_string_exinfo": Data{Person{Name: "n"}, "extra"},

	"struct_unexported_embedded": HiddenEmbed{V: 2}, "time_dropped": time.Time{},
	"person_benchmark_119_bytes": Person{"0123456789abcdef", time.Time{}, "0123456789", 4, false, 0.25},
	"omitempty_count_too_high":   Opt{C: true}, "omitempty_count_too_high_nested": []Opt{{A: 1}, {B: "x"}},
	"nil_embedded_pointer_count_too_high": PtrEmbed{nil, true}, "map_empty_key": map[string]int8{"": 1},
	"unsupported_field_count_too_high": struct {
		M map[int]int
		B bool
	}{nil, true},
}

func marshal(t *testing.T, v any) []byte {
	t.Helper()
	data, err := kspack.Config{SortedMaps: true}.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// requireDecoded decodes data into the pointer target, and compares what that points to.
func requireDecoded(t *testing.T, data []byte, target, want any) {
	t.Helper()
	if err := kspack.Unmarshal(data, target); err != nil {
		t.Fatal(err)
	} else if diff := testkit.Diff(reflect.ValueOf(target).Elem().Interface(), want); diff != "" {
		t.Errorf("%T: %s", want, diff)
	}
}

func newOf(v any) any { return reflect.New(reflect.TypeOf(v)).Interface() }

func TestReferenceVectors(t *testing.T) {
	var file struct {
		Vectors []struct{ Name, Class, Hex string }
	}
	if err := json.Unmarshal(testkit.Files(t, "kspack/vectors.json")[0].Data, &file); err != nil || len(file.Vectors) != len(vectors)+1 {
		t.Fatal(err, len(file.Vectors))
	}
	testkit.Engines(t, func(t *testing.T) {
		for _, vector := range file.Vectors {
			data, _ := hex.DecodeString(vector.Hex)
			switch v := vectors[vector.Name]; {
			case v == nil:
				if err := kspack.Unmarshal(data, new(any)); err == nil || len(data) > 0 {
					t.Errorf("%s: error %v", vector.Name, err)
				}
			case vector.Class == "defect":
				requireDecoded(t, data, newOf(v), v)
			default:
				typed, untyped := newOf(v), new(any)
				if err := kspack.Unmarshal(data, typed); err != nil || kspack.Unmarshal(data, untyped) != nil {
					t.Fatalf("%s: %v", vector.Name, err)
				}
				for _, written := range []any{v, typed} {
					if diff := testkit.DiffBytes(marshal(t, written), data); diff != "" {
						t.Errorf("%s, %T: %s", vector.Name, written, diff)
					}
				}
			}
		}
	})
}

func TestNothingIsLost(t *testing.T) {
	type Stamped struct {
		time.Time
		sync.Mutex
		N int
	}
	when := time.Unix(1675900800, 5).UTC()
	testkit.Engines(t, func(t *testing.T) {
		for _, v := range []any{
			[]time.Time{{}, when, time.Unix(0, 0).UTC(), time.Unix(-1e11, 0).UTC(), when.In(time.FixedZone("", -12345))},
			big.NewInt(-77), []netip.Addr{netip.MustParseAddr("::1"), {}}, HiddenEmbed{hidden{1}, 2}, &Stamped{Time: when, N: 1},
			map[string]int{"": 1}, []any{int8(1), []any{}, map[string]any{"a": float32(2)}}, Opt{B: "b"}, PtrEmbed{},
		} {
			for range 2 { // the second time, generated code knows the zone
				requireDecoded(t, marshal(t, v), newOf(v), v)
			}
		}
		now, back := []time.Time{time.Now()}, []time.Time{}
		if err := kspack.Unmarshal(marshal(t, now), &back); err != nil || !back[0].Equal(now[0]) {
			t.Errorf("%v came back as %v, %v", now, back, err)
		}
	})
}

func TestBytesThatDifferFromTheReference(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for want, v := range map[string]any{
			"610000": nil, "1000090000000100000031026300" + "00": Opt{}, "1000080000000100000011010001": map[string]int8{"": 1},
			"100020000000" + "03000000" + "180273000100000000000000" + "14026e0002000000" + "14027a00100e0000": time.Unix(1, 2).In(time.FixedZone("", 3600)),
		} {
			if got := hex.EncodeToString(marshal(t, v)); got != want {
				t.Errorf("%v: got %s, want %s", v, got, want)
			}
		}
	})
}

func TestWhatCannotBeWrittenIsAnError(t *testing.T) {
	type secret struct{ n int }
	testkit.Engines(t, func(t *testing.T) {
		for want, v := range map[string]any{
			"chan int": []any{make(chan int)}, "func()": struct{ F func() }{}, "complex128": 1i, "map[int]int": map[int]int{},
			"secret": []secret{{1}}, "longer than 254": map[string]int{strings.Repeat("k", 255): 1},
		} {
			if got, err := kspack.Append([]byte("kept"), v); string(got) != "kept" || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: got %q, %v", want, got, err)
			}
		}
	})
}

type item []byte

func (i *item) UnmarshalKSPACK(data []byte) error {
	*i = bytes.Clone(data)
	return nil
}

func TestTargets(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		requireDecoded(t, marshal(t, map[string]any{"x": int8(1), "other": []int{1}}), &Point{Y: 2}, Point{1, 2})
		requireDecoded(t, marshal(t, Node{V: 1}), &Node{Next: &Node{V: 2}}, Node{V: 1})
		requireDecoded(t, marshal(t, []struct{ X int }{{1}}), &[]Point{{7, 7}, {8, 8}}, []Point{{1, 0}})
		requireDecoded(t, marshal(t, []int{1, 2, 3}), new([2]int), [2]int{1, 2})
		requireDecoded(t, marshal(t, []int{1}), &[2]int{7, 7}, [2]int{1, 0})
		requireDecoded(t, marshal(t, [2]byte{1, 2}), new([]byte), []byte{1, 2})
		requireDecoded(t, marshal(t, map[string]int{"b": 2}), &map[string]int{"a": 1}, map[string]int{"a": 1, "b": 2})
		requireDecoded(t, marshal(t, nil), &Point{1, 2}, Point{})
		requireDecoded(t, marshal(t, struct{}{}), new(netip.MustParseAddr("::1")), netip.Addr{})
		requireDecoded(t, marshal(t, map[string]int8{"k": 5}), new(map[string]item), map[string]item{"k": item("\x11\x02k\x00\x05")})
		for _, pair := range [][2]any{{1, uint(0)}, {uint(1), 0}, {1, 0.0}, {"a", []byte{}}, {[]byte{1}, ""}, {Point{}, 0}, {Point{}, map[int]int{}}, {Point{}, time.Time{}}} {
			if kspack.Unmarshal(marshal(t, pair[0]), newOf(pair[1])) == nil {
				t.Errorf("a %T was decoded into a %T", pair[0], pair[1])
			}
		}
	})
}

func TestMalformedItems(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for text, want := range map[string]string{
			"d00000": "string does not end", "d0000161": "string does not end", "580000": "unknown type code 0x58", "1102610101": "key does not end",
			"200003000000000000": "no room for its count", "20000700000000000000" + "610000": "more items than its count",
			"20000e00000001000000" + "20000700000001000000" + "610000": "past the end of its container",
		} {
			data, _ := hex.DecodeString(text)
			for _, target := range []any{new(any), new([][]*int), new(string)} {
				if err := kspack.Unmarshal(data, target); !strings.Contains(fmt.Sprint(err), want) {
					t.Errorf("%s into %T: got %v, want %q", text, target, err, want)
				}
			}
		}
	})
}

func TestAnEmbeddedTimeIsNotLostButPrivateStateIsLeftOut(t *testing.T) {
	type (
		Stamp   time.Time
		Private struct{ state int }
	)
	testkit.Engines(t, func(t *testing.T) {
		if _, err := kspack.Marshal(struct{ Stamp }{}); err == nil || !strings.Contains(err.Error(), "Stamp: it has only unexported fields") {
			t.Errorf("got the error %v", err)
		}
		want, _ := kspack.Marshal(struct{ A int }{})
		got, err := kspack.Marshal(&struct {
			sync.Mutex
			Private
			Stamp `json:"-"`
			A     int
		}{state: 1})
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %x (%v), want %x", got, err, want)
		}
	})
}
