package pack

import (
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/plan"
)

// root is the way into generated code for the argument of a call, which spares later
// calls with its type the look-ups.
type root struct {
	node   *node // of the value
	entry  uintptr
	inWord bool    // the argument's data word is the value, and not its address
	words  uintptr // of the value, if it has pointers

	// short is compiled only for a flat struct, whose strings and byte slices are texts.
	short jit.Unit
	texts []*field
}

var roots plan.Cache[root]

// rootOf returns the root for an argument, or nil unless an earlier call had the same type and rules.
func (o *Options) rootOf(v any, direction Flags) *root {
	typeWord, p := plan.Unpack(v)
	if p == nil || !jit.Enabled() {
		return nil
	}
	r := o.rules(direction)
	return roots.Get(r.cacheKey(typeWord))
}

// noteRoot remembers that such an argument leads to n, unless that has no entry.
func (n *node) noteRoot(typeWord unsafe.Pointer, entry uintptr, inWord bool) {
	if entry == 0 {
		return
	}
	texts, flat := n.flatTexts()
	r := roots.GetOrBuild(n.cacheKey(typeWord), func() *root {
		r := &root{node: n, entry: entry, inWord: inWord, texts: texts}
		if n.Pointers != nil {
			r.words = n.Bytes / unsafe.Sizeof(entry)
		}
		return r
	})
	switch {
	case !flat || inWord:
	case n.flags&decoding != 0:
		r.compileShortDecoder()
	default:
		r.compileShortEncoder()
	}
}

// isZero reports whether the value at p, which has pointers and so is made of whole
// aligned words, is all zero.
func (r *root) isZero(p unsafe.Pointer) bool {
	var set uintptr
	for _, word := range unsafe.Slice((*uintptr)(p), r.words) {
		set |= word
	}
	return set == 0
}
