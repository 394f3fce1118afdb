package json_test

import (
	std "encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

// The tests in this file reach a slice or map from within one of its own items.

// onWitness runs whenever a witness is decoded.
var onWitness func()

type (
	jsonWitness struct{ ID int }
	textWitness struct{ Text string }
	keyWitness  string
)

func (w *jsonWitness) UnmarshalJSON(text []byte) error {
	onWitness()
	return std.Unmarshal(text, &w.ID)
}

func (w *textWitness) UnmarshalText(text []byte) error {
	onWitness()
	w.Text = string(text)
	return nil
}

func (w *keyWitness) UnmarshalText(text []byte) error {
	onWitness()
	*w = keyWitness(text)
	return nil
}

type catalogue struct {
	Name     string
	Direct   []jsonWitness
	Behind   []struct{ Text *textWitness }
	ByName   map[string]jsonWitness
	ByKey    map[keyWitness]int
	Sections []catalogue
	Volumes  map[string]*catalogue
}

func catalogueText(items, levels int) string {
	list := func(format string) string {
		parts := make([]string, items)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, i+1)
		}
		return strings.Join(parts, ",")
	}
	text := fmt.Sprintf(`{"Name":"n%d","Direct":[%s],"Behind":[%s],"ByName":{%s},"ByKey":{%s}`, levels,
		list(`%d`), list(`{"Text":"t%d"}`), list(`"k%d":%[1]d`), list(`"k%d":%[1]d`))
	if levels > 0 {
		inner := catalogueText(3, levels-1)
		text += fmt.Sprintf(`,"Sections":[%s,{},%[1]s],"Volumes":{"a":%[1]s,"b":%[1]s}`, inner)
	}
	return text + "}"
}

// sightings returns the whole target as each method found it, and as it was in the end.
func sightings(t *testing.T, decode decodeFunc, text string) (seen []string) {
	var root catalogue
	onWitness = func() { seen = append(seen, string(standardText(t, root))) }
	if err := decode([]byte(text), &root); err != nil {
		t.Fatal(err)
	}
	onWitness()
	return seen
}

func TestMethodsSeeTheItemsBeforeThem(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for _, text := range []string{catalogueText(1, 0), catalogueText(300, 0), catalogueText(3, 2), catalogueText(40, 1)} {
			var want []string
			if testkit.Portably(func() { want = sightings(t, json.Unmarshal, text) }); exactErrors {
				want = sightings(t, std.Unmarshal, text) // encoding/json/v2 would also show the spare capacity
			}
			got := sightings(t, json.Unmarshal, text)
			if len(got) != len(want) {
				t.Fatalf("%d calls, want %d", len(got), len(want))
			}
			for i := range got {
				if got[i] != want[i] {
					t.Fatalf("call %d saw\n%s\nwant\n%s", i, testkit.Clip(got[i]), testkit.Clip(want[i]))
				}
			}
		}
	})
}

func TestElementsThatAMethodKeptStayIntact(t *testing.T) {
	type entry struct {
		Number int
		Link   *jsonWitness
	}
	const count = 2000
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, `,{"Number":%d,"Link":1}`, i)
	}
	testkit.Engines(t, func(t *testing.T) {
		var kept []*entry
		for range 3 {
			var list []entry
			onWitness = func() { kept = append(kept, &list[len(list)-1]) }
			if err := json.Unmarshal([]byte("["+text.String()[1:]+"]"), &list); err != nil {
				t.Fatal(err)
			}
		}
		for i, e := range kept {
			if e.Number != i%count || e.Link == nil {
				t.Fatalf("element %d became %+v", i, *e)
			}
		}
	})
}

type family struct {
	Age    int
	Parent *family
	Kids   []family
}

// ages decodes into a family whose children point to it, and returns theirs.
func ages(decode decodeFunc, text string) (ages []int, err error) {
	root := &family{Kids: make([]family, 3)}
	for i := range root.Kids {
		root.Kids[i].Parent = root
	}
	root.Kids = root.Kids[:1]
	err = decode([]byte(`{"Kids":[`+text+`]}`), root)
	for _, kid := range root.Kids[:cap(root.Kids)][:len(root.Kids)] {
		ages = append(ages, kid.Age)
	}
	return ages, err
}

func TestAnElementMayChangeItsOwnSlice(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		// These are the results of the classic encoding/json. It panics on the last two.
		for text, want := range map[string][]int{
			`{"Parent":{"Kids":[]}}`:                                        nil,
			`{"Age":1},{"Parent":{"Kids":[{"Age":7}]}}`:                     {7},
			`{"Age":1},{"Parent":{"Kids":[{"Age":7}]}},{"Age":3}`:           {7, 0, 3},
			`{"Parent":{"Kids":[{},{},{},{"Age":4},{}]}},{"Age":2} , {},{}`: {0, 2, 0, 4},
			`{"Parent":{"Kids":[]}},{"Age":2}`:                              {0, 2},
			`{},{},{"Parent":{"Kids":null}},{"Age":4}`:                      {0, 0, 0, 4},
		} {
			if got, err := ages(json.Unmarshal, text); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got %v (%v), want %v", text, got, err, want)
			}
		}
	})
}

func TestAMethodMaySwapInAShorterSlice(t *testing.T) {
	type entry struct {
		Number int
		Link   jsonWitness
	}
	testkit.Engines(t, func(t *testing.T) {
		list, other := make([]entry, 8), make([]entry, 8)
		onWitness = func() { list = other[:1:1] }
		err := json.Unmarshal([]byte(`[{},{"Link":1},{"Number":77}]`), &list)
		if err != nil || !slices.Equal(list, []entry{{}, {}, {Number: 77}}) || !slices.Equal(other, make([]entry, 8)) {
			t.Errorf("got %v (%v), and %v around the shorter slice", list, err, other)
		}
	})
}

func TestAMethodMayClipItsSlice(t *testing.T) {
	type entry struct{ Link *jsonWitness }
	testkit.Engines(t, func(t *testing.T) {
		for _, more := range []int{2, 40} {
			list := make([]entry, 0, 64)
			onWitness = func() { list = slices.Clip(list) }
			watch(t, func() string { return "a clipped slice" }, func() string {
				err := json.Unmarshal([]byte(`[{"Link":1}`+strings.Repeat(`,{}`, more)+`]`), &list)
				if header := reflect.ValueOf(list); err != nil || header.Len() != 1+more || header.Cap() <= more {
					return fmt.Sprintf("length %d and capacity %d (%v)", header.Len(), header.Cap(), err)
				}
				return ""
			})
		}
	})
}

type zeroWitness struct{ A, B int }

func (*zeroWitness) IsZero() bool {
	onWitness()
	return false
}

func TestAMethodMayReplaceWhatItsInterfaceHolds(t *testing.T) {
	type wrapper struct {
		P *zeroWitness `json:",omitzero"`
	}
	testkit.Engines(t, func(t *testing.T) {
		for levels := range 50 { // later calls know the type, and the deepest have no room for a copy
			box := &struct{ V any }{wrapper{&zeroWitness{1, 2}}}
			inner, collected := weak.Make(box.V.(wrapper).P), false
			var root any = box
			for range levels {
				root = struct{ W *any }{new(root)}
			}
			onWitness = func() {
				box.V = "another type"
				runtime.GC()
				collected = inner.Value() == nil
			}
			if compareEncodes(t, root, json.Marshal, returning(nested(`{"W":`, `{"V":{"P":{"A":1,"B":2}}}`, `}`, levels))); collected {
				t.Fatalf("the value was collected at %d levels", levels)
			}
		}
	})
}

type spellingWitness int

func (w spellingWitness) MarshalText() ([]byte, error) {
	onWitness()
	return fmt.Append(nil, int(w)), nil
}

func TestAKeyMayReplaceWhatItsInterfaceHolds(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for _, size := range []int{1, 1, 40} { // the last outgrows the listing of those before
			entries := map[spellingWitness]bool{}
			for i := range size {
				entries[spellingWitness(i)] = true
			}
			box := &struct{ V any }{entries}
			onWitness = func() {}
			want := standardText(t, box)
			onWitness = func() { box.V = math.MaxInt / 8 }
			compareEncodes(t, box, json.Marshal, returning(string(want)))
		}
	})
}

func TestAnEntryThatAMethodDeletesStaysDeleted(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		var entries map[string]jsonWitness
		calls := 0
		onWitness = func() {
			if calls++; calls == 2 {
				delete(entries, "a")
			}
		}
		err := json.Unmarshal([]byte(`{"a":1,"b":2,"c":3}`), &entries)
		if want := map[string]jsonWitness{"b": {2}, "c": {3}}; err != nil || !maps.Equal(entries, want) {
			t.Errorf("got %v (%v), want %v", entries, err, want)
		}
	})
}

type roomy struct{ _ [15]int64 }

func (*roomy) UnmarshalJSON([]byte) error { return nil }

func TestAMapThatMethodsSeeIsMadeAtItsSize(t *testing.T) {
	testkit.NeedGenerated(t)
	const members = 800
	allocated := func(keys int) uint64 {
		var text strings.Builder
		for i := range members {
			fmt.Fprintf(&text, `,"%d":0`, i%keys)
		}
		input := []byte("[" + strings.Repeat("{"+text.String()[1:]+"},", 50) + "{}]")
		size, _ := testkit.Allocated(func() {
			var list []map[string]roomy
			if err := json.Unmarshal(input, &list); err != nil || len(list[0]) != keys {
				t.Fatal("the entries are lost:", err)
			}
		})
		return size / 50
	}
	var sized any
	oneMap, _ := testkit.Allocated(func() { sized = make(map[string]roomy, members) })
	runtime.KeepAlive(sized)
	// A map that grows costs twice as much, and one that is sized by repeats costs no less for them.
	if full, repeats := allocated(members), allocated(1); full < repeats+oneMap/2 || full > repeats+oneMap*3/2 {
		t.Errorf("an object takes %d bytes, or %d with one key; its map takes %d", full, repeats, oneMap)
	}
}
