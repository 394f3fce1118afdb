//go:build !race

// The race detector makes pools drop what they hold at random.

package gob_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/mach/mach/gob"
	"github.com/mach/mach/internal/testkit"
)

func TestAKnownTypeIsNotCompiledAgain(t *testing.T) {
	for _, v := range []any{&user{1, "name", "email"}, &list{1, &list{N: 2}}, &box{"text"}} {
		into := fresh(v)
		if _, objects := testkit.Allocated(func() { roundTrip(t, v, into) }); objects > 8 {
			t.Errorf("%T: %d allocations", v, objects)
		}
	}
}

func TestTypesWithinInterfacesAreNotCompiledAgain(t *testing.T) {
	values := []any{&box{point{1, 2}}, &box{&list{N: 1}}, &box{box{point{3, 4}}}}
	_, objects := testkit.Allocated(func() {
		for _, v := range values {
			roundTrip(t, v, new(box))
		}
	})
	if objects > 20*uint64(len(values)) {
		t.Errorf("%d allocations", objects)
	}
}

func TestLongDescriptionsAreNotReadAgain(t *testing.T) {
	data, into := join(structType(65, "ID", intID, strings.Repeat("x", 300<<10), intID), frame(id(65), 0)), new(user)
	if _, objects := testkit.Allocated(func() {
		if err := gob.Unmarshal(data, into); err != nil {
			t.Fatal(err)
		}
	}); objects > 8 {
		t.Errorf("%d allocations", objects)
	}
}

func TestMemoryOfSendersIsBounded(t *testing.T) {
	before := testkit.SettledHeap()
	padding := strings.Repeat("x", 20<<10)
	for i := range 300 {
		data := join(structType(65, "ID", intID, fmt.Sprint(padding, i), intID), frame(id(65), 0))
		if err := gob.Unmarshal(data, new(user)); err != nil {
			t.Fatal(err)
		}
	}
	if kept := testkit.SettledHeap() - before; kept > 1<<20 {
		t.Errorf("%d bytes kept", kept)
	}
}

func TestAHugeMessageLeavesThePools(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // one pool
	before := testkit.SettledHeap()
	roundTrip(t, &user{Name: strings.Repeat("x", 4<<20)}, new(user))
	roundTrip(t, &user{Name: "x"}, new(user))
	if kept := testkit.LiveHeap() - before; kept > 1<<20 {
		t.Errorf("%d bytes kept", kept)
	}
}
