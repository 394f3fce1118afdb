package json_test

import (
	"bytes"
	std "encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

type rewriteFunc func(dst *bytes.Buffer, src []byte) error

func compareRewrites(t *testing.T, name, text string, rewrite, oracle rewriteFunc) {
	t.Helper()
	got, want := bytes.NewBufferString("kept"), bytes.NewBufferString("kept")
	wantErr := oracle(want, []byte(text))
	watch(t, func() string { return name + "\n" + showInput(text) }, func() string {
		err := recycling(func(src []byte, _ any) error { return rewrite(got, src) })([]byte(text), nil)
		return diffOutputs(got.Bytes(), err, want.Bytes(), wantErr)
	})
}

func checkIndent(t *testing.T, text, prefix, indent string) {
	t.Helper()
	compareRewrites(t, fmt.Sprintf("Indent(%q, %q)", prefix, indent), text,
		func(dst *bytes.Buffer, src []byte) error { return json.Indent(dst, src, prefix, indent) },
		func(dst *bytes.Buffer, src []byte) error { return std.Indent(dst, src, prefix, indent) })
}

func neverFailing(escape func(*bytes.Buffer, []byte)) rewriteFunc {
	return func(dst *bytes.Buffer, src []byte) error {
		escape(dst, src)
		return nil
	}
}

func checkTextFunctions(t *testing.T, text string) {
	t.Helper()
	if got, want := json.Valid([]byte(text)), std.Valid([]byte(text)); got != want {
		t.Fatalf("Valid = %v, want %v\n%s", got, want, showInput(text))
	}
	compareRewrites(t, "Compact", text, json.Compact, std.Compact)
	compareRewrites(t, "HTMLEscape", text, neverFailing(json.HTMLEscape), neverFailing(std.HTMLEscape))
	indent := "\t"
	if len(text) > 10_000 {
		indent = "" // indenting deep texts takes quadratic space
	}
	checkIndent(t, text, "", indent)
}

func randomIndentation(s *random.Source) (prefix, indent string) {
	return random.Pick(s, "", "", " ", "\t", "// "), random.Pick(s, "", " ", "  ", "\t", "··", nested(" ", "", " ", 20))
}

func TestTextFunctions(t *testing.T) {
	property(t, 1000, func(t *testing.T, s *random.Source) {
		text := anyText(s)
		prefix, indent := randomIndentation(s)
		for _, text := range []string{text, damage(s, text)} {
			checkTextFunctions(t, text)
			checkIndent(t, text, prefix, indent)
		}
	})
}

func TestMarshalIndent(t *testing.T) {
	property(t, 200, func(t *testing.T, s *random.Source) {
		v := randomValue(s, s.Type())
		prefix, indent := randomIndentation(s)
		marshal := random.Pick(s, json.MarshalIndent, json.Config{}.MarshalIndent)
		compareEncodes(t, v,
			func(v any) ([]byte, error) { return marshal(v, prefix, indent) },
			func(v any) ([]byte, error) { return std.MarshalIndent(v, prefix, indent) })
	})
}

func TestCompactOfTextThatItsBufferHolds(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for _, items := range []int{1, 60_000} {
			want := "[" + strings.Repeat(`"abcdefg",`, items) + "1]"
			for _, kept := range []int{0, 1, len(want)} {
				src := append(make([]byte, 0, 3*len(want)), want...)
				b := bytes.NewBuffer(src[:kept])
				if err := json.Compact(b, src); err != nil || b.String() != want[:kept]+want {
					t.Errorf("%d bytes after %d of them: got %.60q, %v", len(want), kept, b, err)
				}
			}
		}
		// To make room, the buffer moves what is unread over what has been read.
		const padding, read, unread = 17, `{"a":1}`, "[22222]"
		b := bytes.NewBuffer(append(make([]byte, 0, 32), read+strings.Repeat(" ", padding)+unread...))
		src := b.Next(len(read) + padding)
		if err := json.Compact(b, src); err != nil || b.String() != unread+read {
			t.Errorf("got %q, %v", b, err)
		}
	})
}
