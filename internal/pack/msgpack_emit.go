package pack

import (
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
)

func (msgpack) emitKernels(e *jit.Emitter, k *kernels) {
	b := e.Builder
	e.Define(&k.writeArray, "write array head", func() { mpPutNumber(b, classArray, A, A, b.Return) })
	e.Define(&k.writeMap, "write map head", func() { mpPutNumber(b, classMap, A, A, b.Return) })
	e.Define(&k.writeUint, "write uint", func() { emitWriteUint(b) })
	e.Define(&k.writeInt, "write int", func() {
		b.If(A, LT, Imm(0), b.Cold(func() {
			b.When(A, GE, Imm(mpNegative-256), func() {
				mpPutByte(b, A)
				b.Return()
			})
			b.Xor(B, A, Imm(-1))
			b.Shl(B, B, Imm(1))
			mpPutNumber(b, classInt, A, B, b.Return)
		}))
		emitWriteUint(b)
	})
	e.Define(&k.readInt, "read int", func() { mpReadInteger(b, true, b.Succeed) })
	e.Define(&k.readUint, "read uint", func() { mpReadInteger(b, false, b.Succeed) })
	e.Define(&k.readFloat32, "read float32", func() { mpReadFloat(b, 4) })
	e.Define(&k.readFloat64, "read float64", func() { mpReadFloat(b, 8) })
	e.Define(&k.readTextHead, "read text head", func() {
		mpPeekNumber(b, classString, B, A, b.Cold(func() {
			mpPeekNumber(b, classBinary, B, A, b.Cold(b.Fail))
			b.Succeed()
		}))
		b.Succeed()
	})
}

// mpUintForms has the form of a number from 128 on, by its leading zeros.
var mpUintForms = func() (forms [64]struct{ code, size, unusedBits, _ byte }) {
	for zeros := range forms {
		item := msgpack{}.appendHead(nil, key{}, head{class: classUint, bits: 1 << (63 - zeros)})
		forms[zeros].code, forms[zeros].size, forms[zeros].unusedBits = item[0], byte(len(item)), byte(72-8*len(item))
	}
	return forms
}()

// emitWriteUint writes A, which is at least 128, without a branch on its size.
func emitWriteUint(b *Builder) {
	forms, t := b.Temp(), b.Temp()
	form := Byte(forms, 0).Plus(B, 4)
	b.LeadingZeros(B, A)
	b.Mov(forms, Addr(&mpUintForms))
	b.Mov(t, form.Sized(4))
	b.Store(Byte(Cursor, 0), t)
	b.Shr(t, t, Imm(16))
	b.Shl(A, A, t)
	mpStoreBig(b, At(Cursor, 1), A, 8)
	b.Mov(t, form.Offset(1))
	b.Add(Cursor, Cursor, t)
	b.Return()
}

func mpPutByte(b *Builder, value Operand) {
	b.Store(Byte(Cursor, 0), value)
	b.Add(Cursor, Cursor, Imm(1))
}

// mpStoreBig stores the low width bytes of value, most significant first, and may
// overwrite up to eight.
func mpStoreBig(b *Builder, m Mem, value Reg, width int) {
	defer b.Scope()()
	if width > 1 {
		t := b.Temp()
		if width < 8 {
			b.Shl(t, value, Imm(64-8*width))
			value = t
		}
		b.SwapBytes(t, value)
		value = t
	}
	b.Store(m, value)
}

// mpLoadBig is the inverse of mpStoreBig, and reads eight bytes.
func mpLoadBig(b *Builder, d Reg, m Mem, width int) {
	if width == 1 {
		b.Mov(d, m.Sized(1))
		return
	}
	b.Mov(d, m)
	b.SwapBytes(d, d)
	if width < 8 {
		b.Shr(d, d, Imm(64-8*width))
	}
}

// mpPutNumber writes value in the shortest form of its class that holds needed, and
// then emits leave, which must not run on.
func mpPutNumber(b *Builder, c class, value, needed Reg, leave func()) {
	f := mpFamilies[c]
	if f.fixedCount > 0 {
		b.When(needed, Below, Imm(f.fixedCount), func() {
			defer b.Scope()()
			code := b.Temp()
			b.Add(code, value, Imm(f.fixed))
			mpPutByte(b, code)
			leave()
		})
	}
	for code, width := f.first, int(f.narrowest); width <= int(f.widest); code, width = code+1, 2*width {
		wider := b.Label()
		if width < int(f.widest) {
			b.If(needed, Above, Imm(1<<(8*width)-1), wider)
		}
		b.Store(Byte(Cursor, 0), Imm(code))
		mpStoreBig(b, At(Cursor, 1), value, width)
		b.Add(Cursor, Cursor, Imm(1+width))
		leave()
		b.Bind(wider)
	}
}

func mpKey(name string) string {
	b, _ := msgpack{}.appendKey(nil, name)
	return string(b)
}

func (msgpack) putMember(w *writer, name string) keyCode {
	w.Write(mpKey(name))
	return keyCode{}
}

func (msgpack) putEntryKey(w *writer, n *node) keyCode {
	if n.kind == kindString {
		w.string(source{node: n})
		return keyCode{}
	}
	w.Prepare()
	w.Mov(A, At(Base, 0))
	w.Mov(B, At(Base, 8))
	w.Call(w.kernels.copyOut.Addr()) // the listing has spelt it
	return keyCode{}
}

func (msgpack) passKey(*writer, keyCode) {}

func (msgpack) putNil(w *writer, _ class, _ keyCode) { mpPutByte(w.Builder, Imm(mpNil)) }

// mpPutSmall writes A within the code of its class if it fits there, and else through a kernel.
func mpPutSmall(w *writer, c class, larger jit.Routine) {
	f, done := mpFamilies[c], w.Label()
	w.When(A, AboveEq, Imm(f.fixedCount), func() {
		w.Call(larger.Addr())
		w.Jump(done)
	})
	if f.fixed != 0 {
		w.Add(A, A, Imm(f.fixed))
	}
	mpPutByte(w.Builder, A)
	w.Bind(done)
}

func mpFloatCode(n *node) Imm { return Imm(mpFloat32 + n.width/8) }

func (msgpack) putScalar(w *writer, n *node, m Mem, _ keyCode) {
	if n.kind == kindInt {
		m = m.AsSigned()
	}
	switch w.Mov(A, m); n.kind {
	case kindBool:
		w.Add(A, A, Imm(mpFalse))
		mpPutByte(w.Builder, A)
	case kindInt:
		mpPutSmall(w, classUint, w.kernels.writeInt)
	case kindUint:
		mpPutSmall(w, classUint, w.kernels.writeUint)
	default:
		w.Store(Byte(Cursor, 0), mpFloatCode(n))
		mpStoreBig(w.Builder, At(Cursor, 1), A, int(n.width))
		w.Add(Cursor, Cursor, Imm(1+n.width))
	}
}

func (msgpack) putShortHead(w *writer, _ keyCode) {
	defer w.Scope()()
	code := w.Temp()
	w.Add(code, B, Imm(mpFixStr))
	mpPutByte(w.Builder, code)
}

func (msgpack) putTextHead(b *Builder, c class) {
	done := b.Label()
	mpPutNumber(b, c, B, B, func() { b.Jump(done) })
	b.Bind(done)
}

func (msgpack) putTextEnd(*Builder, class) {}

// mpTimeHead returns what comes before the data of a timestamp of size bytes.
func mpTimeHead(size int) string {
	return string(msgpack{}.appendHead(nil, key{}, head{class: classExtension, extension: mpTimestamp, bits: uint64(size)}))
}

func (msgpack) putTime(w *writer, m Mem, _ keyCode, done Label) {
	defer w.Scope()()
	seconds, nanos, t := A, B, w.Temp()
	put := func(value Reg, width int) {
		mpStoreBig(w.Builder, At(Cursor, 0), value, width)
		w.Add(Cursor, Cursor, Imm(width))
	}
	kernel.LoadTime(w.Builder, seconds, nanos, m)
	w.Sub(seconds, seconds, Imm(kernel.UnixEpoch))
	w.Shr(t, seconds, Imm(mpSecondBits))
	w.If(t, NE, Imm(0), w.Cold(func() {
		w.Put(mpTimeHead(12))
		put(nanos, 4)
		put(seconds, 8)
		w.Jump(done)
	}))
	w.Shl(nanos, nanos, Imm(mpSecondBits))
	w.Or(seconds, seconds, nanos)
	w.Shr(t, seconds, Imm(32))
	w.When(t, NE, Imm(0), func() {
		w.Put(mpTimeHead(8))
		put(seconds, 8)
		w.Jump(done)
	})
	w.Put(mpTimeHead(4))
	put(seconds, 4)
}

func (s msgpack) putOpen(w *writer, c class, count Operand, k keyCode, _ Mem) {
	if n, constant := count.(Imm); constant {
		w.Write(string(s.appendHead(nil, key{}, head{class: c, bits: uint64(n)})))
	} else if w.prepare(k); c == classArray {
		mpPutSmall(w, c, w.kernels.writeArray)
	} else {
		mpPutSmall(w, c, w.kernels.writeMap)
	}
}

func (msgpack) putClose(*writer, keyCode, Mem) {}

// mpPeekNumber sets d to the length or count of an item of the class, and next to the
// end of its head.
func mpPeekNumber(b *Builder, c class, d, next Reg, odd Label) {
	f, done := mpFamilies[c], b.Label()
	wide := b.Cold(func() {
		for code, width := f.first, int(f.narrowest); width <= int(f.widest); code, width = code+1, 2*width {
			b.When(Byte(Cursor, 0), EQ, Imm(code), func() {
				mpLoadBig(b, d, At(Cursor, 1), width)
				b.Add(next, Cursor, Imm(1+width))
				b.Jump(done)
			})
		}
		b.Jump(odd)
	})
	b.Mov(d, Byte(Cursor, 0))
	b.Sub(d, d, Imm(f.fixed))
	b.If(d, AboveEq, Imm(f.fixedCount), wide)
	b.Add(next, Cursor, Imm(1))
	b.Bind(done)
}

func (msgpack) keySize(string) int { return 0 }

func (msgpack) takeKey(b *Builder, name string, odd Label) {
	expect(b, At(Cursor, 0), mpKey(name), odd)
	b.Add(Cursor, Cursor, Imm(len(mpKey(name))))
}

func (msgpack) checkStart(b *Builder, _ int, odd Label) { b.If(Cursor, AboveEq, Limit, odd) }

// mpHeadSize returns the size of what comes before any content of the item that h starts.
func mpHeadSize(h head) int {
	if h.class == classExtension {
		return 2 + int(h.width)
	}
	return 1 + int(h.width)
}

// mpItemSizes has the size of each item whose code tells it, and 0 for the others.
var mpItemSizes = func() (sizes [256]byte) {
	for code, h := range mpHeads {
		if classNull <= h.class && h.class <= classFloat {
			sizes[code] = byte(mpHeadSize(h))
		} else if classString <= h.class && h.class <= classExtension && h.width == 0 {
			sizes[code] = byte(mpHeadSize(h) + int(h.bits))
		}
	}
	return sizes
}()

func (msgpack) passItem(b *Builder, _ Reg, opened, odd Label) {
	defer b.Scope()()
	code, measured := b.Temp(), b.Label()
	counted := func(h head) {
		b.Add(A, A, Imm(mpHeadSize(h)))
		if h.class < classArray {
			b.Jump(measured)
			return
		} else if h.class == classMap {
			b.Add(B, B, B)
		}
		b.Jump(opened)
	}
	b.Mov(code, Byte(A, 0))
	b.Mov(B, Addr(&mpItemSizes))
	b.Mov(B, Byte(B, 0).Plus(code, 1))
	b.If(B, NE, Imm(0), measured)
	for _, c := range []class{classMap, classArray} {
		b.Sub(B, code, Imm(mpFamilies[c].fixed))
		b.When(B, Below, Imm(mpFamilies[c].fixedCount), func() { counted(head{class: c}) })
	}
	for wide, h := range mpHeads {
		if h.class >= classString && h.width > 0 {
			b.When(code, EQ, Imm(wide), func() {
				mpLoadBig(b, B, At(A, 1), int(h.width))
				counted(h)
			})
		}
	}
	b.Jump(odd)
	b.Bind(measured)
	b.Add(A, A, B)
}

// peekKey takes any text, string or binary.
func (msgpack) peekKey(s *scanner, next Reg, odd Label) {
	f, measured := mpFamilies[classString], s.Label()
	s.Mov(B, Byte(Cursor, 0))
	s.Sub(B, B, Imm(f.fixed))
	s.If(B, AboveEq, Imm(f.fixedCount), s.Cold(func() {
		s.Try(s.kernels.readTextHead.Addr(), odd)
		s.Jump(measured)
	}))
	s.Add(A, Cursor, Imm(1))
	s.Bind(measured)
	s.Add(next, A, B)
	s.If(next, Above, Limit, odd)
}

func (m msgpack) takeText(s *scanner, _ class, _ int, odd Label) {
	defer s.Scope()()
	next := s.Temp()
	m.peekKey(s, next, odd)
	s.Mov(Cursor, next)
}

func (msgpack) peekOpen(s *scanner, c class, _ int, next Reg, odd Label) {
	mpPeekNumber(s.Builder, c, A, next, odd)
	s.If(next, Above, Limit, odd)
}

func (msgpack) takeNull(b *Builder, _ int, odd Label) {
	b.If(Byte(Cursor, 0), NE, Imm(mpNil), odd)
	moveBy(b, 1, odd)
}

func (msgpack) takeScalar(s *scanner, n *node, _ int, odd Label) {
	switch n.kind {
	case kindBool:
		s.Mov(A, Byte(Cursor, 0))
		s.Sub(A, A, Imm(mpFalse))
		s.If(A, Above, Imm(1), odd)
		moveBy(s.Builder, 1, odd)
	case kindFloat:
		done := s.Label()
		s.If(Byte(Cursor, 0), NE, mpFloatCode(n), s.Cold(func() {
			s.anyNumber(n, odd)
			moveOn(s.Builder, B, odd)
			s.Jump(done)
		}))
		mpLoadBig(s.Builder, A, At(Cursor, 1), int(n.width))
		moveBy(s.Builder, 1+int(n.width), odd)
		s.Bind(done)
	default:
		mpTakeCode(s.Builder)
		s.When(A, AboveEq, Imm(mpFixMap), func() { s.anyNumber(n, odd) })
		moveOn(s.Builder, B, odd)
	}
}

// mpTakeCode sets A to the item's code, and B to the address after it.
func mpTakeCode(b *Builder) {
	b.Mov(A, Byte(Cursor, 0))
	b.Add(B, Cursor, Imm(1))
}

// mpReadFloat is the kernel for a float of the given width from any other number.
func mpReadFloat(b *Builder, width int) {
	fail, integer, double := b.Cold(b.Fail), b.Label(), b.Label()
	other := 12 - width
	mpTakeCode(b)
	b.If(A, Below, Imm(mpFixMap), integer)
	b.When(A, EQ, Imm(mpFloat32+other/8), func() {
		mpLoadBig(b, A, At(B, 0), other)
		b.Add(B, B, Imm(other))
		if other == 4 {
			widenFloat(b, fail)
		}
		b.Jump(double)
	})
	mpReadInteger(b, true, func() { b.Jump(integer) })
	b.Bind(integer)
	floatFromInt(b)
	b.Bind(double)
	if width == 4 {
		narrowFloat(b, fail)
	}
	b.Succeed()
}

// mpReadInteger starts as mpTakeCode ends, with a code that is not itself a small positive
// number. It sets A to the item's value and B to its end and emits leave, or fails unless that
// is an int64 (signed) or a uint64. Branches give the end sooner than arithmetic on the code would.
func mpReadInteger(b *Builder, signed bool, leave func()) {
	fail := b.Cold(b.Fail)
	form := func(code, width int, negative bool) {
		b.When(A, EQ, Imm(code), func() {
			if negative {
				mpLoadBig(b, A, At(B, 0), 8)
				b.Sar(A, A, Imm(64-8*width))
			} else {
				mpLoadBig(b, A, At(B, 0), width)
			}
			if negative != signed && (negative || width == 8) {
				b.If(A, LT, Imm(0), fail)
			}
			b.Add(B, B, Imm(width))
			leave()
		})
	}
	likeliest := []int{2, 1, 3, 0}
	for _, i := range likeliest {
		form(mpUint8+i, 1<<i, false)
	}
	for _, i := range likeliest {
		form(mpInt8+i, 1<<i, true)
	}
	b.When(A, EQ, Imm(mpNil), func() {
		b.Mov(A, Imm(0))
		leave()
	})
	if !signed {
		b.Fail()
		return
	}
	b.If(A, Below, Imm(mpNegative), fail)
	b.Sub(A, A, Imm(256))
	leave()
}

func (msgpack) takeTime(s *scanner, m Mem, _ int, odd Label) {
	defer s.Scope()()
	seconds, nanos, next, read := A, B, s.Temp(), s.Label()
	for _, size := range []int{8, 4, 12} {
		head, other := mpTimeHead(size), s.Label()
		data := At(Cursor, len(head))
		expect(s.Builder, At(Cursor, 0), head, other)
		if size == 12 {
			mpLoadBig(s.Builder, nanos, data, 4)
			mpLoadBig(s.Builder, seconds, data.Offset(4), 8)
		} else {
			mpLoadBig(s.Builder, seconds, data, size)
			s.Shr(nanos, seconds, Imm(mpSecondBits))
			s.And(seconds, seconds, Imm(1<<mpSecondBits-1))
		}
		s.Lea(next, data.Offset(size))
		s.Jump(read)
		s.Bind(other)
	}
	s.Jump(odd)
	s.Bind(read)
	storeTime(s.Builder, m, seconds, nanos, next, odd)
}
