package recommend

import (
	"slices"
	"strings"
	"testing"

	"github.com/mach/mach/bench/harness"
)

// trip returns a result whose rounds spread by 5%.
func trip(label string, nanoseconds, size float64) harness.Result {
	format, name, _ := strings.Cut(label, "/")
	r := harness.Result{Format: format, Name: name, Role: harness.Peer, Outcome: harness.Sound, Size: size}
	r.Nanoseconds = nanoseconds
	for i := range 6 {
		r.Samples = append(r.Samples, harness.Sample{Nanoseconds: nanoseconds * (1 + float64(i)/100)})
	}
	return r
}

func TestDecisionTree(t *testing.T) {
	lossy, shown := trip("gob/mach", 10, 10), trip("json/sonic-default", 20, 300)
	lossy.Outcome, shown.Role = harness.Lossy, harness.Shown
	all := []harness.Result{
		lossy, shown, trip("kspack/mach", 100, 290), trip("msgpack/msgp", 150, 220), trip("msgpack/mach", 200, 220),
		trip("proto/vtproto", 250, 150), trip("proto/mach", 300, 150), trip("json/mach", 400, 300), trip("json/std", 402, 300),
	}
	noProto := slices.DeleteFunc(slices.Clone(all), func(r harness.Result) bool { return r.Format == "proto" })
	for _, c := range []struct {
		want   string
		trips  []harness.Result
		change func(*Needs)
	}{
		{"kspack/mach", all, func(*Needs) {}},
		{"msgpack/msgp", all, func(n *Needs) { n.OtherLanguages = true }},
		{"msgpack/mach", all, func(n *Needs) { n.OtherLanguages, n.Schema = true, SchemaNone }},
		{"json/std", all, func(n *Needs) { n.Readable = true }}, // it ties, and is no dependency
		{"proto/vtproto", all, func(n *Needs) { n.Goal = Size }},
		{"msgpack/mach", all, func(n *Needs) { n.Goal, n.Schema = Size, SchemaNone }},
		{"proto/vtproto", all, func(n *Needs) { n.Evolution = RenameFields }},
		{"proto", noProto, func(n *Needs) { n.Schema = SchemaRequired }},
		{"", all[:2], func(*Needs) {}},
	} {
		needs := Needs{Schema: SchemaAllowed, Evolution: AddFields, Goal: Speed}
		c.change(&needs)
		if a := needs.Advise("d", c.trips); needs.Validate() != nil || a.Choice.String() != c.want || len(a.Reasons) == 0 {
			t.Errorf("%+v: got %+v, want %q", needs, a, c.want)
		}
	}
}

func TestConflictingNeeds(t *testing.T) {
	err := Needs{Readable: true, Schema: SchemaAllowed, Evolution: RenameFields, Goal: Speed}.Validate()
	if err == nil || !strings.Contains(err.Error(), "Protobuf is not readable text") {
		t.Errorf("got %v", err)
	}
}
