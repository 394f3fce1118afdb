package jsonscan

import (
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
)

const (
	// maxLine bounds the prefix and indentation that generated code writes.
	maxLine = 1024
	// shortText is the length up to which Go is done before generated code is entered.
	shortText = 32
	// maxGrowth bounds the output for one byte of input, line breaks aside.
	maxGrowth = len(`\u003c`)
)

// lineTemplate is a line break followed by as much indentation as fits.
type lineTemplate struct {
	prefix, indent string
	start, step    int // the length at depth 0, and of each further level
	text           [maxLine + 32]byte
}

func (t *lineTemplate) set(prefix, indent string) {
	if t.start > 0 && t.prefix == prefix && t.indent == indent {
		return
	}
	t.prefix, t.indent, t.start, t.step = prefix, indent, 1+len(prefix), len(indent)
	t.text[0] = '\n'
	for n := 1 + copy(t.text[1:], prefix); n < maxLine && indent != ""; {
		n += copy(t.text[n:], indent)
	}
}

// AppendLayout appends the value in text to out, and reports false, with out
// unchanged, if the text is not valid. It replaces the machine's input.
func (m *Machine) AppendLayout(out *alloc.Buffer, text []byte, l *jsonwire.Layout) bool {
	if len(text) <= shortText && jsonwire.IsPlainScalar(text) {
		out.Reserve(len(text))
		out.B = append(out.B, text...)
		return true
	}
	m.SetInput(text)
	m.Scanner.Reset(jsonwire.MaxDepth)
	return m.appendRest(out, 0, l)
}

// Compact returns the value in text without white space, as a part of text or else in out,
// which must be empty. It replaces the machine's input.
func (m *Machine) Compact(out *alloc.Buffer, text []byte) (value []byte, valid bool) {
	if len(text) <= shortText && jsonwire.IsPlainScalar(text) {
		return text, true
	}
	m.SetInput(text)
	m.Scanner.Reset(jsonwire.MaxDepth)
	pos, complete := 0, false
	if len(text) > 1 && text[1] > ' ' && jit.Enabled() {
		pos, complete = m.passTight()
	}
	switch {
	case pos > len(text):
		return nil, false
	case complete:
		return text[:pos], jsonwire.SkipSpace(text, pos) == len(text)
	}
	valid = m.appendRest(out, pos, &jsonwire.Layout{})
	return out.B, valid
}

// appendRest is AppendLayout for the input, which is compact up to pos, where the scanner is.
func (m *Machine) appendRest(out *alloc.Buffer, pos int, l *jsonwire.Layout) bool {
	start, text := len(out.B), m.Data
	if pos > 0 {
		out.Reserve(pos)
		out.B = alloc.Append(out.B, text[:pos])
	}
	if jit.Enabled() && m.layOut(out, pos, l) {
		return true
	}
	out.B = out.B[:start]
	if _, status := m.Validate(jsonwire.MaxDepth); status != jsonwire.Complete {
		return false
	}
	out.Reserve(len(text))
	out.B = l.Append(out.B, text)
	return true
}

// layOut reports false if generated code could not do it all, for whatever reason.
func (m *Machine) layOut(out *alloc.Buffer, pos int, l *jsonwire.Layout) bool {
	mode := compacting
	switch {
	case l.Indented && l.EscapeHTML:
		return false
	case l.Indented:
		mode = indenting
		m.lines.set(l.Prefix, l.Indent)
	case l.EscapeHTML:
		mode = escaping
	}
	code := walkers[mode]()
	if code == nil {
		return false
	}
	for {
		// Line breaks may use the first half of the room, and tokens the second.
		const spare = maxGrowth*Margin + 2*maxLine
		out.Reserve(2*maxGrowth*lead + 2*spare)
		half := min((cap(out.B)-len(out.B))/2, maxGrowth*stride)
		m.Seek(pos)
		m.Regs[ir.Limit] = min(m.Regs[ir.Limit], m.Regs[ir.Cursor]+uintptr((half-spare)/maxGrowth))
		first := uintptr(unsafe.Pointer(unsafe.SliceData(out.B)))
		m.Regs[output] = first + uintptr(len(out.B))
		m.Regs[outputLimit] = m.Regs[output] + uintptr(half)

		state, complete := m.Scanner.State, m.walk(code)
		out.B = out.B[:m.Regs[output]-first]
		if m.Pos() > len(m.Data) || m.Pos() == pos && m.Scanner.State == state && !complete {
			return false
		}
		if pos = m.Pos(); complete {
			return jsonwire.SkipSpace(m.Data, pos) == len(m.Data)
		}
	}
}

// passTight validates the input for as long as it is compact already, which takes
// half the time of copying each token.
func (m *Machine) passTight() (pos int, complete bool) {
	for {
		code := m.walkerFor(tight, pos)
		if code == nil {
			return pos, false
		}
		m.Seek(pos)
		complete = m.walk(code)
		if complete || m.Pos() == pos || m.Pos() > len(m.Data) || !m.NearLimit() {
			return m.Pos(), complete
		}
		pos = m.Pos()
	}
}
