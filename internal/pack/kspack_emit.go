package pack

import (
	"time"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	. "github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
)

func (kspack) emitKernels(e *jit.Emitter, k *kernels) {
	e.Define(&k.writeKey, "write key", func() {
		ksCopyKey(e.Builder)
		e.Return()
	})
	e.Define(&k.readInt, "read int", func() { ksReadNumber(e.Builder, classInt, 8) })
	e.Define(&k.readUint, "read uint", func() { ksReadNumber(e.Builder, classUint, 8) })
	e.Define(&k.readFloat32, "read float32", func() { ksReadNumber(e.Builder, classFloat, 4) })
	e.Define(&k.readFloat64, "read float64", func() { ksReadNumber(e.Builder, classFloat, 8) })
}

// ksCopyKey writes the encoder's key, which is not absent. It keeps A and B.
func ksCopyKey(b *Builder) {
	defer b.Scope()()
	name, size := b.Temp(), b.Temp()
	b.Mov(name, keyDataAt)
	b.Mov(size, keySizeAt)
	b.Sub(size, size, Imm(1))
	copyOut(b, name, size)
	ksTerminate(b)
}

func ksTerminate(b *Builder) {
	b.Store(Byte(Cursor, 0), Imm(0))
	b.Add(Cursor, Cursor, Imm(1))
}

// ksStoreStateHeader writes a type code and the size of the encoder's key.
func ksStoreStateHeader(b *Builder, code byte) {
	defer b.Scope()()
	size := b.Temp()
	b.Mov(size, keySizeAt)
	b.Store(Byte(Cursor, 0), Imm(code))
	b.Store(Byte(Cursor, 1), size)
}

// ksPutHeader is the twin of ksAppendHeader for a length in a constant or in A or B,
// both of which it keeps.
func ksPutHeader(w *writer, code byte, k keyCode, length Operand) {
	size := ksHeaderSize(code)
	if k.inState {
		ksStoreStateHeader(w.Builder, code)
	} else {
		w.StoreText(At(Cursor, 0), string(ksAppendHeader(nil, code, k.key, 0)))
	}
	if length != nil {
		w.Store(At(Cursor, ksFixedHeader).Sized(size-ksFixedHeader), length)
	}
	w.Add(Cursor, Cursor, Imm(size+k.size()))
	if k.inState {
		w.When(keySizeAt, NE, Imm(0), func() { w.Call(w.kernels.writeKey.Addr()) })
	}
}

func ksPutContent(b *Builder, value Operand, size int) {
	b.Store(At(Cursor, 0).Sized(size), value)
	b.Add(Cursor, Cursor, Imm(size))
}

func (kspack) putMember(_ *writer, name string) keyCode { return keyCode{key: key{name, true}} }

func (kspack) putEntryKey(w *writer, _ *node) keyCode {
	w.Mov(A, At(Base, 0))
	w.Store(keyDataAt, A)
	w.Mov(A, At(Base, 8))
	w.Add(A, A, Imm(1))
	w.Store(keySizeAt, A)
	return keyCode{inState: true}
}

func (kspack) passKey(w *writer, k keyCode) {
	if k.inState {
		return
	}
	w.Store(keySizeAt, Imm(k.size()))
	if k.name != "" {
		w.Store(keyDataAt, jit.Hold(w.Emitter.Emitter, unsafe.SliceData(alloc.AsBytes(k.name))))
	}
}

func (kspack) putNil(w *writer, c class, k keyCode) {
	switch c {
	case classNull:
		ksPutHeader(w, ksNull, k, nil)
		ksTerminate(w.Builder)
	case classBinary:
		ksPutHeader(w, ksShort|ksBinary, k, Imm(0))
	default:
		ksPutHeader(w, ksCodes[c], k, Imm(ksCountSize))
		ksPutContent(w.Builder, Imm(0), ksCountSize)
	}
}

func ksScalarCode(n *node) byte { return ksCodes[scalarClasses[n.kind]] | n.width }

func (kspack) putScalar(w *writer, n *node, m Mem, k keyCode) {
	w.Mov(A, m)
	ksPutHeader(w, ksScalarCode(n), k, nil)
	ksPutContent(w.Builder, A, int(n.width))
}

func (kspack) putShortHead(w *writer, k keyCode) {
	w.Add(B, B, Imm(1))
	ksPutHeader(w, ksShort|ksString, k, B)
	w.Sub(B, B, Imm(1))
}

func (kspack) putTextHead(b *Builder, c class) {
	defer b.Scope()()
	length, keyed := b.Temp(), b.Label()
	longest, terminator := ksMaxShortBinary, 0
	if c == classString {
		longest, terminator = ksMaxShortString, 1
	}
	b.Add(length, B, Imm(terminator))
	b.Store(At(Cursor, ksFixedHeader).Sized(4), length)
	b.When(B, Above, Imm(longest), func() {
		ksStoreStateHeader(b, ksCodes[c])
		b.Add(Cursor, Cursor, Imm(ksLongHeader))
		b.Jump(keyed)
	})
	ksStoreStateHeader(b, ksShort|ksCodes[c])
	b.Add(Cursor, Cursor, Imm(ksShortHeader))
	b.Bind(keyed)
	b.Free(length)
	b.When(keySizeAt, NE, Imm(0), func() { ksCopyKey(b) })
}

func (kspack) putTextEnd(b *Builder, c class) {
	if c == classString {
		ksTerminate(b)
	}
}

// ksTimeMember returns the header and key of a member of a time.
func ksTimeMember(name string, width byte) string {
	return string(ksAppendHeader(nil, ksInt|width, key{name, true}, 0))
}

// putTime asks Go for the offset of a zone that it does not know. m is based on Base.
func (s kspack) putTime(w *writer, m Mem, k keyCode, done Label) {
	offsetAt, startAt := jit.ScratchAt(0), jit.ScratchAt(8)
	seconds, nanos := A, B
	kernel.LoadTime(w.Builder, seconds, nanos, m)
	end := w.Scope()
	t := w.Temp()
	w.Or(t, seconds, nanos)
	w.If(t, EQ, Imm(0), w.Cold(func() {
		s.putNil(w, classMap, k)
		w.Jump(done)
	}))
	known := w.Label()
	ask := w.exit((*encoder).serveZone, writeSite{offset: uintptr(m.Disp)}, known, known)
	kernel.ZoneOffset(w.Builder, t, m, seconds, zonesAt, ask)
	w.Store(offsetAt, t)
	w.Bind(known)
	w.Sub(t, Cursor, originAt)
	w.Store(startAt, t)
	end()

	ksPutHeader(w, ksObject, k, nil)
	end = w.Scope()
	countAt, count := w.Temp(), w.Temp()
	w.Mov(countAt, Cursor)
	w.Mov(count, Imm(0))
	w.Add(Cursor, Cursor, Imm(ksCountSize))
	member := func(name string, value Reg, width byte) {
		w.Put(ksTimeMember(name, width))
		ksPutContent(w.Builder, value, int(width))
		w.Add(count, count, Imm(1))
	}
	w.Sub(seconds, seconds, Imm(kernel.UnixEpoch))
	member(ksSeconds, seconds, 8)
	w.When(nanos, NE, Imm(0), func() { member(ksNanos, nanos, 4) })
	w.Mov(A, offsetAt)
	w.When(A, NE, Imm(0), func() { member(ksZone, A, 4) })
	w.Store(At(countAt, 0).Sized(ksCountSize), count)
	end()
	s.putClose(w, k, startAt)
}

// putOpen notes the offset of the item, since the output may move before it ends.
func (kspack) putOpen(w *writer, c class, count Operand, k keyCode, slot Mem) {
	w.prepare(k)
	w.Sub(B, Cursor, originAt)
	w.Store(slot, B)
	ksPutHeader(w, ksCodes[c], k, nil)
	ksPutContent(w.Builder, count, ksCountSize)
}

func (kspack) putClose(w *writer, k keyCode, slot Mem) {
	w.Mov(A, slot)
	w.Add(A, A, originAt)
	w.Lea(B, At(Cursor, -ksLongHeader-k.size()))
	w.Sub(B, B, A)
	if k.inState {
		defer w.Scope()()
		size := w.Temp()
		w.Mov(size, Byte(A, 1))
		w.Sub(B, B, size)
	}
	w.Store(At(A, ksFixedHeader).Sized(4), B)
}

// ksHeaderSizes has ksHeaderSize of every code.
var ksHeaderSizes = func() (sizes [256]byte) {
	for code := range sizes {
		sizes[code] = byte(ksHeaderSize(byte(code)))
	}
	return sizes
}()

// ksFindKey sets A to the address of the item's key. It overwrites B.
func ksFindKey(b *Builder) {
	b.Mov(A, Byte(Cursor, 0))
	b.Mov(B, Addr(&ksHeaderSizes))
	b.Mov(A, Byte(B, 0).Plus(A, 1))
	b.Add(A, A, Cursor)
}

func (kspack) keySize(name string) int { return len(name) + 1 }

func (s kspack) takeKey(b *Builder, name string, odd Label) {
	b.If(Byte(Cursor, 1), NE, Imm(s.keySize(name)), odd)
	ksFindKey(b)
	expect(b, At(A, 0), name+"\x00", odd)
}

func (kspack) checkStart(b *Builder, keySize int, odd Label) {
	b.If(Cursor, AboveEq, Limit, odd)
	if keySize != 0 {
		ksFindKey(b)
		b.Mov(B, Byte(Cursor, 1))
		b.Add(A, A, B)
		b.If(A, Above, Limit, odd)
	}
}

// ksClasses has the class of every code.
var ksClasses = func() (classes [256]class) {
	for code := range classes {
		classes[code] = ksTypes[code].class
	}
	return classes
}()

func (kspack) passItem(b *Builder, end Reg, opened, odd Label) {
	defer b.Scope()()
	code, t := b.Temp(), b.Temp()
	b.Mov(code, Byte(A, 0))
	b.Mov(t, Byte(A, 1))
	b.And(B, code, Imm(0x0F))
	b.Add(A, A, Imm(ksFixedHeader))
	b.When(B, EQ, Imm(0), func() {
		measured := b.Label()
		b.When(code, Below, Imm(ksShort), func() {
			b.Mov(B, At(A, 0).Sized(4))
			b.Add(A, A, Imm(ksLongHeader-ksFixedHeader))
			b.Jump(measured)
		})
		b.Mov(B, Byte(A, 0))
		b.Add(A, A, Imm(ksShortHeader-ksFixedHeader))
		b.Bind(measured)
	})
	b.Add(A, A, t)
	b.Add(end, A, B)
	b.If(end, Above, Limit, odd)
	b.When(t, NE, Imm(0), func() { b.If(Byte(A, -1), NE, Imm(0), odd) })
	b.Mov(t, Addr(&ksClasses))
	b.Mov(t, Byte(t, 0).Plus(code, 1))
	b.If(t, EQ, Imm(classInvalid), odd)
	b.When(t, AboveEq, Imm(classArray), func() {
		b.If(B, Below, Imm(ksCountSize), odd)
		b.Mov(B, At(A, 0).Sized(ksCountSize))
		b.Add(A, A, Imm(ksCountSize))
		b.Jump(opened)
	})
	b.When(t, EQ, Imm(classString), func() {
		b.If(B, EQ, Imm(0), odd)
		b.If(Byte(end, -1), NE, Imm(0), odd)
	})
	b.Mov(A, end)
}

func (kspack) peekKey(s *scanner, next Reg, odd Label) {
	ksFindKey(s.Builder)
	s.Mov(B, Byte(Cursor, 1))
	s.If(B, EQ, Imm(0), odd)
	s.Add(next, A, B)
	s.If(next, Above, Limit, odd)
	s.If(Byte(next, -1), NE, Imm(0), odd)
	s.Sub(B, B, Imm(1))
	s.Mov(next, Cursor)
}

// ksContent returns the place of the content of an item that has the given code, and
// may use A for it. The margin covers the first bytes there.
func ksContent(b *Builder, code byte, keySize int, odd Label) Mem {
	header := ksHeaderSize(code)
	if keySize != anyKeySize {
		b.If(At(Cursor, 0).Sized(2), NE, Imm(int(code)|keySize<<8), odd)
		return At(Cursor, header+keySize)
	}
	defer b.Scope()()
	size := b.Temp()
	b.If(Byte(Cursor, 0), NE, Imm(code), odd)
	b.Mov(size, Byte(Cursor, 1))
	b.Lea(A, At(Cursor, header).Plus(size, 1))
	b.If(A, Above, Limit, odd)
	b.When(size, NE, Imm(0), func() { b.If(Byte(A, -1), NE, Imm(0), odd) })
	return At(A, 0)
}

// ksTakeFixed sets A to the content of an item of the fixed shape.
func ksTakeFixed(b *Builder, code byte, keySize int, odd Label) {
	defer b.Scope()()
	size, content := int(code&0x0F), ksContent(b, code, keySize, odd)
	next := b.Temp()
	b.Lea(next, content.Offset(size))
	b.Mov(A, content.Sized(size))
	moveOn(b, next, odd)
}

func (kspack) takeNull(b *Builder, keySize int, odd Label) { ksTakeFixed(b, ksNull, keySize, odd) }

func (kspack) takeScalar(s *scanner, n *node, keySize int, odd Label) {
	if n.kind == kindBool {
		ksTakeFixed(s.Builder, ksBool, keySize, odd)
		s.SetIf(A, A, NE, Imm(0))
		return
	}
	done := s.Label()
	ksTakeFixed(s.Builder, ksScalarCode(n), keySize, s.Cold(func() {
		s.anyNumber(n, odd)
		moveOn(s.Builder, B, odd)
		s.Jump(done)
	}))
	s.Bind(done)
}

// ksReadNumber is the kernel for a number of the given class and width from one of any width.
func ksReadNumber(b *Builder, c class, width int) {
	fail := b.Cold(b.Fail)
	for code, t := range ksTypes {
		if t.class != c && t.class != classNull {
			continue
		}
		size, other := code&0x0F, b.Label()
		content := ksContent(b, byte(code), anyKeySize, other).Sized(size)
		b.Add(B, A, Imm(size))
		if c == classInt {
			content = content.AsSigned()
		}
		switch b.Mov(A, content); {
		case t.class == classNull:
			b.Mov(A, Imm(0))
		case c == classFloat && size < width:
			widenFloat(b, fail)
		case c == classFloat && size > width:
			narrowFloat(b, fail)
		}
		b.Succeed()
		b.Bind(other)
	}
	b.Fail()
}

func (kspack) takeText(s *scanner, c class, keySize int, odd Label) {
	defer s.Scope()()
	next, measured := s.Temp(), s.Label()
	measure := func(code byte, other Label) {
		if content := ksContent(s.Builder, code, keySize, other); content.Base != A {
			s.Lea(A, content)
		}
		s.Mov(B, At(Cursor, ksFixedHeader).Sized(ksHeaderSize(code)-ksFixedHeader))
	}
	measure(ksShort|ksCodes[c], s.Cold(func() {
		measure(ksCodes[c], odd)
		s.Jump(measured)
	}))
	s.Bind(measured)
	s.Add(next, A, B)
	s.If(next, Above, Limit, odd)
	if c == classString {
		s.If(B, EQ, Imm(0), odd)
		s.If(Byte(next, -1), NE, Imm(0), odd)
		s.Sub(B, B, Imm(1))
	}
	s.Mov(Cursor, next)
}

func (kspack) peekOpen(s *scanner, c class, keySize int, next Reg, odd Label) {
	s.Lea(next, ksContent(s.Builder, ksCodes[c], keySize, odd).Offset(ksCountSize))
	s.If(next, Above, Limit, odd)
	s.Mov(B, At(Cursor, ksFixedHeader).Sized(4))
	s.If(B, Below, Imm(ksCountSize), odd)
	s.Lea(B, At(next, -ksCountSize).Plus(B, 1))
	s.Mov(A, At(next, -ksCountSize).Sized(ksCountSize))
}

// takeTime has Go store a time with a zone, since that must find its location. m is based on Base.
func (k kspack) takeTime(s *scanner, m Mem, keySize int, odd Label) {
	defer s.Scope()()
	defer s.nest()()
	next, seconds, nanos, end := s.Temp(), s.Temp(), s.Temp(), B
	read, zone, done := s.Label(), s.Label(), s.Label()
	member := func(name string, value Reg, width byte, other Label) {
		header := ksTimeMember(name, width)
		s.If(next, EQ, end, read)
		s.If(A, EQ, Imm(0), odd)
		expect(s.Builder, At(next, 0), header, other)
		s.Sub(A, A, Imm(1))
		s.Mov(value, At(next, len(header)).Sized(int(width)))
		s.Add(next, next, Imm(len(header)+int(width)))
	}
	k.peekOpen(s, classMap, keySize, next, odd)
	s.Mov(seconds, Imm(-kernel.UnixEpoch))
	s.Mov(nanos, Imm(0))
	member(ksSeconds, seconds, 8, odd)
	member(ksNanos, nanos, 4, zone)
	s.If(next, NE, end, zone)
	s.Bind(read)
	storeTime(s.Builder, m, seconds, nanos, next, odd)
	s.Bind(done)
	byGo := s.exit((*decoder).serveZone, readSite{offset: uintptr(m.Disp)}, done, done)
	s.Cold(func() {
		s.Bind(zone)
		member(ksZone, A, 4, odd)
		s.If(next, NE, end, odd)
		s.If(nanos, AboveEq, Imm(1e9), odd)
		moveOn(s.Builder, next, odd)
		s.Shl(nanos, nanos, Imm(32))
		s.Or(B, A, nanos)
		s.Mov(A, seconds)
		s.Jump(byGo)
	})
}

// serveZone stores the time whose seconds are in A. B has its nanoseconds above its offset.
func (d *decoder) serveZone(x readExit) (uintptr, error) {
	packed := uint64(d.Regs[B])
	t := ksTimeAt(int64(d.Regs[A]), int64(packed>>32), int64(int32(packed)))
	*(*time.Time)(x.target()) = t
	d.arena.Keep(unsafe.Pointer(t.Location())) // a repeated key could overwrite it
	return x.Next, nil
}
