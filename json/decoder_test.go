package json_test

import (
	std "encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// stream is a text and the way in which a reader delivers it.
type stream struct {
	text        string
	largestRead int    // 0 for no limit
	seed        uint64 // if not 0, reads have random sizes up to largestRead, or are empty
	end         error  // in place of io.EOF
	endEarly    bool   // the end comes together with the last bytes
}

type streamReader struct {
	stream
	sizes *random.Source
}

func (s stream) open() *streamReader { return &streamReader{s, random.New(s.seed)} }

func (r *streamReader) Read(p []byte) (int, error) {
	size := len(p)
	if r.largestRead > 0 {
		size = min(size, r.largestRead)
	}
	if r.seed != 0 && !r.sizes.OneIn(2) {
		size = r.sizes.IntN(size + 1)
	}
	n := copy(p[:size], r.text)
	r.text = r.text[n:]
	switch {
	case r.text != "" || n > 0 && !r.endEarly:
		return n, nil
	case r.end != nil:
		return n, r.end
	}
	return n, io.EOF
}

// decoder is what the two packages' Decoders have in common.
type decoder interface {
	Decode(v any) error
	Token() (json.Token, error)
	More() bool
	InputOffset() int64
	Buffered() io.Reader
	UseNumber()
	DisallowUnknownFields()
}

// op is one call on a decoder.
type op string

const (
	opDecode    op = "Decode"
	opToken     op = "Token"
	opMore      op = "More"
	opBuffered  op = "Buffered"
	opUseNumber op = "UseNumber"
	opDisallow  op = "DisallowUnknownFields"
)

func repeated(o op, n int) []op { return slices.Repeat([]op{o}, n) }

// outcome is what a caller can see after an op.
type outcome struct {
	Result any
	Offset int64
}

func perform(o op, d decoder, r *streamReader, fresh target) (out outcome, err error) {
	switch o {
	case opDecode:
		destination := fresh()
		out.Result, err = destination, d.Decode(destination.Pointer)
	case opToken:
		out.Result, err = d.Token()
	case opMore:
		out.Result = d.More()
	case opBuffered:
		// How much is buffered is free, but with the unread text it makes the rest.
		var buffered []byte
		buffered, err = io.ReadAll(d.Buffered())
		out.Result = string(buffered) + r.text
	case opUseNumber:
		d.UseNumber()
	case opDisallow:
		d.DisallowUnknownFields()
	}
	out.Offset = d.InputOffset()
	return out, err
}

// checkStream makes the same calls on both decoders, going on after errors.
// Results are compared again at the end, when the buffer has moved on.
func checkStream(t *testing.T, s stream, script []op, fresh target) {
	t.Helper()
	gotReader, wantReader := s.open(), s.open()
	gotDecoder, wantDecoder := json.NewDecoder(gotReader), std.NewDecoder(wantReader)
	var got, want []outcome
	describe := func() string {
		return fmt.Sprintf("%s\n%s\nreads: largest %d, seed %d, end %v, early %v\ncalls: %s", showType(fresh().Pointer), showInput(s.text),
			s.largestRead, s.seed, s.end, s.endEarly, testkit.Clip(fmt.Sprint(script)))
	}
	watch(t, describe, func() string {
		for i, o := range script {
			wanted, wantErr := perform(o, wantDecoder, wantReader, fresh)
			result, err := perform(o, gotDecoder, gotReader, fresh)
			if problem := diffErrors(err, wantErr) + testkit.Diff(result, wanted); problem != "" {
				return fmt.Sprintf("call %d, %s, to offset %d: %s", i, o, wantDecoder.InputOffset(), problem)
			}
			if len(s.text) < 1<<16 {
				got, want = append(got, result), append(want, wanted)
			}
		}
		return testkit.Diff(got, want)
	})
}

func randomStream(s *random.Source, text string) stream {
	out := stream{text: text, largestRead: random.Pick(s, 0, 0, 1, 3, 40, 700), seed: s.Uint64N(3) * s.Uint64(), endEarly: s.OneIn(3)}
	if s.OneIn(6) {
		// A string or literal that ends just as the reader fails may count as
		// complete or not, so the failure comes elsewhere.
		out.text, out.end = strings.TrimRight(text[:s.IntN(len(text)+1)], `"el`), errReader
	}
	return out
}

func randomScript(s *random.Source, n int, usual ...op) []op {
	script := make([]op, n)
	for i := range script {
		script[i] = random.Pick(s, usual...)
		if s.OneIn(8) {
			script[i] = random.Pick(s, opMore, opMore, opBuffered, opBuffered, opToken, opDecode, opUseNumber, opDisallow)
		}
	}
	return script
}

func TestDecoderTypedValues(t *testing.T) {
	property(t, 500, func(t *testing.T, s *random.Source) {
		typ := s.Type()
		values := make([]string, 1+s.IntN(6))
		for i := range values {
			values[i] = textFor(s, typ)
		}
		text := strings.Join(values, random.Pick(s, "\n", "\n", "", " ", "\r\n"))
		script := randomScript(s, len(values)+3, opDecode)
		if s.OneIn(2) {
			text = "[" + strings.Join(values, random.Pick(s, ",", " ,\n")) + "]"
			script = slices.Concat([]op{opToken}, slices.Repeat([]op{opMore, opDecode}, len(values)), []op{opMore, opToken}, script[:3])
		}
		checkStream(t, randomStream(s, sometimesDamaged(s, text)), script, randomTarget(s, typ))
	})
}

func TestDecoderMixedCalls(t *testing.T) {
	property(t, 1500, func(t *testing.T, s *random.Source) {
		text := sometimesDamaged(s, anyText(s)+random.Pick(s, "", " ", "\n")+anyText(s))
		usual := random.Pick(s, []op{opToken}, []op{opToken, opMore}, []op{opToken, opToken, opToken, opMore, opDecode})
		fresh := random.Pick(s, zero[any](), zero[any](), zero[json.RawMessage](), zero[random.Base](), zero[string]())
		checkStream(t, randomStream(s, text), randomScript(s, 60, usual...), fresh)
	})
}

func TestStreamPitfalls(t *testing.T) {
	everyWay := func(end error, texts ...string) func(*testing.T) {
		return func(t *testing.T) {
			for _, text := range texts {
				for _, largestRead := range []int{0, 1, 2, 7} {
					s := stream{text: text, largestRead: largestRead, end: end, endEarly: largestRead == 2}
					checkStream(t, s, repeated(opDecode, 5), zero[any]())
					checkStream(t, s, repeated(opDecode, 5), zero[random.Base]())
					checkStream(t, s, repeated(opToken, 10), zero[any]())
				}
			}
		}
	}
	cases{
		{"J25 cut anywhere", everyWay(nil, `{"a":-12.5e3,"b":"é世😀\"\ud83d\ude00"} 123 45`, `"\\""\\\""truefalse[]1{}null`)},
		{"J26 clean and unclean ends", everyWay(nil, ``, ` `, `{"a":1`, `tru`, `{"a":""x"}`, `1 -`, `1.`, `"a\`, `[] ]`, `{} ,{}`)},
		{"J27 reader fails", everyWay(errReader, ``, `{"a":"bc`, `{"a":1} `, `12`, `[1,`)},
		{"J28 endless malformed key", everyWay(nil, `{"`+strings.Repeat("\xbf", 2000))},
		{"type error then more", everyWay(nil, `{"A":"x"} {"A":1e999} {"A":2}`)},
		{"bad target then more", func(t *testing.T) {
			checkStream(t, stream{text: `1 2 x`}, repeated(opDecode, 3), func() random.Destination { return random.Destination{} })
		}},
		{"deep", func(t *testing.T) {
			for _, depth := range []int{10_000, 10_001} {
				checkStream(t, stream{text: nested("[", "", "]", depth), largestRead: 999}, repeated(opDecode, 2), zero[any]())
			}
		}},
		// Scanning again from the start after each read would not finish.
		{"long value byte by byte", func(t *testing.T) {
			text := `["` + strings.Repeat("a", 1<<19) + `",` + strings.Repeat("[1],", 1<<17) + strings.Repeat(" ", 1<<18) + `0]`
			checkStream(t, stream{text: text, largestRead: 1}, repeated(opDecode, 2), zero[json.RawMessage]())
		}},
	}.run(t)
}

// readerFunc is an io.Reader.
type readerFunc func(p []byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestDecoderDoesNotWait(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for _, text := range []string{`{}`, `{"A":"}\\"}`, ` [[1],"]"]`, "12\n", `"a" `, "true\n", everyKindText} {
			for _, largestRead := range []int{0, 1, 5} {
				stalled := readerFunc(func([]byte) (int, error) {
					t.Errorf("Decode read on after %#q, in reads of %d", text, largestRead)
					return 0, io.EOF
				})
				var v any
				if err := json.NewDecoder(io.MultiReader(stream{text: text, largestRead: largestRead}.open(), stalled)).Decode(&v); err != nil {
					t.Errorf("Decode(%#q): %v", text, err)
				}
			}
		}
	})
}

// TestDecodersInterleaved shows that live decoders share no buffer.
func TestDecodersInterleaved(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		decoders := make([]*json.Decoder, 8)
		for i := range decoders {
			decoders[i] = json.NewDecoder(strings.NewReader(strings.Repeat(fmt.Sprintf(`{"A":%d,"name":"n%[1]d"}`, i), 500)))
		}
		for n := range 500 * len(decoders) {
			i := n % len(decoders)
			var got random.Base
			if err := decoders[i].Decode(&got); err != nil || got != (random.Base{A: i, Name: fmt.Sprint("n", i)}) {
				t.Fatalf("decoder %d gave %+v, %v", i, got, err)
			}
		}
	})
}
