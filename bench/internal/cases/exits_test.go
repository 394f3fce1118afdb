package cases_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/testkit"
)

// Ordinary input stays on generated code. With -v the test lists the counts, which
// are the same on every back end but for the exits that a chunk's end causes.
func TestTypedCasesStayOnGeneratedCode(t *testing.T) {
	testkit.NeedGenerated(t)
	const dir = "../../../../shared/testdata"
	if _, err := os.Stat(dir); err != nil && os.Getenv("CI") == "" {
		t.Skip("the shared documents are absent")
	}
	for _, c := range slices.Concat(cases.Main(dir), cases.DecodeVariations()) {
		s, err := c.Load()
		if err != nil {
			t.Fatal(err)
		}
		target, _ := s.Target()
		decoding, decodeErr := jsondec.Tally(s.JSON, target)
		encoding, encodeErr := jsonenc.Tally(s.Value)
		t.Logf("%s: decoding %+v, encoding %+v", c.Name, decoding, encoding)
		if decodeErr != nil || encodeErr != nil || decoding.Exits == 0 || encoding.Exits == 0 {
			t.Errorf("%s: errors %v and %v, or no generated code ran", c.Name, decodeErr, encodeErr)
		}
		// One value may be declined to learn a time zone, and a few numbers at a boundary.
		most := 1 + len(s.JSON)/10000
		if c.Name == "own-methods" {
			most = 2 * bytes.Count(s.JSON, []byte("{"))
		}
		if decoding.Declined > most || encoding.Declined > most {
			t.Errorf("%s: the engine took %d and %d values, want at most %d", c.Name, decoding.Declined, encoding.Declined, most)
		}
	}
}
