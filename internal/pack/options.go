package pack

import "github.com/mach/mach/internal/limit"

// Flags are the options that change a type's plan or code.
type Flags uint32

// The flags.
const (
	ShareInput Flags = 1 << iota
	StructsAsArrays
	JSONTags

	decoding
	kspackFormat

	notDecoding Flags = 0
)

// Options configure one call.
type Options struct {
	Format            *Format
	Extensions        *Extensions
	MaxSize, MaxDepth int
	Flags             Flags
	SortedMaps        bool
	RejectUnknown     bool
}

func (o *Options) depthLimit() int { return limit.Depth(o.MaxDepth, MaxDepth) }
