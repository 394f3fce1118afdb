package testkit

import (
	"fmt"
	"os"
	"strconv"
	"testing"
)

const (
	scaleVariable = "MACH_TEST_SCALE"
	seedVariable  = "MACH_TEST_SEED"

	shortScale     = 0.1
	maxFailedSeeds = 3
)

// Cases scales a number of random cases by MACH_TEST_SCALE, such as 0.05 under
// an emulator or 20 for a soak, or else to a tenth under -short. The result is
// at least 1.
func Cases(n int) int {
	scale := 1.0
	if text := os.Getenv(scaleVariable); text != "" {
		var err error
		if scale, err = strconv.ParseFloat(text, 64); err != nil || scale <= 0 {
			panic(fmt.Sprintf("testkit: %s=%q is not a positive number", scaleVariable, text))
		}
	} else if testing.Short() {
		scale = shortScale
	}
	return max(1, int(float64(n)*scale))
}

// Seeds runs test as a subtest for each of the first Cases(n) seeds, or for the
// seed in MACH_TEST_SEED alone, and gives up after a few failures. Under -v the
// last subtest named is the one that killed the process.
func Seeds(t *testing.T, n int, test func(t *testing.T, seed uint64)) {
	t.Helper()
	first, count := uint64(1), uint64(Cases(n))
	if Tracing() {
		seed, err := strconv.ParseUint(os.Getenv(seedVariable), 10, 64)
		if err != nil {
			t.Fatalf("%s: %v", seedVariable, err)
		}
		first, count = seed, 1
	}
	failed := 0
	for seed := first; seed-first < count; seed++ {
		if !t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { test(t, seed) }) {
			failed++
		}
		if failed == maxFailedSeeds {
			t.Fatalf("stopping after %d failed seeds; %s=%d runs the last one alone", failed, seedVariable, seed)
		}
	}
}

// Tracing reports whether a single seed was asked for. A test then logs each
// case before running it, because a fault in generated code cannot be recovered.
func Tracing() bool { return os.Getenv(seedVariable) != "" }
