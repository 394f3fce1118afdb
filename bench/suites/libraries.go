package suites

import (
	"bytes"
	"encoding/json"
	"io"
	"unsafe"

	"github.com/bytedance/sonic"
	goccy "github.com/goccy/go-json"
	jsoniter "github.com/json-iterator/go"
	"github.com/mailru/easyjson"
	segmentio "github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"
	"github.com/valyala/fastjson"

	"github.com/mach/mach/bench/cases/easy"
	"github.com/mach/mach/bench/harness"
	machjson "github.com/mach/mach/json"
)

// A library enters every case for which it has the function.
type library struct {
	name string
	role harness.Role
	// adapt converts a value or target to what the library takes, and returns
	// nil for a type that it cannot handle. Most libraries need none.
	adapt func(any) any
	// agree judges the library's output. The default is sameTokens.
	agree func(got, want []byte) error

	marshal    func(any) ([]byte, error)
	unmarshal  func([]byte, any) error
	newEncoder func(io.Writer) encoder
	newDecoder func(io.Reader) decoder
	valid      func([]byte) bool
	compact    func(*bytes.Buffer, []byte) error
	indent     func(dst *bytes.Buffer, src []byte, prefix, indent string) error
}

type (
	encoder interface{ Encode(any) error }
	decoder interface{ Decode(any) error }
)

func (l library) as(role harness.Role) library {
	l.role = role
	return l
}

func (l library) adapted(v any) any {
	if l.adapt == nil {
		return v
	}
	return l.adapt(v)
}

func (l library) judge(got, want []byte) error {
	if l.agree == nil {
		return sameTokens(got, want)
	}
	return l.agree(got, want)
}

func (l library) entrant(run func(n int) error, check func() error) *harness.Entrant {
	return &harness.Entrant{Name: l.name, Role: l.role, Run: run, Check: check}
}

// jsonLibraries are mach and the peers that do the standard package's job.
var jsonLibraries = []library{mach, std, sonicStd, goccyJSON, segmentioJSON, jsoniterJSON, easyJSON, gjsonValid, fastjsonValid}

var (
	mach = library{
		name: "mach", role: harness.Subject, agree: sameBytes,
		marshal: machjson.Marshal, unmarshal: machjson.Unmarshal,
		newEncoder: func(w io.Writer) encoder { return machjson.NewEncoder(w) },
		newDecoder: func(r io.Reader) decoder { return machjson.NewDecoder(r) },
		valid:      machjson.Valid, compact: machjson.Compact, indent: machjson.Indent,
	}
	std = library{
		name:    "std",
		marshal: json.Marshal, unmarshal: json.Unmarshal,
		newEncoder: func(w io.Writer) encoder { return json.NewEncoder(w) },
		newDecoder: func(r io.Reader) decoder { return json.NewDecoder(r) },
		valid:      json.Valid, compact: json.Compact, indent: json.Indent,
	}
	sonicStd = library{
		name:    "sonic",
		marshal: sonic.ConfigStd.Marshal, unmarshal: sonic.ConfigStd.Unmarshal,
		newEncoder: func(w io.Writer) encoder { return sonic.ConfigStd.NewEncoder(w) },
		newDecoder: func(r io.Reader) decoder { return sonic.ConfigStd.NewDecoder(r) },
		valid:      sonic.ConfigStd.Valid,
	}
	goccyJSON = library{
		name:    "goccy",
		marshal: goccy.Marshal, unmarshal: goccy.Unmarshal,
		newEncoder: func(w io.Writer) encoder { return goccy.NewEncoder(w) },
		newDecoder: func(r io.Reader) decoder { return goccy.NewDecoder(r) },
		valid:      goccy.Valid, compact: goccy.Compact, indent: goccy.Indent,
	}
	// Its Compact and Indent are the standard package's.
	segmentioJSON = library{
		name:    "segmentio",
		marshal: segmentio.Marshal, unmarshal: segmentio.Unmarshal,
		newEncoder: func(w io.Writer) encoder { return segmentio.NewEncoder(w) },
		newDecoder: func(r io.Reader) decoder { return segmentio.NewDecoder(r) },
		valid:      segmentio.Valid,
	}
	jsoniterStd  = jsoniter.ConfigCompatibleWithStandardLibrary
	jsoniterJSON = library{
		name:    "jsoniter",
		marshal: jsoniterStd.Marshal, unmarshal: jsoniterStd.Unmarshal,
		newEncoder: func(w io.Writer) encoder { return jsoniterStd.NewEncoder(w) },
		newDecoder: func(r io.Reader) decoder { return jsoniterStd.NewDecoder(r) },
		valid:      jsoniterStd.Valid,
	}
	easyJSON = library{
		name: "easyjson", adapt: easy.Twin,
		marshal:   func(v any) ([]byte, error) { return easyjson.Marshal(v.(easyjson.Marshaler)) },
		unmarshal: func(text []byte, v any) error { return easyjson.Unmarshal(text, v.(easyjson.Unmarshaler)) },
	}
	gjsonValid    = library{name: "gjson", valid: gjson.ValidBytes}
	fastjsonValid = library{name: "fastjson", valid: func(text []byte) bool { return fastjson.ValidateBytes(text) == nil }}
)

// These do less work than the standard package: they neither sort maps nor
// escape HTML, and their strings point into the input or one copy of it.
var (
	fastConfig = machjson.Config{NoEscapeHTML: true, UnsortedMaps: true, ShareInput: true, SlabStructs: true}
	machFast   = library{
		name: "mach", role: harness.Subject, agree: sameValue,
		marshal: fastConfig.Marshal, unmarshal: fastConfig.Unmarshal,
	}
	sonicDefault = library{
		name: "sonic-default", agree: sameValue,
		marshal: sonic.ConfigDefault.Marshal, unmarshal: sonic.ConfigDefault.Unmarshal,
	}
	// sonic's Unmarshal copies the input; given a string it shares it, as ShareInput does.
	sonicShared = library{
		name: "sonic-shared",
		unmarshal: func(text []byte, v any) error {
			// Nothing writes to the text of a case, so it may be read as a string.
			return sonic.ConfigDefault.UnmarshalFromString(unsafe.String(unsafe.SliceData(text), len(text)), v)
		},
	}
)
