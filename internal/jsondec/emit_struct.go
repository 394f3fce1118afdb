package jsondec

import (
	"slices"
	"strings"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/plan"
)

// objectCode has what the fields of one struct share.
type objectCode struct {
	place
	// afterMember and atKey are the general way on: they take any white space, and
	// keys in any order.
	afterMember, atKey Label
	// embedded has a slot for each embedded pointer, which holds its target once
	// the code may write there.
	embedded map[*plan.Hop]int
	seen     int // the first slot of a bit set of the fields so far
}

// object guesses that each key is the next field's, and looks it up if not.
func (e *emitter) object(v place) {
	fields := v.in().fields
	o := &objectCode{place: v, afterMember: e.Label(), atKey: e.Label()}
	slots := o.countSlots()
	if slots > e.FreeSlots() {
		e.byEngine(v.site())
		return
	}
	first, release := e.TakeSlots(slots)
	defer release()
	o.assignSlots(first)
	table := newFieldTable(v.node)

	c := e.begin(v.site(), nil)
	defer e.nest()()
	for i := range slots {
		e.Store(jit.Slot(first+i), Imm(0))
	}
	opening := e.Cold(func() {
		e.If(Byte(Cursor, 0), NE, Imm('{'), c.odd)
		e.Add(Cursor, Cursor, Imm(1))
		e.firstItem('}', c.done)
		e.Jump(o.atKey)
	})
	if len(fields) == 0 {
		e.Jump(opening)
	}
	for i := range fields {
		f, value := &fields[i], e.Label()
		if i == 0 {
			e.guessKey(o, f, "{", kernels.firstKey, opening, value)
		} else {
			e.guessKey(o, f, ",", kernels.nextKey, o.afterMember, value)
		}
		e.Bind(value)
		e.Resolve(&table.targets[i], value)
		e.field(o, f)
	}
	e.If(Byte(Cursor, 0), NE, Imm('}'), o.afterMember)
	e.Add(Cursor, Cursor, Imm(1))
	e.Bind(c.done)
	e.Cold(func() { e.anyMember(o, table, c.done) })
}

// firstItem follows an opening bracket. It consumes the closer and goes to empty if
// that comes next.
func (e *emitter) firstItem(closer byte, empty Label) {
	start := e.Here()
	e.Mov(A, Byte(Cursor, 0))
	e.If(A, BelowEq, Imm(' '), e.spaceOr(start))
	e.If(A, EQ, Imm(closer), e.Cold(func() {
		e.Add(Cursor, Cursor, Imm(1))
		e.Jump(empty)
	}))
}

// nextItem follows an item. It consumes a comma and goes to more, or consumes the
// closer and runs on.
func (e *emitter) nextItem(closer byte, more Label) {
	start := e.Here()
	e.Mov(A, Byte(Cursor, 0))
	e.Add(Cursor, Cursor, Imm(1))
	e.If(A, EQ, Imm(','), more)
	e.If(A, NE, Imm(closer), e.Cold(func() {
		e.Sub(Cursor, Cursor, Imm(1))
		e.Jump(e.closingSpaceOr(start))
	}))
}

// reachQuote skips white space up to the opening quote of a key.
func (e *emitter) reachQuote(start Label) {
	other := e.spaceOr(start)
	e.If(Cursor, AboveEq, Limit, other)
	e.If(Byte(Cursor, 0), NE, Imm('"'), other)
}

// guessKey expects f's key after a separator, without white space or else as
// indented text has it.
func (e *emitter) guessKey(o *objectCode, f *field, separator string, reach jit.Routine, noKey, value Label) {
	key := `"` + f.Name + `":`
	reachKey := func() {
		e.Mov(B, Imm(e.depth))
		e.Try(reach.Addr(), noKey)
	}
	if len(key) > maxKey || o.flags&RejectDuplicates != 0 || strings.ContainsAny(f.Name, `"\`) {
		reachKey()
		e.Jump(o.atKey)
		return
	}
	anyCase := o.flags&CaseSensitive == 0 && !f.ambiguous && !f.Tagged
	e.expect(separator+key, anyCase, e.Cold(func() {
		reachKey()
		e.expect(key+" ", anyCase, o.atKey)
		e.Jump(value)
	}))
}

// expect consumes text, or goes to other.
func (e *emitter) expect(text string, anyCase bool, other Label) {
	want, mask := plan.KeyPattern(text, anyCase)
	for done := 0; done < len(text); {
		size := 8
		if rest := len(text) - done; rest <= 4 {
			size = []int{1: 1, 2, 4, 4}[rest]
		}
		from := max(0, min(done, len(text)-size)) // the last word may overlap the one before
		to := min(from+size, len(text))
		word, wantWord, maskWord := At(Cursor, from).Sized(size), Text(string(want[from:to])), Text(string(mask[from:to]))
		if maskWord == Text(strings.Repeat("\xff", size)) {
			e.If(word, NE, wantWord, other)
		} else {
			e.Mov(A, word)
			e.And(A, A, maskWord)
			e.If(A, NE, wantWord, other)
		}
		done = to
	}
	e.Add(Cursor, Cursor, Imm(len(text)))
}

// anyMember emits the general way through an object.
func (e *emitter) anyMember(o *objectCode, table *fieldTable, done Label) {
	unknown, lookup := e.Here(), e.Label()
	if o.flags&RejectUnknown == 0 {
		e.Resolve(&table.unknown, unknown)
	}
	e.skip(o.flags)
	e.Bind(o.afterMember)
	e.If(Byte(Cursor, 0), BelowEq, Imm(' '), e.closingSpaceOr(o.afterMember))
	e.nextItem('}', lookup)
	e.Jump(done)

	e.Bind(lookup)
	e.Bind(o.atKey)
	e.reachQuote(lookup)
	if o.flags&RejectDuplicates != 0 {
		e.markOffset(valueStartAt)
	}
	e.Mov(A, jit.Hold(e.Emitter, table))
	e.Try(kernels.findKey.Addr(), e.exit((*machine).serveKey, site{node: o.node, keys: table}, lookup, unknown))
	e.Jump(A)
}

func (o *objectCode) countSlots() int {
	fields := o.in().fields
	o.embedded = map[*plan.Hop]int{}
	for i := range fields {
		if hops := fields[i].Hops; len(hops) > 0 && !slices.ContainsFunc(hops, declinesHop) {
			if _, ok := o.embedded[&hops[0]]; !ok {
				o.embedded[&hops[0]] = len(o.embedded)
			}
		}
	}
	if o.flags&RejectDuplicates != 0 {
		return len(o.embedded) + (len(fields)+63)/64
	}
	return len(o.embedded)
}

func (o *objectCode) assignSlots(first int) {
	for hop := range o.embedded {
		o.embedded[hop] += first
	}
	o.seen = first + len(o.embedded)
}

func (e *emitter) field(o *objectCode, f *field) {
	e.Note(f.Name)
	if o.flags&RejectDuplicates != 0 {
		seen, bit, here := jit.Slot(o.seen+f.index/64), Bits(1<<(f.index%64)), e.Here()
		e.Mov(A, seen)
		e.If(A, AnyBits, bit, e.exit((*machine).serveDuplicate, site{}, here, here))
		e.Or(A, A, bit)
		e.Store(seen, A)
	}
	if len(f.Hops) == 0 {
		e.fieldValue(f, o.offset)
		return
	}
	slot, ok := o.embedded[&f.Hops[0]]
	if !ok || e.FreeSlots() < len(f.Hops) {
		e.byEngine(site{node: o.node, offset: o.offset, field: f})
		return
	}
	e.lookAtLimit(e.Here()) // the key may have been read from past the end
	e.Mov(A, jit.Slot(slot))
	e.When(A, EQ, Imm(0), func() {
		e.hop(o, f.Hops, o.offset)
		e.Store(jit.Slot(slot), A)
	})
	e.within(func() { e.fieldValue(f, 0) })
}

func declinesHop(hop plan.Hop) bool {
	return !hop.Exported || hop.Target.Bytes == 0 || hop.Target.Bytes > maxOffset
}

// hop sets A to the struct at the end of a chain of embedded pointers that starts in the
// struct at Base+offset.
func (e *emitter) hop(o *objectCode, hops []plan.Hop, offset uintptr) {
	e.target(At(Base, offset+hops[0].Offset), nodeOf(hops[0].Target.Type, o.flags|withoutMethods|withoutFuncs, o.custom))
	if len(hops) > 1 {
		e.within(func() { e.hop(o, hops[1:], 0) })
	}
}

// fieldValue emits the value of a field of the struct at Base+offset.
func (e *emitter) fieldValue(f *field, offset uintptr) {
	defer e.enter(scope{field: f})()
	v := placeOf(f.node, offset+f.Offset)
	if !f.Quoted {
		e.value(v)
		return
	}
	s := v.site()
	s.quoted = true
	inner := v.node
	if v.kind == kindPointer {
		inner = v.in().elem
	}
	switch {
	case v.kind == kindString:
		c := e.begin(s, nil)
		e.Try(kernels.twiceQuoted.Addr(), c.odd)
		e.enclosedText(v, len(openTwice), c)
		e.Bind(c.done)
	case inner.kind < kindBool || inner.kind > kindFloat:
		e.byEngine(s)
	case inner == v.node:
		c := e.begin(s, nil)
		e.quotedScalar(inner, c.odd)
		e.Store(v.word(0).Sized(int(v.Bytes)), A)
		e.Bind(c.done)
	default:
		c := e.begin(s, e.clearing(v, 1))
		e.If(v.word(0), NE, Imm(0), c.odd)
		e.boxed(inner.Type, c.start, func() { e.quotedScalar(inner, c.odd) })
		e.Store(v.word(0), B)
		e.Bind(c.done)
	}
}
