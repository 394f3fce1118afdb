//go:build linux || darwin

package jit

import "golang.org/x/sys/unix"

// reserve returns size bytes of inaccessible address space.
func reserve(size int) ([]byte, error) {
	if err := checkCodeSigning(); err != nil {
		return nil, err
	}
	return unix.Mmap(-1, 0, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// publish fills reserved pages with code and leaves them executable and read-only.
// Linux refuses that with an error, under SELinux, seccomp and PR_SET_MDWE alike.
func publish(pages, code []byte) error {
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	copy(pages, code)
	syncInstructions(pages[:len(code)])
	return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC)
}
