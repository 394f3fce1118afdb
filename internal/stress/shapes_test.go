package stress

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/json"
)

type three = prototest.Three

// holder is the root of every shape, with the bulk in the middle.
type holder[T any] struct {
	First int
	Bulk  T
	Last  int
}

func hold[T any](bulk T) any { return &holder[T]{1, bulk, 2} }

// shape is one way for a document to be large. Its functions take a rough size in bytes.
type shape struct {
	name    string
	value   func(size int) any
	message func(size int) *three // nil if Protobuf has no such shape
	// in, if set, says which formats have the shape.
	in func(format) bool
	// rewrite, if set, makes of the encoded value an input that no encoder writes.
	rewrite func(data []byte) []byte
	// target, if set, stands for the value's type in decoding.
	target any
}

// opaque is text that only its methods reach. They do no work of their own.
type opaque struct{ text []byte }

func (o opaque) MarshalText() ([]byte, error)   { return o.text, nil }
func (o opaque) MarshalBinary() ([]byte, error) { return o.text, nil }
func (*opaque) UnmarshalText([]byte) error      { return nil }
func (*opaque) UnmarshalBinary([]byte) error    { return nil }

type chain struct {
	Text string
	Next *chain
}

const (
	sentence = "forty-eight bytes of text that need no escaping "
	// keyStem and keyDigits make up the keys of a wide object.
	keyStem   = "member-"
	keyDigits = 9
)

func repeated(text string, size int) string { return strings.Repeat(text, size/len(text)) }
func plain(size int) string                 { return repeated("a", size) }
func escaped(size int) string               { return repeated(sentence+"é\n<\"世", size) }
func sentences(size int) []string           { return listOf(size/50, func(int) string { return sentence }) }
func integers(size int) []int64             { return listOf(size/10, func(i int) int64 { return int64(i) << 24 }) }
func floats(size int) []float64 {
	return listOf(size/10, func(i int) float64 { return float64(i) / 4 })
}

func wide[T any](size int, value T) map[string]T {
	m := make(map[string]T, size/70)
	for i := range size / 70 {
		m[fmt.Sprintf("%s%0*d", keyStem, keyDigits, i)] = value
	}
	return m
}

// oneKey gives every member of a wide object the same key.
func oneKey(data []byte) []byte {
	for rest, found := data, true; found; {
		if _, rest, found = bytes.Cut(rest, []byte(keyStem)); found {
			copy(rest[:keyDigits], "000000000")
		}
	}
	return data
}

// levels is the depth of a nested shape, which stays below the limit of every format.
func levels(size int) int { return max(1, min(size/350, 9500)) }

func nested[T any](size int, wrap func(text string, inner T) T) (outer T) {
	text := plain(size / levels(size))
	for range levels(size) {
		outer = wrap(text, outer)
	}
	return outer
}

type repeatedField[T any] struct {
	Member T `json:"member-000000000" msgpack:"member-000000000"`
}

var shapes = []shape{
	{name: "string", value: func(n int) any { return hold(plain(n)) }, message: func(n int) *three { return &three{OneString: plain(n)} }},
	{name: "escapes", value: func(n int) any { return hold(escaped(n)) }, message: func(n int) *three { return &three{OneString: escaped(n)} }},
	{name: "binary", value: func(n int) any { return hold([]byte(plain(n))) }, message: func(n int) *three { return &three{OneBytes: []byte(plain(n))} }},
	{name: "method", value: func(n int) any { return hold(opaque{[]byte(escaped(n))}) }},
	{
		name: "key", in: func(f format) bool { return f.Name() != "kspack" }, // its keys end at 254 bytes
		value:   func(n int) any { return hold(map[string]int{escaped(n): 1}) },
		message: func(n int) *three { return &three{Labels: map[string]string{escaped(n): ""}} },
	},
	{name: "integers", value: func(n int) any { return hold(integers(n)) }, message: func(n int) *three { return &three{ListInt64: integers(n)} }},
	{name: "floats", value: func(n int) any { return hold(floats(n)) }, message: func(n int) *three { return &three{ListDouble: floats(n)} }},
	{name: "strings", value: func(n int) any { return hold(sentences(n)) }, message: func(n int) *three { return &three{ListString: sentences(n)} }},
	{
		name:  "records",
		value: func(n int) any { return hold(listOf(n/80, func(int) *part { return &part{sentence, []int64{1, 2}} })) },
		message: func(n int) *three {
			return &three{ListUser: listOf(n/60, func(int) *prototest.User { return &prototest.User{Id: 1, Name: sentence} })}
		},
	},
	{name: "pointers", value: func(n int) any {
		return hold(listOf(n/16, func(int) *struct{ Count int } { return new(struct{ Count int }) }))
	}},
	{name: "map", value: func(n int) any { return hold(wide(n, sentence)) }, message: func(n int) *three { return &three{Labels: wide(n, sentence)} }},
	{name: "bulky", value: func(n int) any { return hold(wide(n/4, [128]int64{})) }},
	{
		name: "repeats", rewrite: oneKey,
		value:   func(n int) any { return hold(wide(n, sentence)) },
		message: func(n int) *three { return &three{Labels: wide(n, sentence)} },
	},
	{
		name: "fields", in: describesItself, rewrite: oneKey, target: new(holder[repeatedField[[]string]]),
		value: func(n int) any { return hold(wide(n, []string{sentence})) },
	},
	{
		name: "nesting",
		value: func(n int) any {
			return hold(nested(n, func(text string, inner *chain) *chain { return &chain{text, inner} }))
		},
		message: func(n int) *three {
			return nested(n, func(text string, inner *three) *three { return &three{OneString: text, OneThree: inner} })
		},
	},
	{name: "raw", in: isJSON, value: func(n int) any { return hold(json.RawMessage(`["` + plain(n) + `"]`)) }},
	{name: "digits", in: isJSON, value: func(n int) any { return hold(json.Number("0." + repeated("1", n))) }},
	{
		name: "spaces", in: isJSON, value: func(n int) any { return hold(repeated(" ", n)) },
		rewrite: func(data []byte) []byte {
			return bytes.Replace(bytes.Replace(data, []byte(`:"`), []byte(`:`), 1), []byte(`",`), []byte(`"",`), 1)
		},
	},
}

// document is a shape in one format and at one size.
type document struct {
	specimen
	target any
}

func (s shape) suits(f format) bool {
	return (s.in == nil || s.in(f)) && (!f.messages || s.message != nil)
}

func (s shape) document(t testing.TB, f format, size int) document {
	var v any
	if f.messages {
		v = s.message(size)
	} else {
		v = s.value(size)
	}
	d := document{specimen{f, v, f.encoded(t, v)}, v}
	if s.rewrite != nil {
		d.data = s.rewrite(d.data)
	}
	if s.target != nil {
		d.target = s.target
	}
	return d
}

// eachShape runs test for each shape in each format that has it.
func eachShape[T interface{ Run(string, func(T)) bool }](t T, test func(T, shape, format)) {
	for _, s := range shapes {
		for _, f := range formats {
			if s.suits(f) {
				t.Run(f.Name()+"/"+s.name, func(t T) { test(t, s, f) })
			}
		}
	}
}
