package testkit_test

import (
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/mach/mach/internal/testkit"
)

var lastRead byte

func faults(f func()) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	f()
	return false
}

func TestFence(t *testing.T) {
	fence := testkit.NewFence(t, 3)
	// The addresses lie in the fence's own mapping, which the collector ignores.
	readAt := func(b []byte, offset int) func() {
		return func() { lastRead = *(*byte)(unsafe.Add(unsafe.Pointer(&b[0]), offset)) }
	}
	b := fence.AtEnd([]byte("abc"))
	if faults(readAt(b, 2)) || lastRead != 'c' {
		t.Error("the last byte cannot be read")
	}
	if !faults(readAt(b, 3)) {
		t.Error("the byte after the end can be read")
	}
	if !faults(func() { b[0] = 'x' }) {
		t.Error("the copy can be written")
	}
	if !faults(readAt(fence.AtStart([]byte("abc")), -1)) {
		t.Error("the byte before the start can be read")
	}
}
