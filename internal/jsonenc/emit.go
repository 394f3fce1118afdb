package jsonenc

import (
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

const (
	// maxInlineCost bounds the values in a type that is emitted within another's unit.
	maxInlineCost = 24
	// maxOffset bounds the types whose fields are reached by a displacement.
	maxOffset = 1 << 30
)

// compiles reports whether n's unit does more than hand it back to the engine.
func (n *node) compiles() bool {
	switch n.kind {
	case kindUnsupported, kindText, kindJSON, kindRaw, kindFunc, kindStandard:
		return false
	case kindTime:
		return kernel.TimeLayoutKnown()
	case kindSlice, kindArray:
		return n.Elem().Size() <= maxOffset && n.Bytes > 0 && n.Bytes <= maxOffset
	}
	return n.Bytes <= maxOffset
}

// entry returns the address of n's unit, or 0 if the engine must encode it.
func (n *node) entry() uintptr {
	if entry := n.Entry(); entry != 0 {
		return entry
	}
	return n.Compile("json encode "+n.String(), func(je *jit.Emitter) {
		e := &emitter{Emitter: output.Emitter{Emitter: je, Used: output.Unchecked}}
		e.AskRoom = func(retry Label) Label { return e.exit((*Encoder).serveRoom, site{}, retry, retry) }
		e.unit(n)
	})
}

// emitter writes one unit.
type emitter struct {
	output.Emitter
	depth depth
}

// place is a value at Base+offset.
type place struct {
	*node
	offset uintptr
}

func (v place) word(i int) Mem { return At(Base, v.offset).Offset(8 * i) }

func (v place) site() site { return site{node: v.node, offset: v.offset} }

// aside is like site, for a service that leaves the output and the machine alone.
func (v place) aside() site { return site{node: v.node, offset: v.offset, aside: true} }

func (e *emitter) unit(n *node) {
	v, done := place{n, 0}, e.Label()
	e.If(jit.FrameDepth.Sized(4), AboveEq, Imm(generatedDepth), e.exit((*Encoder).serveValue, v.site(), done, done))
	e.body(v)
	e.Flush()
	e.Bind(done)
	e.ReturnFromUnit()
}

type service = func(*Encoder, exit) (uintptr, error)

// newSite completes s for the current place in the code.
func (e *emitter) newSite(serve service, s site, retry, next Label) (*site, Imm) {
	s.serve, s.depth = serve, e.depth
	e.Place(&s.Site, retry, next)
	return &s, jit.Hold(e.Emitter.Emitter, &s)
}

// exit returns cold code that leaves for serve.
func (e *emitter) exit(serve service, s site, retry, next Label) Label {
	return e.Cold(func() { e.leave(serve, s, retry, next) })
}

// leave emits an exit to serve.
func (e *emitter) leave(serve service, s site, retry, next Label) {
	_, address := e.newSite(serve, s, retry, next)
	e.Exit(address)
}

// ask leaves for serve, and goes on after that.
func (e *emitter) ask(serve service, s site) {
	done := e.Label()
	e.leave(serve, s, done, done)
	e.Bind(done)
}

// deeper emits body within more open references or brackets.
func (e *emitter) deeper(by depth, body func()) {
	e.depth += by
	body()
	e.depth -= by
}

// value emits v in line if it is small, and otherwise calls its unit.
func (e *emitter) value(v place) {
	composite := kindPointer <= v.kind && v.kind <= kindStruct && v.compiles()
	small := v.kind == kindPointer && v.in().elem.kind != kindPointer || plan.Cost(v.node, maxInlineCost, (*node).inner) <= maxInlineCost
	if composite && (e.FreeSlots() <= 1+output.MapSlots || !small) {
		e.call(v)
	} else if v.kind == kindAny || v.kind == kindInterface {
		e.anyOrNil(v, e.call)
	} else {
		e.body(v)
	}
}

// inner returns the node of a field or an element, for [plan.Cost].
func (n *node) inner(i int) *node {
	if n.kind == kindStruct && i < len(n.in().fields) {
		return n.in().fields[i].node
	} else if i == 0 && kindPointer <= n.kind && n.kind <= kindMap {
		return n.in().elem
	}
	return nil
}

func (e *emitter) call(v place) {
	e.Flush()
	start, done := e.Here(), e.Label()
	s, address := e.newSite((*Encoder).serveCall, v.site(), start, done)
	e.Resolve(&s.after, done)
	e.CallUnit(&v.Unit, v.offset, Imm(e.depth), &s.Site.Site, e.Cold(func() { e.Exit(address) }))
	e.Bind(done)
	e.Used = output.Unchecked
}

func (e *emitter) body(v place) {
	switch k := v.kind; {
	case k == kindText && (v.text.Exists() || v.appender.Exists()):
		e.ask((*Encoder).serveMarshalText, v.aside())
		e.converted(kernels.escape[boolIndex(v.flags.escapeHTML())], (*Encoder).serveText, v.node)
	case k == kindJSON && v.json.Exists() && v.embedder() != nil:
		e.ask((*Encoder).serveMarshalJSON, v.aside())
		e.embedded(v.node)
	case k == kindRaw && v.embedder() != nil:
		e.Prepare()
		e.Branch(func(done Label) {
			e.If(v.word(0), EQ, Imm(0), e.Instead("null", done))
			e.loadText(v.word(0))
			e.embedded(v.node)
		})
	case !v.compiles():
		e.Flush()
		e.ask((*Encoder).serveValue, v.site())
		e.Used = 0
	case k == kindString && v.flags&quoted != 0:
		e.quotedText(v)
	case k == kindString:
		e.text(v.node, v.word(0))
	case k == kindBytes:
		e.bytes(v)
	case k == kindAny || k == kindInterface:
		e.anyOrNil(v, e.anyValue)
	case k == kindPointer:
		e.pointer(v)
	case k == kindSlice:
		e.slice(v)
	case k == kindArray:
		e.array(v)
	case k == kindMap:
		e.mapValue(v)
	case k == kindStruct:
		e.object(v)
	case k == kindTime:
		e.time(v)
	case v.flags&quoted != 0:
		e.Write(`"`)
		e.body(place{v.other(v.Type.Type, v.flags&addressable), v.offset})
		e.Write(`"`)
	default:
		if e.Prepare(); k == kindNumber {
			e.Reserve(jsonscan.LongNumber)
		}
		done := e.Label()
		e.scalar(v.node, v.word(0), func() Label { return e.exit((*Encoder).serveValue, v.site(), done, done) })
		e.Bind(done)
	}
}

// scalar writes the n at m, for which there must be room.
func (e *emitter) scalar(n *node, m Mem, decline func() Label) {
	sized := m.Sized(int(n.Bytes))
	switch n.kind {
	case kindBool:
		e.Mov(A, sized)
		e.Mul(B, A, Text("true")-Text("fals"))
		e.Add(B, B, Text("false"))
		e.Store(At(Cursor, 0), B)
		e.Sub(Cursor, Cursor, A)
		e.Add(Cursor, Cursor, Imm(len("false")))
	case kindInt:
		e.Mov(A, sized.AsSigned())
		e.Call(kernels.int.Addr())
	case kindUint:
		e.Mov(A, sized)
		e.Call(kernels.uint.Addr())
	case kindFloat:
		e.Mov(A, sized)
		if decimals, fixed := n.flags.decimals(); !fixed {
			e.Try(kernels.float[n.Bytes/8].Addr(), decline())
		} else if decimals > kernel.MaxFixedDecimals {
			e.Jump(decline())
		} else {
			e.Mov(B, Imm(decimals))
			e.Try(kernels.fixed[n.Bytes/8].Addr(), decline())
		}
	case kindNumber:
		e.loadText(m)
		e.Try(kernels.number.Addr(), decline())
	}
}

func (e *emitter) time(v place) {
	e.Prepare()
	done := e.Label()
	format := func(decline Label) {
		e.Lea(A, v.word(0))
		e.Try(kernels.time.Addr(), decline)
	}
	format(e.Cold(func() {
		e.ask((*Encoder).serveZone, v.aside())
		format(e.exit((*Encoder).serveValue, v.site(), done, done))
		e.Jump(done)
	}))
	e.Bind(done)
}

func (e *emitter) loadText(m Mem) {
	e.Mov(B, m.Offset(8))
	e.Mov(A, m)
}

// text writes the string at m under n's options.
func (e *emitter) text(n *node, m Mem) {
	e.loadText(m)
	e.converted(kernels.escape[boolIndex(n.flags.escapeHTML())], (*Encoder).serveText, n)
}

// quotedText writes a string within a string, if it needs no escape in either.
func (e *emitter) quotedText(v place) {
	const quote = `"\"`
	e.Prepare()
	done, start := e.Label(), jit.ScratchAt(120) // beyond what the kernel uses
	byGo := e.Cold(func() {
		e.Mov(Cursor, start)
		e.Jump(e.exit((*Encoder).serveValue, v.site(), done, done))
	})
	e.Store(start, Cursor)
	e.Put(quote)
	e.loadText(v.word(0))
	e.Try(kernels.escape[boolIndex(v.flags.escapeHTML())].Addr(), byGo)
	e.Add(B, B, start)
	e.Add(B, B, Imm(len(quote)))
	e.If(Cursor, NE, B, byGo)
	e.Put(`\""`)
	e.Bind(done)
	e.Used = len(quote)
}

// embedder returns the code that writes the JSON of n's method, or nil if Go must.
func (n *node) embedder() *jsonscan.Embedder {
	if jsondialect.EscapesSeparators && !n.flags.escapeHTML() {
		return nil
	}
	return jsonscan.Embedders[boolIndex(n.flags.escapeHTML())]()
}

// embedded writes the JSON of n's method, which is the B bytes at A.
func (e *emitter) embedded(n *node) {
	e.Flush()
	done := e.Label()
	n.embedder().Emit(e.Builder, e.exit((*Encoder).serveJSON, site{node: n}, done, done))
	e.Bind(done)
	e.Used = 0
}

// converted writes the B bytes at A between quotes, through a kernel.
func (e *emitter) converted(convert jit.Routine, serve service, n *node) {
	e.Write(`"`)
	e.Flush()
	done := e.Label()
	e.Try(convert.Addr(), e.exit(serve, site{node: n}, done, done))
	e.Bind(done)
	e.Used = 4 // base64 may pass Limit by its last group
	e.Write(`"`)
}

// orNil writes a pointer, slice or map through body, unless it is nil.
func (e *emitter) orNil(v place, body func(done Label)) {
	e.Prepare()
	e.Branch(func(done Label) {
		e.If(v.word(0), EQ, Imm(0), e.Instead(v.whenNil(), done))
		e.deeper(oneReference, func() { body(done) })
	})
}

func (e *emitter) bytes(v place) {
	e.orNil(v, func(Label) {
		e.loadText(v.word(0))
		e.converted(kernels.base64, (*Encoder).serveBytes, v.node)
	})
}

func (e *emitter) pointer(v place) {
	e.orNil(v, func(Label) {
		e.KeepingBase(0, func(int) {
			e.Mov(Base, v.word(0))
			e.value(place{v.in().elem, 0})
		})
	})
}
