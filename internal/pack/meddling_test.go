package pack

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
)

// The tests in this file have user code change the value that is being encoded.

type meddlingWriter struct {
	bytes.Buffer
	meddle func()
}

func (w *meddlingWriter) Write(b []byte) (int, error) {
	w.meddle()
	return w.Buffer.Write(b)
}

// rowsOf returns a slice of structs that each have some integers before a field of type last.
// Their number decides where the code looks for room.
func rowsOf(integers int, last reflect.Type) reflect.Value {
	const count = 12_000
	var fields []reflect.StructField
	for i := range integers {
		fields = append(fields, reflect.StructField{Name: string(rune('A' + i)), Type: reflect.TypeFor[int]()})
	}
	fields = append(fields, reflect.StructField{Name: "Z", Type: last})
	return reflect.MakeSlice(reflect.SliceOf(reflect.StructOf(fields)), count, count)
}

type (
	shaped interface{ shape() }
	pair   struct{ A, B int }
	word   string
)

func (*pair) shape() {}
func (word) shape()  {}

func TestAWriterThatChangesTheValueGetsTheOldOrTheNew(t *testing.T) {
	o := &Options{Format: MessagePack}
	testkit.Engines(t, func(t *testing.T) {
		for _, c := range []struct {
			field    reflect.Type
			old, new any
		}{
			{reflect.TypeFor[[]int](), []int{1, 2}, []int{3}},
			{reflect.TypeFor[any](), &pair{1, 2}, "another type"},
			{reflect.TypeFor[any](), struct{ P *pair }{&pair{1, 2}}, "another type"},
			{reflect.TypeFor[any](), map[string]any{"k": true}, "another type"},
			{reflect.TypeFor[shaped](), &pair{1, 2}, word("another type")},
		} {
			oldText, newText := fmt.Sprint(decode[any](t, encode(t, c.old, o), o)), fmt.Sprint(c.new)
			for integers := range 14 {
				rows := rowsOf(integers, c.field)
				set := func(v any) {
					for i := range rows.Len() {
						rows.Index(i).Field(integers).Set(reflect.ValueOf(v))
					}
				}
				set(c.old)
				w := &meddlingWriter{}
				w.meddle = func() { set(c.new); w.meddle = func() {} }
				stream := NewEncoder(w, *o)
				if err := stream.Encode(rows.Interface()); err != nil {
					t.Fatal(err)
				}
				for i, row := range decode[[]struct{ Z any }](t, w.Bytes(), o) {
					if got := fmt.Sprint(row.Z); got != oldText && got != newText || i == rows.Len()-1 && got != newText {
						t.Fatalf("%T after %d integers: row %d is %s", c.old, integers, i, got)
					}
				}
			}
		}
	})
}

// The engine takes an interface whose type the encoder has not met. Here the output is due just then.
func TestAWriterMayReplaceAValueOfANewType(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for shortfall := range 40 {
			held := reflect.MakeMap(reflect.MapOf(reflect.TypeFor[string](), reflect.ArrayOf(shortfall, reflect.TypeFor[bool]())))
			box := &struct {
				Text   string
				Number float64
				V      any
			}{strings.Repeat("x", piece-shortfall), 0.1, held.Interface()}
			requireOldOrNew(t, streamWhile[struct{ V any }](t, box, func() { box.V = "another type" }).V)
		}
	})
}

// onAsking runs whenever an asked is asked whether it is zero.
var onAsking func()

type asked struct{ A, B int }

func (*asked) IsZero() bool {
	onAsking()
	return false
}

func TestAMethodMayReplaceWhatItsInterfaceHolds(t *testing.T) {
	type wrapper struct {
		P *asked `msgpack:",omitempty"`
	}
	o := &Options{Format: MessagePack}
	testkit.Engines(t, func(t *testing.T) {
		for range 3 { // later calls know the type
			box := &struct{ V any }{wrapper{&asked{1, 2}}}
			onAsking = func() { box.V = "another type" }
			requireSame(t, fmt.Sprint(decode[any](t, encode(t, box, o), o)), "map[V:map[P:map[A:1 B:2]]]")
		}
	})
}

// streamWhile returns what a stream has for v, if its writer calls meddle.
func streamWhile[T any](t *testing.T, v any, meddle func()) T {
	t.Helper()
	o, w := &Options{Format: MessagePack}, &meddlingWriter{meddle: meddle}
	stream := NewEncoder(w, *o)
	if err := stream.Encode(v); err != nil {
		t.Fatal(err)
	}
	return decode[T](t, w.Bytes(), o)
}

// requireOldOrNew takes what was decoded for an empty map that a writer has replaced by a text.
func requireOldOrNew(t *testing.T, v any) {
	t.Helper()
	if got := fmt.Sprint(v); got != "map[]" && got != "another type" {
		t.Fatalf("got %.100s", got)
	}
}

// At one depth, the nesting stack of a new encoder grows between finding an interface's unit and calling it.
func TestAWriterMayReplaceAMapWhileTheStackGrows(t *testing.T) {
	type link struct {
		Text  string
		Known any
		Inner any
	}
	for depth := range 20 {
		for shortfall := 15 * depth; shortfall < 20*depth+80; shortfall++ {
			last := &link{Text: strings.Repeat("x", piece-shortfall), Inner: map[string]int{}}
			first := last
			for range depth {
				first = &link{Inner: first}
			}
			first.Known = map[string]int{}
			for encoders.Get().(*encoder).out.B != nil { // until the pool is empty
			}
			got := streamWhile[any](t, first, func() { last.Inner = "another type" })
			for range depth + 1 {
				got = got.(map[string]any)["Inner"]
			}
			requireOldOrNew(t, got)
		}
	}
}
