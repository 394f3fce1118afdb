package jsonwire

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

func TestVeryLongFloatsMatchStrconv(t *testing.T) {
	const halfway = "00000000000000011102230246251565404236316680908203125" // from 1 to the next float64
	zeros, ones := strings.Repeat("0", decisiveDigits+7), strings.Repeat("1", decisiveDigits+7)
	mantissas := []string{
		"1", "0." + ones, ones, ones + ".5", "1" + zeros, "1" + zeros + "1", "0." + zeros, "0." + zeros + "1",
		"1." + halfway + zeros, "1." + halfway + zeros + "1", "9007199254740993" + zeros + "." + zeros + "1",
		"0." + zeros[:99_998] + "1" + halfway + zeros, "0." + zeros[:99_998] + "1" + halfway + zeros + "1",
	}
	exponents := []string{"", "e5", "E-700", "e99999", "e-99999", "e102008", "e-102007", "e" + zeros, "e-" + zeros + "3", "e+" + ones}
	for i, mantissa := range mantissas {
		for j, exponent := range exponents {
			for _, bitSize := range []int{32, 64} {
				text := "-"[:(i+j)%2] + mantissa + exponent
				want, wantErr := strconv.ParseFloat(text, bitSize)
				got, err := ParseFloat([]byte(text), bitSize)
				if math.Float64bits(got) != math.Float64bits(want) || (err == nil) != (wantErr == nil) {
					t.Errorf("mantissa %d, exponent %d, %d bits: got %v (failed: %t), want %v (failed: %t)", i, j, bitSize, got, err != nil, want, wantErr != nil)
				}
			}
		}
	}
	long := strings.Repeat(ones, 10)
	if short := abridge([]byte(long + "." + long + "e" + long)); len(short) > 4*decisiveDigits {
		t.Errorf("%d bytes are left", len(short))
	}
}
