package main

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/transcode"
	"github.com/mach/mach/msgpack"
)

const (
	schemaFlags = " --descriptors set.binpb --message "
	userFlags   = schemaFlags + "mach.test.User"
	twoFlags    = schemaFlags + "mach.test.Two"
	threeFlags  = schemaFlags + "mach.test.Three"

	sampleThree = `{"oneUint64":"18446744073709551615","oneFloat":0.1,"oneBytes":"aGk=","listDouble":[1,"NaN"],"children":{"2":{},"10":{}},` +
		`"time":"2024-05-06T07:08:09Z","tree":{"a":[1e+21,null]},"any":{"@type":"x/google.protobuf.Duration","value":"1.500s"}}`
)

func descriptorSet(t testing.TB) string {
	var set descriptorpb.FileDescriptorSet
	for _, file := range []protoreflect.FileDescriptor{
		prototest.File_three_proto, prototest.File_two_proto,
		anypb.File_google_protobuf_any_proto, durationpb.File_google_protobuf_duration_proto,
		emptypb.File_google_protobuf_empty_proto, fieldmaskpb.File_google_protobuf_field_mask_proto,
		structpb.File_google_protobuf_struct_proto, timestamppb.File_google_protobuf_timestamp_proto,
		wrapperspb.File_google_protobuf_wrappers_proto,
	} {
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	return encoded(t, &set)
}

func encoded(t testing.TB, m proto.Message) string {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	check(t, err)
	return string(data)
}

// compareWithOfficial takes a message to every format and back.
func compareWithOfficial(t *testing.T, m proto.Message, formats ...string) {
	data, flags := encoded(t, m), schemaFlags+string(m.ProtoReflect().Descriptor().FullName())
	want, err := protojson.Marshal(m)
	if r := run(data, "convert --from proto --to json"+flags); err != nil {
		r.mustFail(t, statusFailed, "byte 0: at ")
		return
	} else if got := strings.NewReplacer(`\u2028`, "\u2028", `\u2029`, "\u2029").Replace(r.stdout); r.status != statusOK {
		t.Fatal(r.stderr)
	} else {
		expect(t, got, compacted(t, string(want)))
	}
	for _, format := range formats {
		back := m.ProtoReflect().New().Interface()
		check(t, proto.Unmarshal([]byte(pipe(t, data, "convert --from proto --to "+format+flags, "convert --to proto --from "+format+flags)), back))
		if !proto.Equal(back, m) {
			t.Errorf("through %s, %v becomes %v", format, m, back)
		}
	}
}

func TestRandomMessages(t *testing.T) {
	inDirectory(t, map[string]string{"set.binpb": descriptorSet(t)})
	testkit.Seeds(t, 40, func(t *testing.T, seed uint64) {
		like := []proto.Message{&prototest.Two{}, &prototest.Three{}}[seed%2]
		data := encoded(t, prototest.NewSource(seed).Message(like))
		check(t, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal([]byte(data), like))
		compareWithOfficial(t, like, "json", "msgpack", "proto")
	})
}

// Every field meets every kind of value, alone, in a list and beside another field.
func TestReadsJSONAsProtojsonDoes(t *testing.T) {
	set := descriptorSet(t)
	values := strings.Fields(`null true false 0 -0 -1 1.0 1e2 0.5 2147483648 4294967296 9223372036854775808 "" "1" "+1" "01" "true"
		"NaN" "aGk=" "aGk" "-_8=" "aG\nk=" "\u0000" "COLOR_BELOW" "LEVEL_HIGH" [] {} {"id":1,"id":2} {"age":1,"id":"2"}`)
	for _, like := range []proto.Message{&prototest.Two{}, &prototest.Three{}} {
		md := like.ProtoReflect().Descriptor()
		schema, err := transcode.ParseSchema([]byte(set), string(md.FullName()))
		check(t, err)
		job := transcode.Job{From: transcode.JSON, To: transcode.Protobuf, Schema: schema}
		for i := range min(md.Fields().Len(), testkit.Cases(100)) {
			fd := md.Fields().Get(i)
			for j, value := range values {
				if fd.IsList() && j%7 > 0 {
					value = "[" + value + "," + value + "]"
				}
				text := `{"` + fd.JSONName() + `":` + value + `,"one_sint32":-3}`
				var got strings.Builder
				refusal, err := job.Run(&got, strings.NewReader(text), ""), protojson.Unmarshal([]byte(text), like)
				if refusal != nil && strings.Contains(refusal.Error(), "float cannot hold") {
					continue
				} else if (refusal == nil) != (err == nil) || err == nil && got.String() != encoded(t, like) {
					t.Errorf("%s gives %x, %v; want %v, %v", text, got.String(), refusal, like, err)
				}
			}
		}
	}
}

func TestWellKnownTypes(t *testing.T) {
	inDirectory(t, map[string]string{"set.binpb": descriptorSet(t)})
	held := func(typeName, rest string) string { return `{"any":{"@type":"x/` + typeName + `"` + rest + `}}` }
	for _, text := range []string{
		sampleThree, `{}`, `{"any":{},"tree":{}}`,
		held("mach.test.User", `,"id":"1"`), held("google.protobuf.Empty", ""),
		held("google.protobuf.Int64Value", `,"value":"0"`), held("google.protobuf.BytesValue", `,"value":"aGk="`),
		held("google.protobuf.FloatValue", `,"value":"Infinity"`), held("google.protobuf.FieldMask", `,"value":"a.bC,d"`),
		held("google.protobuf.Value", `,"value":[true]`), held("google.protobuf.Timestamp", `,"value":"0001-01-01T00:00:01Z"`),
		held("google.protobuf.Any", `,"value":{"@type":"x/mach.test.User"}`),
	} {
		var m prototest.Three
		check(t, protojson.Unmarshal([]byte(text), &m))
		compareWithOfficial(t, &m, "json", "msgpack", "kspack")
	}
	compareWithOfficial(t, &prototest.Three{Labels: map[string]string{"$time": "x"}, Users: map[string]*prototest.User{"$key:1": {}}}, "json")
}

func TestMessageKeepsItsTypesInMessagePack(t *testing.T) {
	inDirectory(t, map[string]string{"set.binpb": descriptorSet(t)})
	var got map[string]any
	packed := pipe(t, sampleThree, "convert --to proto"+threeFlags, "convert --from proto --to msgpack"+threeFlags)
	check(t, msgpack.Unmarshal([]byte(packed), &got))
	want := []any{uint64(1<<64 - 1), float32(0.1), []byte("hi"), (&timestamppb.Timestamp{Seconds: 1714979289}).AsTime()}
	if diff := testkit.Diff([]any{got["oneUint64"], got["oneFloat"], got["oneBytes"], got["time"]}, want); diff != "" {
		t.Error(diff)
	}
	expect(t, pipe(t, `{"labels":{"$float":"x"}}`, "convert --to msgpack", "convert --from msgpack --to proto"+threeFlags,
		"get /labels/$float --from proto"+threeFlags), "\"x\"\n")
	integerKeys := "\x81\xa5marks\x81\xfb\xc3"
	expect(t, pipe(t, integerKeys, "convert --from msgpack --to proto"+threeFlags, "get /marks/-5 --from proto"+threeFlags), "true\n")
}

func TestOneMessageOrASequence(t *testing.T) {
	inDirectory(t, map[string]string{"set.binpb": descriptorSet(t)})
	const text = "{\"id\":\"1\"}\n{}\n{\"age\":3}\n"
	var want bytes.Buffer
	for _, m := range []*prototest.User{{Id: 1}, {}, {Age: 3}} {
		_, err := protodelim.MarshalTo(&want, m)
		check(t, err)
	}
	expect(t, pipe(t, text, "convert --to proto --delimited"+userFlags), want.String())
	expect(t, pipe(t, want.String(), "convert --from proto --to json --delimited"+userFlags), text)
	run(text, "convert --to proto"+userFlags).mustFail(t, statusFailed, ":2:1: a second value")
	expect(t, pipe(t, "", "fmt --from proto"+userFlags), "{}\n")
}

func TestUnknownFields(t *testing.T) {
	inDirectory(t, map[string]string{"set.binpb": descriptorSet(t)})
	const newer = "\x08\x01\x48\x05"
	expect(t, pipe(t, newer, "convert --from proto --to proto"+userFlags), newer)
	expect(t, pipe(t, newer, "convert --from proto --to json --discard-unknown"+userFlags), "{\"id\":\"1\"}\n")

	user := new(prototest.User)
	check(t, proto.Unmarshal([]byte(newer), user))
	for path, m := range map[string]*prototest.Three{
		"/listUser/1": {ListUser: []*prototest.User{{}, user}},
		"/any":        {Any: &anypb.Any{TypeUrl: "x/mach.test.User", Value: []byte(newer)}},
	} {
		run(encoded(t, m), "convert --from proto --to kspack"+threeFlags).mustFail(t, statusFailed, "at "+path+": field 9 is not in the schema of mach.test.User")
	}
}

// nested returns a message that has itself in a field, levels deep.
func nested(field protowire.Number, levels int) string {
	var backwards []byte
	for range levels {
		head := protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.BytesType), uint64(len(backwards)))
		slices.Reverse(head)
		backwards = append(backwards, head...)
	}
	slices.Reverse(backwards)
	return string(backwards)
}

func TestBadMessages(t *testing.T) {
	inDirectory(t, map[string]string{"set.binpb": descriptorSet(t)})
	const toProto, fromProto = "convert --to proto" + threeFlags, "fmt --from proto --delimited" + userFlags
	for _, c := range []struct{ line, input, message string }{
		{toProto, "\n{\"oneString\":\"é\",\n \"oneUser\":{\"name\":\"é\",\"nmae\":1}}", `:3:24: at /oneUser/nmae: unknown field "nmae"`},
		{toProto, `{"oneInt32":1,"one_int32":2}`, "at /one_int32: duplicate field"},
		{toProto, `{"listInt32":[1,2147483648]}`, ":1:17: at /listInt32/1: invalid value"},
		{toProto, `{"one_float":16777217}`, "at /one_float: a 32-bit float cannot hold"},
		{toProto, `{"weights":{"1":"0.123456789"}}`, "at /weights/1: a 32-bit float cannot hold"},
		{toProto, `{"tree":{"a":[9007199254740993]}}`, "at /tree/a/0: a 64-bit float cannot hold"},
		{toProto, `{"any":{"oneDouble":1e-400,"@type":"x/mach.test.Three"}}`, "at /any/oneDouble: a 64-bit float cannot hold"},
		{toProto, `{"oneString":"\ud800"}`, "at /oneString: "},
		{toProto + " --from msgpack", "\x81\xa9oneString\xc4\x01a", ": byte 0: at /oneString: the field cannot hold this $binary"},
		{toProto + " --from msgpack", "\x81\xa4tree\x81\xa1a\xca\x7f\xc0\x00\x00", "at /tree/a: the field cannot hold NaN"},
		{toProto, `{"oneFloat":{"$float":"16777217"}}`, "at /oneFloat: invalid value"},
		{toProto + " --from msgpack", "\x81\xa6labels\x81\x01\xa1a", "at /labels/$key:1: the key must be a string"},
		{"convert --to proto" + twoFlags, `{"oneNeedy":{}}`, "required field mach.test.Needy.number not set"},
		{fromProto, "\x02\x08\x01\x05\x08\x01\x12\x01\xff", ": byte 6: in mach.test.User.name: string is not valid UTF-8"},
		{fromProto, "\xff\xff\xff\xff\xff\xff\xff\xff\x7fabc", ": byte 12: the input ends within a message of 9223372036854775807 bytes"},
		{fromProto, strings.Repeat("\xff", 11), ": byte 0: the size of a message is not a valid varint"},
		{fromProto, "", "the input is empty"},
		{"fmt --from proto" + threeFlags, encoded(t, &prototest.Three{Any: &anypb.Any{TypeUrl: "x/y.Z"}}), `at /any: the type "x/y.Z"`},
		{"convert --from proto --to json" + twoFlags, nested(18, 10001), "nested too deeply"},
		{"convert --from proto --to proto" + twoFlags, nested(103, 10001), "nested too deeply"},
	} {
		run(c.input, c.line).mustFail(t, statusFailed, c.message)
	}
}
