package stress

import (
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/mach/mach/internal/limit"
)

// countingReader counts the bytes that are taken from it.
type countingReader struct {
	io.Reader
	taken int
}

func (r *countingReader) Read(room []byte) (int, error) {
	n, err := r.Reader.Read(room)
	r.taken += n
	return n, err
}

func sameFormat(among []format, f format) format {
	return among[slices.IndexFunc(among, func(other format) bool { return other.Name() == f.Name() })]
}

// refusal is a call that must end in want.
func refusal(want error, call func() error) func() error {
	return func() error {
		if err := call(); !errors.Is(err, want) {
			return errors.Join(errors.New("the limit was not reported"), err)
		}
		return nil
	}
}

// TestRefusalsAreCheap holds what a refusal reads and allocates to the limit's size.
func TestRefusalsAreCheap(t *testing.T) {
	const maxSize, maxDepth, readAhead, mostBytes = 1000, 20, 4096, 64 << 10
	bySize, byDepth := limitedFormats(maxSize, 0), limitedFormats(0, maxDepth)
	eachShape(t, func(t *testing.T, s shape, f format) {
		d := s.document(t, f, 4*mostBytes)
		check := func(what string, want error, call func() error) {
			// The first call compiles, and any other may find the pools empty.
			for range 50 {
				if allocatedOnce(t, refusal(want, call)) <= mostBytes {
					return
				}
			}
			t.Errorf("%s: refusing %d bytes allocates %.0f", what, len(d.data), allocatedOnce(t, refusal(want, call)))
		}
		limited := sameFormat(bySize, f)
		check("size", limit.ErrTooLarge, func() error { return limited.Unmarshal(d.data, newLike(d.target)) })
		if hasStreams(f) {
			var r countingReader
			check("size of a stream", limit.ErrTooLarge, func() error {
				r = countingReader{Reader: d.stream()}
				return limited.read(&r, newLike(d.target))
			})
			if r.taken > maxSize+readAhead {
				t.Errorf("read %d bytes to find that there are more than %d", r.taken, maxSize)
			}
		}
		if s.name == "nesting" {
			limited = sameFormat(byDepth, f)
			check("depth", limit.ErrTooDeep, func() error { return limited.Unmarshal(d.data, newLike(d.target)) })
		}
	})
}
