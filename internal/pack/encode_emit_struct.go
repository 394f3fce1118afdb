package pack

import (
	"reflect"
	"slices"

	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
)

// maxOptional bounds the fields that may be left out, each of which takes a bit of the frame.
const maxOptional = 4 * 64

// fields first notes which optional fields are present, since the count comes before them.
func (w *writer) fields(v source) {
	in := v.in()
	var optional []*field
	for _, f := range in.fields {
		if f.optional() && !in.asArray {
			optional = append(optional, f)
		}
	}
	if in.refusal != "" || len(optional) > maxOptional || slices.ContainsFunc(in.fields, farAway) {
		w.byEngine(v)
		return
	}
	present, release := w.TakeSlots((len(optional) + 63) / 64)
	defer release()
	c, count := classMap, Operand(Imm(len(in.fields)))
	if in.asArray {
		c = classArray
	} else if len(optional) > 0 {
		w.notePresent(v, optional, present)
		w.Add(A, A, Imm(len(in.fields)-len(optional)))
		count = A
	}
	w.container(c, count, v.key, func() {
		for _, f := range in.fields {
			w.Note(f.Name)
			i := slices.Index(optional, f)
			if i < 0 {
				w.field(v, f)
				continue
			}
			w.Branch(func(skip Label) {
				w.Mov(A, jit.Slot(present+i/64))
				w.If(A, NoBits, Bits(1<<(i%64)), skip)
				w.field(v, f)
			})
		}
	})
	w.CountOmitted(len(optional))
}

// notePresent sets a bit for each of the fields that is written, from the slot first
// on, and sets A to their number.
func (w *writer) notePresent(v source, fields []*field, first int) {
	w.Flush()
	slot := first
	for group := range slices.Chunk(fields, 64) {
		w.Mov(B, Imm(0))
		for i, f := range group {
			skip := w.Label()
			w.ifOmitted(v, f, skip)
			w.Or(B, B, Bits(1<<i))
			w.Bind(skip)
		}
		w.Store(jit.Slot(slot), B)
		slot++
	}
	w.OnesCount(A, B)
	for ; first < slot-1; first++ {
		w.Mov(B, jit.Slot(first))
		w.OnesCount(B, B)
		w.Add(A, A, B)
	}
}

// ifOmitted is the twin of [field.omitted]. It keeps B, as does Go when it is asked.
func (w *writer) ifOmitted(v source, f *field, skip Label) {
	defer w.Scope()()
	m, keep := locate(w.Builder, v.word(0), f, skip), w.Label()
	ask := func() { w.Jump(w.exit((*encoder).serveOmit, writeSite{source: v, field: f}, keep, skip)) }
	switch k := f.Type.Kind(); {
	case f.omit == omitNever:
	case f.omit == omitDeep && (f.Type == timeType || f.Type == reflect.PointerTo(timeType)) && kernel.TimeLayoutKnown():
		if k == reflect.Pointer {
			w.Mov(A, m)
			w.If(A, EQ, Imm(0), skip)
			m = At(A, 0)
		}
		seconds, nanos := w.Temp(), w.Temp()
		kernel.LoadTime(w.Builder, seconds, nanos, m)
		w.Or(seconds, seconds, nanos)
		w.If(seconds, EQ, Imm(0), skip)
	case k == reflect.Map || f.omit == omitDeep && (k == reflect.Pointer || k == reflect.Interface):
		w.If(m, EQ, Imm(0), skip)
		ask()
	case f.omit == omitDeep:
		ask()
	case k == reflect.String || k == reflect.Slice:
		w.If(m.Offset(8), EQ, Imm(0), skip)
	case k == reflect.Float32 || k == reflect.Float64: // of either sign
		w.Mov(A, m.Sized(int(f.node.Bytes)))
		w.Shl(A, A, Imm(65-f.Type.Bits()))
		w.If(A, EQ, Imm(0), skip)
	case k <= reflect.Uintptr || k == reflect.Pointer || k == reflect.Interface:
		w.If(m.Sized(min(int(f.node.Bytes), 8)), EQ, Imm(0), skip)
	case k == reflect.Array && f.Type.Len() == 0:
		w.Jump(skip)
	}
	w.Bind(keep)
}

func (w *writer) field(v source, f *field) {
	var k keyCode
	if !v.in().asArray {
		k = w.format.putMember(w, f.Name)
	}
	if len(f.Hops) == 0 {
		w.value(source{f.node, v.offset + f.Offset, k})
		return
	}
	w.prepare(k)
	w.Branch(func(done Label) {
		m := locate(w.Builder, v.word(0), f, w.Cold(func() {
			w.format.putNil(w, classNull, k)
			w.Jump(done)
		}))
		w.KeepingBase(0, func(int) {
			w.Mov(Base, A)
			w.value(source{f.node, uintptr(m.Disp), k})
		})
	})
}
