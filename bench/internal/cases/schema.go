package cases

import (
	"fmt"
	"io/fs"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/mach/mach/bench/internal/cases/pb"
)

// Samples returns the built-in cases that have a schema, so that every format takes part.
func Samples() []Case {
	return []Case{
		withSchema(seeded("profile", newProfile), "samples.Profile"),
		withSchema(seeded("logs", newEvents), "samples.Events"),
		withSchema(seeded("config", newConfiguration), "samples.Configuration"),
		withSchema(seeded("floats", newResult), "samples.Result"),
	}
}

// withSchema fills a message from the JSON of c. An array goes into the field items.
func withSchema(c Case, typeName string) Case {
	return Vary(c, c.Name, func(s *Specimen) error {
		m, err := newMessage(pb.Plain, typeName)
		if err != nil {
			return err
		}
		text := s.JSON
		if text[0] == '[' {
			text = slices.Concat([]byte(`{"items":`), text, []byte("}"))
		}
		if err := protojson.Unmarshal(text, m); err != nil {
			return err
		}
		twin, err := OfMessage(m)
		s.Schema = twin.Schema
		return err
	})
}

func newMessage(variant, typeName string) (proto.Message, error) {
	t, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(variant + "." + typeName))
	if err != nil {
		return nil, fmt.Errorf("the code for %s (run go generate ./internal/cases/pb): %w", typeName, fs.ErrNotExist)
	}
	return t.New().Interface(), nil
}

// OfMessage returns the specimen that is m for every format. It has no JSON text.
func OfMessage(m proto.Message) (Specimen, error) {
	wire, err := proto.Marshal(m)
	// Unmarshal resets a message itself.
	target := func() (any, func()) { return m.ProtoReflect().New().Interface(), func() {} }
	return Specimen{Value: m, Target: target, Schema: &Specimen{Value: m, Target: target, Wire: wire}}, err
}

// Specimen returns e in the Go types of a variant of package pb.
func (e Encoded) Specimen(variant string) (Specimen, error) {
	m, err := newMessage(variant, e.Type)
	if err == nil {
		err = proto.Unmarshal(e.Data, m)
	}
	if err != nil {
		return Specimen{}, err
	}
	s, err := OfMessage(m)
	s.Schema.Wire = e.Data
	return s, err
}
