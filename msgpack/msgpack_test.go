package msgpack_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/msgpack"
)

func unhex(text string) []byte {
	data, err := hex.DecodeString(strings.NewReplacer("-", "", " ", "").Replace(text))
	if err != nil {
		panic(err)
	}
	return data
}

func marshal(t *testing.T, c msgpack.Config, v any) []byte {
	t.Helper()
	c.SortedMaps = true
	data, err := c.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func newOf(v any) reflect.Value { return reflect.New(reflect.TypeOf(v)) }

// requireDecoded decodes data alone, and as the element of an array, where generated code meets it.
func requireDecoded(t *testing.T, c msgpack.Config, data []byte, want any) {
	t.Helper()
	alone, within := newOf(want), reflect.New(reflect.SliceOf(reflect.TypeOf(want)))
	if reflect.TypeOf(want).Kind() == reflect.Uint8 {
		within = reflect.New(reflect.ArrayOf(1, reflect.TypeOf(want)))
	}
	if err := errors.Join(c.Unmarshal(data, alone.Interface()), c.Unmarshal(append([]byte{0x91}, data...), within.Interface())); err != nil {
		t.Fatalf("%x into %T: %v", data, want, err)
	}
	for _, got := range []reflect.Value{alone.Elem(), within.Elem().Index(0)} {
		if diff := testkit.Diff(got.Interface(), want); diff != "" {
			t.Errorf("%x into %T: %s", data, want, diff)
		}
	}
}

// withIntegers gives the numbers of a JSON value the types that they have in an any.
func withIntegers(v any) any {
	switch v := v.(type) {
	case float64:
		if v == math.Trunc(v) {
			return int64(v)
		}
	case []any:
		for i := range v {
			v[i] = withIntegers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withIntegers(v[key])
		}
	}
	return v
}

func suiteValue(c map[string]any) any {
	if text, ok := c["bignum"].(string); ok {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
		n, _ := strconv.ParseUint(text, 10, 64)
		return n
	}
	for kind, v := range c {
		switch pair, _ := v.([]any); kind {
		case "msgpack":
		case "nil":
			return (*int)(nil)
		case "binary":
			return unhex(v.(string))
		case "timestamp":
			return time.Unix(int64(pair[0].(float64)), int64(pair[1].(float64))).UTC()
		case "ext":
			return msgpack.RawExtension{Code: int8(pair[0].(float64)), Data: unhex(pair[1].(string))}
		default:
			return withIntegers(v)
		}
	}
	return nil
}

func TestPublicSuite(t *testing.T) {
	var groups map[string][]map[string]any
	if err := json.Unmarshal(testkit.Files(t, "msgpack/*.json")[0].Data, &groups); err != nil {
		t.Fatal(err)
	}
	testkit.Engines(t, func(t *testing.T) {
		encodings := 0
		for _, group := range groups {
			for _, c := range group {
				want := suiteValue(c)
				within := reflect.Append(reflect.Zero(reflect.SliceOf(reflect.TypeOf(want))), reflect.ValueOf(want))
				written, listed := marshal(t, msgpack.Config{}, within.Interface())[1:], false
				for _, text := range c["msgpack"].([]any) {
					data := unhex(text.(string))
					requireDecoded(t, msgpack.Config{}, data, want)
					if len(data) < len(written) && data[0] != 0xCA { // a float keeps its type
						t.Errorf("%v: wrote %x, but %x is shorter", want, written, data)
					}
					listed = listed || bytes.Equal(data, written)
					encodings++
				}
				if !listed {
					t.Errorf("%v: wrote %x", want, written)
				}
			}
		}
		if encodings != 233 {
			t.Errorf("read %d encodings", encodings)
		}
	})
}

func TestB4TypesInAny(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for text, want := range map[string]any{
			"01": int64(1), "cc01": int64(1), "cd0001": int64(1), "cf0000000000000001": int64(1), "d0ff": int64(-1), "d2ffffffff": int64(-1),
			"cf8000000000000000": uint64(1 << 63), "ca3f000000": float32(0.5), "c40101": []byte{1},
			"82 a161 01 02 03": map[any]any{"a": int64(1), int64(2): int64(3)}, "d40701": msgpack.RawExtension{Code: 7, Data: []byte{1}},
			"c70c05 0000000000000002 00000003":                            time.Unix(2, 3).UTC(),
			hex.EncodeToString(marshal(t, msgpack.Config{}, time.Time{})): time.Time{},
		} {
			requireDecoded(t, msgpack.Config{}, unhex("91"+text), []any{want})
		}
	})
}

func TestConversions(t *testing.T) {
	type renamed struct {
		New int `msgpack:"new,alias:old"`
	}
	testkit.Engines(t, func(t *testing.T) {
		for text, want := range map[string]any{
			"d30000000000000005": uint8(5), "cc7f": int8(127), "ff": -1.0, "ca40000000": 2, "c40161": "a", "a161": []byte("a"), "c0": 0,
			"c40101": [2]byte{1}, "9101": [2]int{1}, "81a36f6c6407": renamed{7}, "9107": renamed{7}, "81d9036e657707": renamed{7},
			"a33a3a31": netip.MustParseAddr("::1"), "d60d00000001": time.Unix(1, 0).UTC(), "920102": msgpack.RawMessage{0x92, 1, 2},
		} {
			requireDecoded(t, msgpack.Config{}, unhex(text), want)
		}
		for text, target := range map[string]any{
			"cc80": int8(0), "ff": uint(0), "d0ff": uint64(0), "cf8000000000000000": int64(0), "cd0100": [1]uint16{}, "ca3fc00000": 0, "cb7ff8000000000000": 0,
			"01": "", "c3": 0, "c403010203": [2]byte{}, "920102": [1]int{}, "920101": renamed{}, "810101": renamed{}, "819001": map[any]int{},
			"d7ffffffffff00000000": time.Time{}, "d40701": time.Time{}, "c1": 0,
		} {
			within := reflect.New(reflect.SliceOf(reflect.TypeOf(target))).Interface()
			if fault, ok := errors.AsType[*msgpack.DecodeError](msgpack.Unmarshal(unhex("91"+text), within)); !ok || !strings.HasPrefix(fault.Field, "[0]") {
				t.Errorf("%s into %T: %v", text, target, fault)
			}
		}
	})
}

type foreign struct{ N int }

func (foreign) EncodeMsgpack(any) error  { return nil }
func (*foreign) DecodeMsgpack(any) error { return nil }

func TestRefusals(t *testing.T) {
	type interned struct {
		S string `msgpack:",intern"`
	}
	testkit.Engines(t, func(t *testing.T) {
		for want, v := range map[string]any{
			"foreign: its EncodeMsgpack": []foreign{{}}, "option intern": interned{}, "chan int": make(chan int),
			"did not return one value": []msgpack.RawMessage{{1, 2}},
		} {
			if _, err := msgpack.Marshal(v); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		if err := msgpack.Unmarshal(unhex("9180"), new([]foreign)); !strings.Contains(fmt.Sprint(err), "foreign: its DecodeMsgpack") {
			t.Error(err)
		}
	})
}

func TestOmitEmptyKeepsWhatOnlyMethodsSee(t *testing.T) {
	type host struct {
		Addr netip.Addr `msgpack:",omitempty"`
	}
	testkit.Engines(t, func(t *testing.T) {
		want := host{netip.MustParseAddr("10.0.0.1")}
		requireDecoded(t, msgpack.Config{}, marshal(t, msgpack.Config{}, want), want)
		if got := marshal(t, msgpack.Config{}, host{}); !bytes.Equal(got, []byte{0x80}) {
			t.Errorf("got %x", got)
		}
	})
}

func TestExtensions(t *testing.T) {
	type word string
	type holder struct {
		Word    word
		Pointer *word
		Any     any
		Keys    map[word]int
	}
	failure := errors.New("failure")
	extend := func(code int8) msgpack.Extension {
		return msgpack.Extend(code, func(w word) ([]byte, error) { return []byte(w), nil }, func(data []byte) (word, error) {
			if len(data) == 0 {
				return "", failure
			}
			return word(data), nil
		})
	}
	for _, list := range [][]msgpack.Extension{{extend(-1)}, {extend(1), extend(2)}, {extend(1), msgpack.Extend[int](1, nil, nil)}, {{}}} {
		if _, err := msgpack.NewExtensions(list...); err == nil {
			t.Errorf("%v was accepted", list)
		}
	}
	testkit.Engines(t, func(t *testing.T) {
		for _, code := range []int8{1, 5} { // the same code serves both sets
			set, err := msgpack.NewExtensions(extend(code))
			if err != nil {
				t.Fatal(err)
			}
			c, want := msgpack.Config{Extensions: set}, holder{"a", new(word("abc")), word("twelve bytes"), map[word]int{"k": 1}}
			requireDecoded(t, c, marshal(t, c, want), want)
			if got := marshal(t, c, []word{"a"}); !bytes.Equal(got, []byte{0x91, 0xD4, byte(code), 'a'}) {
				t.Errorf("got %x", got)
			} else if err := c.Unmarshal(marshal(t, c, word("")), new(any)); !errors.Is(err, failure) {
				t.Error(err)
			} else if c.Unmarshal(unhex("d40901"), new(word)) == nil {
				t.Error("another code was accepted")
			}
		}
	})
}

type pieces struct {
	bytes.Buffer
	largest, failAfter int
}

var errFull = errors.New("full")

func (p *pieces) Write(b []byte) (int, error) {
	if p.largest = max(p.largest, len(b)); p.Len() > p.failAfter {
		return 0, errFull
	}
	return p.Buffer.Write(b)
}

func TestEncoderWritesInBoundedPieces(t *testing.T) {
	large := []any{strings.Repeat("x", 1<<20), make([]float64, 1<<17), slices.Repeat([]map[string]string{{"key": "value"}}, 1<<15)}
	testkit.Engines(t, func(t *testing.T) {
		w := &pieces{failAfter: math.MaxInt}
		if err := msgpack.NewEncoder(w).Encode(large); err != nil || w.largest > 128<<10 || !bytes.Equal(w.Bytes(), marshal(t, msgpack.Config{}, large)) {
			t.Errorf("error %v, and a piece of %d bytes", err, w.largest)
		}
		enc := msgpack.NewEncoder(&pieces{failAfter: 1 << 20})
		if refused, first, second := enc.Encode(1i), enc.Encode(large), enc.Encode(1); refused == nil || !errors.Is(first, errFull) || !errors.Is(second, errFull) {
			t.Error(refused, first, second)
		}
	})
}

func TestConfigIsACodecThatCostsNothing(t *testing.T) {
	var codec mach.Codec = msgpack.Config{SortedMaps: true}
	if codec.Name() != "msgpack" || codec.ContentType() != "application/vnd.msgpack" {
		t.Error(codec.Name(), codec.ContentType())
	}
	testkit.NeedGenerated(t)
	point, buffer := &struct{ X, Y int }{1, 2}, make([]byte, 0, 64)
	if _, objects := testkit.Allocated(func() {
		data, err := codec.Append(buffer, point)
		if err := errors.Join(err, codec.Unmarshal(data, point)); err != nil {
			t.Fatal(err)
		}
	}); objects > 0 {
		t.Errorf("%d allocations", objects)
	}
}

func TestNilEmbeddedPointerStaysNil(t *testing.T) {
	type inner struct{ A int }
	type outer struct{ *inner }
	testkit.Engines(t, func(t *testing.T) {
		for text, c := range map[string]msgpack.Config{"81a141c0": {}, "91c0": {StructsAsArrays: true}} {
			if got := marshal(t, c, outer{}); !bytes.Equal(got, unhex(text)) {
				t.Errorf("got %x, want %s", got, text)
			}
			requireDecoded(t, c, unhex(text), outer{})
		}
	})
}

// optionalID has no bytes unless it is valid, and reads only a valid one.
type optionalID struct{ valid bool }

func (id optionalID) MarshalBinary() ([]byte, error) {
	if !id.valid {
		return nil, nil
	}
	return []byte{1}, nil
}

func (id *optionalID) UnmarshalBinary(data []byte) error {
	if id.valid = len(data) == 1; !id.valid {
		return errors.New("not an ID")
	}
	return nil
}

func TestNilFromAMethodIsWrittenAsNil(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		want := [2]optionalID{{false}, {true}}
		data, err := msgpack.Marshal(want)
		if err != nil || string(data) != "\x92\xc0\xc4\x01\x01" {
			t.Fatalf("got %x (%v)", data, err)
		}
		var got [2]optionalID
		if err := msgpack.Unmarshal(data, &got); err != nil || got != want {
			t.Errorf("got %v (%v)", got, err)
		}
	})
}

func TestAListOfPointersIsFilled(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for range 2 { // the first call with a type takes another way
			var number int
			var text string
			list := []any{&number, "old", &text}
			err := msgpack.Unmarshal([]byte("\x94\x07\xc3\xa1x\x09"), &list)
			if err != nil || number != 7 || text != "x" || !slices.Equal(list, []any{&number, true, &text, int64(9)}) {
				t.Errorf("got %d, %q and %v (%v)", number, text, list, err)
			}
		}
	})
}
