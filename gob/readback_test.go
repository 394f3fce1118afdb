package gob_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/mach/mach/gob"
)

// What Marshal accepts is stored, so the limits of decoding must hold for it.
func TestMarshalRefusesTheNestingThatUnmarshalDoes(t *testing.T) {
	gob.RegisterName("map", map[any]any{})
	refused := 0
	v := map[any]any{}
	for depth := range 110 {
		v = map[any]any{1: v}
		if depth < 95 {
			continue
		}
		_, err := gob.Marshal(v)
		readErr := gob.Unmarshal(mustMarshal(t, v), new(map[any]any))
		if errors.Is(err, gob.ErrTooDeep) != errors.Is(readErr, gob.ErrTooDeep) {
			t.Fatalf("depth %d: Marshal gives %v, Unmarshal %v", depth, err, readErr)
		}
		if err != nil {
			refused++
		}
	}
	if refused == 0 || refused == 15 {
		t.Errorf("%d refused: the depths miss the limit", refused)
	}
}

// No bytes stand for the elements of the empty array.
func TestLongArraysInInterfaces(t *testing.T) {
	type (
		long  [5000]box
		empty [0][5000]point
		tight [2][3]struct{}
	)
	gob.RegisterName("long", long{})
	gob.RegisterName("empty", empty{})
	gob.RegisterName("tight", tight{})
	for _, want := range []box{{long{{point{1, 2}}}}, {empty{}}, {tight{}}} {
		stream := bytes.NewBuffer(append(mustMarshal(t, want), "rest"...))
		var got box
		if err := gob.NewDecoder(stream).Decode(&got); err != nil || got != want || stream.String() != "rest" {
			t.Errorf("%T: error %v, %d bytes left", want.V, err, stream.Len())
		}
	}
}
