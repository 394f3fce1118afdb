package json_test

import (
	"bytes"
	std "encoding/json"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

const mebibyte = 1 << 20

func TestMemoryPitfalls(t *testing.T) {
	cases{
		// Every comparison with encoding/json overwrites the input, as this one does.
		{"M1 values do not alias the input", decoding(zero[everyKind](), everyKindText)},
		{"M1 outputs do not alias each other", checkOutputsAreOwned},
		{"M1 slices own their capacity", checkSlicesAreOwned},
		{"M2 a string keeps little alive", func(t *testing.T) {
			checkRetention(t, 16*(16<<10), func(orders []*order) any { return orders[len(orders)/2].Buyer })
		}},
		{"M3 huge buffers leave the pools", checkHugeBuffersLeave},
		{"M3 pools keep nothing of the caller's", checkPoolsForget},
		{"M4 a record keeps little alive", func(t *testing.T) {
			checkRetention(t, 16*mebibyte/20, func(orders []*order) any { return orders[len(orders)/2] })
		}},
		{"M4 records accept finalizers", checkFinalizers},
		{"M5 bystanders", checkBystanders},
		{"long and short strings waste little", checkMixedLengths},
		{"a stream needs room for one value", checkStreamMemory},
	}.run(t)
}

func decodeOrders(t *testing.T, text []byte) (orders []*order) {
	t.Helper()
	if err := json.Unmarshal(text, &orders); err != nil {
		t.Fatal(err)
	}
	return orders
}

func checkMixedLengths(t *testing.T) {
	for _, long := range []int{600, 1000, 1800, 3000, 4040, 5000} {
		pair := `"` + strings.Repeat("s", 78) + `","` + strings.Repeat("l", long) + `",`
		text := []byte("[" + strings.Repeat(pair, 200) + `""]`)
		allocated, _ := testkit.Allocated(func() {
			if err := json.Unmarshal(text, new([]string)); err != nil {
				t.Fatal(err)
			}
		})
		if float64(allocated) > 1.4*float64(len(text)) {
			t.Errorf("with strings of %d bytes, %d bytes of text take %d", long, len(text), allocated)
		}
	}
}

func checkOutputsAreOwned(t *testing.T) {
	var got, want []any
	for _, n := range []int{1, 300, 2, 1, 300, 0} {
		v := newOrders(n)
		out, err := json.Marshal(v)
		text, textErr := json.MarshalString(v)
		if err != nil || textErr != nil {
			t.Fatal(err, textErr)
		}
		got, want = append(got, out, text), append(want, standardText(t, v), string(standardText(t, v)))
	}
	for _, out := range got {
		if out, ok := out.([]byte); ok {
			clear(out[len(out):cap(out)])
		}
	}
	if diff := testkit.Diff(got, want); diff != "" {
		t.Error(diff)
	}
}

func checkSlicesAreOwned(t *testing.T) {
	text := []byte("[" + strings.Repeat(everyKindText+",", 40) + "{}]")
	var got, want []everyKind
	if err, wantErr := json.Unmarshal(text, &got), std.Unmarshal(text, &want); err != nil || wantErr != nil {
		t.Fatal(err, wantErr)
	}
	for _, v := range got {
		clear(v.Bytes[len(v.Bytes):cap(v.Bytes)])
		clear(v.Raw[len(v.Raw):cap(v.Raw)])
		clear(v.Strings[len(v.Strings):cap(v.Strings)])
		clear(v.Kids[len(v.Kids):cap(v.Kids)])
	}
	if diff := testkit.Diff(got, want); diff != "" {
		t.Error("writing to spare capacity changed a value", diff)
	}
}

// checkRetention keeps one part of each of 16 documents of a mebibyte.
func checkRetention(t *testing.T, limit int64, part func([]*order) any) {
	text := standardText(t, newOrders(mebibyte/230))
	decodeOrders(t, text)
	var kept []any
	before := testkit.SettledHeap()
	for range 16 {
		kept = append(kept, part(decodeOrders(t, bytes.Clone(text))))
	}
	if grown := testkit.SettledHeap() - before; grown > limit {
		t.Errorf("%d bytes stay live, want at most %d", grown, limit)
	}
	runtime.KeepAlive(kept)
	runtime.KeepAlive(text)
}

func roundTrip(t *testing.T, v []string) {
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	orFatal(t, func() error { return json.NewEncoder(io.Discard).Encode(v) })()
	orFatal(t, func() error { return json.Unmarshal(text, new([]string)) })()
	orFatal(t, func() error { return viaDecoder(json.Config{})(text, new(any)) })()
}

func checkHugeBuffersLeave(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that every call draws on the same pool
	small := []string{"a\n"}
	roundTrip(t, small)
	before := testkit.SettledHeap()
	roundTrip(t, []string{strings.Repeat("huge\n", 8*mebibyte/5)})
	onWitness = func() {}
	wide := "{" + strings.Repeat(`"k":{},`, 38_999) + `"k":{"Last":1}}`
	orFatal(t, func() error {
		return json.Unmarshal([]byte(wide), new(map[string]struct {
			Last *jsonWitness
			_    [240]byte
		}))
	})()
	for range 5 {
		for range 200 {
			roundTrip(t, small)
		}
		runtime.GC()
	}
	roundTrip(t, small)
	if grown := testkit.LiveHeap() - before; grown > 2*mebibyte {
		t.Errorf("%d bytes stay live after one huge value among many small ones", grown)
	}
}

func checkPoolsForget(t *testing.T) {
	use := func(text string) map[string]weak.Pointer[byte] {
		input, room := []byte(text), make([]byte, 0, 1<<16)
		old := bytes.Repeat([]byte("old"), 20)
		v := &everyKind{String: viewOf(old), Raw: bytes.Repeat([]byte("1"), 100)}
		if err := json.Unmarshal(input, v); (err == nil) != std.Valid(input) {
			t.Fatal(err)
		}
		orFatal(t, func() error { _, err := json.Append(room, v); return err })()
		return map[string]weak.Pointer[byte]{
			"input": weak.Make(&input[0]), "output": weak.Make(&room[:1][0]), "value": weak.Make(&v.Raw[0]), "old value": weak.Make(&old[0]),
		}
	}
	for _, text := range []string{everyKindText, everyKindText[:len(everyKindText)-1]} {
		pointers := use(text)
		runtime.GC() // only once, which empties no pool
		for name, p := range pointers {
			if p.Value() != nil {
				t.Errorf("the %s is still reachable (valid text: %v)", name, text == everyKindText)
			}
		}
	}
}

// checkFinalizers fails by killing the process, as SetFinalizer does when its
// argument points into a larger allocation.
func checkFinalizers(t *testing.T) {
	want := newOrders(300)
	got := decodeOrders(t, standardText(t, want))
	for _, o := range got {
		runtime.SetFinalizer(o, func(*order) {})
		runtime.SetFinalizer(o, nil)
		if o.Refund != nil {
			runtime.SetFinalizer(o.Refund, func(*line) {})
			runtime.SetFinalizer(o.Refund, nil)
		}
	}
	if diff := testkit.Diff(got, want); diff != "" {
		t.Error(diff)
	}
}

// checkBystanders has another goroutine count in fields that the input does not
// name. A wide store, or the restoring of a whole struct, loses counts.
func checkBystanders(t *testing.T) {
	var v struct {
		Flag    bool
		Tiny    uint8 // exported, but never named
		Small   int16
		mu      sync.Mutex
		Name    string
		Counter int
		Inner   struct {
			List   []int
			hidden int
			Last   [3]uint8
		}
	}
	var stop atomic.Bool
	var worker sync.WaitGroup
	counted := 0
	worker.Go(func() {
		for ; !stop.Load() && v.mu.TryLock(); counted++ {
			v.Tiny++
			v.Counter++
			v.Inner.hidden++
			v.mu.Unlock()
		}
	})
	const text = `{"Flag":true,"Small":-1,"Name":"n","Inner":{"List":[1,2],"Last":[1]}}`
	for range testkit.Cases(20_000) {
		if good, bad := json.UnmarshalString(text, &v), json.UnmarshalString(text[:len(text)-1], &v); good != nil || bad == nil {
			t.Errorf("errors %v and %v", good, bad)
			break
		}
	}
	stop.Store(true)
	worker.Wait()
	if free := v.mu.TryLock(); !free || v.Counter != counted || v.Inner.hidden != counted || v.Tiny != uint8(counted) {
		t.Errorf("counted %d, found %d, %d and %d modulo 256; mutex free: %v", counted, v.Counter, v.Inner.hidden, v.Tiny, free)
	}
}

func checkStreamMemory(t *testing.T) {
	record := `{"A":1,"name":"` + strings.Repeat("n", 1000) + `"}`
	const count = 8000
	for _, inArray := range []bool{false, true} {
		text := strings.Repeat(record+"\n", count)
		if inArray {
			text = "[" + strings.Repeat(record+",", count) + "{}]"
		}
		before := testkit.SettledHeap()
		d := json.NewDecoder(strings.NewReader(text))
		if inArray {
			orFatal(t, func() error { _, err := d.Token(); return err })()
		}
		for range count {
			orFatal(t, func() error { return d.Decode(new(random.Base)) })()
		}
		if grown := testkit.SettledHeap() - before; grown > mebibyte {
			t.Errorf("a decoder holds %d bytes after %d values of %d", grown, count, len(record))
		}
		runtime.KeepAlive(d)
		runtime.KeepAlive(text)
	}
}
