package json_test

import (
	std "encoding/json"
	"reflect"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// A new type costs far more than a new value, so each type gets several.
const roundsPerType = 6

// property runs check on n seeds under both engines.
func property(t *testing.T, n int, check func(t *testing.T, s *random.Source)) {
	testkit.Engines(t, func(t *testing.T) {
		testkit.Seeds(t, n, func(t *testing.T, seed uint64) { check(t, random.New(seed)) })
	})
}

// randomValue returns a value of type t or a pointer to one. Now and then it is
// large, or cannot be encoded.
func randomValue(s *random.Source, t reflect.Type) any {
	s.Faults, s.Large = s.OneIn(6), s.OneIn(15)
	v := s.Value(t)
	s.Faults, s.Large = false, false
	if s.OneIn(3) {
		return reflect.ValueOf(v).Elem().Interface()
	}
	return v
}

func randomTarget(s *random.Source, t reflect.Type) target {
	if s.OneIn(2) {
		return zeroOf(t)
	}
	return prefilled(t, s.Uint64(), s.OneIn(15))
}

func randomEncodeFunc(s *random.Source, c json.Config) encodeFunc {
	return random.Pick(s, c.Marshal, c.Marshal, viaMarshalString(c.MarshalString), viaAppend(c.Append, s.IntN(random.Pick(s, 1, 100, 5000))))
}

func checkEncoding(t *testing.T, s *random.Source, typ reflect.Type, rounds int) {
	t.Helper()
	checkMarshal(t, reflect.New(typ).Interface())
	for range rounds {
		encode := random.Pick(s, json.Marshal, randomEncodeFunc(s, json.Config{}))
		compareEncodes(t, randomValue(s, typ), encode, std.Marshal)
	}
}

func checkDecoding(t *testing.T, s *random.Source, typ reflect.Type, rounds int) {
	t.Helper()
	if text, err := std.Marshal(s.Value(typ)); err == nil {
		checkUnmarshal(t, zeroOf(typ), string(text))
	}
	for range rounds {
		text, fresh := textFor(s, typ), randomTarget(s, typ)
		decode := random.Pick(s, recycling(json.Unmarshal), recycling(json.Config{}.Unmarshal), viaUnmarshalString(json.UnmarshalString))
		compareDecodes(t, text, fresh, decode, std.Unmarshal)
		if s.OneIn(2) {
			compareDecodes(t, damage(s, text), fresh, decode, std.Unmarshal)
		}
	}
}

func TestEncodeRandomTypes(t *testing.T) {
	property(t, 1000, func(t *testing.T, s *random.Source) { checkEncoding(t, s, s.Type(), roundsPerType) })
}

func TestDecodeRandomTypes(t *testing.T) {
	property(t, 1000, func(t *testing.T, s *random.Source) { checkDecoding(t, s, s.Type(), roundsPerType) })
}

// TestCatalogue tries each building block alone, where a failure is easiest to
// read, and then with every tag option.
func TestCatalogue(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for i, typ := range random.Catalogue() {
			t.Run(typ.String(), func(t *testing.T) {
				s := random.New(uint64(i))
				for _, typ := range []reflect.Type{typ, withEveryTag(typ)} {
					checkEncoding(t, s, typ, testkit.Cases(15))
					checkDecoding(t, s, typ, testkit.Cases(15))
				}
			})
		}
	})
}

func withEveryTag(t reflect.Type) reflect.Type {
	var fields []reflect.StructField
	for _, option := range []string{"omitempty", "omitzero", "string"} {
		tag := reflect.StructTag(`json:",` + option + `"`)
		fields = append(fields,
			reflect.StructField{Name: "Value_" + option, Type: t, Tag: tag},
			reflect.StructField{Name: "Pointer_" + option, Type: reflect.PointerTo(t), Tag: tag})
	}
	return reflect.StructOf(fields)
}

// TestDecodeAgain decodes into what an earlier call left, whose slices, maps
// and pointers are the decoder's own work.
func TestDecodeAgain(t *testing.T) {
	property(t, 300, func(t *testing.T, s *random.Source) {
		typ := s.Type()
		first, second := textFor(s, typ), sometimesDamaged(s, textFor(s, typ))
		twice := func(decode decodeFunc) decodeFunc {
			return func(data []byte, v any) error {
				_ = decode([]byte(first), v) // what an error leaves behind is a fair start too
				return decode(data, v)
			}
		}
		t.Log("first", showInput(first))
		compareDecodes(t, second, zeroOf(typ), twice(recycling(json.Unmarshal)), twice(std.Unmarshal))
	})
}

func TestUntypedValues(t *testing.T) {
	property(t, 300, func(t *testing.T, s *random.Source) {
		typ := random.Pick(s, anyType, anyType, reflect.TypeFor[map[string]any](), reflect.TypeFor[[]any]())
		checkEncoding(t, s, typ, roundsPerType)
		checkDecoding(t, s, typ, roundsPerType)
	})
}

// everyKind is one type with most of what generated code handles itself.
type everyKind struct {
	Bool    bool
	Int     int16
	Uint    uint64  `json:"u"`
	Float   float64 `json:"f,omitempty"`
	Quoted  int     `json:",string"`
	String  string
	Bytes   []byte
	Number  json.Number
	Any     any
	Array   [2]float32
	Strings []string
	Map     map[string]int
	Keyed   map[int8]*string
	Raw     json.RawMessage
	Method  random.ValueJSON
	Kids    []everyKind
	Next    *everyKind
	*random.Base
}

var everyKindType = reflect.TypeFor[everyKind]()

const everyKindText = `{"Bool":true,"Int":-12,"u":12345678901234567890,"f":-1.5e+3,"Quoted":"7","String":"é\n\ud83d\ude00","Bytes":"YWI=",` +
	`"Number":1e2,"Any":{"a":[null,false,"x",0.5]},"Array":[1,2], "Strings" : [ "a", "" ],"Map":{"A":1},"Keyed":{"-1":"k"},` +
	`"other":[{"x":"\"\\"},-0,true],"Raw":[ 1 ],"Method":{},"Kids":[{"Int":1}],"Next":{"bool":null},"A":3}`

// TestEveryByteDamaged cuts a text at each byte, and replaces each byte.
func TestEveryByteDamaged(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for at := range len(everyKindText) {
			before, after := everyKindText[:at], everyKindText[at+1:]
			texts := []string{before, before + after}
			for _, piece := range []string{" ", ",", `"`, `\`, "0", "}", "]", "\x00", "\xff"} {
				texts = append(texts, before+piece+after)
			}
			checkUnmarshal(t, zero[everyKind](), texts...)
			checkUnmarshal(t, zero[any](), texts...)
			checkUnmarshal(t, prefilled(everyKindType, uint64(at), false), texts[:4]...)
			for _, text := range texts {
				checkTextFunctions(t, text)
			}
		}
	})
}

// TestAppendIntoEveryRoom makes the output outgrow dst at each of its bytes.
func TestAppendIntoEveryRoom(t *testing.T) {
	var v everyKind
	if err := std.Unmarshal([]byte(everyKindText), &v); err != nil {
		t.Fatal(err)
	}
	testkit.Engines(t, func(t *testing.T) {
		for room := range 1500 {
			compareEncodes(t, &v, viaAppend(json.Append, room), std.Marshal)
			compareEncodes(t, []any{&v, make(chan int)}, viaAppend(json.Append, room), std.Marshal)
		}
	})
}
