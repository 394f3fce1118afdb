package jsondec

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/plan"
)

var (
	objectType = reflect.TypeFor[map[string]any]()
	listType   = reflect.TypeFor[[]any]()
)

// key reads the key at d.pos and moves to its value. The result is valid until the
// next string is read.
func (d *machine) key() []byte {
	key := d.unquote()
	d.pos = jsonwire.MemberValue(d.Data, d.pos)
	return key
}

// unquote consumes the valid string at d.pos. The result is valid until the next string is read.
func (d *machine) unquote() []byte {
	text, size := jsonwire.UnquoteFirst(d.Data[d.pos:], &d.scratch)
	d.pos += size
	return text
}

// passKey moves to the value if the key at d.pos and its colon are spelt so, which they are not if that is empty.
func (d *machine) passKey(spelling string) bool {
	end := d.pos + len(spelling)
	found := spelling != "" && end < len(d.Data) && string(d.Data[d.pos:end]) == spelling
	if found {
		d.pos = jsonwire.SkipSpace(d.Data, end)
	}
	return found
}

func (d *machine) object(n *node, p unsafe.Pointer) error {
	in := n.in()
	var seen []bool
	if n.flags&RejectDuplicates != 0 {
		seen = make([]bool, len(in.fields))
	}
	for next := 0; d.nextItem(); {
		start := d.pos
		var key []byte
		var f *field
		if next < len(in.fields) && d.passKey(in.fields[next].plainKey) {
			f = &in.fields[next]
			key = alloc.AsBytes(f.Name)
		} else {
			key = d.key()
			f = in.lookup(key)
		}
		if f == nil {
			d.unknownKey(n, key)
			d.skip()
			continue
		}
		if seen != nil {
			if seen[f.index] {
				return &jsonwire.DuplicateKeyError{Key: string(key), Offset: int64(start)}
			}
			seen[f.index] = true
		}
		if err := d.field(f, p); err != nil {
			return err
		}
		next = f.index + 1
	}
	return nil
}

func (d *machine) unknownKey(n *node, key []byte) {
	if n.flags&RejectUnknown != 0 && d.saved == nil {
		d.save(fmt.Errorf("json: unknown field %q", key))
	}
}

// field decodes one field of the struct at p.
func (d *machine) field(f *field, p unsafe.Pointer) (err error) {
	for _, hop := range f.Hops {
		embedded := pointerAt(unsafe.Add(p, hop.Offset))
		if *embedded == nil && !hop.Exported {
			start := d.pos
			d.skip()
			d.unfit(describe(d.Data[start]), f.owner, start+1, fmt.Errorf("json: cannot set embedded pointer to unexported struct: %v", hop.Target.Type))
			return nil
		} else if *embedded == nil {
			*embedded = hop.Target.New()
		}
		p = *embedded
	}
	d.enter(step{field: f})
	if p = unsafe.Add(p, f.Offset); f.Quoted {
		err = d.quoted(f.node, p)
	} else {
		err = d.value(f.node, p, f.node)
	}
	d.leave()
	return err
}

// slice decodes the elements from index count on. Any of them may change the slice.
func (d *machine) slice(n *node, p unsafe.Pointer, count int) error {
	elem, s := n.in().elem, (*plan.Slice)(p)
	for ; d.nextItem(); count++ {
		for count >= s.Cap {
			n.growSlice(s)
		}
		s.Len = max(s.Len, count+1)
		if err := d.value(elem, unsafe.Add(s.Data, uintptr(count)*elem.Bytes), elem); err != nil {
			return err
		}
	}
	if s.Len = min(s.Len, count); count == 0 {
		*s = plan.Slice{Data: unsafe.Pointer(&plan.Empty)}
	}
	return nil
}

// anyItem decodes an element or a member's value for the any at p, which meanwhile serves
// as the place for it.
func (d *machine) anyItem(elem *node, p *any) (any, error) {
	if *p = nil; elem.exposed() {
		p = new(any)
	}
	err := d.value(elem, unsafe.Pointer(p), elem)
	return *p, err
}

func (d *machine) anyArray(elem *node, p *any) (err error) {
	list := []any{}
	for err == nil && d.nextItem() {
		var item any
		item, err = d.anyItem(elem, p)
		list = append(alloc.Grow(list, max(1, 2-len(list))), item)
	}
	*p = list
	return err
}

func (d *machine) anyObject(elem *node, p *any) (err error) {
	members := map[string]any{}
	for err == nil && d.nextItem() {
		quoted := d.Data[d.pos:]
		key := d.keepText(d.key(), quoted)
		var item any
		if item, err = d.anyItem(elem, p); err == nil {
			members[key] = item
		}
	}
	*p = members
	return err
}

// growSlice makes room after all the capacity of s.
func (n *node) growSlice(s *plan.Slice) {
	s.Len = s.Cap
	alloc.GrowValue(n.ValueAt(unsafe.Pointer(s)), max(1, int(32/max(1, n.in().elem.Bytes))))
}

// array decodes the elements from index i on.
func (d *machine) array(n *node, p unsafe.Pointer, i int) error {
	elem := n.in().elem
	for ; d.nextItem(); i++ {
		if i >= n.Len() {
			d.skip()
		} else if err := d.value(elem, unsafe.Add(p, uintptr(i)*elem.Bytes), elem); err != nil {
			return err
		}
	}
	for ; i < n.Len(); i++ {
		elem.ValueAt(unsafe.Add(p, uintptr(i)*elem.Bytes)).SetZero()
	}
	return nil
}

// mapMembers decodes an object into a map.
func (d *machine) mapMembers(n *node, p unsafe.Pointer) error {
	n.in().filler.Fill(p, nil, 0)
	if !d.nextItem() {
		return nil
	}
	return d.mapMembersFromKey(n, p)
}

// mapMembersFromKey decodes the rest of an object, from the key at d.pos.
func (d *machine) mapMembersFromKey(n *node, p unsafe.Pointer) error {
	in := n.in()
	entry := in.filler.Entry.New()
	for more := true; more; more = d.nextItem() {
		start, end := d.pos, jsonwire.StringEnd(d.Data, d.pos)
		d.pos = jsonwire.MemberValue(d.Data, end)
		ok, err := d.mapEntry(in, entry, start, end)
		if err != nil {
			return err
		} else if ok {
			in.filler.Fill(p, entry, 1)
		}
		if in.key.exposed() {
			entry = in.filler.Entry.New()
		} else {
			in.filler.Entry.Clear(entry, 1)
		}
	}
	return nil
}

// mapEntry decodes the key between two offsets and the value at d.pos, and reports
// whether they are to be stored.
func (d *machine) mapEntry(in *inside, entry unsafe.Pointer, start, end int) (bool, error) {
	value := unsafe.Add(entry, in.filler.ValueOffset)
	if !jsondialect.KeysFirst {
		if err := d.value(in.elem, value, in.elem); err != nil {
			return false, err
		}
		return d.mapKey(in.key, entry, start, end)
	}
	if ok, err := d.mapKey(in.key, entry, start, end); !ok {
		d.skip()
		return false, err
	}
	return true, d.value(in.elem, value, in.elem)
}

// mapKey decodes the quoted key between two offsets and reports whether it fits.
func (d *machine) mapKey(n *node, p unsafe.Pointer, start, end int) (bool, error) {
	quoted := d.Data[start:end:end]
	if n.kind >= kindText && jsondialect.KeysFirst {
		text, _ := jsonwire.Unquote(quoted, new([]byte))
		if d.ReadOnly {
			text = alloc.Append(nil, text)
		}
		err := n.text.On(p).UnmarshalText(text)
		return err == nil, d.methodResult(err)
	} else if n.kind >= kindText {
		return true, d.literal(n, p, n, quoted, true)
	}
	text, _ := jsonwire.Unquote(quoted, &d.scratch)
	if n.kind == kindString || n.kind == kindNumber {
		*(*string)(p) = d.keepText(text, quoted)
	} else if !storeNumber(n, p, text) && (!jsondialect.KeysFirst || string(text) != "null") {
		d.mismatch("number "+string(text), n, start+1)
		return false, nil
	}
	return true, nil
}
