package pack

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mach/mach/internal/plan"
)

// MessagePack says nothing of Go types. The rules here are those of
// vmihailenco/msgpack v5, so that what it wrote can be read, and the other way round.

// MsgpackMarshaler is implemented by types that encode themselves as MessagePack.
type MsgpackMarshaler interface {
	// MarshalMsgpack returns exactly one value.
	MarshalMsgpack() ([]byte, error)
}

// MsgpackUnmarshaler is implemented by types that decode MessagePack themselves.
type MsgpackUnmarshaler interface {
	// UnmarshalMsgpack is given exactly one value, which is not nil.
	UnmarshalMsgpack(value []byte) error
}

var mpMethods = methodPair{reflect.TypeFor[MsgpackMarshaler](), reflect.TypeFor[MsgpackUnmarshaler]()}

// The methods that take vmihailenco/msgpack's own encoder and decoder. They are looked
// up by constant names, which lets the linker go on dropping unused methods.
func hasEncodeMsgpack(t reflect.Type) bool {
	_, ok := reflect.PointerTo(t).MethodByName("EncodeMsgpack")
	return ok
}

func hasDecodeMsgpack(t reflect.Type) bool {
	_, ok := reflect.PointerTo(t).MethodByName("DecodeMsgpack")
	return ok
}

func (msgpack) special(n *node) (kind, bool) {
	switch t := n.Type.Type; {
	case n.flags&decoding == 0 && hasEncodeMsgpack(t):
		return n.refuse("its EncodeMsgpack method needs another library's encoder"), true
	case n.flags&decoding != 0 && hasDecodeMsgpack(t):
		return n.refuse("its DecodeMsgpack method needs another library's decoder"), true
	case n.has(mpMethods):
		return kindOwn, true
	case n.has(binaryMethods):
		return kindBinary, true
	case n.has(textMethods):
		return kindText, true
	case t == reflect.TypeFor[error]():
		return kindError, true
	case t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		return kindByteArray, true
	}
	return 0, false
}

// mpTag reads a tag of the form name,option,option:value. Single quotes let a name or
// value hold commas and colons.
func (r *rules) mpTag(sf reflect.StructField) (tag plan.Tag, alias string) {
	text := sf.Tag.Get("msgpack")
	if text == "" && r.flags&JSONTags != 0 {
		text = sf.Tag.Get("json")
	}
	for i, part := range splitOutsideQuotes(text, ',') {
		switch words := splitOutsideQuotes(part, ':'); {
		case len(words) > 1 && unquote(words[0]) == "alias":
			alias = unquote(part[len(words[0])+1:])
		case len(words) == 1 && i == 0:
			tag.Name = unquote(part)
		default:
			tag.Options = append(tag.Options, unquote(words[0]))
		}
	}
	tag.Skip = tag.Name == "-"
	return tag, alias
}

func splitOutsideQuotes(text string, separator byte) (parts []string) {
	start, quoted := 0, false
	for i, c := range []byte(text) {
		if quoted = quoted != (c == '\''); c == separator && !quoted {
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

func unquote(word string) string { return strings.Trim(strings.TrimSpace(word), "'") }

func (msgpack) layOut(n *node, in *inside) {
	n.mpLayOut(in, []reflect.Type{n.Type.Type})
	in.asArray = in.asArray || n.flags&StructsAsArrays != 0
	omits := slices.ContainsFunc(in.fields, func(f *field) bool { return f.omit != omitNever })
	for _, f := range in.fields {
		f.always = !omits
	}
}

// mpLayOut adds the fields of the last struct in path, which the others embed.
func (r *rules) mpLayOut(in *inside, path []reflect.Type) {
	omitAll := false
	for sf := range path[len(path)-1].Fields() {
		tag, alias := r.mpTag(sf)
		if sf.Name == "_msgpack" && !tag.Skip {
			in.asArray, omitAll = tag.Has("as_array") || tag.Has("asArray"), tag.Has("omitempty")
		}
		if tag.Skip || !sf.IsExported() && !sf.Anonymous {
			continue
		}
		if tag.Name == "" {
			tag.Name = sf.Name
		}
		if tag.Has("intern") {
			in.refusal = fmt.Sprintf("the field %s has the option intern", sf.Name)
		}
		f := &field{Tag: tag, Type: sf.Type, Offset: sf.Offset, Exported: sf.IsExported(), node: r.nodeOf(sf.Type)}
		if omitAll || tag.Has("omitempty") {
			f.omit = mpOmission(f.node)
		}
		if !sf.Anonymous || !r.mpInline(in, f, path) {
			in.fields = append(in.fields, f)
			if alias != "" {
				in.byName[alias] = f
			}
		} else if in.byName[f.Name] != nil {
			continue // the key is written for another field, so it must be read into that
		}
		in.byName[f.Name] = f
	}
}

func mpOmission(n *node) omission {
	if k := n.Kind(); k == reflect.Interface || k == reflect.Struct || n.hasIsZero {
		return omitDeep
	}
	return omitPlain
}

// mpInline promotes the fields of the embedded f, and reports whether it did. Unless
// the tag insists, a struct with methods, or with a name already taken, stays whole.
func (r *rules) mpInline(in *inside, f *field, path []reflect.Type) bool {
	t, forced := f.Type, f.Has("inline")
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || f.Has("noinline") || slices.Contains(path, t) || !forced && r.mpHasMethods(t) {
		return false
	}
	inner := inside{byName: map[string]*field{}}
	r.mpLayOut(&inner, append(slices.Clip(path), t))
	taken := func(promoted *field) bool { return in.byName[promoted.Name] != nil }
	if !forced && slices.ContainsFunc(inner.fields, taken) {
		return false
	}
	for _, promoted := range slices.DeleteFunc(inner.fields, taken) {
		switch {
		case t != f.Type:
			promoted.Hops = slices.Insert(promoted.Hops, 0, plan.Hop{Offset: f.Offset, Target: plan.TypeOf(t), Exported: f.Exported})
		case len(promoted.Hops) > 0:
			promoted.Hops[0].Offset += f.Offset
		default:
			promoted.Offset += f.Offset
		}
		in.fields, in.byName[promoted.Name] = append(in.fields, promoted), promoted
	}
	if inner.refusal != "" {
		in.refusal = inner.refusal
	}
	return true
}

func (r *rules) mpHasMethods(t reflect.Type) bool {
	return mpMethods.eitherOn(t) || binaryMethods.eitherOn(t) || textMethods.eitherOn(t) ||
		hasEncodeMsgpack(t) || hasDecodeMsgpack(t) || r.extensions.Index(t) >= 0
}
