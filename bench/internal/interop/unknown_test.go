package interop

import (
	"fmt"
	"testing"

	shamaton "github.com/shamaton/msgpack/v3"
	vmihailenco "github.com/vmihailenco/msgpack/v5"

	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/kspack"
	"github.com/mach/mach/msgpack"
)

// BenchmarkUnknownFields decodes a struct that names 3 of 40 keys.
func BenchmarkUnknownFields(b *testing.B) {
	want := cases.User{Id: 7, Name: "Ada", Email: "ada@example.com"}
	message := map[string]any{"Id": want.Id, "Name": want.Name, "Email": want.Email}
	others := []any{"some text", 123456, true, 0.25, nil, []string{"a", "b"}, map[string]any{"x": 1, "y": "z"}}
	for i := len(message); i < 40; i++ {
		message[fmt.Sprintf("%c_field%d", 'A'+i, i)] = others[i%len(others)]
	}
	write := msgpack.Config{SortedMaps: true}.Marshal
	for _, l := range []struct {
		name      string
		marshal   func(any) ([]byte, error)
		unmarshal func([]byte, any) error
	}{
		{"kspack", kspack.Config{SortedMaps: true}.Marshal, kspack.Unmarshal},
		{"msgpack", write, msgpack.Unmarshal},
		{"vmihailenco", write, vmihailenco.Unmarshal},
		{"shamaton", write, shamaton.Unmarshal},
		{"msgp", write, func(data []byte, v any) error {
			_, err := v.(*cases.User).UnmarshalMsg(data)
			return err
		}},
	} {
		b.Run(l.name, func(b *testing.B) {
			var got cases.User
			data, err := l.marshal(message)
			for b.Loop() {
				if got = (cases.User{}); err == nil {
					err = l.unmarshal(data, &got)
				}
			}
			if err != nil || got != want {
				b.Fatal(got, err)
			}
		})
	}
}
