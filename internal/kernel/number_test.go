package kernel

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"

	"github.com/mach/mach/internal/jit/ir"
)

const numberAlphabet = "000123456789..--+eE/:,x \x00\xB0"

var leadingNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?`)

// eachInteger visits the neighbours of all powers of 2 and 10, and random values of all lengths.
func eachInteger(visit func(uint64)) {
	for n := range uint64(1100) {
		visit(n)
	}
	for shift, power := 0, uint64(1); shift < 64; shift, power = shift+1, power*10 {
		for _, n := range []uint64{1 << shift, power, -power, 0} {
			visit(n - 1)
			visit(n)
			visit(n + 1)
		}
	}
	repeat(func(r *rand.Rand) { visit(r.Uint64() >> r.IntN(64)) })
}

func TestFormatInteger(t *testing.T) {
	unsigned := newHarness(t, FormatUint)
	signed := newHarness(t, func(b *ir.Builder) {
		FormatInt(b)
		FormatUint(b)
	})
	eachInteger(func(n uint64) {
		if got, _ := unsigned.scalar("", n, 0); got != strconv.FormatUint(n, 10) {
			t.Fatalf("%d is written %q", n, got)
		}
		for _, n := range []int64{int64(n), -int64(n)} {
			if got, _ := signed.scalar("", uint64(n), 0); got != strconv.FormatInt(n, 10) {
				t.Fatalf("%d is written %q", n, got)
			}
		}
	})
}

func TestParseInt(t *testing.T) {
	for _, signed := range []bool{false, true} {
		h := newHarness(t, declining(func(b *ir.Builder, decline ir.Label) { ParseInt(b, signed, decline) }))
		check := func(text string) {
			number := leadingNumber.FindString(text)
			want, err := strconv.ParseUint(number, 10, 64)
			if signed {
				var n int64
				n, err = strconv.ParseInt(number, 10, 64)
				want = uint64(n)
			}
			got, ok := h.scalar(text+",", 0, 0)
			if ok && (err != nil || got != number || h.Regs[ir.A] != uintptr(want)) || !ok && err == nil && number == text {
				t.Fatalf("signed %t, %q: read %q as %d, ok %t", signed, text, got, h.Regs[ir.A], ok)
			}
		}
		r := rand.New(rand.NewPCG(4, 0))
		eachInteger(func(n uint64) {
			text := [...]string{"", "-"}[r.IntN(2)] + strconv.FormatUint(n, 10)
			check(text)
			check(mutate(r, text, numberAlphabet))
		})
		for _, text := range []string{
			"", "-", "-0", "00", "-01", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
			"18446744073709551616", "22000000000000000000", "184467440737095516150", "1234567890123456.5",
		} {
			check(text)
		}
	}
}

func bitsOf(f float64, size int) uint64 {
	if size == 4 {
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}

func floatOf(bits uint64, size int) float64 {
	if size == 4 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// ordinaryFloats are kinds of value that real data is full of.
var ordinaryFloats = map[string]func(*rand.Rand) float64{
	"measurements": func(r *rand.Rand) float64 { return r.NormFloat64() * math.Pow10(r.IntN(13)-8) },
	"prices":       func(r *rand.Rand) float64 { return float64(r.IntN(2e6)-1e6) / math.Pow10(r.IntN(7)) },
	"integers":     func(r *rand.Rand) float64 { return float64(r.IntN(1e6)) },
	"fractions":    func(r *rand.Rand) float64 { return float64(r.IntN(1e4)) / 64 },
}

// eachFloat visits the neighbours of all powers of 2 and 10, and random values that
// are often near a rounding boundary.
func eachFloat(size int, visit func(bits uint64)) {
	around := func(f float64) {
		for _, step := range []uint64{math.MaxUint64, 0, 1} {
			visit((bitsOf(f, size) + step) & (1<<(8*size) - 1))
		}
	}
	for p := -1075; p <= 1024; p++ {
		around(math.Ldexp(1, p))
		around(-math.Pow10(p / 3))
	}
	// No other float64 comes as near to a tie in its last digit without being one.
	for _, f := range []float64{1.3588129002659584e-245, 1.3076622631878654e65, 9.03725590277404e159, 9.03725590277404e160, 9.03725590277404e161, 9.03725590277404e162} {
		around(f)
	}
	repeat(func(r *rand.Rand) {
		visit(r.Uint64() >> (64 - 8*size))
		visit(bitsOf(math.Ldexp(float64(r.Uint64()>>r.IntN(64)), r.IntN(140)-100), size))
		around(float64(r.Uint64()>>r.IntN(64)) * math.Pow10(r.IntN(60)-30))
	})
}

func forBothSizes(t *testing.T, test func(t *testing.T, size int)) {
	for _, size := range []int{4, 8} {
		t.Run(fmt.Sprint("float", 8*size), func(t *testing.T) { test(t, size) })
	}
}

func TestFormatFloat(t *testing.T) {
	forBothSizes(t, func(t *testing.T, size int) {
		h := newHarness(t, func(b *ir.Builder) { FormatFloat(b, size, b.Cold(func() { FormatUint(b) })) })
		check := func(bits uint64) {
			var value any = floatOf(bits, size)
			if size == 4 {
				value = float32(floatOf(bits, size))
			}
			if got, ok := h.scalar("", bits, 0); ok {
				if want, err := json.Marshal(value); err != nil || got != string(want) {
					t.Fatalf("%#x is written %q, want %q", bits, got, want)
				}
			}
		}
		eachFloat(size, check)
		for name, next := range ordinaryFloats {
			h.ordinary(name, 0.005, func(r *rand.Rand) { check(bitsOf(next(r), size)) })
		}
	})
}

func TestFormatFixed(t *testing.T) {
	forBothSizes(t, func(t *testing.T, size int) {
		h := newHarness(t, func(b *ir.Builder) { FormatFixed(b, size) })
		check := func(bits uint64, decimals int) {
			if got, ok := h.scalar("", bits, uint64(decimals)); ok {
				if want := strconv.FormatFloat(floatOf(bits, size), 'f', decimals, 8*size); got != want {
					t.Fatalf("%#x is written %q, want %q", bits, got, want)
				}
			}
		}
		eachFloat(size, func(bits uint64) { check(bits, h.runs%(MaxFixedDecimals+1)) })
		for name, next := range ordinaryFloats {
			h.ordinary(name, 0, func(r *rand.Rand) { check(bitsOf(next(r), size), r.IntN(10)) })
		}
	})
}

func TestParseFloat(t *testing.T) {
	forBothSizes(t, func(t *testing.T, size int) {
		h := newHarness(t, func(b *ir.Builder) { ParseFloat(b, size) })
		check := func(text string) {
			if got, ok := h.scalar(text+",1.5", 0, 0); ok {
				number, bits := leadingNumber.FindString(text), uint64(h.Regs[ir.A])&(1<<(8*size)-1)
				if want, err := strconv.ParseFloat(number, 8*size); err != nil || got != number || bits != bitsOf(want, size) {
					t.Fatalf("%q: read %q as %#x, want %#x", text, got, bits, bitsOf(want, size))
				}
			}
		}
		for _, text := range []string{
			"", "-", "-0", "0e999", "-0.0e-5", "1.", ".5", "1e", "1e+", "01.5", "1.5.5", "1e0000000000000000000000000000000000001",
			"9007199254740993", "18446744073709551616", "18439999999999999999", "0.00000000000000000000001", "1e23",
			"1.7976931348623159e308", "3.4028236e38", "4.9e-324", "1e400", "1.00000017881393432617", "123456789012345678901234567890123",
		} {
			check(text)
		}
		r := rand.New(rand.NewPCG(5, 0))
		eachFloat(size, func(bits uint64) {
			f, next := floatOf(bits, size), floatOf(bits+1, size)
			text := strconv.FormatFloat(f, "eEgf"[r.IntN(4)], r.IntN(30)-1, 64)
			check(text)
			check(mutate(r, text, numberAlphabet))
			if math.Abs(f) < 1e40 && math.Abs(f) > 1e-40 && r.IntN(3) == 0 && math.Abs(next) < 1e41 {
				midway := new(big.Float).SetPrec(60).Add(big.NewFloat(f/2), big.NewFloat(next/2))
				check(midway.Text("eg"[r.IntN(2)], 14+r.IntN(16)))
			}
		})
		h.ordinary("25 decimals", 0.1, func(r *rand.Rand) { check(strconv.FormatFloat(r.Float64()*100, 'f', 25, 64)) })
		for name, next := range ordinaryFloats {
			h.ordinary(name, 0.005, func(r *rand.Rand) {
				text, _ := json.Marshal(next(r))
				check(string(text))
			})
		}
	})
}
