package load

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/report"
	"github.com/mach/mach/contrib/examples/orders"
	"github.com/mach/mach/contrib/examples/orders/orderpb"
)

func TestMain(m *testing.M) {
	ServeChild()
	os.Exit(m.Run())
}

func TestEveryRouteServesAndObeysTheHeaders(t *testing.T) {
	p, stop, err := startServer(harness.Defaults())
	if err != nil {
		t.Fatal(err)
	}
	routes, hangUp, err := connect(p, 2)
	if err != nil {
		t.Fatal(errors.Join(err, stop()))
	}
	for _, r := range routes {
		with := func(name, value string) error {
			_, err := r.send(t.Context(), call{orders.Sample(1), map[string]string{name: value}})
			return err
		}
		if err := errors.Join(Defaults().entrant(t.Context(), r, 1, 1).Check(), with(typeHeader, "ok")); err != nil {
			t.Errorf("%s: %v", r.library.ID(), err)
		}
		if err := with(typeHeader, "error"); !errors.Is(err, errInjected) {
			t.Errorf("%s: got %v, want the injected error", r.library.ID(), err)
		}
		if err := with(latencyHeader, "-1"); err == nil || !strings.Contains(err.Error(), latencyHeader) {
			t.Errorf("%s: the error %v does not name the header", r.library.ID(), err)
		}
	}
	if err := errors.Join(hangUp(), stop()); err != nil {
		t.Error(err)
	}
	if connection, err := net.Dial("tcp", loopback(p.HTTP)); err == nil {
		t.Error("the service still listens", connection.Close())
	}
}

// The tests in a bubble run on its fake clock.

func TestDelayIsCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for asked, want := range map[string]time.Duration{"": 0, "25": 25 * time.Millisecond, "99999999999999999999999": MaxLatency} {
			start := time.Now()
			err := inject(t.Context(), func(name string) string { return map[string]string{latencyHeader: asked}[name] })
			if got := time.Since(start); err != nil || got != want {
				t.Errorf("%q: waited %v, error %v; want %v", asked, got, err, want)
			}
		}
	})
}

func serving(each time.Duration) caller {
	return func(ctx context.Context, c call) (*orderpb.Order, error) {
		time.Sleep(each)
		return nil, inject(ctx, func(name string) string { return c.headers[name] })
	}
}

func TestLatencyRunsFromTheSchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Request i is due at i ms and done at 2(i+1) ms, though each call takes only 2 ms.
		s, err := Options{Connections: 1, Errors: 0.25}.drive(t.Context(), serving(2*time.Millisecond), nil, 1000, 100*time.Millisecond)
		if err != nil || s.Nanoseconds < 99e6 || s.Nanoseconds > 102e6 || s.Extra[answerRate] != 500 || s.Extra[refused] != 25 || s.Extra[unanswered] != 0 {
			t.Errorf("got %+v, %v", s, err)
		}
	})
}

func TestOverloadEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := Options{Connections: 1}.drive(t.Context(), serving(100*time.Millisecond), nil, 1000, 100*time.Millisecond)
		if err != nil || s.Extra[unanswered] < 85 {
			t.Errorf("got %+v, %v", s, err)
		}
	})
}

func TestKnee(t *testing.T) {
	rows := func(p99 ...float64) (made []harness.Row) {
		for _, ns := range p99 {
			made = append(made, harness.Row{Results: []harness.Result{{Samples: []harness.Sample{{Nanoseconds: ns}}}}})
		}
		return made
	}
	swamped := rows(5)
	swamped[0].Results[0].Extra = map[string]float64{unanswered: 1}
	for name, c := range map[string]struct {
		rows []harness.Row
		knee int
		sure bool
	}{
		"flat":                  {rows(2, 1, 2), -1, false},
		"lasting rise":          {rows(2, 1, 4, 9), 2, true},
		"rise in the last step": {rows(2, 1, 4), 2, false},
		"passing disturbance":   {rows(1, 9, 1, 5, 6), 3, true},
		"unanswered":            {swamped, 0, true},
	} {
		if knee, sure := kneeOf(c.rows, harness.ID{}); knee != c.knee || sure != c.sure {
			t.Errorf("%s: got %d, %v; want %d, %v", name, knee, sure, c.knee, c.sure)
		}
	}
}

func TestRouteThatFailsIsNotSaidToHaveHeld(t *testing.T) {
	row := func(outcome harness.Outcome) harness.Row {
		return harness.Row{Results: []harness.Result{{Name: "a", Outcome: outcome}}}
	}
	var document report.Document
	describe(&document, harness.Report{Rows: []harness.Row{row(harness.Sound), row(harness.Failed)}}, []float64{100, 200}, Defaults())
	if got := document.Sections[0].Tables[0].Lines[0].Cells[:3]; !slices.Equal(got, []string{"a", "failed", "100/s"}) {
		t.Errorf("got %q", got)
	}
}
