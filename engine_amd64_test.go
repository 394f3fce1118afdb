package mach_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
)

func TestEngineNamesTheMissingInstructions(t *testing.T) {
	testkit.NeedGenerated(t)
	if os.Getenv("MACH_TEST_EMULATED") != "" {
		t.Skip("the child would run outside the emulator")
	}
	for _, feature := range []string{"AVX2", "BMI1", "BMI2", "POPCNT", "PCLMULQDQ"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=1m", "-test.run=^TestExpectedEngine$")
		child.Env = append(os.Environ(), "GODEBUG=cpu."+strings.ToLower(feature)+"=off", "MACH_TEST_ENGINE=portable engine: the CPU lacks "+feature)
		if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
			t.Errorf("without %s: %v\n%s", feature, err, out)
		}
	}
}
