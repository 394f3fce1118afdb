package transcode

import (
	"fmt"
	"math"
	"strconv"

	"github.com/mach/mach/internal/pack"
)

// parseNumber returns a JSON number as an integer if it is written as one, and else as a float.
// If lossy, so is an integer beyond 64 bits.
func parseNumber(text string, lossy bool) (pack.Item, error) {
	for i := range len(text) {
		if c := text[i]; c == '.' || c|0x20 == 'e' || text == "-0" {
			return floatItem(parseFloat(text, 64, lossy))
		}
	}
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return pack.Item{Class: pack.ClassInt, Width: 8, Bits: uint64(i)}, nil
	} else if u, err := strconv.ParseUint(text, 10, 64); err == nil {
		return pack.Item{Class: pack.ClassUint, Width: 8, Bits: u}, nil
	} else if nearest, err := floatItem(parseFloat(text, 64, true)); lossy || err != nil {
		return nearest, err
	}
	return pack.Item{}, fmt.Errorf("a 64-bit integer cannot hold %s%s", shortened(text), roundingAdvice)
}

const roundingAdvice = " (--lossy rounds it)"

func floatItem(f float64, err error) (pack.Item, error) {
	return pack.Item{Class: pack.ClassFloat, Width: 8, Bits: math.Float64bits(f)}, err
}

// parseFloat returns the float nearest to a JSON number. Unless lossy, that must agree with
// every digit written. So 0.1 and 0.10000000000000001 pass, and 0.10000000000000002123 does not.
func parseFloat(text string, bitSize int, lossy bool) (float64, error) {
	const alwaysKept, leastNormal = 15, 0x1p-1022 // digits of a float64, and where that ends
	f, err := strconv.ParseFloat(text, bitSize)
	if err != nil {
		return 0, fmt.Errorf("a %d-bit float cannot hold %s", bitSize, shortened(text))
	} else if lossy || bitSize == 64 && len(text) <= alwaysKept+1 && math.Abs(f) >= leastNormal && math.Abs(f) < 1e15 {
		return f, nil
	}
	var written, spelt [32]byte
	digits := appendDigits(written[:0], text)
	agrees := func(precision, bitSize int) bool {
		spelling := strconv.AppendFloat(spelt[:0], f, 'e', precision, bitSize)
		return string(appendDigits(spelling[:0], spelling)) == string(digits)
	}
	if agrees(len(digits)-1, 64) || agrees(-1, 64) || agrees(-1, bitSize) {
		return f, nil
	}
	return 0, fmt.Errorf("a %d-bit float cannot hold %s%s", bitSize, shortened(text), roundingAdvice)
}

// appendDigits appends the significant digits of a number to an empty dst.
func appendDigits[T string | []byte](dst []byte, number T) []byte {
	significant := 0
	for i := 0; i < len(number) && number[i]|0x20 != 'e'; i++ {
		if c := number[i]; c > '0' {
			dst = append(dst, c)
			significant = len(dst)
		} else if c == '0' && len(dst) > 0 {
			dst = append(dst, c)
		}
	}
	return dst[:significant]
}

func shortened(number string) string {
	const shown = 48
	if len(number) > shown {
		return number[:shown] + "..."
	}
	return number
}

// nonFiniteName returns what Protobuf's JSON calls f, or "" if f is finite.
func nonFiniteName(f float64) string {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	return ""
}
