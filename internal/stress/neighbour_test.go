package stress

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

// The bytes after an input belong to someone else, who may write to them at any time. Generated
// code may load them, but must not rely on two loads giving the same. These tests can miss a fault
// on a busy machine, and never report a false one.

// besideAWriter runs test on a copy of data, while a goroutine writes each of fills in turn just after it.
func besideAWriter(data []byte, fills []string, test func(data []byte)) {
	memory := make([]byte, len(data)+2*kernel.PageSize)
	end := len(data) + int(-(alloc.AddressOf(memory)+uintptr(len(data)))%kernel.PageSize) + 8 // early in a page and a cache line
	copy(memory[end-len(data):], data)
	var (
		writer        sync.WaitGroup
		started, done atomic.Bool
	)
	writer.Go(func() {
		for started.Store(true); !done.Load(); {
			for _, fill := range fills {
				copy(memory[end:], fill)
			}
		}
	})
	defer writer.Wait()
	defer done.Store(true)
	for !started.Load() {
		time.Sleep(time.Microsecond)
	}
	test(memory[end-len(data) : end : end])
}

// expectSteady checks that outcome is the same whatever a writer does after data.
func expectSteady(t *testing.T, data []byte, fills []string, calls int, outcome func(data []byte) string) {
	t.Helper()
	want := outcome(data)
	besideAWriter(data, fills, func(data []byte) {
		for range testkit.Cases(calls) {
			if got := outcome(data); got != want {
				t.Fatalf("%q before %q: got %s, want %s", data, fills, got, want)
			}
		}
	})
}

// decoding returns what f makes of some data, as text.
func decoding(f format, like any) func(data []byte) string {
	return func(data []byte) string {
		v := newLike(like)
		err := f.Unmarshal(data, v)
		again, _ := f.Marshal(v)
		return fmt.Sprintf("%q and error %v", again, err)
	}
}

func TestAWriterAfterTheInputChangesNothing(t *testing.T) {
	testkit.NeedGenerated(t)
	r := rand.New(rand.NewPCG(1, 2))
	for _, f := range formats {
		var value any = newEveryKind()
		if f.messages {
			value = &three{OneString: "é世", OneInt32: -1, ListInt64: integers(40), ListDouble: floats(20), OneUser: &prototest.User{Id: 1 << 40, Name: "name"}}
		}
		data := f.encoded(t, value)
		eachLength(len(data), func(n int) {
			fills := []string{string(data[n:]), string(data[r.IntN(len(data)):]), string(data[r.IntN(len(data)):]), strings.Repeat("\xff", 64)}
			expectSteady(t, data[:n], fills, 100, decoding(f, value))
		})
	}
}

func TestAWriterAfterAJSONTextChangesNothing(t *testing.T) {
	testkit.NeedGenerated(t)
	blank := strings.Repeat(" ", 100)
	for _, c := range []struct {
		text  string
		like  any
		fills []string
	}{
		{blank, new(float64), []string{"1234567890123456789012345,", "-234567890123456789012345,"}},
		{blank, new(json.Number), []string{"1 ", "  "}},
		{blank + "1.", new(json.Number), []string{"1 ", "  "}},
		{blank + "1e", new(json.RawMessage), []string{"1 ", "  "}},
		{blank + `["` + "\xff", new([]string), []string{`éé"]`, `abcd"]`}},
	} {
		expectSteady(t, []byte(c.text), c.fills, 100_000, func(data []byte) string {
			return fmt.Sprint("accepted: ", json.Unmarshal(data, newLike(c.like)) == nil || json.Valid(data))
		})
	}
}

func TestAWriterAfterAValueChangesNothing(t *testing.T) {
	testkit.NeedGenerated(t)
	fills := []string{strings.Repeat("a", 64), strings.Repeat("\x80", 64), strings.Repeat(`"`, 64), strings.Repeat("é", 32), "\xa8"}
	for _, f := range formats {
		for _, ending := range []string{"", "\n", "é", "\xff", "\xc3", "\xe2\x80"} {
			for _, n := range []int{3, 30, 100} {
				expectSteady(t, []byte(plain(n)+ending), fills, 50, func(memory []byte) string {
					var v any = &struct {
						Text  string
						Bytes []byte
					}{alloc.AsString(memory), memory}
					if f.messages {
						v = &three{OneString: alloc.AsString(memory), OneBytes: memory}
					}
					data, err := f.Marshal(v)
					return fmt.Sprintf("%q and error %v", data, err)
				})
			}
		}
	}
}
