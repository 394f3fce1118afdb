// Package claims measures the speed-ups that other libraries have published.
package claims

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/cases/pb"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/bench/report"
)

// A claim is that the peer is faster than the baseline by the published factor.
type claim struct {
	group, about string
	published    float64
	format, peer string // there is no peer where it is not an entrant
	baseline     entrants.Library
	cases        []cases.Case
	job          jobs.Job[cases.Specimen]
}

func all(dir cases.Testdata) []claim {
	std, jsoniter := entrants.Get(entrants.JSON, entrants.Std), entrants.Get(entrants.JSON, "jsoniter")
	sjson := entrants.Get(entrants.JSON, "sjson")
	main := cases.Main(dir)
	floats := cases.Pick(main, "floats")
	user := cases.Case{Name: "user", Load: func() (cases.Specimen, error) {
		encoded, err := cases.ProtobufUser().Load()
		if err != nil {
			return cases.Specimen{}, err
		}
		return encoded.Specimen(pb.Plain)
	}}
	return []claim{
		{"sonic-encode", "sonic over json-iterator, encoding (+240%)", 3.4, entrants.JSON, "sonic-default", jsoniter, main, jobs.Encoding},
		{"sonic-decode", "sonic over json-iterator, decoding (+110%)", 2.1, entrants.JSON, "sonic-default", jsoniter, main, jobs.Decoding},
		{"sonic-node", "sonic over sjson (+75%), to a node", 1.75, entrants.JSON, "sonic", sjson, cases.Documents(dir), jobs.Editing.At(jobs.Midway, 1)},
		{"sonic-set", "sonic over sjson (+75%), to a text", 1.75, entrants.JSON, "sonic", sjson, cases.Documents(dir), jobs.Setting.At(jobs.Midway, 1)},
		{"kspack", "kspack over encoding/json", 3.38, entrants.KSPack, "", std, cases.Pick(main, "person"), jobs.RoundTrip},
		{"proto", "Protobuf over encoding/json", 15, entrants.Proto, "official", std, []cases.Case{user}, jobs.RoundTrip},
		{"vtproto", "Protobuf over encoding/json", 15, entrants.Proto, "vtproto", std, []cases.Case{user}, jobs.RoundTrip},
		{"gob", "gob over JSON, 1,024 floats", 2.6, entrants.Gob, entrants.Std, std, floats, jobs.RoundTrip},
		{"msgpack", "MessagePack over JSON, 1,024 floats", 2.1, entrants.Msgpack, "vmihailenco", std, floats, jobs.RoundTrip},
	}
}

// A Finding sets a claim beside what was measured. A ratio is the baseline's time over
// the library's, as a geometric mean of the cases, or 0 if there is none.
type Finding struct {
	Claim     string     `json:"claim"`
	Published float64    `json:"published"`
	Peer      harness.ID `json:"peer"`
	PeerRatio float64    `json:"peer_ratio"`
	MachRatio float64    `json:"mach_ratio"`
	Cases     []string   `json:"cases"`
}

// Run measures each claim. If ctx ends, it returns the results so far.
func Run(ctx context.Context, o harness.Options, dir cases.Testdata) (report.Document, error) {
	list := all(dir)
	s := harness.Suite{Name: "claims", About: "published speed-ups, and those measured here", ByFormat: true}
	for _, c := range list {
		libraries := append(entrants.Where(func(l entrants.Library) bool {
			return l.Format == c.format && (l.Name == entrants.Mach || l.Name == c.peer)
		}), c.baseline)
		s.Cases = append(s.Cases, jobs.Grouped(c.group, jobs.Each(c.cases, c.job, libraries))...)
	}
	r, err := harness.Run(ctx, s, o)
	table := report.Table{Head: []string{"claim", "published", "peer", "measured", "mach", "cases"}}
	var findings []Finding
	for _, c := range list {
		if f := c.finding(r); f.Cases != nil {
			findings = append(findings, f)
			peer, names := "-", strings.Join(f.Cases, ", ")
			if c.peer != "" {
				peer = f.Peer.String()
			}
			if len(f.Cases) > 2 {
				names = fmt.Sprint("mean of ", len(f.Cases))
			}
			table.Add("", f.Claim, report.Ratio(f.Published), peer, ratioCell(f.PeerRatio), ratioCell(f.MachRatio), names)
		}
	}
	document := report.New("Published claims", o)
	document.Legend = "Each ratio is the time of the claim's baseline over that of the peer, or of mach in the peer's format. " +
		"The data are not those of the claims. To a node: as sonic's own benchmark sets a value, with no new text, which sjson always makes."
	document.Add(r, report.Section{Title: s.Name, About: s.About, Tables: []report.Table{table}, Notes: report.Faults(r.Rows...)})
	document.Findings = findings
	return document, err
}

func ratioCell(ratio float64) string {
	if ratio == 0 {
		return "-"
	}
	return report.Ratio(ratio)
}

// finding uses the cases in which every entrant was sound, so that both ratios are of the same ones.
func (c claim) finding(r harness.Report) Finding {
	f := Finding{Claim: c.about, Published: c.published, Peer: harness.ID{Format: c.format, Name: c.peer}}
	ratios := map[harness.ID][]float64{}
	for _, row := range r.Rows {
		baseline, found := row.Of(c.baseline.ID())
		if row.Group != c.group || !found || slices.ContainsFunc(row.Results, func(e harness.Result) bool { return e.Outcome != harness.Sound }) {
			continue
		}
		f.Cases = append(f.Cases, row.Name)
		for _, e := range row.Results {
			ratios[e.ID] = append(ratios[e.ID], baseline.Nanoseconds/e.Nanoseconds)
		}
	}
	mean := func(id harness.ID) float64 {
		if ratios[id] == nil {
			return 0
		}
		return harness.Mean(ratios[id])
	}
	f.PeerRatio, f.MachRatio = mean(f.Peer), mean(harness.ID{Format: c.format, Name: entrants.Mach})
	return f
}
