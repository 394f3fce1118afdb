package proto_test

import (
	"bytes"
	"errors"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	official "google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/protodec"
	"github.com/mach/mach/internal/protoenc"
	"github.com/mach/mach/internal/protoplan"
	pb "github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/proto"
)

// covered has a message of each type that generated code must take.
var covered = []proto.Message{
	&pb.Three{}, &pb.Two{}, &pb.Edition{}, &pb.Opaque{}, &pb.User{}, &pb.NewerUser{},
	&structpb.Value{}, &descriptorpb.FileDescriptorProto{},
}

func blank(like proto.Message) proto.Message { return like.ProtoReflect().New().Interface() }

// canonical returns bytes that are equal only for equal messages. It is stricter
// than Equal about the order of unknown fields and the sign of zero.
func canonical(t testing.TB, m proto.Message) []byte {
	t.Helper()
	data, err := official.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func requireEqual(t testing.TB, got, want proto.Message) {
	t.Helper()
	if !official.Equal(got, want) || !bytes.Equal(canonical(t, got), canonical(t, want)) {
		t.Fatalf("got  %.2000v\nwant %.2000v", got, want)
	}
}

// compareDecoding decodes data with both libraries, and returns the message if it is valid.
func compareDecoding(t testing.TB, c proto.Config, data []byte, like proto.Message) proto.Message {
	t.Helper()
	got, want := blank(like), blank(like)
	wantErr := official.UnmarshalOptions{AllowPartial: c.AllowPartial, DiscardUnknown: c.DiscardUnknown, RecursionLimit: c.MaxDepth}.Unmarshal(data, want)
	err := c.Unmarshal(data, got)
	if wantErr == nil && errors.Is(err, proto.ErrTooDeep) {
		// Only in dynamic messages does the official runtime count an extension's level.
		o := official.UnmarshalOptions{AllowPartial: true, RecursionLimit: c.MaxDepth, Resolver: dynamicpb.NewTypes(protoregistry.GlobalFiles)}
		wantErr = o.Unmarshal(data, dynamicpb.NewMessage(like.ProtoReflect().Descriptor()))
	}
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("%+v, %T, %.500x: got error %v, want %v", c, like, data, err, wantErr)
	}
	if err != nil {
		_, located := errors.AsType[*proto.DecodeError](err)
		if !located && !strings.Contains(err.Error(), "required field") {
			t.Fatalf("%+v, %T, %.500x: the error names no place: %v", c, like, data, err)
		}
		// Which of several required fields is named depends on the order of a map.
		defer jit.Suspend()()
		if portable := c.Unmarshal(data, blank(like)); portable == nil || located && portable.Error() != err.Error() {
			t.Fatalf("%+v, %T, %.500x: got error %v, and %v without generated code", c, like, data, err, portable)
		}
		return nil
	}
	requireEqual(t, got, want)

	// A hand-over would hide a fault of generated code.
	o := protodec.Options{AllowPartial: true, ShareInput: c.ShareInput, Merge: c.Merge, DiscardUnknown: c.DiscardUnknown, MaxDepth: protoplan.MaxDepth}
	if jit.Enabled() && !protodec.Takes(data, blank(like), o) {
		t.Fatalf("%T, %.500x: generated code declined valid input", like, data)
	}
	return got
}

func compareEncoding(t testing.TB, m proto.Message, allowPartial bool) {
	t.Helper()
	c := proto.Config{Deterministic: true, AllowPartial: allowPartial}
	got, err := c.Append([]byte("before"), m)
	want, wantErr := official.MarshalOptions{Deterministic: true, AllowPartial: allowPartial}.MarshalAppend([]byte("before"), m)
	if wantErr != nil {
		want = []byte("before")
	}
	if (err == nil) != (wantErr == nil) || !bytes.Equal(got, want) {
		t.Fatalf("%T:\ngot  %.1000x, %v\nwant %.1000x, %v", m, got, err, want, wantErr)
	}
	if size := proto.Size(m); size != official.Size(m) {
		t.Fatalf("%T, %.1000x: size %d, want %d", m, want, size, official.Size(m))
	}
	if err != nil || !jit.Enabled() {
		return
	}
	unsorted, err := protoenc.Generated(nil, m, protoenc.Options{AllowPartial: true})
	back := blank(m)
	if err := errors.Join(err, official.UnmarshalOptions{AllowPartial: true}.Unmarshal(unsorted, back)); err != nil {
		t.Fatalf("%T: generated code: %v", m, err)
	}
	if !official.Equal(back, m) || len(unsorted) != proto.Size(m) {
		t.Fatalf("got  %.2000v\nwant %.2000v", back, m)
	}
}

func configFrom(bits uint8) proto.Config {
	c := proto.Config{AllowPartial: bits&1 != 0, DiscardUnknown: bits&6 == 6, Merge: bits&6 == 2, ShareInput: bits&8 != 0}
	if bits>>4 >= 12 {
		c.MaxDepth = int(bits>>4) - 11
	}
	return c
}

func TestRandomMessagesEncodeAsTheOfficialRuntimeDoes(t *testing.T) {
	testkit.Seeds(t, 150, func(t *testing.T, seed uint64) {
		s := pb.NewSource(seed)
		for _, like := range covered {
			s.Faulty = s.IntN(3) == 0
			compareEncoding(t, s.Message(like), s.IntN(2) == 0)
		}
	})
}

func TestRandomInputsDecodeAsTheOfficialRuntimeDoes(t *testing.T) {
	fence := testkit.NewFence(t, 8<<20)
	testkit.Seeds(t, 100, func(t *testing.T, seed uint64) {
		s := pb.NewSource(seed)
		for _, like := range covered {
			plain := canonical(t, s.Message(like))
			reworked := s.Rework(like.ProtoReflect().Descriptor(), slices.Concat(plain, canonical(t, s.Message(like))))
			for _, data := range [][]byte{plain, reworked, s.Damage(plain), s.Damage(plain), s.Damage(reworked)} {
				if s.IntN(4) == 0 {
					data = fence.AtEnd(data)
				}
				compareDecoding(t, configFrom(uint8(s.Uint32())), data, like)
			}
		}
	})
}

func TestRandomInputsMergeAsTheOfficialRuntimeDoes(t *testing.T) {
	testkit.Seeds(t, 60, func(t *testing.T, seed uint64) {
		s := pb.NewSource(seed)
		for _, like := range covered {
			got := s.Message(like)
			want := official.Clone(got)
			for range 3 {
				data := s.Rework(like.ProtoReflect().Descriptor(), canonical(t, s.Message(like)))
				if s.IntN(5) == 0 {
					data = s.Damage(data)
				}
				c := configFrom(uint8(s.Uint32()) & 0x0F)
				c.Merge = true
				err := c.Unmarshal(data, got)
				wantErr := official.UnmarshalOptions{Merge: true, AllowPartial: c.AllowPartial, DiscardUnknown: c.DiscardUnknown}.Unmarshal(data, want)
				if (err == nil) != (wantErr == nil) {
					t.Fatalf("%+v, %T, %.500x: got error %v, want %v", c, like, data, err, wantErr)
				} else if err != nil {
					break
				}
				requireEqual(t, got, want)
			}
			o := protodec.Options{AllowPartial: true, Merge: true, MaxDepth: protoplan.MaxDepth}
			if jit.Enabled() && !protodec.Takes(canonical(t, s.Message(like)), got, o) {
				t.Fatalf("%T: generated code declined a merge", like)
			}
		}
	})
}

func TestMessagesSurviveConstantCollection(t *testing.T) {
	s := pb.NewSource(1)
	inputs := make([][]byte, 4*len(covered))
	for i := range inputs {
		inputs[i] = canonical(t, s.Message(covered[i%len(covered)]))
	}
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	for range testkit.Cases(5) {
		decoded := make([]proto.Message, len(inputs))
		for i, data := range inputs {
			decoded[i] = blank(covered[i%len(covered)])
			if err := (proto.Config{ShareInput: i%3 == 0}).Unmarshal(slices.Clone(data), decoded[i]); err != nil {
				t.Fatal(err)
			}
		}
		for i, m := range decoded {
			if got, err := (proto.Config{Deterministic: true}).Marshal(m); err != nil || !bytes.Equal(got, inputs[i]) {
				t.Fatalf("message %d changed (error %v)", i, err)
			}
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	s := pb.NewSource(1)
	for i := range 4 * len(covered) {
		if data := canonical(f, s.Message(covered[i%len(covered)])); len(data) < 4<<10 {
			f.Add(data, uint8(i), uint8(s.Uint32()))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, kind, options uint8) {
		if m := compareDecoding(t, configFrom(options), data, covered[int(kind)%len(covered)]); m != nil {
			compareEncoding(t, m, options&1 != 0)
		}
	})
}
