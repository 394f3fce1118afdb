package gob_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/mach/mach/gob"
	"github.com/mach/mach/internal/gobguard"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
)

func TestEveryMessageIsThatOfANewEncoder(t *testing.T) {
	for range 3 {
		for _, v := range append(samples(), user{ID: 1}, 7, new((*user)(nil))) {
			if held, _ := gobguard.CheckValue(reflect.ValueOf(v)); len(held) > 0 {
				continue // their descriptions come earlier
			}
			got, err := gob.Append([]byte("head"), v)
			if diff := testkit.DiffBytes(got, append([]byte("head"), mustMarshal(t, v)...)); err != nil || diff != "" {
				t.Errorf("%T: %v %s", v, err, diff)
			}
		}
	}
}

func TestEverySampleIntoEveryType(t *testing.T) {
	for _, v := range append(samples(), new((*user)(nil))) {
		for _, like := range samples() {
			checkDecodes(t, mustMarshal(t, v), func() any { return fresh(like) })
		}
	}
}

func TestRandomValuesAgreeWithTheStandardPackage(t *testing.T) {
	encoded := 0
	testkit.Seeds(t, 400, func(t *testing.T, seed uint64) {
		source := random.New(seed)
		typ := source.Type()
		for range 3 {
			v := source.Value(typ)
			want, wantErr := stdMarshal(v)
			got, err := gob.Marshal(v)
			if (err == nil) != (wantErr == nil) {
				t.Fatalf("%v: error %v, want %v", typ, err, wantErr)
			}
			if err != nil {
				continue
			}
			encoded++
			fromGot, fromWant := fresh(v), fresh(v)
			if err, wantErr := stdUnmarshal(got, fromGot), stdUnmarshal(want, fromWant); (err == nil) != (wantErr == nil) {
				t.Fatalf("%v: read with error %v, want %v", typ, err, wantErr)
			} else if diff := testkit.Diff(fromGot, fromWant); err == nil && diff != "" {
				t.Fatalf("%v: %s", typ, diff)
			}
			checkDecodes(t, want, func() any { return fresh(v) })
			checkDecodes(t, want, func() any { return random.New(seed).Value(typ) })
			other := source.Type()
			checkDecodes(t, want, func() any { return reflect.New(other).Interface() })
		}
	})
	if encoded == 0 && !testkit.Tracing() {
		t.Error("no value could be encoded")
	}
}

func TestZeroValuesAreNotSent(t *testing.T) {
	type pair struct {
		P *int
		N int
	}
	data, err := gob.Marshal(pair{P: new(0)})
	got := pair{N: 5}
	if err := errors.Join(err, gob.Unmarshal(data, &got)); err != nil || got != (pair{N: 5}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOtherVersionsOfAType(t *testing.T) {
	type line struct{ From, To point }
	type withX struct{ X float64 }
	type twin point
	for _, c := range []struct{ sent, into any }{
		{record{Flag: true, List: &list{N: 1}, Any: []any{1, point{}}}, new(struct{ Flag bool })},
		{struct{ Name, Added string }{"n", "a"}, new(user)},
		{struct{ ID int8 }{-3}, new(user)},
		{user{ID: 1 << 40}, new(struct{ ID int8 })},
		{user{ID: 1}, new(struct{ *user })},
		{struct {
			From point
			To   twin
		}{point{1, 2}, twin{3, 4}}, new(line)},
		{struct {
			From point
			To   withX
		}{point{1, 2}, withX{3}}, new(line)},
	} {
		checkDecodes(t, mustMarshal(t, c.sent), func() any { return fresh(c.into) })
	}
}

// reflect takes these fields for exported, and encoding/gob skips them.
func TestFieldsWhoseNamesHaveNoCapital(t *testing.T) {
	ints := reflect.TypeFor[[]int]()
	target := reflect.StructOf([]reflect.StructField{{Name: "名", Type: ints}, {Name: "é", Type: ints}, {Name: "N", Type: reflect.TypeFor[int]()}})
	data := join(structType(65, "名", 66, "é", 67, "N", intID), sliceType(66, intID), sliceType(67, stringID), frame(id(65), 3, 2, 0))
	into := reflect.New(target)
	if err := gob.Unmarshal(data, into.Interface()); err != nil || into.Elem().Field(2).Int() != 1 {
		t.Errorf("got %v, %v", into, err)
	}
}

// Two processes can give one id to different types.
func TestSendersThatShareATypeID(t *testing.T) {
	for range 2 {
		for i := range 40 {
			name, want := "X", point{X: 2}
			if i%2 == 1 {
				name, want = "Y", point{Y: 2}
			}
			data := join(structType(65, name, floatID, fmt.Sprint("Unused", i/2), intID), frame(id(65), 1, 0x40, 0))
			var got point
			if err := gob.Unmarshal(data, &got); err != nil || got != want {
				t.Fatalf("sender %d: got %v, %v", i, got, err)
			}
		}
	}
}

func TestNothingCarriesOver(t *testing.T) {
	var stream bytes.Buffer
	e := gob.NewEncoder(&stream)
	if err := e.Encode(box{point{1, 2}}); err != nil {
		t.Fatal(err)
	}
	first := bytes.Clone(stream.Bytes())
	stream.Reset()
	if err := e.Encode(box{point{3, 4}}); err != nil {
		t.Fatal(err)
	}
	describesBox := first[:1+first[0]]
	for _, dependent := range [][]byte{stream.Bytes(), join(describesBox, stream.Bytes())} {
		if err := gob.Unmarshal(first, new(box)); err != nil {
			t.Fatal(err)
		}
		if err := gob.Unmarshal(dependent, new(box)); err == nil || !strings.Contains(err.Error(), "not described") {
			t.Errorf("a message that needs an earlier one: error %v", err)
		}
	}
}

// moody fails or panics on request, in both directions.
type moody struct{ Mood string }

var errMoody = errors.New("not now")

func act(mood, verb string) error {
	switch mood {
	case "fail to " + verb:
		return errMoody
	case "panic to " + verb:
		panic(errMoody)
	}
	return nil
}

func (m moody) GobEncode() ([]byte, error) { return []byte(m.Mood), act(m.Mood, "encode") }

func (m *moody) GobDecode(data []byte) error {
	m.Mood = string(data)
	return act(m.Mood, "decode")
}

func TestAFailureLeavesThePoolsSound(t *testing.T) {
	roundTrip := func(mood string) error {
		var got []moody
		data, err := gob.Marshal([]moody{{"calm"}, {mood}})
		if err == nil {
			err = gob.Unmarshal(data, &got)
		}
		if err == nil && got[1].Mood != mood {
			t.Errorf("got %v", got)
		}
		return err
	}
	for _, mood := range []string{"fail to encode", "panic to encode", "fail to decode", "panic to decode"} {
		if err := roundTrip(mood); !errors.Is(err, errMoody) {
			t.Errorf("%s: error %v", mood, err)
		}
		if err := roundTrip("calm"); err != nil {
			t.Errorf("after %s: %v", mood, err)
		}
	}
}

func TestUnusableArguments(t *testing.T) {
	type selfPointer *selfPointer
	var self selfPointer
	self = &self
	for _, v := range []any{nil, (*user)(nil), func() {}, make(chan int), struct{ hidden int }{1}, []*user{nil}, box{user{}}, box{(*list)(nil)}, self} {
		if got, err := gob.Append([]byte("head"), v); err == nil || string(got) != "head" {
			t.Errorf("encoding %T: got %q, %v", v, got, err)
		}
	}
	for _, v := range []any{nil, user{}, (*user)(nil), new(chan int), self} {
		if err := gob.Unmarshal(mustMarshal(t, user{ID: 1}), v); err == nil {
			t.Errorf("decoding into %T: no error", v)
		}
		if err := gob.NewDecoder(bytes.NewReader(mustMarshal(t, user{ID: 1}))).Decode(v); (err == nil) != (v == nil) {
			t.Errorf("Decode into %T: error %v", v, err)
		}
	}
}

func TestManyGoroutines(t *testing.T) {
	var group sync.WaitGroup
	for g := range 8 {
		group.Go(func() {
			for i := range 100 {
				want := []box{{g}, {point{float64(g), float64(i)}}, {fmt.Sprint(g, i)}}[i%3]
				var got box
				data, err := gob.Marshal(want)
				if err := errors.Join(err, gob.Unmarshal(data, &got)); err != nil || got != want {
					t.Errorf("got %v, %v; want %v", got, err, want)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestResultsOwnTheirMemory(t *testing.T) {
	for _, v := range samples() {
		data, err := gob.Marshal(v)
		_, _ = gob.Marshal(fresh(v)) // would overwrite a shared buffer
		got, want := fresh(v), fresh(v)
		if err := errors.Join(err, gob.Unmarshal(data, got), stdUnmarshal(mustMarshal(t, v), want)); err != nil {
			t.Fatalf("%T: %v", v, err)
		}
		clear(data)
		if diff := testkit.Diff(got, want); diff != "" {
			t.Errorf("%T: %s", v, diff)
		}
	}
}
