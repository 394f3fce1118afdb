package gob_test

import (
	"bytes"
	stdgob "encoding/gob"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/mach/mach/gob"
	"github.com/mach/mach/internal/testkit"
)

type (
	user struct {
		ID    int64
		Name  string
		Email string
	}
	point struct{ X, Y float64 }
	box   struct{ V any }
	list  struct {
		N    int
		Next *list
	}
	nest   []nest
	record struct {
		Flag    bool
		Complex complex128
		Bytes   []byte
		At      time.Time
		Grid    [2][2]int8
		Points  []*point
		Counts  map[string]uint
		List    *list
		Any     []any
	}
)

func init() {
	gob.Register(box{})
	gob.Register(&list{})
	gob.Register([]any{})
	gob.Register(map[string]any{})
	gob.RegisterName("corners", [2][2]point{})
	stdgob.Register(point{}) // either package's Register serves
	stdgob.Register(time.Time{})
}

// samples returns pointers to values that cover each part of the format. No map
// has two entries, so each has one encoding.
func samples() []any {
	at := time.Date(2020, 2, 3, 4, 5, 6, 7, time.UTC)
	return []any{
		new(7), new("text"), new([]byte{1}), new([]float64{1.5, 0}), new(struct{}{}), new(at), new(&at),
		new(user{1, "name", "a@example.com"}), new(user{}), new(nest{{}, {{}}}),
		new(any(3)), new(any(point{1, 2})), new(any(at)), new(any([2][2]point{{{X: 1}}})),
		new(box{}), new(box{"text"}), new(box{point{1, 2}}), new(box{box{box{&list{N: 1}}}}),
		new(map[any]any{"k": map[string]any{"k": []any{nil, point{}, 1i}}}),
		new(record{
			true, 1 + 2i, []byte("b"), at, [2][2]int8{{1}, {0, -1}}, []*point{{}, {3, 4}}, map[string]uint{"k": 300},
			&list{1, &list{2, nil}}, []any{1, nil, box{point{5, 6}}, point{7, 8}, []string{"s"}},
		}),
	}
}

func fresh(like any) any { return reflect.New(reflect.TypeOf(like).Elem()).Interface() }

func recovered(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic: %v", p)
	}
}

func stdMarshal(v any) (_ []byte, err error) {
	defer recovered(&err)
	var b bytes.Buffer
	err = stdgob.NewEncoder(&b).Encode(v)
	return b.Bytes(), err
}

func stdUnmarshal(data []byte, v any) (err error) {
	defer recovered(&err)
	return stdgob.NewDecoder(bytes.NewReader(data)).Decode(v)
}

func mustMarshal(t testing.TB, v any) []byte {
	t.Helper()
	data, err := stdMarshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// decoders lists the ways to decode one message.
func decoders(c gob.Config) map[string]func([]byte, any) error {
	return map[string]func([]byte, any) error{
		"Unmarshal": c.Unmarshal,
		"Decoder":   func(data []byte, v any) error { return c.NewDecoder(bytes.NewReader(data)).Decode(v) },
	}
}

// checkDecodes compares each way of decoding with a new standard decoder, twice
// so that the pools take part.
func checkDecodes(t *testing.T, data []byte, destination func() any) {
	t.Helper()
	want := destination()
	wantErr := stdUnmarshal(data, want)
	for way, decode := range decoders(gob.Config{}) {
		for range 2 {
			got := destination()
			if err := decode(data, got); (err == nil) != (wantErr == nil) {
				t.Fatalf("%s into %T: error %v, want %v", way, got, err, wantErr)
			}
			if diff := testkit.Diff(got, want); wantErr == nil && diff != "" {
				t.Fatalf("%s into %T: %s", way, got, diff)
			}
		}
	}
}
