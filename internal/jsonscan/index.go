package jsonscan

import (
	"math"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonwire"
)

// MaxIndexed is the length of the longest text that can have an index.
const MaxIndexed = math.MaxInt32

// Token is the place of a key, a scalar or a bracket. An index has one for each,
// in the order of the text.
type Token struct {
	// Start is the offset of the token. In a closing bracket it is zero, and free
	// for the owner of the index to use.
	Start uint32
	// tail is the offset of the token's end. In an opening bracket it is minus the
	// number of tokens up to and including the closing one.
	tail int32
}

const (
	tokenSize = int(unsafe.Sizeof(Token{}))
	// notPlain is a bit in the Start of a string.
	notPlain = 1 << 31
)

// OnlyToken returns the index of a text that is a scalar of the given length.
func OnlyToken(length int) Token { return Token{notPlain, int32(length)} }

// EmptyTokens returns the index of the texts {} and [].
func EmptyTokens() [2]Token { return [2]Token{{0, -2}, {0, 2}} }

// Offset returns where a token other than a closing bracket begins.
func (t *Token) Offset() int { return int(t.Start &^ notPlain) }

// End returns where a token other than an opening bracket ends.
func (t *Token) End() int { return int(t.tail) }

// Span returns how many tokens the value that begins with t has.
func (t *Token) Span() int {
	if t.tail < 0 {
		return -int(t.tail)
	}
	return 1
}

// Opens reports whether t is an opening bracket.
func (t *Token) Opens() bool { return t.tail < 0 }

// Plain reports whether a string is known to be ASCII without escapes.
func (t *Token) Plain() bool { return t.Start < notPlain }

// Index validates the whole input, of at most [MaxIndexed] bytes, and returns its
// tokens in the memory of buffer if that is enough.
func (m *Machine) Index(buffer []Token, maxDepth int) (tokens []Token, valid bool) {
	if jit.Enabled() {
		if buffer, valid = m.generateIndex(buffer[:0], maxDepth); valid {
			return buffer, true
		}
	}
	if _, status := m.Validate(maxDepth); status != jsonwire.Complete {
		return buffer, false
	}
	return appendTokens(buffer[:0], m.Data), true
}

// CopyTokens returns a copy of tokens with room for some more. Unlike append, it can be
// preempted on the way.
func CopyTokens(tokens []Token, more int) []Token {
	// Tokens hold no pointers, and an allocation of a multiple of their size is aligned.
	size := len(tokens) * tokenSize
	memory := alloc.Uncleared(size + more*tokenSize)[:size]
	alloc.Copy(memory, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(tokens))), size))
	return unsafe.Slice((*Token)(unsafe.Pointer(unsafe.SliceData(memory))), len(tokens)+more)[:len(tokens)]
}

// appendTokens indexes valid text.
func appendTokens(tokens []Token, text []byte) []Token {
	open := 0 // until it is closed, a bracket's tail is the index of the one around it
	for i := jsonwire.SkipSpace(text, 0); i < len(text); i = jsonwire.SkipSpace(text, i) {
		start, end := uint32(i), i+1
		tokens = alloc.Grow(tokens, 1)
		switch c := text[i]; c {
		case ',', ':':
		case '[', '{':
			tokens, open = append(tokens, Token{start, int32(open)}), len(tokens)
		case ']', '}':
			tokens = append(tokens, Token{0, int32(end)})
			opener := &tokens[open]
			open, opener.tail = int(opener.tail), int32(open-len(tokens))
		default:
			end = jsonwire.ValueEnd(text, i)
			if c == '"' && jsonwire.ASCIIEnd(text, i+1) != end-1 {
				start |= notPlain
			}
			tokens = append(tokens, Token{start, int32(end)})
		}
		i = end
	}
	return tokens
}

// The indexing walker has these registers to spare. Until it is closed, a bracket's
// tail is the value that innermost had before it.
const (
	nextToken  = Base
	innermost  = Frame // the offset from firstToken of the innermost open bracket
	firstToken = Reg(NumRegs - 1)
	textOrigin = Reg(NumRegs - 2)
)

// generateIndex reports false if generated code could not do it all.
func (m *Machine) generateIndex(tokens []Token, maxDepth int) ([]Token, bool) {
	if len(m.Data) > MaxIndexed/tokenSize {
		return tokens, false
	}
	m.Scanner.Reset(maxDepth)
	for pos := 0; ; {
		code := m.walkerFor(indexing, pos)
		if code == nil {
			return tokens, false
		}
		// A byte of input makes at most one token. A string in progress has its
		// Start in the token after the last, which growing must keep.
		const least = 4 * lead
		if n := len(tokens); cap(tokens)-n < least {
			tokens = CopyTokens(tokens[:cap(tokens)], n+2*least)[:n]
		}
		m.Seek(pos)
		m.Regs[Limit] = min(m.Regs[Limit], m.Regs[Cursor]+uintptr(cap(tokens)-len(tokens)-Margin))
		first := uintptr(unsafe.Pointer(unsafe.SliceData(tokens)))
		m.Regs[firstToken], m.Regs[nextToken], m.Regs[textOrigin] = first, first+uintptr(len(tokens)*tokenSize), m.origin

		state, complete := m.Scanner.State, m.walk(code)
		tokens = tokens[:int(m.Regs[nextToken]-first)/tokenSize]
		switch stop := m.Pos(); {
		case stop > len(m.Data):
			return tokens, false
		case complete:
			return tokens, jsonwire.SkipSpace(m.Data, stop) == len(m.Data)
		case stop > pos || m.Scanner.State != state:
			pos = stop
		default: // a long number, or a fault
			end, valid := jsonwire.ScalarEnd(m.Data, pos)
			if !valid || state != jsonwire.BeforeValue || m.Data[pos] == '"' {
				return tokens, false
			}
			tokens = append(tokens, Token{uint32(pos), int32(end)})
			pos, m.Scanner.State = end, jsonwire.AfterValue
		}
	}
}

var startAt, tailAt = At(nextToken, 0).Sized(4), At(nextToken, unsafe.Offsetof(Token{}.tail)).Sized(4)

// recordOffset stores the offset of Cursor in m, and leaves it in t.
func (g *walkEmitter) recordOffset(m Mem) {
	g.Sub(g.t, Cursor, textOrigin)
	g.Store(m, g.t)
}

func (g *walkEmitter) endToken() { g.Add(nextToken, nextToken, Imm(tokenSize)) }

// recordScalar records the token of size bytes at Cursor.
func (g *walkEmitter) recordScalar(size Operand) {
	if g.mode == indexing {
		g.recordOffset(startAt)
		g.Add(g.t, g.t, size)
		g.Store(tailAt, g.t)
		g.endToken()
	}
}

// recordOpen records the opening bracket at Cursor.
func (g *walkEmitter) recordOpen() {
	if g.mode == indexing {
		g.recordOffset(startAt)
		g.Store(tailAt, innermost)
		g.Sub(innermost, nextToken, firstToken)
		g.endToken()
	}
}

// recordClose records the closing bracket before Cursor.
func (g *walkEmitter) recordClose() {
	if g.mode == indexing {
		g.Store(startAt, Imm(0))
		g.recordOffset(tailAt)
		g.endToken()
		opener, openerTail := g.n, tailAt
		openerTail.Base = opener
		g.Add(opener, firstToken, innermost)
		g.Mov(innermost, openerTail)
		g.Sub(g.t, opener, nextToken)
		g.Sar(g.t, g.t, Imm(3))
		g.Store(openerTail, g.t)
	}
}

// recordStart records that a string starts at Cursor.
func (g *walkEmitter) recordStart() {
	if g.mode == indexing {
		g.recordOffset(startAt)
	}
}

func (g *walkEmitter) recordNotPlain() {
	if g.mode == indexing {
		g.Mov(g.t, startAt)
		g.Or(g.t, g.t, Imm(-notPlain))
		g.Store(startAt, g.t)
	}
}

// recordEnd records that the string ends before Cursor.
func (g *walkEmitter) recordEnd() {
	if g.mode == indexing {
		g.recordOffset(tailAt)
		g.endToken()
	}
}
