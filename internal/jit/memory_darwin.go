package jit

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

// From XNU's syscalls.master, sys/codesign.h and kern/cs_blobs.h.
const (
	sysCsops    = 169
	csOpsStatus = 0

	csEnforcement = 0x1000
	csRuntime     = 0x10000
)

// checkCodeSigning fails if the process may run signed code only. The kernel could
// then let mprotect succeed, and kill the process at its first unsigned instruction.
func checkCodeSigning() error {
	if runtime.GOOS == "ios" {
		return errors.New("iOS runs signed code only")
	}
	var flags uint32
	// The pointer is converted within the call, which keeps flags in place.
	_, _, errno := syscall.Syscall6(sysCsops, uintptr(os.Getpid()), csOpsStatus, uintptr(unsafe.Pointer(&flags)), unsafe.Sizeof(flags), 0, 0)
	switch {
	case errno != 0:
		return fmt.Errorf("reading the code signing status: %w", errno)
	case flags&(csRuntime|csEnforcement) != 0:
		return errors.New("the hardened runtime or code signing enforcement is on")
	}
	return nil
}
