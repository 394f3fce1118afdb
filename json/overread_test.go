package json_test

import (
	std "encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

// After a value, generated code reads closers and a guessed key with no look at its limit. This
// puts the longest such run between each kind of value and an unreadable page, and fails by a fault.
func TestLongestRunAfterEachValue(t *testing.T) {
	const closers = 10
	fence, key := testkit.NewFence(t, 4096), strings.Repeat("k", 61)
	for _, c := range []struct {
		value             reflect.Type
		start, piece, end string
	}{
		{reflect.TypeFor[std.Number](), "1", "1", ""},
		{reflect.TypeFor[std.Number](), `"1`, "1", `"`},
		{reflect.TypeFor[float64](), "1.1", "1", "e10"},
		{reflect.TypeFor[int](), "", " ", "123456789"},
		{reflect.TypeFor[time.Time](), "", " ", `"2020-01-02T03:04:05.123456789+01:00"`},
		{reflect.TypeFor[string](), `"`, "a", `"`},
		{reflect.TypeFor[string](), `"`, `\"`, `"`},
		{reflect.TypeFor[string](), `"`, "\xff", `\ud83d\ude00"`},
		{reflect.TypeFor[[]byte](), `"`, "abcd", `"`},
		{reflect.TypeFor[std.RawMessage](), `"`, `\r`, `"`},
		{reflect.TypeFor[std.RawMessage](), `{"a":"`, "a", `"}`},
		{reflect.TypeFor[quoted[string]](), `{"V":"\"`, "a", `\""}`},
	} {
		nested := c.value
		for range closers {
			nested = reflect.ArrayOf(1, nested)
		}
		target := reflect.StructOf([]reflect.StructField{
			{Name: "Lead", Type: reflect.TypeFor[string]()}, {Name: "Value", Type: nested},
			{Name: "Key", Type: reflect.TypeFor[int](), Tag: reflect.StructTag(`json:"` + key + `"`)},
		})
		for n := range 140 {
			value := strings.Repeat("[", closers) + c.start + strings.Repeat(c.piece, n) + c.end + strings.Repeat("]", closers)
			for cut := 40; cut <= len(key); cut += 7 {
				text := `{"Lead":"` + strings.Repeat("x", 400) + `","Value":` + value + `,"` + key[:cut] + `":1}`
				if err := json.Unmarshal(fence.AtEnd([]byte(text)), reflect.New(target).Interface()); err != nil {
					t.Fatalf("%s: %v", text, err)
				}
			}
		}
	}
}
