package proto_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"
	"weak"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	official "google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/proto"
)

func decode[M proto.Message](t *testing.T, c proto.Config, data []byte, m M) M {
	t.Helper()
	if err := c.Unmarshal(data, m); err != nil {
		t.Fatal(err)
	}
	return m
}

func encode(t *testing.T, m proto.Message) []byte {
	t.Helper()
	data, err := proto.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestErrorsNameThePlace(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for data, want := range map[string]string{
			"\x08\x01\x72\x01\xff":     "mach.test.Three.one_string at offset 2: string is not valid UTF-8",
			"\x8a\x01\x03\x12\x05a":    "mach.test.Three.one_user.name at offset 3: unexpected EOF",
			"\x8a\x05\x03\x0a\x01\xff": "mach.test.Three.labels.key at offset 3: string is not valid UTF-8",
			"\x82\x02\x02\x01\x80":     "mach.test.Three.list_int32 at offset 0: unexpected EOF",
			"\x08\x01\x00":             "mach.test.Three at offset 2: invalid field number",
			"\x0c":                     "mach.test.Three at offset 0: end of a group that is not open",
			"\xa3\x01\x08\x01":         "mach.test.Three.20 at offset 4: group is not closed",
			"\x28\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02": "mach.test.Three.one_int64 at offset 0: variable length integer overflow",
		} {
			if err := proto.Unmarshal([]byte(data), new(pb.Three)); !errors.Is(err, official.Error) || err.Error() != "proto: "+want {
				t.Errorf("%x: got %v, want %s", data, err, want)
			}
		}
		_, err := proto.Marshal(&pb.Three{Users: map[string]*pb.User{"a": {Email: "\xff"}}})
		if err == nil || !strings.Contains(err.Error(), "mach.test.User.email") {
			t.Errorf("invalid string: got %v", err)
		}
		_, err = proto.Marshal(&pb.Two{ListNeedy: []*pb.Needy{nil}})
		if err == nil || !strings.Contains(err.Error(), "mach.test.Needy.number") {
			t.Errorf("missing field: got %v", err)
		}
	})
}

func TestClaimedLengthsAllocateNothingLarge(t *testing.T) { // B1
	testkit.Engines(t, func(t *testing.T) {
		for _, number := range []protowire.Number{14, 15, 17, 32, 43, 44, 47, 81, 5000} {
			for _, size := range []uint64{4, 1 << 20, 1<<31 - 1, 1 << 47, 1 << 63, 1<<64 - 1, 1<<64 - 12} {
				data := append(protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.BytesType), size), 1, 2, 3)
				allocated, _ := testkit.Allocated(func() {
					if err := proto.Unmarshal(data, new(pb.Three)); !errors.Is(err, io.ErrUnexpectedEOF) {
						t.Fatalf("%x: got %v", data, err)
					}
				})
				if allocated > 128<<10 {
					t.Errorf("%x: allocated %d bytes", data, allocated)
				}
			}
		}
	})
}

func TestListsInTurnAllocateInProportion(t *testing.T) {
	testkit.NeedGenerated(t)
	turn := encode(t, &pb.Three{ListInt32: []int32{1}, ListString: []string{"a"}, ListUser: []*pb.User{{}}, LooseInt32: []int32{2}, Labels: map[string]string{"k": "v"}})
	data := bytes.Repeat(turn, 20_000)
	compareDecoding(t, proto.Config{}, data, new(pb.Three))
	if allocated, _ := testkit.Allocated(func() { decode(t, proto.Config{}, data, new(pb.Three)) }); allocated > 20*uint64(len(data)) {
		t.Errorf("allocated %d bytes for %d", allocated, len(data))
	}
}

func chain(depth int) *pb.Three {
	m := new(pb.Three)
	for range depth - 1 {
		m = &pb.Three{OneThree: m}
	}
	return m
}

func TestDepthIsLimited(t *testing.T) { // B3
	deepest, tooDeep := canonical(t, chain(10_000)), canonical(t, chain(10_001))
	testkit.Engines(t, func(t *testing.T) {
		if got := encode(t, decode(t, proto.Config{}, deepest, new(pb.Three))); !bytes.Equal(got, deepest) {
			t.Error("10,000 levels changed on the way")
		}
		for name, err := range map[string]error{
			"messages":       proto.Unmarshal(tooDeep, new(pb.Three)),
			"groups":         proto.Unmarshal(bytes.Repeat([]byte{5<<3 | 3}, 1<<20), new(pb.Edition)),
			"unknown groups": proto.Unmarshal(bytes.Repeat([]byte{9<<3 | 3}, 1<<20), new(pb.User)),
			"map as varint":  proto.Config{MaxDepth: 1}.Unmarshal([]byte{6 << 3, 0}, new(pb.NewerUser)),
			"configured":     proto.Config{MaxDepth: 3}.Unmarshal(canonical(t, chain(4)), new(pb.Three)),
		} {
			if !errors.Is(err, proto.ErrTooDeep) || len(err.Error()) > 400 {
				t.Errorf("%s: got %.500v", name, err)
			}
		}
	})
}

func TestUnknownGroupsHaveTheirOwnDepthLimit(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		const unknown, deepest = 999, protowire.DefaultRecursionLimit + 1
		inner := new(pb.Three).ProtoReflect().Descriptor().Fields().ByName("one_three").Number()
		for levels, want := range map[int]error{deepest: io.ErrUnexpectedEOF, deepest + 1: proto.ErrTooDeep} {
			groups := append(bytes.Repeat(protowire.AppendTag(nil, unknown, protowire.StartGroupType), levels),
				bytes.Repeat(protowire.AppendTag(nil, unknown, protowire.EndGroupType), levels)...)
			data := protowire.AppendBytes(protowire.AppendTag(nil, inner, protowire.BytesType), groups)
			compareDecoding(t, proto.Config{}, data, new(pb.Three))
			if err := proto.Unmarshal(append(data, 0x80), new(pb.Three)); !errors.Is(err, want) {
				t.Errorf("%d levels before a cut tag: got %v, want %v", levels, err, want)
			}
		}
	})
}

func TestUTF8IsCheckedAtEveryPosition(t *testing.T) { // B5
	fence := testkit.NewFence(t, 256)
	for size := range 70 {
		for at := range size + 1 {
			for _, odd := range []string{"", "\xff", "😀", "\xf0\x9f\x98"} {
				text := slices.Insert(bytes.Repeat([]byte("a"), size), at, []byte(odd)...)
				data := append(protowire.AppendBytes([]byte{0x12}, text), 0x80, 0x01, 0x00)
				compareDecoding(t, proto.Config{ShareInput: at%2 == 0}, data, new(pb.User))
				switch at {
				case 0:
					text = fence.AtStart(text)
				case size:
					text = fence.AtEnd(text)
				}
				compareEncoding(t, &pb.User{Name: unsafe.String(unsafe.SliceData(text), len(text))}, false) // text outlives the call unchanged
			}
		}
	}
}

func TestUnmarshalResetsAndLetsGo(t *testing.T) { // B6
	testkit.Engines(t, func(t *testing.T) {
		large := &pb.Three{ListUser: []*pb.User{{Id: 1, Name: "a"}, {Id: 2}}, Labels: map[string]string{"k": "v"}}
		small := &pb.Three{ListUser: []*pb.User{{Age: 3}}}
		m := decode(t, proto.Config{}, append(encode(t, large), 0xa0, 0x01, 0x01), new(pb.Three))
		earlier := weak.Make(m.ListUser[1])
		decode(t, proto.Config{}, encode(t, small), m)
		testkit.LiveHeap()
		if earlier.Value() != nil {
			t.Error("the earlier message is still reachable")
		}
		requireEqual(t, m, small)
	})
}

func TestVarintsOfEverySize(t *testing.T) { // B7
	for shift := range 65 {
		for _, v := range []uint64{1<<shift - 1, 1 << shift} {
			m := &pb.Three{
				OneUint64: v, OneInt32: int32(v), OneSint64: int64(v), Choice: &pb.Three_PickUint64{PickUint64: v},
				ListUint64: []uint64{v, 1, v}, ListSint32: []int32{int32(v)}, ListString: []string{"", "a", strings.Repeat("b", shift)},
			}
			compareEncoding(t, m, false)
			requireEqual(t, compareDecoding(t, proto.Config{}, encode(t, m), m), m)
		}
	}
}

func TestLargeValues(t *testing.T) {
	m := &pb.Three{OneString: strings.Repeat("語", 300_000), OneBytes: make([]byte, 1<<20), ListDouble: make([]float64, 50_000)}
	for i := range 50_000 {
		m.ListSint64, m.ListBool = append(m.ListSint64, int64(-i*i)), append(m.ListBool, i%3 == 0)
		m.ListUser = append(m.ListUser, &pb.User{Id: int64(i)})
	}
	compareEncoding(t, m, false)
	for _, share := range []bool{false, true} {
		requireEqual(t, compareDecoding(t, proto.Config{ShareInput: share}, encode(t, m), m), m)
	}
}

func TestLongTextsAmongShortOnes(t *testing.T) {
	s := pb.NewSource(4)
	var m *pb.Three
	for range 40 {
		text := func() string { return strings.Repeat(string(rune('a'+s.IntN(26))), s.IntN(1<<s.IntN(17))) }
		m = &pb.Three{OneString: text(), OneThree: m, Labels: map[string]string{text(): text()}, ListUser: []*pb.User{{Name: text()}}}
		m.ListInt32 = make([]int32, s.IntN(3000))
		compareEncoding(t, m, false)
	}
	// The texts of this message lie in the buffer that it is appended to.
	data := canonical(t, m)
	buffer := append(make([]byte, 0, 2*len(data)), data...)
	shared := decode(t, proto.Config{ShareInput: true}, buffer, new(pb.Three))
	shared.OneBytes, m.OneBytes = make([]byte, 5000), make([]byte, 5000)
	if got, err := (proto.Config{Deterministic: true}).Append(buffer[:0], shared); err != nil || !bytes.Equal(got, canonical(t, m)) {
		t.Errorf("the message changed (error %v)", err)
	}
}

func TestNilsEncodeAsTheOfficialRuntimeDoes(t *testing.T) {
	for _, m := range []proto.Message{
		&pb.Three{ListUser: []*pb.User{nil}, Children: map[int32]*pb.Three{0: nil}, Blobs: map[bool][]byte{true: nil}, Labels: map[string]string{}},
		&pb.Three{Choice: &pb.Three_PickUser{}, MaybeBytes: []byte{}, OneBytes: []byte{}},
		&pb.Three{Choice: &pb.Three_PickBytes{}},
		&pb.Three{Choice: (*pb.Three_PickBool)(nil)},
		&pb.Edition{Lazies: map[int64]*pb.Lazy{1: nil}, DelimitedList: []*pb.Edition{nil}},
		new(pb.User), (*pb.User)(nil), nil,
	} {
		got, err := proto.Marshal(m)
		want, _ := official.Marshal(m)
		if err != nil || !bytes.Equal(got, want) || (got == nil) != (want == nil) {
			t.Errorf("%v: got %#v, %v; want %#v", m, got, err, want)
		}
	}
}

func TestOddLists(t *testing.T) {
	field := func(number protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
	}
	const listInt32, listFixed32, listDouble, looseInt32 = 32, 39, 43, 51
	text := field(14, []byte("opens a chunk for the lists"))
	loose := append(protowire.AppendTag(nil, looseInt32, protowire.VarintType), 1)
	for _, list := range [][]byte{
		field(listInt32, nil), field(listDouble, nil), field(listFixed32, make([]byte, 5)), field(listDouble, make([]byte, 12)),
		slices.Concat(loose, loose[:len(loose)-1], bytes.Repeat([]byte{0x80}, 100<<10)),
	} {
		compareDecoding(t, proto.Config{}, slices.Concat(text, list, text, text, text), &pb.Three{})
	}
}

// A struct that embeds a oneof's wrapper has its method, and so can stand in its place.
func TestAForeignOneofWrapper(t *testing.T) {
	type foreign struct{ *pb.Three_PickBool }
	m := &pb.Three{OneInt32: 1, Choice: &foreign{&pb.Three_PickBool{PickBool: true}}}
	outcome := func(marshal func(proto.Message) ([]byte, error)) (result string) {
		defer func() { result += fmt.Sprint(" panic: ", recover()) }()
		return fmt.Sprint(marshal(m))
	}
	if got, want := outcome(proto.Marshal), outcome(official.Marshal); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCodecsRefuseWhatIsNoMessage(t *testing.T) {
	for _, c := range []interface {
		Marshal(any) ([]byte, error)
		Append([]byte, any) ([]byte, error)
		Unmarshal([]byte, any) error
	}{proto.Config{}, proto.JSON{}} {
		for _, v := range []any{nil, new(int), "text"} {
			_, marshalErr := c.Marshal(v)
			kept, appendErr := c.Append([]byte("kept"), v)
			if marshalErr == nil || appendErr == nil || string(kept) != "kept" || c.Unmarshal(nil, v) == nil {
				t.Errorf("%T accepted %#v", c, v)
			}
		}
		if c.Unmarshal(nil, (*pb.User)(nil)) == nil {
			t.Errorf("%T decoded into a nil message", c)
		}
	}
}

func TestMaxSize(t *testing.T) {
	decode(t, proto.Config{MaxSize: 2}, []byte{8, 1}, new(pb.User))
	for _, err := range []error{proto.Config{MaxSize: 1}.Unmarshal([]byte{8, 1}, new(pb.User)), proto.JSON{MaxSize: 1}.Unmarshal([]byte("{}"), new(pb.User))} {
		if !errors.Is(err, proto.ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}

// embedding is a message whose struct is not protoc-gen-go's.
type embedding struct{ *pb.User }

func TestOtherMessagesGoToTheOfficialRuntime(t *testing.T) {
	want := &pb.User{Id: 7, Name: "Ada"}
	for _, m := range []proto.Message{dynamicpb.NewMessage(want.ProtoReflect().Descriptor()), embedding{new(pb.User)}, &embedding{new(pb.User)}} {
		requireEqual(t, decode(t, proto.Config{}, encode(t, decode(t, proto.Config{}, encode(t, want), m)), new(pb.User)), want)
	}
}

func TestSchemaVersionsLoseNothing(t *testing.T) {
	newer := &pb.NewerUser{Id: 1, Name: "a", Age: 40, Friends: []*pb.User{{Id: 2}, {Email: "b"}}, Scores: map[string]float64{"x": 1.5}, Flags: 9}
	older := &pb.User{Id: 1, Name: "a", Email: "c", Age: -1}
	for sent, via := range map[proto.Message]proto.Message{newer: new(pb.User), older: new(pb.NewerUser)} {
		relayed := encode(t, decode(t, proto.Config{}, encode(t, sent), via))
		requireEqual(t, decode(t, proto.Config{}, relayed, blank(sent)), sent)
	}
}

// The public payloads meet their own types in the bench module. Here they stand for
// data from a schema that is unknown, or that has gone another way.
func TestPublicPayloadsUnderOtherSchemas(t *testing.T) {
	for _, file := range testkit.Files(t, "protobuf/dataset.*.pb") {
		set := decode(t, proto.Config{}, file.Data, new(pb.Edition))
		_, _, tagSize := protowire.ConsumeTag(set.ProtoReflect().GetUnknown())
		payload, _ := protowire.ConsumeBytes(set.ProtoReflect().GetUnknown()[tagSize:])
		if got := encode(t, decode(t, proto.Config{}, payload, new(emptypb.Empty))); len(got) == 0 || !bytes.Equal(got, payload) {
			t.Errorf("%s changed on the way", file.Name)
		}
		for _, like := range covered {
			compareDecoding(t, proto.Config{AllowPartial: true}, payload, like)
		}
	}
}

func TestDecodedMessagesAreOrdinary(t *testing.T) {
	s := pb.NewSource(2)
	for range testkit.Cases(40) {
		for _, like := range []proto.Message{&pb.Two{}, &pb.Opaque{}, &pb.NewerUser{}} {
			want, more := s.Message(like), s.Message(like)
			data := encode(t, want)
			got := decode(t, proto.Config{}, data, blank(like))
			clear(data)
			requireEqual(t, official.Clone(got), want)
			if protojson.Format(got) != protojson.Format(want) {
				t.Fatalf("the JSON form of %v differs", want)
			}
			// Merging appends to each list and writes through each pointer.
			official.Merge(got, more)
			official.Merge(want, more)
			requireEqual(t, got, want)
		}
	}
}

func TestShareInputPointsIntoTheInput(t *testing.T) {
	testkit.NeedGenerated(t)
	for _, size := range []int{3, 100, 5000} {
		data := encode(t, &pb.Three{OneBytes: make([]byte, size)})
		for _, input := range [][]byte{data, testkit.NewFence(t, len(data)).AtEnd(data)} {
			got := decode(t, proto.Config{ShareInput: true}, input, new(pb.Three)).OneBytes
			if &got[0] != &input[len(input)-size] || cap(got) != size {
				t.Errorf("%d bytes were copied, or have capacity %d", size, cap(got))
			}
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	var group sync.WaitGroup
	shared := pb.NewSource(3).Message(new(pb.Three))
	for range 8 {
		group.Go(func() {
			for range testkit.Cases(50) {
				got := new(pb.Three)
				data, err := proto.Marshal(shared)
				if err := errors.Join(err, proto.Unmarshal(data, got)); err != nil || !official.Equal(got, shared) {
					t.Errorf("the message changed (error %v)", err)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestSizeOfLongValuesAndOfEveryVarint(t *testing.T) {
	long := &pb.Three{OneString: strings.Repeat("x", 1<<17), ListBool: make([]bool, 1<<16), ListFloat: make([]float32, 1<<15)}
	for bits := range 64 {
		long.ListUint64 = append(long.ListUint64, 1<<bits-1, 1<<bits)
		long.ListUser = append(long.ListUser, &pb.User{Id: 1 << bits, Name: strings.Repeat("x", 300*bits)})
	}
	testkit.Engines(t, func(t *testing.T) {
		for _, m := range []proto.Message{long, &pb.Three{OneThree: long}, long.ListUser[63], &pb.User{Name: "\xff"}, (*pb.User)(nil)} {
			for range 2 { // the first call compiles the way for a flat message
				if got, want := proto.Size(m), official.Size(m); got != want {
					t.Errorf("%T: got %d, want %d", m, got, want)
				}
			}
		}
	})
}

func TestFlatMessagesAtTheEndOfAPage(t *testing.T) {
	fence := testkit.NewFence(t, 8<<10)
	for size := 0; size < 5000; size += 1 + size/8 {
		data := encode(t, &pb.User{Id: -1, Name: strings.Repeat("é", size/2), Email: "a"})
		for _, input := range [][]byte{data, data[:len(data)-1], data[:5]} {
			for _, share := range []bool{false, true} {
				compareDecoding(t, proto.Config{ShareInput: share}, fence.AtEnd(input), new(pb.User))
			}
		}
	}
}

func TestFlatMessagesOutliveTheirInput(t *testing.T) {
	want := &pb.User{Id: 1, Name: "name", Email: "email"}
	data := encode(t, want)
	testkit.Engines(t, func(t *testing.T) {
		var kept []*pb.User
		for i := range 200 {
			input := bytes.Clone(data)
			kept = append(kept, decode(t, proto.Config{}, input, &pb.User{Age: 5}))
			if clear(input); i%50 == 0 {
				testkit.LiveHeap()
			}
		}
		for _, got := range kept {
			if requireEqual(t, got, want); got.ProtoReflect().GetUnknown() != nil {
				t.Fatal("the unknown fields still point at the text")
			}
		}
	})
}

func TestAnErrorLeavesNoOldMemoryInAList(t *testing.T) {
	element := protowire.AppendVarint(protowire.AppendTag(nil, 27, protowire.VarintType), 1)
	overlong := append(protowire.AppendTag(nil, 27, protowire.VarintType), "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"...)
	for range 20 {
		var garbage [][]byte
		for size := 256; size < 1024; size += 2 {
			garbage = append(garbage, bytes.Repeat([]byte{0xAA}, size))
		}
		runtime.KeepAlive(garbage)
		decode(t, proto.Config{}, bytes.Repeat(element, 60), new(pb.Two))
		runtime.GC()
		decode(t, proto.Config{}, bytes.Repeat(element, 60), new(pb.Two))
		m := new(pb.Two)
		err := proto.Unmarshal(append(overlong, bytes.Repeat(element, 40)...), m)
		if spare := m.ListUint64[len(m.ListUint64):cap(m.ListUint64)]; err == nil || slices.ContainsFunc(spare, func(u uint64) bool { return u != 0 }) {
			t.Fatalf("error %v, and the spare capacity holds %x", err, spare)
		}
	}
}
