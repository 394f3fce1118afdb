//go:build goexperiment.jsonv2

package json_test

import (
	std "encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"io"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

// exactErrors is off where encoding/json stands on version 2: there, errors
// may differ in wording and offset.
const exactErrors = false

// streamer has version 2's methods beside the older ones that they outrank.
type streamer struct{ Via string }

func (streamer) MarshalJSON() ([]byte, error) { return []byte(`"old"`), nil }

func (streamer) MarshalJSONTo(e *jsontext.Encoder) error {
	return e.WriteToken(jsontext.String("<new>"))
}

func (s *streamer) UnmarshalJSON([]byte) error {
	s.Via = "old"
	return nil
}

func (s *streamer) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	value, err := d.ReadValue()
	s.Via = "new " + string(value)
	return err
}

// optionReader has the methods on its pointer, and shows the option "string".
type optionReader int

func (*optionReader) MarshalJSONTo(e *jsontext.Encoder) error {
	quoted, _ := jsonv2.GetOption(e.Options(), jsonv2.StringifyNumbers)
	return e.WriteToken(jsontext.Bool(quoted))
}

func (o *optionReader) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if quoted, _ := jsonv2.GetOption(d.Options(), jsonv2.StringifyNumbers); !quoted {
		return errors.ErrUnsupported
	}
	*o = -1
	return d.SkipValue()
}

func TestVersion2Methods(t *testing.T) { // V1
	testkit.Engines(t, func(t *testing.T) {
		checkMarshalPlaced(t, streamer{})
		checkMarshalPlaced(t, optionReader(1))
		checkMarshalPlaced(t, quoted[optionReader]{})
		checkMarshalPlaced(t, map[optionReader]any{1: new(optionReader)})
		checkUnmarshalPlaced[streamer](t, `{"a": [1]}`, `null`, `[1,]`)
		checkUnmarshalPlaced[optionReader](t, `1`, `"x"`)
		checkUnmarshalPlaced[map[optionReader]int](t, `{"1":2}`)
		checkQuoted[optionReader](t, "1")
	})
}

// scripted returns the error that its text names.
type scripted struct{ Called bool }

func (s *scripted) UnmarshalJSON(text []byte) error {
	s.Called = true
	return map[string]error{
		`"eof"`: io.EOF, `"unsupported"`: errors.ErrUnsupported, `"semantic"`: &jsonv2.SemanticError{},
		`"type"`: &json.UnmarshalTypeError{Type: anyType, Field: "own"},
	}[string(text)]
}

func TestVersion2MethodErrors(t *testing.T) {
	testkit.Engines(t, decodingPlaced[scripted](`"eof"`, `"unsupported"`, `"semantic"`, `"type"`))
}

// open is left to encoding/json for its tag.
type open struct {
	Name  string
	When  time.Duration
	Ratio float64 `json:",string"`
	List  []int
	Inner pair
	Rest  map[string]any `json:",embed"`
}

func TestOptionsReachHandedValues(t *testing.T) {
	seconds := json.NewFuncs(
		json.EncodeFunc(func(dst []byte, d time.Duration) ([]byte, error) {
			return strconv.AppendInt(dst, int64(d/time.Second), 10), nil
		}),
		json.DecodeFunc(func(data []byte, d *time.Duration) (err error) {
			*d, err = time.ParseDuration(string(data) + "s")
			return err
		}))
	testkit.Engines(t, func(t *testing.T) {
		c := json.Config{NoEscapeHTML: true, NilAsEmpty: true, Floats: json.Decimals(2), Funcs: seconds}
		compareEncodes(t, []open{{Name: "<", When: time.Minute, Ratio: 0.5, Rest: map[string]any{"x": 1.0}}}, c.Marshal,
			returning(`[{"Name":"<","When":60,"Ratio":"0.50","List":[],"Inner":{"A":0,"B":0},"x":1.00}]`))

		c = json.Config{Numbers: json.AsInt64, CaseSensitive: true, Funcs: seconds}
		expectDecoded(t, c.Unmarshal, `[{"When":60,"name":"n", "x" : [-1, 1.5e1]}]`,
			[]open{{When: time.Minute, Rest: map[string]any{"name": "n", "x": []any{int64(-1), 15.0}}}})
		expectDecoded(t, json.Config{Numbers: json.AsNumber}.Unmarshal, `{"x":1e400}`, open{Rest: map[string]any{"x": json.Number("1e400")}})

		checkStream(t, stream{text: `{"Inner":{"C":1},"x":2}`}, []op{opDisallow, opUseNumber, opDecode}, zero[open]())

		err := json.Config{RejectDuplicateKeys: true}.Unmarshal([]byte(`[{"Name":"a","NAME":"b"}]`), new([]open))
		if got, _ := err.(*json.DuplicateKeyError); got == nil || *got != (json.DuplicateKeyError{Key: "NAME", Offset: 13}) {
			t.Errorf("two keys for one field gave %v", err)
		}
	})
}

func TestVersion2Options(t *testing.T) {
	for _, pair := range [][2]func(bool) json.Options{
		{json.CallMethodsWithLegacySemantics, std.CallMethodsWithLegacySemantics},
		{json.FormatByteArrayAsArray, std.FormatByteArrayAsArray},
		{json.FormatBytesWithLegacySemantics, std.FormatBytesWithLegacySemantics},
		{json.FormatDurationAsNano, std.FormatDurationAsNano},
		{json.MatchCaseSensitiveDelimiter, std.MatchCaseSensitiveDelimiter},
		{json.MergeWithLegacySemantics, std.MergeWithLegacySemantics},
		{json.OmitEmptyWithLegacySemantics, std.OmitEmptyWithLegacySemantics},
		{json.ParseBytesWithLooseRFC4648, std.ParseBytesWithLooseRFC4648},
		{json.ParseTimeWithLooseRFC3339, std.ParseTimeWithLooseRFC3339},
		{json.ReportErrorsWithLegacySemantics, std.ReportErrorsWithLegacySemantics},
		{json.StringifyWithLegacySemantics, std.StringifyWithLegacySemantics},
		{json.UnmarshalArrayFromAnyLength, std.UnmarshalArrayFromAnyLength},
	} {
		if pair[0](true) != pair[1](true) || pair[0](false) != pair[1](false) {
			t.Errorf("got %v, want %v", pair[0](true), pair[1](true))
		}
	}
	if !reflect.DeepEqual(json.DefaultOptionsV1(), std.DefaultOptionsV1()) {
		t.Error("DefaultOptionsV1 differs")
	}
}
