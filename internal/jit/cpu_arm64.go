package jit

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/mach/mach/internal/jit/arm64"
	"github.com/mach/mach/internal/jit/ir"
)

const (
	vectorWidth    = arm64.Width
	instructionSet = "NEON"
)

func hasFullVectors() bool { return false }

func lower(p ir.Program, origin uintptr) ir.Image { return arm64.Lower(p, origin) }

// Go itself requires all that the back end uses.
func missingCPU() string { return "" }

// enter is as on amd64.
func enter(m *Machine, pc uintptr) unsafe.Pointer

// cacheType returns the register CTR_EL0, which Linux lets a program read and macOS does not.
func cacheType() uint64

// cleanData and invalidateInstructions work on every line of code, which starts
// at the start of one, and wait until all cores have seen that.
func cleanData(code []byte, line uintptr)
func invalidateInstructions(code []byte, line uintptr)

// syncInstructions makes code that was just written visible to instruction fetch.
//
// It runs before the pages first become executable. No core can have fetched from
// them until then, so none holds stale instructions, and the cores that go on to
// run the code need no barrier of their own.
func syncInstructions(code []byte) {
	if runtime.GOOS == "darwin" {
		// Apple's CPUs have lines of 64 bytes and need no cleaning, but some need a
		// barrier at least every 20 lines.
		for lines := range slices.Chunk(code, 16*64) {
			invalidateInstructions(lines, 64)
		}
		return
	}
	const dataCoherent, instructionsCoherent = 1 << 28, 1 << 29 // IDC and DIC
	caches := cacheType()
	toClean, toInvalidate := code, code
	if caches&dataCoherent != 0 {
		toClean = nil
	}
	if caches&instructionsCoherent != 0 {
		toInvalidate = nil
	}
	cleanData(toClean, 4<<(caches>>16&15))
	invalidateInstructions(toInvalidate, 4<<(caches&15))
}
