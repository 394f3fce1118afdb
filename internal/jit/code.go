package jit

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/jit/ir"
)

// regionSize is how much address space is reserved at a time. Keeping programs
// together lets them reach the kernels with direct calls.
const regionSize = 32 << 20

// region is the part of the current reservation that holds no code yet.
var region struct {
	sync.Mutex
	free []byte
}

// Code is a loaded program. It is never changed or unloaded.
type Code struct {
	origin uintptr
	labels []int
}

// Addr returns the address of a label.
func (c Code) Addr(l ir.Label) uintptr { return c.origin + uintptr(c.labels[l]) }

// Load lowers what b holds into pages of its own and makes them executable. It
// fails only if the system refuses the memory.
func Load(name string, b *ir.Builder) (Code, error) {
	program := withProbes(b.Program())
	region.Lock()
	defer region.Unlock()
	for {
		origin := uintptr(unsafe.Pointer(unsafe.SliceData(region.free)))
		image := lower(program, origin)
		size := (len(image.Bytes) + os.Getpagesize() - 1) &^ (os.Getpagesize() - 1)
		if size > len(region.free) {
			fresh, err := reserve(max(regionSize, 2*size))
			if err != nil {
				return Code{}, fmt.Errorf("the system refuses memory for code: %w", err)
			}
			region.free = fresh
			continue
		}
		if err := publish(region.free[:size], image.Bytes); err != nil {
			return Code{}, fmt.Errorf("the system refuses executable memory: %w", err)
		}
		region.free = region.free[size:]
		describe(name, origin, program, image)
		return Code{origin, image.Labels}, nil
	}
}
