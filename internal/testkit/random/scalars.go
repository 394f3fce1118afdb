package random

import (
	"math"
	"strconv"
	"time"
)

// Uint returns an integer of at most the given width, of any length and often
// next to a power of two or ten.
func (s *Source) Uint(bits int) uint64 {
	var n uint64
	switch s.IntN(6) {
	case 0:
		n = s.Uint64N(3)
	case 1:
		n = 1<<s.IntN(bits+1) + s.Uint64N(3) - 1
	case 2:
		n = uint64(math.Pow10(s.IntN(20))) + s.Uint64N(3) - 1
	default:
		n = s.Uint64() >> (63 - s.IntN(bits))
	}
	return n << (64 - bits) >> (64 - bits)
}

// Int is Uint with a sign.
func (s *Source) Int(bits int) int64 {
	n := int64(s.Uint(bits))
	if s.OneIn(3) {
		n = -n
	}
	return n << (64 - bits) >> (64 - bits)
}

var edgeFloats = []float64{
	0, 1, 0.1, 0.5, 0.3, 1e-6, 1e-7, 1e15, 1e20, 1e21, 1e22, 1e23, 1 << 24, 1 << 53, 1 << 63, 1 << 64,
	math.MaxFloat32, math.SmallestNonzeroFloat32, 0x1p-126, math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-1022,
}

// Float returns a number that a float of 32 or 64 bits holds exactly. It is
// finite unless Faults is set.
func (s *Source) Float(bits int) float64 {
	if s.fault() {
		return Pick(s, math.NaN(), math.Inf(1), math.Inf(-1))
	}
	for {
		f := s.magnitude(bits)
		if s.OneIn(6) {
			f = neighbour(f, Pick(s, 0, math.Inf(1)), bits)
		}
		if bits == 32 {
			f = float64(float32(f))
		}
		if s.OneIn(3) {
			f = -f
		}
		if !math.IsNaN(f) && !math.IsInf(f, 0) {
			return f
		}
	}
}

func (s *Source) magnitude(bits int) float64 {
	switch s.IntN(8) {
	case 0:
		return Pick(s, edgeFloats...)
	case 1:
		return float64(s.Uint(64))
	case 2, 3:
		return float64(s.Uint(40)) / math.Pow10(s.IntN(12))
	case 4:
		return s.Float64() * math.Pow10(s.IntN(34)-10)
	case 5:
		return Pick(s, math.Pow10(s.IntN(632)-323), math.Ldexp(1, s.IntN(2098)-1074))
	}
	if bits == 32 {
		return float64(math.Float32frombits(s.Uint32()))
	}
	return math.Float64frombits(s.Uint64())
}

func neighbour(f, towards float64, bits int) float64 {
	if bits == 32 {
		return float64(math.Nextafter32(float32(f), float32(towards)))
	}
	return math.Nextafter(f, towards)
}

// Decimal returns a number in JSON's grammar, of any length and magnitude.
func (s *Source) Decimal() string {
	switch s.IntN(4) {
	case 0:
		return strconv.FormatInt(s.Int(64), 10)
	case 1:
		finite := Source{Rand: s.Rand}
		return strconv.FormatFloat(finite.Float(64), Pick[byte](s, 'g', 'e', 'E'), Pick(s, -1, -1, s.IntN(25)), 64)
	}
	text := Pick(s, "", "", "-") + Pick(s, "0", strconv.Itoa(1+s.IntN(9))+s.digits(s.IntN(22)))
	if !s.OneIn(3) {
		text += "." + Pick(s, "", "", "0", "0000000") + s.digits(1+s.IntN(22))
	}
	if s.OneIn(3) {
		text += Pick(s, "e", "E") + Pick(s, "", "+", "-", "-0") + strconv.Itoa(s.IntN(Pick(s, 5, 25, 45, 330)))
	}
	return text
}

func (s *Source) digits(n int) string { return s.letters(n, Pick(s, "0123456789", "0123456789", "09")) }

func (s *Source) letters(n int, alphabet string) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[s.IntN(len(alphabet))]
	}
	return string(b)
}

// The pieces that take a string off the simplest path.
var (
	Escaped   = []string{`"`, `\`, `\\`, "/", "\n", "\r", "\t", "\b", "\f", "\x00", "\x1f", "\x7f", "<", ">", "&", "'"}
	NonASCII  = []string{"é", "\u0080", "\u07ff", "\u0800", "世", "\u2027", "\u2028", "\u2029", "\u202a", "\ud7ff", "\ue000", "\ufffd", "\uffff", "😀", "\U00010000", "\U0010ffff"}
	Malformed = []string{"\x80", "\xbf", "\xff", "\xc0\x80", "\xc1\xbf", "\xc3", "\xe2\x80", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf0\x9f\x98", "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80", "\xf5\x80\x80\x80"}
)

// Text returns a string of 0 to 200 bytes, more often a short one.
func (s *Source) Text() string { return s.TextOf(s.IntN(Pick(s, 3, 12, 12, 40, 201))) }

// TextOf returns a string of n bytes: plain, or with few or many odd pieces.
func (s *Source) TextOf(n int) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCXYZ0123456789    .,:-_{}[]!#~"
	kinds := Pick(s, nil, nil, nil, [][]string{Escaped}, [][]string{NonASCII}, [][]string{Escaped, NonASCII}, [][]string{Escaped, NonASCII, Malformed})
	if kinds == nil {
		return s.letters(n, plain)
	}
	longestRun := Pick(s, 0, 5, n)
	var b []byte
	for len(b) < n {
		b = append(b, s.letters(s.IntN(longestRun+1), plain)...)
		if piece := Pick(s, Pick(s, kinds...)...); len(b)+len(piece) <= n {
			b = append(b, piece...)
		} else {
			b = append(b, 'x')
		}
	}
	return string(b[:n])
}

// Time returns a time without a monotonic reading. Unless Faults is set, RFC
// 3339 can express its year and zone.
func (s *Source) Time() time.Time {
	if s.OneIn(10) {
		return time.Time{}
	}
	year := Pick(s, 1970+s.IntN(70), 1970+s.IntN(70), s.IntN(9999), Pick(s, 0, 1, 1600, 1900, 1969, 2000, 2100, 9999))
	offset := Pick(s, 0, 3600*(s.IntN(27)-12), 60*(s.IntN(2879)-1439), s.IntN(7200)-3600)
	if s.fault() {
		year = Pick(s, -1, 10000, 123456)
	}
	if s.fault() {
		offset = Pick(s, 24, -24, 100) * 3600
	}
	zone := Pick(s, time.UTC, time.UTC, time.Local, time.FixedZone("", offset), time.FixedZone("ODD", offset))
	unit := int(math.Pow10(s.IntN(10)))
	day := Pick(s, 1, 59, 60, 61, 365, 1+s.IntN(365), 1+s.IntN(365))
	return time.Date(year, 1, day, 0, 0, Pick(s, 0, 86399, s.IntN(86400), s.IntN(86400)), s.IntN(1e9)/unit*unit, zone)
}

func (s *Source) fault() bool { return s.Faults && s.OneIn(8) }
