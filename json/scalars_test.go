package json_test

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// edgeIntegers returns the neighbours of the powers of two and ten, past 64
// bits, and numbers of every length with distinct digits.
func edgeIntegers() []*big.Int {
	var all []*big.Int
	add := func(n *big.Int) {
		for _, step := range []int64{-1, 0, 1} {
			near := new(big.Int).Add(n, big.NewInt(step))
			all = append(all, near, new(big.Int).Neg(near))
		}
	}
	for shift := range uint(67) {
		add(new(big.Int).Lsh(big.NewInt(1), shift))
	}
	for length := 1; length <= 25; length++ {
		for _, digits := range []string{"1000000000000000000000000", "1234567890123456789012345", "2876543210987654321098765"} {
			n, _ := new(big.Int).SetString(digits[:length], 10)
			add(n)
		}
	}
	return all
}

var oddNumbers = []string{"-0", "0.0", "-0.0", "1.0", "1e2", "1E+2", "1e-2", "0e999999999999", "1e400", "-1e400", "1e-400", "3.5e38",
	"-", "+1", "00", "01", "-01", "1.", ".1", "1.e1", "1e", "1e+", "0x1", "1_0", "1a", "1:", "1/", "NaN", "Infinity", `"1"`, `""`, "true", "null", "[]"}

type quoted[T any] struct {
	V T  `json:",string"` //nolint:staticcheck // T is any type on purpose
	P *T `json:",string"`
}

func checkQuoted[T any](t *testing.T, contents ...string) {
	t.Helper()
	for _, text := range contents {
		checkUnmarshal(t, zero[quoted[T]](), fmt.Sprintf(`{"V":%q,"P":%[1]q}`, text))
	}
}

func checkIntegers[T int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr](t *testing.T) {
	texts := slices.Clone(oddNumbers)
	for _, n := range edgeIntegers() {
		texts = append(texts, n.String())
		v := T(n.Int64())
		checkMarshal(t, []any{v, placed(v), quoted[T]{v, &v}, map[T]bool{v: true, 5: false}})
	}
	checkUnmarshalPlaced[T](t, texts...)
	checkQuoted[T](t, texts...)
	for _, text := range texts {
		checkUnmarshal(t, zero[map[T]bool](), fmt.Sprintf(`{%q:true,"5":false}`, text))
	}
}

func TestIntegers(t *testing.T) {
	cases{
		{"int", checkIntegers[int]}, {"int8", checkIntegers[int8]}, {"int16", checkIntegers[int16]},
		{"int32", checkIntegers[int32]}, {"int64", checkIntegers[int64]}, {"uintptr", checkIntegers[uintptr]},
		{"uint", checkIntegers[uint]}, {"uint8", checkIntegers[uint8]}, {"uint16", checkIntegers[uint16]},
		{"uint32", checkIntegers[uint32]}, {"uint64", checkIntegers[uint64]},
	}.run(t)
}

func TestOddNumbers(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		checkUnmarshalPlaced[float32](t, oddNumbers...)
		checkUnmarshalPlaced[float64](t, oddNumbers...)
		checkUnmarshalPlaced[json.Number](t, oddNumbers...)
		checkUnmarshalPlaced[any](t, oddNumbers...)
		checkQuoted[float32](t, oddNumbers...)
		checkQuoted[float64](t, oddNumbers...)
		checkQuoted[json.Number](t, oddNumbers...)
		checkQuoted[string](t, oddNumbers...)
		checkQuoted[bool](t, append(oddNumbers, "false", "tru", "truex", " true", "nul")...)
		for _, text := range append(oddNumbers, "") {
			checkMarshal(t, json.Number(text))
			checkMarshal(t, quoted[json.Number]{V: json.Number(text)})
		}
		checkMarshalPlaced(t, math.NaN(), math.Inf(1), math.Inf(-1))
		checkMarshalPlaced(t, float32(math.NaN()), float32(math.Inf(-1)))
	})
}

func TestRandomNumbers(t *testing.T) {
	property(t, 300, func(t *testing.T, s *random.Source) {
		var values []any
		for range 100 {
			values = append(values, s.Float(64), float32(s.Float(32)), s.Int(64), s.Uint(64))
		}
		checkMarshal(t, values)
		for range 20 {
			for _, text := range []string{s.Decimal(), nearlyHalfway(s, 32), nearlyHalfway(s, 64)} {
				checkUnmarshal(t, zero[struct {
					Single float32
					Double float64
					Any    any
				}](), strings.ReplaceAll(`{"Single":@,"Double":@,"Any":@}`, "@", text))
			}
		}
	})
}

// nearlyHalfway returns a decimal at or near the midpoint of two adjacent
// floats, where rounding is hardest to decide.
func nearlyHalfway(s *random.Source, bits int) string {
	low := s.Float(bits)
	high := math.Nextafter(low, 0)
	if bits == 32 {
		high = float64(math.Nextafter32(float32(low), 0))
	}
	middle := new(big.Float).SetPrec(64).Add(big.NewFloat(low), big.NewFloat(high))
	return middle.SetMantExp(middle, -1).Text('e', random.Pick(s, 8, 15, 16, 17, 18, 19, 20, 40))
}

func TestFloatsOfEveryExponent(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for exponent := -1074; exponent <= 1023; exponent++ {
			f := math.Ldexp(1, exponent)
			checkMarshal(t, []float64{f, math.Nextafter(f, 0), math.Nextafter(f, math.MaxFloat64)})
			if g := float32(f); g != 0 && f < math.MaxFloat32 {
				checkMarshal(t, []float32{g, math.Nextafter32(g, 0), math.Nextafter32(g, math.MaxFloat32)})
			}
		}
		for exponent := -350; exponent <= 310; exponent++ {
			text := fmt.Sprintf("[1e%d,9.999999999999999e%[1]d,1234567890123456789e%[1]d]", exponent)
			checkUnmarshal(t, zero[[]float64](), text)
			checkUnmarshal(t, zero[[]float32](), text)
			checkMarshal(t, math.Pow10(exponent))
		}
	})
}

var (
	validEscapes = []string{
		`\"`, `\\\"`, `\\\\`, `\/`, `\n`, `\r\n`, `\b\f\n\r\t`, `\\n`, `\\u0041`,
		`\u0000`, `\u003c`, `\u00e9`, `\u4E16`, `\ud83d\ude00`, `\ud83d`, `\ude00\ud83d`, `\ud83d\n`,
	}
	faultyEscapes = []string{`\ud83d\u12`, `\u12g4`, `\a`, `\'`}
)

// TestStringPieceAtEveryOffset moves each odd piece across two vector widths.
func TestStringPieceAtEveryOffset(t *testing.T) {
	type message struct {
		S string
		M map[string]any
	}
	pieces := slices.Concat(random.Escaped, random.NonASCII, random.Malformed, validEscapes, faultyEscapes)
	testkit.Engines(t, func(t *testing.T) {
		for _, piece := range pieces {
			for offset := range 70 {
				for _, tail := range []int{0, 40} {
					text := strings.Repeat("a", offset) + piece + strings.Repeat("z", tail)
					checkMarshal(t, &message{text, map[string]any{text: text}})
					checkUnmarshal(t, zero[string](), `"`+text+`"`)
					checkUnmarshal(t, zero[message](), strings.ReplaceAll(`{"S":"@","M":{"@":"@"}}`, "@", text))
					checkUnmarshal(t, zero[struct{}](), `{"x":"`+text+`"}`)
					checkTextFunctions(t, `["`+text+`" ]`)
				}
			}
		}
	})
}

// TestMixedStrings has a few kinds of piece at some density, since a block is taken in
// different ways by how many stops it has. The lengths are on both sides of a chunk's.
func TestMixedStrings(t *testing.T) {
	type message struct{ S, Known, T string }
	valid := slices.Concat(validEscapes, random.NonASCII)
	odd := slices.Concat(faultyEscapes, random.Escaped, random.Malformed)
	property(t, 1500, func(t *testing.T, s *random.Source) {
		pieces := []string{random.Pick(s, valid...), random.Pick(s, valid...), random.Pick(s, valid...)}[s.IntN(3):]
		gap, length := random.Pick(s, 1, 3, 12, 40, 200), s.IntN(random.Pick(s, 60, 300, 300, 5000))
		var text string
		for len(text) < length {
			text += strings.Repeat("a", s.IntN(gap)) + random.Pick(s, pieces...)
		}
		if at := s.IntN(len(text) + 1); s.OneIn(3) {
			text = text[:at] + random.Pick(s, odd...) + text[at:]
		}
		document := strings.ReplaceAll(`{"S":"@","@":1,"\u004b\u006eown":"\t\t","T":"@"}`, "@", text)
		checkUnmarshalPlaced[message](t, document)
		checkUnmarshalPlaced[message](t, document[:s.IntN(len(document))])
		var decoded message
		_ = json.Unmarshal([]byte(document), &decoded) // any outcome is a value to encode
		checkMarshal(t, []string{text, decoded.S})
	})
}

func TestStringsOfEveryLength(t *testing.T) {
	property(t, 10, func(t *testing.T, s *random.Source) {
		for length := range 201 {
			text := s.TextOf(length)
			checkMarshal(t, []any{text, quoted[string]{V: text}, []byte(text), random.TextSlice(text)})
			w := textWriter{Source: s}
			w.rarity[escaped] = 3
			w.quoted(text)
			checkUnmarshalPlaced[string](t, string(w.out))
			checkUnmarshalPlaced[[]byte](t, `"`+base64.StdEncoding.EncodeToString([]byte(text))+`"`)
		}
	})
}

func TestEveryByteInEachPlace(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for c := range 256 {
			with := func(pattern string) string { return strings.ReplaceAll(pattern, "@", string([]byte{byte(c)})) }
			for _, pattern := range []string{`@`, `"@"`, `"\@"`, `"\u00@0"`, `[1@]`, `[@1]`, `{"a"@:1}`, `1234567@`, "\"\xe0@\x80\"", "\"\xed@\x80\"", "\"\xf4@\x80\x80\"", "\"@\x80\x80\x80\""} {
				checkEveryReader(t, with(pattern))
				checkMarshal(t, with(pattern))
			}
			checkUnmarshal(t, zero[[]int](), with(`[1234567@]`), with(`[1@2]`))
			checkUnmarshal(t, zero[[]byte](), with(`"YW@j"`), with(`"YQ=@"`), with(`"`+nested("YWJj", "Y@Jj", "YWJj", 9)+`"`))
			checkUnmarshal(t, zero[struct{ A_b, K1 int }](), with(`{"A@b":1,"@1":2}`), with(`{"k@":1,"a_b@":2}`))
		}
	})
}

// TestLongValues has values that generated code cannot finish in one run.
func TestLongValues(t *testing.T) {
	const size = 600 << 10
	testkit.Engines(t, func(t *testing.T) {
		for _, unit := range []string{"a", "<", "世", `\u00e9\n`, "\xff"} {
			text := strings.Repeat(unit, size/len(unit))
			checkMarshal(t, []any{text, []byte(text), map[string]int{text: 1}})
			checkUnmarshal(t, zero[random.Tree](), strings.ReplaceAll(`{"Name":"@","@":"@","M":{"@":"@"}}`, "@", text))
		}
		checkUnmarshal(t, zero[[]byte](), `"`+strings.Repeat("YWJj", size/4)+`"`)
		checkUnmarshal(t, zero[[]float64](), nested(" ", "[0."+strings.Repeat("3", size)+"]", "\n", size))
		checkUnmarshal(t, zero[[]int32](), "["+strings.Repeat("-12,", size/4)+"1]")
		checkMarshal(t, make([]random.Base, size/16))
		checkMarshal(t, new([size]bool))
	})
}

func TestTimes(t *testing.T) {
	const stamp = `"2024-02-29T23:59:59.123456789+05:30"`
	testkit.Engines(t, func(t *testing.T) {
		checkUnmarshalPlaced[time.Time](t, `null`, `""`, `1`, `{}`, `"2024-01-01"`, `"0000-01-01T00:00:00Z"`, `"0001-01-01T00:00:00Z"`,
			`"9999-12-31T23:59:59.9999999999Z"`, `"1900-02-29T00:00:00Z"`, `"2000-02-29T00:00:00-00:00"`, `"2024-04-31T00:00:00+00:00"`,
			`"2024-01-01T1:00:00Z"`, `"2024-01-01T00:00:00.Z"`, `"2024-01-01T00:00:00+24:00"`, `"2024-01-01T00:00:00\u005a"`, `"2024-01-01T00:00:00Z "`)
		for at := 1; at < len(stamp)-1; at++ {
			for _, c := range "0123469:-+.,TtZz /" {
				checkUnmarshal(t, zero[time.Time](), stamp[:at]+string(c)+stamp[at+1:], stamp[:at]+string(c)+`"`)
			}
		}
		now := time.Now() // has a monotonic reading
		checkMarshalPlaced(t, now, now.UTC(), now.Add(-time.Nanosecond))
		checkMarshal(t, map[time.Time]int{now: 1})
		checkUnmarshal(t, zero[map[time.Time]int](), `{"2024-01-01T00:00:00Z":1,"x":2}`)
	})
}

func TestRandomTimes(t *testing.T) {
	check := func(t *testing.T, s *random.Source) {
		s.Faults = true
		for range 50 {
			when := s.Time()
			checkMarshal(t, &when)
			checkUnmarshal(t, holding(time.Unix(1, 1).UTC), `"`+when.Format(time.RFC3339Nano)+`"`)
		}
	}
	property(t, 100, check)
}
