package jsonwire

import (
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var decimalGrammar = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?$`)

// checkDecimal compares ReadDecimal with strconv on a text that a comma or nothing follows.
func checkDecimal(t *testing.T, text string) {
	t.Helper()
	digits := len(text) - strings.Count(text, "-") - strings.Count(text, ".")
	isDecimal := decimalGrammar.MatchString(text) && digits <= maxDigits
	want, _ := strconv.ParseFloat(text, 64)
	for _, after := range []string{"", ",12345678"} {
		d, end := ReadDecimal([]byte("["+text+after), 1)
		if (end == 1+len(text)) != isDecimal {
			t.Fatalf("%q ends at %d", text+after, end)
		} else if isDecimal && math.Float64bits(d.Float64()) != math.Float64bits(want) {
			t.Fatalf("%s: got %v, want %v", text, d.Float64(), want)
		}
	}
}

func TestDecimalsAtTheEdges(t *testing.T) {
	for text := range strings.SplitSeq("0 -0 -0.0 00 01 -01 - . .5 1. -.5 1.e1 1e1 1.5E1 +1 1.2.3 1-2 1: 1/ 0.000000000000000001 0.0000000000000000001 "+
		"9007199254740991 9007199254740992 9007199254740993 9007199254740995 4503599627370496.5 4503599627370497.5 "+
		"9999999999999999999 9.999999999999999999 10000000000000000000 18446744073709551617 ", " ") {
		checkDecimal(t, text)
	}
	for _, text := range []string{"1e5", "1.5E5", "1.", "01"} {
		if _, end := ReadDecimal([]byte(text), 0); end != 0 {
			t.Errorf("%s was read up to %d", text, end)
		}
	}
}

func TestRandomDecimalsMatchStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		digits := strconv.FormatUint(r.Uint64()>>r.IntN(64), 10)
		point := r.IntN(len(digits) + 1)
		checkDecimal(t, strings.TrimSuffix("-"[:r.IntN(2)]+digits[:point]+"."+digits[point:], "."))

		// Those closest to halfway between two floats are the hardest to round.
		f := math.Ldexp(1+r.Float64(), r.IntN(68)-5)
		halfway := new(big.Float).SetPrec(64).Add(big.NewFloat(f), big.NewFloat(math.Nextafter(f, math.Inf(1))))
		halfway.Quo(halfway, big.NewFloat(2))
		checkDecimal(t, halfway.Text('f', max(0, maxDigits-len(halfway.Text('f', 0)))))
	}
}
