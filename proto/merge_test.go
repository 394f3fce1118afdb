package proto_test

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	official "google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/proto"
)

var merging = proto.Config{Merge: true}

func TestMergeKeepsWhatIsThere(t *testing.T) {
	m := decode(t, merging, encode(t, &pb.Three{ListInt32: []int32{2}, OneUser: &pb.User{Age: 3}}), &pb.Three{ListInt32: []int32{1}, OneUser: &pb.User{Id: 4}})
	requireEqual(t, m, &pb.Three{ListInt32: []int32{1, 2}, OneUser: &pb.User{Id: 4, Age: 3}})
}

func TestMergeLeavesOutgrownArraysAlone(t *testing.T) {
	texts, numbers, user := []string{"a", "b"}, []int32{1, 2}, &pb.User{Id: 1}
	users := []*pb.User{user}
	more := encode(t, &pb.Three{ListString: []string{"c"}, ListInt32: []int32{3}, ListUser: []*pb.User{{}}})
	decode(t, merging, more, &pb.Three{ListString: texts, ListInt32: numbers, ListUser: users})
	if !slices.Equal(texts, []string{"a", "b"}) || !slices.Equal(numbers, []int32{1, 2}) || users[0] != user {
		t.Errorf("the arrays now hold %q, %v and %v", texts, numbers, users)
	}
}

func TestPackedMergeLeavesSpareCapacityAlone(t *testing.T) {
	data := slices.Repeat(encode(t, &pb.Three{ListInt32: []int32{9}, ListDouble: []float64{9}}), 100)
	for kept := range 3 {
		numbers, floats := []int32{1, 2, 3}, []float64{1, 2, 3}
		m := decode(t, merging, data, &pb.Three{OneBool: true, ListInt32: numbers[:kept], ListDouble: floats[:kept]})
		if !slices.Equal(numbers, []int32{1, 2, 3}) || !slices.Equal(floats, []float64{1, 2, 3}) {
			t.Errorf("after %d elements, the arrays now hold %v and %v", kept, numbers, floats)
		}
		requireEqual(t, m, &pb.Three{
			OneBool:   true,
			ListInt32: slices.Concat(numbers[:kept], slices.Repeat([]int32{9}, 100)), ListDouble: slices.Concat(floats[:kept], slices.Repeat([]float64{9}, 100)),
		})
	}
}

func TestMergeIntoOneMessageAgainAndAgain(t *testing.T) {
	data := slices.Repeat(encode(t, &pb.Three{OneThree: &pb.Three{OneString: "new", ListBool: []bool{true}}}), 300)
	m := decode(t, merging, data, &pb.Three{OneThree: &pb.Three{OneString: "old", OneInt32: 1}})
	requireEqual(t, m, &pb.Three{OneThree: &pb.Three{OneString: "new", OneInt32: 1, ListBool: slices.Repeat([]bool{true}, 300)}})
}

func TestMergeIntoUsedCapacityAndOddOneofs(t *testing.T) {
	data := encode(t, &pb.Three{ListString: []string{"c", "d", "e"}, ListUser: []*pb.User{{Age: 3}}, Choice: &pb.Three_PickUser{PickUser: &pb.User{Age: 4}}})
	for i, destination := range []func() *pb.Three{
		func() *pb.Three {
			return &pb.Three{ListString: []string{"a", "b", "b"}[:1], ListUser: []*pb.User{{Id: 1}}[:0]}
		},
		func() *pb.Three { return &pb.Three{Choice: &pb.Three_PickUser{}} },
		func() *pb.Three { return &pb.Three{Choice: (*pb.Three_PickUser)(nil)} },
		func() *pb.Three { return &pb.Three{Choice: &pb.Three_PickUser{PickUser: &pb.User{Id: 2}}} },
	} {
		want := destination()
		if err := (official.UnmarshalOptions{Merge: true}).Unmarshal(data, want); err != nil {
			t.Fatal(i, err)
		}
		requireEqual(t, decode(t, merging, data, destination()), want)
	}
}

func TestDiscardingEveryKindOfField(t *testing.T) {
	const labels = 81 // a map of Three
	values := []string{"", "\x00", "\x03abc", "\x08abcdefg", "\x80\x00", "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02"}
	for _, number := range []uint64{0, 1, 20, labels, 150, 1<<29 - 1, 1 << 29, 1 << 60} {
		for wire := range uint64(8) {
			for _, value := range values {
				field := append(protowire.AppendVarint(nil, number<<3|wire), value...)
				entry := protowire.AppendBytes(protowire.AppendTag(nil, labels, protowire.BytesType), field)
				for _, like := range []proto.Message{new(emptypb.Empty), new(pb.User), new(pb.Three), new(pb.Two)} {
					for _, data := range [][]byte{field, slices.Concat(field, field, []byte{4 << 3, 1}), entry} {
						compareDecoding(t, proto.Config{DiscardUnknown: true}, data, like)
						compareDecoding(t, proto.Config{DiscardUnknown: true, MaxDepth: 1}, data, like)
					}
				}
			}
		}
	}
}
