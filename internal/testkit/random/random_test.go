package random_test

import (
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
)

func TestSeedDecidesTheValue(t *testing.T) {
	destination := func(seed uint64) random.Destination {
		s := random.New(seed)
		s.Faults = true
		return s.Destination(s.Type())
	}
	const seeds = 200
	repeats := 0
	for seed := range uint64(seeds) {
		if diff := testkit.Diff(destination(seed), destination(seed)); diff != "" {
			t.Fatalf("seed %d gave two values: %s", seed, diff)
		}
		if testkit.Diff(destination(seed), destination(seed+1)) == "" {
			repeats++
		}
	}
	if repeats > seeds/100 {
		t.Errorf("%d of %d seeds gave the same value as the next", repeats, seeds)
	}
}

func TestTextOfHasTheLengthAsked(t *testing.T) {
	s := random.New(1)
	for n := range 2000 {
		if text := s.TextOf(n % 201); len(text) != n%201 {
			t.Fatalf("TextOf(%d) = %q", n%201, text)
		}
	}
}
