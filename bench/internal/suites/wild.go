package suites

import (
	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
)

// wildSuites look for gaps in JSON, beyond the cases of the means.
func wildSuites() []harness.Suite {
	everyone := entrants.Of(entrants.JSON)
	return []harness.Suite{
		suite("modules", "types of real Go modules", bothWays(cases.Modules(), everyone...)),
		suite("corners", "shapes away from the common case", bothWays(cases.Corners(), everyone...)),
	}
}
