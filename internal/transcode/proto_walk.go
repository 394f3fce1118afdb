package transcode

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/pack"
)

// maxAnyDepth bounds the Any messages within each other. Each holds a copy of the next.
const maxAnyDepth = 100

// protoWalker hands a message to a sink, in the shape of its JSON form. For the formats
// that have them, 64-bit integers, bytes, times and floats that are not finite keep their types.
type protoWalker struct {
	*converter
	to       sink
	item     pack.Item
	anyDepth int
}

func (c *converter) walkProtobuf(data []byte, to sink) error {
	m, err := c.decode(data, c.Schema.message)
	if err != nil {
		return err
	}
	w := protoWalker{converter: c, to: to}
	return faultAt(0, w.message(m))
}

func (w *protoWalker) put(it pack.Item) error {
	w.item = it
	return w.to.Value(&w.item)
}

func (w *protoWalker) putString(s string) error {
	return w.put(pack.Item{Class: pack.ClassString, Text: alloc.AsBytes(s)})
}

// member writes a key, and has value write what follows it.
func (w *protoWalker) member(key string, value func() error) error {
	w.item = pack.Item{Class: pack.ClassString, Text: alloc.AsBytes(key)}
	err := w.to.Key(&w.item)
	if err == nil {
		err = value()
	}
	return within(err, key)
}

// container writes an array or a map, and has item write each element or member.
func (w *protoWalker) container(class pack.Class, count int, item func(i int) error) error {
	if err := w.put(pack.Item{Class: class, Bits: uint64(count)}); err != nil {
		return err
	}
	for i := range count {
		if err := item(i); err != nil {
			return err
		}
	}
	return w.to.End(class)
}

func checkKnown(m protoreflect.Message) error {
	if unknown := m.GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)
		return fmt.Errorf("field %d is not in the schema of %s, or has another type there (--discard-unknown drops it)", number, m.Descriptor().FullName())
	}
	return nil
}

func (w *protoWalker) message(m protoreflect.Message) error {
	if err := checkKnown(m); err != nil {
		return err
	}
	switch md := m.Descriptor(); formOf(md) {
	case asField:
		return w.field(md.Fields().Get(0), m.Get(md.Fields().Get(0)))
	case asChoice:
		if fd := m.WhichOneof(md.Oneofs().Get(0)); fd != nil {
			return w.field(fd, m.Get(fd))
		}
		return errors.New("a " + valueName + " holds nothing")
	case asText:
		return w.textual(m)
	case asAny:
		return w.any(m)
	}
	return w.object(m, "")
}

// object writes the fields that are set: in the order declared, and then the extensions.
// A typeURL goes before them.
func (w *protoWalker) object(m protoreflect.Message, typeURL string) error {
	type field struct {
		protoreflect.FieldDescriptor
		rank  int
		value protoreflect.Value
	}
	fields := make([]field, 0, min(m.Descriptor().Fields().Len(), 16))
	if typeURL != "" {
		fields = append(fields, field{rank: -1})
	}
	for fd, v := range m.Range {
		rank := fd.Index()
		if fd.IsExtension() {
			rank = math.MaxInt
		}
		fields = append(fields, field{fd, rank, v})
	}
	slices.SortFunc(fields, func(a, b field) int {
		if a.rank == b.rank {
			return cmp.Compare(a.FullName(), b.FullName())
		}
		return cmp.Compare(a.rank, b.rank)
	})
	return w.container(pack.ClassMap, len(fields), func(i int) error {
		if f := fields[i]; f.rank >= 0 {
			return w.member(f.JSONName(), func() error { return w.field(f.FieldDescriptor, f.value) })
		}
		return w.member(anyTypeKey, func() error { return w.putString(typeURL) })
	})
}

// textual writes a message that is a string in JSON.
func (w *protoWalker) textual(m protoreflect.Message) error {
	quoted, err := protojson.Marshal(m.Interface())
	if err != nil {
		return withoutPrefix(err)
	}
	if md := m.Descriptor(); w.To != JSON && md.FullName() == timestampName {
		return w.to.Time(time.Unix(m.Get(md.Fields().Get(0)).Int(), m.Get(md.Fields().Get(1)).Int()).UTC())
	}
	text, _ := jsonwire.Unquote(quoted, new([]byte))
	return w.put(pack.Item{Class: pack.ClassString, Text: text})
}

func (w *protoWalker) any(m protoreflect.Message) error {
	fields := m.Descriptor().Fields()
	url, data := m.Get(fields.Get(0)).String(), m.Get(fields.Get(1)).Bytes()
	if url == "" && len(data) == 0 {
		return w.object(m, "")
	}
	t, err := w.Schema.types.FindMessageByURL(url)
	if err != nil {
		return fmt.Errorf("the type %.200q of an Any is not in the descriptor set", url)
	}
	if w.anyDepth++; w.anyDepth > maxAnyDepth {
		return fmt.Errorf("more than %d Any messages lie within each other", maxAnyDepth)
	}
	defer func() { w.anyDepth-- }()
	held, err := w.decode(data, t)
	if err == nil {
		err = checkKnown(held)
	}
	if err != nil {
		return withoutOffset(err)
	} else if formOf(t.Descriptor()) == asObject {
		return w.object(held, url)
	}
	return w.container(pack.ClassMap, 2, func(i int) error {
		if i == 0 {
			return w.member(anyTypeKey, func() error { return w.putString(url) })
		}
		return w.member(anyValueKey, func() error { return w.message(held) })
	})
}

func (w *protoWalker) field(fd protoreflect.FieldDescriptor, v protoreflect.Value) error {
	switch {
	case fd.IsList():
		list := v.List()
		return w.container(pack.ClassArray, list.Len(), func(i int) error {
			if err := w.single(fd, list.Get(i)); err != nil {
				return within(err, strconv.Itoa(i))
			}
			return nil
		})
	case fd.IsMap():
		entries := v.Map()
		keys := make([]protoreflect.MapKey, 0, entries.Len())
		for key := range entries.Range {
			keys = append(keys, key)
		}
		slices.SortFunc(keys, compareKeys)
		return w.container(pack.ClassMap, len(keys), func(i int) error {
			return w.member(keys[i].String(), func() error { return w.single(fd.MapValue(), entries.Get(keys[i])) })
		})
	}
	return w.single(fd, v)
}

func compareKeys(a, b protoreflect.MapKey) int {
	switch a.Interface().(type) {
	case int32, int64:
		return cmp.Compare(a.Int(), b.Int())
	case uint32, uint64:
		return cmp.Compare(a.Uint(), b.Uint())
	}
	return cmp.Compare(a.String(), b.String())
}

func (w *protoWalker) single(fd protoreflect.FieldDescriptor, v protoreflect.Value) error {
	inJSON := w.To == JSON
	switch kind := fd.Kind(); kind {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return w.message(v.Message())
	case protoreflect.StringKind:
		return w.putString(v.String())
	case protoreflect.BytesKind:
		if inJSON {
			return w.putString(base64.StdEncoding.EncodeToString(v.Bytes()))
		}
		return w.put(pack.Item{Class: pack.ClassBinary, Text: v.Bytes()})
	case protoreflect.BoolKind:
		return w.put(pack.Item{Class: pack.ClassBool, Bits: protowire.EncodeBool(v.Bool())})
	case protoreflect.EnumKind:
		if fd.Enum().FullName() == "google.protobuf.NullValue" && v.Enum() == 0 {
			return w.put(pack.Item{Class: pack.ClassNull})
		} else if known := fd.Enum().Values().ByNumber(v.Enum()); known != nil {
			return w.putString(string(known.Name()))
		}
		return w.put(pack.Item{Class: pack.ClassInt, Width: 4, Bits: uint64(v.Enum())})
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		// In a Value the name would be read as a string.
		if name := nonFiniteName(v.Float()); name != "" && inJSON && fd.ContainingMessage().FullName() != valueName {
			return w.putString(name)
		} else if kind == protoreflect.FloatKind {
			return w.put(pack.Item{Class: pack.ClassFloat, Width: 4, Bits: uint64(math.Float32bits(float32(v.Float())))})
		}
		return w.put(pack.Item{Class: pack.ClassFloat, Width: 8, Bits: math.Float64bits(v.Float())})
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return w.put(pack.Item{Class: pack.ClassInt, Width: 4, Bits: uint64(v.Int())})
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return w.put(pack.Item{Class: pack.ClassUint, Width: 4, Bits: v.Uint()})
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		if inJSON {
			return w.putString(strconv.FormatUint(v.Uint(), 10))
		}
		return w.put(pack.Item{Class: pack.ClassUint, Width: 8, Bits: v.Uint()})
	}
	if inJSON {
		return w.putString(strconv.FormatInt(v.Int(), 10))
	}
	return w.put(pack.Item{Class: pack.ClassInt, Width: 8, Bits: uint64(v.Int())})
}
