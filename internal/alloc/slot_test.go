package alloc

import (
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/mach/mach/internal/plan"
)

func TestSettleCopiesUnlessAShownRunFillsHalfItsRoom(t *testing.T) {
	class := ClassOf(plan.TypeOf(reflect.TypeFor[int]()), Traits{Use: Slab})
	for _, c := range []struct {
		count         int
		shown, copied bool
	}{{4, true, false}, {3, true, true}, {4, false, true}} {
		var a Arena
		a.AddSlots()
		values := []int{1, 2, 3, 4, 0, 0, 0, 0}
		want, start := slices.Clone(values[:c.count]), uintptr(unsafe.Pointer(&values[0]))
		a.Keep(unsafe.Pointer(&values[0]))
		s := a.Settle(class, class.Slot, Run{Start: start, Next: start + uintptr(c.count)*class.Bytes, End: start + 8*class.Bytes, Shown: c.shown})
		if got := unsafe.Slice((*int)(s.Data), s.Len); !slices.Equal(got, want) || (&got[0] != &values[0]) != c.copied {
			t.Errorf("%+v: got %v at %p, from %p", c, got, got, values)
		}
		if c.shown != (values[0] != 0) {
			t.Errorf("%+v: the run is left as %v", c, values)
		}
	}
}
