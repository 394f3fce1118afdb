// Package random makes Go types and values from a seed, for property tests.
// The same seed and the same calls give equal results in separate memory.
package random

import "math/rand/v2"

// Source is a seeded generator. Its exported fields may change between calls.
type Source struct {
	*rand.Rand

	// TagKey is the key of the tags on made-up struct fields.
	TagKey string
	// Faults lets values hold what a format may refuse: NaN, far years,
	// malformed raw text, and marshal methods that fail.
	Faults bool
	// Large gives a value a few strings, slices or maps of many KiB.
	Large bool

	budget  int   // parts that the current value may still have
	aliases []any // what the current value refers to
}

// New returns the generator of a seed, with "json" as its TagKey.
func New(seed uint64) *Source {
	return &Source{Rand: rand.New(rand.NewPCG(seed, 0x6d616368)), TagKey: "json"}
}

// OneIn is true once in n calls.
func (s *Source) OneIn(n int) bool { return s.IntN(n) == 0 }

// Pick returns one of the choices.
func Pick[T any](s *Source, choices ...T) T { return choices[s.IntN(len(choices))] }

// LargeSize returns a size in bytes on either side of a likely buffer size.
func (s *Source) LargeSize() int {
	return Pick(s, 1<<10, 4<<10, 4<<10, 4<<10, 8<<10, 64<<10) + s.IntN(129) - 64
}
