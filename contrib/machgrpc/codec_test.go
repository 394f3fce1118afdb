package machgrpc_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	official "google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
	"github.com/mach/mach/contrib/machgrpc"
	"github.com/mach/mach/proto"
)

var (
	stock = encoding.GetCodecV2("proto")
	ours  = machgrpc.NewCodec(proto.Config{})
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// messages are on both sides of every size at which the codec or gRPC's pool changes course.
func messages() []proto.Message {
	all := []proto.Message{new(orderpb.Order), orders.Sample(1), orders.Sample(1000)}
	for _, size := range []int{1 << 10, 32 << 10, 4 << 20} {
		for less := 1; less <= 6; less++ {
			all = append(all, wrapperspb.Bytes(bytes.Repeat([]byte{byte(less)}, size-less)))
		}
	}
	dynamic := dynamicpb.NewMessage(all[1].ProtoReflect().Descriptor())
	official.Merge(dynamic, all[1])
	return append(all, dynamic)
}

func TestMarshalGivesBuffersThatLaterCallsLeaveAlone(t *testing.T) {
	codec, all := machgrpc.NewCodec(proto.Config{Deterministic: true}), append(messages(), (*orderpb.Order)(nil))
	var held []mem.BufferSlice
	for _, m := range all {
		held = append(held, must(codec.Marshal(m)))
	}
	for i, m := range all {
		if !bytes.Equal(held[i].Materialize(), must(official.MarshalOptions{Deterministic: true}.Marshal(m))) {
			t.Errorf("message %d differs", i)
		}
		held[i].Free()
	}
}

func TestUnmarshalKeepsNothingOfItsBuffers(t *testing.T) {
	all := messages()
	for _, config := range []proto.Config{{}, {ShareInput: true}} {
		for _, pieceSize := range []int{97, 16 << 10, 8 << 20} {
			var decoded []proto.Message
			for _, m := range all {
				wire, got := must(official.Marshal(m)), m.ProtoReflect().New().Interface()
				var data mem.BufferSlice
				for part := range slices.Chunk(wire, pieceSize) {
					data = append(data, mem.SliceBuffer(part))
				}
				if err := machgrpc.NewCodec(config).Unmarshal(data, got); err != nil {
					t.Fatal(err)
				}
				clear(wire)
				decoded = append(decoded, got)
			}
			for i, got := range decoded {
				if !official.Equal(got, all[i]) {
					t.Errorf("%+v: message %d in pieces of %d differs", config, i, pieceSize)
				}
			}
		}
	}
}

func TestEmptyInputResetsTheMessage(t *testing.T) {
	order := orders.Sample(1)
	if err := ours.Unmarshal(nil, order); err != nil || official.Size(order) > 0 {
		t.Errorf("%v, %v", order, err)
	}
}

// legacy is a message as protoc-gen-go wrote them before version 1.4.
type legacy struct {
	Text string `protobuf:"bytes,1,opt,name=text,proto3"`
}

func (m *legacy) Reset()         { *m = legacy{} }
func (m *legacy) String() string { return m.Text }
func (*legacy) ProtoMessage()    {}

func TestLegacyMessages(t *testing.T) {
	data, got := must(ours.Marshal(&legacy{"hi"})), new(legacy)
	if err := ours.Unmarshal(data, got); err != nil || got.Text != "hi" || string(data.Materialize()) != "\x0a\x02hi" {
		t.Errorf("%q read as %v, %v", data.Materialize(), got, err)
	}
}

func TestOtherValuesGetTheStockErrors(t *testing.T) {
	for _, v := range []any{nil, 7, new(string)} {
		_, got := ours.Marshal(v)
		_, want := stock.Marshal(v)
		if got == nil || got.Error() != want.Error() {
			t.Errorf("Marshal(%T): %v; want %v", v, got, want)
		}
		if got, want := ours.Unmarshal(nil, v), stock.Unmarshal(nil, v); got == nil || got.Error() != want.Error() {
			t.Errorf("Unmarshal(%T): %v; want %v", v, got, want)
		}
	}
}

// frames is a proxy's codec, of gRPC's first interface. It keeps its input, and panics on a message.
type frames struct{}

func (frames) Name() string                  { return "proto" }
func (frames) Marshal(v any) ([]byte, error) { return *v.(*[]byte), nil }

func (frames) Unmarshal(data []byte, v any) error {
	*v.(*[]byte) = data
	return nil
}

// framesV2 is the same, of the second interface.
type framesV2 struct{ frames }

func (framesV2) Marshal(v any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(*v.(*[]byte))}, nil
}

func (f framesV2) Unmarshal(data mem.BufferSlice, v any) error {
	return f.frames.Unmarshal(data.Materialize(), v)
}

func TestRegisterKeepsThePreviousCodec(t *testing.T) {
	defer encoding.RegisterCodecV2(stock)
	for name, registerFrames := range map[string]func(){
		"first":  func() { encoding.RegisterCodec(frames{}) },
		"second": func() { encoding.RegisterCodecV2(framesV2{}) },
	} {
		registerFrames()
		machgrpc.Register(proto.Config{})
		machgrpc.Register(proto.Config{})
		codec := encoding.GetCodecV2("proto")

		sent, received := []byte("\x0a\x02hi"), []byte(nil)
		data, message := must(codec.Marshal(&sent)), new(wrapperspb.StringValue)
		if err := codec.Unmarshal(data, message); err != nil || message.Value != "hi" {
			t.Errorf("%s interface: message %v, %v", name, message, err)
		}
		err := codec.Unmarshal(data, &received)
		clear(sent)
		if err != nil || !strings.HasSuffix(string(received), "hi") {
			t.Errorf("%s interface: frame %q, %v", name, received, err)
		}
	}
}
