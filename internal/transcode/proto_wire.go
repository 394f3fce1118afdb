package transcode

import (
	"cmp"
	"encoding/base64"
	"math"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/protoplan"
)

// wireWriter encodes the common case of a prepared text without building a message, which is
// most of what protojson costs. It writes the same bytes as that, or reports false.
type wireWriter struct {
	preparer
	b      []byte
	listed []member // of all the open objects
}

type member struct {
	fd    protoreflect.FieldDescriptor
	value int
}

// object appends a message, and hands one that is not plain to protojson.
func (w *wireWriter) object(at int, md protoreflect.MessageDescriptor) bool {
	outer := len(w.listed)
	defer func() { w.listed = w.listed[:outer] }()
	if !w.listMembers(at, md) {
		var err error
		w.b, err = w.schema.appendOfficially(w.b, w.whole(at), md)
		return err == nil
	}
	for _, m := range w.listed[outer:] {
		if !w.member(m.value, m.fd) {
			return false
		}
	}
	return true
}

// listMembers adds an object's members in the order of the wire, and reports whether they are plain.
func (w *wireWriter) listMembers(at int, md protoreflect.MessageDescriptor) bool {
	if w.first(at) != '{' || formOf(md) != asObject || md.RequiredNumbers().Len() > 0 {
		return false
	}
	outer := len(w.listed)
	for value := range w.values(at) {
		key, _ := w.unquote(value-1, &w.keyScratch)
		fd := w.fieldOf(md, alloc.AsString(key))
		if fd == nil || fd.IsExtension() || fd.IsMap() || fd.Kind() == protoreflect.GroupKind || w.first(value) == 'n' {
			return false
		} else if oneof := fd.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			return false
		}
		w.listed = append(w.listed, member{fd, value})
	}
	members := w.listed[outer:]
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.fd.Number(), b.fd.Number()) })
	return len(slices.CompactFunc(members, func(a, b member) bool { return a.fd == b.fd })) == len(members)
}

func (w *wireWriter) member(at int, fd protoreflect.FieldDescriptor) bool {
	switch {
	case !fd.IsList():
		return w.tagged(at, fd)
	case w.first(at) != '[':
		return false
	case fd.IsPacked() && w.tokens[at].Span() > 2:
		w.b = protowire.AppendTag(w.b, fd.Number(), protowire.BytesType)
		defer w.putSize(len(w.b))
	}
	for element := range w.values(at) {
		if fd.IsPacked() && !w.content(element, fd) || !fd.IsPacked() && !w.tagged(element, fd) {
			return false
		}
	}
	return true
}

// putSize inserts at start the size of what follows.
func (w *wireWriter) putSize(start int) {
	var size [10]byte
	w.b = slices.Insert(w.b, start, protowire.AppendVarint(size[:0], uint64(len(w.b)-start))...)
}

// tagged appends a value after its tag, unless it is a default that the wire leaves out.
func (w *wireWriter) tagged(at int, fd protoreflect.FieldDescriptor) bool {
	tag, wire := len(w.b), protoplan.WireType(fd.Kind())
	w.b = protowire.AppendTag(w.b, fd.Number(), wire)
	start := len(w.b)
	if !w.content(at, fd) {
		return false
	} else if wire == protowire.BytesType {
		w.putSize(start)
	}
	if !fd.IsList() && !fd.HasPresence() && !slices.ContainsFunc(w.b[start:], func(c byte) bool { return c != 0 }) {
		w.b = w.b[:tag]
	}
	return true
}

func (w *wireWriter) content(at int, fd protoreflect.FieldDescriptor) bool {
	kind := fd.Kind()
	if kind == protoreflect.MessageKind {
		return w.object(at, fd.Message())
	} else if w.tokens[at].Opens() && w.first(at) != ' ' {
		return false
	} else if w.tokens[at].Opens() { // a tag was taken off
		at += 2
	}
	text, quoted, err := w.raw(at), w.first(at) == '"', error(nil)
	if quoted {
		if text, err = w.unquote(at, &w.valueScratch); err != nil {
			return false
		}
	}
	switch {
	case kind == protoreflect.StringKind:
		w.b = append(w.b, text...)
		return quoted
	case kind == protoreflect.BytesKind:
		w.b, err = base64.StdEncoding.AppendDecode(w.b, text)
		return quoted && err == nil && len(text)%4 == 0
	case kind == protoreflect.BoolKind:
		w.b = protowire.AppendVarint(w.b, protowire.EncodeBool(w.first(at) == 't'))
		return w.first(at) == 't' || w.first(at) == 'f'
	case kind == protoreflect.EnumKind && quoted:
		known := fd.Enum().Values().ByName(protoreflect.Name(alloc.AsString(text)))
		if known != nil {
			w.b = protowire.AppendVarint(w.b, uint64(known.Number()))
		}
		return known != nil
	}
	return jsonwire.IsNumber(text) && w.number(alloc.AsString(text), kind) == nil
}

func (w *wireWriter) number(text string, kind protoreflect.Kind) (err error) {
	var (
		bits   uint64
		signed int64
		float  float64
	)
	switch kind {
	case protoreflect.FloatKind:
		float, err = strconv.ParseFloat(text, 32)
		bits = uint64(math.Float32bits(float32(float)))
	case protoreflect.DoubleKind:
		float, err = strconv.ParseFloat(text, 64)
		bits = math.Float64bits(float)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		bits, err = strconv.ParseUint(text, 10, 32)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		bits, err = strconv.ParseUint(text, 10, 64)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		signed, err = strconv.ParseInt(text, 10, 64)
		bits = uint64(signed)
	default:
		signed, err = strconv.ParseInt(text, 10, 32)
		bits = uint64(signed)
	}
	switch wire := protoplan.WireType(kind); {
	case wire == protowire.Fixed32Type:
		w.b = protowire.AppendFixed32(w.b, uint32(bits))
	case wire == protowire.Fixed64Type:
		w.b = protowire.AppendFixed64(w.b, bits)
	case kind == protoreflect.Sint32Kind || kind == protoreflect.Sint64Kind:
		w.b = protowire.AppendVarint(w.b, protowire.EncodeZigZag(signed))
	default:
		w.b = protowire.AppendVarint(w.b, bits)
	}
	return err
}
