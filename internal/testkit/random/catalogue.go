package random

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"time"
)

// The types in this file are those that package reflect cannot make.

// Named types without methods.
type (
	NamedBool   bool
	NamedInt    int32
	NamedByte   uint8
	NamedFloat  float32
	NamedString string
	NamedBytes  []byte
	NamedAny    any
	NamedMap    map[string]any
	NamedList   []any
	NamedTime   time.Time
	IntPointer  *int
)

// Recursive types.
type (
	List struct {
		A    int
		Next *List `json:"next,omitempty"`
	}
	Tree struct {
		Name string
		M    map[string]any `json:",omitempty"`
		Kids []Tree
	}
	Ping struct {
		B     string
		Pongs map[string]*Pong
	}
	Pong struct {
		Pings [2]*Ping
		N     float64 `json:"n,string"`
	}
	NestedSlice  []NestedSlice
	NestedMap    map[string]NestedMap
	SelfEmbedder struct {
		*SelfEmbedder
		A int
	}
)

// Embedded types and the structs that embed them.
type (
	Base struct {
		A    int
		Name string `json:"name,omitempty"`
	}
	Rival struct {
		A    string
		B    []int
		Name bool `json:"Name"`
	}
	Left  struct{ Base }
	Right struct {
		Base
		B *int
	}
	hidden struct {
		A int
		B *string
	}
	hiddenInt int

	// Diamond reaches Base twice at one depth, which hides its fields.
	Diamond struct {
		Left
		*Right
	}
	// Conflict has an ambiguous A and a B that shadows a deeper one.
	Conflict struct {
		*Base
		Rival
		B float64
	}
	EmbedsHidden struct {
		hidden
		hiddenInt
		N int
	}
	// EmbedsHiddenPointer has fields that a decoder cannot reach through nil.
	EmbedsHiddenPointer struct {
		*hidden
		N int
	}
	EmbedsTagged struct {
		hidden `json:"inner"`
		*Base  `json:"base,omitempty"`
		Rival  `json:"-"`
	}
	EmbedsNonStructs struct {
		NamedInt
		*NamedString
		NamedMap
		Shape
	}
	// EmbedsTime and EmbedsPointerJSON inherit marshal methods.
	EmbedsTime struct {
		time.Time
		N int
	}
	EmbedsPointerJSON struct {
		PointerJSON
		N int
	}
	// EmbedsRivalMethods inherits none, because they conflict.
	EmbedsRivalMethods struct {
		ValueJSON
		PointerJSON
		N int
	}
)

var _ = EmbedsHidden{hiddenInt: 0} // only reflection touches the field

func typesOf(values ...any) []reflect.Type {
	types := make([]reflect.Type, len(values))
	for i, v := range values {
		types[i] = reflect.TypeOf(v)
	}
	return types
}

var (
	anyType  = reflect.TypeFor[any]()
	timeType = reflect.TypeFor[time.Time]()

	commonScalars = typesOf(false, 0, int64(0), 0.0, "", "")
	otherScalars  = typesOf(int8(0), int16(0), int32(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), uintptr(0), float32(0),
		NamedBool(false), NamedInt(0), NamedByte(0), NamedFloat(0), NamedString(""), time.Duration(0))
	standardTypes = append(typesOf(time.Time{}, time.Time{}, []byte{}, json.RawMessage{}, json.Number(""), []any{}, map[string]any{}), anyType, anyType)

	methodTypes = typesOf(ValueJSON{}, PointerJSON{}, ValueText{}, PointerText{}, BothMethods{}, OneWord{}, JSONInt(0), JSONMap{},
		TextSlice{}, TextByte(0), []TextByte{}, []PointerByte{}, TextString(""), TextKey{}, EvenIsZero{}, OddIsZero(0),
		EmbedsTime{}, EmbedsPointerJSON{}, EmbedsRivalMethods{}, struct{ PointerJSON }{}, struct{ ValueText }{})
	embeddable = typesOf(Base{}, Rival{}, Left{}, Right{}, Diamond{}, Conflict{}, List{}, EmbedsHidden{}, EmbedsHiddenPointer{})
	oddShapes  = typesOf(Tree{}, Ping{}, NestedSlice{}, NestedMap{}, SelfEmbedder{}, EmbedsTagged{}, EmbedsNonStructs{},
		NamedBytes{}, []NamedByte{}, [3]byte{}, NamedMap{}, NamedList{}, NamedTime{}, IntPointer(nil),
		struct{}{}, []struct{}{}, [0]int{}, [1]*int{}, struct{ P *int }{}, struct{ M map[string]int }{})
	interfaceTypes = []reflect.Type{
		reflect.TypeFor[NamedAny](), reflect.TypeFor[Shape](), reflect.TypeFor[Zeroer](),
		reflect.TypeFor[json.Marshaler](), reflect.TypeFor[json.Unmarshaler](), reflect.TypeFor[encoding.TextMarshaler](),
	}
	unsupportedTypes = typesOf(make(chan int), func() {}, complex128(0), map[bool]int{}, map[[1]int]int{}, map[float64]int{})
	declaredTypes    = slices.Concat(methodTypes, embeddable, oddShapes, interfaceTypes)

	keyTypes = typesOf("", "", "", "", "", "", NamedString(""), 0, int8(0), int64(0), uint16(0), uint64(0), uintptr(0), NamedInt(0),
		TextKey{}, TextString(""), TextByte(0), JSONInt(0))

	// decodedTypes are what decoders put into an empty interface.
	decodedTypes = typesOf(false, 0.0, 0.0, "", "", []any{}, map[string]any{})
	// dynamicTypes are the other contents of interfaces. The list is fixed so
	// that values do not keep asking for new code.
	dynamicTypes = append(typesOf(0, int64(0), uint8(0), float32(0), json.Number(""), json.RawMessage{}, time.Time{}, []byte{}, []string{},
		map[string]string{}, [1]*int{}, Base{}, Circle{}, ValueJSON{}, PointerJSON{}, ValueText{}, BothMethods{}, OneWord{}, JSONMap{}, EvenIsZero{},
		new(int), new(string), new(*int), new([]int), new(map[string]int), new(time.Time), &Base{}, &List{}, &Square{}, &Circle{},
		&PointerJSON{}, &PointerText{}, new(OddIsZero)), reflect.PointerTo(anyType))
)

// Catalogue returns every type that Type builds on.
func Catalogue() []reflect.Type {
	return slices.Compact(slices.Concat(commonScalars, otherScalars, standardTypes, declaredTypes, unsupportedTypes))
}
