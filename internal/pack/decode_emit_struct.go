package pack

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/plan"
)

const (
	// maxGuessed bounds the names that generated code matches.
	maxGuessed = 64
	// maxPassed bounds the optional fields that one key is compared with in turn.
	maxPassed = 16
)

// fields guesses that each key is the next field's, and looks it up if not.
//
// While the guesses hold, no member is counted: at the field with index i, the slot
// has i more than the members that are left.
func (s *scanner) fields(v place, c valueCode) {
	in := v.in()
	if in.refusal != "" {
		s.Jump(c.odd)
		return
	}
	f, release := s.takeFrame(memberSlots)
	defer release()
	if in.asArray {
		s.tuple(v, f, c)
		return
	}
	fields := slices.DeleteFunc(slices.Clone(in.fields), func(f *field) bool {
		return farAway(f) || len(f.Name) > maxGuessed || in.byName[f.Name] != f
	})
	s.open(v, classMap, f, c.odd, nil)
	s.Store(f.at(slotLeft), A)
	defer s.nest()()

	guessed, general := map[*field]guess{}, s.Label()
	leaveAt := func(i int) Label {
		return s.Cold(func() {
			s.Mov(A, Imm(-i))
			s.Jump(general)
		})
	}
	for i, field := range fields {
		s.Note(field.Name)
		leave, following := leaveAt(i), s.Label()
		if s.format.isKSPack {
			s.If(Cursor, AboveEq, f.at(slotEnd), leave)
		} else {
			s.If(f.at(slotLeft), EQ, Imm(i), leave)
		}
		miss := leave
		if field.omit != omitNever && (i+1)%maxPassed != 0 {
			miss = s.Cold(func() {
				s.addLeft(f, Imm(1))
				s.Jump(following)
			})
		}
		s.format.takeKey(s.Builder, field.Name, miss)
		guessed[field] = guess{i, s.Here()}
		if keySize := s.format.keySize(field.Name); len(field.Hops) == 0 {
			s.value(place{field.node, v.offset + field.Offset, keySize})
		} else {
			s.promoted(v, field, keySize)
		}
		s.Bind(following)
	}
	s.unlessClosed(f, len(fields), leaveAt(len(fields)))
	s.Cold(func() {
		s.Bind(general)
		s.addLeft(f, A)
		s.anyMember(v, f, s.tabulate(in, guessed), c.done)
	})
}

// promoted reads a field behind embedded pointers. Go has not kept their targets, so the code
// takes only values that run no user code and overwrite no pointer.
func (s *scanner) promoted(v place, f *field, keySize int) {
	done := s.Label()
	byGo := s.exit((*decoder).servePromoted, readSite{place: v, field: f}, done, done)
	if !f.node.compiles || f.node.kind > kindBytes || s.FreeSlots() == 0 {
		s.Jump(byGo)
	} else {
		m := locate(s.Builder, v.word(0), f, byGo)
		if f.node.Pointers != nil {
			s.If(m, NE, Imm(0), byGo)
		}
		s.within(func() { s.value(place{f.node, uintptr(m.Disp), keySize}) })
	}
	s.Bind(done)
}

// unlessClosed goes to open unless the container ends at Cursor, after the field
// before the given index.
func (s *scanner) unlessClosed(f frame, index int, open Label) {
	if s.format.isKSPack {
		s.If(Cursor, NE, f.at(slotEnd), open)
		s.If(f.at(slotLeft), LT, Imm(index), open)
	} else {
		s.If(f.at(slotLeft), NE, Imm(index), open)
	}
}

// anyMember emits the general way through a struct's members.
func (s *scanner) anyMember(v place, f frame, table *fieldTable, done Label) {
	start, open, unknown := s.Here(), s.Label(), s.Label()
	byGo := s.exit((*decoder).serveMember, readSite{place: v, slot: int(f)}, start, done)
	s.unlessClosed(f, 0, open)
	s.Jump(done)
	s.Bind(open)
	s.ifNoMember(f, byGo)
	value := s.Temp()
	s.format.peekKey(s, value, byGo)
	s.Store(valueStartAt, value)
	s.Mov(value, jit.Hold(s.Emitter, table))
	s.Store(fieldTableAt, value)
	s.Free(value)
	s.Try(s.kernels.findField.Addr(), unknown)
	code := At(A, unsafe.Offsetof(fieldEntry{}.code))
	s.If(code, EQ, Imm(0), byGo)
	s.Mov(Cursor, valueStartAt)
	s.addLeft(f, At(A, unsafe.Offsetof(fieldEntry{}.index)))
	s.Jump(code)
	s.Bind(unknown)
	s.unknownMember(v, f, start, byGo)
}

// tuple reads a struct that is an array of all its fields.
func (s *scanner) tuple(v place, f frame, c valueCode) {
	fields := v.in().fields
	if slices.ContainsFunc(fields, func(f *field) bool { return len(f.Hops) > 0 }) {
		s.Jump(c.odd)
		return
	}
	s.open(v, classArray, f, c.odd, func(Reg) { s.If(A, NE, Imm(len(fields)), c.odd) })
	defer s.nest()()
	for _, field := range fields {
		s.Note(field.Name)
		s.value(place{node: field.node, offset: v.offset + field.Offset})
	}
}

// What is kept across, and passed to, the kernel that finds a field.
var valueStartAt, fieldTableAt = jit.ScratchAt(0), jit.ScratchAt(8)

// fieldTable lists the fields of one struct, at one place in the code, by the length of
// their names. A key states its length, which leaves few to compare.
type fieldTable [maxGuessed + 1]*fieldEntry

type fieldEntry struct {
	next       *fieldEntry
	code       uintptr // for the value, or 0 to leave the member to Go
	index      int
	name, mask [maxGuessed]byte
}

// guess is where the code for a struct reads the value of the field with an index.
type guess struct {
	index int
	value Label
}

// tabulate is the twin of [node.lookup]. Of the entries that match a key, the last one added wins.
func (s *scanner) tabulate(in *inside, guessed map[*field]guess) *fieldTable {
	table := new(fieldTable)
	add := func(name string, f *field, anyCase bool) {
		if len(name) > maxGuessed {
			return
		}
		entry := table.add(name, anyCase)
		if g, ok := guessed[f]; ok {
			entry.index = g.index
			s.Resolve(&entry.code, g.value)
		}
	}
	if s.format.foldsCase && in.namedInASCII() {
		for _, f := range slices.Backward(in.fields) {
			add(f.Name, f, true)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.byName)) {
		add(name, in.byName[name], false)
	}
	return table
}

// namedInASCII reports whether an ASCII key can match a field only by the cases of ASCII letters.
func (in *inside) namedInASCII() bool {
	return !slices.ContainsFunc(in.fields, func(f *field) bool {
		return strings.ContainsFunc(f.Name, func(r rune) bool { return r >= utf8.RuneSelf })
	})
}

func (t *fieldTable) add(name string, anyCase bool) *fieldEntry {
	entry := &fieldEntry{next: t[len(name)]}
	want, mask := plan.KeyPattern(name, anyCase)
	copy(entry.name[:], want)
	copy(entry.mask[:], mask)
	t[len(name)] = entry
	return entry
}

// emitFindField sets A to the entry for the B bytes at A, or fails and keeps both.
func emitFindField(b *Builder) {
	entry, i, word, fail := b.Temp(), b.Temp(), b.Temp(), b.Cold(b.Fail)
	b.If(B, Above, Imm(maxGuessed), fail)
	b.Mov(entry, fieldTableAt)
	b.Lea(entry, At(entry, 0).Plus(B, 8))
	next := b.Here()
	b.Mov(entry, At(entry, 0)) // an entry starts with the link to the next
	b.If(entry, EQ, Imm(0), fail)
	b.Mov(i, Imm(0))
	compare := b.Here()
	b.Mov(word, At(A, 0).Plus(i, 1))
	b.And(word, word, At(entry, unsafe.Offsetof(fieldEntry{}.mask)).Plus(i, 1))
	b.If(word, NE, At(entry, unsafe.Offsetof(fieldEntry{}.name)).Plus(i, 1), next)
	b.Add(i, i, Imm(8))
	b.If(i, Below, B, compare)
	b.Mov(A, entry)
	b.Succeed()
}
