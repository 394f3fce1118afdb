package pack

import "unsafe"

// root is the way into generated code for the argument of a call, which spares later
// calls with its type the look-ups.
type root struct {
	typeWord   unsafe.Pointer
	format     *Format
	extensions *Extensions
	flags      Flags
	inWord     bool  // the argument's data word is the value, and not its address
	node       *node // of the value
	entry      uintptr
	words      uintptr // of the value, if it has pointers
}

// roots has those that one encoder or decoder has met lately.
type roots [32]root

// place returns where the root for a type is, if it is anywhere.
func (r *roots) place(typeWord unsafe.Pointer) *root {
	return &r[uintptr(typeWord)/32%uintptr(len(r))] // a type's descriptor has at least 32 bytes
}

// note remembers n, unless it has no entry.
func (r *root) note(typeWord unsafe.Pointer, o *Options, n *node, entry uintptr, inWord bool) {
	if entry != 0 {
		*r = root{typeWord, o.Format, o.Extensions, o.Flags, inWord, n, entry, 0}
		if n.Pointers != nil {
			r.words = n.Bytes / unsafe.Sizeof(entry)
		}
	}
}

func (r *root) matches(typeWord unsafe.Pointer, o *Options) bool {
	return r.typeWord == typeWord && r.format == o.Format && r.flags == o.Flags && r.extensions == o.Extensions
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
