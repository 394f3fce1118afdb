package gob_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/mach/mach/gob"
	"github.com/mach/mach/internal/gobguard"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
)

type (
	// flavour is a byte that encodes itself, and not as zero.
	flavour uint8
	// stamped has a type both as a field and within an interface.
	stamped struct {
		At     *time.Time
		Centre point
		V      any
	}
	hidden struct{ _ int }
)

func (f flavour) MarshalBinary() ([]byte, error) {
	if f == 0 {
		panic("no flavour")
	}
	return []byte{byte(f)}, nil
}

func (f *flavour) UnmarshalBinary(data []byte) error {
	*f = flavour(data[0])
	return nil
}

// heldValues returns registered values of more types than one pooled encoder takes.
func heldValues() []any {
	at := time.Date(2020, 2, 3, 4, 5, 6, 7, time.UTC)
	values := []any{
		nil, 1, point{1, 2}, &point{3, 4}, at, &at, flavour(1), nest{{}}, &list{1, &list{N: 2}}, []string{"s"},
		stamped{At: &at, V: at}, box{box{point{}}}, map[string]any{"k": []any{flavour(2)}},
	}
	gob.Register(flavour(0))
	gob.Register(nest{})
	gob.Register(stamped{})
	for length := range gobguard.MaxHeld + 1 {
		v := reflect.Zero(reflect.ArrayOf(length, reflect.TypeFor[point]())).Interface()
		gob.RegisterName(fmt.Sprint("points", length), v)
		values = append(values, v)
	}
	return values
}

func TestMessagesWithTypesInInterfacesStandAlone(t *testing.T) {
	values := heldValues()
	testkit.Seeds(t, 100, func(t *testing.T, seed uint64) {
		source := random.New(seed)
		var stream []byte
		var sent []any
		for range 8 {
			var held []any
			for range source.IntN(2 << source.IntN(7)) {
				held = append(held, random.Pick(source, values...))
			}
			v := random.Pick[any](source, &held, &stamped{V: held}, &box{random.Pick(source, values...)}, random.Pick(source, samples()...))
			want := fresh(v)
			if err := stdUnmarshal(mustMarshal(t, v), want); err != nil {
				t.Fatal(err)
			}
			for range 2 { // the second meets a pooled encoder
				data, err := gob.Marshal(v)
				got := fresh(v)
				if err := errors.Join(err, stdUnmarshal(data, got)); err != nil {
					t.Fatalf("%#v: %v", v, err)
				}
				if diff := testkit.Diff(got, want); diff != "" {
					t.Fatal(diff)
				}
				checkDecodes(t, data, func() any { return fresh(v) })
				stream, sent = append(stream, data...), append(sent, want)
			}
		}
		d := gob.NewDecoder(bytes.NewReader(stream))
		for _, want := range sent {
			got := fresh(want)
			if err := d.Decode(got); err != nil || testkit.Diff(got, want) != "" {
				t.Fatalf("in a stream: got %#v, %v; want %#v", got, err, want)
			}
		}
	})
}

func TestAMessageDescribesOnlyItsOwnTypes(t *testing.T) {
	roundTrip(t, &box{&list{N: 1}}, new(box))
	if data, err := gob.Marshal(&box{point{1, 2}}); err != nil || bytes.Contains(data, []byte("Next")) || bytes.Contains(data, []byte("Held")) {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestHeldTypesFailAsInTheStandardPackage(t *testing.T) {
	gob.Register(hidden{})
	gob.Register([]chan int{})
	for _, v := range []any{hidden{}, []chan int{nil}, struct{ Unregistered int }{}, (*point)(nil)} {
		_, err := gob.Marshal(box{v})
		if _, want := stdMarshal(box{v}); err == nil || err.Error() != want.Error() {
			t.Errorf("%T: error %v, want %v", v, err, want)
		}
	}
}

func roundTrip(t *testing.T, v, into any) {
	t.Helper()
	data, err := gob.Marshal(v)
	if err := errors.Join(err, gob.Unmarshal(data, into)); err != nil {
		t.Fatal(err)
	}
}
