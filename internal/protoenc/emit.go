package protoenc

import (
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/protoplan"
)

const (
	// fieldsPerCheck is how many of a message's fields may follow one look at Limit.
	fieldsPerCheck = 32
	// maxFieldBytes bounds what one field writes without a look of its own: the
	// tags, lengths and short texts of a map's entry.
	maxFieldBytes = 96
	// fieldSlots is the most slots that one field takes: a map of messages.
	fieldSlots = output.MapSlots + 4
	// slotPins has the number of pins that a frame's callers have, or 0 before they have any.
	slotPins = 0
)

func unitOf(m *protoplan.Message, measuring bool) *jit.Unit {
	if measuring {
		return &m.Measurer
	}
	return &m.Encoder
}

func unitName(m *protoplan.Message, measuring bool) string {
	if measuring {
		return "proto measure " + m.Struct.String()
	}
	return "proto encode " + m.Struct.String()
}

// entry returns the address of m's unit, or 0 if the system refuses the memory.
func entry(m *protoplan.Message, measuring bool) uintptr {
	u := unitOf(m, measuring)
	if pc := u.Entry(); pc != 0 || !kernelsReady() {
		return pc
	}
	if m.Flat {
		compileShort(m, measuring)
	}
	return u.Compile(unitName(m, measuring), func(je *jit.Emitter) {
		e := &emitter{Emitter: output.Emitter{Emitter: je}, measuring: measuring}
		e.TakeSlots(slotPins + 1)
		e.Store(jit.Slot(slotPins), Imm(0))
		e.Add(Limit, Limit, Imm(len(m.Fields))) // fields that are not set take time too
		e.needRoom()
		e.message(m)
		e.ReturnFromUnit()
	})
}

// emitter writes one unit. Base is the message being written, and Cursor is the
// first byte of the output so far. Any bytes just below it may be overwritten.
type emitter struct {
	output.Emitter // for its slots and sites only: its text goes forwards
	inliner        protoplan.Inliner
	depth          int  // of the current message, within the unit
	measuring      bool // see [Size]

	// short is set for a [shortMachine], whose code goes to giveUp instead of any exit.
	short  bool
	giveUp Label
}

func (e *emitter) newSite(serve service, s site, resume Label) (*site, Imm) {
	s.serve = serve
	e.Place(&s.Site, resume, resume)
	return &s, jit.Hold(e.Emitter.Emitter, &s)
}

// exit returns cold code that leaves for serve and goes on at resume.
func (e *emitter) exit(serve service, s site, resume Label) Label {
	if e.short {
		return e.giveUp
	}
	_, address := e.newSite(serve, s, resume)
	return e.Cold(func() { e.Exit(address) })
}

// needRoom has Go move Limit if Cursor has passed it.
func (e *emitter) needRoom() {
	done := e.Label()
	e.If(Cursor, Below, Limit, e.exit((*machine).serveRoom, site{}, done))
	e.Bind(done)
}

func (e *emitter) message(m *protoplan.Message) {
	defer e.inliner.Enter(m)()
	unknown := At(Base, m.Unknown)
	e.Rarely(unknown.Offset(8), NE, Imm(0), func() {
		e.Mov(A, unknown)
		e.Mov(B, unknown.Offset(8))
		e.longText(nil)
	})
	for rest, written := m.Fields, 0; len(rest) > 0; written++ {
		if e.short && !e.measuring || written%fieldsPerCheck == fieldsPerCheck-1 {
			e.needRoom()
		}
		first := len(rest) - 1
		for first > 0 && rest[first].Oneof != 0 && rest[first-1].Oneof == rest[first].Oneof {
			first--
		}
		if rest[first].Oneof != 0 {
			e.oneof(rest[first:])
		} else {
			e.field(rest[first])
		}
		rest = rest[:first]
	}
	if m.Extensions != 0 {
		done := e.Label()
		e.If(At(Base, m.Extensions), NE, Imm(0), e.exit((*machine).serveExtensions, site{message: m, depth: e.depth}, done))
		e.Bind(done)
	}
}

// within emits body with Base at the address in A.
func (e *emitter) within(body func()) {
	e.KeepingBase(0, func(int) {
		e.Mov(Base, A)
		body()
	})
}

// delimited emits body, and then the length of what it wrote and the tag. The mark
// is a distance, since the output may move.
func (e *emitter) delimited(f *protoplan.Field, body func()) {
	mark, release := e.TakeSlots(1)
	defer release()
	e.Sub(B, Cursor, endAt)
	e.Store(jit.Slot(mark), B)
	body()
	e.Mov(A, jit.Slot(mark))
	e.Add(A, A, endAt)
	e.Sub(A, A, Cursor)
	e.varint(f.Tag(protowire.BytesType))
}

// submessage writes the message that A points to.
func (e *emitter) submessage(f *protoplan.Field) {
	e.depth++
	defer func() { e.depth-- }()
	fields := func() {
		switch m := f.Message(); {
		case !m.Covered:
			done := e.Label()
			e.Jump(e.exit((*machine).serveMessage, site{message: m, depth: e.depth}, done))
			e.Bind(done)
		case e.FreeSlots() >= fieldSlots && e.inliner.Admit(m):
			e.message(m)
		default:
			start := e.Here()
			e.If(jit.FrameDepth, GE, Imm(protoplan.MaxDepth-e.depth), e.exit((*machine).serveTooDeep, site{field: f}, start))
			s, address := e.newSite((*machine).serveCall, site{message: m}, start)
			e.CallUnit(unitOf(m, e.measuring), 0, Imm(e.depth), &s.Site.Site, e.Cold(func() { e.Exit(address) }))
			e.needRoom()
		}
	}
	if f.Kind != protoreflect.GroupKind {
		e.delimited(f, func() { e.within(fields) })
		return
	}
	e.tag(f.Tag(protowire.EndGroupType), 0)
	e.within(fields)
	e.tag(f.Tag(protowire.StartGroupType), 0)
}

// put stores the low size bytes of x, to end a distance below Cursor.
func (e *emitter) put(x Operand, size, distance int) {
	if !e.measuring {
		e.Store(At(Cursor, -distance-size).Sized(size), x)
	}
}

// tag writes a tag, which may be empty, before the size bytes just stored below
// Cursor, and moves Cursor over both.
func (e *emitter) tag(tag string, size int) {
	if tag != "" {
		width := [...]int{1: 1, 2: 2, 3: 4, 4: 4, 5: 8}[len(tag)]
		e.put(Text(strings.Repeat("\x00", width-len(tag))+tag), width, size)
	}
	e.Sub(Cursor, Cursor, Imm(size+len(tag)))
}

// varint writes a tag and A. Without a tag, for a packed list, it calls no kernel.
func (e *emitter) varint(tag string) {
	if e.measuring {
		// Dividing the index of the highest bit by 7 gives the bytes after the first.
		e.Or(A, A, Imm(1))
		e.LeadingZeros(A, A)
		e.Xor(A, A, Imm(63))
		e.Mul(A, A, Imm(37))
		e.Shr(A, A, Imm(8))
		e.Sub(Cursor, Cursor, A)
		e.tag(tag, 1)
		return
	}
	done := e.Label()
	e.If(A, AboveEq, Imm(0x80), e.Cold(func() {
		e.When(A, AboveEq, Imm(1<<14), func() {
			if tag == "" {
				longVarint(e.Builder)
			} else {
				e.Call(kernels.varint.Addr())
				e.tag(tag, 0)
			}
			e.Jump(done)
		})
		e.And(B, A, Imm(-0x80))
		e.Lea(A, At(A, 0x80).Plus(B, 1))
		e.Store(At(Cursor, -2).Sized(2), A)
		e.tag(tag, 2)
		e.Jump(done)
	}))
	e.Store(Byte(Cursor, -1), A)
	e.tag(tag, 1)
	e.Bind(done)
}
