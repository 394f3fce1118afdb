package pack

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/testkit"
)

func TestEveryScalarIntoEveryOther(t *testing.T) {
	values := []any{
		nil, true, "", "text", string(make([]byte, 300)), []byte{}, []byte{1}, make([]byte, 300), time.Unix(5, 0), time.Unix(5, 6), time.Unix(-5, 6),
		int8(0), int8(-1), int8(-128), int16(128), int16(-129), int32(1 << 15), int32(1<<24 + 1), int64(-1 << 31), int64(1<<53 + 1), int64(math.MinInt64),
		uint8(255), uint16(256), uint32(1 << 31), uint64(1 << 32), uint64(1 << 63),
		float32(0), float32(-1.5), float32(math.MaxFloat32), float32(0x1p-126), float32(0x1p-127), float32(math.Inf(-1)),
		math.Copysign(0, -1), 3.0, 0.1, 1e-40, 1e-300, math.MaxFloat32, -1e300, math.Inf(1),
	}
	for _, f := range formats {
		o := &Options{Format: f}
		for _, v := range values {
			list, member := encode(t, []any{v, v}, o), encode(t, map[string]any{"V": v}, o)
			for _, like := range append(values[1:], new(any)) {
				target := reflect.TypeOf(like)
				if target.Kind() == reflect.Pointer {
					target = target.Elem()
				}
				record := reflect.StructOf([]reflect.StructField{{Name: "V", Type: target}})
				_, _ = decodeBothWays(t, list, func() any { return reflect.New(reflect.SliceOf(target)).Interface() }, o)
				_, _ = decodeBothWays(t, member, func() any {
					used := reflect.New(record)
					used.Elem().Field(0).Set(reflect.ValueOf(like))
					if target.Kind() == reflect.Interface {
						used.Elem().SetZero()
					}
					return used.Interface()
				}, o)
			}
		}
	}
}

type (
	byValue   struct{ N int }
	inTheWord struct{ P *int }
	namedMap  map[string]int
)

func (byValue) String() string   { return "" }
func (inTheWord) String() string { return "" }
func (namedMap) String() string  { return "" }

func TestInterfacesThatHoldOtherTypes(t *testing.T) {
	held := []fmt.Stringer{byValue{1}, &byValue{2}, (*byValue)(nil), inTheWord{new(3)}, inTheWord{}, namedMap{"k": 4}, namedMap(nil), time.Second, time.Unix(5, 0), nil}
	var values []any
	for _, v := range held {
		values = append(values, v, []any{v, uint8(6)}, map[string]fmt.Stringer{"key": v}, struct{ Field fmt.Stringer }{v})
	}
	everyWay(t, func(t *testing.T, o *Options) {
		for _, v := range append(values, held, values) {
			var want []byte
			testkit.Portably(func() { want = encode(t, v, o) })
			for range 3 { // the first call teaches the encoder the types
				requireSame(t, encode(t, v, o), want)
			}
		}
	})
}

func TestStructsInTheOtherForm(t *testing.T) {
	type outer struct {
		Inner byValue
		List  []byValue
	}
	want := outer{byValue{1}, []byValue{{2}, {3}}}
	asMaps, asArrays := &Options{Format: MessagePack}, &Options{Format: MessagePack, Flags: StructsAsArrays}
	mixed := []any{map[string]int{"N": 1}, []any{[]int{2}, byValue{3}}}
	testkit.Engines(t, func(t *testing.T) {
		for _, data := range [][]byte{encode(t, want, asMaps), encode(t, want, asArrays), encode(t, mixed, asMaps)} {
			requireSame(t, decode[outer](t, data, asMaps), want)
			requireSame(t, decode[outer](t, data, asArrays), want)
		}
	})
}

func TestWhatIsWrittenAtTheDepthLimitIsRead(t *testing.T) {
	everyWay(t, func(t *testing.T, o *Options) {
		for _, innermost := range []any{time.Unix(5, 0), time.Time{}, []int(nil), map[string]int{}, struct{}{}, 1} {
			v := innermost
			for range MaxDepth - 1 {
				v = []any{v}
			}
			decode[any](t, encode(t, v, o), o)
			if data, err := Append(nil, []any{v}, o); err == nil {
				decode[any](t, data, o)
			} else if !errors.Is(err, limit.ErrTooDeep) {
				t.Errorf("%T: got %.200v", innermost, err)
			}
		}
	})
}

func TestFieldsBehindEmbeddedPointers(t *testing.T) {
	type (
		Inner struct {
			N    int8
			Text string
			List []int
		}
		Middle struct {
			Flag bool
			*Inner
		}
		outer struct {
			*Middle
			Last float64
		}
	)
	everyWay(t, func(t *testing.T, o *Options) {
		for _, want := range []outer{{}, {&Middle{Flag: true}, 1}, {&Middle{true, &Inner{-1, "new", []int{2}}}, 3}} {
			data := encode(t, want, o)
			requireSame(t, decode[outer](t, data, o), want)
			for _, input := range [][]byte{data, encode(t, decode[any](t, data, o), o), data[:len(data)/2]} {
				_, _ = decodeBothWays(t, input, func() any { return new(outer) }, o)
				_, _ = decodeBothWays(t, input, func() any { return &outer{&Middle{Inner: &Inner{4, "old", []int{5}}}, 6} }, o)
			}
		}
	})
}

func TestTimesWithZonesAndOmission(t *testing.T) {
	type record struct {
		When  time.Time
		Maybe *time.Time `msgpack:",omitempty"`
		Held  any        `msgpack:",omitempty"`
	}
	for _, f := range formats {
		o := &Options{Format: f}
		for _, when := range []time.Time{{}, time.Unix(5, 0), time.Unix(-5, 999_999_999)} {
			for _, offset := range []int{0, 1, 3600, -5 * 3600} {
				zoned := when.In(time.FixedZone("", offset))
				for _, v := range []record{{When: zoned}, {zoned, &zoned, zoned}, {Held: &zoned}} {
					var want []byte
					testkit.Portably(func() { want = encode(t, v, o) })
					data := encode(t, v, o)
					requireSame(t, data, want)
					got, err := decodeBothWays(t, data, func() any { return new(record) }, o)
					if err != nil || !got.(*record).When.Equal(v.When) {
						t.Fatalf("%s: %v came back as %v, %v", f.name, v, got, err)
					}
					damage(t, data, func() any { return new(record) }, o)
				}
			}
		}
	}
}
