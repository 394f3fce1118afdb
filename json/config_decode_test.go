package json_test

import (
	"bytes"
	std "encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

func viaDecoder(c json.Config) decodeFunc {
	return func(data []byte, v any) error { return c.NewDecoder(bytes.NewReader(data)).Decode(v) }
}

func everyDecoder(c json.Config) []decodeFunc {
	return []decodeFunc{c.Unmarshal, viaUnmarshalString(c.UnmarshalString), viaDecoder(c)}
}

// standardWith is the standard Unmarshal with a setting that only its Decoder has.
func standardWith(set func(*std.Decoder)) decodeFunc {
	return func(data []byte, v any) error {
		if !std.Valid(data) {
			return std.Unmarshal(data, v)
		}
		d := std.NewDecoder(bytes.NewReader(data))
		set(d)
		return d.Decode(v)
	}
}

// decodesLike compares c with an oracle on random types, targets and texts.
func decodesLike(t *testing.T, c json.Config, oracle decodeFunc) {
	property(t, 120, func(t *testing.T, s *random.Source) {
		typ := random.Pick(s, s.Type(), s.Type(), anyType, everyKindType)
		for range roundsPerType {
			text, fresh := textFor(s, typ), randomTarget(s, typ)
			compareDecodes(t, text, fresh, viaDecoder(c), oracle)
			compareDecodes(t, sometimesDamaged(s, text), fresh, c.Unmarshal, oracle)
		}
	})
}

func TestAsNumber(t *testing.T) {
	decodesLike(t, json.Config{Numbers: json.AsNumber}, standardWith((*std.Decoder).UseNumber))
}

func TestRejectUnknownFields(t *testing.T) {
	decodesLike(t, json.Config{RejectUnknownFields: true}, standardWith((*std.Decoder).DisallowUnknownFields))
}

func TestMemoryOptionsKeepValues(t *testing.T) {
	decodesLike(t, json.Config{ShareInput: true, SlabStructs: true}, std.Unmarshal)
}

func TestAsInt64(t *testing.T) {
	c := json.Config{Numbers: json.AsInt64}
	texts := []string{"-0", "-0.0", "1.0", "1e2", "1E0", "0.5"}
	for _, n := range edgeIntegers() {
		texts = append(texts, n.String())
	}
	testkit.Engines(t, func(t *testing.T) {
		for _, text := range texts {
			f, err := strconv.ParseFloat(text, 64)
			if err != nil {
				t.Fatal(err)
			}
			var want any = f
			if n, err := strconv.ParseInt(text, 10, 64); err == nil && text != "-0" {
				want = n
			}
			for _, decode := range everyDecoder(c) {
				expectDecoded(t, decode, text, want)
				expectDecoded(t, decode, placedText(text), *placed(want))
				expectDecoded[any](t, decode, `[{"a":`+text+`}]`, []any{map[string]any{"a": want}})
				expectDecoded(t, decode, text, f)
			}
		}
		compareDecodes(t, `[1e400,0.5]`, zero[any](), c.Unmarshal, std.Unmarshal)
	})
}

func TestCaseSensitive(t *testing.T) {
	type record struct {
		Name  string
		Upper int `json:"KIND"`
		Lower int `json:"kind"`
		Été   int
	}
	c := json.Config{CaseSensitive: true}
	testkit.Engines(t, func(t *testing.T) {
		for text, want := range map[string]record{
			`{"Name":"a","KIND":1,"kind":2,"Été":3}`:      {"a", 1, 2, 3},
			`{"Été":3, "kind":2, "N\u0061me":"a"}`:        {"a", 0, 2, 3},
			`{"name":"a","Kind":1,"\u212aind":2,"été":3}`: {},
			`{"Name":"a","NAME":"b","namE":[{}]}`:         {Name: "a"},
		} {
			for _, decode := range everyDecoder(c) {
				expectDecoded(t, decode, text, want)
				expectDecoded(t, decode, placedText(text), *placed(want))
			}
			checkUnmarshal(t, zero[record](), text)
		}
		strict := json.Config{CaseSensitive: true, RejectUnknownFields: true}
		if err := strict.Unmarshal([]byte(`{"name":"a"}`), new(record)); err == nil || !strings.Contains(err.Error(), `unknown field "name"`) {
			t.Errorf("a key in another case gave %v, want an unknown field", err)
		}
	})
}

// duplicate is a repeated key, and offsets that enclose it.
type duplicate struct {
	key      string
	from, to int64
}

// firstDuplicate walks the next value of a valid text.
func firstDuplicate(t *testing.T, d *std.Decoder) *duplicate {
	next := func() json.Token {
		token, err := d.Token()
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	open, composite := next().(json.Delim)
	if !composite {
		return nil
	}
	for seen := map[string]bool{}; d.More(); {
		if open == '{' {
			from, key := d.InputOffset(), ""
			if key = next().(string); seen[key] {
				return &duplicate{key, from, d.InputOffset()}
			}
			seen[key] = true
		}
		if found := firstDuplicate(t, d); found != nil {
			return found
		}
	}
	next()
	return nil
}

func checkDuplicates(t *testing.T, text string, fresh target) {
	t.Helper()
	c := json.Config{RejectDuplicateKeys: true, Numbers: json.AsNumber}
	d := std.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	want := firstDuplicate(t, d)
	for _, decode := range everyDecoder(c) {
		if want == nil {
			compareDecodes(t, text, fresh, decode, standardWith((*std.Decoder).UseNumber))
			continue
		}
		v := fresh().Pointer
		err := decode([]byte(text), v)
		if got, ok := errors.AsType[*json.DuplicateKeyError](err); !ok || got.Key != want.key || got.Offset < want.from || got.Offset > want.to {
			t.Fatalf("got %#v, want the duplicate %+v\n%s\n%s", err, *want, showType(v), showInput(text))
		}
	}
}

func TestRejectDuplicateKeys(t *testing.T) {
	property(t, 400, func(t *testing.T, s *random.Source) {
		text := `{"V":` + anyText(s) + `}`
		for _, fresh := range []target{zero[any](), zero[struct{}](), zero[struct{ V any }](), zero[map[string]json.RawMessage]()} {
			checkDuplicates(t, text, fresh)
		}
	})
}

func TestRejectDuplicateFields(t *testing.T) {
	var wide strings.Builder
	for i := range 300 {
		fmt.Fprintf(&wide, `"k%d":0,`, i)
	}
	testkit.Engines(t, func(t *testing.T) {
		for _, text := range []string{`{"A":1,"B":2}`, `{"A":1,"A":1}`, `{"A":null,"B":1,"\u0041":2}`, `{"x":1,"A":1,"x":2}`, `{"x":1,"X":2}`,
			`{` + wide.String() + `"A":1}`, `{` + wide.String() + `"k0":1}`, `{` + wide.String() + `"k299":1}`} {
			checkDuplicates(t, text, zero[pair]())
			checkDuplicates(t, placedText(text), zero[places[pair]]())
			checkDuplicates(t, text, holding(func() map[string]int { return map[string]int{"A": 7} }))
		}
		checkDuplicates(t, `{"A":1,"next":{"A":2,"next":{"A":3}}}`, zero[random.List]())
		checkDuplicates(t, `{"A":1,"next":{"next":{}},"A":2}`, zero[random.List]())

		const folded = `{"A":1,"B":2,"a":3}`
		c := json.Config{RejectDuplicateKeys: true}
		if got, ok := errors.AsType[*json.DuplicateKeyError](c.Unmarshal([]byte(folded), new(pair))); !ok || got.Key != "a" {
			t.Errorf("two keys for one field gave %#v", got)
		}
		c.CaseSensitive = true
		expectDecoded(t, c.Unmarshal, folded, pair{1, 2})
	})
}

// pointsInto compares addresses only, and never turns them back into pointers.
func pointsInto(s, input string) bool {
	return uintptr(unsafe.Pointer(unsafe.StringData(s)))-uintptr(unsafe.Pointer(unsafe.StringData(input))) < uintptr(len(input))
}

// viewOf returns a string over b's memory, for tests that only read through it.
func viewOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func TestShareInput(t *testing.T) {
	c := json.Config{ShareInput: true}
	testkit.Engines(t, func(t *testing.T) {
		for _, content := range []string{"plain", "é世😀", strings.Repeat("long", 2000), `a\nb`} {
			input := []byte(placedText(`"` + content + `"`))
			for name, way := range map[string]struct {
				decode decodeFunc
				shares bool
			}{
				"Unmarshal":       {c.Unmarshal, true},
				"UnmarshalString": {func(data []byte, v any) error { return c.UnmarshalString(viewOf(data), v) }, true},
				"default":         {func(data []byte, v any) error { return json.UnmarshalString(viewOf(data), v) }, false},
				"Decoder":         {func(data []byte, v any) error { return c.NewDecoder(bytes.NewBuffer(data)).Decode(v) }, false},
			} {
				var typed places[string]
				var untyped places[any]
				if err := errors.Join(way.decode(input, &typed), way.decode(input, &untyped)); err != nil {
					t.Fatal(err)
				}
				want := way.shares && !strings.Contains(content, `\`)
				for i, s := range []string{typed.Field, *typed.Pointer, typed.Slice[1], typed.Array[1], typed.Map["k"], untyped.Field.(string)} {
					if got := pointsInto(s, viewOf(input)); got != want {
						t.Errorf("%s, %.20q in place %d: shared is %v, want %v", name, content, i, got, want)
					}
				}
			}
		}
	})
}

func TestSharingDecoderCopies(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		var text strings.Builder
		got, want := make([]random.Base, 5000), make([]random.Base, 5000)
		for i := range want {
			want[i].Name = fmt.Sprint("name ", i)
			fmt.Fprintf(&text, `{"name":%q}`, want[i].Name)
		}
		d := json.Config{ShareInput: true}.NewDecoder(stream{text: text.String(), largestRead: 100}.open())
		for i := range got {
			if err := d.Decode(&got[i]); err != nil {
				t.Fatal(err)
			}
		}
		if diff := testkit.Diff(got, want); diff != "" {
			t.Error(diff)
		}
	})
}

// checkRefused expects an error that wraps limit, and an untouched target.
func checkRefused(t *testing.T, decode decodeFunc, text string, fresh target, limit error) {
	t.Helper()
	got := fresh()
	err := decode([]byte(text), got.Pointer)
	if diff := testkit.Diff(got, fresh()); !errors.Is(err, limit) || diff != "" {
		t.Fatalf("got %v, want %v; target changed: %q\n%s\n%s", err, limit, diff, showType(got.Pointer), showInput(text))
	}
}

func depthOf(t *testing.T, text string) (deepest int) {
	d := std.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	for depth := 0; ; {
		switch token, err := d.Token(); {
		case err == io.EOF:
			return deepest
		case err != nil:
			t.Fatal(err)
		case token == json.Delim('[') || token == json.Delim('{'):
			depth++
			deepest = max(deepest, depth)
		case token == json.Delim(']') || token == json.Delim('}'):
			depth--
		}
	}
}

func TestLimitsAreExact(t *testing.T) {
	property(t, 400, func(t *testing.T, s *random.Source) {
		typ := random.Pick(s, s.Type(), anyType, everyKindType)
		text, fresh := strings.TrimSpace(textFor(s, typ)), randomTarget(s, typ)
		size, depth := len(text), depthOf(t, text)
		way := s.IntN(3)
		compareDecodes(t, text, fresh, everyDecoder(json.Config{MaxSize: size, MaxDepth: depth})[way], std.Unmarshal)
		if size > 1 {
			checkRefused(t, everyDecoder(json.Config{MaxSize: size - 1})[way], text, fresh, json.ErrTooLarge)
		}
		if depth > 1 {
			checkRefused(t, everyDecoder(json.Config{MaxDepth: depth - 1})[way], text, fresh, json.ErrTooDeep)
		}
	})
}

func TestMaxSizeOnStreams(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for _, limit := range []int{10, 511, 4096, 100_000} {
			c := json.Config{MaxSize: limit}
			for _, start := range []string{`"`, `["`, `{"`, `1`, `[0.`} {
				source := strings.NewReader(start + strings.Repeat("1", 3*limit+5000))
				err := c.NewDecoder(source).Decode(new(any))
				if read := int(source.Size()) - source.Len(); !errors.Is(err, json.ErrTooLarge) || read > limit+1 {
					t.Errorf("limit %d, %s…: read %d bytes, error %v", limit, start, read, err)
				}
			}
			long := `"` + strings.Repeat("a", limit) + `"`
			if _, err := c.NewDecoder(strings.NewReader(long)).Token(); !errors.Is(err, json.ErrTooLarge) {
				t.Errorf("limit %d: a longer token gave %v", limit, err)
			}
			// The limit is for each value, not for the stream.
			d := c.NewDecoder(strings.NewReader(strings.Repeat(`["`+strings.Repeat("a", limit-4)+`"]`, 5)))
			for i := range 5 {
				if err := d.Decode(new(any)); err != nil {
					t.Fatalf("limit %d, value %d: %v", limit, i, err)
				}
			}
		}
		expectDecoded(t, viaDecoder(json.Config{MaxSize: 3}), "123 4", 123)
		expectDecoded(t, viaDecoder(json.Config{MaxSize: math.MaxInt}), "[1]", []int{1})
	})
}
