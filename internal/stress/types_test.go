package stress

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/mach/mach/internal/testkit"
)

var typesMade int

// unseenStruct returns a pointer to a filled struct of a type that no call has met.
func unseenStruct(fieldCount int) any {
	typesMade++
	values := []any{"text", int64(7), []string{"a"}, 0.5, &part{"text", []int64{1}}, map[string]string{"a": "b"}}
	v := reflect.New(reflect.StructOf(listOf(fieldCount, func(i int) reflect.StructField {
		return reflect.StructField{Name: fmt.Sprintf("T%dField%d", typesMade, i), Type: reflect.TypeOf(values[i%len(values)])}
	})))
	for i := range fieldCount {
		v.Elem().Field(i).Set(reflect.ValueOf(values[i%len(values)]))
	}
	return v.Interface()
}

// program is one way for a program to have many fields. Protobuf has none, since its
// messages are declared in source.
type program struct {
	name  string
	usual int // the count at which a program is of a usual size
	make  func(count int) []any
}

var programs = []program{
	{"fields", 20, func(n int) []any { return []any{unseenStruct(n)} }},
	{"types", 30, func(n int) []any { return listOf(n, func(int) any { return unseenStruct(3) }) }},
}

func eachProgram[T interface{ Run(string, func(T)) bool }](t T, test func(T, program, format)) {
	for _, p := range programs {
		for _, f := range formats {
			if !f.messages {
				t.Run(f.Name()+"/"+p.name, func(t T) { test(t, p, f) })
			}
		}
	}
}

func TestFirstUseGrowsLinearly(t *testing.T) {
	const pooledState = 32 << 10 // under -race, the pools drop it at random
	eachProgram(t, func(t *testing.T, p program, f format) {
		if f.Name() == "gob" && p.name == "types" {
			t.Skip("encoding/gob copies its table of types for each new one")
		}
		each := func(count int) float64 {
			values := p.make(count)
			return allocatedOnce(t, func() error { return f.roundTrip(values...) }) / float64(count)
		}
		count := max(testkit.Cases(50), 20)
		each(p.usual) // compiles what all types share
		if small, large := each(count), each(10*count); large > 2*small+pooledState {
			t.Errorf("each of %d takes %.0f bytes, and each of %d takes %.0f", count, small, 10*count, large)
		}
	})
}

// BenchmarkTypes reports the time for each field or type, at first use and later, in
// programs of 1, 10 and 100 times a usual size.
func BenchmarkTypes(b *testing.B) {
	eachProgram(b, func(b *testing.B, p program, f format) {
		for b.Loop() {
			for _, scale := range []int{1, 1, 10, 100} { // the first compiles what all types share
				values, count := p.make(scale*p.usual), float64(scale*p.usual)
				call := func() error { return f.roundTrip(values...) }
				b.ReportMetric(fastest(b, 1, call)/count/float64(time.Microsecond), fmt.Sprintf("µs-first-%dx", scale))
				b.ReportMetric(fastest(b, 3, call)/count, fmt.Sprintf("ns-later-%dx", scale))
			}
		}
	})
}
