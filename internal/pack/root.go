package pack

import (
	"sync/atomic"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/plan"
)

// root is the way into generated code for the argument of a call, which spares later
// calls with its type the look-ups.
type root struct {
	typeWord unsafe.Pointer
	node     *node // of the value
	entry    uintptr
	inWord   bool    // the argument's data word is the value, and not its address
	words    uintptr // of the value, if it has pointers

	// short is compiled only for a flat struct, whose strings and byte slices are texts.
	short jit.Unit
	texts []*field
}

var roots plan.Cache[root]

// firstRoots has, for one format and direction, the first root with default rules that came to each place.
// It is quicker than the cache, and a place is written to only once.
type firstRoots [128]atomic.Pointer[root]

// place returns where the root for a type may be.
func (t *firstRoots) place(typeWord unsafe.Pointer) *atomic.Pointer[root] {
	return &t[uintptr(typeWord)/32%uintptr(len(t))] // a type's descriptor has at least 32 bytes
}

// find returns the root for a type, or nil if [Options.rootOf] must be asked.
func (t *firstRoots) find(typeWord unsafe.Pointer, o *Options) *root {
	if r := t.place(typeWord).Load(); r != nil && r.typeWord == typeWord && o.Flags == 0 && o.Extensions == nil {
		return r
	}
	return nil
}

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
		r := &root{typeWord: typeWord, node: n, entry: entry, inWord: inWord, texts: texts}
		if n.Pointers != nil {
			r.words = n.Bytes / unsafe.Sizeof(entry)
		}
		return r
	})
	first, compileShort := &n.format.encodeRoots, r.compileShortEncoder
	if n.flags&decoding != 0 {
		first, compileShort = &n.format.decodeRoots, r.compileShortDecoder
	}
	if n.flags&^decoding == n.format.flag && n.extensions == nil {
		first.place(typeWord).CompareAndSwap(nil, r)
	}
	if flat && !inWord {
		compileShort()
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
