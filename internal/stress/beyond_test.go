package stress

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/proto"
)

// everyKind has the values that generated code reads without a look at the end of the input.
type everyKind struct {
	Int     int64
	Small   uint8
	Float   float64
	Bool    bool
	Text    string
	Bytes   []byte
	Pointer *int32
	Ints    []int
	Floats  [2]float32
	Time    time.Time
	Map     map[string]int
	Any     any
}

func newEveryKind() *everyKind {
	return &everyKind{
		1 << 40, 200, 1.5, true, "text", []byte("bytes"), new(int32(70000)), []int{1, 300, 1 << 20}, [2]float32{1.5, 2.5},
		time.Unix(1e9, 5).UTC(), map[string]int{"key": 70000}, 2.5,
	}
}

// Generated code reads past the end of its input, where another caller's data may lie. None of
// that may be in what a failed call leaves behind.
func TestBytesBeyondTheInputAreNeverKept(t *testing.T) {
	value := newEveryKind()
	for _, f := range append(sharing(), format{Codec: proto.Config{Merge: true}, messages: true}) {
		if !f.messages {
			compareCuts(t, f, f.encoded(t, value), func() any { return new(everyKind) })
			continue
		}
		compareCuts(t, f, f.encoded(t, &prototest.User{Id: 1 << 40, Name: "name", Age: 300}), func() any { return &prototest.User{Id: 7} })
		for seed := range uint64(testkit.Cases(40)) {
			data := f.encoded(t, prototest.NewSource(seed).Message(new(three)))
			compareCuts(t, f, data[:min(len(data), 400)], func() any { return &three{OneInt32: 7} })
		}
	}
}

// compareCuts decodes each start of data twice: before its true rest, and before other bytes.
func compareCuts(t *testing.T, f format, data []byte, target func() any) {
	t.Helper()
	other := slices.Repeat([]byte{'1'}, 64)
	memory := make([]byte, len(data)+len(other)) // the same for both, since the place in a page decides on the way
	for n := range len(data) {
		a, b := target(), target()
		copy(memory, data)
		errA := f.Unmarshal(memory[:n:n], a)
		_ = f.Unmarshal(data[:n*7%len(data)], target()) // nor may the memory that an earlier call used matter
		copy(memory[n:], other)
		errB := f.Unmarshal(memory[:n:n], b)
		if diff := difference(a, b); diff != "" || fmt.Sprint(errA) != fmt.Sprint(errB) {
			t.Fatalf("%s, cut to %q: %s; errors %v and %v", f.Name(), data[:n], diff, errA, errB)
		}
	}
}
