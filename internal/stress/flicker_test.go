//go:build machflicker

package stress

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
	"github.com/mach/mach/json/ast"
)

// The bytes after an input belong to someone else, who may write to them at any time. Generated
// code may load them, but must not rely on two loads giving the same.

// roomAfter is enough for every format to read its input in place.
const roomAfter = 320

var neighbourTokens = []string{
	"0", "1", "9", "-", ".", "e", " ", "\n", `"`, `\`, `\n`, `\u00e9`, `\ud83d`, "a", "é", "世", "\xff", "\x80", "\x00", "\x01",
	",", ":", "{", "}", "[", "]", "<", "=", "Z", "true", "null", "\xa1", "\xc4", "\x91", "\xdb",
}

// neighbour puts inputs before bytes that change, and those before an unreadable page.
type neighbour struct {
	*testing.T
	random *rand.Rand
	fence  *testkit.Fence
}

func newNeighbour(t *testing.T) neighbour {
	testkit.NeedGenerated(t)
	t.Cleanup(func() { jit.Flicker(new(jit.Flickering), [2]jit.Flickering{}) })
	return neighbour{t, rand.New(rand.NewPCG(1, 2)), testkit.NewFence(t, 16<<10)}
}

// token favours the first of the list, which make numbers.
func (n neighbour) token() string {
	return neighbourTokens[n.random.IntN([]int{7, len(neighbourTokens)}[n.random.IntN(2)])]
}

// follower returns what might come after an input whose true rest is given.
func (n neighbour) follower(rest []byte) []byte {
	var text []byte
	switch n.random.IntN(3) {
	case 0:
		text = bytes.Clone(rest)
	case 1:
		for range n.random.IntN(40) {
			text = append(text, n.token()...)
		}
	}
	return append(text, strings.Repeat(n.token(), roomAfter)...)[:roomAfter]
}

// expectSteady checks that outcome is the same whatever happens after data.
func (n neighbour) expectSteady(data, rest []byte, tries int, outcome func(data []byte) string) {
	n.Helper()
	want := outcome(data)
	for range testkit.Cases(tries) {
		after := n.follower(rest)
		fills := [2]jit.Flickering{jit.Flickering(after), jit.Flickering(after)}
		if n.random.IntN(4) == 0 {
			fills[1] = jit.Flickering(n.follower(rest))
		} else {
			copy(fills[1][n.random.IntN(1+n.random.IntN(len(fills[1])))/(1+n.random.IntN(16)):], n.token())
		}
		_, memory := n.fence.Room(append(data[:len(data):len(data)], after...))
		jit.Flicker((*jit.Flickering)(memory[len(data):]), fills)
		for range 8 {
			if got := outcome(memory[:len(data):len(data)]); got != want {
				n.Fatalf("%q before %q: got %s, want %s", data, fills, got, want)
			}
		}
		jit.Flicker(new(jit.Flickering), fills)
	}
}

// eachCut runs expectSteady on each start of data that is at least from bytes long.
func (n neighbour) eachCut(data []byte, from, tries int, outcome func(data []byte) string) {
	n.Helper()
	for i := from; i <= len(data); i++ {
		n.expectSteady(data[:i], data[i:], tries, outcome)
	}
}

// decoding returns what f makes of some data, as text.
func decoding(f format, like any) func(data []byte) string {
	return func(data []byte) string {
		v := newLike(like)
		err := f.Unmarshal(data, v)
		again, _ := f.Marshal(v)
		return fmt.Sprintf("%q and error %v", again, err)
	}
}

func TestFlickerAfterAMessage(t *testing.T) {
	n := newNeighbour(t)
	for _, f := range sharing() {
		values := []any{newEveryKind(), &struct {
			ID   int64
			Name string
		}{1 << 40, "flat"}}
		if f.messages {
			user := &prototest.User{Id: 1 << 40, Name: "name", Age: 300}
			values = []any{user, &three{OneString: "é世", OneInt32: -1, ListInt64: integers(40), ListDouble: floats(20), Labels: map[string]string{"k": "v"}, OneUser: user}}
		} else if !describesItself(f) || !hasStreams(f) {
			continue
		}
		for _, v := range values {
			n.eachCut(f.encoded(t, v), 0, 20, decoding(f, v))
			if !f.messages {
				n.eachCut(f.encoded(t, v), 0, 10, decoding(f, new(struct{ Any any })))
			}
		}
	}
}

func TestFlickerAfterAJSONValue(t *testing.T) {
	n, blank := newNeighbour(t), strings.Repeat(" ", 70) // since Go takes a short input
	for _, c := range []struct {
		text string
		like any
	}{
		{`-12`, new(int64)}, {`12`, new(uint64)}, {`-1.5e+3`, new(float64)}, {`-1.5e+3`, new(float32)}, {`-1.5e+3`, new(json.Number)},
		{`[-1.5e+3,"\n"]`, new(json.RawMessage)}, {`[1.5,"é",true,{"k":null}]`, new(any)}, {`[1, 2]`, new([]int8)},
		{`["x","\xffé\n\u00e9\ud83d\ude00"]`, new([]string)}, {"[\"x\",\"\xffé\"]", new([]string)}, {`"YWJjZA=="`, new([]byte)},
		{`"2024-02-29T23:59:58.12-01:30"`, new(time.Time)}, {`{"1":true}`, new(map[int]bool)},
		{`{"int":"12", "\u0054ext" : "", "other":[1.5e3]}`, new(struct {
			Int  int `json:",string"`
			Text string
		})},
	} {
		n.eachCut([]byte(blank+c.text), len(blank), 200, decoding(formats[0], c.like))
	}
}

func TestFlickerAfterAJSONText(t *testing.T) {
	n := newNeighbour(t)
	for _, lead := range []string{strings.Repeat(" ", 70), `{"pad":[` + strings.Repeat(`"abc",`, 60) + `0],"in":`} {
		for _, text := range []string{`-1.5e+3`, `{"a":[true, -1.5e+3,"é\n\u00e9"], "b" :{"c":null}}}`} {
			n.eachCut([]byte(lead+text), len(lead), 60, func(data []byte) string {
				var out bytes.Buffer
				found, err := ast.Get(data, "b", "c")
				if err == nil {
					out.Write(found.Raw())
				}
				set, setErr := ast.Set(data, 1, "in", "a", 1)
				json.HTMLEscape(&out, data)
				return fmt.Sprintf("%q %v", set, []any{
					err, setErr, errorOf(ast.Parse(data)), errorOf(ast.GetMany(data, ast.Path{"a", 2}, ast.Path{"in", "b"})),
					json.Valid(data), json.Compact(&out, data), json.Indent(&out, data, "", " "), &out,
				})
			})
		}
	}
}

func TestFlickerAfterAValueToEncode(t *testing.T) {
	n := newNeighbour(t)
	for _, f := range formats {
		for _, lead := range []string{"", plain(25), plain(100)} {
			n.eachCut([]byte(lead+"12\n\u2028é\xff"), len(lead), 30, func(memory []byte) string {
				text := alloc.AsString(memory)
				values := []any{&struct{ Text string }{text}, &struct{ Bytes []byte }{memory}, &map[string]int{text: 1}, &[]json.Number{json.Number(text)}, &[]json.RawMessage{memory}}
				if f.messages {
					values = []any{&three{OneString: text}, &three{OneBytes: memory}, &prototest.User{Name: text}}
				}
				var out []any
				for _, v := range values {
					data, err := f.Marshal(v)
					out = append(out, data, err)
				}
				return fmt.Sprintf("%q", out)
			})
		}
	}
}
