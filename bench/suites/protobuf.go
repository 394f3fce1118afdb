package suites

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/mach/mach/bench/cases"
	"github.com/mach/mach/bench/cases/pb"
	"github.com/mach/mach/bench/harness"
	machproto "github.com/mach/mach/proto"
)

// vtMessage has the methods that vtprotobuf generates.
type vtMessage interface {
	MarshalVT() ([]byte, error)
	UnmarshalVT([]byte) error
	Reset()
}

// protoLibrary binds its functions to one message, so that a call pays for no
// type assertion. They are nil if it cannot do the job.
type protoLibrary struct {
	name    string
	role    harness.Role
	variant string
	bind    func(proto.Message) (marshal func() ([]byte, error), unmarshal func([]byte) error)
}

func binding(marshal func(proto.Message) ([]byte, error), unmarshal func([]byte, proto.Message) error) func(proto.Message) (func() ([]byte, error), func([]byte) error) {
	return func(m proto.Message) (func() ([]byte, error), func([]byte) error) {
		return func() ([]byte, error) { return marshal(m) }, func(data []byte) error { return unmarshal(data, m) }
	}
}

var (
	machProto = protoLibrary{"mach", harness.Subject, pb.Plain, func(m proto.Message) (func() ([]byte, error), func([]byte) error) {
		return func() ([]byte, error) { return machproto.Marshal(m) }, func(data []byte) error { return machproto.Unmarshal(data, m) }
	}}
	officialProto = protoLibrary{"official", harness.Peer, pb.Plain, binding(proto.Marshal, proto.Unmarshal)}
	vtProto       = protoLibrary{"vtproto", harness.Peer, pb.Plain, func(m proto.Message) (func() ([]byte, error), func([]byte) error) {
		vt, ok := m.(vtMessage)
		if !ok {
			return nil, nil
		}
		return vt.MarshalVT, func(data []byte) error {
			vt.Reset() // UnmarshalVT merges
			return vt.UnmarshalVT(data)
		}
	}}
	// ResetVT is what a return to the pool does: it keeps the message's memory.
	vtPooled = protoLibrary{"vtproto-pooled", harness.Shown, pb.Pooled, func(m proto.Message) (func() ([]byte, error), func([]byte) error) {
		vt, ok := m.(interface {
			vtMessage
			ResetVT()
		})
		if !ok {
			return nil, nil
		}
		return nil, func(data []byte) error {
			vt.ResetVT()
			return vt.UnmarshalVT(data)
		}
	}}
	structAsJSON = protoLibrary{std.name, harness.Peer, pb.Plain, binding(
		func(m proto.Message) ([]byte, error) { return json.Marshal(m) },
		func(data []byte, m proto.Message) error { return json.Unmarshal(data, m) },
	)}
)

func protobufSuite(dir cases.Testdata) harness.Suite {
	everyone := []protoLibrary{machProto, officialProto, vtProto, vtPooled}
	s := suite("proto", "Protobuf against the official runtime and vtprotobuf",
		grouped("decode", each(cases.Protobuf(dir), protoJob(protoDecoding, everyone...), nil)),
		grouped("encode", each(cases.Protobuf(dir), protoJob(protoEncoding, everyone...), nil)),
		grouped("round-trip", each([]cases.Named[cases.Encoded]{cases.ProtobufUser()}, protoJob(protoRoundTrip, machProto, structAsJSON), nil)))
	s.Baseline = officialProto.name
	return s
}

// A protoStep returns one call of a library and the message that shows its outcome,
// or a nil call if the library sits out. want is the case's message.
type protoStep func(l protoLibrary, data []byte, want proto.Message) (call func() error, outcome func() (proto.Message, error))

func protoJob(step protoStep, libraries ...protoLibrary) job[cases.Encoded] {
	return func(c cases.Encoded, _ []library) (entrants []harness.Entrant, err error) {
		for _, l := range libraries {
			t, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(l.variant + "." + c.Type))
			if err != nil {
				return nil, fmt.Errorf("the code for %s (run go generate ./cases/pb): %w", c.Type, fs.ErrNotExist)
			}
			want := t.New().Interface()
			if err := proto.Unmarshal(c.Data, want); err != nil {
				return nil, err
			}
			if call, outcome := step(l, c.Data, want); call != nil {
				entrants = append(entrants, l.entrant(call, outcome, c.Data))
			}
		}
		return entrants, nil
	}
}

func (l protoLibrary) entrant(call func() error, outcome func() (proto.Message, error), data []byte) harness.Entrant {
	run := func(n int) error {
		for range n {
			if err := call(); err != nil {
				return err
			}
		}
		return nil
	}
	return harness.Entrant{Name: l.name, Role: l.role, Run: run, Check: func() error {
		// The second call meets whatever the first left in the library and the target.
		if err := run(2); err != nil {
			return err
		}
		got, err := outcome()
		want := blankLike(got)
		if err := errors.Join(err, proto.Unmarshal(data, want)); err != nil {
			return err
		}
		if !proto.Equal(got, want) {
			return errors.New("the message differs from the official runtime's")
		}
		return nil
	}}
}

func blankLike(m proto.Message) proto.Message { return m.ProtoReflect().New().Interface() }

func protoDecoding(l protoLibrary, data []byte, want proto.Message) (func() error, func() (proto.Message, error)) {
	target := blankLike(want)
	_, unmarshal := l.bind(target)
	if unmarshal == nil {
		return nil, nil
	}
	return func() error { return unmarshal(data) }, func() (proto.Message, error) { return target, nil }
}

func protoEncoding(l protoLibrary, _ []byte, want proto.Message) (func() error, func() (proto.Message, error)) {
	marshal, _ := l.bind(want)
	if marshal == nil {
		return nil, nil
	}
	call := func() error {
		_, err := marshal()
		return err
	}
	return call, func() (proto.Message, error) {
		got := blankLike(want)
		data, err := marshal()
		return got, errors.Join(err, proto.Unmarshal(data, got))
	}
}

func protoRoundTrip(l protoLibrary, _ []byte, want proto.Message) (func() error, func() (proto.Message, error)) {
	target := blankLike(want)
	marshal, _ := l.bind(want)
	_, unmarshal := l.bind(target)
	call := func() error {
		data, err := marshal()
		if err != nil {
			return err
		}
		return unmarshal(data)
	}
	return call, func() (proto.Message, error) { return target, nil }
}
