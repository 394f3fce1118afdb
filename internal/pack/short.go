package pack

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/plan"
)

// A flat struct has only a few bools, numbers and texts. A short message of one needs no
// nesting stack and no arena, so its machine is on the goroutine's stack, which costs less
// than a pooled one. That code is never resumed: after any exit, a pooled machine starts again.

const (
	maxFlatFields = 16
	maxFlatTexts  = 6
	// shortOutput is the room for a message, by a generous measure.
	shortOutput = 256
	// itemRoom bounds the head, scalar and terminators of one member, in either format.
	itemRoom = 12
	// shortInput bounds a message to decode, and so what one kept text holds alive.
	shortInput = 1024
	// shortSlots are enough for one struct, in either direction.
	shortSlots = 2
)

// flatTexts returns the strings and byte slices of n, if it is a flat struct. The code for its
// fields must reach no state beyond a [writeState] or a [readState], which is all that the stack has.
func (n *node) flatTexts() (texts []*field, flat bool) {
	if n.kind != kindStruct || len(n.in().fields) > maxFlatFields {
		return nil, false
	}
	for _, f := range n.in().fields {
		if !f.node.compiles || f.node.kind > kindBytes || len(f.Hops) > 0 || f.omit == omitDeep {
			return nil, false
		} else if f.node.kind >= kindString {
			texts = append(texts, f)
		}
	}
	return texts, len(texts) <= maxFlatTexts
}

type shortEncoder struct {
	writeState
	slots  [shortSlots]uintptr
	buffer [shortOutput + textBlock]byte // a wide store may reach past the output
}

// compileShortEncoder builds code that leaves the size of the output in A.
func (r *root) compileShortEncoder() {
	n, room := r.node, shortOutput-itemRoom
	for _, f := range n.in().fields {
		room -= itemRoom + len(f.Name)
	}
	if room < 0 {
		return
	}
	r.short.Compile(n.format.name+" encode "+n.String()+", short", func(e *jit.Emitter) {
		w, v := newWriter(e, n.format), source{node: n}
		w.Mov(A, Imm(0))
		for _, f := range r.texts {
			w.Add(A, A, At(Base, f.Offset+unsafe.Offsetof(plan.Slice{}.Len)))
		}
		w.If(A, Above, Imm(room), w.AskRoom(w.Here()))
		w.Used = 0
		w.FrameAt(At(State, unsafe.Offsetof(shortEncoder{}.slots)), shortSlots)
		w.Lea(Cursor, At(State, unsafe.Offsetof(shortEncoder{}.buffer)))
		w.Add(Limit, Cursor, Imm(shortOutput))
		w.Store(originAt, Cursor)
		w.body(v)
		w.Flush()
		w.Sub(A, Cursor, originAt)
		w.Exit(Imm(0))
	})
}

// appendShort tries the short encoder on the struct at p, which is not on a stack, since it
// escapes from [Append].
func (r *root) appendShort(dst []byte, p unsafe.Pointer) (_ []byte, done bool) {
	var e shortEncoder
	e.Regs[Base] = uintptr(p)
	done = e.RunLeaf(r.short.Entry())
	runtime.KeepAlive(p)
	if !done {
		return dst, false
	} else if dst == nil {
		return alloc.CloneShort(e.buffer[:e.Regs[A]]), true // in line, unlike Append
	}
	return alloc.Append(dst, e.buffer[:e.Regs[A]]), true
}

// shortDecoder has the code note where each text is, so that it stores no pointer.
type shortDecoder struct {
	readState
	slots [shortSlots]uintptr
	texts [maxFlatTexts]foundText
}

// foundText has the layout of a byte slice. Its address is 0 for a null.
type foundText struct {
	address uintptr
	size, _ int // negative if the input does not name it
}

func (r *root) compileShortDecoder() {
	n := r.node
	r.short.Compile(n.format.name+" decode "+n.String()+", short", func(e *jit.Emitter) {
		s := newScanner(e, n.rules)
		s.flags |= ShareInput
		s.short = r
		for i := range r.texts {
			s.Store(foundAt(i).Offset(int(unsafe.Offsetof(foundText{}.size))), Imm(-1))
		}
		s.FrameAt(At(State, unsafe.Offsetof(shortDecoder{}.slots)), shortSlots)
		s.body(place{node: n})
		s.Exit(Imm(0))
	})
}

// target returns where the code stores v, which for a text of a short decoder is its [foundText].
func (s *scanner) target(v place) Mem {
	if s.short != nil {
		if i := slices.IndexFunc(s.short.texts, func(f *field) bool { return f.Offset == v.offset }); i >= 0 {
			return foundAt(i)
		}
	}
	return v.word(0)
}

func foundAt(i int) Mem {
	return At(State, unsafe.Offsetof(shortDecoder{}.texts)+uintptr(i)*unsafe.Sizeof(foundText{}))
}

// decodeShort tries the short decoder on the struct at p. Neither that nor the data is on a stack,
// since both escape from [Unmarshal].
func (r *root) decodeShort(data []byte, p unsafe.Pointer, o *Options) (done bool) {
	if len(data) == 0 || len(data) > shortInput || !hasMargin(data) || o.MaxDepth != 0 || o.RejectUnknown {
		return false
	}
	var d shortDecoder
	start := alloc.AddressOf(data)
	end := start + uintptr(len(data))
	d.Regs[Base], d.Regs[Cursor], d.Regs[Limit] = uintptr(p), start, end
	if !d.RunLeaf(r.short.Entry()) || d.Regs[Cursor] != end {
		return false
	}
	r.storeTexts(p, d.texts[:len(r.texts)])
	runtime.KeepAlive(data)
	return true
}

// storeTexts stores in the struct at p the texts that were found in an input that is still alive.
func (r *root) storeTexts(p unsafe.Pointer, found []foundText) {
	total := 0
	for i := range found {
		total += max(found[i].size, 0)
	}
	var copies []byte
	if total > 0 && r.node.flags&ShareInput == 0 {
		copies = make([]byte, total)
	}
	for i, f := range r.texts {
		size := found[i].size
		if size < 0 {
			continue
		}
		text := unsafe.Slice((*byte)(jit.Pointer(found[i].address)), size) // in the input, static or nil
		if size > 0 && copies != nil {
			copy(copies, text)
			text, copies = copies[:size:size], copies[size:]
		}
		if target := unsafe.Add(p, f.Offset); f.node.kind == kindString {
			*(*string)(target) = alloc.AsString(text)
		} else {
			*(*[]byte)(target) = text
		}
	}
}
