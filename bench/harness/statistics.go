package harness

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
	"gonum.org/v1/gonum/stat"
)

// The statistics are benchstat's, which assume nothing about the distribution.

func distribution(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}

// medianInterval returns zero bounds where the values are too few for an interval.
func medianInterval(values []float64) (median, low, high float64) {
	s := benchmath.AssumeNothing.Summary(distribution(values), 0.95)
	if math.IsInf(s.Lo, 0) || math.IsInf(s.Hi, 0) {
		return s.Center, 0, 0
	}
	return s.Center, s.Lo, s.Hi
}

// Median needs at least one value.
func Median(values []float64) float64 {
	median, _, _ := medianInterval(values)
	return median
}

// TieRounds is the fewest samples with which a difference can be told from noise.
const TieRounds = 4

// Tie reports whether two sets of samples differ by no more than their noise: a
// Mann-Whitney U test does not tell them apart at the 5% level, and their medians are
// within tieDeviations. Under TieRounds nothing is known of the noise, and nothing is
// called a tie.
func Tie(a, b []float64) bool {
	if min(len(a), len(b)) < TieRounds {
		return false
	}
	c := benchmath.AssumeNothing.Compare(distribution(a), distribution(b))
	return c.P > c.Alpha && math.Abs(Median(a)-Median(b)) <= tieDeviations*(deviation(a)+deviation(b))
}

// tieDeviations bounds a tie. The test sees only ranks, so among six rounds one that was
// disturbed would make a tie of any gap. Noise alone passes the bound less than once
// in a hundred times.
const tieDeviations = 5

// deviation is the median distance from the median, which a disturbed round does not move.
func deviation(values []float64) float64 {
	median, distances := Median(values), make([]float64, len(values))
	for i, v := range values {
		distances[i] = math.Abs(v - median)
	}
	return Median(distances)
}

// Mean is the geometric mean, which suits ratios.
func Mean(ratios []float64) float64 { return stat.GeometricMean(ratios, nil) }

// Knee returns the first step whose median is over factor times the lowest before it,
// and no tie with it, or 0. A step may have no samples.
func Knee(steps [][]float64, factor float64) int {
	var lowest []float64
	for i, step := range steps {
		switch {
		case len(step) == 0:
		case lowest == nil || Median(step) < Median(lowest):
			lowest = step
		case Median(step) > factor*Median(lowest) && !Tie(step, lowest):
			return i
		}
	}
	return 0
}
