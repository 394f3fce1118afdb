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
)

// MaxDepth bounds the nesting of every value.
const MaxDepth = 10000

// Format is one way to spell items.
type Format struct {
	spelling
	name string
	flag Flags

	// isKSPack is set if containers are sized, stating their length in bytes, items carry their
	// keys, and times are objects.
	isKSPack bool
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
	if f.isKSPack {
		return kspack{}.parse(data, it)
	}
	return msgpack{}.parse(data, it)
}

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
