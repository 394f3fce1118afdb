package pack

import (
	"bytes"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/mach/mach/internal/testkit"
)

type flat struct {
	ID    int64
	Name  string `json:",omitempty" msgpack:",omitempty"`
	Ratio float64
	Data  []byte
	Done  bool `json:",omitempty" msgpack:",omitempty"`
	Note  string
}

func usedFlat() any { return &flat{1, "old", 2, []byte("old"), true, "old"} }

// flatVariants returns options, each of which gives a flat struct other code.
func flatVariants() []*Options {
	return []*Options{
		{Format: KSPack}, {Format: KSPack, Flags: ShareInput}, {Format: KSPack, RejectUnknown: true},
		{Format: MessagePack}, {Format: MessagePack, Flags: StructsAsArrays}, {Format: MessagePack, MaxDepth: 1},
	}
}

func TestFlatStructsOfEveryLength(t *testing.T) {
	for _, o := range flatVariants() {
		for size := range shortInput + 50 {
			text := strings.Repeat("0123456789", size)[:size]
			for _, v := range []flat{{Note: text}, {math.MinInt64, text, 1.5, []byte{}, true, "n"}, {Data: []byte(text), Name: text[:size/2]}} {
				var want []byte
				testkit.Portably(func() { want = encode(t, v, o) })
				appended, _ := Append([]byte("x"), &v, o)
				if got := encode(t, v, o); !bytes.Equal(got, want) || string(appended) != "x"+string(want) {
					t.Fatalf("%s: got %x and %x, want %x", o.Format.name, got, appended, want)
				}
				_, _ = decodeBothWays(t, want, usedFlat, o)
			}
		}
	}
}

func TestFlatStructsFromOtherInput(t *testing.T) {
	for _, o := range flatVariants() {
		for _, v := range []any{
			flat{7, "name", 0.5, []byte{1, 2}, true, "note"},
			map[string]any{"Note": nil, "Data": nil, "ID": int8(3), "Other": []any{1, map[string]any{"k": "v"}}},
			map[string]any{"Name": "", "Data": []byte{}, "Ratio": float32(2)},
		} {
			data := encode(t, v, &Options{Format: o.Format, Flags: o.Flags, SortedMaps: true})
			for size := range len(data) + 2 {
				_, _ = decodeBothWays(t, append(data, 0)[:size], usedFlat, o)
			}
			damage(t, data, usedFlat, o)
		}
	}
}

func TestFlatStructsNeedNoPoolAndOwnTheirTexts(t *testing.T) {
	testkit.NeedGenerated(t)
	newEncoder, newDecoder := encoders.New, decoders.New
	restore := func() { encoders, decoders = sync.Pool{New: newEncoder}, sync.Pool{New: newDecoder} }
	defer restore()
	for _, o := range []*Options{{Format: KSPack}, {Format: MessagePack}, {Format: MessagePack, Flags: ShareInput}} {
		want := flat{7, "name", 0.5, []byte{1, 2}, true, "note"}
		restore()
		decode[flat](t, encode(t, &want, o), o)
		encoders, decoders = sync.Pool{}, sync.Pool{}                  // which would panic
		input := append(make([]byte, 0, 4096), encode(t, &want, o)...) // far from the end of a page
		got := decode[flat](t, input, o)
		if o.Flags&ShareInput == 0 {
			clear(input)
		}
		_ = append(got.Data, "overrun"...)
		requireSame(t, got, want)
	}
}
