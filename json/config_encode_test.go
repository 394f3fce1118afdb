package json_test

import (
	"bytes"
	std "encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

func viaEncoder(c json.Config) encodeFunc {
	return func(v any) ([]byte, error) {
		var out bytes.Buffer
		err := c.NewEncoder(&out).Encode(v)
		return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
	}
}

// checkEveryEncoder compares each of c's ways to encode with the oracle.
func checkEveryEncoder(t *testing.T, c json.Config, v any, oracle encodeFunc) {
	t.Helper()
	for _, encode := range []encodeFunc{c.Marshal, viaMarshalString(c.MarshalString), viaAppend(c.Append, 40), viaEncoder(c)} {
		compareEncodes(t, v, encode, oracle)
	}
	compareEncodes(t, v, func(v any) ([]byte, error) { return c.MarshalIndent(v, "", " ") }, func(v any) ([]byte, error) {
		compact, err := oracle(v)
		if err != nil {
			return nil, err
		}
		var out bytes.Buffer
		err = std.Indent(&out, compact, "", " ")
		return out.Bytes(), err
	})
}

func TestNoEscapeHTML(t *testing.T) {
	oracle := func(v any) ([]byte, error) {
		var out bytes.Buffer
		encoder := std.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(v)
		return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
	}
	property(t, 200, func(t *testing.T, s *random.Source) {
		v := []any{"<&>\u2028", randomValue(s, s.Type())}
		checkEveryEncoder(t, json.Config{NoEscapeHTML: true}, v, oracle)
		checkMarshal(t, v) // the option does not stick to the type
	})
}

// ignoringOrder sorts the members of every object in the output, keeping their
// spelling. Which of several errors comes first depends on the order too, so it
// reports them all as one.
func ignoringOrder(encode encodeFunc) encodeFunc {
	return func(v any) ([]byte, error) {
		out, err := encode(v)
		if _, harm := err.(harmError); harm {
			return nil, err
		}
		if err != nil {
			return nil, random.ErrRefused
		}
		if !std.Valid(out) {
			return out, harmError("invalid JSON: " + string(out))
		}
		sorted, _ := sortMembers(string(out))
		return []byte(sorted), nil
	}
}

// sortMembers rewrites the first value of a valid, compact text.
func sortMembers(text string) (value, rest string) {
	end := 1
	switch text[0] {
	case '"':
		for ; text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		end++
	case '{', '[':
		var items []string
		for rest = text[1:]; rest[0] != '}' && rest[0] != ']'; {
			var key, item string
			if rest = strings.TrimPrefix(rest, ","); text[0] == '{' {
				key, rest = sortMembers(rest)
				key, rest = key+":", rest[1:]
			}
			item, rest = sortMembers(rest)
			items = append(items, key+item)
		}
		if text[0] == '{' {
			slices.Sort(items)
		}
		return text[:1] + strings.Join(items, ",") + rest[:1], rest[1:]
	default:
		if end = strings.IndexAny(text, ",]}"); end < 0 {
			end = len(text)
		}
	}
	return text[:end], text[end:]
}

func TestUnsortedMaps(t *testing.T) {
	c := json.Config{UnsortedMaps: true}
	property(t, 200, func(t *testing.T, s *random.Source) {
		v := randomValue(s, reflect.MapOf(reflect.TypeOf(random.Pick[any](s, "", 0, random.TextKey{})), s.Type()))
		compareEncodes(t, v, ignoringOrder(randomEncodeFunc(s, c)), ignoringOrder(std.Marshal))
	})
}

func TestNilAsEmpty(t *testing.T) {
	type fields struct {
		Omitted  []int          `json:",omitempty"`
		Zero     map[string]int `json:",omitzero"`
		Pointer  *[]int
		Any      any
		Raw      json.RawMessage
		Method   random.JSONMap
		NotBytes []random.TextByte
	}
	c := json.Config{NilAsEmpty: true}
	check := func(t *testing.T, alone, inPlaces any, want string) {
		t.Helper()
		checkEveryEncoder(t, c, alone, returning(want))
		checkEveryEncoder(t, c, []any{alone}, returning("["+want+"]"))
		checkEveryEncoder(t, c, inPlaces, returning(placedText(want)))
		checkMarshal(t, inPlaces)
	}
	testkit.Engines(t, func(t *testing.T) {
		check(t, []int(nil), placed([]int(nil)), `[]`)
		check(t, []any(nil), placed([]any(nil)), `[]`)
		check(t, random.NestedSlice{nil, {}}, placed(random.NestedSlice{nil, {}}), `[[],[]]`)
		check(t, []byte(nil), placed(random.NamedBytes(nil)), `""`)
		check(t, map[string]any(nil), placed(map[string]any(nil)), `{}`)
		check(t, map[int]string(nil), placed(map[int]string(nil)), `{}`)
		check(t, fields{}, placed(fields{}), `{"Pointer":null,"Any":null,"Raw":null,"Method":0,"NotBytes":[]}`)
	})
}

func checkDecimals[F float32 | float64](t *testing.T, decimals int, f F) {
	t.Helper()
	c := json.Config{Floats: json.Decimals(decimals)}
	want := strconv.FormatFloat(float64(f), 'f', decimals, reflect.TypeFor[F]().Bits())
	checkEveryEncoder(t, c, []any{f, placed(f), quoted[F]{V: f}, 1, json.Number("1.5")},
		returning("["+want+","+placedText(want)+`,{"V":"`+want+`","P":null},1,1.5]`))
}

func TestDecimals(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		s := random.New(1)
		for decimals := range 31 {
			for _, f := range []float64{0, math.Copysign(0, -1), 0.5, 1.5, 2.5, 0.125, 0.375, 1.005, 9.995, 99.9999999, -0.001, 1e21, -math.MaxFloat64, 5e-324} {
				checkDecimals(t, decimals, f)
			}
			for range testkit.Cases(60) {
				checkDecimals(t, decimals, s.Float(64))
				checkDecimals(t, decimals, float32(s.Float(32)))
				checkDecimals(t, decimals, (float64(s.Uint(30))+0.5)/math.Pow10(decimals)) // next to a tie
			}
		}
		for _, f := range []float64{math.NaN(), math.Inf(-1)} {
			checkEveryEncoder(t, json.Config{Floats: json.Decimals(2)}, placed(f), std.Marshal)
		}
	})
}
