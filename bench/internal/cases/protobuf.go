package cases

import (
	"fmt"
	"math"
	"os"
	"path/filepath"

	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	resource "go.opentelemetry.io/proto/slim/otlp/resource/v1"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
)

// Encoded is a Protobuf message on the wire.
type Encoded struct {
	Type string // its full name, without the prefixes of package pb
	Data []byte
}

// Protobuf returns the Protobuf cases.
func Protobuf(dir Testdata) []Named[Encoded] {
	return []Named[Encoded]{
		ProtobufUser(),
		wireOrder("order-1KB", 1e3),
		wireOrder("order-100KB", 1e5),
		wireOrder("order-10MB", 1e7),
		marshalled("otlp-traces", func() proto.Message { return newTraces(newSource()) }),
		dataset(dir, "google_message1_proto2"),
		dataset(dir, "google_message1_proto3"),
		dataset(dir, "google_message2"),
		marshalled("descriptor", func() proto.Message {
			return protodesc.ToFileDescriptorProto(descriptorpb.File_google_protobuf_descriptor_proto)
		}),
	}
}

// ProtobufUser returns the smallest case alone.
func ProtobufUser() Named[Encoded] {
	return Named[Encoded]{"user", func() (Encoded, error) { return Encoded{"shop.User", wireUser(newSource())}, nil }}
}

// wire builds a message of the shop, for either variant of its Go types.
type wire []byte

func (w wire) number(field protowire.Number, v int64) wire {
	return protowire.AppendVarint(protowire.AppendTag(w, field, protowire.VarintType), uint64(v))
}

func (w wire) double(field protowire.Number, v float64) wire {
	return protowire.AppendFixed64(protowire.AppendTag(w, field, protowire.Fixed64Type), math.Float64bits(v))
}

func (w wire) message(field protowire.Number, v wire) wire {
	return protowire.AppendBytes(protowire.AppendTag(w, field, protowire.BytesType), v)
}

func (w wire) text(field protowire.Number, v string) wire { return w.message(field, wire(v)) }

func wireUser(r source) wire {
	return wire{}.number(1, r.Int64N(1e7)).text(2, r.name()).text(3, r.email()).number(4, 18+r.Int64N(60))
}

func wireOrder(name string, size int) Named[Encoded] {
	return Named[Encoded]{name, func() (Encoded, error) {
		r := newSource()
		var end wire
		for range 4 {
			end = end.message(5, wire{}.text(1, r.key()).text(2, r.words(2)))
		}
		end = end.message(6, wire{}.number(1, r.time().Unix()).number(2, r.Int64N(1e9)))
		order := wire{}.text(1, r.hex(24)).message(2, wireUser(r)).number(3, 2)
		for len(order)+len(end) < size {
			item := wire{}.number(1, 1+r.Int64N(1e6)).text(2, r.words(1+r.IntN(5))).number(3, 1+r.Int64N(9)).
				double(4, 1+r.decimal(500, 2)).number(5, 1+r.Int64N(3))
			for range r.IntN(4) {
				item = item.text(6, r.word())
			}
			order = order.message(4, item)
		}
		return Encoded{"shop.Order", append(order, end...)}, nil
	}}
}

func marshalled(name string, build func() proto.Message) Named[Encoded] {
	return Named[Encoded]{name, func() (Encoded, error) {
		m := build()
		data, err := proto.Marshal(m)
		return Encoded{string(proto.MessageName(m)), data}, err
	}}
}

// dataset returns the first payload of a BenchmarkDataset, which has the name of its
// type in field 2 and its payloads in field 3.
func dataset(dir Testdata, name string) Named[Encoded] {
	return Named[Encoded]{name, func() (e Encoded, err error) {
		data, err := os.ReadFile(filepath.Join(string(dir), "protobuf", "dataset."+name+".pb"))
		for err == nil && e.Data == nil {
			field, _, tagSize := protowire.ConsumeTag(data)
			value, n := protowire.ConsumeBytes(data[max(tagSize, 0):])
			if tagSize < 0 || n < 0 {
				return e, fmt.Errorf("the dataset %s has no payload", name)
			}
			data = data[tagSize+n:]
			switch field {
			case 2:
				e.Type = string(value)
			case 3:
				e.Data = value
			}
		}
		return e, err
	}}
}

// newTraces returns an export of 200 spans. On the wire it is an ExportTraceServiceRequest.
func newTraces(r source) *trace.TracesData {
	return &trace.TracesData{ResourceSpans: list(r, 2, func(r source) *trace.ResourceSpans {
		return &trace.ResourceSpans{
			Resource:   &resource.Resource{Attributes: list(r, 6, newAttribute)},
			ScopeSpans: []*trace.ScopeSpans{{Scope: &common.InstrumentationScope{Name: r.key(), Version: "1.4.0"}, Spans: list(r, 100, newSpan)}},
		}
	})}
}

func newSpan(r source) *trace.Span {
	start := uint64(r.time().UnixNano())
	return &trace.Span{
		TraceId: []byte(r.hex(16)), SpanId: []byte(r.hex(8)), ParentSpanId: []byte(r.hex(8)),
		Name: r.words(2), Kind: trace.Span_SpanKind(1 + r.IntN(5)),
		StartTimeUnixNano: start, EndTimeUnixNano: start + r.Uint64N(1e9),
		Attributes: list(r, 3+r.IntN(8), newAttribute),
		Events: list(r, r.IntN(3), func(r source) *trace.Span_Event {
			return &trace.Span_Event{TimeUnixNano: start, Name: r.word(), Attributes: list(r, r.IntN(3), newAttribute)}
		}),
		Status: &trace.Status{Code: trace.Status_StatusCode(r.IntN(3))},
	}
}

func newAttribute(r source) *common.KeyValue {
	value := new(common.AnyValue)
	switch r.IntN(8) {
	case 0:
		value.Value = &common.AnyValue_BoolValue{BoolValue: r.flip()}
	case 1:
		value.Value = &common.AnyValue_DoubleValue{DoubleValue: r.decimal(100, 3)}
	case 2, 3:
		value.Value = &common.AnyValue_IntValue{IntValue: r.Int64N(70000)}
	default:
		value.Value = &common.AnyValue_StringValue{StringValue: r.pick(r.word(), r.ip(), r.url())}
	}
	return &common.KeyValue{Key: r.word() + "." + r.word(), Value: value}
}
