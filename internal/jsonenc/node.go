package jsonenc

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"sync"
	"time"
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
	kindBytes
	kindInterface // with methods
	kindAny
	kindPointer
	kindSlice
	kindArray
	kindMap
	kindStruct
	kindText // has MarshalText or AppendText
	kindJSON // has MarshalJSON, as do the next two
	kindTime
	kindRaw
	kindFunc
	kindStandard // left to encoding/json
)

// node is how one Go type is encoded under one set of options. The nodes within it
// are looked up on first use, so that a type pays only for what data reaches.
type node struct {
	once sync.Once // fills inside; as the first field, it keeps [node.in] small enough to inline
	jit.Unit
	*plan.Type
	kind     kind
	flags    Flags
	custom   *plan.TypeSet
	json     plan.Method[json.Marshaler]
	text     plan.Method[encoding.TextMarshaler]
	appender plan.Method[encoding.TextAppender]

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
	appenderType  = reflect.TypeFor[encoding.TextAppender]()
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
		if k == reflect.Pointer || k == reflect.Interface && jsondialect.MethodsOfHeldValue {
			return false
		}
		return t.Implements(method) || n.flags&addressable != 0 && reflect.PointerTo(t).Implements(method)
	}
	switch {
	case jsondialect.EncodesItself(t, n.flags&addressable != 0):
		return kindStandard
	case has(marshalerType):
		n.json, _ = plan.MethodOf[json.Marshaler](n.Type)
		switch {
		case plan.IsTime(t, func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("MarshalJSON") }):
			return kindTime
		case t == reflect.TypeFor[json.RawMessage]():
			return kindRaw
		}
		return kindJSON
	case (jsondialect.AppendsText || t.PkgPath() == "net/netip" || t.PkgPath() == "net") && has(appenderType): // there both give one text
		n.appender, _ = plan.MethodOf[encoding.TextAppender](n.Type)
		return kindText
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
	case k == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && nodeOf(t.Elem(), addressable, n.custom).kind == kindUint:
		return kindBytes
	case jsondialect.HasNewerRule(t), jsondialect.KeysOfAnyType && k == reflect.Map && !isKey(t.Key()):
		return kindStandard
	case k == reflect.Map && !isKey(t.Key()):
		return kindUnsupported
	}
	return plainKinds[k]
}

func hasText(t reflect.Type) bool {
	return t.Implements(textType) || jsondialect.AppendsText && t.Implements(appenderType)
}

// isKey reports whether the engine encodes map keys of type t.
func isKey(t reflect.Type) bool {
	k := t.Kind()
	if jsondialect.KeysOfAnyType && (k == reflect.Interface || k == reflect.Pointer && t.Elem().Kind() == reflect.String) {
		return false // what the key holds or points at decides
	}
	return k == reflect.String || isInteger(k) || hasText(t)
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
		if n.Name() == "" && n.Elem().Kind() != reflect.Interface {
			own |= pointee
		}
		in.elem = n.other(n.Elem(), own)
	case kindSlice:
		in.elem = n.other(n.Elem(), addressable)
	case kindArray:
		in.elem = n.other(n.Elem(), n.flags&addressable)
	case kindMap:
		in.elem, in.lister = n.other(n.Elem(), 0), mapio.NewLister(n.Type, keySpeller(n.Key()))
		in.spellsByMethod = hasText(n.Key())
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
	case t.Kind() == reflect.String && jsondialect.SortsAsWritten(t):
		return func(dst []byte, key reflect.Value) ([]byte, error) { return appendUTF8(dst, key.String()), nil }
	case t.Kind() == reflect.String:
		return nil
	case hasText(t):
		return spellByMethod
	case t.Kind() <= reflect.Int64:
		return func(dst []byte, key reflect.Value) ([]byte, error) {
			return strconv.AppendInt(dst, key.Int(), 10), nil
		}
	}
	return func(dst []byte, key reflect.Value) ([]byte, error) {
		return strconv.AppendUint(dst, key.Uint(), 10), nil
	}
}

func spellByMethod(dst []byte, key reflect.Value) (text []byte, err error) {
	if key.Kind() == reflect.Pointer && key.IsNil() {
		return dst, nil
	}
	held := key.Interface()
	if appender, ok := held.(encoding.TextAppender); ok && jsondialect.AppendsText {
		text, err = appender.AppendText(dst[len(dst):])
	} else if marshaler, ok := held.(encoding.TextMarshaler); ok {
		text, err = marshaler.MarshalText()
	}
	if jsondialect.SortsAsWritten(key.Type()) {
		return appendUTF8(dst, alloc.AsString(text)), err
	}
	return append(dst, text...), err
}

// appendUTF8 appends s with U+FFFD for each byte that is not UTF-8. s may lie in
// the spare capacity of dst.
func appendUTF8(dst []byte, s string) []byte {
	if !utf8.ValidString(s) {
		s = string([]rune(s))
	}
	return append(dst, s...)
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
