package infer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var tags = regexp.MustCompile(` "json:.*?bson:\\".*?\\""`)

func TestTypes(t *testing.T) {
	for text, want := range map[string]string{
		`7`:                                   "int64",
		`null`:                                "interface {}",
		`"a" null`:                            "*string",
		`[1, 2.5]`:                            "[]float64",
		`[[[[[[[[1]]]]]]]]`:                   "[][][][][][]interface {}",
		`[1, "a"]`:                            "[]interface {}",
		`[[], [true], null]`:                  "[][]bool",
		`[1, 18446744073709551615]`:           "[]uint64",
		`[-1, 18446744073709551615]`:          "[]json.Number",
		`[0.5, 9007199254740993]`:             "[]json.Number",
		`[1e999, 123456789012345678901]`:      "[]json.Number",
		`{}`:                                  "map[string]interface {}",
		`{"a,b": 1, "": 2, "\"": 3}`:          "map[string]int64",
		`{"-": 1}`:                            "map[string]int64",
		`{"1": {"a": 1}, "2": {"a": 0.5}}`:    "map[string]struct { A float64 }",
		`{"a": 1, "a": "x"}`:                  "struct { A interface {} }",
		`{"id": 1, "Id": "x", "ID": true}`:    "struct { Id int64; Id2 string; ID bool }",
		`{"1st try": 1, "名前": "x"}`:           "struct { F1stTry int64; F string }",
		`{"a":1,"c":3} {"a":1,"b":[2],"c":0}`: "struct { A int64; B []int64; C int64 }",
		`{"a":1} {"a":1,"b":0}`:               "struct { A int64; B *int64 }",
	} {
		s, err := Parse("f", []byte(text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		if got := tags.ReplaceAllString(reflect.TypeOf(s.Value).Elem().String(), ""); got != want {
			t.Errorf("%s: type %s, want %s", text, got, want)
		}
		for _, m := range s.Messages() {
			written, err := json.Marshal(m.Value)
			if err != nil || !reflect.DeepEqual(tree(t, written), tree(t, m.JSON)) {
				t.Errorf("%s comes back as %s, error %v", m.JSON, written, err)
			}
		}
	}
}

func tree(t *testing.T, text []byte) (v any) {
	t.Helper()
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	if err := d.Decode(&v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "{\n \"name\": \"Zoë\"\n}\n{\"name\": \"😀\"}\n"
	want, err := Parse("f", []byte(clean))
	if err != nil {
		t.Fatal(err)
	}
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, saved := range []string{"\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), little, big, "\n" + clean + "\n\n"} {
		got, err := Parse("f", []byte(saved))
		if err != nil || len(got.Rest) != 1 || !bytes.Equal(got.JSON, want.JSON) || !reflect.DeepEqual(got.Rest[0].Value, want.Rest[0].Value) {
			t.Errorf("%q: got %+v, %v", saved, got, err)
		}
	}
}

func TestErrorsSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "f:1:1: the file holds no JSON value",
		"{\"é\": x}":                  "f:1:7: invalid character 'x'",
		"{}\r\n{}\r\n{\"a\": 1,}\r\n": "f:3:9: invalid character '}'",
		"[1]\n]":                      "f:2:1: invalid character ']'",
		"[1,\n2\n":                    "f:2:2: the file ends within",
		"[\n\"caf\xe9\"]":             "f:2:5: the byte 0xe9 is not UTF-8",
		"[\x00]\x00":                  "f:1:2: the byte 0x00 is not UTF-8",
		"1\n " + strings.Repeat("[", 1001) + strings.Repeat("]", 1001): "f:2:1002: the value nests",
		strings.Repeat("[", 10001):                                     "f:1:10001: ",
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", text, err, want)
		}
	}
}

func TestSampleOfALongSeriesHasBothKindsThatAlternate(t *testing.T) {
	var text []byte
	for i := range 2 * maxMessages {
		text = fmt.Appendln(text, i)
	}
	s, err := Parse("f", text)
	if err != nil || len(s.Messages()) != maxMessages || len(s.Notes) != 1 {
		t.Fatalf("%d messages, notes %q, error %v", len(s.Messages()), s.Notes, err)
	}
	odd := 0
	for i, m := range s.Messages() {
		line := int(*m.Value.(*int64))
		if odd += line % 2; line/2 != i {
			t.Fatalf("message %d is from line %d", i, line)
		}
	}
	if odd < maxMessages*4/10 || odd > maxMessages*6/10 {
		t.Errorf("%d of %d messages are from odd lines", odd, maxMessages)
	}
}

func TestKeysThatAreDataMakeAMap(t *testing.T) {
	repeated := func(format string) string {
		var parts []string
		for i := range manyKeys {
			parts = append(parts, fmt.Sprintf(format, i))
		}
		return strings.Join(parts, ",")
	}
	for text, want := range map[string]string{
		"{" + repeated(`"pkg%d": {"version": "1"}`) + "}":    "map[string]struct { Version string }",
		"[" + repeated(`{"label%d": "x"}`) + "]":             "[]map[string]string",
		"{" + repeated(`"column%d": "x"`) + "}":              "struct { Column0 string;",
		"{" + repeated(`"part%[1]d": {"own%[1]d": 1}`) + "}": "struct { Part0 struct {",
		"[" + repeated(`{"id": 1, "optional%d": "x"}`) + "]": "[]struct { Id int64;",
	} {
		s, err := Parse("f", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got := tags.ReplaceAllString(reflect.TypeOf(s.Value).Elem().String(), ""); !strings.HasPrefix(got, want) {
			t.Errorf("%.60s: type %.60s, want %s", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,null,{"b":-0}]} {"A":{}}`, "\xff\xfe1\x00", strings.Repeat(`{"a":`, 50) + "1" + strings.Repeat("}", 50)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := Parse("f", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("the error %q does not name the file", err)
			}
			return
		}
		for _, m := range s.Messages() {
			target, _ := m.Target()
			d := json.NewDecoder(bytes.NewReader(m.JSON))
			d.DisallowUnknownFields()
			if err := d.Decode(target); err != nil {
				t.Errorf("the type does not hold %s: %v", m.JSON, err)
			}
		}
	})
}
