package jsondec

import (
	"bytes"
	"unsafe"

	"github.com/mach/mach/internal/jsonwire"
)

// maxSnapshot bounds the root that is copied so that it can be restored. A larger
// one waits for the input to be checked.
const maxSnapshot = 8 << 10

// snapshotRoot copies the root and keeps what it points to.
func (d *machine) snapshotRoot(n *node, p unsafe.Pointer) {
	if n.Pointers == nil {
		copy(unsafe.Slice((*byte)(d.savedAt(0)), n.Bytes), unsafe.Slice((*byte)(p), n.Bytes))
		return
	}
	// A type with pointers is made of whole aligned words.
	words := unsafe.Slice((*uintptr)(p), n.Bytes/unsafe.Sizeof(uintptr(0)))
	saved := d.snapshot[:len(words)]
	var anySet uintptr
	for i, w := range words {
		saved[i] = w
		anySet |= w
	}
	if anySet != 0 {
		d.arena.KeepReferents(n.Type, p, 1)
	}
}

func (d *machine) savedAt(offset uintptr) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(&d.snapshot), offset)
}

// undo restores from the snapshot what the value at text[i] names, in the n at an
// offset of the root. It touches nothing else: other goroutines may be using that.
// The text is valid as far as it goes.
func (d *machine) undo(n *node, root unsafe.Pointer, offset uintptr, text []byte, i int) {
	var more bool
	switch {
	case n.Bytes == 0:
	case n.kind == kindStruct && i < len(text) && text[i] == '{':
		for i, more = jsonwire.NextItem(text, i); more; i, more = jsonwire.NextItem(text, i) {
			end := jsonwire.StringEnd(text, i)
			key, ok := jsonwire.Unquote(text[i:end], &d.scratch)
			if i = jsonwire.MemberValue(text, end); !ok {
				return
			}
			if f := n.in().lookup(key); f != nil && len(f.Hops) > 0 {
				// The snapshot's pointers are on the keep list.
				*pointerAt(unsafe.Add(root, offset+f.Hops[0].Offset)) = *pointerAt(d.savedAt(offset + f.Hops[0].Offset))
			} else if f != nil {
				d.undo(f.node, root, offset+f.Offset, text, i)
			}
			if i < len(text) {
				i = jsonwire.ValueEnd(text, i)
			}
		}
	case n.kind == kindArray && i < len(text) && text[i] == '[':
		elem := n.in().elem
		for index := range uintptr(n.Len()) {
			if i, more = jsonwire.NextItem(text, i); !more {
				// An element was begun if the text ends, or has the wrong closer, where one is due.
				if last := bytes.TrimRight(bytes.TrimSuffix(text[:i], []byte("}")), " \t\r\n"); last[len(last)-1] == '[' || last[len(last)-1] == ',' {
					d.undo(elem, root, offset+index*elem.Bytes, text, len(text))
				}
				return
			}
			d.undo(elem, root, offset+index*elem.Bytes, text, i)
			i = jsonwire.ValueEnd(text, i)
		}
	case n.kind != kindStruct && n.kind != kindArray && !n.exposed():
		// The snapshot's pointers are on the keep list, so it can stand in for a typed copy.
		n.ValueAt(unsafe.Add(root, offset)).Set(n.ValueAt(d.savedAt(offset)))
	}
}
