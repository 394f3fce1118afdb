package pack

import (
	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
)

// frame is the slots of a container that is being read.
type frame int

func (f frame) at(i int) Mem { return jit.Slot(int(f) + i) }

// open reads the head of a container, with its count in A. accept, if there is one,
// may still decline the container, and must keep A and next.
func (s *scanner) open(v place, c class, f frame, odd Label, accept func(next Reg)) {
	defer s.Scope()()
	next := s.Temp()
	s.format.peekOpen(s, c, v.keySize, next, odd)
	if s.format.isKSPack {
		s.Store(f.at(slotEnd), B)
	}
	if accept != nil {
		accept(next)
	}
	s.Mov(Cursor, next)
}

func (s *scanner) takeFrame(slots int) (frame, func()) {
	first, release := s.TakeSlots(slots)
	return frame(first), release
}

// slice takes room for as many elements as the count says, if the input can hold them.
func (s *scanner) slice(v place, c valueCode) {
	f, release := s.takeFrame(slotRoom)
	defer release()
	elem := v.in().elem
	class := alloc.ClassOf(elem.Type, alloc.Traits{})
	if v.inheritsInterfaces() {
		s.If(v.word(1), NE, Imm(0), c.odd)
	}
	s.open(v, classArray, f, c.odd, func(next Reg) {
		s.If(A, EQ, Imm(0), s.Cold(func() {
			if s.format.isKSPack {
				s.If(next, NE, B, c.odd)
			}
			s.Mov(Cursor, next)
			s.Mov(A, emptyAt)
			s.Mov(B, Imm(0))
			s.store(v.node, v.word(0))
			s.Jump(c.done)
		}))
		first := s.Temp()
		s.Mov(B, creditAt)
		s.If(A, Above, B, c.odd)
		s.memory.TakeMany(s.Builder, first, A, class, s.exit((*decoder).serveMany, readSite{class: class}, c.start, c.start))
		s.Sub(B, B, A)
		s.Store(creditAt, B)
		s.Mov(B, A)
		s.Mov(A, first)
	})
	s.store(v.node, v.word(0))
	s.Mul(B, B, Imm(elem.Bytes))
	s.Add(B, B, A)
	s.elements(v, f, c.done)
}

func (s *scanner) array(v place, c valueCode) {
	f, release := s.takeFrame(slotRoom)
	defer release()
	if !v.unrolls() {
		s.arrayInLoop(v, f, c)
		return
	}
	short := s.Cold(func() {
		s.arrayInLoop(v, f, c)
		s.Jump(c.done)
	})
	s.Store(f.at(slotOuter), Cursor)
	s.open(v, classArray, f, c.odd, func(Reg) { s.If(A, NE, Imm(v.Len()), short) })
	// Nothing here exits, so the engine can start again from the head.
	defer s.nest()()
	elem := v.in().elem
	again := s.Cold(func() {
		s.Mov(Cursor, f.at(slotOuter))
		s.Jump(c.odd)
	})
	for i := range v.Len() {
		s.leaf(place{node: elem}, v.word(0).Offset(i*int(elem.Bytes)), again)
	}
	if s.format.isKSPack {
		s.If(Cursor, NE, f.at(slotEnd), again)
	}
}

// maxZeroStores bounds what generated code zeroes of an array, since a few bytes of input ask for it.
const maxZeroStores = 32

// arrayInLoop takes an array of at least one element, and zeroes those that are missing.
func (s *scanner) arrayInLoop(v place, f frame, c valueCode) {
	elem := v.in().elem
	step := elem.Align() // a whole word if there are pointers
	s.open(v, classArray, f, c.odd, func(Reg) {
		s.Sub(B, A, Imm(1))
		s.If(B, AboveEq, Imm(v.Len()), c.odd)
		s.If(A, LT, Imm(v.Len()-maxZeroStores*step/int(elem.Bytes)), c.odd)
	})
	s.Mul(B, A, Imm(elem.Bytes))
	s.Lea(A, v.word(0))
	s.Add(B, B, A)
	end := s.Temp()
	s.Add(end, A, Imm(v.Bytes))
	s.Rarely(end, NE, B, func() {
		next := s.Here()
		s.Sub(end, end, Imm(step))
		s.Store(At(end, 0).Sized(step), Imm(0))
		s.If(end, NE, B, next)
	})
	s.Free(end)
	s.elements(v, f, c.done)
}

// elements fills the memory from A up to B, which is not empty.
func (s *scanner) elements(v place, f frame, done Label) {
	defer s.nest()()
	elem := v.in().elem
	s.Store(f.at(slotOuter), Base)
	s.Store(f.at(slotRoomEnd), B)
	s.Mov(Base, A)
	rest := func() Label {
		return s.exit((*decoder).serveElements, readSite{place: v, slot: int(f)}, s.Here(), done)
	}
	if elem.alwaysExits() { // one exit serves them all
		s.Jump(rest())
		return
	}
	next := s.Here()
	if s.format.isKSPack {
		early := rest()
		s.If(Cursor, AboveEq, Limit, early)
		s.If(Cursor, AboveEq, f.at(slotEnd), early)
	}
	s.value(place{node: elem})
	s.Add(Base, Base, Imm(elem.Bytes))
	s.If(Base, NE, f.at(slotRoomEnd), next)
	if s.format.isKSPack {
		s.If(Cursor, NE, f.at(slotEnd), rest())
	}
	s.Mov(Base, f.at(slotOuter))
}

// ifNoMember goes to target unless the container surely has another member.
func (s *scanner) ifNoMember(f frame, target Label) {
	s.If(f.at(slotLeft), LE, Imm(0), target)
	if s.format.isKSPack {
		s.If(Cursor, AboveEq, f.at(slotEnd), target)
	}
}

// addLeft changes the number of members left. It overwrites B.
func (s *scanner) addLeft(f frame, by Operand) {
	s.Mov(B, f.at(slotLeft))
	s.Add(B, B, by)
	s.Store(f.at(slotLeft), B)
}

// entries collects the entries of a map side by side, and has Go store them and go to
// c.done. For the map in an any, hold stores its type.
func (s *scanner) entries(v place, c valueCode, hold func()) {
	in := v.in()
	if k := in.key.kind; k < kindBool || k > kindString {
		s.Jump(c.odd)
		return
	}
	f, release := s.takeFrame(itemSlots)
	defer release()
	s.open(v, classMap, f, c.odd, nil)
	s.Store(f.at(slotLeft), A)
	if hold != nil {
		hold()
	}
	defer s.nest()()
	class := alloc.ClassOf(in.filler.Entry, alloc.Traits{Use: alloc.Entries, Nests: true, Exposed: in.elem.exposed()})
	s.Store(f.at(slotOuter), Base)
	s.memory.OpenRun(s.Builder, Base, A, class)
	s.Store(f.at(slotRoom), Base)
	s.Store(f.at(slotRoomEnd), A)

	next, site := s.Here(), readSite{place: v, class: class, slot: int(f), inAny: hold != nil}
	rest := s.exit((*decoder).serveEntries, site, next, c.done)
	s.ifNoMember(f, rest)
	s.If(Base, AboveEq, f.at(slotRoomEnd), s.exit((*decoder).serveRoom, site, next, next))
	if in.key.kind == kindString {
		value := s.Temp()
		s.format.peekKey(s, value, rest)
		s.Mov(Cursor, value)
		s.Free(value)
		s.keepText()
	} else {
		s.take(place{node: in.key}, rest)
	}
	s.store(in.key, At(Base, 0))
	s.addLeft(f, Imm(-1))
	s.value(place{in.elem, in.filler.ValueOffset, anyKeySize})
	s.Add(Base, Base, Imm(in.filler.Entry.Bytes))
	s.Jump(next)
}
