package alloc

import "unsafe"

const (
	// leastDirect is the size from which saving the final copy is worth the slack.
	leastDirect = 32 << 10
	// directSlack is the room beyond its output that generated code asks for.
	directSlack = 3 << 10
	// steadyCalls is how many outputs in a row must have had about the same size.
	steadyCalls = 3
)

// repetition follows the size of large outputs for values of one type.
type repetition struct {
	kind        unsafe.Pointer
	size, calls int
	direct      uintptr // the address of the memory from Expect
}

// Expect has an empty buffer write straight into what may become the result, if the
// last outputs of this kind were large and of about the same size.
func (b *Buffer) Expect(kind unsafe.Pointer) {
	if r := &b.repeat; r.kind == kind && r.calls >= steadyCalls {
		b.expect()
	}
}

func (b *Buffer) expect() {
	r := &b.repeat
	b.B = Uncleared(r.size + r.size/32 + directSlack)
	r.direct, r.calls = uintptr(unsafe.Pointer(unsafe.SliceData(b.B))), 0
}

// Take returns the output, which was of the given kind, in memory of its own.
func (b *Buffer) Take(kind unsafe.Pointer) []byte {
	if len(b.B) < leastDirect {
		return b.AppendTo(nil)
	}
	r, text := &b.repeat, b.B
	wasDirect := r.direct == uintptr(unsafe.Pointer(unsafe.SliceData(text)))
	switch steady := r.kind == kind && max(len(text)-r.size, r.size-len(text)) <= r.size/32; {
	case steady && wasDirect:
		r.size, r.calls, r.direct = len(text), steadyCalls, 0
		clearSpare(text)
		return text
	case steady:
		*r = repetition{kind, len(text), r.calls + 1, 0}
	default:
		*r = repetition{kind, len(text), 1, 0}
	}
	return b.AppendTo(nil)
}
