// Package jsonenc encodes Go values as JSON. The Go engine (engine*.go) holds every
// rule. The emitter (emit*.go) compiles the common case, and the run loop (run.go)
// serves its exits.
package jsonenc

import (
	"unsafe"

	"github.com/mach/mach/internal/plan"
)

// Flags are the options that change the generated code.
type Flags uint32

// The flags. All clear is the behaviour of encoding/json.
const (
	NoEscapeHTML Flags = 1 << iota
	UnsortedMaps
	NilAsEmpty
	fixedDecimals // their number is in the bits from decimalsShift

	// The rest describe one node and are not passed on to the nodes within it.
	addressable // methods with pointer receivers count
	pointee     // addressable, and errors name the pointer type
	quoted      // a field tagged "string"

	nodeFlags     = addressable | pointee | quoted
	decimalsShift = 8
)

// MaxDecimals bounds the argument of [Decimals].
const MaxDecimals = 255

// Decimals returns the flags that write every float with n decimals.
func Decimals(n int) Flags { return fixedDecimals | Flags(n)<<decimalsShift }

func (f Flags) decimals() (n int, fixed bool) { return int(f >> decimalsShift), f&fixedDecimals != 0 }

func (f Flags) escapeHTML() bool { return f&NoEscapeHTML == 0 }

// Func appends the JSON for the value at p, in place of its type's own rules.
type Func func(dst []byte, p unsafe.Pointer) ([]byte, error)

// Options configure one call.
type Options struct {
	Flags  Flags
	Custom *plan.TypeSet
	Funcs  []Func // in the order of Custom
}
