package pack

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/output"
	"github.com/mach/mach/internal/plan"
)

// Each p below is the address of a value of its node's type, which is what makes
// the conversions of p safe.

const (
	// headRoom is enough for any head or time, without its key.
	headRoom = 64
	// Of each band of levels, generated code takes those up to generatedDepth. It leaves the
	// others to the engine, which looks for cycles there, and the last band, which has the limit.
	depthBand, generatedDepth = 256, 224
	// watchedDepth is where the engine starts to look for cycles.
	watchedDepth = 32
)

var scalarClasses = [...]class{kindBool: classBool, kindInt: classInt, kindUint: classUint, kindFloat: classFloat}

// scalarAt returns the bool or number at p.
func (n *node) scalarAt(p unsafe.Pointer) head {
	h := head{class: scalarClasses[n.kind], width: n.width, bits: plan.LoadUint(p, n.Bytes)}
	if n.kind == kindInt {
		h.bits = signExtend(h.bits, uint8(n.Bytes))
	}
	return h
}

func (h head) checkLength() error {
	if h.bits >= math.MaxUint32 {
		return errTooLong
	}
	return nil
}

func (e *encoder) head(k key, h head) {
	e.out.Reserve(headRoom + len(k.name))
	e.out.B = e.format.appendHead(e.out.B, k, h)
}

func (e *encoder) null(k key) error {
	e.head(k, head{class: classNull})
	return nil
}

// member starts the member of a struct or map that has the given name.
func (e *encoder) member(name string) (k key) {
	e.out.Reserve(headRoom + len(name))
	e.out.B, k = e.format.appendKey(e.out.B, name)
	return k
}

// raw writes b as it is.
func (e *encoder) raw(b []byte) error {
	if e.inPieces && len(b) > piece {
		return e.bypass(b)
	}
	e.out.Reserve(len(b) + headRoom)
	start := len(e.out.B)
	e.out.B = e.out.B[:start+len(b)]
	alloc.Copy(e.out.B[start:], b)
	return nil
}

// text writes a string, a binary or an extension.
func (e *encoder) text(k key, h head, content []byte) error {
	h.bits = uint64(len(content))
	if err := h.checkLength(); err != nil {
		return err
	}
	e.head(k, h)
	err := e.raw(content)
	e.out.B = e.format.appendEnd(e.out.B, 0, h.class)
	return err
}

// dynamic encodes what an interface holds. word is the address of its data word, or
// of a copy on the heap.
func (e *encoder) dynamic(v any, word *unsafe.Pointer, k key) error {
	if v == nil {
		return e.null(k)
	}
	n, p := e.held(v)
	switch {
	case n.kind == kindPointer && p != nil && !n.in().elem.indirect():
		n = n.inside.elem
	case n.exposed():
		p = n.clone(reflect.ValueOf(v)) // a method may write to it, and an interface's value may be read-only
	case n.Direct && e.inPieces: // the stream's writer could change the word before it is read
		p = unsafe.Pointer(new(p))
	default:
		p = n.Held(p, word)
	}
	return e.value(n, p, k)
}

// value encodes one value, through generated code where that is worth entering.
func (e *encoder) value(n *node, p unsafe.Pointer, k key) error {
	if e.due() {
		if err := e.flush(); err != nil {
			return err
		}
	}
	if e.generated && n.composite() && e.depth%depthBand < generatedDepth && e.depth < MaxDepth-depthBand && n.encodeEntry() != 0 {
		return e.run(n, p, k)
	}
	return e.interpret(n, p, k)
}

// interpret encodes one level of a value.
func (e *encoder) interpret(n *node, p unsafe.Pointer, k key) error {
	if n.nilAsNull && *(*unsafe.Pointer)(p) == nil {
		return e.null(k)
	}
	switch n.kind {
	case kindRefused:
		return n.refused(n.refusal)
	case kindBool, kindInt, kindUint, kindFloat:
		e.head(k, n.scalarAt(p))
		return nil
	case kindString:
		return e.text(k, head{class: classString}, alloc.AsBytes(*(*string)(p)))
	case kindBytes:
		return e.text(k, head{class: classBinary}, *(*[]byte)(p))
	case kindByteArray:
		return e.text(k, head{class: classBinary}, unsafe.Slice((*byte)(p), n.Bytes))
	case kindTime:
		if e.format.isKSPack && e.depth >= MaxDepth { // there it is an object
			return n.tooDeep()
		}
		e.out.Reserve(headRoom + len(k.name))
		e.out.B = e.format.appendTime(e.out.B, k, *(*time.Time)(p))
		return nil
	case kindAny:
		return e.dynamic(*(*any)(p), &(*plan.Interface)(p).Data, k)
	case kindInterface:
		return e.dynamic(n.ValueAt(p).Interface(), &(*plan.Interface)(p).Data, k)
	case kindError:
		if err := *(*error)(p); err != nil {
			return e.text(k, head{class: classString}, alloc.AsBytes(err.Error()))
		}
		return e.null(k)
	case kindPointer:
		elem, target := n.in().elem, *(*unsafe.Pointer)(p)
		if target == nil {
			return e.null(k)
		} else if !elem.indirect() {
			return e.value(elem, target, k)
		}
		return e.deeper(n, target, 0, func() error { return e.value(elem, target, k) })
	case kindSlice:
		return e.elements(n, (*plan.Slice)(p).Data, (*plan.Slice)(p).Len, k)
	case kindArray:
		return e.elements(n, p, n.Len(), k)
	case kindMap:
		return e.entries(n, p, k)
	case kindStruct:
		return e.fields(n, p, k)
	}
	if err := e.method(n, p, k); err != nil {
		return fmt.Errorf("encoding %v: %w", n.Type.Type, err)
	}
	return nil
}

// method encodes a value through user code.
func (e *encoder) method(n *node, p unsafe.Pointer, k key) (err error) {
	var content []byte
	h, receiver := head{class: classBinary}, n.PointerTo(p)
	if n.Kind() == reflect.Interface {
		held := n.ValueAt(p).Elem()
		if !held.IsValid() || held.Kind() == reflect.Pointer && held.IsNil() {
			return e.null(k)
		}
		receiver = held.Interface()
	}
	switch n.kind {
	case kindExtension:
		x := e.registry.of(n)
		h = head{class: classExtension, extension: x.Code}
		content, err = x.Encode(p)
	case kindBinary:
		content, err = receiver.(encoding.BinaryMarshaler).MarshalBinary()
	case kindText:
		if !e.format.lenient { // vmihailenco/msgpack writes text as binary
			h.class = classString
		}
		content, err = receiver.(encoding.TextMarshaler).MarshalText()
	default:
		if content, err = receiver.(MsgpackMarshaler).MarshalMsgpack(); err != nil {
			return err
		}
		r := reader{format: e.format, data: content, maxDepth: MaxDepth - e.depth}
		if err := r.skipAll(); err != nil {
			return fmt.Errorf("MarshalMsgpack did not return one value: %w", errors.Unwrap(err))
		}
		return e.raw(content)
	}
	if err != nil {
		return err
	} else if content == nil && h.class == classBinary && e.format.nilIsNull {
		return e.null(k)
	}
	return e.text(k, h, content)
}

// deeper runs encode within the count items of an n at target. It finds a cycle long before the limit.
func (e *encoder) deeper(n *node, target unsafe.Pointer, count int, encode func() error) error {
	if e.depth >= MaxDepth {
		return n.tooDeep()
	}
	watched := e.depth >= watchedDepth
	if watched && !e.trail.Enter(output.Visit{Node: unsafe.Pointer(n), Target: target, Length: count}) {
		return fmt.Errorf("%w: it has a cycle through %v", limit.ErrTooDeep, n.Type.Type)
	}
	e.depth++
	err := encode()
	if e.depth--; watched {
		e.trail.Leave()
	}
	return err
}

func (n *node) tooDeep() error {
	return fmt.Errorf("%w: the limit is %d, in %v", limit.ErrTooDeep, MaxDepth, n.Type.Type)
}

// container writes an array or a map of count items, which content encodes.
func (e *encoder) container(n *node, target unsafe.Pointer, count int, c class, k key, content func() error) error {
	h, start := head{class: c, bits: uint64(count)}, len(e.out.B)
	if err := h.checkLength(); err != nil {
		return err
	}
	e.head(k, h)
	if err := e.deeper(n, target, count, content); err != nil {
		return err
	}
	e.out.B = e.format.appendEnd(e.out.B, start, c)
	return nil
}

func (e *encoder) elements(n *node, first unsafe.Pointer, count int, k key) error {
	elem := n.in().elem
	return e.container(n, first, count, classArray, k, func() (err error) {
		for i := 0; i < count && err == nil; i++ {
			err = e.value(elem, unsafe.Add(first, uintptr(i)*elem.Bytes), key{})
		}
		return err
	})
}

func (e *encoder) fields(n *node, base unsafe.Pointer, k key) error {
	in := n.in()
	if in.refusal != "" {
		return n.refused(in.refusal)
	}
	// The count comes first, so each field is asked once, before any is written.
	var few [32]*field
	present, c := in.fields, classArray
	if !in.asArray {
		present, c = few[:0], classMap
		for _, f := range in.fields {
			if !f.optional() || !f.omitted(base) {
				present = append(present, f)
			}
		}
	}
	return e.container(n, base, len(present), c, k, func() (err error) {
		for i := 0; i < len(present) && err == nil; i++ {
			f, k := present[i], key{}
			if c == classMap {
				k = e.member(f.Name)
			}
			if p := f.Locate(base); p != nil {
				err = e.value(f.node, p, k)
			} else {
				err = e.null(k)
			}
		}
		return err
	})
}

// list puts the entries of the map at p in listing. Keys other than strings come spelt.
func (e *encoder) list(n *node, p unsafe.Pointer, listing *mapio.Listing) error {
	err := listing.Relist(p, e.sorted)
	listing.Exposed = n.in().elem.exposed()
	if err == nil && e.format.maxKey > 0 {
		for _, i := range listing.Order {
			if name, _ := listing.Entry(i); len(name) > e.format.maxKey {
				return fmt.Errorf("the key %.32q... of a %v is longer than %d bytes", name, n.Type.Type, e.format.maxKey)
			}
		}
	}
	return err
}

func (e *encoder) lister(n *node) *mapio.Lister {
	in := n.in()
	if in.lister != nil {
		return in.lister
	} else if e.listers == nil {
		e.listers = map[*node]*mapio.Lister{}
	}
	if e.listers[n] == nil {
		e.listers[n] = mapio.NewLister(n.Type, func(b []byte, k reflect.Value) ([]byte, error) {
			if in.key.exposed() { // a method may keep its receiver, and k is used again
				return e.spell(b, in.key, in.key.clone(k))
			}
			return e.spell(b, in.key, k.Addr().UnsafePointer())
		})
	}
	return e.listers[n]
}

// spell appends the item for a map key to b, and leaves the output as it was.
func (e *encoder) spell(b []byte, n *node, p unsafe.Pointer) ([]byte, error) {
	start, inPieces := len(e.out.B), e.inPieces
	e.inPieces = false
	err := e.deeper(n, p, -1, func() error { return e.value(n, p, key{}) })
	b = append(b, e.out.B[start:]...)
	e.out.B, e.inPieces = e.out.B[:start], inPieces
	return b, err
}

func (e *encoder) entries(n *node, p unsafe.Pointer, k key) error {
	listing := e.lister(n).Empty()
	if err := e.list(n, p, listing); err != nil {
		return err
	}
	defer listing.Release()
	in := n.in()
	return e.container(n, *(*unsafe.Pointer)(p), len(listing.Order), classMap, k, func() (err error) {
		for i := 0; i < len(listing.Order) && err == nil; i++ {
			name, value := listing.Entry(listing.Order[i])
			if in.key.kind == kindString {
				err = e.value(in.elem, value, e.member(name))
			} else if err = e.raw(alloc.AsBytes(name)); err == nil {
				err = e.value(in.elem, value, key{})
			}
		}
		return err
	})
}
