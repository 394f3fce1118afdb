package json_test

import (
	"bytes"
	"encoding"
	std "encoding/json"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// rawKey is a key whose text is its bytes.
type rawKey struct{ text string }

func (k rawKey) AppendText(b []byte) ([]byte, error) { return append(b, k.text...), nil }
func (k rawKey) MarshalText() ([]byte, error)        { return k.AppendText(nil) }

type (
	deepName  struct{ NAME int }
	foldedTie struct {
		deepName
		Name int
	}
)

// withoutHTMLEscapes encodes through an Encoder that is told not to escape HTML.
func withoutHTMLEscapes[E interface {
	SetEscapeHTML(bool)
	Encode(any) error
}](newEncoder func(io.Writer) E) encodeFunc {
	return func(v any) ([]byte, error) {
		var out bytes.Buffer
		e := newEncoder(&out)
		e.SetEscapeHTML(false)
		err := e.Encode(v)
		return out.Bytes(), err
	}
}

// TestOrdinaryTypesStayCompiled holds under either release: none of these is handed over.
func TestOrdinaryTypesStayCompiled(t *testing.T) {
	testkit.NeedGenerated(t)
	var v struct {
		Time    time.Time `json:"t€,omitzero"`
		Pointer *time.Time
		Number  json.Number
		Raw     json.RawMessage
		Quoted  int      `json:",string,omitempty"`
		Float   *float64 `json:",string"`
		Bytes   []byte
		Keys    map[json.Number]time.Duration
	}
	text := []byte(`{"t€":"2024-01-01T00:00:00Z","Pointer":"2024-01-01T00:00:00Z","Number":1,"Raw":[1],"Quoted":"2","Float":"0.5","Bytes":"YQ==","Keys":{"1":2}}`)
	if tally, err := jsondec.Tally(text, &v); err != nil || tally.Exits == 0 || tally.Declined > 0 {
		t.Errorf("decoding: %+v, error %v", tally, err)
	}
	if tally, err := jsonenc.Tally(&v); err != nil || tally.Exits == 0 || tally.Declined > 0 {
		t.Errorf("encoding: %+v, error %v", tally, err)
	}
}

// TestDialectCorners has further cases in which the two dialects disagree.
func TestDialectCorners(t *testing.T) {
	inLists := func(depth int, v any) any {
		for range depth {
			v = []any{v}
		}
		return v
	}
	cases{
		{"odd tags", func(t *testing.T) {
			for _, tag := range []string{`a"b`, `a\b`, `'a'`, `1'`, "a\tb", "a\xff", "-,", "a,omitempty ", "a, omitempty", "a,string=1",
				"a,,string", "a,omitEmpty", "a,format=x", "a,case", "a,embed", "<a>"} {
				taggedField[int](tag, `{"a":1}`, `{"a":"1"}`, `{"F":1,"-":2,"<A>":3}`, `{"a\tb":1}`, "{\"a\tb\":1}", "{\"a\xff\":1}")(t)
			}
		}},
		{"tie of folded names", decodingPlaced[foldedTie](`{"name":1}`, `{"NAME":1,"Name":2,"nAME":3}`)},
		{"quoted null", func(t *testing.T) {
			checkQuoted[[]byte](t, "null")
			checkQuoted[any](t, "null")
			checkQuoted[json.RawMessage](t, "null")
			checkQuoted[time.Time](t, "null")
			checkQuoted[*int](t, "null", "1")
			checkQuoted[random.IntPointer](t, "null", "+1", "x")
		}},
		{"odd keys", all(decodingPlaced[map[int]int](`{"null":1,"x":"y","+2":3}`), decodingPlaced[map[any]int](`{"a":1}`),
			decodingPlaced[map[bool]int](`{}`, `{"true":1}`), decodingPlaced[map[float64]json.Number](`{"":1}`, `{"1":true}`),
			decodingPlaced[map[time.Time]int](`{"2024-01-01T00:00:00\u005a":1,"x":2}`),
			encodingEach(map[any]int{"a": 1, 2: 2}, map[bool]int{true: 1}, map[*random.TextString]int{new(random.TextString("a")): 1},
				map[rawKey]int{{"\xff"}: 1, {"\uffff"}: 2}, map[random.TextString]int{"\xff": 1, "\uffff": 2}))},
		{"nil receivers", encodingEach([]json.Marshaler{(*pointerOnly)(nil)}, []encoding.TextMarshaler{nil, random.BothMethods{}})},
		{"line separators", func(t *testing.T) {
			compareEncodes(t, []any{json.RawMessage("\"<\u2028\u2029…\""), "\u2028"}, withoutHTMLEscapes(json.NewEncoder), withoutHTMLEscapes(std.NewEncoder))
		}},
		{"depth", func(t *testing.T) {
			for _, v := range []any{[]int{}, []int{1}, map[string]int{}, map[string]int{"a": 1}, struct{}{}, [0]int{}, []byte{1}} {
				encodingEach(inLists(9_999, v), inLists(10_000, v))(t)
			}
		}},
		{"depth in a stream", func(t *testing.T) {
			for _, depth := range []int{10_000, 10_001} {
				s := stream{text: nested("[", "", "]", depth)}
				checkStream(t, s, []op{opToken, opToken, opDecode, opToken}, zero[json.RawMessage]())
				checkStream(t, s, slices.Concat(repeated(opToken, 10_000), []op{opDecode, opToken}), zero[json.RawMessage]())
				checkStream(t, s, repeated(opToken, 10_002), zero[any]())
			}
		}},
		{"space after an indented text", func(t *testing.T) {
			for _, indent := range []string{"", " ", "ab"} {
				checkIndent(t, "[1] \n \n      \t \r\n  ", ">", indent)
			}
		}},
	}.run(t)
}
