package report

import (
	"slices"
	"testing"

	"github.com/mach/mach/bench/harness"
)

func TestMeansTellWhereOnlyMachFails(t *testing.T) {
	row := func(name string, peer harness.Outcome) harness.Row {
		return harness.Row{Name: name, Results: []harness.Result{
			{Format: "gob", Name: "mach", Role: harness.Subject, Outcome: harness.Failed},
			{Format: "json", Name: "std", Role: harness.Peer, Outcome: harness.Sound},
			{Format: "gob", Name: "std", Role: harness.Peer, Outcome: peer},
		}}
	}
	got := Means(harness.Report{Rows: []harness.Row{row("both", harness.Failed), row("alone", harness.Sound)}})
	if want := []string{"alone: gob/mach failed, and gob/std did the job"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
