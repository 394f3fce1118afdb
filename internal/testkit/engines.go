// Package testkit holds what the tests of every format share: running a test
// under both engines, seeded cases, the public test data, fenced memory and a
// strict comparison of Go values.
package testkit

import (
	"testing"

	"github.com/mach/mach/internal/jit"
)

// Runner is a *testing.T or a *testing.B.
type Runner[T any] interface {
	testing.TB
	Run(name string, f func(T)) bool
}

// Engines runs test twice, as the subtests "generated" and "portable". The
// choice of engine is process-wide, so no test that uses it may be parallel.
func Engines[T Runner[T]](t T, test func(T)) {
	t.Run("generated", func(t T) {
		NeedGenerated(t)
		test(t)
	})
	t.Run("portable", func(t T) {
		Portably(func() { test(t) })
	})
}

// NeedGenerated skips the test where generated code does not run.
func NeedGenerated(t testing.TB) {
	t.Helper()
	if !jit.Enabled() {
		t.Skip("generated code does not run in this build")
	}
}

// Portably calls f with the Go engine selected.
func Portably(f func()) {
	resume := jit.Suspend()
	defer resume()
	f()
}
