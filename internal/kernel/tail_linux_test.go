package kernel

import (
	"math/rand/v2"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestEncodeBase64BesideUnreadablePages(t *testing.T) {
	check, size := base64Encoder(t), os.Getpagesize()
	pages, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	page := pages[size : 2*size]
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	randomBytes(rand.New(rand.NewPCG(6, 0)), page)
	for n := 1; n < 130; n++ {
		for gap := range 40 {
			check(page[gap:][:n])
			check(page[size-gap-n:][:n])
		}
	}
	if err := unix.Munmap(pages); err != nil {
		t.Error(err)
	}
}
