package jsonenc

import (
	"reflect"

	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/plan"
)

// maxZeroTests bounds the comparisons for one field tagged omitzero.
const maxZeroTests = 32

func (e *emitter) object(v place) {
	fields := v.in().fields
	e.Write("{")
	optional, surelyWritten := 0, false
	e.deeper(oneBracket, func() {
		for i := range fields {
			f := &fields[i]
			e.Note(f.Name)
			member := func(offset uintptr) {
				if surelyWritten {
					e.Write(",")
				} else if i > 0 {
					e.commaUnlessFirst()
				}
				e.Write(f.key)
				e.value(place{f.node, offset + f.Offset})
				if f.OmitEmpty && f.node.kind == kindMap {
					e.takeBackIfEmpty(f)
				}
			}
			if len(f.Hops) == 0 && !f.mayBeOmitted() {
				member(v.offset)
				surelyWritten = true
				continue
			}
			optional++
			e.Branch(func(skip Label) { e.optional(f, v.offset, skip, member) })
		}
	})
	e.Write("}")
	e.CountOmitted(optional)
}

// commaUnlessFirst relies on no value ending in an opening brace. It branches so that Cursor
// need not wait for that byte. The branches on the fields before foretell the outcome.
func (e *emitter) commaUnlessFirst() {
	e.Flush()
	e.Reserve(1)
	e.When(Byte(Cursor, -1), NE, Imm('{'), func() { e.Put(",") })
}

// takeBackIfEmpty removes the member just written if its map was empty. Only Go can
// tell a map's length, and asking first would be a second exit.
func (e *emitter) takeBackIfEmpty(f *field) {
	e.Flush()
	e.Rarely(At(Cursor, -2).Sized(2), EQ, Text("{}"), func() {
		e.Sub(Cursor, Cursor, Imm(len(f.key)+len("{}")))
		e.SetIf(A, Byte(Cursor, -1), EQ, Imm(','))
		e.Sub(Cursor, Cursor, A)
	})
}

func (f *field) mayBeOmitted() bool {
	k := f.Type.Kind()
	return f.OmitZero || f.OmitEmpty && (plan.EmptyIfZero(k) || k == reflect.String || k == reflect.Slice ||
		k == reflect.Map || k == reflect.Array && f.Type.Len() == 0)
}

// optional emits member unless the field is left out or lies behind a nil pointer.
func (e *emitter) optional(f *field, offset uintptr, skip Label, member func(offset uintptr)) {
	if len(f.Hops) == 0 {
		e.skipIfOmitted(f, offset+f.Offset, skip)
		member(offset)
		return
	}
	e.Mov(A, Base)
	for _, hop := range f.Hops {
		e.Mov(A, At(A, offset+hop.Offset))
		e.If(A, EQ, Imm(0), skip)
		offset = 0
	}
	e.KeepingBase(0, func(int) {
		e.Mov(Base, A)
		e.Branch(func(skip Label) {
			e.skipIfOmitted(f, f.Offset, skip)
			member(0)
		})
	})
}

func (e *emitter) skipIfOmitted(f *field, offset uintptr, skip Label) {
	if !f.mayBeOmitted() {
		return
	}
	m, k, keep := At(Base, offset), f.Type.Kind(), e.Label()
	byGo := func() {
		_, address := e.newSite((*Encoder).serveOmit, site{field: f, offset: offset, aside: true}, keep, skip)
		e.Exit(address)
	}
	budget := maxZeroTests
	switch {
	case f.isZero != nil && f.Type == timeType && kernel.TimeLayoutKnown():
		kernel.LoadTime(e.Builder, A, B, m)
		e.Or(A, A, B)
		e.If(A, EQ, Imm(0), skip)
	case f.isZero != nil || !testable(f.Type, &budget) && f.OmitZero:
		byGo()
	case f.OmitEmpty && k == reflect.Map:
		e.If(m, EQ, Imm(0), skip)
		if f.node.kind != kindMap {
			byGo()
		}
	case f.OmitEmpty && k == reflect.Slice:
		e.If(m.Offset(8), EQ, Imm(0), skip)
	case k == reflect.Struct || k == reflect.Array:
		e.ifZero(f.Type, m, NE, keep)
		e.Jump(skip)
	default:
		e.ifZero(f.Type, m, EQ, skip)
	}
	e.Bind(keep)
}

// testable reports whether ifZero needs no more comparisons for t than the budget has.
func testable(t reflect.Type, budget *int) bool {
	switch *budget--; t.Kind() {
	case reflect.Complex64, reflect.Complex128:
		return false
	case reflect.Struct:
		for i := 0; i < t.NumField(); i++ {
			if t.Field(i).Name == "_" || !testable(t.Field(i).Type, budget) {
				return false
			}
		}
	case reflect.Array:
		for range t.Len() {
			if !testable(t.Elem(), budget) {
				return false
			}
		}
	}
	return *budget >= 0
}

// ifZero goes to target if the value at m is zero (EQ) or is not (NE). A struct or
// array takes only NE.
func (e *emitter) ifZero(t reflect.Type, m Mem, cond Cond, target Label) {
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			e.ifZero(t.Field(i).Type, m.Offset(int(t.Field(i).Offset)), cond, target)
		}
	case reflect.Array:
		for i := range t.Len() {
			e.ifZero(t.Elem(), m.Offset(i*int(t.Elem().Size())), cond, target)
		}
	case reflect.String:
		e.If(m.Offset(8), cond, Imm(0), target)
	case reflect.Float32, reflect.Float64: // of either sign
		e.Mov(A, m.Sized(int(t.Size())))
		e.Shl(A, A, Imm(65-t.Bits()))
		e.If(A, cond, Imm(0), target)
	default:
		e.If(m.Sized(min(int(t.Size()), 8)), cond, Imm(0), target)
	}
}
