package pack

import (
	"encoding"
	"errors"
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/plan"
)

// Each p below is the address of a value of its node's type, which is what makes
// the conversions of p safe.

// maxHops ends a chain of pointers that leads to itself.
const maxHops = 4 * MaxDepth

// value decodes one value, through generated code where that is worth entering.
func (d *decoder) value(n *node, p unsafe.Pointer) error {
	if d.generated && n.composite() && d.pos <= d.safeEnd && n.decodeEntry() != 0 {
		return d.run(n, p)
	}
	return d.interpret(n, p)
}

// interpret decodes one level of a value.
func (d *decoder) interpret(n *node, p unsafe.Pointer) error {
	it, err := d.peek()
	switch {
	case err != nil:
		return err
	case it.class == classNull && (n.kind != kindOwn || d.format.nilIsNull):
		n.ValueAt(p).SetZero()
		d.pos = it.next
		return nil
	case n.kind == kindPointer:
		if *(*unsafe.Pointer)(p) == nil {
			*(*unsafe.Pointer)(p) = n.in().elem.New()
		}
		return d.follow(n.in().elem, *(*unsafe.Pointer)(p))
	case n.kind == kindAny || n.kind == kindInterface:
		return d.intoInterface(n, p, it)
	case n.kind == kindTime:
		t, err := d.format.readTime(&d.reader, it)
		if err == nil {
			*(*time.Time)(p) = t
		}
		return err
	case n.kind == kindOwn:
		return d.own(n, p)
	case it.class >= classArray && n.kind == kindStruct && d.generated && n.prefersOtherForm(it.class):
		return d.value(n.in().otherForm(), p)
	case it.class >= classArray:
		return d.container(n, p, it)
	}
	d.pos = it.next
	switch {
	case n.kind == kindRefused:
		return faultAt(it.start, n.refused(n.refusal))
	case it.class <= classFloat:
		return n.setScalar(p, it)
	}
	return d.text(n, p, it)
}

// prefersOtherForm reports whether the struct n came as a container of a class that the
// code for its otherForm expects, and its own does not.
func (n *node) prefersOtherForm(c class) bool {
	isArray := c == classArray
	return n.format.lenient && isArray != n.in().asArray && isArray != (n.flags&StructsAsArrays != 0)
}

// follow decodes into the target of a pointer.
func (d *decoder) follow(n *node, p unsafe.Pointer) error {
	if !n.indirect() {
		return d.value(n, p)
	} else if d.hops == maxHops {
		return d.item.faultf("%w: %v leads to itself", limit.ErrTooDeep, n.Type.Type)
	}
	d.hops++
	err := d.interpret(n, p)
	d.hops--
	return err
}

func (it *item) float() float64 {
	switch {
	case it.class == classInt:
		return float64(int64(it.bits))
	case it.class == classUint:
		return float64(it.bits)
	case it.width == 4:
		return float64(math.Float32frombits(uint32(it.bits)))
	}
	return math.Float64frombits(it.bits)
}

// integer returns a number as the bits of an int64 if it is negative, and else of a
// uint64. It returns false if neither holds the number exactly.
func (it *item) integer() (bits uint64, negative, ok bool) {
	if it.class != classFloat {
		return it.bits, it.class == classInt && int64(it.bits) < 0, true
	}
	f := it.float()
	if ok = f == math.Trunc(f) && f >= math.MinInt64 && f < 1<<64; f < 0 {
		return uint64(int64(f)), true, ok
	}
	return uint64(f), false, ok
}

// setScalar stores a bool or a number.
func (n *node) setScalar(p unsafe.Pointer, it *item) error {
	numbers := kindInt <= n.kind && n.kind <= kindFloat && it.class >= classInt
	if n.kind > kindFloat || it.class != scalarClasses[n.kind] && (!numbers || !n.format.lenient) {
		return it.mismatch(n.Type.Type)
	}
	bits, fits := it.bits, true
	switch {
	case n.kind == kindBool:
		bits = min(bits, 1)
	case n.kind != kindFloat:
		var negative bool
		if bits, negative, fits = it.integer(); n.kind == kindInt {
			fits = fits && negative == (int64(bits) < 0) && signExtend(bits, uint8(n.Bytes)) == bits
		} else {
			fits = fits && !negative && bits>>(8*n.Bytes) == 0
		}
	case it.class == classFloat && it.width == n.width:
	case n.width == 8:
		bits = math.Float64bits(it.float())
	default:
		narrow := float32(it.float())
		bits, fits = uint64(math.Float32bits(narrow)), math.IsInf(float64(narrow), 0) == math.IsInf(it.float(), 0)
	}
	if !fits {
		return it.faultf("%v does not fit %v", it.number(), n.Type.Type)
	}
	plan.StoreUint(p, n.Bytes, bits)
	return nil
}

func (it *item) number() any {
	switch it.class {
	case classInt:
		return int64(it.bits)
	case classUint:
		return it.bits
	}
	return it.float()
}

// keep returns b as a value that may outlive the call.
func (d *decoder) keep(b []byte) []byte {
	if d.share && len(b) > 0 {
		return b[:len(b):len(b)]
	}
	return d.arena.Clone(b)
}

// text decodes a string, a binary or an extension.
func (d *decoder) text(n *node, p unsafe.Pointer, it *item) (err error) {
	content := it.content(d.data)
	is := func(c class) bool { return it.class == c || d.format.lenient && it.class != classExtension }
	switch {
	case n.kind == kindString && is(classString):
		*(*string)(p) = alloc.AsString(d.keep(content))
	case n.kind == kindBytes && is(classBinary):
		*(*[]byte)(p) = d.keep(content)
	case n.kind == kindByteArray && is(classBinary):
		array := unsafe.Slice((*byte)(p), n.Bytes)
		if len(content) > len(array) {
			return it.faultf("%d bytes do not fit %v", len(content), n.Type.Type)
		}
		clear(array[copy(array, content):])
	case n.kind == kindError && is(classString):
		*(*error)(p) = errors.New(string(content))
	case n.kind == kindExtension && it.class == classExtension:
		x := d.registry.of(n)
		if x.Code != it.extension {
			return it.faultf("cannot decode extension %d into %v, whose code is %d", it.extension, n.Type.Type, x.Code)
		}
		err = x.Decode(d.keep(content), p)
	case n.kind == kindBinary && it.class == classString && n.readsText, n.kind == kindText && is(classString):
		err = n.PointerTo(p).(encoding.TextUnmarshaler).UnmarshalText(d.keep(content))
	case n.kind == kindBinary && is(classBinary):
		err = n.PointerTo(p).(encoding.BinaryUnmarshaler).UnmarshalBinary(d.keep(content))
	default:
		return it.mismatch(n.Type.Type)
	}
	if err != nil {
		return faultAt(it.start, err)
	}
	return nil
}

// own hands a whole value to the format's own method.
func (d *decoder) own(n *node, p unsafe.Pointer) error {
	start := d.pos
	err := d.skip()
	if err != nil {
		return err
	}
	if whole := d.keep(d.data[start:d.pos]); n.format.isKSPack {
		err = n.PointerTo(p).(KSPackUnmarshaler).UnmarshalKSPACK(whole)
	} else {
		err = n.PointerTo(p).(MsgpackUnmarshaler).UnmarshalMsgpack(whole)
	}
	if err != nil {
		return faultAt(start, err)
	}
	return nil
}

func (d *decoder) container(n *node, p unsafe.Pointer, it *item) error {
	opening := *it
	c, err := d.enter(it)
	if err != nil {
		return err
	}
	switch it = &opening; {
	case it.class == classArray && (n.kind == kindSlice || n.kind == kindBytes):
		return d.slice(n, (*plan.Slice)(p), c)
	case it.class == classArray && (n.kind == kindArray || n.kind == kindByteArray):
		if c.left > int64(n.Len()) && !d.format.isKSPack {
			return it.faultf("%d elements do not fit %v", c.left, n.Type.Type)
		}
		return d.array(n, p, 0, c)
	case it.class == classMap && n.kind == kindMap:
		if m := n.ValueAt(p); m.IsNil() {
			m.Set(reflect.MakeMapWithSize(n.Type.Type, d.mapRoom(c)))
		}
		return d.entries(n, p, c)
	case n.kind == kindStruct && n.in().refusal != "":
		return faultAt(it.start, n.refused(n.in().refusal))
	case it.class == classMap && n.kind == kindStruct:
		return d.each(c, func() error {
			_, err := d.member(n, p)
			return err
		})
	case n.kind == kindStruct && d.format.lenient:
		return d.tuple(n, p, it, c)
	case it.class == classMap && it.end == it.next && opaque(n.Type.Type):
		// kspack's reference writes such a value as an empty object.
		n.ValueAt(p).SetZero()
		return d.each(c, d.skip)
	case n.kind == kindRefused:
		return faultAt(it.start, n.refused(n.refusal))
	}
	return it.mismatch(n.Type.Type)
}

// afford returns as much of a claimed count as the input can still hold, and pays for it.
func (d *decoder) afford(count int64) int {
	n := int(min(count, int64(d.credit)))
	d.credit -= n
	return n
}

// mapRoom returns the size to make a map at for the members of c. It is bounded because
// their keys may all be the same, and a map never shrinks.
func (d *decoder) mapRoom(c container) int { return d.afford(min(c.left, 256)) }

// length returns how many elements the array just entered has.
func (d *decoder) length(c container) (int, error) {
	if !d.format.isKSPack {
		if n := d.afford(c.left); int64(n) == c.left {
			return n, nil
		}
		return 0, cutShort(d.data)
	}
	// The count may be too high, so the items are counted by their sizes.
	n, pos, depth := 0, d.pos, d.depth
	err := d.each(c, func() error {
		it, err := d.peek()
		n, d.pos = n+1, max(it.next, it.end)
		return err
	})
	d.pos, d.depth = pos, depth
	return n, err
}

// slice never reuses the array that the slice had.
func (d *decoder) slice(n *node, s *plan.Slice, c container) error {
	count, err := d.length(c)
	if err != nil {
		return err
	}
	old := *s
	*s = plan.Slice{Data: unsafe.Pointer(&plan.Empty)}
	alloc.GrowValue(n.ValueAt(unsafe.Pointer(s)), count)
	if s.Len = count; n.inheritsInterfaces() {
		alloc.Copy(unsafe.Slice((*plan.Interface)(s.Data), count), unsafe.Slice((*plan.Interface)(old.Data), min(old.Len, count)))
	}
	_, err = d.elements(n.in().elem, s.Data, 0, count, c)
	return err
}

// array decodes the elements from an index on, and zeroes those that are missing.
func (d *decoder) array(n *node, p unsafe.Pointer, from int, c container) error {
	elem, room := n.in().elem, n.Len()
	count, err := d.elements(elem, p, from, room, c)
	for ; err == nil && count < room; count++ {
		elem.Clear(unsafe.Add(p, uintptr(count)*elem.Bytes), 1) // count is within the array
	}
	return err
}

// elements skips those for which there is no room, and returns how many there were.
func (d *decoder) elements(elem *node, first unsafe.Pointer, from, room int, c container) (int, error) {
	err := d.each(c, func() error {
		if from++; from > room {
			return d.skip()
		}
		return d.value(elem, unsafe.Add(first, uintptr(from-1)*elem.Bytes))
	})
	return from, err
}

// member decodes one member of the struct at base, and returns its field if it has one.
func (d *decoder) member(n *node, base unsafe.Pointer) (*field, error) {
	name, ok, err := d.format.readKey(&d.reader)
	switch it := &d.item; {
	case err != nil:
		return nil, err
	case !ok:
		return nil, it.faultf("%v cannot name a field of %v", it.class, n.Type.Type)
	case d.format.isKSPack && it.keyTo == 0:
		return nil, it.faultf("a member of %v has no key", n.Type.Type)
	}
	f := n.lookup(name)
	if f != nil {
		return f, d.field(f, base)
	} else if d.strict {
		return nil, d.item.faultf("unknown field %.64q in %v", name, n.Type.Type)
	}
	return nil, d.skip()
}

// field allocates the embedded structs on the way to f, unless a null stands for their absence.
func (d *decoder) field(f *field, p unsafe.Pointer) error {
	if d.format.nilIsNull && f.Locate(p) == nil && d.pos < len(d.data) && d.data[d.pos] == d.format.null[0] {
		return d.skip()
	}
	for _, hop := range f.Hops {
		pointer := (*unsafe.Pointer)(unsafe.Add(p, hop.Offset))
		if *pointer == nil && !hop.Exported {
			return faultAt(d.pos, errors.New("cannot set the embedded pointer to the unexported "+hop.Target.String()))
		} else if *pointer == nil {
			*pointer = hop.Target.New()
		}
		p = *pointer
	}
	return d.value(f.node, unsafe.Add(p, f.Offset))
}

// tuple decodes an array into a struct's fields. An empty one zeroes the struct.
func (d *decoder) tuple(n *node, base unsafe.Pointer, it *item, c container) error {
	fields := n.in().fields
	if c.left != int64(len(fields)) {
		if c.left != 0 {
			return it.faultf("cannot decode %d elements into the %d fields of %v", c.left, len(fields), n.Type.Type)
		}
		n.ValueAt(base).SetZero()
	}
	return d.each(c, func() error {
		f := fields[0]
		fields = fields[1:]
		return d.field(f, base)
	})
}

// entries adds members to the map at p, which is not nil.
func (d *decoder) entries(n *node, p unsafe.Pointer, c container) error {
	in := n.in()
	var entry unsafe.Pointer
	return d.each(c, func() error {
		if entry == nil || in.key.exposed() || in.elem.exposed() {
			entry = in.filler.Entry.New()
		} else {
			in.filler.Entry.ValueAt(entry).SetZero()
		}
		if err := d.entryKey(in.key, entry); err != nil {
			return err
		}
		if err := d.value(in.elem, unsafe.Add(entry, in.filler.ValueOffset)); err != nil {
			return err
		}
		in.filler.Fill(p, entry, 1)
		return nil
	})
}

func (d *decoder) entryKey(n *node, p unsafe.Pointer) (err error) {
	switch n.kind {
	case kindAny:
		*(*any)(p), err = d.untypedKey(&n.rules)
		return err
	case kindString:
		if name, ok, err := d.format.readKey(&d.reader); ok || err != nil {
			*(*string)(p) = alloc.AsString(d.keep(name))
			return err
		}
	}
	start := d.pos
	if err = d.value(n, p); err == nil && n.Pointers != nil && !n.ValueAt(p).Comparable() {
		return faultAt(start, errUnhashable)
	}
	return err
}
