package cases

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// A source makes plausible field values from a fixed seed.
type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(1, 2))} }

var vocabulary = strings.Fields(`amber basket cedar delivery engine fig garden harbour
	island jacket kettle lantern meadow notebook oak parcel quarry river signal timetable
	umbrella valley warehouse yard zinc to of with express replacement`)

func (r source) flip() bool { return r.IntN(2) == 0 }

func (r source) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r source) word() string { return r.pick(vocabulary...) }

func (r source) words(n int) string { return strings.Join(list(r, n, source.word), " ") }

func (r source) key() string { return r.word() + "-" + r.hex(4) }

func (r source) name() string {
	return r.pick("Ada", "Bruno", "Chidi", "Margarethe") + " " + r.pick("Ito", "Novak", "Okafor", "Lindqvist")
}

func (r source) email() string { return r.word() + "." + r.word() + "@example.com" }

func (r source) ip() string { return fmt.Sprintf("10.%d.%d.%d", r.IntN(256), r.IntN(256), r.IntN(256)) }

func (r source) url() string {
	return fmt.Sprintf("https://example.com/%s?q=%s&page=%d", r.word(), r.word(), r.IntN(50))
}

func (r source) hex(digits int) string {
	return string(list(r, digits, func(r source) byte { return "0123456789abcdef"[r.IntN(16)] }))
}

// time returns a whole second in UTC.
func (r source) time() time.Time { return time.Unix(1e9+r.Int64N(7e8), 0).UTC() }

// decimal returns a number up to limit with at most the given decimal places.
func (r source) decimal(limit float64, places int) float64 {
	scale := math.Pow10(places)
	return math.Round(r.Float64()*limit*scale) / scale
}

// maybe returns a pointer to v two times in three, and otherwise nil.
func maybe[T any](r source, v T) *T {
	if r.IntN(3) == 0 {
		return nil
	}
	return &v
}

func list[T any](r source, n int, generate func(source) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = generate(r)
	}
	return items
}

func listOf[T any](n int, generate func(source) T) func(source) []T {
	return func(r source) []T { return list(r, n, generate) }
}

func table[T any](r source, n int, generate func(source) T) map[string]T {
	entries := make(map[string]T, n)
	for len(entries) < n {
		entries[r.key()] = generate(r)
	}
	return entries
}
