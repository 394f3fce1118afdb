package suites

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
)

const testdata = "../../../../shared/testdata"

func TestMain(m *testing.M) {
	ServeChild()
	os.Exit(m.Run())
}

// requireLoaded skips a test whose shared document is absent, except in CI.
func requireLoaded(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, fs.ErrNotExist) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// slow matches the largest cases, which every run of a suite checks.
var slow = regexp.MustCompile(`10MB|canada-|citm-`)

func TestMachAgreesInEverySuite(t *testing.T) {
	for _, s := range All(testdata) {
		for _, c := range s.Cases {
			if slow.MatchString(c.Name) {
				continue
			}
			t.Run(s.Name+"/"+c.FullName(), func(t *testing.T) {
				entered, err := c.Entrants()
				requireLoaded(t, err)
				sound := map[harness.Role]int{}
				for _, e := range entered {
					if e.Role != harness.Subject && sound[harness.Peer] > 0 && !strings.Contains(c.Name, "user") && !strings.Contains(c.Name, "400B") {
						continue // every peer is tried on the small cases alone
					}
					switch err := e.Check(); {
					case err == nil:
						sound[e.Role]++
					case e.Role == harness.Subject || e.Name == std.Name:
						t.Errorf("%s: %v", e.Name, err)
					default:
						t.Logf("%s: %v", e.Name, err)
					}
				}
				if sound[harness.Subject] != 1 || sound[harness.Peer] == 0 {
					t.Errorf("%d subjects and %d peers agree", sound[harness.Subject], sound[harness.Peer])
				}
			})
		}
	}
}

func TestStructsNameEveryKey(t *testing.T) {
	for _, c := range cases.Main(testdata) {
		t.Run(c.Name, func(t *testing.T) {
			s, err := c.Load()
			requireLoaded(t, err)
			target, _ := s.Target()
			d := json.NewDecoder(bytes.NewReader(s.JSON))
			d.DisallowUnknownFields()
			if err := d.Decode(target); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestChecksCatchALibraryThatDoesNothing(t *testing.T) {
	idle := entrants.Library{
		Format:    entrants.JSON,
		Marshal:   func(any) ([]byte, error) { return []byte("{}"), nil },
		Unmarshal: func([]byte, any) error { return nil },
		Valid:     func([]byte) bool { return true },
		Compact:   func(*bytes.Buffer, []byte) error { return nil },
	}
	s, err := cases.Graph().Load()
	requireLoaded(t, err)
	for name, do := range map[string]jobs.Job[cases.Specimen]{"encode": jobs.Encoding, "decode": jobs.Decoding, "valid": validating, "compact": compacting} {
		if entered, err := do(s, []entrants.Library{idle}); err != nil || entered[0].Check() == nil {
			t.Errorf("%s: not caught (set-up error %v)", name, err)
		}
	}
}

func TestFirstCallRunsInAChild(t *testing.T) {
	if s, err := (firstCall{Case: "encode/300-types", Entrant: mach.Name}).inChild(); err != nil || s.Allocs == 0 {
		t.Errorf("got %+v, %v; want a sample that allocates", s, err)
	}
	if _, err := (firstCall{Case: "absent"}).inChild(); err == nil {
		t.Error("no error for an unknown case")
	}
}
