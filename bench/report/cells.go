package report

import (
	"fmt"

	"github.com/mach/mach/bench/harness"
)

// Time writes nanoseconds.
func Time(nanoseconds float64) string { return scaled(nanoseconds, "ns", "µs", "ms", "s") }

// Size writes bytes.
func Size(bytes float64) string { return scaled(bytes, "B", "kB", "MB", "GB") }

// Count writes any other quantity.
func Count(n float64) string { return scaled(n, "", "k", "M", "G") }

// Ratio writes a factor.
func Ratio(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }

// scaled writes about three digits of v in units that are 1,000 apart.
func scaled(v float64, units ...string) string {
	unit := 0
	for ; v >= 999.5 && unit < len(units)-1; unit++ {
		v /= 1000
	}
	places := 0
	switch {
	case unit > 0 && v < 9.995:
		places = 2
	case unit > 0 && v < 99.95:
		places = 1
	}
	return fmt.Sprintf("%.*f%s", places, v, units[unit])
}

// Spread writes the farther end of a result's confidence interval.
func Spread(r harness.Result) string {
	if r.High == 0 {
		return "?"
	}
	return fmt.Sprintf("±%.0f%%", 100*max(r.High-r.Nanoseconds, r.Nanoseconds-r.Low)/r.Nanoseconds)
}

// Marked adds to a figure of a result the signs that MarksLegend explains.
func Marked(figure string, r harness.Result) string {
	switch {
	case r.Outcome == "":
		return "-"
	case r.Outcome == harness.Failed:
		return "failed"
	case r.Outcome == harness.Lossy:
		return figure + "!"
	case r.Role == harness.Shown:
		return "(" + figure + ")"
	}
	return figure
}

// MarksLegend explains Marked.
const MarksLegend = "std is the standard library. (figure): does not compete. figure!: lossy, does not compete."

// Tied adds a word to a figure that is within the noise.
func Tied(figure string, tie bool) string {
	if tie {
		return figure + " tie"
	}
	return figure
}
