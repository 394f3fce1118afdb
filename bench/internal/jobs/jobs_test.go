package jobs

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/minio/simdjson-go"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
)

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
		for i, agree := range []func(got, want []byte) error{SameBytes, sameTokens, sameValue} {
			if err := agree([]byte(got), []byte(want)); (err == nil) != accepted[i] {
				t.Errorf("degree %d of %s: error %v, want accepted = %v", i, got, err, accepted[i])
			}
		}
	}
}

func TestUnsortedMapsAreLessWorkAndNoLoss(t *testing.T) {
	s, err := cases.Of(&map[string]int{"a": 1, "b": 2})
	if err != nil {
		t.Fatal(err)
	}
	unsorted := entrants.Library{Format: entrants.JSON, Marshal: func(any) ([]byte, error) { return []byte(`{"b":2,"a":1}`), nil }}
	method := harness.Options{Rounds: 1, SampleTime: 1, GC: harness.GCDefault, LiveHeap: 1 << 20}
	r, err := harness.Run(t.Context(), harness.Suite{Cases: Each([]cases.Case{cases.Loaded("map", s)}, Encoding, []entrants.Library{unsorted})}, method)
	if err != nil {
		t.Fatal(err)
	}
	if e := r.Rows[0].Results[0]; e.Outcome != harness.Sound || e.Competes() {
		t.Errorf("got %+v", e)
	}
}

func TestEquivalent(t *testing.T) {
	type record struct {
		Tags   []string
		At     time.Time
		Count  *int
		Any    any
		hidden int
	}
	at := time.Unix(1e9, 5)
	for _, c := range []struct {
		got, want record
		where     string // "" if they are equivalent
	}{
		{record{Tags: []string{}, At: at.In(time.FixedZone("", 3600))}, record{At: at}, ""},
		{record{Any: map[any]any{"a": int8(1)}}, record{Any: map[string]any{"a": 1.0}}, ""},
		{record{Any: bson.D{{Key: "a", Value: bson.A{1.0}}}}, record{Any: map[string]any{"a": []any{1}}}, ""},
		{record{At: at.Truncate(time.Millisecond)}, record{At: at}, "value.At"},
		{record{}, record{Count: new(0)}, "value.Count is 0, and comes back as nil"},
		{record{}, record{hidden: 1}, "value.hidden"},
		{record{Any: float64(1 << 53)}, record{Any: int64(1<<53 + 1)}, "value.Any"},
		{record{Any: uint64(1<<64 - 1)}, record{Any: -1}, "value.Any"},
		{record{Any: "1"}, record{Any: 1}, "value.Any"},
		{record{Any: map[string]any{"b": nil}}, record{Any: map[string]any{"a": nil}}, `loses the key "a"`},
		{record{Tags: []string{"a", "c"}}, record{Tags: []string{"a", "b"}}, "value.Tags[1]"},
	} {
		if err := Equivalent(&c.got, &c.want); (err == nil) != (c.where == "") || err != nil && !strings.Contains(err.Error(), c.where) {
			t.Errorf("%+v against %+v: got %v, want %q", c.got, c.want, err, c.where)
		}
	}
}

func TestEveryLibraryKeepsTheSamples(t *testing.T) {
	entered := map[harness.ID]bool{}
	for _, c := range cases.Samples() {
		untyped := cases.Vary(cases.Untyped(c), c.Name, func(s *cases.Specimen) error {
			s.Value, s.Schema = new(s.Value), nil
			return nil
		})
		list := BothWays("", []cases.Case{c, untyped}, entrants.All)
		for _, do := range []PartJob{Getting, Parsing, Setting, Editing} {
			list = append(list, Each([]cases.Case{c}, do.At(Midway, 1), entrants.All)...)
		}
		for _, job := range append(list, Each([]cases.Case{c}, RoundTrip, entrants.All)...) {
			all, err := job.Entrants()
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range all {
				entered[e.ID] = true
				if err := errors.Join(e.Check(), e.Run(1)); e.Name == "simdjson" && !simdjson.SupportedCPU() {
					t.Log(err)
				} else if err != nil || e.Size() == 0 {
					t.Errorf("%s: %s: error %v, size %d", job.FullName(), e, err, e.Size())
				}
			}
		}
	}
	if len(entered) != len(entrants.All) {
		t.Errorf("%d of %d libraries took part", len(entered), len(entrants.All))
	}
}

func TestEveryFormatCanBeLossy(t *testing.T) {
	s, err := cases.Samples()[0].Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range entrants.Where(func(l entrants.Library) bool { return l.Name == entrants.Mach }) {
		l.Unmarshal = func([]byte, any) error { return nil }
		for _, do := range []Job[cases.Specimen]{Decoding, RoundTrip} {
			entered, _ := do(s, []entrants.Library{l})
			if _, lost := errors.AsType[harness.Loss](entered[0].Check()); !lost {
				t.Errorf("%s: decoding nothing is not a loss", l.ID())
			}
		}
	}
}
