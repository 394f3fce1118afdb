package entrants

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"io"

	"github.com/bytedance/sonic"
	goccy "github.com/goccy/go-json"
	jsoniter "github.com/json-iterator/go"
	"github.com/mailru/easyjson"
	segmentio "github.com/segmentio/encoding/json"
	shamaton "github.com/shamaton/msgpack/v3"
	"github.com/tidwall/gjson"
	"github.com/tinylib/msgp/msgp"
	"github.com/valyala/fastjson"
	vmihailenco "github.com/vmihailenco/msgpack/v5"
	"go.mongodb.org/mongo-driver/v2/bson"
	"google.golang.org/protobuf/proto"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases/easy"
	machgob "github.com/mach/mach/gob"
	machjson "github.com/mach/mach/json"
	"github.com/mach/mach/kspack"
	"github.com/mach/mach/msgpack"
	machproto "github.com/mach/mach/proto"
)

const machModule = "github.com/mach/mach"

var jsoniterStd = jsoniter.ConfigCompatibleWithStandardLibrary

// All is every library. Each has its default settings, or those that make it do the
// work of encoding/json.
var All = []Library{
	{
		Format: JSON, Name: Mach, Module: machModule, Agreement: SameBytes,
		Marshal: machjson.Marshal, Append: machjson.Append, Unmarshal: machjson.Unmarshal,
		NewEncoder: encoders(machjson.NewEncoder), NewDecoder: decoders(machjson.NewDecoder),
		Valid: machjson.Valid, Compact: machjson.Compact, Indent: machjson.Indent, Parts: machParts,
	}, {
		Format: JSON, Name: Std, Marshal: json.Marshal, Unmarshal: json.Unmarshal,
		NewEncoder: encoders(json.NewEncoder), NewDecoder: decoders(json.NewDecoder),
		Valid: json.Valid, Compact: json.Compact, Indent: json.Indent,
	}, {
		Format: JSON, Name: "sonic", Module: "github.com/bytedance/sonic",
		Marshal: sonic.ConfigStd.Marshal, Unmarshal: sonic.ConfigStd.Unmarshal,
		NewEncoder: encoders(sonic.ConfigStd.NewEncoder), NewDecoder: decoders(sonic.ConfigStd.NewDecoder),
		Valid: sonic.ConfigStd.Valid, Parts: sonicParts,
	}, {
		Format: JSON, Name: "goccy", Module: "github.com/goccy/go-json", Marshal: goccy.Marshal, Unmarshal: goccy.Unmarshal,
		NewEncoder: encoders(goccy.NewEncoder), NewDecoder: decoders(goccy.NewDecoder),
		Valid: goccy.Valid, Compact: goccy.Compact, Indent: goccy.Indent,
	}, {
		// Its Compact and Indent are the standard package's.
		Format: JSON, Name: "segmentio", Module: "github.com/segmentio/encoding", Marshal: segmentio.Marshal, Unmarshal: segmentio.Unmarshal,
		NewEncoder: encoders(segmentio.NewEncoder), NewDecoder: decoders(segmentio.NewDecoder), Valid: segmentio.Valid,
		Append: func(dst []byte, v any) ([]byte, error) {
			return segmentio.Append(dst, v, segmentio.EscapeHTML|segmentio.SortMapKeys)
		},
	}, {
		Format: JSON, Name: "jsoniter", Module: "github.com/json-iterator/go", Marshal: jsoniterStd.Marshal, Unmarshal: jsoniterStd.Unmarshal,
		NewEncoder: encoders(jsoniterStd.NewEncoder), NewDecoder: decoders(jsoniterStd.NewDecoder), Valid: jsoniterStd.Valid,
	}, {
		Format: JSON, Name: "easyjson", Module: "github.com/mailru/easyjson", Generated: true, Adapt: easy.Twin,
		Marshal:   func(v any) ([]byte, error) { return easyjson.Marshal(v.(easyjson.Marshaler)) },
		Unmarshal: func(text []byte, v any) error { return easyjson.Unmarshal(text, v.(easyjson.Unmarshaler)) },
	}, {
		Format: JSON, Name: "simdjson", Module: "github.com/minio/simdjson-go", Adapt: only[*any], OwnNumbers: true,
		Unmarshal: simdjsonUnmarshal, Parts: simdjsonParts,
	},
	{Format: JSON, Name: "gjson", Module: "github.com/tidwall/gjson", Valid: gjson.ValidBytes, Parts: gjsonParts},
	{Format: JSON, Name: "sjson", Module: "github.com/tidwall/sjson", Parts: sjsonParts},
	{Format: JSON, Name: "jsonparser", Module: "github.com/buger/jsonparser", Parts: jsonparserParts},
	{
		Format: JSON, Name: "fastjson", Module: "github.com/valyala/fastjson", Parts: fastjsonParts,
		Valid: func(text []byte) bool { return fastjson.ValidateBytes(text) == nil },
	}, {
		// It does less work: it neither sorts maps nor escapes HTML, and its strings
		// point into one copy of the input.
		Format: JSON, Name: "sonic-default", Module: "github.com/bytedance/sonic", Role: harness.Shown, Agreement: SameValue,
		Marshal: sonic.ConfigDefault.Marshal, Unmarshal: sonic.ConfigDefault.Unmarshal,
	},

	{
		Format: Proto, Name: Mach, Module: machModule,
		Marshal:   func(v any) ([]byte, error) { return machproto.Marshal(v.(proto.Message)) },
		Append:    func(dst []byte, v any) ([]byte, error) { return machproto.Append(dst, v.(proto.Message)) },
		Unmarshal: func(data []byte, v any) error { return machproto.Unmarshal(data, v.(proto.Message)) },
	}, {
		Format: Proto, Name: "official", Module: "google.golang.org/protobuf",
		Marshal: func(v any) ([]byte, error) { return proto.Marshal(v.(proto.Message)) },
		Append: func(dst []byte, v any) ([]byte, error) {
			return proto.MarshalOptions{}.MarshalAppend(dst, v.(proto.Message))
		},
		Unmarshal: func(data []byte, v any) error { return proto.Unmarshal(data, v.(proto.Message)) },
	}, {
		Format: Proto, Name: "vtproto", Module: "github.com/planetscale/vtprotobuf", Generated: true, Adapt: only[vtMessage],
		Marshal: func(v any) ([]byte, error) { return v.(vtMessage).MarshalVT() }, Append: vtAppend, Unmarshal: vtUnmarshal,
	},

	{Format: Msgpack, Name: Mach, Module: machModule, Marshal: msgpack.Marshal, Append: msgpack.Append, Unmarshal: msgpack.Unmarshal},
	{
		Format: Msgpack, Name: "vmihailenco", Module: "github.com/vmihailenco/msgpack/v5",
		Marshal: vmihailenco.Marshal, Unmarshal: vmihailenco.Unmarshal, NewEncoder: encoders(vmihailenco.NewEncoder),
	},
	{Format: Msgpack, Name: "shamaton", Module: "github.com/shamaton/msgpack/v3", Marshal: shamaton.Marshal, Unmarshal: shamaton.Unmarshal},
	{
		Format: Msgpack, Name: "msgp", Module: "github.com/tinylib/msgp", Generated: true, Adapt: only[msgp.Marshaler],
		Marshal: func(v any) ([]byte, error) { return v.(msgp.Marshaler).MarshalMsg(nil) },
		Append:  func(dst []byte, v any) ([]byte, error) { return v.(msgp.Marshaler).MarshalMsg(dst) },
		Unmarshal: func(data []byte, v any) error {
			_, err := v.(msgp.Unmarshaler).UnmarshalMsg(data)
			return err
		},
	},

	{Format: KSPack, Name: Mach, Module: machModule, Marshal: kspack.Marshal, Append: kspack.Append, Unmarshal: kspack.Unmarshal},

	{Format: Gob, Name: Mach, Module: machModule, Marshal: machgob.Marshal, Append: machgob.Append, Unmarshal: machgob.Unmarshal},
	{
		// A self-contained message takes a new coder.
		Format: Gob, Name: Std,
		Marshal: func(v any) ([]byte, error) {
			var b bytes.Buffer
			err := gob.NewEncoder(&b).Encode(v)
			return b.Bytes(), err
		},
		Unmarshal: func(data []byte, v any) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(v) },
	},

	{Format: BSON, Name: "mongo", Module: "go.mongodb.org/mongo-driver/v2", Adapt: asDocument, Marshal: bson.Marshal, Unmarshal: bson.Unmarshal},
}

// These take part only where they are named, since they need particular peers or types.
var (
	sharingConfig = machjson.Config{NoEscapeHTML: true, UnsortedMaps: true, ShareInput: true, SlabStructs: true}
	// MachSharing does the work of sonic's ConfigDefault.
	MachSharing = Library{Format: JSON, Name: Mach, Agreement: SameValue, Marshal: sharingConfig.Marshal, Unmarshal: sharingConfig.Unmarshal}
	// SonicSharing spares sonic its copy of the input, as ShareInput does for mach.
	SonicSharing = Library{
		Format: JSON, Name: "sonic-shared",
		Unmarshal: func(text []byte, v any) error { return sonic.ConfigDefault.UnmarshalFromString(asString(text), v) },
	}
	// VTPooled keeps a message's memory between calls, as a return to its pool does.
	VTPooled = Library{
		Format: Proto, Name: "vtproto-pooled", Role: harness.Shown, Adapt: only[vtPooledMessage],
		Unmarshal: func(data []byte, v any) error {
			m := v.(vtPooledMessage)
			m.ResetVT()
			return m.UnmarshalVT(data)
		},
	}
)

func encoders[E Encoder](create func(io.Writer) E) func(io.Writer) Encoder {
	return func(w io.Writer) Encoder { return create(w) }
}

func decoders[D Decoder](create func(io.Reader) D) func(io.Reader) Decoder {
	return func(r io.Reader) Decoder { return create(r) }
}
