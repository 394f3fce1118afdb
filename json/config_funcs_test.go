package json_test

import (
	std "encoding/json"
	"errors"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// unixSeconds spells a time.Time as a number.
var unixSeconds = json.NewFuncs(
	json.EncodeFunc(func(dst []byte, v time.Time) ([]byte, error) { return strconv.AppendInt(dst, v.Unix(), 10), nil }),
	json.DecodeFunc(func(data []byte, v *time.Time) error {
		seconds, err := strconv.ParseInt(string(data), 10, 64)
		if err != nil {
			return random.ErrRefused
		}
		*v = time.Unix(seconds, 0).UTC()
		return nil
	}),
)

// bracketed takes over types that have paths of their own: a scalar and a map.
var bracketed = json.NewFuncs(
	json.EncodeFunc(func(dst []byte, v string) ([]byte, error) { return fmt.Appendf(dst, `[ %d ]`, len(v)), nil }),
	json.DecodeFunc(func(data []byte, v *string) error { *v += "[" + string(data) + "]"; return nil }),
	json.EncodeFunc(func(dst []byte, v map[string]int) ([]byte, error) { return fmt.Append(dst, len(v)), nil }),
)

func writing(text string, err error) json.Config {
	return json.Config{Funcs: json.NewFuncs(json.EncodeFunc(func(dst []byte, _ pair) ([]byte, error) { return append(dst, text...), err }))}
}

func TestFuncs(t *testing.T) {
	when := time.Unix(1700000000, 0).UTC()
	unix, brackets := json.Config{Funcs: unixSeconds}, json.Config{Funcs: bracketed}
	cases{
		{"win over methods", func(t *testing.T) {
			for _, v := range []any{when, &when, new(&when), new(any(when))} {
				checkEveryEncoder(t, unix, v, returning("1700000000"))
			}
			for _, v := range []any{placed(when), placed(&when), placed[any](when), placed[json.Marshaler](when)} {
				checkEveryEncoder(t, unix, v, returning(placedText("1700000000")))
			}
			for _, decode := range everyDecoder(unix) {
				expectDecoded(t, decode, " 1700000000 ", when)
				expectDecoded(t, decode, placedText("1700000000"), *placed(when))
			}
			checkMarshalPlaced(t, when)
			checkUnmarshalPlaced[time.Time](t, "1700000000")
		}},
		{"pointer in an interface", func(t *testing.T) {
			var got time.Time
			if err := unix.Unmarshal([]byte("1700000000"), new(any(&got))); err != nil || !got.Equal(when) {
				t.Errorf("got %v, error %v", got, err)
			}
		}},
		{"nil pointers", func(t *testing.T) {
			checkEveryEncoder(t, unix, placed((*time.Time)(nil)), std.Marshal)
			compareDecodes(t, `[null]`, holding(func() []*time.Time { return []*time.Time{new(when)} }), unix.Unmarshal, std.Unmarshal)
		}},
		{"not for keys or other types", func(t *testing.T) {
			checkEveryEncoder(t, unix, map[time.Time]int{when: 1}, std.Marshal)
			checkEveryEncoder(t, brackets, map[string]random.NamedString{"k": "v"}, std.Marshal)
			compareDecodes(t, `{"2024-01-01T00:00:00Z":1}`, zero[map[time.Time]int](), unix.Unmarshal, std.Unmarshal)
			compareDecodes(t, `{"k":"v"}`, zero[map[string]random.NamedString](), brackets.Unmarshal, std.Unmarshal)
		}},
		{"built-in types", func(t *testing.T) {
			checkEveryEncoder(t, brackets, placed("abc"), returning(placedText("[3]")))
			checkEveryEncoder(t, brackets, map[string]any{"k": []any{"abc", map[string]int{"a": 5}}}, returning(`{"k":[[3],1]}`))
			expectDecoded(t, brackets.Unmarshal, placedText(`{"a": "\n"}`), *placed(`[{"a": "\n"}]`))
			expectDecoded(t, brackets.Unmarshal, `{"a":5}`, map[string]int{"a": 5}) // has an encoder only
		}},
		{"output is compacted", func(t *testing.T) {
			for _, text := range []string{`1`, " { \"<\u2028\" : [ 1 ,\n2 ] } ", `"` + nested("a", " ", "b", 40_000) + `"`} {
				checkEveryEncoder(t, writing(text, nil), placed(pair{}), func(any) ([]byte, error) { return std.Marshal(placed(json.RawMessage(text))) })
			}
		}},
		{"output is validated", func(t *testing.T) {
			for _, text := range []string{``, ` `, `{`, `1,2`, `1]`, `"\x"`} {
				if out, err := writing(text, nil).Append([]byte("7"), []pair{{}}); err == nil || string(out) != "7" {
					t.Errorf("a function that wrote %#q gave %#q, error %v", text, out, err)
				}
			}
		}},
		{"errors", func(t *testing.T) {
			if _, err := writing("1", random.ErrRefused).Marshal(placed(pair{})); !errors.Is(err, random.ErrRefused) {
				t.Errorf("encoding gave %v", err)
			}
			if err := unix.Unmarshal([]byte(placedText(`"x"`)), new(places[time.Time])); !errors.Is(err, random.ErrRefused) {
				t.Errorf("decoding gave %v", err)
			}
			compareDecodes(t, `[1,2,]`, holding(func() []time.Time { return []time.Time{when} }), unix.Unmarshal, std.Unmarshal)
		}},
	}.run(t)
}
