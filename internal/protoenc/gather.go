package protoenc

import (
	"slices"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit/ir"
)

// Output is written to a buffer and then copied. A long text that reaches Go skips the
// buffer, and so is copied only once.

const (
	leastLongText = 2 << 10
	// keptTexts bounds the list of them that stays in a pool.
	keptTexts = 1 << 10
)

// longText is a text and the number of bytes in the buffer that follow it.
type longText struct {
	text     []byte
	followed int
}

// setAside counts text as written.
func (e *machine) setAside(text []byte) {
	e.longTexts = append(e.longTexts, longText{text, len(e.written())})
	e.end += uintptr(len(text))
}

// gather appends the buffer's output to dst, with the long texts in their places.
func (e *machine) gather(dst []byte) []byte {
	size := int(e.end - e.Regs[ir.Cursor])
	dst = alloc.Reserve(dst, size)
	// A message may share the memory of its input, which the caller now writes over.
	if slices.ContainsFunc(e.longTexts, func(t longText) bool { return overlap(t.text, dst[len(dst):][:size]) }) {
		return alloc.Append(dst, e.gather(nil))
	}
	rest := e.written()
	for _, t := range slices.Backward(e.longTexts) {
		before := len(rest) - t.followed
		dst, rest = alloc.Append(alloc.Append(dst, rest[:before]), t.text), rest[before:]
	}
	return alloc.Append(dst, rest)
}

func overlap(a, b []byte) bool {
	return alloc.AddressOf(a) < alloc.AddressOf(b)+uintptr(len(b)) && alloc.AddressOf(b) < alloc.AddressOf(a)+uintptr(len(a))
}
