package jsonscan

import (
	"cmp"
	"sync"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
)

// goStep is how much the Go scanner takes where generated code is stuck.
const goStep = 256

var machines = sync.Pool{New: func() any { return new(Machine) }}

// Get returns a machine for scanning alone.
func Get() *Machine { return machines.Get().(*Machine) }

// Release ends the use of a result of [Get].
func (m *Machine) Release() {
	m.Data = nil
	machines.Put(m)
}

// Valid reports whether data is one value.
func Valid(data []byte) bool {
	if len(data) <= shortText && jsonwire.IsPlainScalar(data) {
		return true
	}
	m := Get()
	m.SetInput(data)
	_, status := m.Validate(jsonwire.MaxDepth)
	m.Release()
	return status == jsonwire.Complete
}

// Skip validates the value at an offset of the input, which is all there is. It
// returns the value's end, or the place of the fault.
func (m *Machine) Skip(pos, maxDepth int) (int, jsonwire.Status) {
	m.Scanner.Reset(maxDepth)
	if code := validator.Load(); code != nil && pos < len(m.Data) && jit.Enabled() {
		// Most values take one entry, which is all that a small one can afford.
		m.Seek(pos)
		m.loadDepth()
		if !m.Try(code.thunks[atTop][jsonwire.BeforeValue]) {
			return m.FinishSkip()
		} else if pos = m.Pos(); pos <= len(m.Data) {
			return pos, jsonwire.Complete
		}
	}
	return m.skipRest(pos)
}

// FinishSkip is like Skip for a value that the kernel of [EmitSkip] left unfinished.
func (m *Machine) FinishSkip() (int, jsonwire.Status) {
	m.Scanner.MaxDepth = int(m.Regs[ir.B] - m.stackBottom())
	m.noteDepth()
	return m.skipRest(m.Pos())
}

func (m *Machine) skipRest(pos int) (int, jsonwire.Status) {
	end, status := m.scan(pos, len(m.Data), false)
	return end, m.Scanner.AtEOF(status)
}

// Validate checks that the whole input is one value.
func (m *Machine) Validate(maxDepth int) (end int, status jsonwire.Status) {
	if len(m.Data) < leastMapped {
		end, status = m.Skip(0, maxDepth)
	} else {
		m.Scanner.Reset(maxDepth)
		end, status = m.scan(0, len(m.Data), true)
		status = m.Scanner.AtEOF(status)
	}
	if status == jsonwire.Complete && jsonwire.SkipSpace(m.Data, end) < len(m.Data) {
		status = jsonwire.Invalid
	}
	return end, status
}

// ScanPiece is like [jsonwire.Scanner.Scan] on the machine's scanner.
func (m *Machine) ScanPiece(data []byte, pos int) (int, jsonwire.Status) {
	// Generated code stays far enough from the end to see no foreign bytes.
	m.Data, m.inPlace = data, len(data)-Margin
	return m.scan(pos, m.inPlace-lead, false)
}

// scan lets generated code start below the offset until, and Go take the rest. toTheEnd says
// that the value is expected to fill the input.
func (m *Machine) scan(pos, until int, toTheEnd bool) (int, jsonwire.Status) {
	var code *walker
	if jit.Enabled() {
		code = walkers[validating]()
	}
	if code == nil {
		return m.Scanner.Scan(m.Data, pos)
	}
	for pos <= len(m.Data) {
		if pos < until && m.Scanner.State < jsonwire.Checkpoints {
			if toTheEnd {
				code = cmp.Or(m.walkerFor(validating, pos), code)
			}
			m.Seek(pos)
			complete := m.walk(code)
			if pos = m.Pos(); pos > len(m.Data) {
				break
			} else if complete {
				return pos, jsonwire.Complete
			} else if m.NearLimit() {
				continue
			}
		}
		stop := min(pos+goStep, len(m.Data))
		var status jsonwire.Status
		if pos, status = m.Scanner.Scan(m.Data[:stop], pos); status != jsonwire.Partial || stop == len(m.Data) {
			return pos, status
		}
	}
	return len(m.Data), jsonwire.Invalid
}

func (m *Machine) stackBottom() uintptr { return uintptr(unsafe.Pointer(&m.Scanner.Open)) }

// loadDepth points A and B at the scanner's open bracket and at the deepest one allowed.
func (m *Machine) loadDepth() {
	m.Regs[ir.A] = m.stackBottom() + uintptr(m.Scanner.Depth)
	m.Regs[ir.B] = m.stackBottom() + uintptr(min(m.Scanner.MaxDepth, jsonwire.MaxDepth))
}

func (m *Machine) noteDepth() { m.Scanner.Depth = int(m.Regs[ir.A] - m.stackBottom()) }

// walk runs code from the scanner's state and reports whether the value is complete.
func (m *Machine) walk(code *walker) bool {
	s := &m.Scanner
	m.loadDepth()
	if m.Try(code.thunks[containerOf(s.Open[s.Depth])][s.State]) {
		return true
	}
	m.noteDepth()
	return false
}
