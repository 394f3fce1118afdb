package transcode

import (
	"bufio"
	"strings"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/internal/jsonwire"
)

const (
	indent = "  "
	// pieceSize bounds the text that is laid out at once. Indentation can make a text
	// thousands of times as long, so the output for a whole value is never held.
	pieceSize = 32 << 10
)

// printer writes valid JSON with its own white space and with every token as it is.
type printer struct {
	out      *bufio.Writer // keeps its first error, so only the last write is checked
	machine  *jsonscan.Machine
	indented bool
	seeker   jsonseek.Seeker
	piece    alloc.Buffer
}

func (p *printer) printAsIs(text []byte) error {
	_, _ = p.out.Write(text)
	return p.out.WriteByte('\n')
}

func (p *printer) print(text []byte) error {
	if len(text) <= pieceSize {
		p.layOut(text, "")
	} else {
		p.value(text, 0, 0, new(string))
	}
	return p.out.WriteByte('\n')
}

func (p *printer) layOut(text []byte, prefix string) {
	p.piece.B = p.piece.B[:0]
	p.machine.AppendLayout(&p.piece, text, &jsonwire.Layout{Indented: p.indented, Prefix: prefix, Indent: indent})
	_, _ = p.out.Write(p.piece.B)
}

// value writes the value at text[start] and returns its end. It keeps the indentation of
// the deepest level so far in *margin.
func (p *printer) value(text []byte, start, depth int, margin *string) int {
	opener := text[start]
	if opener|0x20 != '{' {
		end := jsonwire.ValueEnd(text, start)
		_, _ = p.out.Write(text[start:end])
		return end
	}
	if len(*margin) <= depth*len(indent) {
		*margin = strings.Repeat(indent, 2*depth+1)
	}
	outer, inner := (*margin)[:depth*len(indent)], (*margin)[:(depth+1)*len(indent)]
	p.seeker.Reset(text[start:min(start+pieceSize, len(text))])
	if size := p.seeker.ValueEnd(0); size != jsonseek.Malformed {
		p.layOut(text[start:start+size], outer)
		return start + size
	}
	_ = p.out.WriteByte(opener)
	i, more := jsonwire.NextItem(text, start)
	for more {
		p.newLine(inner)
		if opener == '{' {
			i = jsonwire.MemberValue(text, p.value(text, i, depth+1, margin))
			if _ = p.out.WriteByte(':'); p.indented {
				_ = p.out.WriteByte(' ')
			}
		}
		if i, more = jsonwire.NextItem(text, p.value(text, i, depth+1, margin)); more {
			_ = p.out.WriteByte(',')
		} else {
			p.newLine(outer)
		}
	}
	_ = p.out.WriteByte(text[i-1])
	return i
}

func (p *printer) newLine(prefix string) {
	if p.indented {
		_ = p.out.WriteByte('\n')
		_, _ = p.out.WriteString(prefix)
	}
}
