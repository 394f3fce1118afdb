package testkit_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
)

type ring struct {
	n    int
	next *ring
}

func newRing(n int) *ring {
	r := &ring{n: n}
	r.next = r
	return r
}

func TestDiff(t *testing.T) {
	noon := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		name      string
		got, want any
		where     string // empty for equal values
	}{
		{"NaN", math.NaN(), math.NaN(), ""},
		{"equal cycles", newRing(1), newRing(1), ""},
		{"pointer keys", map[*int]int{new(1): 2}, map[*int]int{new(1): 2}, ""},
		{"negative zero", []float64{0, math.Copysign(0, -1)}, []float64{0, 0}, "value[1]:"},
		{"nil slice", []int(nil), []int{}, "value:"},
		{"nil map", map[int]int{}, map[int]int(nil), "value:"},
		{"length", []int{1}, []int{1, 2}, "length"},
		{"dynamic type", []any{int64(1)}, []any{1.0}, "int64"},
		{"unexported field", newRing(1), newRing(2), "value.n:"},
		{"map key", map[string]int{"a": 1}, map[string]int{"b": 1}, `["b"]`},
		{"map element", map[string]string{"a": "xy"}, map[string]string{"a": "xz"}, "byte 1"},
		{"time zone", noon, noon.In(time.FixedZone("", 0)), ".loc"},
	} {
		diff := testkit.Diff(c.got, c.want)
		if (diff == "") != (c.where == "") || !strings.Contains(diff, c.where) {
			t.Errorf("%s: Diff = %q, want a mention of %q", c.name, diff, c.where)
		}
	}
}
