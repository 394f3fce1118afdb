package kernel

import (
	"bytes"
	"encoding/base64"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/testkit"
)

func randomBytes(r *rand.Rand, data []byte) []byte {
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return data
}

func base64Encoder(t *testing.T) (check func(data []byte)) {
	h := newHarness(t, declining(func(b *ir.Builder, _ ir.Label) { EncodeBase64(b) }))
	return func(data []byte) {
		want := base64.StdEncoding.EncodeToString(data)
		if got, _ := h.run(strings.Repeat(" ", len(want)), address(&data[:1][0]), uint64(len(data))); got != want {
			t.Fatalf("%x is written %q, want %q", data, got, want)
		}
	}
}

var scratch [512]byte

func TestEncodeBase64(t *testing.T) {
	check := base64Encoder(t)
	repeat(func(r *rand.Rand) { check(randomBytes(r, scratch[:200])[r.IntN(50):][:r.IntN(130)]) })
}

func TestDecodeBase64(t *testing.T) {
	h := newHarness(t, declining(func(b *ir.Builder, decline ir.Label) { DecodeBase64(b, ir.A, ir.B, decline, decline) }))
	letters := regexp.MustCompile(`^[A-Za-z0-9+/]*`)
	start := address(&scratch[0])
	check := func(text string) {
		text += `"AAAA`
		encoded := text[:(len(letters.FindString(text))+3)&^3]
		want, err := base64.StdEncoding.DecodeString(encoded)
		got, ok := h.run(text, start, start+400)
		if ok != (err == nil) || ok && (got != encoded || !bytes.Equal(scratch[:uint64(h.Regs[ir.A])-start], want)) {
			t.Fatalf("%q: read %q, ok %t; want %q, %v", text, got, ok, encoded, err)
		}
	}
	repeat(func(r *rand.Rand) {
		text := base64.StdEncoding.EncodeToString(randomBytes(r, make([]byte, 1+r.IntN(90))))
		check(text)
		check(mutate(r, text, "=A"+string([]byte{byte(r.Uint32())})))
	})
	if got, ok := h.run(strings.Repeat("QUJD", 60), start, start+50); ok || len(got)%4 != 0 || len(got) > 100 ||
		string(scratch[:uint64(h.Regs[ir.A])-start]) != strings.Repeat("ABC", len(got)/4) {
		t.Errorf("with little room: read %q, ok %t", got, ok)
	}
}

func TestCheckUTF8(t *testing.T) {
	const edgeBytes = "a\x00\x7F\x80\x8F\x90\x9F\xA0\xA8\xA9\xBF\xC0\xC1\xC2\xDF\xE0\xE1\xE2\xED\xEF\xF0\xF1\xF4\xF5\xFF"
	runes := []rune("aaa\x7F\u0080\u07FF\u0800\u2027\u202A\u3028\uD7FF\uE000\uFFFF\U00010000\U0010FFFF")
	for _, noSeparators := range []bool{false, true} {
		h := newHarness(t, declining(func(b *ir.Builder, decline ir.Label) { CheckUTF8(b, ir.Cursor, ir.Limit, noSeparators, decline) }))
		check := func(text string) {
			want := utf8.ValidString(text) && (!noSeparators || !strings.Contains(text, "\u2028") && !strings.Contains(text, "\u2029"))
			if _, ok := h.run(text, 0, 0); ok != want {
				t.Fatalf("%q: valid is %t", text, ok)
			}
		}
		for pair := range 1 << 16 {
			check(strings.Repeat("a", pair%35) + string([]byte{byte(pair >> 8), byte(pair)}) + "\x80\x80"[:max(0, pair>>12-13)])
		}
		// Long text is taken in groups, which skip the vectors of ASCII.
		for _, piece := range []string{"é", "世", "😀", "\u2028", "\x80", "\xC3", "\xE4\xB8", "\xF0\x9F\x98"} {
			for at := range 2300 {
				check(strings.Repeat("a", at) + piece + strings.Repeat("a", 2300-at))
				check(strings.Repeat("a", at) + piece)
			}
		}
		repeat(func(r *rand.Rand) {
			var text string
			for range 1 + r.IntN(40+r.IntN(2)*r.IntN(200)) {
				text += string(runes[r.IntN(len(runes))])
			}
			check(text)
			check(text + string('\u2028'+r.Int32N(2)))
			check(text[:r.IntN(len(text))])
			check(mutate(r, text, edgeBytes))
			ascii := strings.Repeat("a", r.IntN(100))
			check(ascii + text[:r.IntN(len(text))] + ascii + text[r.IntN(len(text)):] + ascii)
		})
	}
}

func TestValidUTF8(t *testing.T) {
	testkit.NeedGenerated(t)
	m := new(jit.Machine)
	m.Regs[ir.A] = 7
	check := func(text []byte) {
		if got := ValidUTF8(m, text); got != utf8.Valid(text) || m.Regs[ir.A] != 7 {
			t.Fatalf("%d bytes: got %t, and A is %d", len(text), got, m.Regs[ir.A])
		}
	}
	// The pieces end 64 bytes before the end, and after each 32 KiB.
	for _, size := range []int{300, 33_000} {
		for shift := range 10 {
			text := []byte(strings.Repeat("a", shift) + strings.Repeat("é世😀a", size/10))
			check(text)
			for _, end := range []int{len(text) - 64, min(len(text)-8, 32<<10)} {
				for at := end - 6; at < end+6; at++ {
					for _, c := range []byte{'a', 0x80, 0xF0} {
						damaged := bytes.Clone(text)
						damaged[at] = c
						check(damaged)
					}
				}
			}
		}
	}
}
