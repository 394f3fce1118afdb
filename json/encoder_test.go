package json_test

import (
	std "encoding/json"
	"fmt"
	"testing"

	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// recorder marks the end of each Write, and fails one of them.
type recorder struct {
	written   []byte
	writes    int
	failingAt int
}

func (r *recorder) Write(p []byte) (int, error) {
	if r.writes++; r.writes == r.failingAt {
		return 0, errWriter
	}
	r.written = append(append(r.written, p...), "<end of write>"...)
	return len(p), nil
}

func TestEncoder(t *testing.T) {
	property(t, 300, func(t *testing.T, s *random.Source) {
		typ := s.Type()
		got := recorder{failingAt: s.IntN(20)}
		want := got
		encoder, oracle := json.NewEncoder(&got), std.NewEncoder(&want)
		settings := "settings:"
		for range roundsPerType {
			if s.OneIn(4) {
				prefix, indent := randomIndentation(s)
				encoder.SetIndent(prefix, indent)
				oracle.SetIndent(prefix, indent)
				settings += fmt.Sprintf(" SetIndent(%q, %q)", prefix, indent)
			}
			if s.OneIn(6) {
				on := s.OneIn(3)
				encoder.SetEscapeHTML(on)
				oracle.SetEscapeHTML(on)
				settings += fmt.Sprintf(" SetEscapeHTML(%v)", on)
			}
			v := randomValue(s, typ)
			got.written, want.written = nil, nil
			watch(t, func() string { return showType(v) + "\n" + settings }, func() string {
				err, wantErr := encoder.Encode(v), oracle.Encode(v)
				return diffOutputs(got.written, err, want.written, wantErr)
			})
		}
	})
}
