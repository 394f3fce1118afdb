package jit

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

// reserve returns size bytes of inaccessible address space.
func reserve(size int) ([]byte, error) {
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, err
	}
	// The reservation is outside Go's heap and is never released.
	return unsafe.Slice((*byte)(Pointer(start)), size), nil
}

// publish fills reserved pages with code and leaves them executable and read-only.
// Under Arbitrary Code Guard, VirtualProtect refuses that with an error.
func publish(pages, code []byte) error {
	start, size := uintptr(unsafe.Pointer(unsafe.SliceData(pages))), uintptr(len(pages))
	if _, err := windows.VirtualAlloc(start, size, windows.MEM_COMMIT, windows.PAGE_READWRITE); err != nil {
		return err
	}
	copy(pages, code)
	if ok, _, err := flushInstructionCache.Call(uintptr(windows.CurrentProcess()), start, size); ok == 0 {
		return err
	}
	var previous uint32
	return windows.VirtualProtect(start, size, windows.PAGE_EXECUTE_READ, &previous)
}
