//go:build race

package json_test

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/mach/mach/json"
)

// TestRaceIsReported (R6) races in a child process, since a race fails the
// process in which it is found.
func TestRaceIsReported(t *testing.T) {
	const variable = "MACH_TEST_RACE"
	calls := map[string]func(*pair) error{
		"Marshal":   func(v *pair) error { _, err := json.Marshal(v); return err },
		"Unmarshal": func(v *pair) error { return json.Unmarshal([]byte(`{"B":1}`), v) },
	}
	if call := calls[os.Getenv(variable)]; call != nil {
		// The detector can miss one race, for pools order some calls by chance.
		for range 100 {
			v := new(pair)
			var writer sync.WaitGroup
			writer.Go(func() { v.B++ })
			orFatal(t, func() error { return call(v) })()
			writer.Wait()
		}
		return
	}
	for name := range calls {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
		child.Env = append(os.Environ(), variable+"="+name, "GORACE=halt_on_error=1")
		if out, err := child.CombinedOutput(); err == nil || !strings.Contains(string(out), "DATA RACE") {
			t.Errorf("a write during %s went unreported (exit: %v):\n%s", name, err, out)
		}
	}
}
