package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/kspack"
	"github.com/mach/mach/msgpack"
)

func fromHex(t testing.TB, text string) string {
	data, err := hex.DecodeString(strings.NewReplacer(" ", "", "-", "").Replace(text))
	check(t, err)
	return string(data)
}

// spellings has JSON and the MessagePack that the specification gives for it.
var spellings = map[string]string{
	`{"$time":"1970-01-01T00:00:01Z"}`:           "d6ff 00000001",
	`{"$time":"1969-12-31T23:59:59.000000002Z"}`: "c70cff 00000002 ffffffffffffffff",
	`{"$time":"0001-01-01T00:00:00Z"}`:           "c70cff 00000000 fffffff1886e0900",
	`[{"s":-1},{"s":1,"n":2},{"a":{"s":0}}]`:     "93 81a173ff 82a17301a16e02 81a161 81a17300",
	`{"b":1,"a":2,"b":3}`:                        "83 a162 01 a161 02 a162 03",
	`[1,1.0,-0.0,1e+21]`:                         "94 01 cb3ff0000000000000 cb8000000000000000 cb444b1ae4d6e2ef50",
	`18446744073709551615`:                       "cf ffffffffffffffff",
	`-9223372036854775808`:                       "d3 8000000000000000",
	`9007199254740993`:                           "cf 0020000000000001",
	`[null,true,false,{},[]]`:                    "95 c0 c3 c2 80 90",
	`{"":"\u0000\"<é😀"}`:                         "81 a0 a9 00223c c3a9 f09f9880",
	`{"$binary":"aGk="}`:                         "c4 02 6869",
	`{"$binary":"aGk=","$type":1}`:               "82 a7 2462696e617279 a4 61476b3d a5 2474797065 01",
	`{"$time":1}`:                                "81 a5 2474696d65 01",
}

// msgpackSpellings is like spellings, for what kspack has no type for.
var msgpackSpellings = map[string]string{
	`{"$ext":"-1:AAAAAH//////////"}`:    "c70cff 00000000 7fffffffffffffff",
	`{"$ext":"7:aGk="}`:                 "d5 07 6869",
	`{"$key:1":0,"1":0,"$key:null":0}`:  "83 01 00 a131 00 c0 00",
	`{"$key:{\"$binary\":\"aGk=\"}":0}`: "81 c4026869 00",
}

func TestSpellings(t *testing.T) {
	for _, table := range []map[string]string{spellings, msgpackSpellings} {
		for text, packed := range table {
			expect(t, pipe(t, text, "convert --to msgpack"), fromHex(t, packed))
			expect(t, pipe(t, fromHex(t, packed), "convert --from msgpack --to json"), text+"\n")
		}
	}
	for text, packed := range spellings {
		expect(t, pipe(t, text, "convert --to kspack", "convert --from kspack --to json"), text+"\n")
		expect(t, pipe(t, text, "convert --to kspack", "convert --from kspack --to msgpack"), fromHex(t, packed))
	}
	for text, want := range map[string]string{
		`-0`: `-0.0`, `1E2`: `100.0`, `0.10000000000000001`: `0.1`, `0e999`: `0.0`, `"\ud83d\ude00\uFFFD"`: "\"😀\uFFFD\"",
	} {
		expect(t, pipe(t, text, "convert --to msgpack", "convert --from msgpack --to json"), want+"\n")
	}
	expect(t, pipe(t, fromHex(t, "ca 3dcccccd"), "fmt --from msgpack"), "0.10000000149011612\n")

	beyondJSON := fromHex(t, "93 ca7fc00001 cbfff0000000000000 81a1ffa1fe")
	expect(t, pipe(t, beyondJSON, "convert --from msgpack --to kspack", "convert --from kspack --to msgpack"), beyondJSON)
}

func TestWhatCannotBeHeld(t *testing.T) {
	deep := strings.Repeat("\x91", 10000)
	for _, c := range []struct{ formats, input, message string }{
		{"json msgpack", "1\n{\"a\":[0,\n 18446744073709551616]}", ":3:2: at /a/1: a 64-bit integer cannot hold 18446744073709551616"},
		{"json kspack", `[-9223372036854775809]`, "at /0: a 64-bit integer cannot hold"},
		{"json msgpack", `{"pi":3.14159265358979323846}`, ":1:7: at /pi: a 64-bit float cannot hold"},
		{"json msgpack", `[9007199254740993.0]`, "at /0: a 64-bit float cannot hold"},
		{"json msgpack", `[1e400]`, "at /0: a 64-bit float cannot hold"},
		{"json msgpack", `[1e-400]`, "at /0: a 64-bit float cannot hold"},
		{"json msgpack", `[1.23e-323]`, "at /0: a 64-bit float cannot hold"},
		{"json msgpack", `{"a":"\ufffd\uDFFFd"}`, "at /a: UTF-8 cannot hold half of a surrogate pair"},
		{"json msgpack", `{"a":{"\ud800":1}}`, ":1:7: at /a/"},
		{"json msgpack", `{"\u001b":{"$binary":"a"}}`, `at "/\x1b": $binary: illegal base64`},
		{"json msgpack", `[{"$ext":"200:"}]`, "at /0: $ext must hold a code"},
		{"json msgpack", `[{"$time":"2024-05-06T07:08:09+02:00"}]`, "at /0: msgpack cannot hold the zone"},
		{"json kspack", `[{"$time":"2024-05-06T07:08:09.0000000001Z"}]`, "at /0: $time must hold"},
		{"json kspack", `[{"s":4294967296}]`, "at /0: in kspack this map would stand for a time"},
		{"json msgpack", `{"$key:[]":1}`, "$key: must be followed by"},
		{"json kspack", `{"a":{"` + strings.Repeat("k", 255) + `":1}}`, "kkk...: kspack cannot hold a key of 255 bytes"},
		{"msgpack json", "\x01\x81\xa1a\x91\xcb\xff\xf0\x00\x00\x00\x00\x00\x00", ": byte 5: at /a/0: JSON cannot hold -Infinity"},
		{"msgpack json", "\x91\xa1\xff", ": byte 1: at /0: JSON cannot hold a string that is not valid UTF-8"},
		{"msgpack json", "\x81\xa1\xff\x01", `: byte 1: at "/\xff": JSON cannot hold a string`},
		{"msgpack json", "\x91\x81\xa5$time\xa1x", "at /0/$time: in JSON this map would stand for"},
		{"msgpack json", "\x81\xa6$key:1\x01", "at /$key:1: in JSON this key would stand for"},
		{"msgpack json", "\x91\x81\x90\x01", ": byte 2: at /0: a key is an array"},
		{"msgpack kspack", "\x91\x81\x07\x01", ": byte 2: at /0/$key:7: kspack cannot hold a key that is an integer"},
		{"msgpack kspack", "\x91\xd4\x07\x01", ": byte 1: at /0: kspack cannot hold extension 7"},
		{"msgpack json", "\x01\x02\x91\xc1", ": byte 3: unknown type code 0xc1"},
		{"msgpack json", "\xdd\xff\xff\xff\xff\x01", ": byte 6: the input ends within a value"},
		{"msgpack json", "\xdb\xff\xff\xff\xffa", ": byte 6: the input ends within a value"},
		{"kspack json", "\x20\x00\xff\xff\xff\xff\xff\xff\xff\xff", ": byte 10: the input ends within a value"},
		{"kspack msgpack", "\x61\x00\x00\x20\x00\x07\x00\x00\x00\x01\x00\x00\x00\x99\x00\x00", ": byte 13: at /0: unknown type code 0x99"},
		{"msgpack kspack", deep + "\x90", ": byte 10000: at /0/0/0/0/0/0/0/0/.../0/0/0/0/0/0/0/0: value is nested too deeply"},
		{"msgpack json", deep + "\xc4\x00", "value is nested too deeply"},
	} {
		run(c.input, "convert --from "+strings.Replace(c.formats, " ", " --to ", 1)).mustFail(t, statusFailed, c.message)
	}
}

func TestLossy(t *testing.T) {
	const zoned = `{"$time":"2024-05-06T07:08:09+02:00"}`
	for text, want := range map[string]string{
		`3.14159265358979323846`: `3.141592653589793`, `1e-400`: `0.0`, `100000000000000000000`: `100000000000000000000.0`,
		zoned: `{"$time":"2024-05-06T05:08:09Z"}`,
	} {
		run(text, "convert --to msgpack").mustFail(t, statusFailed, "cannot hold")
		expect(t, pipe(t, text, "convert --to msgpack --lossy", "convert --from msgpack --to json"), want+"\n")
	}
	kept := `[18446744073709551615,-9007199254740993,` + zoned + "]\n"
	expect(t, pipe(t, kept, "convert --to kspack --lossy", "convert --from kspack --to json"), kept)
	for _, text := range []string{"1e400", strings.Repeat("9", 400)} {
		run(text, "convert --to msgpack --lossy").mustFail(t, statusFailed, "a 64-bit float cannot hold")
	}

	inDirectory(t, map[string]string{"set.binpb": descriptorSet(t)})
	expect(t, pipe(t, `{"oneFloat":37.7749295}`, "convert --to proto --lossy"+threeFlags, "get /oneFloat --from proto"+threeFlags), "37.77493\n")
}

// A float that is accepted must lie within half a unit of the last digit written, or be
// written in its shortest form.
func TestFloatsKeepTheirDigits(t *testing.T) {
	testkit.Seeds(t, 300, func(t *testing.T, seed uint64) {
		s := random.New(seed)
		digits, exponent := fmt.Sprint(s.Uint64()>>s.IntN(20), 1+s.IntN(9)), s.IntN(640)-350
		digits = strings.ReplaceAll(digits, " ", "")
		text := fmt.Sprintf("%se%d", digits, exponent)
		nearest, err := strconv.ParseFloat(text, 64)
		held := err == nil
		if held {
			number := func(text string) *big.Rat { r, _ := new(big.Rat).SetString(text); return r }
			miss := new(big.Rat).Sub(number(text), new(big.Rat).SetFloat64(nearest))
			held = miss.Abs(miss).Cmp(number(fmt.Sprintf("0.5e%d", exponent))) <= 0 || number(text).Cmp(number(fmt.Sprint(nearest))) == 0
		}
		var got float64
		if r := run(text, "convert --to msgpack"); !held {
			r.mustFail(t, statusFailed, "cannot hold")
		} else if err := msgpack.Unmarshal([]byte(r.stdout), &got); err != nil || got != nearest {
			t.Errorf("%s gives %v, %v: %s", text, got, err, r.stderr)
		}
	})
}

func TestAgreesWithTheLibrary(t *testing.T) {
	type record struct {
		ID    uint64
		Count int64
		Name  string
		Blob  []byte
		Ratio float32
		At    time.Time
		Parts []record
	}
	testkit.Seeds(t, 50, func(t *testing.T, seed uint64) {
		s := random.New(seed)
		var newRecord func(parts int) record
		newRecord = func(parts int) record {
			r := record{s.Uint(64) | 1<<63, s.Int(64), s.TextOf(s.IntN(300)), []byte(s.TextOf(1 + s.IntN(300))),
				math.Float32frombits(s.Uint32()), time.Unix(s.Int64N(1<<35), s.Int64N(1e9)).UTC(), []record{}}
			for range parts {
				r.Parts = append(r.Parts, newRecord(0))
			}
			return r
		}
		value := newRecord(s.IntN(20))
		packed, err := msgpack.Marshal(value)
		check(t, err)
		want, err := kspack.Marshal(value)
		check(t, err)
		expect(t, pipe(t, string(packed), "convert --from msgpack --to kspack"), string(want))
		expect(t, pipe(t, string(want), "convert --from kspack --to msgpack"), string(packed))
	})

	var got time.Time
	check(t, kspack.Unmarshal([]byte(pipe(t, `{"$time":"2024-05-06T07:08:09.5+02:00"}`, "convert --to kspack")), &got))
	expect(t, got.Format(time.RFC3339Nano), "2024-05-06T07:08:09.5+02:00")

	zoned, err := kspack.Marshal(got)
	check(t, err)
	expect(t, pipe(t, string(zoned), "get /$time --from kspack"), "\"2024-05-06T07:08:09.5+02:00\"\n")

	const countTooHigh = "10 00 09000000 05000000 11 02 41 00 01"
	expect(t, pipe(t, fromHex(t, countTooHigh), "convert --from kspack --to msgpack"), "\x81\xa1A\x01")
}

func TestCorpusRoundTrip(t *testing.T) {
	for _, file := range testkit.Corpus(t) {
		if testing.Short() && len(file.Data) > 100<<10 {
			continue
		}
		back := pipe(t, string(file.Data), "convert --to msgpack", "convert --from msgpack --to kspack", "fmt --from kspack")
		var got, want any
		check(t, json.Unmarshal([]byte(back), &got))
		check(t, json.Unmarshal(file.Data, &want))
		if diff := testkit.Diff(got, want); diff != "" {
			t.Errorf("%s: %s", file.Name, diff)
		}
	}
}

// FuzzConvert checks that any input is converted or refused, and that what has been
// converted once is not changed by a round trip.
func FuzzConvert(f *testing.F) {
	inDirectory(f, map[string]string{"set.binpb": descriptorSet(f)})
	formats := []string{"json", "msgpack", "kspack", "proto"}
	line := func(from, to string) string {
		if from == "proto" || to == "proto" {
			to += " --delimited" + threeFlags
		}
		return "convert --from " + from + " --to " + to
	}
	for text, packed := range msgpackSpellings {
		f.Add([]byte(text), uint8(0), uint8(1))
		f.Add([]byte(fromHex(f, packed)), uint8(1), uint8(0))
	}
	for from := range formats {
		for to := range formats {
			f.Add([]byte(pipe(f, sampleThree, line("json", formats[from]))), uint8(from), uint8(to))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, fromIndex, toIndex uint8) {
		from, to := formats[fromIndex%4], formats[toIndex%4]
		r := run(string(data), line(from, to))
		if r.status != statusOK {
			r.mustFail(t, statusFailed, "mach: standard input:")
			return
		}
		if back := run(r.stdout, line(to, from)); back.status == statusOK {
			if again := pipe(t, back.stdout, line(from, to)); from != "proto" && to != "proto" && (from != "kspack" || to == "kspack") {
				expect(t, again, r.stdout)
			}
		} else if from != "proto" && to != "proto" && !strings.Contains(back.stderr, "would stand for") {
			t.Errorf("the output cannot be converted back: %s", back.stderr)
		}
	})
}
