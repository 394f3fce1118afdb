package json_test

import (
	"bytes"
	std "encoding/json"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

type comment struct {
	ID      int
	Replies []comment
}

func TestNestedSliceAllocations(t *testing.T) {
	testkit.NeedGenerated(t)
	r := strings.Repeat
	list := func(item string, n int) []byte { return []byte("[" + r(item+",", n-1) + item + "]") }
	thread := func(n int) string { return r(`{"ID":1,"Replies":[`, n) + `{"ID":2}` + r(`]}`, n) }
	for name, c := range map[string]struct {
		text   []byte
		target reflect.Type
	}{
		"arrays 12 deep":  {list(r("[", 12)+"1"+r("]", 12), 500), reflect.TypeFor[any]()},
		"arrays 100 deep": {list(r("[", 100)+"1"+r("]", 100), 100), reflect.TypeFor[any]()},
		"threads 3 deep":  {list(thread(3), 500), reflect.TypeFor[[]comment]()},
		"threads 30 deep": {list(thread(30), 100), reflect.TypeFor[[]comment]()},
	} {
		cost := func(unmarshal func([]byte, any) error) uint64 {
			size, _ := testkit.Allocated(func() {
				if err := unmarshal(c.text, reflect.New(c.target).Interface()); err != nil {
					t.Fatal(err)
				}
			})
			return size
		}
		if got, limit := cost(json.Unmarshal), cost(std.Unmarshal)*5/4+8192; got > limit {
			t.Errorf("%s: %d bytes allocated, over the limit of %d", name, got, limit)
		}
	}
}

type Promoted struct{ X int }

type promoting struct {
	A int
	*Promoted
}

func TestNoEmbeddedPointerFromPastTheEnd(t *testing.T) {
	data := append(make([]byte, 0, 4096), `[{"A":1,"X":2},{"A":1,"X":2},{"A":1,"X":2},{"A":1,"X":2}]`...)
	for n := range len(data) {
		var v, warm [4]promoting
		_ = json.Unmarshal([]byte(`[{"X":1},{"X":1},{"X":1},{"X":1}]`), &warm) // so that the targets come in a batch
		if err := json.Unmarshal(data[:n], &v); err == nil || v != [4]promoting{} {
			t.Errorf("%s: %+v, %v", data[:n], v, err)
		}
	}
}

type pieceReader []string

func (p *pieceReader) Read(b []byte) (int, error) {
	if len(*p) == 0 {
		return 0, io.EOF
	}
	n := copy(b, (*p)[0])
	*p = (*p)[1:]
	return n, nil
}

func TestNoEmbeddedPointerFromStaleBuffer(t *testing.T) {
	type part struct {
		A struct{}
		*Promoted
	}
	const head = `{"P":{"A":{},"X":2},"Q":{"A":{},"X":2},"R":{"A":{}`
	d := json.NewDecoder(&pieceReader{head + `,"X":2},"S":{"X":1},"T":{"X":1},"U":{"X":1}}`, head, `}}`})
	var first, second struct{ P, Q, R, S, T, U part }
	_ = d.Decode(&first)
	if err := d.Decode(&second); err != nil || second.R.Promoted != nil {
		t.Errorf("%s}} gave %+v, %v", head, second, err)
	}
}

type textKeeper struct{ text []byte }

func (k *textKeeper) UnmarshalJSON(b []byte) error { k.text = b; return nil }

// The method breaks its contract, but works with encoding/json.
func TestKeptTextNeverShowsAnotherStream(t *testing.T) {
	var k textKeeper
	_ = json.NewDecoder(strings.NewReader(`"alice"`)).Decode(&k)
	_ = json.NewDecoder(strings.NewReader(`"carol"`)).Decode(new(string))
	if string(k.text) != `"alice"` {
		t.Errorf("%s", k.text)
	}
}

func TestDuplicateOffsetInStream(t *testing.T) {
	d := json.Config{RejectDuplicateKeys: true}.NewDecoder(strings.NewReader(`[1,2,3,4]{"a":1,"a":2}`))
	_ = d.Decode(new(any))
	if err, _ := d.Decode(new(any)).(*json.DuplicateKeyError); err == nil || err.Offset != 16 {
		t.Error(err)
	}
}

type colour uint8

func TestFuncOnByteElements(t *testing.T) {
	c := json.Config{Funcs: json.NewFuncs(json.EncodeFunc(func(dst []byte, v colour) ([]byte, error) {
		return fmt.Appendf(dst, `"c%d"`, v), nil
	}))}
	if got, err := c.Marshal([]colour{1, 2}); string(got) != `["c1","c2"]` {
		t.Errorf("%s, %v", got, err)
	}
}

func TestFuncWithStringTag(t *testing.T) {
	c := json.Config{Funcs: json.NewFuncs(json.DecodeFunc(func(data []byte, _ *time.Duration) error {
		if !std.Valid(data) {
			t.Errorf("the function got %q", data)
		}
		return nil
	}))}
	var v struct {
		D time.Duration `json:",string"`
	}
	_ = c.Unmarshal([]byte(`{"D":"1h{"}`), &v)
}

type callback struct{}

var onCallback func(text string)

func (*callback) UnmarshalJSON(b []byte) error { onCallback(string(b)); return nil }

var globalTarget struct {
	Start callback
	S     string
	Boom  callback
}

var litter []byte

//go:noinline
func waitDeep(n int, ready chan<- int, stop <-chan int) {
	if n == 0 {
		ready <- 0
		<-stop
		return
	}
	waitDeep(n-1, ready, stop)
}

// The deep stacks delay the scan of the decoding goroutine until after its panic.
func TestPanicLeavesNoFreedMemoryInTheTarget(t *testing.T) {
	testkit.NeedGenerated(t)
	ready, stop := make(chan int), make(chan int)
	defer close(stop)
	for range 40 {
		go waitDeep(20000, ready, stop)
		<-ready
	}
	const want = "abcdefghijklmnopqrstuvwxyz"
	data := []byte(`{"Start":1,"S":"` + want + `","Boom":2}`)
	for _, panics := range []bool{false, true} {
		bad := 0
		for i := range 8 {
			collected, done := make(chan int), make(chan int)
			go func() {
				defer close(done)
				defer func() { _ = recover() }()
				onCallback = func(string) {}
				_ = json.Unmarshal(data, &globalTarget)
				globalTarget.S = ""
				onCallback = func(text string) {
					if text == "1" {
						go func() { runtime.GC(); close(collected) }()
						time.Sleep(time.Duration(1+i) * time.Millisecond)
					} else if panics {
						panic("user code")
					}
				}
				_ = json.Unmarshal(data, &globalTarget)
			}()
			<-done
			<-collected
			for size := range 20000 { // takes over whatever was freed
				litter = bytes.Repeat([]byte{'#'}, 64+size%4*16)
			}
			if globalTarget.S != want || len(litter) == 0 {
				bad++
				t.Logf("S = %q", globalTarget.S)
			}
			globalTarget.S = ""
		}
		if bad > 0 {
			t.Errorf("panics=%v: freed under the target in %d of 8 rounds", panics, bad)
		}
	}
}

func TestOddTypes(t *testing.T) {
	check := func(name string, typ reflect.Type, text string) {
		got, want := reflect.New(typ).Interface(), reflect.New(typ).Interface()
		e1, e2 := json.Unmarshal([]byte(text), got), std.Unmarshal([]byte(text), want)
		b1, e3 := json.Marshal(want)
		b2, e4 := std.Marshal(want)
		if !reflect.DeepEqual(got, want) || fmt.Sprint(e1, e3) != fmt.Sprint(e2, e4) || string(b1) != string(b2) {
			t.Errorf("%s differs: %v %v %v %v", name, e1, e2, e3, e4)
		}
	}
	for mix := range 5 {
		typ, text := reflect.TypeFor[any](), `[{"a":1}]`
		for i := range 45 {
			switch (mix + i*(mix/4)) % 4 {
			case 0:
				typ, text = reflect.SliceOf(reflect.PointerTo(typ)), "["+text+"]"
			case 1:
				typ, text = reflect.ArrayOf(1, typ), "["+text+"]"
			case 2:
				typ, text = reflect.MapOf(reflect.TypeFor[string](), typ), `{"k":`+text+"}"
			case 3:
				typ = reflect.PointerTo(typ)
			}
		}
		check(fmt.Sprint("nest ", mix), typ, text)
	}
	for _, n := range []int{500} {
		var fields []reflect.StructField
		for i := range n {
			fields = append(fields, reflect.StructField{Name: fmt.Sprintf("Configuration%dParameter", i+1000), Type: reflect.TypeFor[[]string]()})
		}
		check(fmt.Sprint("wide ", n), reflect.StructOf(fields), `{"Configuration1400Parameter":["a"]}`)
	}
	long := "K" + strings.Repeat("k", 3000)
	check("long key", reflect.StructOf([]reflect.StructField{{Name: long, Type: reflect.TypeFor[map[string]int](), Tag: `json:",omitempty"`}}), `{"`+long+`":{}}`)
	check("zero", reflect.TypeFor[struct {
		A [3]struct{}
		B []struct{}
		C map[int]struct{}
		D *[0]int
		E [][0]string
		F struct{}
	}](), `{"A":[{},{}],"B":[{},null],"C":{"1":{}},"D":[1],"E":[[],[1]],"F":{"a":1}}`)
}

func TestInterfaceCycle(t *testing.T) {
	for _, n := range []int{2, 3} {
		ring := make([]any, n)
		for i := range ring {
			ring[i] = &ring[(i+1)%n]
		}
		done := make(chan error, 1)
		go func() { done <- json.Unmarshal([]byte(`[1]`), &ring[0]) }()
		select {
		case err := <-done:
			if err != nil {
				t.Errorf("a ring of %d: %v", n, err)
			}
		case <-time.After(time.Minute):
			t.Errorf("a ring of %d does not return", n)
		}
	}
}
