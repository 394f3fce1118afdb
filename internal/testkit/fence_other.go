//go:build !linux && !darwin

package testkit

import "testing"

// NewFence skips the test: package syscall cannot protect pages on this system.
func NewFence(t testing.TB, _ int) *Fence {
	t.Helper()
	t.Skip("no page protection on this system")
	return nil
}

func (f *Fence) setWritable(bool) { f.t.Fatal("no page protection on this system") }
