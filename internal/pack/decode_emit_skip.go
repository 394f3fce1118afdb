package pack

import (
	"strings"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
)

// maxSkipDepth bounds the nesting of an unknown member that generated code skips.
const maxSkipDepth = 16

// skippedContainer is one that is open within an unknown member.
type skippedContainer struct {
	left uint64  // items, by the count
	end  uintptr // of a sized container
}

var strictAt = At(State, unsafe.Offsetof(decoder{}.strict)).Sized(1)

// highBits has, from index maxGuessed-n on, a mask for the high bits of n bytes.
var highBits = [2 * maxGuessed]byte([]byte(strings.Repeat("\x80", maxGuessed) + strings.Repeat("\x00", maxGuessed)))

// unknownMember skips a member whose key, the B bytes at A, is not in the struct's table.
func (s *scanner) unknownMember(v place, f frame, next, byGo Label) {
	if s.format.foldsCase && !v.in().namedInASCII() {
		s.Jump(byGo)
		return
	}
	s.If(B, Above, Imm(maxGuessed), byGo)
	if s.short == nil { // which runs only with the default limits
		s.If(strictAt, NE, Imm(0), byGo)
		depth := s.Temp()
		s.Mov(depth, jit.FrameDepth)
		s.Add(depth, depth, Imm(s.depth+maxSkipDepth))
		s.If(depth, GT, maxDepthAt, byGo)
		s.Free(depth)
	}
	s.Try(s.kernels.skipMember.Addr(), byGo)
	s.addLeft(f, Imm(-1))
	s.Jump(next)
}

// emitSkipMember is the twin of [reader.skip] for the value at valueStartAt, whose key
// is the B bytes at A. It moves Cursor past the value, or fails.
func emitSkipMember(b *Builder, f *Format) {
	const size = unsafe.Sizeof(skippedContainer{})
	fail := b.Cold(b.Fail)
	if f.foldsCase {
		unlessASCII(b, fail) // some other letters fold to K and S
	}
	top, end, opened, closed := b.Temp(), b.Temp(), b.Label(), b.Label()
	innermost := At(State, unsafe.Offsetof(readState{}.skipped)-size).Plus(top, 1)
	leftAt := innermost.Offset(int(unsafe.Offsetof(skippedContainer{}.left)))
	endAt := innermost.Offset(int(unsafe.Offsetof(skippedContainer{}.end)))
	b.Mov(A, valueStartAt)
	b.Mov(top, Imm(0))

	item := b.Here()
	f.passItem(b, end, opened, fail)
	passed := b.Here()
	b.If(A, Above, Limit, fail)
	b.When(top, EQ, Imm(0), func() {
		b.Mov(Cursor, A)
		b.Succeed()
	})
	b.Mov(B, leftAt)
	if f.isKSPack {
		b.If(A, EQ, endAt, closed)
		b.If(A, Above, endAt, fail)
		b.If(B, EQ, Imm(0), fail)
	} else {
		b.If(B, EQ, Imm(0), closed)
	}
	b.Sub(B, B, Imm(1))
	b.Store(leftAt, B)
	b.Jump(item)

	b.Bind(closed)
	b.Sub(top, top, Imm(size))
	b.Jump(passed)

	b.Bind(opened)
	b.If(top, EQ, Imm(maxSkipDepth*size), fail)
	b.Add(top, top, Imm(size))
	b.Store(leftAt, B)
	if f.isKSPack {
		b.Store(endAt, end)
	}
	b.Jump(passed)
}

// unlessASCII goes to other unless the B bytes at A, at most maxGuessed, are all ASCII.
func unlessASCII(b *Builder, other Label) {
	defer b.Scope()()
	mask, i, word := b.Temp(), b.Temp(), b.Temp()
	b.Mov(mask, Addr(&highBits[maxGuessed]))
	b.Sub(mask, mask, B)
	b.Mov(i, Imm(0))
	next := b.Here()
	b.Mov(word, At(A, 0).Plus(i, 1))
	b.And(word, word, At(mask, 0).Plus(i, 1))
	b.If(word, NE, Imm(0), other)
	b.Add(i, i, Imm(8))
	b.If(i, Below, B, next)
}
