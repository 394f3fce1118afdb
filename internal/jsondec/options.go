// Package jsondec decodes JSON into Go values. The Go engine (engine*.go) holds
// every rule. The emitter (emit*.go) compiles the common case, and the run loop
// (run*.go) serves its exits.
package jsondec

import (
	"unsafe"

	"github.com/mach/mach/internal/plan"
)

// Flags are the options that change the generated code.
type Flags uint32

// The flags. All clear is the behaviour of encoding/json.
const (
	NumbersAsText Flags = 1 << iota
	NumbersAsInt64
	CaseSensitive
	RejectUnknown
	RejectDuplicates
	ShareInput
	SlabStructs

	// The rest describe one node and are not passed on to the nodes within it.
	withoutMethods
	withoutFuncs
)

// Func decodes valid JSON text into the value at p, in place of its type's own rules.
type Func func(text []byte, p unsafe.Pointer) error

// Options configure one call.
type Options struct {
	Flags Flags
	// ReadOnly is set if the input is a string's memory or a pooled buffer. User code
	// then gets a copy.
	ReadOnly bool
	MaxDepth int // from 1 to jsonwire.MaxDepth
	Custom   *plan.TypeSet
	Funcs    []Func // in the order of Custom
}
