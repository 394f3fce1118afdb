package json_test

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"
	"weak"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

// A map costs one exit. Beyond that an exit may come only now and then, for memory or
// for preemption, and the engine may take only the rare number that a kernel declines.
func TestGeneratedCodeDoesTheWork(t *testing.T) {
	testkit.NeedGenerated(t)
	for _, file := range testkit.Corpus(t) {
		check := func(what string, tally jit.Tally, err error, maps int) {
			most, mostDeclined := maps+len(file.Data)/400+50, len(file.Data)/10000
			if err != nil || tally.Exits == 0 || tally.Exits > most || tally.Declined > mostDeclined {
				t.Errorf("%s, %s: %+v, error %v; want 1 to %d exits and at most %d declined", file.Name, what, tally, err, most, mostDeclined)
			}
		}
		maps := bytes.Count(file.Data, []byte("{"))
		var tree any
		tally, err := jsondec.Tally(file.Data, &tree)
		check("into any", tally, err, maps)
		tally, err = jsonenc.Tally(tree)
		check("from any", tally, err, maps)
		tally, err = jsondec.Tally(append(append([]byte(`{"unknown":`), file.Data...), '}'), new(struct{ A int }))
		check("skipped", tally, err, 0)
	}
}

// dropper and witness stand before and after a long stretch without user code.
type (
	dropper struct{ drop func() }
	witness struct{ look func() }
	orphan  struct {
		First dropper
		Bulk  []int
		Last  witness
	}
)

func (d dropper) MarshalJSON() ([]byte, error) { d.drop(); return []byte("0"), nil }
func (w witness) MarshalJSON() ([]byte, error) { w.look(); return []byte("0"), nil }

func TestValueOutlivesItsLastReference(t *testing.T) {
	testkit.NeedGenerated(t)
	parent := &struct{ Child *orphan }{&orphan{Bulk: make([]int, 4<<20)}}
	child, collected := weak.Make(parent.Child), true
	parent.Child.First.drop = func() { parent.Child = nil }
	parent.Child.Last.look = func() { collected = child.Value() == nil }

	var collector sync.WaitGroup
	done := make(chan struct{})
	collector.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
				runtime.GC()
			}
		}
	})
	_, err := json.Marshal(parent)
	close(done)
	collector.Wait()
	if err != nil || collected {
		t.Errorf("error %v; collected while being encoded: %v", err, collected)
	}
}

// forked has a method at each leaf, which cuts the way there.
type forked struct {
	Left, Right *forked
	Leaf        *dropper
}

func TestEveryOpenValueIsPinned(t *testing.T) {
	testkit.NeedGenerated(t)
	var grow func(path []weak.Pointer[forked]) *forked
	grow = func(path []weak.Pointer[forked]) *forked {
		n := new(forked)
		if path = append(slices.Clip(path), weak.Make(n)); len(path) < 5 {
			n.Left, n.Right = grow(path), grow(path)
			return n
		}
		n.Leaf = &dropper{func() {
			var restore []func()
			for i, child := range path[1:] {
				link := func() **forked { return &path[i].Value().Left }
				if *link() != child.Value() {
					link = func() **forked { return &path[i].Value().Right }
				}
				*link(), restore = nil, append(restore, func() { *link() = child.Value() })
			}
			runtime.GC()
			if slices.ContainsFunc(path, func(p weak.Pointer[forked]) bool { return p.Value() == nil }) {
				t.Fatal("a value was collected while it was being encoded")
			}
			for _, step := range restore {
				step()
			}
		}}
		return n
	}
	if _, err := json.Marshal(grow(nil)); err != nil {
		t.Fatal(err)
	}
}

type onlooker struct{ look func() }

func (o *onlooker) UnmarshalJSON([]byte) error { o.look(); return nil }

// Generated code overwrites the text without a write barrier, so the call must keep it.
func TestOverwrittenTextIsKept(t *testing.T) {
	testkit.NeedGenerated(t)
	v := struct {
		First onlooker
		Text  *string
		Last  onlooker
	}{First: onlooker{func() {}}, Text: new(strings.Repeat("old", 100))}
	old, kept := weak.Make(unsafe.StringData(*v.Text)), false
	v.Last.look = func() {
		runtime.GC()
		kept = old.Value() != nil
	}
	if err := json.Unmarshal([]byte(`{"First":1,"Text":"new","Last":2}`), &v); err != nil || *v.Text != "new" || !kept {
		t.Errorf("got %q and error %v; the old text was kept: %t", *v.Text, err, kept)
	}
}

// Each repeat of a key has the old pointers of its value kept, which must not add up.
func TestRepeatedKeysNeedLittleMemory(t *testing.T) {
	type wide struct{ Texts [200]string }
	first := `{"P":{"Texts":[` + strings.Repeat(`"x",`, 199) + `"x"]}`
	input := []byte(first + strings.Repeat(`,"P":{}`, 20_000) + "}")
	var target struct{ P *wide }
	allocated, _ := testkit.Allocated(func() {
		if err := json.Unmarshal(input, &target); err != nil || target.P.Texts[199] != "x" {
			t.Errorf("error %v, or the value is lost", err)
		}
	})
	if allocated > 20<<20 {
		t.Errorf("%d bytes of input allocated %d bytes", len(input), allocated)
	}
}

func TestRepeatedKeysNeedLittleMemoryAfterManyPointers(t *testing.T) {
	type large struct {
		P     *int
		Bytes [1 << 20]byte
	}
	input := []byte(`{"List":[` + strings.Repeat(`{},`, 300_000) + `{}]` + strings.Repeat(`,"Large":{"P":1}`, 50) + "}")
	allocated, _ := testkit.Allocated(func() {
		target := struct {
			List  []*struct{ N int }
			Large *large
		}{Large: new(large)}
		if err := json.Unmarshal(input, &target); err != nil || *target.Large.P != 1 {
			t.Errorf("error %v, or the value is lost", err)
		}
	})
	if allocated > 60<<20 {
		t.Errorf("%d bytes of input allocated %d bytes", len(input), allocated)
	}
}

// In a long stretch that needs no memory, a pause for preemption can fall on any byte.
func TestPausesWithinItems(t *testing.T) {
	const stretch = 150 << 10
	list := func(item string, shift int) string {
		return "[" + strings.Repeat(item+",", stretch/len(item)) + strings.Repeat(" ", shift) + strings.Repeat(item+",", stretch/len(item)) + item + "]"
	}
	testkit.Engines(t, func(t *testing.T) {
		for shift := range testkit.Cases(20) {
			checkUnmarshal(t, zero[[]struct{ Untyped any }](), list(`{"Untyped":null}`, shift))
			checkUnmarshal(t, zero[[]bool](), list("\n"+strings.Repeat(" ", shift)+"true", shift))
		}
	})
}

func TestLongLines(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		checkIndent(t, nested(`[`, `1`, `]`, 40), "", strings.Repeat(" ", 30))
	})
}

// An encoder has room for a copy of such a struct only at the first levels.
func TestTheEngineTakesDeepWrappedPointers(t *testing.T) {
	testkit.NeedGenerated(t)
	const levels = 200
	var v any
	for range levels {
		v = struct{ Next *any }{new(v)}
	}
	checkMarshal(t, v)
	if tally, err := jsonenc.Tally(v); err != nil || tally.Declined < levels/2 || tally.Declined > levels-10 {
		t.Errorf("%+v, error %v", tally, err)
	}
}

func TestTheStackGrowsWithinInterfaces(t *testing.T) {
	testkit.NeedGenerated(t)
	var v any
	for range 100 {
		v = &struct{ Next any }{v}
	}
	runtime.GC()
	runtime.GC() // empties the pool of encoders whose stacks have grown
	checkMarshal(t, v)
}
