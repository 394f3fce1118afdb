package sweep

import (
	"math"
	"math/rand/v2"
	"strings"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/bench/report"
)

// A pair is the same records under two choices of schema.
type pair [2]choice

type choice struct {
	name string
	// messages returns pointers to the messages that carry all the records.
	messages func(*rand.Rand) []any
}

const pairRecords = 200

type (
	batch[Record any] struct{ Records []Record }
	event[Status any] struct {
		ID     int32
		Status Status
	}
	// padded has 48 bytes, and packed the same fields in 32.
	padded struct {
		A bool
		X int64
		B bool
		Y int64
		C bool
		Z int64
	}
	packed struct {
		X, Y, Z int64
		A, B, C bool
	}
)

var statuses = []string{"awaiting_payment", "being_packed", "shipped", "delivered"}

func batchOf[Record any](record func(*rand.Rand) Record) func(*rand.Rand) []any {
	return func(r *rand.Rand) []any {
		b := new(batch[Record])
		for range pairRecords {
			b.Records = append(b.Records, record(r))
		}
		return []any{b}
	}
}

func newEnumEvent(r *rand.Rand) event[int32] {
	return event[int32]{r.Int32N(1e6), r.Int32N(int32(len(statuses)))}
}

func newNamedEvent(r *rand.Rand) event[string] {
	e := newEnumEvent(r)
	return event[string]{e.ID, statuses[e.Status]}
}

func newPacked(r *rand.Rand) packed {
	return packed{r.Int64N(1e6), r.Int64N(1e6), r.Int64N(1e6), true, r.IntN(2) == 0, r.IntN(2) == 0}
}

var pairs = []pair{
	{{"enum", batchOf(newEnumEvent)}, {"string", batchOf(newNamedEvent)}},
	{{"batch", batchOf(newNamedEvent)}, {"singles", func(r *rand.Rand) (messages []any) {
		for range pairRecords {
			messages = append(messages, new(newNamedEvent(r)))
		}
		return messages
	}}},
	{{"packed", batchOf(newPacked)}, {"padded", batchOf(func(r *rand.Rand) padded {
		p := newPacked(r)
		return padded{p.A, p.X, p.B, p.Y, p.C, p.Z}
	})}},
	{
		{"truncated", batchOf(func(r *rand.Rand) float64 { return math.Trunc(floatOf(r, 17)*100) / 100 })},
		{"full", batchOf(func(r *rand.Rand) float64 { return floatOf(r, 17) })},
	},
}

func (p pair) name() string { return p[0].name + "-" + p[1].name }

// pairsSuite has both choices in one case, so that they take turns. An entrant is
// named library:choice, and none competes.
func pairsSuite(seed uint64) harness.Suite {
	s := harness.Suite{Name: pairsPart, About: "what a choice of schema costs", ByFormat: true}
	for _, p := range pairs {
		s.Cases = append(s.Cases, harness.Case{Group: "round-trip", Name: p.name(), Entrants: func() (all []harness.Entrant, err error) {
			for _, c := range p {
				entered, err := c.entrants(seed)
				if err != nil {
					return nil, err
				}
				all = append(all, entered...)
			}
			return all, nil
		}})
	}
	return s
}

func (c choice) entrants(seed uint64) ([]harness.Entrant, error) {
	var messages []cases.Specimen
	for _, pointer := range c.messages(random(seed)) {
		s, err := cases.Of(pointer)
		if err != nil {
			return nil, err
		}
		messages = append(messages, s)
	}
	entered, err := jobs.RoundTrip(cases.Together(messages), entrants.All)
	for i := range entered {
		entered[i].Name, entered[i].Role = entered[i].Name+":"+c.name, harness.Shown
	}
	return entered, err
}

func pairsSection(r harness.Report) report.Section {
	section := report.Section{Title: pairsPart, About: "what a choice of schema costs, in a round trip of 200 records", Notes: report.Faults(r.Rows...)}
	for _, p := range pairs {
		row := r.Row("round-trip", p.name())
		table := report.Table{
			Title: p[0].name + " against " + p[1].name,
			Head:  []string{"library", p[0].name, p[1].name, "time ratio", "size", "size ratio"},
		}
		for _, first := range row.Results {
			name, isFirst := strings.CutSuffix(first.Name, ":"+p[0].name)
			second, found := row.Of(harness.ID{Format: first.Format, Name: name + ":" + p[1].name})
			if !isFirst || !found || first.Outcome != harness.Sound || second.Outcome != harness.Sound {
				continue
			}
			mark := report.Mark("")
			if name == entrants.Mach {
				mark = report.Ours
			}
			table.Add(mark, first.Format+"/"+name, report.Time(first.Nanoseconds), report.Time(second.Nanoseconds),
				report.Tied(report.Ratio(second.Nanoseconds/first.Nanoseconds), harness.Tie(first.Times(), second.Times())),
				report.Size(first.Size), report.Ratio(second.Size/first.Size))
		}
		if len(table.Lines) > 0 {
			section.Tables = append(section.Tables, table)
		}
	}
	return section
}
