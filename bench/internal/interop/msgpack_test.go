// Package interop checks that mach and other libraries read what each other writes.
package interop

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"net/netip"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	shamaton "github.com/shamaton/msgpack/v3"
	"github.com/tinylib/msgp/msgp"
	vmihailenco "github.com/vmihailenco/msgpack/v5"

	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/msgpack"
)

type (
	Base struct {
		ID   int
		Note string `msgpack:"note,omitempty"`
	}
	hidden struct{ H int }
	Level  int
	Own    struct{ N int8 }
	Even   int

	Tuple struct {
		_msgpack struct{} `msgpack:",as_array"` //nolint:unused // read through reflection
		Base
		Name string `msgpack:",omitempty"`
	}
	Sparse struct {
		_msgpack struct{} `msgpack:",omitempty"` //nolint:unused // read through reflection
		A        int
		B        *int
		C        any
		D        time.Time
		E        Even
		F        struct {
			G string `msgpack:",omitempty"`
		}
		H []int
		I map[string]int
		J *time.Time
	}
)

func (l Level) MarshalText() ([]byte, error) { return bytes.Repeat([]byte("!"), int(l)), nil }

func (l *Level) UnmarshalText(text []byte) error {
	*l = Level(len(text))
	return nil
}

func (o *Own) MarshalMsgpack() ([]byte, error) { return []byte{0x91, byte(o.N)}, nil }

func (o *Own) UnmarshalMsgpack(value []byte) error {
	o.N = int8(value[1])
	return nil
}

func (e Even) IsZero() bool { return e == 0 }

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func marshal(t *testing.T, c msgpack.Config, v any) []byte {
	t.Helper()
	c.SortedMaps = true
	data, err := c.Marshal(v)
	check(t, err)
	return data
}

// specimens returns pointers to values that show each of the struct rules.
func specimens() []any {
	when := time.Unix(1e9, 5).UTC()
	return []any{
		&struct {
			A int `msgpack:"a"`
			B int `json:"b,omitempty"`
			C int `msgpack:"-"`
			D int `msgpack:"d,alias:old"`
			E int `msgpack:"alias:older"`
			F int `msgpack:"'x,y', omitempty"`
		}{1, 0, 0, 4, 5, 6},
		&struct {
			Base
			hidden
		}{Base{1, ""}, hidden{2}},
		&struct{ *Base }{&Base{1, "n"}},
		&struct {
			Base `msgpack:"renamed"`
		}{Base{1, "n"}},
		&struct {
			Base `msgpack:",noinline"`
		}{Base{1, "n"}},
		&struct {
			ID string
			Base
		}{"outer", Base{1, "n"}},
		&struct {
			ID   string
			Base `msgpack:",inline"`
		}{"outer", Base{0, "n"}},
		&Tuple{ID: 7}, &Sparse{}, &Sparse{C: "", J: new(time.Time)},
		&Sparse{A: 1, B: new(0), C: "c", D: when, E: 2, H: []int{1}, I: map[string]int{"k": 1}, J: &when},
		&struct {
			L Level
			O Own
			P *Own
			A netip.Addr
			B *big.Int
			E error
			R [3]byte
		}{2, Own{5}, nil, netip.MustParseAddr("10.0.0.1"), big.NewInt(-12), errors.New("failed"), [3]byte{1, 2, 3}},
		&[]int64{0, 127, 128, 255, 256, 65535, 65536, 1<<32 - 1, 1 << 32, math.MaxInt64, -1, -32, -33, -128, -129, -32768, -32769, -1 << 31, -1<<31 - 1, math.MinInt64},
		&[]time.Time{{}, when, time.Unix(5, 0).UTC(), time.Unix(1<<32, 0).UTC(), time.Unix(1<<34, 1).UTC(), time.Unix(-1, 9).UTC()},
		&[]string{"", strings.Repeat("x", 31), strings.Repeat("x", 32), strings.Repeat("x", 256), strings.Repeat("x", 65536)},
		&[][]byte{nil, {}, make([]byte, 255), make([]byte, 256)},
		&[]map[int]bool{nil, {-300: true}}, &map[Level]float32{3: 0.5}, &map[[2]int8]uint64{{1, 2}: math.MaxUint64},
	}
}

func TestVmihailencoWritesTheSameBytesAndEachReadsTheOther(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for _, c := range []msgpack.Config{{}, {StructsAsArrays: true}, {JSONTags: true}} {
			theirs := func(v any, compact bool) []byte {
				var b bytes.Buffer
				enc := vmihailenco.NewEncoder(&b)
				enc.UseCompactInts(compact)
				enc.UseArrayEncodedStructs(c.StructsAsArrays)
				if c.JSONTags {
					enc.SetCustomStructTag("json")
				}
				check(t, enc.Encode(v))
				return b.Bytes()
			}
			for _, v := range specimens() {
				ours := marshal(t, c, v)
				if diff := testkit.DiffBytes(ours, theirs(v, true)); diff != "" {
					t.Fatalf("%+v, %T: %s", c, v, diff)
				}
				here, there := reflect.New(reflect.TypeOf(v).Elem()).Interface(), reflect.New(reflect.TypeOf(v).Elem()).Interface()
				dec := vmihailenco.NewDecoder(bytes.NewReader(ours))
				if c.JSONTags {
					dec.SetCustomStructTag("json")
				}
				check(t, c.Unmarshal(theirs(v, false), here), dec.Decode(there))
				if !bytes.Equal(theirs(here, true), ours) || !bytes.Equal(theirs(there, true), ours) {
					t.Errorf("%+v: %+v is read as %+v here and %+v there", c, v, here, there)
				}
			}
		}
	})
}

func TestTheBenchmarkCasesCrossOver(t *testing.T) {
	for _, c := range cases.Main("../../../../shared/testdata") {
		t.Run(c.Name, func(t *testing.T) {
			testkit.Corpus(t) // skips if the documents are absent
			s, err := c.Load()
			check(t, err)
			want := marshal(t, msgpack.Config{}, s.Value)
			generated, err := s.Value.(msgp.Marshaler).MarshalMsg(nil)
			reflected, reflectedErr := vmihailenco.Marshal(s.Value)
			check(t, err, reflectedErr)
			testkit.Engines(t, func(t *testing.T) {
				read := func(unmarshal func([]byte, any) error, data []byte) []byte {
					target, _ := s.Target()
					check(t, unmarshal(data, target))
					written, err := target.(msgp.Marshaler).MarshalMsg(nil) // which writes nil and empty alike
					check(t, err)
					var tree any
					check(t, msgpack.Unmarshal(written, &tree))
					return marshal(t, msgpack.Config{}, tree)
				}
				viaVmihailenco := read(vmihailenco.Unmarshal, reflected)
				for name, got := range map[string][]byte{
					"from msgp": read(msgpack.Unmarshal, generated), "from vmihailenco": read(msgpack.Unmarshal, reflected),
					"to vmihailenco": read(vmihailenco.Unmarshal, want), "to shamaton": read(shamaton.Unmarshal, want),
				} {
					if diff := testkit.DiffBytes(got, viaVmihailenco); diff != "" {
						t.Errorf("%s: %s", name, diff)
					}
				}
			})
		})
	}
}

const pythonEcho = `
import sys, msgpack
want = {"ints": [0, -1, 200, -200, 2**63, -2**63], "text": "h\u00e9", "bytes": b"\x00\xff", "float": 0.1, "none": None,
        "keys": {1: True}, "time": msgpack.Timestamp(10**9, 5), "ext": msgpack.ExtType(7, b"abc")}
got = msgpack.unpackb(sys.stdin.buffer.read(), strict_map_key=False)
assert got == want, got
sys.stdout.buffer.write(msgpack.packb(want))
`

func TestPython(t *testing.T) {
	if out, err := exec.Command("python3", "-c", "from msgpack import Timestamp").CombinedOutput(); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("Python's msgpack is not installed: %v\n%s", err, out)
		}
		t.Skip("Python's msgpack is not installed")
	}
	want := map[string]any{
		"ints": []any{int64(0), int64(-1), int64(200), int64(-200), uint64(1 << 63), int64(math.MinInt64)},
		"text": "hé", "bytes": []byte{0, 255}, "float": 0.1, "none": nil, "keys": map[any]any{int64(1): true},
		"time": time.Unix(1e9, 5).UTC(), "ext": msgpack.RawExtension{Code: 7, Data: []byte("abc")},
	}
	testkit.Engines(t, func(t *testing.T) {
		python := exec.Command("python3", "-c", pythonEcho)
		python.Stdin, python.Stderr = bytes.NewReader(marshal(t, msgpack.Config{}, want)), t.Output()
		written, err := python.Output()
		var got any
		check(t, err, msgpack.Unmarshal(written, &got))
		if diff := testkit.Diff(got, want); diff != "" {
			t.Error(diff)
		}
	})
}
