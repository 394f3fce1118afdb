package jsondec

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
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
	kindPointer
	kindInterface // with methods
	kindAny
	kindSlice
	kindArray
	kindMap
	kindStruct
	kindText // has UnmarshalText
	kindJSON // has UnmarshalJSON, as do the next two
	kindTime
	kindRaw
	kindFunc
	kindStandard // left to encoding/json
)

// node is how one Go type is decoded under one set of options. The nodes within
// it are looked up on first use, so that a type pays only for what data reaches.
type node struct {
	once sync.Once // fills inside; as the first field, it keeps [node.in] small enough to inline
	jit.Unit
	*plan.Type
	kind   kind
	flags  Flags
	custom *plan.TypeSet
	json   plan.Method[json.Unmarshaler]
	text   plan.Method[encoding.TextUnmarshaler]

	// rootReady is set on a pointer once compileRoot has succeeded.
	rootReady atomic.Bool

	inside inside
}

type inside struct {
	elem   *node
	key    *node // nil if the map cannot be decoded
	filler *mapio.Filler
	fields []field
	exact  map[string]*field
	folded map[string]*field
	// longestName bounds the characters of a key that names a field.
	longestName int
	// outlines has a bit for the outline of each name, which rules out most other keys.
	outlines [16]uint64
}

type field struct {
	jsondialect.Field
	index int
	owner *node
	node  *node
	// plainKey is the name in quotes and a colon, if it needs no escape and is ASCII.
	plainKey string
	// ambiguous is set if another field's name differs only in case.
	ambiguous bool
}

var nodes plan.Cache[node]

var numberType = reflect.TypeFor[json.Number]()

func nodeOf(t reflect.Type, flags Flags, custom *plan.TypeSet) *node {
	return nodes.GetOrBuild(plan.Key{Type: plan.TypeWord(t), Variant: custom.Variant(uint32(flags))}, func() *node {
		n := &node{Type: plan.TypeOf(t), flags: flags &^ (withoutMethods | withoutFuncs), custom: custom}
		n.kind = n.classify(flags)
		return n
	})
}

func (n *node) classify(flags Flags) kind {
	t := n.Type.Type
	if flags&withoutFuncs == 0 && n.custom.Index(t) >= 0 {
		return kindFunc
	}
	if flags&withoutMethods == 0 {
		n.text, _ = plan.MethodOf[encoding.TextUnmarshaler](n.Type)
		if jsondialect.DecodesItself(t) {
			return kindStandard
		}
		var ok bool
		if n.json, ok = plan.MethodOf[json.Unmarshaler](n.Type); ok {
			switch {
			case plan.IsTime(t, func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("UnmarshalJSON") }):
				return kindTime
			case t == reflect.TypeFor[json.RawMessage]():
				return kindRaw
			}
			return kindJSON
		}
		if n.text.Exists() {
			return kindText
		}
	}
	switch k := t.Kind(); {
	case jsondialect.HasNewerRule(t), jsondialect.KeysOfAnyType && k == reflect.Map && !isKey(t.Key()):
		return kindStandard
	case t == numberType:
		return kindNumber
	case reflect.Int <= k && k <= reflect.Int64:
		return kindInt
	case reflect.Uint <= k && k <= reflect.Uintptr:
		return kindUint
	case k == reflect.Interface && t.NumMethod() == 0:
		return kindAny
	default:
		return plainKinds[k]
	}
}

var plainKinds = [reflect.UnsafePointer + 1]kind{
	reflect.Bool: kindBool, reflect.Float32: kindFloat, reflect.Float64: kindFloat, reflect.String: kindString,
	reflect.Pointer: kindPointer, reflect.Interface: kindInterface, reflect.Slice: kindSlice,
	reflect.Array: kindArray, reflect.Map: kindMap, reflect.Struct: kindStruct,
}

// other returns the node for t under n's options. As in encoding/json, methods
// count unless they would have to be found through a type without a name.
func (n *node) other(t reflect.Type) *node {
	if t.Name() == "" && t.Kind() == reflect.Struct && !jsondialect.MethodsOfAnyType {
		return nodeOf(t, n.flags|withoutMethods, n.custom)
	}
	return nodeOf(t, n.flags, n.custom)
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
		flags := n.flags
		if n.Name() != "" && !jsondialect.MethodsOfAnyType { // a named pointer type has no methods
			flags |= withoutMethods
		}
		in.elem = nodeOf(n.Elem(), flags, n.custom)
	case kindSlice, kindArray:
		in.elem = n.other(n.Elem())
	case kindAny:
		in.elem = n.other(listType.Elem())
	case kindMap:
		in.elem, in.key, in.filler = n.other(n.Elem()), n.keyNode(), mapio.NewFiller(n.Type)
	case kindStruct:
		n.resolveFields()
	}
}

func hasText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// isKey reports whether the engine decodes map keys of type t.
func isKey(t reflect.Type) bool {
	return hasText(t) || reflect.Int <= t.Kind() && t.Kind() <= reflect.Uintptr || t.Kind() == reflect.String
}

func (n *node) keyNode() *node {
	switch {
	case hasText(n.Key()):
		return nodeOf(n.Key(), n.flags|withoutFuncs, n.custom)
	case isKey(n.Key()):
		return nodeOf(n.Key(), n.flags|withoutFuncs|withoutMethods, n.custom)
	}
	return nil
}

func (n *node) resolveFields() {
	in, list := &n.inside, jsondialect.Fields(n.Type.Type)
	in.fields = make([]field, len(list))
	in.exact, in.folded = make(map[string]*field, len(list)), make(map[string]*field, len(list))
	for i, described := range list {
		f := &in.fields[i]
		*f = field{Field: described, index: i, owner: n, node: n.other(described.Type)}
		if jsonwire.ASCIIEnd(alloc.AsBytes(f.Name), 0) == len(f.Name) {
			f.plainKey = `"` + f.Name + `":`
		}
		f.Quoted = f.Quoted || f.QuotedNull
		if t := f.Type; n.custom.Index(t) >= 0 || t.Kind() == reflect.Pointer && n.custom.Index(t.Elem()) >= 0 {
			f.Quoted = false // a function gets the value as it stands
		}
		if !f.Exported {
			// A tag names an embedded struct of unexported type: reflection can neither
			// set a pointer to it nor call its methods.
			if f.Type.Kind() == reflect.Pointer {
				f.Hops = append(slices.Clip(f.Hops), plan.Hop{Offset: f.Offset, Target: plan.TypeOf(f.Type.Elem())})
				f.Type, f.Offset = f.Type.Elem(), 0
			}
			f.node = nodeOf(f.Type, n.flags|withoutMethods, n.custom)
		}
		in.exact[f.Name], in.longestName = f, max(in.longestName, len(f.Name))
		row, bit := outline([]byte(f.Name))
		in.outlines[row] |= bit
		if n.flags&CaseSensitive == 0 {
			folded := string(jsonwire.AppendFolded(nil, []byte(f.Name)))
			first := in.folded[folded]
			if first != nil {
				first.ambiguous, f.ambiguous = true, true
			}
			if first == nil || jsondialect.ShallowestFoldWins && len(f.Embedded) < len(first.Embedded) {
				in.folded[folded] = f
			}
		}
	}
}

// outline sums up a key by its first character and its length, whatever their case.
func outline(key []byte) (row rune, bit uint64) {
	first, _ := utf8.DecodeRune(key)
	return jsonwire.Fold(first) % 16, 1 << (utf8.RuneCount(key) % 64)
}

// lookup returns the field that a key names, or nil.
func (in *inside) lookup(key []byte) *field {
	if len(key) > utf8.UTFMax*in.longestName {
		return nil
	} else if row, bit := outline(key); in.outlines[row]&bit == 0 {
		return nil
	} else if f := in.exact[string(key)]; f != nil {
		return f
	}
	var room [64]byte
	return in.folded[string(jsonwire.AppendFolded(room[:0], key))]
}

// isBytes reports whether n is a slice that a string fills through base64.
func (n *node) isBytes() bool { return n.kind == kindSlice && n.Elem().Kind() == reflect.Uint8 }

// exposed reports whether decoding an n hands user code an address within it.
func (n *node) exposed() bool {
	switch n.kind {
	case kindText, kindJSON, kindFunc, kindStandard:
		return true
	case kindArray:
		return n.in().elem.exposed()
	case kindStruct:
		fields := n.in().fields
		for i := range fields {
			if len(fields[i].Hops) == 0 && fields[i].node.exposed() {
				return true
			}
		}
	}
	return false
}

// pointerNode returns the node for the pointer type in v, and the pointer. The node
// is nil if v holds something else.
func pointerNode(v any, flags Flags, custom *plan.TypeSet) (*node, unsafe.Pointer) {
	typeWord, p := plan.Unpack(v)
	n := nodes.Get(plan.Key{Type: typeWord, Variant: custom.Variant(uint32(flags | withoutFuncs))})
	if n == nil && v != nil {
		n = nodeOf(reflect.TypeOf(v), flags|withoutFuncs, custom)
	}
	if n == nil || n.kind != kindPointer {
		return nil, nil
	}
	return n, p
}

// plain returns the node for one of the types that an any is decoded as.
func (n *node) plain(t reflect.Type) *node { return nodeOf(t, n.flags|withoutFuncs, n.custom) }
