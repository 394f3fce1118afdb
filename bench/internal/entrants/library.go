// Package entrants lists the libraries that are measured. An entry in All enters a
// library in every command and suite of its format.
package entrants

import (
	"bytes"
	"io"
	"slices"

	"github.com/mach/mach/bench/harness"
)

// The formats.
const (
	JSON    = "json"
	Proto   = "proto"
	Msgpack = "msgpack"
	KSPack  = "kspack"
	Gob     = "gob"
	BSON    = "bson"
)

// The names that mean the same in every format.
const (
	Mach = "mach"
	Std  = "std" // the standard library
)

// A Library enters every case for which it has the function.
type Library struct {
	Format, Name string
	Module       string       // its path, for the version that is recorded
	Role         harness.Role // if not Subject for mach, or Peer for any other
	Generated    bool         // needs a build step for each type
	// Adapt converts a value or target to what the library takes, and returns
	// nil for a type that it cannot handle. Most libraries need none.
	Adapt func(any) any
	// Agreement is how close its JSON must be to the standard package's.
	Agreement Agreement
	// OwnNumbers lets it decode a JSON number into an interface as an integer.
	OwnNumbers bool

	Marshal    func(any) ([]byte, error)
	Append     func([]byte, any) ([]byte, error)
	Unmarshal  func([]byte, any) error
	NewEncoder func(io.Writer) Encoder
	NewDecoder func(io.Reader) Decoder
	Valid      func([]byte) bool
	Compact    func(*bytes.Buffer, []byte) error
	Indent     func(dst *bytes.Buffer, src []byte, prefix, indent string) error
	// Parts makes the functions for one case, which may share memory between calls.
	Parts func() Parts
}

type (
	Encoder interface{ Encode(any) error }
	Decoder interface{ Decode(any) error }
)

// Agreement is a degree of likeness between two JSON texts.
type Agreement int

const (
	SameTokens Agreement = iota // numbers and escapes may be spelt differently
	SameBytes
	SameValue // members may also be in any order
)

// ID returns the format and the name.
func (l Library) ID() harness.ID { return harness.ID{Format: l.Format, Name: l.Name} }

// As returns the library in another role.
func (l Library) As(role harness.Role) Library {
	l.Role = role
	return l
}

// Adapted returns v as the library takes it, or nil if it cannot.
func (l Library) Adapted(v any) any {
	if l.Adapt == nil {
		return v
	}
	return l.Adapt(v)
}

// Entrant returns the library doing one case.
func (l Library) Entrant(run func(n int) error, check func() error) *harness.Entrant {
	role := l.Role
	if role == "" {
		if role = harness.Peer; l.Name == Mach {
			role = harness.Subject
		}
	}
	return &harness.Entrant{ID: l.ID(), Role: role, Run: run, Check: check}
}

// Where returns the wanted libraries.
func Where(want func(Library) bool) []Library {
	return slices.DeleteFunc(slices.Clone(All), func(l Library) bool { return !want(l) })
}

// Of returns the libraries of a format, with mach first.
func Of(format string) []Library { return Where(func(l Library) bool { return l.Format == format }) }

// Get returns one library, which must exist.
func Get(format, name string) Library {
	return Where(func(l Library) bool { return l.Format == format && l.Name == name })[0]
}

// Modules returns the module paths of the libraries.
func Modules() (paths []string) {
	for _, l := range All {
		paths = append(paths, l.Module)
	}
	return paths
}
