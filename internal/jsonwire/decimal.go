package jsonwire

import (
	"math"
	"math/bits"
)

// maxDigits is how many digits always fit a uint64.
const maxDigits = 19

var powersOfTen = func() (powers [maxDigits + 1]uint64) {
	powers[0] = 1
	for i := range maxDigits {
		powers[i+1] = 10 * powers[i]
	}
	return powers
}()

// Decimal is the commonest kind of number, which is read in a fraction of strconv's time:
// it has no exponent and at most 19 digits.
type Decimal struct {
	Digits   uint64 // without the point
	Decimals int    // how many of them follow the point
	Negative bool
}

// ReadDecimal returns the number at data[i] and its end, or 0 for that if the text there is no [Decimal].
func ReadDecimal(data []byte, i int) (d Decimal, end int) {
	if d.Negative = byteAt(data, i) == '-'; d.Negative {
		i++
	}
	d.Digits, end = moreDigits(0, data, i)
	count := end - i
	if count == 0 || count > 1 && data[i] == '0' {
		return d, 0
	}
	if point := end; byteAt(data, point) == '.' {
		d.Digits, end = moreDigits(d.Digits, data, point+1)
		if d.Decimals = end - point - 1; d.Decimals == 0 {
			return d, 0
		}
	}
	if count+d.Decimals > maxDigits || byteAt(data, end)|0x20 == 'e' {
		return d, 0
	}
	return d, end
}

// moreDigits puts the digits from data[i] on after those of value, and returns their end.
func moreDigits(value uint64, data []byte, i int) (uint64, int) {
	for {
		w := wordAt(data, i)
		n := bits.TrailingZeros64(flagNonDigits(w)) >> 3
		// The digits move to the top, and each step then joins neighbours.
		w = w << (64 - 8*uint(n)) & (0x0F * eachByte)
		w = w * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
		w = w * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
		if value, i = value*powersOfTen[n]+w*(10000<<32+1)>>32, i+n; n < 8 {
			return value, i
		}
	}
}

// Float64 returns the nearest float64.
func (d Decimal) Float64() (f float64) {
	if divisor := powersOfTen[d.Decimals]; d.Digits < 1<<53 {
		f = float64(int64(d.Digits)) / math.Pow10(d.Decimals) // both are exact, so one division rounds rightly
	} else {
		// The quotient has at least 62 bits. With any remainder in the lowest, converting it rounds rightly.
		up, down := bits.LeadingZeros64(d.Digits), bits.LeadingZeros64(divisor)
		quotient, remainder := bits.Div64(d.Digits<<up>>2, d.Digits<<up<<62, divisor<<down)
		f = float64(int64(quotient|min(remainder, 1))) * math.Float64frombits(uint64(1023+down-up-62)<<52)
	}
	if d.Negative {
		return -f
	}
	return f
}
