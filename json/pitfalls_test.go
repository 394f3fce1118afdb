package json_test

import (
	std "encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// These are faults that users met in other libraries, under short case names.

func decoding(fresh target, texts ...string) func(*testing.T) {
	return func(t *testing.T) { checkUnmarshal(t, fresh, texts...) }
}

func decodingPlaced[T any](texts ...string) func(*testing.T) {
	return func(t *testing.T) { checkUnmarshalPlaced[T](t, texts...) }
}

func encodingEach(values ...any) func(*testing.T) {
	return func(t *testing.T) {
		for _, v := range values {
			checkMarshal(t, v)
		}
	}
}

func reading(texts ...string) func(*testing.T) {
	return func(t *testing.T) {
		for _, text := range texts {
			checkEveryReader(t, text)
		}
	}
}

func all(checks ...func(*testing.T)) func(*testing.T) {
	return func(t *testing.T) {
		for _, check := range checks {
			check(t)
		}
	}
}

type (
	pair  struct{ A, B int }
	Inner struct {
		N uint8 `json:"n"`
	}
	Outer struct{ In []Inner }
)

func TestValidationPitfalls(t *testing.T) {
	cases{
		{"J1 bad escape in a skipped string", reading(`"\q"`, `"`+nested("a", `\q`, "b", 70)+`"`)},
		{"J2 method sees only valid text", decodingPlaced[random.PointerJSON](`[-]`, `"\u12"`, `[1,]`, `1}`)},
		{"J3 control byte", all(reading("\"a\tb\"", "\"\x01\""), decodingPlaced[string]("\"a\tb\"", "\"\x01\""))},
		{"J4 text after the value", reading(`{}7`, "{}\x00", `{}]`, `01`, ``, ` `)},
		{"J5 depth", func(t *testing.T) {
			for _, depth := range []int{10_000, 10_001} {
				arrays, objects := nested("[", "", "]", depth), nested(`{"next":`, "null", "}", depth)
				checkEveryReader(t, arrays)
				checkEveryReader(t, objects)
				checkUnmarshal(t, zero[random.NestedSlice](), arrays)
				checkUnmarshal(t, zero[random.NestedMap](), objects)
				checkUnmarshal(t, zero[random.List](), objects, nested(`{"next":`, `{"other":[[]]}`, "}", depth-3))
				checkUnmarshal(t, zero[random.Tree](), nested(`{"Kids":[`, `{"M":{"a":`+nested("[", "", "]", depth-9002)+`}}`, "]}", 4500))
				checkUnmarshal(t, zero[[]random.PointerJSON](), arrays)
			}
		}},
	}.run(t)
}

func TestErrorPitfalls(t *testing.T) {
	cases{
		{"J6 syntax error leaves the target", decoding(holding(func() pair { return pair{1, 2} }), `{"A":9,"B":`, `{"A":9,"B":8}x`, `{"A":"x","B":]`)},
		{"J7 type error goes on", decodingPlaced[struct {
			A string
			B int
			C string
		}](`{"A":"x","B":"no","C":"z"}`, `{"A":[1],"B":{"B":1},"C":"z"}`)},
		{"J8 type errors in a map", decodingPlaced[map[string][]struct{ N int }](`{"k":[{"N":"a"},{"N":2},{"N":"c"}],"l":[]}`)},
		{"J9 standard error types", all(decodingPlaced[Outer](`{"In":[{"n":1.0}]}`), reading(`{"a": trux}`))},
		{"bad targets", func(t *testing.T) {
			for _, v := range []any{nil, 1, pair{}, (*pair)(nil), map[string]int{}, random.JSONMap(nil)} {
				checkUnmarshal(t, func() random.Destination { return random.Destination{Pointer: v} }, `{}`, `{`)
			}
		}},
	}.run(t)
}

func TestScalarPitfalls(t *testing.T) {
	cases{
		{"J10 overflow", all(decodingPlaced[int64](`9223372036854775808`), decodingPlaced[uint64](`22000000000000000000`), decodingPlaced[uint](`-0`))},
		{"J11 negative zero", all(decodingPlaced[float64](`-0`), decodingPlaced[any](`-0`), encodingEach(math.Copysign(0, -1), struct {
			E float64 `json:",omitempty"`
			Z float64 `json:",omitzero"`
		}{math.Copysign(0, -1), math.Copysign(0, -1)}))},
		{"J12 float notation", encodingEach([]any{float32(0.1), 1e-7, 1e21, 1e20, float32(1e21), float32(1e-6)})},
		{"J13 quoted leading zeros", func(t *testing.T) {
			checkQuoted[float64](t, "007", "-007.5", "0x1p4", "-Inf")
			checkQuoted[int](t, "007", "-007")
		}},
		{"J14 malformed UTF-8", decodingPlaced[string]("\"a\xffb\"")},
	}.run(t)
}

func TestReusePitfalls(t *testing.T) {
	cases{
		{"J15 map element starts from zero", all(
			decoding(holding(func() map[string]pair { return map[string]pair{"k": {A: 1}, "l": {A: 3}} }), `{"k":{"B":2}}`),
			decoding(holding(func() map[string]*pair { return map[string]*pair{"k": {A: 1}} }), `{"k":{"B":2}}`, `{"k":{"A":2},"k":{"B":2}}`))},
		{"J16 spare capacity is merged into", all(
			decoding(holding(func() []pair { return []pair{{1, 1}, {2, 2}}[:0] }), `[{"A":5},{"A":6}]`, `[{"A":5},{},{"A":7}]`, `[]`, `null`),
			decoding(zero[struct{ L []pair }](), `{"L":[{"A":1},{"A":2}],"L":[{}],"L":[{"B":3},{"B":4},{"B":5}]}`))},
		{"J17 array lengths", decoding(holding(func() [3]int { return [3]int{1, 2, 3} }), `[9]`, `[6,7,8,9]`, `[]`, `null`, `[6,7,8,"x",[]]`)},
		{"J18 interface holding a pointer", all(
			decoding(holding(func() random.Shape { return &random.Square{A: 1} }), `{"B":"k"}`, `null`, `1`),
			decoding(holding(func() random.Shape { return random.Circle{A: 1} }), `{"A":2}`, `null`),
			decoding(holding(func() any { return new(new(5)) }), `6`, `null`, `"x"`))},
		{"J19 null into RawMessage", decodingPlaced[json.RawMessage](`null`, ` [ 1 ] `)},
		// On encoding/json/v2 the standard package overflows its stack here, so it is no oracle.
		{"interface holding its own address", func(t *testing.T) {
			intoItself := func(data []byte, v any) error {
				*v.(*any) = v
				return json.Unmarshal(data, v)
			}
			expectDecoded[any](t, intoItself, `{"a":1}`, map[string]any{"a": 1.0})
			expectDecoded[any](t, intoItself, `null`, nil)
		}},
		{"two fields share memory", decoding(holding(func() *struct{ P, Q *pair } {
			shared := &pair{1, 2}
			return &struct{ P, Q *pair }{shared, shared}
		}), `{"P":{"A":3},"Q":{"B":4}}`, `{"P":{"A":3},"Q":{"A":4},"P":x}`, `{"P":{"A":3},"P":null,"P":{"B":5}}`)},
	}.run(t)
}

func TestShapePitfalls(t *testing.T) {
	type (
		Base struct{ Kind string }
		Mid  struct {
			Base
			P *Base `json:",omitempty"`
			L []int `json:",omitempty"`
		}
		Top      struct{ Mid }
		channels struct {
			A int
			C chan int
			P *chan int
		}
	)
	inner := map[string]any{"b": map[string]any{"d": 1, "c": map[string]any{}}, "a": nil}
	cases{
		{"J20 embedded omitempty", encodingEach(Top{}, &Top{}, []Top{{}, {}})},
		{"J21 maps in a tree", encodingEach(random.Tree{M: inner, Kids: []random.Tree{{M: inner}, {Kids: []random.Tree{{M: inner}}}}})},
		{"J22 key order", encodingEach(map[int]int{10: 0, 9: 0, -1: 0, 100: 0, 2: 0},
			map[string]int{"<": 0, "B": 0, "a": 0, "a b": 0, "a!": 0, `a"`: 0, "a#": 0, "a\x00": 0, "": 0, "é": 0, "\uffff": 0, "😀": 0})},
		{"J23 unsupported fields", all(decoding(zero[channels](), `{"A":1,"C":null,"P":null}`, `{"C":1,"P":[],"A":1}`),
			encodingEach(channels{}, struct{ P *chan int }{}, []chan int{}, map[string]func(){}, map[bool]int(nil)))},
		{"J24 error and Duration", encodingEach(struct {
			E error
			D time.Duration
			_ int
		}{E: errors.New("x"), D: time.Second})},
		{"nil", encodingEach(nil, (*int)(nil), (*random.ValueJSON)(nil), []any{(*random.PointerText)(nil)}, []json.Marshaler{nil, (*pointerOnly)(nil)})},
	}.run(t)
}

// pointerOnly has a method that accepts a nil receiver.
type pointerOnly struct{}

func (p *pointerOnly) MarshalJSON() ([]byte, error) { return fmt.Append(nil, p == nil), nil }

type textAppender struct{}

func (textAppender) MarshalText() ([]byte, error)        { return []byte("marshalled"), nil }
func (textAppender) AppendText(b []byte) ([]byte, error) { return append(b, "<appended>"...), nil }

type onlyAppender int

func (onlyAppender) AppendText(b []byte) ([]byte, error) { return append(b, "appended"...), nil }

// selfDecoder tries to shed its method by converting to a named pointer type.
type selfDecoder struct {
	A     int
	calls int
	again decodeFunc
}

func (s *selfDecoder) UnmarshalJSON(data []byte) error {
	if s.calls++; s.calls == 5 {
		return random.ErrRefused
	}
	type plain *selfDecoder
	return s.again(data, plain(s))
}

func withSelfDecoder(decode decodeFunc) decodeFunc {
	return func(data []byte, v any) error {
		v.(*selfDecoder).again = decode
		return decode(data, v)
	}
}

// taggedField is a struct{A int; F T `json:tag`}, for tags that vet refuses.
func taggedField[T any](tag string, texts ...string) func(*testing.T) {
	typ := reflect.StructOf([]reflect.StructField{
		{Name: "N", Type: reflect.TypeFor[int]()},
		{Name: "F", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(fmt.Sprintf("json:%q", tag))},
	})
	return func(t *testing.T) {
		checkUnmarshal(t, zeroOf(typ), texts...)
		checkEncoding(t, random.New(1), typ, roundsPerType)
	}
}

func linkedList(length int) *random.List {
	var head *random.List
	for range length {
		head = &random.List{Next: head}
	}
	return head
}

// TestVersionPitfalls has the cases in which the two dialects disagree.
func TestVersionPitfalls(t *testing.T) {
	const members = `{"N":1,"A":2,"F":{"B":3},"x":[4]}`
	cases{
		{"V2 AppendText", encodingEach(placed(textAppender{}), placed(onlyAppender(1)), map[textAppender]int{{}: 1}, map[onlyAppender]int{1: 1})},
		{"V3 embed", all(taggedField[pair](",embed", members), taggedField[*pair](",embed", members), taggedField[map[string]any](",embed", members),
			taggedField[pair](",inline", members), taggedField[map[string]any](",unknown", members))},
		{"V4 case", all(taggedField[int]("a,case:strict", `{"A":1}`, `{"a":1}`), taggedField[int]("a_b,case:ignore", `{"A_B":1}`, `{"ab":1}`))},
		{"V5 format", taggedField[time.Time](",format:unix", `{"N":1,"F":1}`, `{"F":"2024-01-01T00:00:00Z"}`, `{}`, `null`)},
		{"V6 tag name", taggedField[int]("a€", `{"a€":1}`, `{"F":1}`)},
		{"V7 float keys", all(encodingEach(map[float64]int{1.5: 1, 1e21: 2}, map[float32]int{}), decodingPlaced[map[float64]int](`{"1.5":1}`, `{"x":1}`, `{}`))},
		{"V8 pointer keys", all(decodingPlaced[map[*random.TextKey]int](`{"a":1}`), encodingEach(map[*random.TextKey]int{{N: 1}: 1, nil: 2}))},
		{"V9 malformed UTF-8", encodingEach("a\xffb", map[string]int{"\xff": 1}, quoted[string]{V: "\xff"}, random.TextSlice("\xff"), json.RawMessage("\"\xff\""))},
		{"V10 method fails", all(decodingPlaced[random.PointerJSON](`"poison"`), decodingPlaced[random.PointerText](`"poison"`),
			decodingPlaced[map[random.TextKey]int](`{"a":1,"poison":2,"b":3}`))},
		{"V11 named pointer", func(t *testing.T) {
			compareDecodes(t, `{"A":1}`, zero[selfDecoder](), withSelfDecoder(json.Unmarshal), withSelfDecoder(std.Unmarshal))
		}},
		{"V12 deep list", encodingEach(linkedList(10_000), linkedList(10_001))},
		{"V13 error path", checkErrorPaths},
		{"V14 bad base64", decodingPlaced[[]byte](`"!"`, `"YQ"`, `"YQ==YQ=="`)},
		{"V15 overflow into any", all(decodingPlaced[any](`1e400`, `[1e400,1]`, `{"a":-1e400}`), decoding(holding(func() any { return "old" }), `1e400`))},
		{"V16 quoted lone surrogate", func(t *testing.T) { checkQuoted[string](t, `"\ud83d"`, `"\ud83d\ude00"`, `"a`, `"a" `) }},
		{"V17 RawMessage", func(t *testing.T) {
			if got, want := fmt.Sprintf("%T %[1]v", json.RawMessage("[1]")), fmt.Sprintf("%T %[1]v", std.RawMessage("[1]")); got != want {
				t.Errorf("printed as %s, want %s", got, want)
			}
		}},
		{"V18 reworded errors", reading(`"\x"`, "\"\x00\"", strings.Repeat("[", 10_001))},
	}.run(t)
}

func checkErrorPaths(t *testing.T) {
	path := func(decode decodeFunc, text string, fresh target) string {
		e, ok := errors.AsType[*json.UnmarshalTypeError](decode([]byte(text), fresh().Pointer))
		if !ok {
			t.Fatalf("no type error for %s", text)
		}
		return fmt.Sprintf("Struct=%q Field=%q", e.Struct, e.Field)
	}
	for text, fresh := range map[string]target{
		`{"In":[{"n":1.0}]}`:        zero[Outer](),
		`{"In":[{},{},{"n":true}]}`: zero[Outer](),
		`{"k":{"In":[{"n":256}]}}`:  zero[map[string]Outer](),
		`[{"In":1}]`:                zero[[]Outer](),
		`{"A":"x"}`:                 zero[random.Left](),
	} {
		if got, want := path(json.Unmarshal, text, fresh), path(std.Unmarshal, text, fresh); got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

func TestCyclicValues(t *testing.T) {
	list := &random.List{}
	list.Next = &random.List{Next: list}
	object := map[string]any{}
	object["self"] = object
	array := []any{nil}
	array[0] = array
	slice := random.NestedSlice{nil}
	slice[0] = slice
	typedMap := random.NestedMap{}
	typedMap["self"] = typedMap
	ping := &random.Ping{}
	ping.Pongs = map[string]*random.Pong{"p": {Pings: [2]*random.Ping{nil, ping}}}
	shared := linkedList(1500) // reached twice, which is no cycle

	testkit.Engines(t, encodingEach(list, *list, object, array, slice, typedMap, ping, []*random.List{shared, shared}))
}
