package pack

import (
	"reflect"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/plan"
)

// intoInterface decodes into the target of a pointer that the interface holds, and
// otherwise replaces what it holds.
func (d *decoder) intoInterface(n *node, p unsafe.Pointer, it *item) error {
	if (*plan.Interface)(p).Type != nil {
		if held, target := n.held(n.ValueAt(p).Interface()); held.kind == kindPointer && target != nil {
			return d.follow(held.in().elem, target)
		}
	}
	if n.kind != kindAny {
		return it.mismatch(n.Type.Type)
	}
	v, err := d.untyped(&n.rules)
	*(*any)(p) = v
	return err
}

// untyped returns the next value as the Go type that it has in an any.
func (d *decoder) untyped(r *rules) (any, error) {
	it, err := d.peek()
	if err != nil {
		return nil, err
	} else if it.class >= classArray {
		return d.untypedContainer(r, it)
	}
	d.pos = it.next
	switch it.class {
	case classNull:
		return nil, nil
	case classString:
		return alloc.AsString(d.keep(it.content(d.data))), nil
	case classBinary:
		return d.keep(it.content(d.data)), nil
	case classExtension:
		return d.untypedExtension(it)
	}
	return r.untypedScalar(d.data[it.start], it)
}

// untypedScalar returns the bool or number that starts with code.
func (r *rules) untypedScalar(code byte, it *item) (any, error) {
	t := r.format.anyType(code)
	if t == int64Type && it.class == classUint && int64(it.bits) < 0 {
		return it.bits, nil
	} else if t == int64Type {
		return int64(it.bits), nil
	}
	n := r.nodeOf(t)
	box := n.New()
	err := n.setScalar(box, it)
	return plan.Pack(plan.TypeWord(n.Type.Type), box), err // nothing writes to the box again
}

func (d *decoder) untypedExtension(it *item) (any, error) {
	content := it.content(d.data)
	if d.registry != nil {
		if x, ok := d.registry.byCode[it.extension]; ok {
			v := reflect.New(x.Type)
			if err := x.Decode(d.keep(content), v.UnsafePointer()); err != nil {
				return nil, faultAt(it.start, err)
			}
			return v.Elem().Interface(), nil
		}
	}
	if _, valid := extensionTime(it.extension, content); it.extension == mpTimestamp || it.extension == mpMsgpTime && valid {
		return d.format.readTime(&d.reader, it)
	}
	return RawExtension{it.extension, d.keep(content)}, nil
}

func (d *decoder) untypedContainer(r *rules, it *item) (any, error) {
	isMap := it.class == classMap
	c, err := d.enter(it)
	if err != nil {
		return nil, err
	} else if isMap {
		return d.untypedEntries(r, make(map[string]any, d.mapRoom(c)), c)
	}
	count, err := d.length(c)
	if err != nil {
		return nil, err
	}
	list := make([]any, 0, count)
	err = d.each(c, func() error {
		v, err := d.untyped(r)
		list = append(list, v)
		return err
	})
	return list, err
}

// untypedEntries adds members to object. At the first key that is not text it goes on
// with a map[any]any.
func (d *decoder) untypedEntries(r *rules, object map[string]any, c container) (any, error) {
	for {
		rest := c
		if more, err := d.more(&c); !more {
			return object, err
		}
		name, ok, err := d.format.readKey(&d.reader)
		if err != nil {
			return nil, err
		} else if !ok {
			return d.mixedEntries(r, object, rest)
		}
		name = d.keep(name)
		if object[alloc.AsString(name)], err = d.untyped(r); err != nil {
			return nil, err
		}
	}
}

// mixedEntries returns a map[any]any with the members of object and those left in c.
func (d *decoder) mixedEntries(r *rules, object map[string]any, c container) (any, error) {
	mixed := make(map[any]any, len(object)+d.mapRoom(c))
	for name, v := range object {
		mixed[name] = v
	}
	return mixed, d.each(c, func() error {
		key, err := d.untypedKey(r)
		if err == nil {
			mixed[key], err = d.untyped(r)
		}
		return err
	})
}

// untypedKey is like untyped for a key, which is a string if it is any text.
func (d *decoder) untypedKey(r *rules) (any, error) {
	if name, ok, err := d.format.readKey(&d.reader); ok || err != nil {
		return alloc.AsString(d.keep(name)), err
	}
	start := d.pos
	if it := &d.item; classBool <= it.class && it.class <= classFloat { // as readKey parsed it
		d.pos = it.next
		return r.untypedScalar(d.data[start], it)
	}
	key, err := d.untyped(r)
	if err == nil && key != nil && !reflect.ValueOf(key).Comparable() {
		return nil, faultAt(start, errUnhashable)
	}
	return key, err
}
