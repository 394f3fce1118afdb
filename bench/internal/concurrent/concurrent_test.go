package concurrent

import (
	"slices"
	"testing"
	"time"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
)

func TestReusedBufferHasGrownBeforeTheSample(t *testing.T) {
	const size, goroutines = 1 << 16, 100
	library := entrants.Library{
		Append:    func(dst []byte, _ any) ([]byte, error) { return slices.Grow(dst, size), nil },
		Marshal:   func(any) ([]byte, error) { return make([]byte, size), nil },
		Unmarshal: func([]byte, any) error { time.Sleep(time.Millisecond); return nil },
	}
	s, err := cases.Of(new(int))
	if err != nil {
		t.Fatal(err)
	}
	for group, allocates := range map[string]bool{fresh: true, reused: false} {
		// The sample is so short that a goroutine makes about one call.
		entered, err := job[int](group, goroutines, harness.Options{SampleTime: 1})(s, []entrants.Library{library})
		if err != nil {
			t.Fatal(err)
		}
		if sample, err := entered[0].Sample(); err != nil || (sample.Bytes > size/8) != allocates {
			t.Errorf("%s: %.0f bytes for each call, error %v", group, sample.Bytes, err)
		}
	}
}
