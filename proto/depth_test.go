package proto_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	official "google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/mach/mach/internal/protoplan"
	pb "github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/proto"
)

const oneTwo, extraTwo = 18, 103

// nestedTwos encodes a Two of depth levels, the first plain of them joined by a field
// and the rest by an extension.
func nestedTwos(depth, plain int) []byte {
	var reversed []byte
	for level := depth; level > 1; level-- {
		number := protowire.Number(extraTwo)
		if level <= plain {
			number = oneTwo
		}
		head := protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.BytesType), uint64(len(reversed)))
		slices.Reverse(head)
		reversed = append(reversed, head...)
	}
	slices.Reverse(reversed)
	return reversed
}

func dynamicTwo() *dynamicpb.Message {
	return dynamicpb.NewMessage(new(pb.Two).ProtoReflect().Descriptor())
}

func TestDepthCountsThroughExtensions(t *testing.T) { // B3
	testkit.Engines(t, func(t *testing.T) {
		for _, c := range []struct{ limit, plain int }{{1, 1}, {5, 1}, {5, 3}, {5, 5}, {10_000, 1}, {10_000, 6000}} {
			for _, like := range []proto.Message{new(pb.Two), dynamicTwo()} {
				config := proto.Config{MaxDepth: c.limit, Merge: c.plain == 5}
				deepest := nestedTwos(c.limit, c.plain)
				if got := decode(t, config, deepest, blank(like)); proto.Size(got) != len(deepest) {
					t.Errorf("%+v, %T: the deepest input changed on the way", c, like)
				}
				for _, depth := range []int{c.limit + 1, 25_000} {
					err := config.Unmarshal(nestedTwos(depth, c.plain), blank(like))
					place, ok := errors.AsType[*proto.DecodeError](err)
					if !ok || !errors.Is(err, proto.ErrTooDeep) || !strings.HasSuffix(place.Field, ".extra_two") {
						t.Errorf("%+v, %T, %d levels: got %v", c, like, depth, err)
					}
				}
			}
		}
		if err := proto.Unmarshal(nestedTwos(1<<20, 1), new(pb.Two)); !errors.Is(err, proto.ErrTooDeep) {
			t.Errorf("megabytes: got %v", err)
		}
	})
}

func TestACycleIsAnError(t *testing.T) {
	field, list, entry, oneof := new(pb.Three), new(pb.Edition), new(pb.Three), new(pb.Opaque)
	field.OneThree, list.DelimitedList, entry.Children = field, []*pb.Edition{nil, list}, map[int32]*pb.Three{1: entry}
	oneof.SetPickOpaque(oneof)
	extension, beside := new(pb.Two), new(pb.Two)
	official.SetExtension(extension, pb.E_ExtraTwo, extension)
	official.SetExtension(beside, pb.E_ExtraNumber, int32(1))
	beside.OneTwo = beside
	dynamic := dynamicTwo()
	dynamic.Set(dynamic.Descriptor().Fields().ByNumber(oneTwo), protoreflect.ValueOfMessage(dynamic))

	testkit.Engines(t, func(t *testing.T) {
		for i, m := range []proto.Message{field, list, entry, &pb.Edition{Opaque: oneof}, extension, &pb.Two{OneTwo: beside}, dynamic} {
			got, err := proto.Append([]byte("kept"), m)
			if !errors.Is(err, proto.ErrTooDeep) || !strings.Contains(err.Error(), "mach.test.") || string(got) != "kept" {
				t.Errorf("message %d: got %.20q, %v", i, got, err)
			}
			if _, err := (proto.JSON{}).Marshal(m); !errors.Is(err, proto.ErrTooDeep) {
				t.Errorf("message %d as JSON: got %v", i, err)
			}
			if size := proto.Size(m); size != 0 {
				t.Errorf("message %d has size %d", i, size)
			}
		}
	})
}

func TestEncodingCountsDepthAcrossAHandOver(t *testing.T) {
	deepest := decode(t, proto.Config{}, nestedTwos(10_000, 9990), new(pb.Two))
	testkit.Engines(t, func(t *testing.T) {
		if !bytes.Equal(encode(t, deepest), nestedTwos(10_000, 9990)) {
			t.Error("10,000 levels changed on the way")
		}
		if _, err := proto.Marshal(&pb.Two{OneTwo: deepest}); !errors.Is(err, proto.ErrTooDeep) {
			t.Errorf("10,001 levels: got %v", err)
		}
	})
}

func TestWhichTypesNeedADepthWalk(t *testing.T) {
	for m, want := range map[proto.Message]struct{ extensible, recursive bool }{
		new(pb.User):                          {},
		new(pb.NewerUser):                     {},
		new(structpb.Struct):                  {recursive: true},
		new(pb.Two_Inner):                     {extensible: true, recursive: true},
		new(descriptorpb.EnumDescriptorProto): {extensible: true},
	} {
		if got := protoplan.NestingOf(m.ProtoReflect().Descriptor()); got.Extensible != want.extensible || got.Recursive != want.recursive {
			t.Errorf("%T: extensible %t, recursive %t", m, got.Extensible, got.Recursive)
		}
	}
}
