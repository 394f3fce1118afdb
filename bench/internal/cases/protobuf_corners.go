package cases

import (
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/mach/mach/bench/internal/cases/pb"
	"github.com/mach/mach/internal/prototest"
)

// ProtobufCorners returns the cases of [Protobuf], and messages away from the common case.
func ProtobufCorners(dir Testdata) (list []Case) {
	add := func(name string, build func(r source) (proto.Message, error)) {
		list = append(list, Case{Name: name, Load: func() (Specimen, error) {
			m, err := build(newSource())
			if err != nil {
				return Specimen{}, err
			}
			return OfMessage(m)
		}})
	}
	for _, c := range Protobuf(dir) {
		list = append(list, Case{Name: c.Name, Load: func() (Specimen, error) {
			e, err := c.Load()
			if err != nil {
				return Specimen{}, err
			}
			return e.Specimen(pb.Plain)
		}})
	}
	text := func(r source, size int) string { return strings.Repeat(r.hex(100), size/100) }
	add("string-1KB", func(r source) (proto.Message, error) { return wrapperspb.String(text(r, 1e3)), nil })
	add("string-100KB", func(r source) (proto.Message, error) { return wrapperspb.String(text(r, 1e5)), nil })
	add("bytes-100KB", func(r source) (proto.Message, error) { return wrapperspb.Bytes([]byte(text(r, 1e5))), nil })
	add("extensions", func(r source) (proto.Message, error) { return extended(r, 3), nil })
	add("struct", func(r source) (proto.Message, error) {
		return structpb.NewStruct(map[string]any{r.key(): 1, r.key(): r.word(), r.key(): []any{1, 2, map[string]any{r.key(): true}}})
	})
	add("dynamic", func(r source) (proto.Message, error) {
		m := dynamicpb.NewMessage(new(prototest.User).ProtoReflect().Descriptor())
		return m, proto.Unmarshal(wireUser(r), m)
	})
	return list
}

// extended returns levels of messages that have nothing but extensions.
func extended(r source, levels int) *prototest.Two {
	m := new(prototest.Two)
	proto.SetExtension(m, prototest.E_ExtraNumber, r.Int32N(1000))
	proto.SetExtension(m, prototest.E_ExtraTexts, list(r, 4, source.word))
	if levels > 1 {
		proto.SetExtension(m, prototest.E_ExtraTwo, extended(r, levels-1))
	}
	return m
}
