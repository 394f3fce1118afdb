package suites

import (
	"bytes"
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
	machproto "github.com/mach/mach/proto"
)

// protobufCalls are the functions of a library that [entrants.Library] has no place for.
// Those that it lacks are nil.
type protobufCalls struct {
	entrants.Library
	size           func(proto.Message) int
	merge, discard func([]byte, proto.Message) error
	json           func(proto.Message) ([]byte, error)
}

// vtMerger has methods of vtprotobuf, whose UnmarshalVT does not reset.
type vtMerger interface {
	SizeVT() int
	UnmarshalVT([]byte) error
}

func callsOf(l entrants.Library) protobufCalls {
	switch l.Name {
	case entrants.Mach:
		return protobufCalls{
			l, machproto.Size,
			func(data []byte, m proto.Message) error { return machproto.Config{Merge: true}.Unmarshal(data, m) },
			func(data []byte, m proto.Message) error {
				return machproto.Config{DiscardUnknown: true}.Unmarshal(data, m)
			},
			func(m proto.Message) ([]byte, error) { return machproto.JSON{}.Marshal(m) },
		}
	case "official":
		return protobufCalls{
			l, proto.Size, proto.UnmarshalOptions{Merge: true}.Unmarshal, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal, protojson.Marshal,
		}
	}
	return protobufCalls{
		Library: l,
		size:    func(m proto.Message) int { return m.(vtMerger).SizeVT() },
		merge:   func(data []byte, m proto.Message) error { return m.(vtMerger).UnmarshalVT(data) },
	}
}

// A protobufJob returns one call for a message and its encoding, and the check of what
// that call did. The call is nil if the library sits out.
type protobufJob func(c protobufCalls, m proto.Message, wire []byte) (call, check func() error)

func protobufCornersSuite(dir cases.Testdata) harness.Suite {
	all := cases.ProtobufCorners(dir)
	group := func(name string, job jobs.Job[cases.Specimen], names ...string) []harness.Case {
		return jobs.Grouped(name, jobs.Each(cases.Pick(all, names...), job, entrants.Of(entrants.Proto)))
	}
	odd := []string{"string-1KB", "string-100KB", "bytes-100KB", "extensions", "dynamic"}
	s := suite("proto-corners", "Protobuf jobs and messages away from the common case",
		group(jobs.Decode, jobs.Decoding, odd...),
		group(jobs.Encode, jobs.Encoding, odd...),
		group("append", entering(appendingMessage), "bytes-100KB"),
		group("size", entering(sizing), "user", "google_message1_proto3", "order-1KB", "order-100KB", "extensions", "dynamic"),
		group("merge", entering(mergingTwice), "user", "order-1KB", "otlp-traces"),
		group("discard", entering(discarding), "user", "order-1KB"),
		group("refuse", entering(refusing), "user", "order-1KB", "otlp-traces"),
		group("json", entering(writingJSON), "order-1KB", "struct"))
	s.Baseline = "official"
	return s
}

func entering(job protobufJob) jobs.Job[cases.Specimen] {
	return func(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
		return jobs.Enter(libraries, func(l entrants.Library) *harness.Entrant {
			if l.Adapted(s.Value) == nil {
				return nil
			}
			call, check := job(callsOf(l), s.Value.(proto.Message), s.Schema.Wire)
			if call == nil {
				return nil
			}
			return l.Entrant(jobs.Repeating(call), func() error {
				if err := call(); err != nil {
					return err
				}
				return check()
			})
		}), nil
	}
}

func blankOf(m proto.Message) proto.Message { return m.ProtoReflect().New().Interface() }

// expect returns a loss that names the result, unless that is right.
func expect(right bool, result string) error {
	if !right {
		return harness.Lossf("%s is wrong", result)
	}
	return nil
}

func appendingMessage(c protobufCalls, m proto.Message, wire []byte) (call, check func() error) {
	out := make([]byte, 0, len(wire))
	return func() (err error) { out, err = c.Append(out[:0], m); return err },
		func() error { return expect(bytes.Equal(out, wire), "the output") }
}

func sizing(c protobufCalls, m proto.Message, _ []byte) (call, check func() error) {
	size := 0
	return func() error { size = c.size(m); return nil },
		func() error { return expect(size == proto.Size(m), "the size") }
}

// mergingTwice decodes a message, and merges it into the result.
func mergingTwice(c protobufCalls, m proto.Message, wire []byte) (call, check func() error) {
	got, want := blankOf(m), proto.Clone(m)
	proto.Merge(want, m)
	return func() error { return errors.Join(c.Unmarshal(wire, got), c.merge(wire, got)) },
		func() error { return expect(proto.Equal(got, want), "the message") }
}

// discarding decodes a message of which every field is unknown.
func discarding(c protobufCalls, _ proto.Message, wire []byte) (call, check func() error) {
	if c.discard == nil {
		return nil, nil
	}
	got := new(emptypb.Empty)
	return func() error { return c.discard(wire, got) },
		func() error { return expect(proto.Size(got) == 0, "the message") }
}

// refusing decodes a message that lacks its last byte. Only mach says where the fault is.
func refusing(c protobufCalls, m proto.Message, wire []byte) (call, check func() error) {
	got := blankOf(m)
	var refusal error
	return func() error { refusal = c.Unmarshal(wire[:len(wire)-1], got); return nil },
		func() error { return expect(refusal != nil, "the verdict") }
}

func writingJSON(c protobufCalls, m proto.Message, _ []byte) (call, check func() error) {
	if c.json == nil {
		return nil, nil
	}
	var text []byte
	return func() (err error) { text, err = c.json(m); return err },
		func() error {
			got := blankOf(m)
			if err := protojson.Unmarshal(text, got); err != nil {
				return fmt.Errorf("reading it back: %w", err)
			}
			return expect(proto.Equal(got, m), "the text")
		}
}
