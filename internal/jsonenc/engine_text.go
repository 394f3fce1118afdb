package jsonenc

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
)

func (e *Encoder) quote(s string, escapeHTML bool) {
	if len(s) <= shortText {
		e.Out.Reserve(maxEscape*shortText + len(`""`))
		e.Out.B = jsonwire.AppendQuoted(e.Out.B, s, escapeHTML)
		return
	}
	e.writeByte('"')
	e.escape(s, escapeHTML)
	e.writeByte('"')
}

// escape writes the content of a string, a piece at a time.
func (e *Encoder) escape(s string, escapeHTML bool) {
	for s != "" {
		piece := s[:kernel.WholeRunes(alloc.AsBytes(s), e.pieceFor(maxEscape))]
		if e.generated {
			e.convert(kernels.escapeThunk[boolIndex(escapeHTML)], alloc.AsBytes(piece), maxEscape*len(piece))
		} else {
			e.escapeByWords(piece, escapeHTML)
		}
		s = s[len(piece):]
	}
}

// escapeByWords copies eight bytes at a time, or takes them through a table if one may need
// an escape. Text that this does not suit is written again by the plain rule.
func (e *Encoder) escapeByWords(s string, escapeHTML bool) {
	const word = 8
	e.Out.Reserve(maxEscape*len(s) + len(groupRoom{}))
	table, out, n := jsonscan.Spellings(escapeHTML), e.Out.B[:cap(e.Out.B)], len(e.Out.B)
	rest, all := alloc.AsBytes(s), uint64(0)
	for ; len(rest) >= word; rest = rest[word:] {
		w := binary.LittleEndian.Uint64(rest)
		if all |= w; jsonwire.MayNeedEscape(w) {
			n += spellGroup((*groupRoom)(out[n:]), rest[:word], table)
		} else {
			binary.LittleEndian.PutUint64(out[n:], w)
			n += word
		}
	}
	n += spellGroup((*groupRoom)(out[n:]), rest, table)
	for _, c := range rest {
		all |= uint64(c)
	}
	if all&0x8080808080808080 == 0 || utf8.ValidString(s) && !strings.Contains(s, "\u2028") && !strings.Contains(s, "\u2029") {
		e.Out.B = out[:n]
	} else {
		e.Out.B = jsonwire.AppendEscaped(e.Out.B, s, escapeHTML)
	}
}

// groupRoom is enough for eight bytes with any escapes, and spares spellGroup its bounds checks.
type groupRoom [64 + 8]byte

// spellGroup writes up to eight bytes as a table spells them, and returns the length.
//
//go:noinline
func spellGroup(out *groupRoom, group []byte, table *[256][8]byte) (n int) {
	for _, c := range group {
		w := binary.LittleEndian.Uint64(table[c][:])
		binary.LittleEndian.PutUint64(out[n&63:], w)
		n += int(w >> 56)
	}
	return n
}
