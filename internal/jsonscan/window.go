// Package jsonscan validates and lays out JSON text, through generated code where
// it can. It also has the pieces that other JSON emitters read text with.
package jsonscan

import (
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
)

const (
	// Margin is how many bytes generated code may read from a Cursor that it has
	// just found to be below Limit.
	Margin = 192
	// stride is how much input generated code takes between exits, which bounds
	// how long it cannot be preempted.
	stride = 48 << 10
	// lead is how far ahead Seek puts a Limit that is not the end of the input.
	lead = 256
)

// Machine is a [jit.Machine] that reads JSON text. It must be the first field of
// any larger state, and must be on the heap.
//
// Generated code reads the input in place, and up to [Margin] bytes of whatever
// follows it in the same page. It may take those for text, but then Pos is past
// the end, which means that the input is cut short. Where the page ends too soon,
// the last bytes are read from a padded copy.
type Machine struct {
	jit.Machine
	Data []byte

	origin  uintptr // the address that offset 0 has in the memory now being read
	inPlace int     // Limit may be up to this offset in Data itself
	space   spaceHistory
	stops   stopMap
	lines   lineTemplate
	tail    [lead + 2*Margin + 8]byte
	Scanner jsonwire.Scanner
}

// OriginAt and DataAt address what turns Cursor into an offset, and that into an
// address in the input itself.
var (
	OriginAt = ir.At(ir.State, unsafe.Offsetof(Machine{}.origin))
	DataAt   = ir.At(ir.State, unsafe.Offsetof(Machine{}.Data))
)

// SetInput makes data the input.
func (m *Machine) SetInput(data []byte) { m.Data, m.inPlace = data, InPlace(data) }

// InPlace returns the highest offset that Limit may have in data itself.
func InPlace(data []byte) int {
	// After a digit, foreign digits would lengthen a number that is the whole text.
	if n := len(data); n > 0 && data[n-1]-'0' > 9 &&
		uintptr(unsafe.Pointer(&data[n-1]))%kernel.PageSize < kernel.PageSize-Margin-2 {
		return n + 1
	}
	return len(data) - Margin
}

// Seek points Cursor at an offset of at most len(Data), and Limit beyond it.
func (m *Machine) Seek(pos int) {
	limit := min(m.inPlace, pos+stride)
	m.origin = uintptr(unsafe.Pointer(unsafe.SliceData(m.Data)))
	if limit <= len(m.Data) && limit < pos+lead {
		limit = m.seekInTail(pos)
	}
	m.Regs[ir.Cursor], m.Regs[ir.Limit] = m.origin+uintptr(pos), m.origin+uintptr(limit)
}

func (m *Machine) seekInTail(pos int) (limit int) {
	m.tail[copy(m.tail[:], m.Data[pos:])] = 0
	m.origin = uintptr(unsafe.Pointer(&m.tail)) - uintptr(pos)
	return len(m.Data) + 1
}

// Pos returns the offset of Cursor.
func (m *Machine) Pos() int { return int(m.Regs[ir.Cursor] - m.origin) }

// NearLimit reports whether generated code may have stopped only for want of a Seek.
func (m *Machine) NearLimit() bool {
	limit := int(m.Regs[ir.Limit] - m.origin)
	return limit <= len(m.Data) && limit < m.Pos()+lead
}
