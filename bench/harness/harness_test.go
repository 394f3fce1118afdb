package harness

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"testing"
	"time"
)

// fixed returns an entrant whose samples are the given times, over and over.
func fixed(name string, role Role, fault error, nanoseconds ...float64) Entrant {
	taken := -1
	return Entrant{
		Name: name, Role: role,
		Check: func() error { return fault },
		Sample: func() (Sample, error) {
			taken++
			return Sample{Nanoseconds: nanoseconds[taken%len(nanoseconds)], Bytes: 2048, Allocs: 3}, nil
		},
	}
}

func caseOf(name string, weight Weight, entrants ...Entrant) Case {
	return Case{Name: name, Weight: weight, Entrants: func() ([]Entrant, error) { return entrants, nil }}
}

func duel(name string, weight Weight, ratio float64) Case {
	return caseOf(name, weight, fixed("mach", Subject, nil, 1000), fixed("peer", Peer, nil, 1000*ratio))
}

func quick(rounds int) Options {
	return Options{Rounds: rounds, SampleTime: time.Microsecond, GC: GCDefault, LiveHeap: 1 << 20}
}

func mustRun(t *testing.T, o Options, list ...Case) Report {
	t.Helper()
	report, err := Run(t.Context(), Suite{Name: "s", Cases: list}, o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestOnlySoundPeersCompete(t *testing.T) {
	crashing := fixed("crashing", Peer, nil)
	crashing.Sample = func() (Sample, error) { panic("broken") }
	report := mustRun(t, quick(3), caseOf("c", MeanAndWorst,
		fixed("mach", Subject, nil, 900, 100, 1),
		fixed("slow", Peer, nil, 5000),
		fixed("peer", Peer, nil, 300),
		fixed("wrong", Peer, Loss("differs"), 10),
		fixed("shown", Shown, nil, 20),
		crashing))
	row := report.Rows[0]
	if len(row.Duels) != 1 || row.Duels[0].Ratio != 3 || row.Duels[0].Peer.Name != "peer" {
		t.Errorf("duels %+v, want 3 against peer", row.Duels)
	}
	if wrong, crashed := row.Results[3], row.Results[5]; wrong.Outcome != Lossy || wrong.Nanoseconds != 10 ||
		crashed.Outcome != Failed || crashed.Fault != "panic: broken" || crashed.Samples != nil {
		t.Errorf("got %+v and %+v, want one lossy and timed, and one failed", wrong, crashed)
	}
}

func TestWrongSubjectHasNoRatio(t *testing.T) {
	for _, fault := range []error{Loss("differs"), errors.New("refuses")} {
		report := mustRun(t, quick(1), caseOf("c", MeanAndWorst, fixed("mach", Subject, fault, 1), fixed("peer", Peer, nil, 2)))
		if report.SubjectFaults() == nil || len(report.Summaries()) > 0 {
			t.Errorf("%v: summaries %v, want a fault and none", fault, report.Summaries())
		}
	}
}

func TestSummaryFollowsWeights(t *testing.T) {
	report := mustRun(t, quick(1),
		duel("a", MeanAndWorst, 2), duel("b", MeanAndWorst, 8), duel("c", WorstOnly, 0.5), duel("d", Uncounted, 0.1))
	if s := report.Summaries()[0]; math.Abs(Mean(s.Ratios)-4) > 1e-9 || s.Worst.Ratio != 0.5 || s.WorstCase != "c" {
		t.Errorf("got %+v, want a mean of 4 and the worst in c", s)
	}
}

func TestNoiseIsATie(t *testing.T) {
	subject := func() Entrant { return fixed("mach", Subject, nil, 100, 110, 120, 130, 140, 150) }
	rows := mustRun(t, quick(6),
		caseOf("mixed", MeanAndWorst, subject(), fixed("peer", Peer, nil, 105, 115, 125, 135, 145, 900)),
		caseOf("apart", MeanAndWorst, subject(), fixed("peer", Peer, nil, 151, 152, 153, 154, 155, 156))).Rows
	if !rows[0].Duels[0].Tie || rows[1].Duels[0].Tie {
		t.Errorf("got %+v and %+v, want a tie and a win", rows[0].Duels, rows[1].Duels)
	}
	if r := rows[0].Results[0]; r.Nanoseconds != 125 || r.Low != 100 || r.High != 150 {
		t.Errorf("median %v in %v to %v, want 125 in 100 to 150", r.Nanoseconds, r.Low, r.High)
	}
}

func TestSubjectsMeetTheirOwnFormat(t *testing.T) {
	in := func(format string, e Entrant) Entrant {
		e.Format = format
		return e
	}
	c := caseOf("c", MeanAndWorst,
		in("a", fixed("mach", Subject, nil, 100)), in("a", fixed("peer", Peer, nil, 200)),
		in("b", fixed("peer", Peer, nil, 1)), in("c", fixed("mach", Subject, nil, 5)))
	c.Messages = 10
	report, err := Run(t.Context(), Suite{ByFormat: true, Cases: []Case{c}}, quick(1))
	if row := report.Rows[0]; err != nil || len(row.Duels) != 1 || row.Duels[0].Ratio != 2 || row.Results[0].Nanoseconds != 10 {
		t.Errorf("got %+v, %v; want one duel of 2, and 10 ns a message", row, err)
	}
}

func TestInterruptionKeepsWholeRounds(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	calls := 0
	stopper := fixed("peer", Peer, nil)
	stopper.Sample = func() (Sample, error) {
		if calls++; calls == 3 {
			interrupt()
		}
		return Sample{Nanoseconds: 1}, nil
	}
	list := []Case{duel("a", MeanAndWorst, 2), caseOf("b", MeanAndWorst, fixed("mach", Subject, nil, 1), stopper), duel("c", MeanAndWorst, 2)}
	report, err := Run(ctx, Suite{Cases: list}, quick(6))
	var samples []int
	for _, row := range report.Rows {
		samples = append(samples, len(row.Results[0].Samples), len(row.Results[1].Samples))
	}
	if want := []int{6, 6, 2, 2}; err != nil || !slices.Equal(samples, want) {
		t.Errorf("samples %v, error %v; want %v", samples, err, want)
	}
}

func TestRunGoesOnPastBadCases(t *testing.T) {
	absent := Case{Name: "absent", Entrants: func() ([]Entrant, error) { return nil, fs.ErrNotExist }}
	broken := Case{Name: "broken", Entrants: func() ([]Entrant, error) { panic("broken") }}
	report, err := Run(t.Context(), Suite{Cases: []Case{absent, broken, duel("a", MeanAndWorst, 2)}}, quick(1))
	if err == nil || errors.Is(err, fs.ErrNotExist) || len(report.Notes) != 1 || len(report.Rows) != 1 {
		t.Errorf("error %v, notes %q, %d rows; want one of each", err, report.Notes, len(report.Rows))
	}
}

func TestOnlyTheDefaultModeCollectsDuringASample(t *testing.T) {
	for mode, want := range map[GCMode]bool{GCDefault: true, GCOff: false, GCForced: false} {
		collected := false
		e := Entrant{Check: func() error { return nil }, Run: func(int) error {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			err := allocate64KiB(128)
			runtime.ReadMemStats(&after)
			collected = after.NumGC > before.NumGC // the last call is the timed one
			return err
		}}
		runtime.GC()
		o := quick(1)
		o.GC, o.MemoryLimit = mode, 1<<30
		if mustRun(t, o, caseOf("c", MeanAndWorst, e)); collected != want {
			t.Errorf("%s: collected = %v", mode, collected)
		}
	}
}

func TestPatternsSelect(t *testing.T) {
	o := quick(1)
	o.Cases, o.Entrants = regexp.MustCompile("b"), regexp.MustCompile("mach")
	rows := mustRun(t, o, duel("a", MeanAndWorst, 2), duel("b", MeanAndWorst, 2)).Rows
	if len(rows) != 1 || rows[0].Name != "b" || len(rows[0].Results) != 1 || rows[0].Results[0].Name != "mach" {
		t.Errorf("got %+v, want mach alone in b", rows)
	}
}

func TestRoundsInterleaveAndRotate(t *testing.T) {
	var order string
	logging := func(name string) Entrant {
		e := fixed(name, Peer, nil)
		e.Sample = func() (Sample, error) {
			order += name
			return Sample{Nanoseconds: 1}, nil
		}
		return e
	}
	mustRun(t, quick(3), caseOf("c", MeanAndWorst, logging("a"), logging("b"), logging("c")))
	if want := "abcbcacab"; order != want {
		t.Errorf("order %s, want %s", order, want)
	}
}

var garbage []byte

func allocate64KiB(n int) error {
	for range n {
		garbage = make([]byte, 64<<10)
	}
	return nil
}

func TestStretchIsChargedForItsBytes(t *testing.T) {
	// Marking so slow that the calls themselves do not show.
	slow := timer{forced: true, period: 1 << 20, marking: float64(1000 * time.Hour)}
	s, err := slow.stretch(allocate64KiB, 100, Sample{Bytes: 64 << 10, Allocs: 1})
	if want := slow.marking * (64 << 10) / slow.period; err != nil || math.Abs(s.Nanoseconds/want-1) > 0.01 || math.Round(s.Allocs) != 1 {
		t.Errorf("got %+v, %v; want %v ns and 1 allocation", s, err, want)
	}
}

func TestOneDisturbedRoundMakesNoTie(t *testing.T) {
	if Tie([]float64{100, 103, 98, 101, 105, 2000}, []float64{300, 310, 295, 305, 320, 290}) {
		t.Error("three times the time is a tie")
	}
}

func TestEqualEntrantsNearlyAlwaysTie(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, rounds := range []int{4, 6, 10} {
		const trials = 1000
		ties := 0
		for range trials {
			a, b := make([]float64, rounds), make([]float64, rounds)
			for i := range a {
				a[i], b[i] = 100+r.NormFloat64(), 100+r.NormFloat64()
			}
			if Tie(a, b) {
				ties++
			}
		}
		if ties < trials*94/100 {
			t.Errorf("%d rounds: %d ties in %d", rounds, ties, trials)
		}
	}
}

func TestKnee(t *testing.T) {
	flat, noisy, high := []float64{10, 11, 12, 13}, []float64{9, 18, 30, 45}, []float64{30, 31, 32, 33}
	for want, steps := range map[int][][]float64{0: {high, flat, noisy}, 2: {flat, nil, high, high}, 3: {{20}, {10}, {14}, {16}}} {
		if got := Knee(steps, 1.5); got != want {
			t.Errorf("knee of %v at %d, want %d", steps, got, want)
		}
	}
}
