package jsonscan_test

import (
	"bytes"
	std "encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

func index(text []byte) []jsonscan.Token {
	m := jsonscan.Get()
	defer m.Release()
	m.SetInput(text)
	if tokens, valid := m.Index(nil, jsonwire.MaxDepth); valid {
		return tokens
	}
	return nil
}

// sameIndex lets up to cut strings, in each of which a run may have ended, not be known to be plain.
func sameIndex(got, want []jsonscan.Token, cut int) bool {
	unknown := 0
	return slices.EqualFunc(got, want, func(g, w jsonscan.Token) bool {
		if g != w && !g.Plain() && g.Offset() == w.Offset() && g.End() == w.End() {
			unknown++
			return unknown <= cut
		}
		return g == w
	})
}

// manyStrings starts a list for which the walkers that use a map are chosen.
var manyStrings = "[" + strings.Repeat(`"s",`, 128)

// checkWalkers gives text to each walker, and compares it with encoding/json or its Go twin.
func checkWalkers(t *testing.T, fence *testkit.Fence, text string) {
	t.Helper()
	checkRuns(t, fence, text, 0)
	checkLongText(t, fence, manyStrings+text+"]")
}

// checkLongText allows for a run that ends near the end of the page, and for one in each 2 KiB.
func checkLongText(t *testing.T, fence *testkit.Fence, text string) {
	t.Helper()
	checkRuns(t, fence, text, 1+len(text)/(2<<10))
}

func checkRuns(t *testing.T, fence *testkit.Fence, text string, cutStrings int) {
	t.Helper()
	var want, got bytes.Buffer
	valid := std.Compact(&want, []byte(text)) == nil
	var wantTokens []jsonscan.Token
	testkit.Portably(func() { wantTokens = index([]byte(text)) })
	for _, place := range []func([]byte) []byte{fence.AtStart, fence.AtEnd} {
		data := place([]byte(text))
		got.Reset()
		if err := json.Compact(&got, data); json.Valid(data) != valid || (err == nil) != valid || got.String() != want.String() {
			t.Fatalf("%.300q: Valid = %v, want %v; Compact gave %.300q, %v", text, json.Valid(data), valid, &got, err)
		}
		if tokens := index(data); !sameIndex(tokens, wantTokens, cutStrings) {
			t.Fatalf("%.300q: the index is %.300s, want %.300s", text, fmt.Sprint(tokens), fmt.Sprint(wantTokens))
		}
	}
	raw := []std.RawMessage{std.RawMessage(text)}
	wantEmbedded, _ := std.Marshal(raw)
	if embedded, err := json.Marshal(raw); !bytes.Equal(embedded, wantEmbedded) {
		t.Fatalf("%.300q: Marshal gave %.300q, %v", text, embedded, err)
	}
}

func TestMembersOfEveryLength(t *testing.T) {
	fence := testkit.NewFence(t, 4096)
	for _, keyLength := range []int{0, 1, 12, 13, 14, 15, 16, 28, 29, 30, 31, 32, 33, 54, 55, 56, 57, 63, 64} {
		for length := range 68 {
			key, value := strings.Repeat("k", keyLength), strings.Repeat("v", length)
			for _, member := range []string{
				`"%s":"%s"`, `"%s": "%s"`, `"%s":  "%s"`, `"%s" :"%s"`, `"%sé":"%s"`, `"%s":"%sé"`, `"%s\":":"%s"`, `"%s":"%s\""`,
				`"%s":["%s"]`, "\"%s\":\"%s\n\"", `"%s":"%s`, `"%s""%s"`, `"%s":"%s""`, `"%s":%s`,
			} {
				checkWalkers(t, fence, "{"+fmt.Sprintf(member, key, value)+"}")
			}
		}
	}
}

// A number is measured by a mask that starts at the token before it, where that reaches far enough.
func TestNumbersAfterEachToken(t *testing.T) {
	fence := testkit.NewFence(t, 4096)
	for before := 1; before < 70; before += 1 + before/40 {
		for _, digits := range []int{1, 2, 20, 29, 30, 31, 32, 33, 62, 63, 64, 126, 127, 128} {
			first, run := strings.Repeat("7", before), strings.Repeat("1", digits)
			for _, form := range []string{"%s", "-%s", "0.%s", "%se5", "1E-%s", "0%s", "%s.", "%se+", "-%s-", "+%s"} {
				number := fmt.Sprintf(form, run)
				checkWalkers(t, fence, `[`+first+`,`+number+`,-0.5,"s",1]`)
				checkWalkers(t, fence, `{"`+first+`":`+number+`,"`+first+`": `+number+`}`)
			}
		}
	}
}

// One run of a walker that uses a map ends after 8 KiB, within any kind of token.
func TestTokensAcrossTheEndOfAMap(t *testing.T) {
	fence := testkit.NewFence(t, 1<<14)
	long := strings.Repeat("x", 120)
	tokens := `{"key":"text","n":-12.5e3,"` + long + `":[1,22,333,"é","a\nb",true],  "s":"` + long + `\"","l":` + strings.Repeat("9", 50) + `}`
	for shift := range len(tokens) + 64 {
		start := manyStrings + `"` + strings.Repeat("p", 8<<10-len(manyStrings)-shift+32) + `",`
		checkLongText(t, fence, start+tokens+`,`+tokens+`]`)
		for _, at := range []int{shift - 35, shift - 34, shift - 20} {
			if 0 <= at && at < len(tokens) {
				checkLongText(t, fence, start+tokens[:at]+"\x01"+tokens[at+1:]+`,`+tokens+`]`)
			}
		}
	}
}

// White space can carry a walker past the end of its run, and the map must reach further still.
func TestStringAfterSpaceAtTheEndOfAMap(t *testing.T) {
	fence := testkit.NewFence(t, 1<<14)
	start := "[" + strings.Repeat(`"s",`, 2047) // three bytes short of the end
	for spaces := range 36 {
		for length := 20; length < 70; length += 3 {
			for _, form := range []string{`"%s"`, `"%s\qx"`, "\"%s\x01x\"", `{"%s":"x"}`, `{"k":"%s"}`} {
				item := fmt.Sprintf(form, strings.Repeat("x", length))
				checkLongText(t, fence, start+strings.Repeat(" ", spaces)+item+strings.Repeat(`,"s"`, 80)+"]")
			}
		}
	}
}

func TestIndentedDocuments(t *testing.T) {
	fence := testkit.NewFence(t, 1<<17)
	testkit.Seeds(t, 300, func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		word := func() string { return strings.Repeat("x", r.IntN(70)) }
		items := make([]any, 250)
		for i := range items {
			items[i] = []any{word(), map[string]any{word(): word()}, map[string]any{word(): r.Int()}, r.Float64()}[r.IntN(4)]
		}
		text, _ := std.MarshalIndent([]any{[]any{items}}, "", strings.Repeat(" ", r.IntN(11)))
		checkLongText(t, fence, string(text))
	})
}

func TestEscapesAtEveryOffset(t *testing.T) {
	fence := testkit.NewFence(t, 4096)
	for gap := range 2*ir.BlockSize + 4 {
		for _, escape := range []string{`\"`, `\\`, `\\\"`, `\\\\`, `\r`, `\u00e9`, `\n<`, `\`, `\x`, `\\"`, "\\n\x01", `\u00g9`, `\r\u00e9\x`} {
			start := `["<<<\n` + strings.Repeat("x", gap) + escape
			for _, end := range []string{``, `"]`, strings.Repeat("y", ir.BlockSize) + `"]`} {
				checkWalkers(t, fence, start+end)
			}
		}
	}
}

// Generated code stops now and then within a long string, and never within an escape.
func TestEscapesAcrossStops(t *testing.T) {
	fence := testkit.NewFence(t, 1<<17)
	for _, start := range []string{`"`, `"\"x`} {
		for _, escape := range []string{`\"`, `\\`, `\r`, `\u00e9`} {
			checkWalkers(t, fence, start+strings.Repeat(escape, 120_000/len(escape))+`"`)
		}
	}
}

func TestWhiteSpaceThatDefiesGuessing(t *testing.T) {
	fence := testkit.NewFence(t, 1<<14)
	testkit.Seeds(t, 100, func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		lengths := []int{0, r.IntN(5), r.IntN(5), r.IntN(70)}
		var text strings.Builder
		for token := range strings.FieldsSeq(`{ "a" : [ 1 , [ ] , "b" , { "c" : null , "d" : { } } ] , "e" : "f" }`) {
			text.WriteString(token + strings.Repeat(" \n\t\r", 20)[:lengths[r.IntN(len(lengths))]])
		}
		checkWalkers(t, fence, text.String())
	})
}

// Compact only validates until it meets white space, and copies tokens from there on.
func TestFirstWhiteSpaceAtEachToken(t *testing.T) {
	fence := testkit.NewFence(t, 1<<14)
	tokens := strings.Fields(`{ "a" : [ 1 , 22 , [ ] , "b" , { "c" : null , "d" : { } } ] , "e" : "f" , "g" : -5 , "h\n" : "é" }`)
	for at := range len(tokens) + 1 {
		for _, space := range []string{" ", "\n", "  ", " x", "\x00"} {
			text := strings.Join(tokens[:at], "") + space + strings.Join(tokens[at:], "")
			checkWalkers(t, fence, text)
			checkLongText(t, fence, "["+strings.Repeat(`"s",`, 2030)+text+"]") // near the end of a map
		}
	}
}
