package protodec

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/protoplan"
)

const (
	// lookAhead is how many later fields are tried when the expected one is absent.
	lookAhead = 4
	// fieldSlots is the most slots that one field takes: a map of messages.
	fieldSlots = mapSlots + 3
	// maxGuessedTag is the size of the longest tag that is compared as it is written.
	maxGuessedTag = 2
)

func unitOf(m *protoplan.Message, share bool) *jit.Unit {
	if share {
		return &m.SharingDecoder
	}
	return &m.Decoder
}

// entry returns the address of m's unit, or 0 if the system refuses the memory.
func entry(m *protoplan.Message, share bool) uintptr {
	u := unitOf(m, share)
	if pc := u.Entry(); pc != 0 || !kernelsReady() {
		return pc
	}
	if m.Flat && !m.HasBoxes {
		compileShort(m)
	}
	return u.Compile("proto decode "+m.Struct.String(), func(je *jit.Emitter) {
		e := &emitter{Emitter: je, memory: alloc.Access{Offset: arenaOffset}, share: share}
		e.unit(m)
	})
}

// emitter writes one unit. Base is the message being filled and Limit is its end. A
// field starts below Limit. Its tag or its scalar may run over it, and is then declined.
type emitter struct {
	*jit.Emitter
	memory  alloc.Access
	inliner protoplan.Inliner
	share   bool
	depth   int // of the current message, within the unit
	decline Label
	// short is set for a [shortMachine], whose code goes to giveUp instead of any exit.
	short  bool
	giveUp Label
}

// unit takes in A the tag that ends its group, or 0 if it ends at Limit.
func (e *emitter) unit(m *protoplan.Message) {
	e.decline = e.Label()
	e.Cold(func() {
		e.Bind(e.decline)
		e.Jump(e.exit((*machine).decline, site{}, e.decline))
	})
	endTag, _ := e.TakeSlots(1)
	e.Store(jit.Slot(endTag), A)
	e.message(m, jit.Slot(endTag))
	e.ReturnFromUnit()
	e.Prepend(func() { e.memory.CheckSlots(e.Builder, e.exit((*machine).serveSlots, site{}, e.Here())) })
}

func (e *emitter) newSite(serve service, s site, resume Label) (*site, Imm) {
	s.serve, s.depth = serve, e.depth
	e.Resolve(&s.Retry, resume)
	return &s, jit.Hold(e.Emitter, &s)
}

// exit returns cold code that leaves for serve and goes on at resume.
func (e *emitter) exit(serve service, s site, resume Label) Label {
	if e.short {
		return e.giveUp
	}
	_, address := e.newSite(serve, s, resume)
	return e.Cold(func() { e.Exit(address) })
}

// ask leaves for serve and goes on here.
func (e *emitter) ask(serve service, s site) {
	resume := e.Label()
	_, address := e.newSite(serve, s, resume)
	e.Exit(address)
	e.Bind(resume)
}

// mayPause stands on every path that can be repeated without allocating.
func (e *emitter) mayPause() {
	done := e.Label()
	e.If(Cursor, AboveEq, pauseAt, e.exit((*machine).servePause, site{}, done))
	e.Bind(done)
}

func (e *emitter) message(m *protoplan.Message, endTag Operand) {
	defer e.inliner.Enter(m)()
	e.fields(m, m.Fields, endTag)
	for _, f := range m.Fields {
		if !f.Required() {
			continue
		}
		flag, cond, mask := At(Base, f.Offset), EQ, Imm(0)
		if f.PresenceMask != 0 {
			flag, cond, mask = At(Base, f.PresenceOffset).Sized(1), NoBits, Imm(f.PresenceMask)
		}
		e.Rarely(flag, cond, mask, func() { e.Store(unsureAt, Imm(1)) })
	}
}

// tagCase is one way in which a field may be written.
type tagCase struct {
	*protoplan.Field
	wire protowire.Type
	// tagged is entered with Cursor at the tag, and value with Cursor after it.
	tagged, value Label
}

func (e *emitter) newCase(f *protoplan.Field, wire protowire.Type) tagCase {
	return tagCase{f, wire, e.Label(), e.Label()}
}

func (c tagCase) number() Imm { return Imm(protowire.EncodeTag(c.Number, c.wire)) }

// ifTag jumps to target if the bytes at Cursor are (EQ) or are not (NE) the tag. A
// long tag never is, and so goes through the dispatch.
func (e *emitter) ifTag(tag string, cond Cond, target Label) {
	if len(tag) <= maxGuessedTag {
		e.If(At(Cursor, 0).Sized(len(tag)), cond, Text(tag), target)
	} else if cond == NE {
		e.Jump(target)
	}
}

// requireWithinLimit declines what has been read past Limit, before it has any effect. Those
// bytes may be another caller's.
func (e *emitter) requireWithinLimit() { e.If(Cursor, Above, Limit, e.decline) }

// fields reads up to the end of a message, or of a map's entry if m is nil. It
// guesses that fields come in the order in which they are written.
func (e *emitter) fields(m *protoplan.Message, fields []*protoplan.Field, endTag Operand) {
	dispatch, atLimit, closed := e.Label(), e.Label(), e.Label()
	var usual, unusual []tagCase
	expect := []Label{e.Label()}
	for _, f := range fields {
		wire := protoplan.WireType(f.Kind)
		if f.Desc.IsPacked() {
			wire = protowire.BytesType
		}
		usual, expect = append(usual, e.newCase(f, wire)), append(expect, e.Label())
	}

	for i, c := range usual {
		e.Bind(expect[i])
		if c.Oneof == 0 || i == 0 || fields[i-1].Oneof != c.Oneof {
			e.If(Cursor, AboveEq, Limit, atLimit)
			e.ifTag(c.Tag(c.wire), NE, e.Cold(func() {
				for _, later := range usual[i+1 : min(i+1+lookAhead, len(usual))] {
					e.ifTag(later.Tag(later.wire), EQ, later.tagged)
				}
				e.Jump(dispatch)
			}))
		}
		e.Bind(c.tagged)
		size := len(c.Tag(c.wire))
		if e.Add(Cursor, Cursor, Imm(size)); size > 1 {
			e.requireWithinLimit()
		}
		e.Bind(c.value)
		e.field(c)

		next := i + 1
		for c.Oneof != 0 && next < len(fields) && fields[next].Oneof == c.Oneof {
			next++
		}
		if next > i+1 {
			e.Jump(expect[next])
		}
		if c.Shape == protoplan.List && protoplan.IsScalar(c.Kind) {
			other := e.newCase(c.Field, protowire.BytesType)
			if c.wire == protowire.BytesType {
				other.wire = protoplan.WireType(c.Kind)
			}
			unusual = append(unusual, other)
			e.Cold(func() {
				e.Bind(other.value)
				e.field(other)
				e.Jump(expect[next])
			})
		}
	}
	last := expect[len(fields)]
	e.Bind(last)
	e.If(Cursor, Below, Limit, dispatch)
	e.Bind(atLimit)
	e.If(Cursor, NE, Limit, e.decline)
	if slot, ok := endTag.(Mem); ok {
		e.If(slot, NE, Imm(0), e.decline)
	} else if endTag != Imm(0) {
		e.Jump(e.decline)
	}
	e.Bind(closed)

	e.Cold(func() {
		e.Bind(dispatch)
		e.mayPause()
		e.Store(startAt, Cursor)
		e.varint()
		e.requireWithinLimit()
		cases := slices.Concat(usual, unusual)
		slices.SortFunc(cases, func(a, b tagCase) int { return cmp.Compare(a.number(), b.number()) })
		e.search(cases, e.Cold(func() {
			e.If(A, EQ, Imm(0), e.decline)
			e.If(A, EQ, endTag, closed)
			e.unknown(m, last)
		}))
	})
}

// unknown takes the value for the tag in A, which has no case, and goes on at next.
func (e *emitter) unknown(m *protoplan.Message, next Label) {
	toGo := e.exit((*machine).serveUnknown, site{message: m}, next)
	if m != nil {
		if m.Extensions != 0 {
			e.Jump(toGo)
			return
		}
		e.If(discardsAt, EQ, Imm(0), toGo)
		e.Shr(B, A, Imm(3))
		for _, f := range m.Fields {
			if f.Shape == protoplan.Map { // it counts as a level, whatever its wire type
				e.If(B, EQ, Imm(f.Number), toGo)
			}
		}
	}
	e.Try(kernels.skip.Addr(), toGo)
	e.Jump(next)
}

// search goes to the case for the tag in A.
func (e *emitter) search(cases []tagCase, unknown Label) {
	if len(cases) <= 3 {
		for _, c := range cases {
			e.If(A, EQ, c.number(), c.value)
		}
		e.Jump(unknown)
		return
	}
	half := len(cases) / 2
	e.When(A, Below, cases[half].number(), func() { e.search(cases[:half], unknown) })
	e.search(cases[half:], unknown)
}

// varint reads a varint into A.
func (e *emitter) varint() {
	shortVarint(e.Builder, func() { e.Try(kernels.varint.Addr(), e.decline) })
}

// length reads a length into B, and sets A to the end of what it measures, within Limit.
func (e *emitter) length() {
	shortVarint(e.Builder, func() {
		e.Try(kernels.varint.Addr(), e.decline)
		e.If(A, AnyBits, Imm(-1<<48), e.decline) // the sum below must not wrap around
	})
	e.Mov(B, A)
	e.Add(A, A, Cursor)
	e.If(A, Above, Limit, e.decline)
}

// nested emits body one level deeper. Unless it is a group, a length comes first
// and sets Limit.
func (e *emitter) nested(kind protoreflect.Kind, body func()) {
	e.depth++
	defer func() { e.depth-- }()
	e.If(jit.FrameDepth, LE, Imm(e.depth), e.decline)
	if kind == protoreflect.GroupKind {
		body()
		return
	}
	outer, release := e.TakeSlots(1)
	defer release()
	e.length()
	e.Store(jit.Slot(outer), Limit)
	e.Mov(Limit, A)
	body()
	e.Mov(Limit, jit.Slot(outer))
}

// submessage reads the message that A points to.
func (e *emitter) submessage(f *protoplan.Field) {
	outer, release := e.TakeSlots(1)
	defer release()
	e.Store(jit.Slot(outer), Base)
	e.Mov(Base, A)
	endTag := Imm(0)
	if f.Kind == protoreflect.GroupKind {
		endTag = Imm(protowire.EncodeTag(f.Number, protowire.EndGroupType))
	}
	e.nested(f.Kind, func() {
		switch m := f.Message(); {
		case !m.Covered:
			e.ask((*machine).serveMessage, site{message: m, field: f})
		case e.FreeSlots() >= fieldSlots && e.inliner.Admit(m):
			e.message(m, endTag)
		default:
			e.Mov(A, endTag)
			s, address := e.newSite((*machine).serveCall, site{message: m, field: f}, e.Here())
			e.CallUnit(unitOf(m, e.share), 0, Imm(-e.depth), &s.Site, e.Cold(func() { e.Exit(address) }))
			e.mayPause() // each of thousands of levels may go on with fields of its own
		}
	})
	e.Mov(Base, jit.Slot(outer))
}
