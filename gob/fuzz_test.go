package gob_test

import (
	"bytes"
	"testing"

	"github.com/mach/mach/gob"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
)

// checkUntrusted decodes any bytes. The standard decoder is not safe on all of
// them, so it is asked only about those that were accepted.
func checkUntrusted(t *testing.T, data []byte, like any) {
	if gob.Unmarshal(data, fresh(like)) == nil {
		checkDecodes(t, data, func() any { return fresh(like) })
	}
}

func TestDamagedMessages(t *testing.T) {
	values := samples()
	testkit.Seeds(t, 100, func(t *testing.T, seed uint64) {
		source := random.New(seed)
		v := random.Pick(source, values...)
		for range 20 {
			data := mustMarshal(t, v)
			for range 1 + source.IntN(2) {
				data[source.IntN(len(data))] = random.Pick[byte](source, 0, 1, 2, 8, 0x7f, 0xfc, 0xff, byte(source.Uint(8)))
			}
			checkUntrusted(t, data, v)
			if size, _ := testkit.Allocated(func() { _ = gob.Unmarshal(data, fresh(v)) }); size > 128<<10 {
				t.Fatalf("%x into %T allocates %d bytes", data, v, size)
			}
		}
	})
}

func addSamples(f *testing.F) []any {
	values := samples()
	for i, v := range values {
		f.Add(mustMarshal(f, v), uint8(i))
	}
	return values
}

func FuzzUnmarshal(f *testing.F) {
	values := addSamples(f)
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		checkUntrusted(t, data, values[int(choice)%len(values)])
	})
}

// FuzzDecoder checks that the first value of a stream is also a message, and
// that every later call ends too.
func FuzzDecoder(f *testing.F) {
	values := addSamples(f)
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		like, r := values[int(choice)%len(values)], bytes.NewReader(data)
		d := gob.NewDecoder(r)
		if d.Decode(fresh(like)) == nil {
			checkDecodes(t, data[:len(data)-r.Len()], func() any { return fresh(like) })
		}
		for left := -1; left != r.Len(); {
			left = r.Len()
			_ = d.Decode(nil)
			_ = d.Decode(fresh(like))
		}
	})
}
