package alloc

import "math/bits"

// divisor divides the multiples of a number by it, with a shift and a product.
type divisor struct {
	shift   int
	inverse uint64 // of the number's odd part, modulo 2^64
}

func divisorOf(n uintptr) divisor {
	shift := bits.TrailingZeros64(uint64(n))
	odd := uint64(n) >> shift
	inverse := odd
	for range 5 { // Newton's iteration doubles the correct bits
		inverse *= 2 - odd*inverse
	}
	return divisor{shift, inverse}
}

func (d divisor) divide(multiple uintptr) int {
	return int(uint64(multiple) >> (d.shift & 63) * d.inverse)
}
