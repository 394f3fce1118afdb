package suites

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/mach/mach/bench/cases"
	"github.com/mach/mach/bench/harness"
)

const testdata = "../../../shared/testdata"

func TestMain(m *testing.M) {
	ServeFirstCall()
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

func TestMachAgreesInEveryCase(t *testing.T) {
	for _, s := range All(testdata) {
		for _, c := range s.Cases {
			t.Run(s.Name+"/"+c.FullName(), func(t *testing.T) {
				entrants, err := c.Entrants()
				requireLoaded(t, err)
				sound := map[harness.Role]int{}
				for _, e := range entrants {
					switch err := e.Check(); {
					case err == nil:
						sound[e.Role]++
					case e.Role == harness.Subject || e.Name == std.name:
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
	idle := library{
		marshal:   func(any) ([]byte, error) { return []byte("{}"), nil },
		unmarshal: func([]byte, any) error { return nil },
		valid:     func([]byte) bool { return true },
		compact:   func(*bytes.Buffer, []byte) error { return nil },
	}
	s, err := cases.Graph().Load()
	requireLoaded(t, err)
	for name, do := range map[string]job[cases.Specimen]{"encode": encoding, "decode": decoding, "valid": validating, "compact": compacting} {
		if entrants, err := do(s, []library{idle}); err != nil || entrants[0].Check() == nil {
			t.Errorf("%s: not caught (set-up error %v)", name, err)
		}
	}
}

func TestDegreesOfAgreement(t *testing.T) {
	const want = `{"a":1e-7,"b":"\u003c"}`
	for got, accepted := range map[string][3]bool{
		want:                     {true, true, true},
		`{"a":1e-07,"b":"<"}`:    {false, true, true},
		`{"b":"<","a":1e-7}`:     {false, false, true},
		`{"a":2e-7,"b":"<"}`:     {},
		`{"a":1e-7,"b":"<"} 1`:   {},
		`{"a":1e-7,"b":"\u003c"`: {},
	} {
		for i, agree := range []func(got, want []byte) error{sameBytes, sameTokens, sameValue} {
			if err := agree([]byte(got), []byte(want)); (err == nil) != accepted[i] {
				t.Errorf("degree %d of %s: error %v, want accepted = %v", i, got, err, accepted[i])
			}
		}
	}
}

func TestFirstCallRunsInAChild(t *testing.T) {
	if s, err := (firstCall{Case: "encode/300-types", Entrant: mach.name}).inChild(); err != nil || s.Allocs == 0 {
		t.Errorf("got %+v, %v; want a sample that allocates", s, err)
	}
	if _, err := (firstCall{Case: "absent"}).inChild(); err == nil {
		t.Error("no error for an unknown case")
	}
}
