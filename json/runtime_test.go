package json_test

import (
	"bytes"
	std "encoding/json"
	"fmt"
	"reflect"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

func TestRuntimePitfalls(t *testing.T) {
	cases{
		{"R2 garbage collector", checkUnderCollection},
		{"R3 fenced input", checkFencedInput},
		{"R3 fenced values", checkFencedValues},
		{"R4 profiler", checkUnderProfiler},
		{"R5 many types", checkManyTypes},
		{"R5 many goroutines", checkFirstUseAtOnce},
	}.run(t)
}

// inParallel starts n goroutines together and reports the first few problems.
func inParallel(t *testing.T, n int, work func(id int) (problem string)) {
	t.Helper()
	start, problems := make(chan struct{}), make(chan string, 3)
	var group sync.WaitGroup
	for id := range n {
		group.Go(func() {
			<-start
			if problem := work(id); problem != "" {
				select {
				case problems <- problem:
				default:
				}
			}
		})
	}
	close(start)
	group.Wait()
	close(problems)
	for problem := range problems {
		t.Error(problem)
	}
}

// specimen is a text that survives decoding into its type and encoding again.
type specimen struct {
	typ  reflect.Type
	text []byte
}

func (s specimen) decodeInto(v any) (problem string) {
	return diffErrors(json.Unmarshal(bytes.Clone(s.text), v), nil)
}

func (s specimen) verify(v any) (problem string) {
	out, err := json.Marshal(v)
	return diffOutputs(out, err, s.text, nil)
}

func (s specimen) roundTrip() (problem string) {
	v := reflect.New(s.typ).Interface()
	return s.decodeInto(v) + s.verify(v)
}

func specimens(t *testing.T) []specimen {
	orders := standardText(t, newOrders(25))
	var untyped any
	if err := std.Unmarshal(orders, &untyped); err != nil {
		t.Fatal(err)
	}
	keyed := map[string][]*order{"a": newOrders(3), "b": newOrders(10)}
	return []specimen{
		{reflect.TypeFor[[]*order](), orders},
		{reflect.TypeFor[[]order](), orders},
		{anyType, standardText(t, untyped)},
		{reflect.TypeOf(keyed), standardText(t, keyed)},
		{reflect.TypeFor[random.List](), standardText(t, linkedList(200))},
	}
}

// checkUnderCollection reads values only after later calls and collections have
// had the chance to reuse their memory, and decodes over values in use.
func checkUnderCollection(t *testing.T) {
	all := specimens(t)
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	inParallel(t, 64, func(id int) string {
		s := all[id%len(all)]
		older := reflect.New(s.typ).Interface()
		problem := s.decodeInto(older)
		for range testkit.Cases(4) {
			newer := reflect.New(s.typ).Interface()
			problem += s.decodeInto(newer) + s.verify(older) + s.decodeInto(older)
			if json.Unmarshal(s.text[:len(s.text)-1], newer) == nil {
				problem += "a cut text was accepted"
			}
			if problem += s.verify(older); problem != "" {
				break
			}
			older = newer
		}
		return problem
	})
}

func checkFencedInput(t *testing.T) {
	fence := testkit.NewFence(t, 1<<10)
	check := func(text string, targets ...target) {
		for _, place := range []func([]byte) []byte{fence.AtEnd, fence.AtStart} {
			input := place([]byte(text))
			for _, fresh := range append(targets, zero[any](), zero[struct{}]()) {
				compareDecodes(t, text, fresh, func(_ []byte, v any) error { return json.Unmarshal(input, v) }, std.Unmarshal)
			}
			compareRewrites(t, "Compact", text, func(dst *bytes.Buffer, _ []byte) error { return json.Compact(dst, input) }, std.Compact)
			compareRewrites(t, "Indent", text,
				func(dst *bytes.Buffer, _ []byte) error { return json.Indent(dst, input, "", " ") },
				func(dst *bytes.Buffer, src []byte) error { return std.Indent(dst, src, "", " ") })
			if got := json.Valid(input); got != std.Valid(input) {
				t.Fatalf("Valid(%#q) = %v", text, got)
			}
		}
	}
	for length := range len(everyKindText) + 1 {
		check(everyKindText[:length], zero[everyKind]())
	}
	const stamp = `"2024-02-29T23:59:59.123456789+05:30"`
	for length := range 100 {
		letters, digits := strings.Repeat("a", length), strings.Repeat("1", length)
		for _, end := range []string{`"`, ``, `\`, `\n"`, `\u00e`, `\ud83d"`, `é"`, "\xf0\x9f"} {
			check(`"`+letters+end, zero[string](), zero[[]byte](), zero[json.RawMessage]())
		}
		for _, text := range []string{digits, "-0." + digits, "1e" + digits} {
			check(text, zero[int64](), zero[uint8](), zero[float64](), zero[json.Number]())
		}
		for _, text := range []string{"", "true", "false", "null", "fals", `{"A":1}`, `{"name":""}`} {
			check(strings.Repeat(" ", length)+text, zero[*bool](), zero[random.Base]())
		}
		check(`{"`+letters+`":1}`, zero[pair](), zero[map[string]int]())
		check(stamp[:min(length, len(stamp)-1)]+`"`, zero[time.Time]())
	}
}

func checkFencedValues(t *testing.T) {
	fence := testkit.NewFence(t, 1<<10)
	for length := range 200 {
		for _, text := range []string{
			strings.Repeat("a", length), strings.Repeat("1", length), strings.Repeat("<", length), strings.Repeat("世", length)[:length],
			`"` + strings.Repeat("a", length) + `"`,
		} {
			for _, place := range []func([]byte) []byte{fence.AtEnd, fence.AtStart} {
				b := place([]byte(text))
				s := viewOf(b)
				checkMarshal(t, []any{s, b, &struct{ S string }{s}, quoted[string]{V: s}, map[string]int{s: 1, "a": 2}, random.TextSlice(b)})
				checkMarshal(t, json.RawMessage(b))
				checkMarshal(t, json.Number(s))
			}
		}
	}
}

func checkUnderProfiler(t *testing.T) {
	all := specimens(t)
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		t.Skip("cannot profile:", err)
	}
	defer pprof.StopCPUProfile()
	end := time.Now().Add(400 * time.Millisecond)
	inParallel(t, len(all), func(id int) (problem string) {
		for problem == "" && time.Now().Before(end) {
			problem = all[id].roundTrip()
		}
		return problem
	})
}

var typesMade int

// unseenSpecimen has a type that no call has met before.
func unseenSpecimen() specimen {
	typesMade++
	name := fmt.Sprint("Unseen", typesMade)
	typ := reflect.StructOf([]reflect.StructField{{Name: name, Type: reflect.TypeFor[int]()}, {Name: "S", Type: reflect.TypeFor[string]()}})
	return specimen{typ, fmt.Appendf(nil, `{%q:%d,"S":"s"}`, name, typesMade)}
}

func checkManyTypes(t *testing.T) {
	const bytesPerType = 32 << 10
	count := testkit.Cases(3000)
	before := testkit.SettledHeap()
	for range count {
		if problem := unseenSpecimen().roundTrip(); problem != "" {
			t.Fatal(problem)
		}
	}
	if grown := testkit.SettledHeap() - before; grown > int64(count)*bytesPerType+mebibyte {
		t.Errorf("%d small types keep %d bytes live", count, grown)
	}
}

func checkFirstUseAtOnce(t *testing.T) {
	for range 3 {
		s := unseenSpecimen()
		inParallel(t, 1000, func(int) string { return s.roundTrip() })
	}
}
