package mach_test

import (
	"os"
	"strings"
	"testing"

	"github.com/mach/mach"
	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/testkit"
)

func TestEngine(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		engine, prefix := mach.Engine(), "portable engine: "
		if jit.Enabled() {
			prefix = "generated code: "
		}
		if engine.Generated != jit.Enabled() || engine.Reason == "" || engine.String() != prefix+engine.Reason {
			t.Errorf("the report is %#v, or %q", engine, engine)
		}
	})
}

// Tests of generated code skip where it does not run, so .ci/cross says what it
// expects of each target.
func TestExpectedEngine(t *testing.T) {
	want := os.Getenv("MACH_TEST_ENGINE")
	if want == "" {
		t.Skip("MACH_TEST_ENGINE is not set")
	}
	if got := mach.Engine().String(); !strings.Contains(got, want) {
		t.Errorf("the report is %q, want %q in it", got, want)
	}
}
