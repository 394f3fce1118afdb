package jsonenc

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"sync"
	"time"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/mapio"
	"github.com/mach/mach/internal/plan"
)

type kind uint8

const (
	kindUnsupported kind = iota
	kindBool
	kindInt
	kindUint
	kindFloat
	kindString
	kindNumber
	kindBytes
	kindInterface // with methods
	kindAny
	kindPointer
	kindSlice
	kindArray
	kindMap
	kindStruct
	kindText // has MarshalText
	kindJSON // has MarshalJSON, as do the next two
	kindTime
	kindRaw
	kindFunc
)

// node is how one Go type is encoded under one set of options. The nodes within it
// are looked up on first use, so that a type pays only for what data reaches.
type node struct {
	jit.Unit
	*plan.Type
	kind   kind
	flags  Flags
	custom *plan.TypeSet
	json   plan.Method[json.Marshaler]
	text   plan.Method[encoding.TextMarshaler]

	once   sync.Once
	inside inside
}

type inside struct {
	elem   *node
	lister *mapio.Lister
	fields []field
	// spellsByMethod is set if listing the map runs user code.
	spellsByMethod bool
}

type field struct {
	jsondialect.Field
	node *node
	key  string // quoted, with its colon
	// isZero calls the type's IsZero method, for a field tagged omitzero that has one.
	isZero func(p unsafe.Pointer) bool
}

var nodes plan.Cache[node]

var (
	timeType      = reflect.TypeFor[time.Time]()
	marshalerType = reflect.TypeFor[json.Marshaler]()
	textType      = reflect.TypeFor[encoding.TextMarshaler]()
)

func nodeOf(t reflect.Type, flags Flags, custom *plan.TypeSet) *node {
	return nodes.GetOrBuild(plan.Key{Type: plan.TypeWord(t), Variant: custom.Variant(uint32(flags))}, func() *node {
		n := &node{Type: plan.TypeOf(t), flags: flags, custom: custom}
		n.kind = n.classify()
		if needed := n.neededFlags(); needed != flags {
			return nodeOf(t, needed, custom)
		}
		return n
	})
}

// neededFlags drops the flags that make no difference to n, so that it is compiled once.
func (n *node) neededFlags() Flags {
	flags := n.flags
	if n.kind < kindText {
		flags &^= pointee
		if n.kind != kindStruct && n.kind != kindArray {
			flags &^= addressable
		}
	}
	return flags
}

func (n *node) classify() kind {
	t := n.Type.Type
	k := t.Kind()
	if n.custom.Index(t) >= 0 {
		return kindFunc
	}
	// A pointer's methods are found on its target, which is addressable.
	has := func(method reflect.Type) bool {
		return k != reflect.Pointer && (t.Implements(method) || n.flags&addressable != 0 && reflect.PointerTo(t).Implements(method))
	}
	switch {
	case has(marshalerType):
		n.json, _ = plan.MethodOf[json.Marshaler](n.Type)
		switch t {
		case timeType:
			return kindTime
		case reflect.TypeFor[json.RawMessage]():
			return kindRaw
		}
		return kindJSON
	case has(textType):
		n.text, _ = plan.MethodOf[encoding.TextMarshaler](n.Type)
		return kindText
	case t == reflect.TypeFor[json.Number]():
		return kindNumber
	case isInteger(k) && k <= reflect.Int64:
		return kindInt
	case isInteger(k):
		return kindUint
	case k == reflect.Interface && t.NumMethod() == 0:
		return kindAny
	case k == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && nodeOf(t.Elem(), addressable, nil).kind == kindUint:
		return kindBytes
	case k == reflect.Map && t.Key().Kind() != reflect.String && !isInteger(t.Key().Kind()) && !t.Key().Implements(textType):
		return kindUnsupported
	}
	return plainKinds[k]
}

func isInteger(k reflect.Kind) bool { return reflect.Int <= k && k <= reflect.Uintptr }

var plainKinds = [reflect.UnsafePointer + 1]kind{
	reflect.Bool: kindBool, reflect.Float32: kindFloat, reflect.Float64: kindFloat, reflect.String: kindString,
	reflect.Pointer: kindPointer, reflect.Interface: kindInterface, reflect.Slice: kindSlice,
	reflect.Array: kindArray, reflect.Map: kindMap, reflect.Struct: kindStruct,
}

// other returns the node for t under n's options.
func (n *node) other(t reflect.Type, own Flags) *node {
	return nodeOf(t, n.flags&^nodeFlags|own, n.custom)
}

// in returns the nodes within n.
func (n *node) in() *inside {
	n.once.Do(n.resolve)
	return &n.inside
}

func (n *node) resolve() {
	in := &n.inside
	switch n.kind {
	case kindPointer:
		own := addressable | n.flags&quoted
		if n.Name() == "" {
			own |= pointee
		}
		in.elem = n.other(n.Elem(), own)
	case kindSlice:
		in.elem = n.other(n.Elem(), addressable)
	case kindArray:
		in.elem = n.other(n.Elem(), n.flags&addressable)
	case kindMap:
		in.elem, in.lister = n.other(n.Elem(), 0), mapio.NewLister(n.Type, keySpeller(n.Key()))
		in.spellsByMethod = n.Key().Implements(textType)
	case kindStruct:
		for _, described := range jsondialect.Fields(n.Type.Type) {
			in.fields = append(in.fields, n.newField(described))
		}
	}
}

func (n *node) newField(described jsondialect.Field) field {
	f, own := field{Field: described}, n.flags&addressable
	if len(f.Hops) > 0 {
		own = addressable
	}
	if f.Quoted {
		own |= quoted
	}
	f.node = n.other(f.Type, own)
	f.key = string(jsonwire.AppendQuoted(nil, f.Name, n.flags.escapeHTML())) + ":"
	if f.OmitZero {
		f.isZero = zeroMethod(f.node.Type, own&addressable != 0)
	}
	return f
}

// keySpeller returns nil for keys that are strings already.
func keySpeller(t reflect.Type) mapio.Speller {
	switch {
	case t.Kind() == reflect.String:
		return nil
	case t.Implements(textType):
		return func(dst []byte, key reflect.Value) ([]byte, error) {
			m, ok := reflect.TypeAssert[encoding.TextMarshaler](key)
			if !ok || key.Kind() == reflect.Pointer && key.IsNil() {
				return dst, nil
			}
			text, err := m.MarshalText()
			return append(dst, text...), err
		}
	case t.Kind() <= reflect.Int64:
		return func(dst []byte, key reflect.Value) ([]byte, error) {
			return strconv.AppendInt(dst, key.Int(), 10), nil
		}
	}
	return func(dst []byte, key reflect.Value) ([]byte, error) {
		return strconv.AppendUint(dst, key.Uint(), 10), nil
	}
}

// dynamicNode returns the node for what v holds, which must not be nil, and the data
// word of v.
func dynamicNode(v any, flags Flags, custom *plan.TypeSet) (*node, unsafe.Pointer) {
	typeWord, data := plan.Unpack(v)
	if n := nodes.Get(plan.Key{Type: typeWord, Variant: custom.Variant(uint32(flags))}); n != nil {
		return n, data
	}
	return nodeOf(reflect.TypeOf(v), flags, custom), data
}
