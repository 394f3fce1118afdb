package json_test

import (
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
)

// fuzzText fuzzes check with a text and a number that it may use as a seed.
func fuzzText(f *testing.F, check func(t *testing.T, text string, seed uint64)) {
	f.Add(everyKindText, uint64(0))
	f.Add("[-0.0e-1, \"<\u2028\xff\\ud83d\", {\"\":null}] 1", uint64(1))
	// Long text, and text with many strings, take ways of their own.
	f.Add(`{"a": [`+strings.Repeat(`"b\n\t\u003c é", 12.5, {"c":"d","e":-7}, `, 12)+`"`+strings.Repeat(`text \"世\" `, 40)+`"]}`, uint64(2))
	for seed := range uint64(8) {
		s := random.New(seed)
		f.Add(sometimesDamaged(s, textFor(s, random.Pick(s, anyType, everyKindType))), seed)
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		check(t, text, seed)
		testkit.Portably(func() { check(t, text, seed) })
	})
}

func FuzzUnmarshalTyped(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string, seed uint64) {
		checkUnmarshal(t, zero[everyKind](), text)
		checkUnmarshal(t, prefilled(everyKindType, seed, false), text)
	})
}

func FuzzUnmarshalAny(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string, _ uint64) { checkUnmarshal(t, zero[any](), text) })
}

func FuzzMarshalString(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string, seed uint64) {
		checkMarshal(t, []any{text, seed, []byte(text), quoted[string]{V: text}, map[string]int{text: 1}, random.TextSlice(text)})
	})
}

func FuzzDecoder(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string, seed uint64) {
		s := random.New(seed)
		script := randomScript(s, 30, random.Pick(s, opToken, opDecode))
		checkStream(t, randomStream(s, text), script, random.Pick(s, zero[any](), zero[everyKind]()))
	})
}

func FuzzTextFunctions(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string, _ uint64) { checkEveryReader(t, text) })
}
