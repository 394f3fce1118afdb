// Package pack encodes and decodes kspack and MessagePack. Both describe themselves
// and key fields by name, so they share one walk over Go values: a Go engine that
// holds every rule (*_engine.go), an emitter for the common case (*_emit*.go) and a
// run loop that serves its exits (*_run.go). What differs is a [Format]'s spelling
// (kspack*.go, msgpack*.go).
package pack

import (
	"reflect"
	"sync"
	"time"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/limit"
)

// MaxDepth bounds the nesting of every value.
const MaxDepth = 10000

// Format is one way to spell items.
type Format struct {
	spelling
	name string
	flag Flags

	// sized is set for kspack. Its containers state their size in bytes, its items carry their
	// keys, and its times are objects.
	sized bool
	// nilIsNull is set if null stands for a nil slice or map, and hides from methods.
	nilIsNull bool
	// lenient is set if numbers convert between families, and strings and binaries mix.
	lenient bool
	// foldsCase is set if a key also matches a field in another case.
	foldsCase bool
	maxKey    int // the longest key, or 0 for no bound
	// null and emptyMap are how those are written as a whole value.
	null, emptyMap string

	encodeRoots, decodeRoots firstRoots

	once    sync.Once
	loaded  bool
	kernels kernels
}

// spelling is all that the walk does not know.
type spelling interface {
	typeRules
	grammar
	writerCode
	readerCode
}

// typeRules says how Go types map to items.
type typeRules interface {
	// special returns the kind of a type that is not encoded by its reflect.Kind alone.
	special(n *node) (k kind, ok bool)
	// layOut fills in the fields of a struct.
	layOut(n *node, in *inside)
	// anyType returns the Go type that an item starting with code usually has in an
	// any, or nil if that byte does not tell.
	anyType(code byte) reflect.Type
}

// grammar reads and writes items in Go.
type grammar interface {
	// appendKey starts a member, and returns what of its key the item must still carry.
	appendKey(b []byte, name string) ([]byte, key)
	// appendHead writes all of a scalar, or all of another item but its content.
	appendHead(b []byte, k key, h head) []byte
	// appendEnd completes the text or container that starts at b[start].
	appendEnd(b []byte, start int, c class) []byte
	appendTime(b []byte, k key, t time.Time) []byte

	// passPlain moves past the scalars and short texts that come next in c, a quicker way
	// than [Format.parse]. It stops at any other item and at any fault. c counts items, not members.
	passPlain(data []byte, pos int, c container) (next int, left int64)
	// readKey reads the key of the next member, and stops at the item for its value.
	// If the key is not text it returns false and consumes nothing.
	readKey(r *reader) (name []byte, ok bool, err error)
	// readTime consumes it, which has just been parsed, as a time.
	readTime(r *reader, it *item) (time.Time, error)
}

// parse fills in the item at data[it.start]. It is not part of the grammar, since a call
// through an interface would move every item to the heap.
func (f *Format) parse(data []byte, it *item) error {
	if f.sized {
		return kspack{}.parse(data, it)
	}
	return msgpack{}.parse(data, it)
}

// class is what an item is, whatever its spelling.
type class uint8

const (
	classInvalid class = iota
	classNull
	classBool
	classInt
	classUint
	classFloat
	classString
	classBinary
	classExtension
	classArray
	classMap
)

func (c class) String() string {
	return [...]string{
		"an invalid item", "null", "a bool", "an integer", "an unsigned integer", "a float",
		"a string", "binary data", "an extension", "an array", "a map",
	}[c]
}

// head is an item without its key and content.
type head struct {
	bits      uint64 // a scalar's value, a text's length or a container's count
	class     class
	width     uint8 // of a number, in bytes
	extension int8
}

// item is a head and its place in the input.
type item struct {
	head
	start          int
	keyFrom, keyTo int // both 0 unless the item carries a key
	from           int // where the content of a text starts
	next           int // where the next item starts, which in a container is the first within it
	end            int // of a sized container; past the input if that is cut short
}

// key is the name that an item carries, in a format that has it within the item.
type key struct {
	name  string
	named bool
}

// Flags are the options that change a type's plan or code.
type Flags uint32

// The flags.
const (
	ShareInput Flags = 1 << iota
	StructsAsArrays
	JSONTags

	decoding
	isKSPack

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

// kernels are the routines that all units of a format share.
type kernels struct {
	writeString, writeBinary jit.Routine // see emitWriteText
	copyOut                  jit.Routine // the B bytes at A
	findHeld                 jit.Routine // see output.EmitFindHeld
	copyIn                   jit.Routine // see emitCopyIn
	findField                jit.Routine // see emitFindField
	skipMember               jit.Routine // see emitSkipMember
	// These read a number in any of its spellings, or a null. They set A to its value and B to its end.
	readInt, readUint, readFloat32, readFloat64 jit.Routine

	writeKey             jit.Routine // kspack's
	writeInt, writeUint  jit.Routine // MessagePack's from here on
	writeArray, writeMap jit.Routine
	readTextHead         jit.Routine
}

// generates reports whether generated code may run.
func (f *Format) generates() bool {
	if !jit.Enabled() {
		return false
	}
	f.once.Do(f.load)
	return f.loaded
}

func (f *Format) load() {
	f.loaded = jit.Kernels(f.name+" kernels", func(e *jit.Emitter) {
		f.emitKernels(e, &f.kernels)
		emitWriterKernels(e, f)
		emitReaderKernels(e, f)
	})
}
