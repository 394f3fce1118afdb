package report

import (
	"slices"

	"github.com/mach/mach/bench/harness"
)

// Curves follows a figure through the rows, for mach and for the leading other
// entrant of each format. More would be unreadable.
func Curves(rows []harness.Row, figure func(harness.Result) float64) (curves []Curve) {
	for _, id := range Entered(rows...) {
		curve := Curve{Label: id.String(), Family: id.Format, Values: make([]float64, len(rows)), Dashed: true}
		for i, row := range rows {
			if e, ok := row.Of(id); ok {
				curve.Values[i], curve.Dashed = figure(e), e.Role != harness.Subject
			}
		}
		if !curve.Dashed || id == leader(rows, id.Format) {
			curves = append(curves, curve)
		}
	}
	return curves
}

// leader returns the peer of a format that is most often the fastest, or if none
// competes, the entrant that is.
func leader(rows []harness.Row, format string) (best harness.ID) {
	for _, role := range []harness.Role{harness.Peer, harness.Shown} {
		wins := map[harness.ID]int{}
		for _, row := range rows {
			results := FastestFirst(row)
			i := slices.IndexFunc(results, func(e harness.Result) bool { return e.Format == format && e.Role == role && e.Outcome == harness.Sound })
			if i < 0 {
				continue
			}
			if wins[results[i].ID]++; wins[results[i].ID] > wins[best] {
				best = results[i].ID
			}
		}
		if len(wins) > 0 {
			break
		}
	}
	return best
}

// Ring marks the knee of the curve that has the label, if there is one.
func (c Chart) Ring(label string, step int) {
	if i := slices.IndexFunc(c.Curves, func(curve Curve) bool { return curve.Label == label }); i >= 0 {
		c.Curves[i].Knee = step
	}
}
