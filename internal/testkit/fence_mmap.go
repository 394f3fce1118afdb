//go:build linux || darwin

package testkit

import (
	"os"
	"syscall"
	"testing"
)

// NewFence maps room for size bytes, until the test ends.
func NewFence(t testing.TB, size int) *Fence {
	t.Helper()
	page := os.Getpagesize()
	size = (size/page + 1) * page
	all, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatalf("mapping a fence: %v", err)
	}
	t.Cleanup(func() {
		if err := syscall.Munmap(all); err != nil {
			t.Errorf("unmapping a fence: %v", err)
		}
	})
	f := &Fence{t, all[page : page+size : page+size]}
	f.setWritable(false)
	return f
}

func (f *Fence) setWritable(writable bool) {
	protection := syscall.PROT_READ
	if writable {
		protection |= syscall.PROT_WRITE
	}
	if err := syscall.Mprotect(f.pages, protection); err != nil {
		f.t.Fatalf("protecting a fence: %v", err)
	}
}
