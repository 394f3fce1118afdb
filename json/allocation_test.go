package json_test

import (
	std "encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

// order is an ordinary message, without maps or methods.
type order struct {
	ID     int64    `json:"id"`
	Buyer  string   `json:"buyer"`
	Note   string   `json:"note,omitempty"`
	Paid   bool     `json:"paid"`
	Tags   []string `json:"tags"`
	Lines  []line   `json:"lines"`
	Refund *line    `json:"refund"`
}

type line struct {
	Item  string
	Price float64
	Sizes []int32
}

func newOrders(n int) []*order {
	orders := make([]*order, n)
	for i := range orders {
		item := line{fmt.Sprint("item é ", i), float64(i) / 8, []int32{int32(i), 2, 3}}
		orders[i] = &order{int64(i), fmt.Sprintf("b%05d", i), "a \"quoted\" <note>", i%2 == 0, []string{"new", "gift"}, []line{item, item}, nil}
		if i%10 == 0 {
			orders[i].Refund = &item
		}
	}
	return orders
}

func standardText(t *testing.T, v any) []byte {
	t.Helper()
	text, err := std.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestEncodingAllocations(t *testing.T) {
	testkit.NeedGenerated(t)
	room := make([]byte, 0, 1<<20)
	for _, v := range []any{&pair{1, 2}, newOrders(1)[0], new(newOrders(50)), new(make([]float64, 1024)), new(slices.Repeat([]any{struct{ *pair }{&pair{1, 2}}}, 50)), strings.Repeat("<", 24)} {
		for _, c := range []struct {
			name   string
			want   float64
			encode func() error
		}{
			{"Marshal", 1, func() error { _, err := json.Marshal(v); return err }},
			{"MarshalString", 1, func() error { _, err := json.MarshalString(v); return err }},
			{"Append", 0, func() error { _, err := json.Append(room, v); return err }},
		} {
			if got := testing.AllocsPerRun(50, orFatal(t, c.encode)); got > c.want {
				t.Errorf("%s(%T) allocates %v times, want %v", c.name, v, got, c.want)
			}
		}
	}
}

func orFatal(t *testing.T, f func() error) func() {
	return func() {
		if err := f(); err != nil {
			t.Fatal(err)
		}
	}
}

func decodingCost(t *testing.T, decode decodeFunc, text []byte, fresh target) (bytes, objects uint64) {
	return testkit.Allocated(orFatal(t, func() error { return decode(text, fresh().Pointer) }))
}

func checkDecodedBytes(t *testing.T, text []byte, fresh target) {
	t.Helper()
	got, _ := decodingCost(t, json.Unmarshal, text, fresh)
	standard, _ := decodingCost(t, std.Unmarshal, text, fresh)
	if limit := standard + standard/4 + 8<<10; got > limit {
		t.Errorf("%d bytes into %T allocate %d bytes, over the limit of %d", len(text), fresh().Pointer, got, limit)
	}
}

func TestDecodingAllocations(t *testing.T) {
	testkit.NeedGenerated(t)
	// Large texts come first, so that hints from them meet the small ones.
	for _, n := range []int{2000, 50, 1} {
		text := standardText(t, newOrders(n))
		checkDecodedBytes(t, text, zero[[]order]())
		checkDecodedBytes(t, text, zero[[]*order]())
		checkDecodedBytes(t, text, zero[[]struct{ Buyer string }]())
		checkDecodedBytes(t, text, zero[[]map[string]any]())
		checkDecodedBytes(t, standardText(t, make([]float64, 20*n)), zero[[]float64]())
		checkDecodedBytes(t, standardText(t, make([]time.Time, n)), zero[[]time.Time]())
		checkDecodedBytes(t, standardText(t, strings.Repeat("text\n", 100*n)), zero[string]())
	}

	text := standardText(t, newOrders(500))
	bytes, objects := decodingCost(t, json.Unmarshal, text, zero[[]order]())
	if _, standard := decodingCost(t, std.Unmarshal, text, zero[[]order]()); objects > standard/4 {
		t.Errorf("Unmarshal allocates %d times, encoding/json %d times", objects, standard)
	}
	inPlace := func(data []byte, v any) error { return json.UnmarshalString(viewOf(data), v) }
	if got, _ := decodingCost(t, inPlace, text, zero[[]order]()); got > bytes+uint64(len(text))/2 {
		t.Errorf("UnmarshalString of %d bytes allocates %d, Unmarshal %d", len(text), got, bytes)
	}
}

func TestCorpusAllocations(t *testing.T) {
	testkit.NeedGenerated(t)
	for _, file := range testkit.Corpus(t) {
		checkDecodedBytes(t, file.Data, zero[any]())
	}
}

func TestSlabStructsAllocations(t *testing.T) {
	testkit.NeedGenerated(t)
	const count = 2000
	text := standardText(t, make([]pair, count))
	if _, objects := decodingCost(t, json.Config{SlabStructs: true}.Unmarshal, text, zero[[]*pair]()); objects > count/10 {
		t.Errorf("%d structs took %d allocations", count, objects)
	}
}
