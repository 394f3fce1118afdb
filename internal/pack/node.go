package pack

import (
	"bytes"
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/plan"
)

type kind uint8

const (
	kindRefused kind = iota
	kindBool
	kindInt
	kindUint
	kindFloat
	kindString
	kindBytes
	kindTime
	kindAny
	kindPointer
	kindSlice
	kindArray
	kindMap
	kindStruct
	kindInterface // with methods
	// Generated code leaves the rest to the engine.
	kindByteArray
	kindError
	// The rest run user code on the value.
	kindOwn // has the format's own method
	kindBinary
	kindText
	kindExtension
)

// maxOffset bounds the types whose fields are reached by a displacement.
const maxOffset = 1 << 30

// rules is all that a node depends on besides its type.
type rules struct {
	format     *Format
	extensions *plan.TypeSet
	flags      Flags
}

func (o *Options) rules(direction Flags) rules {
	flags := o.Flags | o.Format.flag | direction
	if direction != decoding {
		flags &^= ShareInput
	}
	return rules{o.Format, o.Extensions.typeSet(), flags}
}

// node is how one Go type is encoded, or decoded, under one set of rules. The nodes
// within it are looked up on first use, so that a type pays only for what data reaches.
type node struct {
	once sync.Once // fills inside; as the first field, it keeps [node.in] small enough to inline
	jit.Unit
	*plan.Type
	rules
	kind  kind
	width uint8 // of a number on the wire, in a format that keeps widths
	// compiles is set if generated code can do more than hand the value to the engine.
	compiles  bool
	hasIsZero bool // the type itself has that method
	readsText bool // a pointer to it has UnmarshalText
	// nilAsNull is set for a slice or map that is written as null, without asking a method, if it is nil.
	nilAsNull bool
	// exposed is set if user code may be handed an address within the value.
	exposed func() bool
	refusal string // why the kind is kindRefused

	inside inside
}

type inside struct {
	elem, key *node
	lister    *mapio.Lister // nil if spelling a key needs an encoder
	filler    *mapio.Filler

	fields  []*field          // in the order they are written
	byName  map[string]*field // with names that are only read
	asArray bool
	// otherForm is the struct with [StructsAsArrays] turned round. Both read the same values.
	otherForm func() *node
	refusal   string // why the struct is refused
}

type field struct {
	plan.Field
	node *node
	omit omission
	// always is set if the field is written, as null, even behind a nil embedded pointer.
	always bool
}

var nodes plan.Cache[node]

var (
	timeType      = reflect.TypeFor[time.Time]()
	int64Type     = reflect.TypeFor[int64]()
	stringType    = reflect.TypeFor[string]()
	bytesType     = reflect.TypeFor[[]byte]()
	listType      = reflect.TypeFor[[]any]()
	objectType    = reflect.TypeFor[map[string]any]()
	binaryMethods = methodPair{reflect.TypeFor[encoding.BinaryMarshaler](), reflect.TypeFor[encoding.BinaryUnmarshaler]()}
	textMethods   = methodPair{reflect.TypeFor[encoding.TextMarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()}
)

// methodPair has the interfaces for encoding and decoding.
type methodPair struct{ encode, decode reflect.Type }

// eitherOn reports whether *t has one of the methods.
func (m methodPair) eitherOn(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(m.encode) || reflect.PointerTo(t).Implements(m.decode)
}

// has reports whether a pointer to n's type has the method for n's direction. For
// encoding, an interface type that has it counts too.
func (n *node) has(m methodPair) bool {
	if n.flags&decoding != 0 {
		return reflect.PointerTo(n.Type.Type).Implements(m.decode)
	}
	return reflect.PointerTo(n.Type.Type).Implements(m.encode) || n.Kind() == reflect.Interface && n.Implements(m.encode)
}

func (r *rules) nodeOf(t reflect.Type) *node {
	return nodes.GetOrBuild(r.cacheKey(plan.TypeWord(t)), func() *node {
		n := &node{Type: plan.TypeOf(t), rules: *r, width: uint8(t.Size()), hasIsZero: t.Implements(reflect.TypeFor[zeroer]())}
		if k := t.Kind(); k == reflect.Int || k == reflect.Uint || k == reflect.Uintptr {
			n.width = 8
		}
		n.kind, n.readsText = n.classify(), reflect.PointerTo(t).Implements(textMethods.decode)
		if k := t.Kind(); (k == reflect.Slice || k == reflect.Map) && r.format.nilIsNull {
			n.nilAsNull = n.kind != kindRefused && !n.encodesByPointer()
		}
		n.compiles, n.exposed = n.suitsCode(), sync.OnceValue(n.findExposed)
		return n
	})
}

func (r *rules) cacheKey(typeWord unsafe.Pointer) plan.Key {
	return plan.Key{Type: typeWord, Variant: r.extensions.Variant(uint32(r.flags))}
}

// held returns the node for what v holds, which must not be nil, and v's data word.
func (r *rules) held(v any) (*node, unsafe.Pointer) {
	typeWord, data := plan.Unpack(v)
	if n := nodes.Get(r.cacheKey(typeWord)); n != nil {
		return n, data
	}
	return r.nodeOf(reflect.TypeOf(v)), data
}

func (n *node) classify() kind {
	if n.extensions.Index(n.Type.Type) >= 0 {
		return kindExtension
	} else if n.Type.Type == timeType {
		return kindTime
	} else if special, ok := n.format.special(n); ok {
		return special
	}
	switch k := n.Kind(); {
	case reflect.Int <= k && k <= reflect.Int64:
		return kindInt
	case reflect.Uint <= k && k <= reflect.Uintptr:
		return kindUint
	case k == reflect.Interface && n.NumMethod() == 0:
		return kindAny
	case k == reflect.Slice && n.Elem().Kind() == reflect.Uint8:
		return kindBytes
	case plainKinds[k] != kindRefused:
		return plainKinds[k]
	}
	return n.refuse("the format has no such kind of value")
}

var plainKinds = [reflect.UnsafePointer + 1]kind{
	reflect.Bool: kindBool, reflect.Float32: kindFloat, reflect.Float64: kindFloat, reflect.String: kindString,
	reflect.Pointer: kindPointer, reflect.Interface: kindInterface, reflect.Slice: kindSlice,
	reflect.Array: kindArray, reflect.Map: kindMap, reflect.Struct: kindStruct,
}

func (n *node) refuse(why string) kind {
	n.refusal = why
	return kindRefused
}

func (n *node) refused(why string) error {
	return fmt.Errorf("unsupported type %v: %s", n.Type.Type, why)
}

func (n *node) suitsCode() bool {
	switch n.kind {
	case kindTime:
		return kernel.TimeLayoutKnown()
	case kindInterface:
		return n.flags&decoding == 0
	case kindSlice, kindArray, kindPointer, kindMap:
		if size := n.Elem().Size(); size > maxOffset || n.Bytes == 0 || size == 0 && n.kind != kindMap {
			return false
		}
	}
	return kindRefused < n.kind && n.kind <= kindStruct && n.Bytes <= maxOffset
}

func (n *node) findExposed() bool {
	switch n.kind {
	case kindArray:
		return n.in().elem.exposed()
	case kindStruct:
		// A shadowed field has no name, and a struct that is inlined has only that.
		for _, f := range slices.AppendSeq(slices.Clone(n.in().fields), maps.Values(n.in().byName)) {
			if len(f.Hops) == 0 && f.node.exposed() {
				return true
			}
		}
	}
	return n.kind == kindExtension || n.kind >= kindOwn && (n.flags&decoding != 0 || n.encodesByPointer())
}

// encodesByPointer reports whether n is encoded by a method that only a pointer to it has.
func (n *node) encodesByPointer() bool {
	switch n.kind {
	case kindOwn:
		return !n.Implements(mpMethods.encode)
	case kindBinary:
		return !n.Implements(binaryMethods.encode)
	case kindText:
		return !n.Implements(textMethods.encode)
	}
	return false
}

// composite reports whether n has a unit of its own.
func (n *node) composite() bool { return n.kind >= kindAny && !n.alwaysExits() }

// alwaysExits reports whether generated code would hand every value but nil to the engine.
func (n *node) alwaysExits() bool {
	return !n.compiles || n.kind == kindPointer && !n.in().elem.compiles
}

// indirect reports whether a pointer to n can lead to itself through no container.
func (n *node) indirect() bool {
	return n.kind == kindPointer || n.kind == kindAny || n.kind == kindInterface
}

// inheritsInterfaces reports whether the slice n has interfaces that are carried over to its
// new array, so that MessagePack can be decoded through the pointers in []any{&a, &b}.
func (n *node) inheritsInterfaces() bool {
	return n.format.lenient && n.Elem().Kind() == reflect.Interface
}

// in returns the nodes within n.
func (n *node) in() *inside {
	n.once.Do(n.resolve)
	return &n.inside
}

func (n *node) resolve() {
	in := &n.inside
	if n.Kind() == reflect.Struct {
		in.byName = map[string]*field{}
		n.format.layOut(n, in)
		in.otherForm = sync.OnceValue(func() *node {
			return (&rules{n.format, n.extensions, n.flags ^ StructsAsArrays}).nodeOf(n.Type.Type)
		})
		return
	}
	in.elem = n.nodeOf(n.Elem())
	if n.kind != kindMap {
		return
	}
	// A key within an item is only ever a name, whatever methods its type has.
	if in.key = n.nodeOf(n.Key()); n.format.isKSPack {
		in.key = n.nodeOf(stringType)
	}
	switch {
	case n.flags&decoding != 0:
		in.filler = mapio.NewFiller(n.Type)
	case in.key.kind == kindString:
		in.lister = mapio.NewLister(n.Type, nil)
	case kindBool <= in.key.kind && in.key.kind <= kindFloat: // only MessagePack has such keys
		in.lister = mapio.NewLister(n.Type, func(b []byte, k reflect.Value) ([]byte, error) {
			if k.CanInt() {
				return msgpack{}.appendHead(b, key{}, head{class: classInt, bits: uint64(k.Int())}), nil
			}
			return msgpack{}.appendHead(b, key{}, in.key.scalarAt(k.Addr().UnsafePointer())), nil
		})
	}
}

// lookup returns the field of the struct n that a key names, or nil.
func (n *node) lookup(name []byte) *field {
	in := n.in()
	if f := in.byName[string(name)]; f != nil || !n.format.foldsCase {
		return f
	}
	for _, f := range in.fields {
		if bytes.EqualFold([]byte(f.Name), name) {
			return f
		}
	}
	return nil
}

// clone returns the address of a copy of v, which must be of n's type.
func (n *node) clone(v reflect.Value) unsafe.Pointer {
	p := n.New()
	n.ValueAt(p).Set(v)
	return p
}
