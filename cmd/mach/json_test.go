package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mach/mach/internal/testkit"
)

func indented(t *testing.T, text string) string {
	var out bytes.Buffer
	check(t, json.Indent(&out, []byte(strings.TrimSpace(text)), "", "  "))
	return out.String() + "\n"
}

func compacted(t *testing.T, text string) string {
	var out bytes.Buffer
	check(t, json.Compact(&out, []byte(text)))
	return out.String() + "\n"
}

func TestLayoutIsThatOfEncodingJSON(t *testing.T) {
	space, long := strings.Repeat(" ", 40000), strings.Repeat(`x\"]`, 10000)
	rows := strings.Repeat(`{"a" : [1.50,{},[ ],"\u00e9\ud800<"], "a":-0},`, 1500)
	for _, text := range []string{
		`[` + rows + `1e999]`, `{"k":{"rows":[` + rows + `[]] , "` + long + `" : "` + long + `"},"z":null}`,
		`[[` + space + `],{` + space + `}]`, `"` + long + `"`,
		strings.Repeat(`[{"a":`, 300) + `"` + long + `"` + strings.Repeat(`}]`, 300),
		strings.Repeat(`[`, 700) + strings.Repeat(`]`, 700),
	} {
		expect(t, pipe(t, text, "fmt"), indented(t, text))
		expect(t, pipe(t, text, "convert --to json"), compacted(t, text))
	}
}

func TestPublicParsingCases(t *testing.T) {
	for _, file := range testkit.Files(t, "jsontestsuite/test_parsing/*.json") {
		r := run(string(file.Data), "convert --to json")
		switch {
		case json.Valid(file.Data) && utf8.Valid(file.Data):
			expect(t, r.stdout, compacted(t, string(file.Data)))
		case file.Name[0] == 'n' && r.status != statusFailed && strings.Count(r.stdout, "\n") < 2:
			t.Errorf("%s is read as one value: %s", file.Name, r.stdout)
		}
	}
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}

func TestTextFromWindows(t *testing.T) {
	clean := "{\n \"é😀\": \"\uFFFD" + strings.Repeat("😀x", 2000) + "\"\n}\n7\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, save := range map[string]func(string) string{
		"CRLF":     func(s string) string { return s },
		"BOM":      func(s string) string { return "\uFEFF" + s },
		"UTF-16LE": func(s string) string { return inUTF16(binary.LittleEndian, s) },
		"UTF-16BE": func(s string) string { return inUTF16(binary.BigEndian, s) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, line := range []string{"fmt", "convert --to kspack"} {
				expect(t, pipe(t, save(crlf), line), pipe(t, clean, line))
			}
			expect(t, runFrom(iotest.OneByteReader(strings.NewReader(save(crlf))), "fmt").stdout, pipe(t, clean, "fmt"))
			run(save(crlf+`["😀é",]`), "fmt").mustFail(t, statusFailed, "standard input:5:7: invalid character ']'")
		})
	}
}

func TestBadJSON(t *testing.T) {
	for _, c := range []struct{ text, message string }{
		{`{"a":1,}`, ":1:8: invalid character '}'"},
		{"{}\n{}\n  {\"a\" 1}", ":3:8: invalid character '1'"},
		{strings.Repeat("[1]\n", 30000) + "[1] [x]", ":30001:6: invalid character 'x'"},
		{strings.Repeat(`"é" `, 30000) + "?", ":1:120001: invalid character '?'"},
		{"[\n" + strings.Repeat("1,\n", 30000) + "1 2]", ":30002:3: invalid character '2'"},
		{"{\n\"a\":[1", ":2:7: the input ends within a value"},
		{"007", ":1:2: invalid character '0'"},
		{"2024-01-02", ":1:5: invalid character '-'"},
		{"truefalse", ":1:5: invalid character 'f'"},
		{"[1,nul]", ":1:7: invalid character ']'"},
		{`["C:\Users"]`, ":1:6: invalid "},
		{`["\é"]`, ":1:4: invalid character 'é'"},
		{"[NaN]", ":1:2: invalid character 'N'"},
		{"{“a”:1}", ":1:2: invalid character '“'"},
		{"{}\n\uFEFF{}", ":2:1: a byte order mark"},
		{"[\x001\x00]\x00", ":1:2: a zero byte: the input is binary, UTF-32, or UTF-16 without"},
		{"\x81\xa1a\x01", ":1:1: invalid byte 0x81"},
		{`{"a":[0,{"b/c":"caf` + "\xe9" + `"}]}`, ":1:20: at /a/1/b~1c: the text is not valid UTF-8"},
		{"\uFEFF\"\xe9\"", ":1:2: the text is not valid UTF-8"},
		{strings.Repeat("[", 10001), ":1:10001: value is nested too deeply"},
	} {
		run(c.text, "convert --to json").mustFail(t, statusFailed, "mach: standard input"+c.message)
	}
}

func TestGet(t *testing.T) {
	const document = `{"a":[10,{"b":null}],"":{"0":"zero","-":1},"m/~n":18446744073709551615,"\u00e9":{"$binary":"aGk="},"twice":1,"twice":2}`
	for _, format := range []string{"json", "msgpack", "kspack"} {
		data := pipe(t, document, "convert --to "+format)
		for pointer, want := range map[string]string{
			"/a": `[10,{"b":null}]`, "/a/1/b": "null", "//0": `"zero"`, "//-": "1", "/m~1~0n": "18446744073709551615",
			"/é": `{"$binary":"aGk="}`, "/é/$binary": `"aGk="`,
		} {
			expect(t, pipe(t, data+data, "get --from "+format+" "+pointer), strings.Repeat(indented(t, want), 2))
		}
		for pointer, message := range map[string]string{
			"/x/y": "at /x: no such value", "/a/2": "at /a/2: no", "/a/-": "at /a/-: no", "/a/01": "at /a/01: no",
			"/a/0/c": "at /a/0/c: no", "/A": "at /A: no", "/twice": "at /twice: the key is repeated",
		} {
			run(data, "get --from "+format+" "+pointer).mustFail(t, statusFailed, message)
		}
	}
	run("{\"a\":{\"b\":1}}\n{\"a\":{}}", "get /a/b").mustFail(t, statusFailed, ":2:6: at /a/b: no such value")
	run(`{"a":1,"b":tru}`, "get /a").mustFail(t, statusFailed, ":1:15: ")

	const withNaN = "\x82\x01\x02\xa1n\x91\xca\x7f\xc0\x00\x00"
	expect(t, pipe(t, withNaN, "get /$key:1 --from msgpack"), "2\n")
	run(withNaN, "get /n --from msgpack").mustFail(t, statusFailed, "byte 6: at /n/0: JSON cannot hold NaN")
}

func TestAFileOfLinesGetsOneLineForEachValue(t *testing.T) {
	inDirectory(t, nil)
	for _, name := range []string{"out.ndjson", "out.JSONL"} {
		pipe(t, `{"a": [1, 2]} {"a": {"b": 3}}`, "get /a -o "+name)
		expect(t, contentOf(t, name), "[1,2]\n{\"b\":3}\n")
	}
}
