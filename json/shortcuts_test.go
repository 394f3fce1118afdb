package json_test

import (
	std "encoding/json"
	"fmt"
	"net"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// The shapes in this file each have a shortcut beside the general rule.

type (
	InnerEmbedded  struct{ X, Y int }
	MiddleEmbedded struct {
		*InnerEmbedded
		Z int
	}
	twiceEmbedded struct {
		*MiddleEmbedded
		W int
	}
	askedKelvin struct{ Ask, Kelvin int }
	caseless    struct {
		Name   int `json:"名前"`
		Mixed  int `json:"名Ask"`
		Longer int `json:"二十一文字は表に入る最も長い名前になります"`
	}
	reusable struct {
		Text  *string
		Count *int
		List  []int16
		Held  any
		Raw   std.RawMessage
		Map   map[string]int
	}
)

func usedValue() reusable {
	return reusable{new("old"), new(1), []int16{1, 2, 3}[:1], "old", std.RawMessage(`"older"`), map[string]int{"old": 1}}
}

// manyHeldTypes returns more types than an encoder has room to remember, each twice.
func manyHeldTypes() (values []any) {
	for n := range 300 {
		v := reflect.New(reflect.ArrayOf(n%150, reflect.TypeFor[int8]()))
		values = append(values, v.Interface(), v.Elem().Interface())
	}
	return values
}

func zonedTimes(zones int) (times []time.Time) {
	for i := range 200 {
		times = append(times, time.Unix(1e9+int64(i), 0).In(time.FixedZone("", (i%zones-6)*3600)))
	}
	return times
}

func TestShortcutsAgree(t *testing.T) {
	cases{
		{"held types", func(t *testing.T) {
			held := []any{
				uint8(1), random.Circle{A: 1}, &random.Square{B: "b"}, (*random.Square)(nil), map[int]int{1: 2}, map[int]int(nil),
				struct{ P *int }{new(3)}, struct{ P *int }{}, struct{}{}, random.JSONInt(4), std.RawMessage(nil), time.Unix(5, 0).UTC(),
			}
			checkMarshalPlaced(t, held...)
			checkMarshal(t, append(append(held, held...), make(chan int)))
			checkMarshalPlaced[random.Shape](t, nil, random.Circle{A: 1}, &random.Square{A: 2}, (*random.Square)(nil))
			checkMarshal(t, manyHeldTypes())
		}},
		{"raw text", func(t *testing.T) {
			for _, text := range []string{``, `1`, `-`, `1 `, ` 1`, `1 2`, `"a`, `"\`, `"\u12`, `tru`, `[1,]`, `[[]`, `{ "a" : [ 1 ] }`, "\"\xe2\"", "\"\u2028<\xe2\x80\""} {
				checkMarshalPlaced(t, std.RawMessage(text))
			}
			for _, n := range []int{14, 15, 29, 30, 31, 32, 62, 63, 1000, 4000, 9000, 70000} {
				checkMarshalPlaced(t, std.RawMessage(`"`+strings.Repeat("<", n)+`"`), std.RawMessage(strings.Repeat("1", n)))
			}
		}},
		{"string in a string", func(t *testing.T) {
			for _, text := range []string{"", "plain", `"`, "<", "é", "\xff", "\u2028", strings.Repeat("long", 5000)} {
				checkMarshalPlaced(t, quoted[string]{V: text})
			}
		}},
		{"dense escapes", func(t *testing.T) {
			for n := range 70 {
				checkMarshal(t, []string{strings.Repeat("<\n\x01\"", 20)[:n], strings.Repeat("&\t", 40)[:n] + "é\n\n\n", strings.Repeat(">", n) + "\xff"})
				checkMarshal(t, strings.Repeat(strings.Repeat("a", n)+"\n<\"é"[:n%6], 9))
				checkEveryReader(t, `"`+strings.Repeat("a", 3000+n)+"\u2028<\xe2\u2029"+strings.Repeat("\u2028", n)+`"`)
			}
		}},
		{"invalid UTF-8", func(t *testing.T) {
			var texts []string
			for lead := range 0x80 {
				for _, rest := range []string{"", "a", "\x80", "\x8f\x80\xbf", "\x90\xbf\xc0", "\x9f\x80a", "\xa0\xbf\x80", "\xbf\x7f\x80", "\xc0\x80\x80", "\x80\xa8"} {
					texts = append(texts, "\xff"+strings.Repeat("a", lead%40)+string([]byte{0x80 + byte(lead)})+rest)
				}
			}
			for n := range 70 {
				texts = append(texts, "\xff<"+strings.Repeat("é\u2029 世😀", 6)[:n], strings.Repeat("caf\xe9 au lait ", n*n))
			}
			checkMarshal(t, texts)
			checkUnmarshal(t, zero[[]string](), `["`+strings.Join(texts, `","\n\"`)+`"]`, `["`+"\xff\n"+`"]`, `["`+"\xff\"\xff", `["`+strings.Repeat("\xff", 1500)+`\u00e9\u00e9"]`)
		}},
		{"invalid UTF-8 where the code pauses", func(t *testing.T) {
			for n := range 4 {
				checkUnmarshal(t, zero[[]string](), `["`+strings.Repeat("a", n)+strings.Repeat("\",\""+strings.Repeat("\xffé", 30), 1500)+`"]`)
			}
		}},
		{"a fault far into the text", func(t *testing.T) {
			const text = `{"key \u00e9\ud83d\ude00 of some length" : [ -12.5e+10 , true,"text with \" and 1e5 in it",[ ], { } , null ] ,"b":{"c":false}}`
			lead, padding := strings.Repeat(" ", 600), strings.Repeat(" ", 40)
			for _, value := range []string{text, strings.ReplaceAll(text, " ", padding[:17]), `"a lone text of some length"`, strings.Repeat("1", 30)} {
				for i := range len(value) + 1 {
					checkUnmarshal(t, zero[any](), lead+value[:i], lead+value[:i]+"\x01"+value[i:], lead+value[:i]+"]"+padding+"x")
				}
			}
			checkUnmarshal(t, zero[any](), strings.Repeat(`[{"a":`, 5001), strings.Repeat(`[{"a":`, 4000)+"}")
		}},
		{"lone values", func(t *testing.T) {
			texts := []string{``, `1`, `-0`, `01`, `1.5`, `1e999`, `300`, `true`, `false`, `null`, `"`, `""`, `"a"`, `"a"b"`, `"\n"`, `{}`, `[]`, `{]`, ` 1`, "\"a\"\r\n", ` `, `1 2`}
			for _, fresh := range []target{
				zero[bool](), zero[int8](), zero[uint](), zero[float32](), zero[string](), zero[any](), zero[std.Number](), zero[[]byte](),
				zero[map[string]int](), zero[map[[1]int]int](), zero[struct{ A int }](), zero[random.TextByte](),
				holding(func() any { return new(5) }), holding(func() []int { return []int{1} }), holding(func() map[int]int { return map[int]int{1: 1} }),
			} {
				checkUnmarshal(t, fresh, texts...)
			}
		}},
		{"foreign keys", func(t *testing.T) {
			long := strings.Repeat("k", 70)
			for _, key := range []string{"名前", "Aſk", "\u212aelvin", "ª", long, long + "é", long + `\n`, long + "\n", "\xff", strings.Repeat("é", 40000)} {
				checkUnmarshalPlaced[askedKelvin](t, `{"`+key+`":1,"Ask":2,"`+key+`" : 3}`, `{"`+key+`"}`, `{"`+key)
			}
			checkUnmarshalPlaced[struct{ A, Été int }](t, `{"été":1,"名":2}`, `{"\u00c9t\u00e9":1}`, `{"\u00e9T\u00c9":1}`)
			for _, key := range []string{
				"名前", `\u540d\u524d`, "名aSK", "名Aſk", `名As\u212a`, `名前\"`, `名前\":`, `名\ud800`, "名\xe5\x89", "名前\n", `\u0041sk`, `a\/b`,
				"二十一文字は表に入る最も長い名前になります", `\u4e8c十一文字は表に入る最も長い名前になります`, "二十一文字は表に入る最も長い名前になります!",
			} {
				text := `{"other":0,"` + key + `":1,"` + key + `" : 2}`
				checkUnmarshalPlaced[caseless](t, text, text[:len(text)-6])
				checkUnmarshalPlaced[askedKelvin](t, text)
			}
		}},
		{"keys with a method", func(t *testing.T) {
			checkUnmarshalPlaced[map[random.TextKey]random.ValueJSON](t,
				`{}`, `{"a":1, "\u0062" : [2],"a":3}`, `{"a":1,"`+random.Poison+`":[2],"c":3}`, `{"a":"`+random.Poison+`","b":1}`, `{"a":1,"b"`)
		}},
		{"unpaired surrogates", func(t *testing.T) {
			checkUnmarshalPlaced[string](t, `"\ud83d"`, `"\ude00\ud83d\ude00"`, `"\ud83d\u0041"`, `"\ud83d\ud83d\n"`, `"\ud83d\ude0"`, `"`+strings.Repeat(`\ud83d`, 3000)+`"`)
		}},
		{"base64 with escapes", func(t *testing.T) {
			checkUnmarshalPlaced[[]byte](t, `"ab\/d"`, `"\u002b\u002B=\u003d"`, `"abcd\nab\r\ncd\n"`, `"ab\rcd"`, `"\n"`, `"abc=\nabcd"`, `"abcd\"abcd"`, `"ab\/"`, `"ab\/d`, `"ab\/\x"`,
				`"`+strings.Repeat(`ab\/dabcd\n`, 20000)+`"`)
		}},
		{"bytes as numbers", func(t *testing.T) {
			checkUnmarshalPlaced[[]byte](t, `[]`, `[1, 255,null]`, `[1,256,"a"]`, `[1,`)
		}},
		{"string in a string, read", func(t *testing.T) {
			for _, inner := range []string{"", "plain", `\\n`, `\"`, "é", strings.Repeat("long", 500), strings.Repeat("long", 600)} {
				checkUnmarshalPlaced[quoted[string]](t, `{"V":"\"`+inner+`\""}`, `{"V":"\"`+inner+`"}`, `{"V":"\"`+inner+`\" "}`, `{"V":"\"`+inner+`\"`)
			}
		}},
		{"used values", func(t *testing.T) {
			const all = `{"Text":"new","Count":2,"List":[4,5,6],"Held":7,"Raw":[8],"Map":{ }}`
			checkUnmarshal(t, holding(func() [2]reusable { return [2]reusable{usedValue(), usedValue()} }),
				`[`+all+`,`+all+`]`, `[`+all+`,`+all+`,]`, `[`+all+`,{"List":[4,5,6,7],"Text":null,"Text":"x","Count":"bad"}]`, `[{"Held":[],"Map":{}},]`)
		}},
		{"empty maps", func(t *testing.T) {
			var maps []map[int]int
			if err := json.Unmarshal([]byte("["+strings.Repeat("{},", 200)+"{}]"), &maps); err != nil {
				t.Fatal(err)
			}
			for i, m := range maps {
				if m[i] = 1; len(m) != 1 {
					t.Fatalf("map %d is shared: %v", i, m)
				}
			}
		}},
		{"lone escapes", func(t *testing.T) {
			for n := range 100 {
				line := strings.Repeat("a", n)
				checkMarshal(t, []string{strings.Repeat(line+"\n", 9), "<" + line + line + "\xff" + line, "é" + line + `"` + line + line + "\u2028" + line})
			}
		}},
		{"quoted numbers", func(t *testing.T) {
			checkUnmarshalPlaced[std.Number](t, `"-1.5e3"`, `""`, `"1x"`, `"01"`, `" 1"`, `"1`, `"`+strings.Repeat("1", 40)+`"`, `x1"`)
		}},
		{"long numbers", func(t *testing.T) {
			for n := range 140 {
				digits := strings.Repeat("1", n)
				numbers := []string{digits, "-" + digits + "." + digits, "0." + digits + "e+" + digits[:n/2], "0" + digits, digits + ".", digits + "e", digits + "x"}
				checkUnmarshal(t, zero[[]std.Number](), `[`+numbers[0]+`,"`+numbers[1]+`",`+numbers[2]+`]`)
				for _, number := range numbers {
					checkUnmarshal(t, zero[std.Number](), number, `"`+number+`"`)
					checkMarshal(t, slices.Repeat([]std.Number{std.Number(number)}, 300))
				}
			}
		}},
		{"short decimals", func(t *testing.T) {
			checkUnmarshal(t, zero[float64](), `-0.0`, `0.5`, `00.5`, `-.5`, `.5`, `1.`, `-`, `1..2`, `1.2.3`, `-01.5`, `1.5x`, `9007199254740.993`, `900719925474099.3`)
			s := random.New(1)
			for range testkit.Cases(2000) {
				digits := fmt.Sprint(s.Uint64() >> s.IntN(60))
				point := 1 + s.IntN(len(digits))
				checkUnmarshal(t, zero[float64](), digits[:point]+"."+digits[point:], "-0."+digits)
			}
		}},
		{"escapes of every kind", func(t *testing.T) {
			s := random.New(2)
			pieces := []string{`\"`, `\\`, `\/`, `\b`, `\f`, `\n`, `\r`, `\t`, `\u00e9`, `\uAbCd`, "u", "a", "<", "text"}
			faults := []string{"", "", `\u12g4`, `\u123`, `\u:000`, `\u00@0`, `\x`, `\R`, `\B`, "\x01", `"`}
			for range testkit.Cases(1500) {
				text := `"`
				for i, faultAt := 0, s.IntN(60); i < 60; i++ {
					if text += pieces[s.IntN(len(pieces))]; i == faultAt {
						text += faults[s.IntN(len(faults))]
					}
				}
				checkEveryReader(t, text+`"`)
				checkEveryReader(t, text[:1+s.IntN(len(text))])
			}
			for n := range 7 {
				checkEveryReader(t, `"`+strings.Repeat("a", n)+strings.Repeat(`\u003c\r`, 20000)+`"`)
			}
		}},
		{"nulls", func(t *testing.T) {
			checkUnmarshalPlaced[random.TextByte](t, `null`, ` null`, `nul`)
			checkUnmarshalPlaced[random.Shape](t, `null`, ` null`, `nul`, `{}`)
			checkUnmarshal(t, holding(func() []random.Shape { return []random.Shape{&random.Square{A: 1}, random.Circle{}} }), `[null,null]`)
			checkUnmarshal(t, holding(func() []net.IP { return []net.IP{{1, 2, 3, 4}} }), `[null]`)
		}},
		{"elements of no size", func(t *testing.T) {
			checkUnmarshalPlaced[[]struct{}](t, `[]`, `[{},{"a":1},null]`, `[{},1]`, `[{},`, `[`+strings.Repeat("{},", 9000)+`{}]`)
			checkUnmarshal(t, holding(func() [][0]int { return make([][0]int, 3) }), `[[],[1]]`, `[[],[1],]`)
			checkMarshalPlaced(t, make([]struct{}, 1), make([]struct{}, 40000))
			checkMarshalPlaced(t, make([][0]int, 3))
		}},
		{"roots behind pointers", func(t *testing.T) {
			for _, fresh := range []target{
				holding(func() any { return new(usedValue()) }), holding(func() *reusable { return new(usedValue()) }),
				holding(func() any { return new(random.TextByte) }), holding(func() any { return new(new(any(new(1)))) }),
				holding(func() map[string]int { return map[string]int{"Count": 1, "old": 2} }),
			} {
				checkUnmarshal(t, fresh, `{"Count":2}`, `{"Count":2} `, `{"Count":2}x`, `{"Count":2,}`, `{"Count":[]}`, ` null`, `7`)
			}
		}},
		{"long arrays", func(t *testing.T) {
			checkUnmarshalPlaced[[1]int](t, `[1,2]`, `[1 , [2] , {"a":3} ]`, `[]`, `[[],[]]`, `[1,]`, `[1,2 3]`, `[1,2`, `[1`+strings.Repeat(",0", 50000)+`]`)
		}},
		{"short arrays", func(t *testing.T) {
			checkUnmarshal(t, holding(func() [][3]string { return [][3]string{{"a", "b", "c"}, {"d", "e", "f"}} }), `[["x"],["y" ]]`, `[["x"],["y"}]`, `[[],[]]`, `[[],[],]`, `[[],["x"}]`)
			checkUnmarshal(t, holding(func() [3][3]int16 { return [3][3]int16{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}} }), `[[1],[2,3]]`, `[[1],[2],]`)
		}},
		{"embedded pointers", func(t *testing.T) {
			checkUnmarshalPlaced[twiceEmbedded](t, `{"X":1,"Y":2,"Z":3,"W":4}`, `{"Z":3,"X":1}`, `{"Y":"bad","Z":1}`, `{"X":1,"Y":`)
		}},
		{"records", func(t *testing.T) {
			var records []any
			for i := range 300 {
				records = append(records, map[string]any{"b": i, fmt.Sprint("a", i/7): nil, "c": map[string]int{"y": i, fmt.Sprint("x", i%2): 1}})
			}
			checkMarshal(t, records)
			checkMarshal(t, records[:20])
		}},
		{"many zones", func(t *testing.T) {
			checkMarshal(t, zonedTimes(19))
			text, _ := std.Marshal(zonedTimes(19))
			checkUnmarshal(t, zero[[]time.Time](), string(text))
		}},
	}.run(t)
}

func TestShortcutsAreTaken(t *testing.T) {
	testkit.NeedGenerated(t)
	const most = 30 // exits for 200 values
	repeated := func(item string) []byte { return []byte("[" + strings.Repeat(item+",", 199) + item + "]") }
	zoned, _ := std.Marshal(zonedTimes(12))
	for _, c := range []struct {
		text   []byte
		target any
	}{
		{repeated(`""`), new([]string)},
		{repeated(`{"名前":1}`), new([]askedKelvin)},
		{repeated("\"caf\xe9\""), new([]string)},
		{repeated(`1.2345678901234567890123`), new([]float64)},
		{repeated(`[1]`), new([][2]int)},
		{repeated(`[1,2,3]`), new([][2]int)},
		{repeated(`[1,2,3]`), new([][]byte)},
		{repeated(`{"名Ask":1,"\u540d\u524d":2,"a\/b":3}`), new([]caseless)},
		{repeated(`"\ud83d"`), new([]string)},
		{repeated(`{"V":"\"text\""}`), new([]quoted[string])},
		{repeated(`{}`), new([]map[int]int)},
		{repeated(`{}`), new([]struct{})},
		{repeated(`[]`), new([][2]int)},
		{repeated(`"1.5"`), new([]std.Number)},
		{repeated(strings.Repeat("1", 78)), new([]std.Number)},
		{repeated(`null`), new([]random.Shape)},
		{repeated(`null`), new([]random.TextByte)},
		{repeated(`{"Text":"new","Count":2,"List":[4],"Held":7,"Map":{}}`), new(slices.Repeat([]reusable{usedValue()}, 200))},
		{repeated(`{"V":"text"}`), new([]struct{ V string })},
		{zoned, new([]time.Time)},
	} {
		if tally, err := jsondec.Tally(c.text, c.target); err != nil || tally.Exits > most {
			t.Errorf("decoding %T: %+v, error %v", c.target, tally, err)
		}
	}
	for _, item := range []any{random.Circle{}, &random.Square{}, std.RawMessage(`{"a": 1}`), quoted[string]{V: "text"}, "caf\xe9\u2028"} {
		list := make([]any, 200)
		for i := range list {
			list[i] = item
		}
		if tally, err := jsonenc.Tally(list); err != nil || tally.Exits > most {
			t.Errorf("encoding %T: %+v, error %v", item, tally, err)
		}
	}
}
