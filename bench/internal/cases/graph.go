package cases

import "github.com/mach/mach/bench/internal/cases/graph"

// Graph returns a small message that uses 3 of 300 linked struct types.
func Graph() Case {
	return seeded("300-types", func(r source) graph.T0 {
		return graph.T0{
			ID: r.Int64N(1e9), Name: r.name(), Note0: new(r.words(4)),
			Next:  &graph.T1{ID: r.Int64N(1e9), Name: r.word()},
			Items: []graph.T2{{ID: r.Int64N(1e9), Name: r.word()}},
		}
	})
}
