package harness

import (
	"errors"
	"math"
	"regexp"
	"runtime"
	"strings"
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

func mustRun(t *testing.T, o Options, list ...Case) Report {
	t.Helper()
	report, err := Run(Suite{Name: "s", Baseline: "peer", Cases: list}, o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestOnlySoundPeersCompete(t *testing.T) {
	crashing := fixed("crashing", Peer, nil)
	crashing.Sample = func() (Sample, error) { panic("broken") }
	report := mustRun(t, Options{Rounds: 3}, caseOf("c", MeanAndWorst,
		fixed("mach", Subject, nil, 900, 100, 1),
		fixed("slow", Peer, nil, 5000),
		fixed("peer", Peer, nil, 300),
		fixed("wrong", Peer, errors.New("differs"), 10),
		fixed("shown", Shown, nil, 20),
		crashing))
	if ratio, peer, _ := report.Rows[0].Ratio(); ratio != 3 || peer != "peer" {
		t.Errorf("ratio %v against %q, want 3 against peer", ratio, peer)
	}
	const row = "| c | 100ns | 5.00µs | 300ns | 10ns! | (20ns) | failed | 3.00x | peer | 2.05kB (2.05kB) | 3 (3) |"
	if got := report.Markdown(); !strings.Contains(got, row) {
		t.Errorf("no row %s in\n%s", row, got)
	}
}

func TestWrongSubjectFailsTheRun(t *testing.T) {
	fault := errors.New("differs")
	wrong := caseOf("c", MeanAndWorst, fixed("mach", Subject, fault, 1), fixed("peer", Peer, nil, 2))
	report, err := Run(Suite{Cases: []Case{wrong}}, Options{Rounds: 1})
	if !errors.Is(err, fault) || len(report.Summaries()) > 0 {
		t.Errorf("error %v and summaries %v, want the fault and none", err, report.Summaries())
	}
}

func TestSummaryFollowsWeights(t *testing.T) {
	report := mustRun(t, Options{Rounds: 1},
		duel("a", MeanAndWorst, 2), duel("b", MeanAndWorst, 8), duel("c", WorstOnly, 0.5), duel("d", Uncounted, 0.1))
	const want = "s: geometric mean 4.00x of 2, worst 0.50x (c)\n"
	if got := report.Text(); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%swant it to end in %s", got, want)
	}
}

func TestPatternsSelect(t *testing.T) {
	o := Options{Rounds: 1, Cases: regexp.MustCompile("b"), Entrants: regexp.MustCompile("mach")}
	rows := mustRun(t, o, duel("a", MeanAndWorst, 2), duel("b", MeanAndWorst, 2)).Rows
	if len(rows) != 1 || rows[0].Case.Name != "b" || len(rows[0].Results) != 1 || rows[0].Results[0].Name != "mach" {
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
	mustRun(t, Options{Rounds: 3}, caseOf("c", MeanAndWorst, logging("a"), logging("b"), logging("c")))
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
	slow := timer{marking: float64(1000 * time.Hour)}
	s, err := slow.stretch(allocate64KiB, 500)
	if want := slow.marking * (64 << 10) / liveHeap; err != nil || math.Abs(s.Nanoseconds/want-1) > 0.01 || math.Round(s.Allocs) != 1 {
		t.Errorf("got %+v, %v; want %v ns and 1 allocation", s, err, want)
	}
}

func TestNoCollectionFallsInsideAStretch(t *testing.T) {
	var before, after runtime.MemStats
	_, err := timer{}.stretch(func(n int) error {
		runtime.ReadMemStats(&before)
		defer runtime.ReadMemStats(&after)
		return allocate64KiB(n)
	}, 500)
	if err != nil || after.NumGC != before.NumGC {
		t.Errorf("%d collections, error %v", after.NumGC-before.NumGC, err)
	}
}
