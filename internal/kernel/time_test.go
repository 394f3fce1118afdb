package kernel

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/mach/mach/internal/jit/ir"
)

// subject is static, so that its address holds.
var subject time.Time

func zonesToTry(t *testing.T) []*time.Location {
	zones := []*time.Location{time.UTC, time.UTC, time.Local, time.FixedZone("", 0), time.FixedZone("x", -(9*60+30)*60)}
	for _, name := range []string{"Europe/London", "America/New_York", "Asia/Kathmandu"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		zones = append(zones, zone)
	}
	return zones
}

func randomTime(r *rand.Rand, firstYear, years int) time.Time {
	nanos := r.IntN(1e9)
	nanos -= nanos % [...]int{1, 10, 1e3, 1e6, 1e8, 1e9}[r.IntN(6)]
	day := [...]int{r.IntN(366), 0, 1, 59, 60, 61}[r.IntN(6)]
	return time.Date(firstYear+r.IntN(years), 1, day, 0, 0, [...]int{r.IntN(86400), 0, 86399}[r.IntN(3)], nanos, time.UTC)
}

func TestFormatTime(t *testing.T) {
	h := newHarness(t, declining(func(b *ir.Builder, decline ir.Label) { FormatTime(b, harnessZones, decline) }))
	if !TimeLayoutKnown() {
		t.Fatal("the layout of time.Time has changed")
	}
	check := func(when time.Time) {
		subject = when
		want, err := when.MarshalText()
		if got, ok := h.scalar("", address(&subject), 0); ok && (err != nil || got != string(want)) {
			t.Fatalf("%v is written %q", when, got)
		}
	}
	zones := append(zonesToTry(t), time.FixedZone("", 61), time.FixedZone("", 25*3600))
	repeat(func(r *rand.Rand) {
		when := [...]time.Time{randomTime(r, -1, 10003), randomTime(r, 0, 2), randomTime(r, 9999, 2), randomTime(r, 2020, 2)}[r.IntN(4)]
		when = when.In(zones[r.IntN(len(zones))])
		check(when)
		h.zones.LearnWritten(when)
		check(when)
		_, end := when.ZoneBounds()
		check(end)
		check(end.Add(-1))
	})
	h.ordinary("learnt zones", 0, func(r *rand.Rand) {
		when := [...]time.Time{randomTime(r, 1990, 40).In(zones[r.IntN(len(zones)-2)]), time.Now().Add(time.Duration(r.Int64N(1e17))), {}}[r.IntN(3)]
		h.zones.LearnWritten(when)
		check(when)
	})
}

func TestParseTime(t *testing.T) {
	h := newHarness(t, declining(func(b *ir.Builder, decline ir.Label) { ParseTime(b, '"', harnessZones, decline) }))
	check := func(text string, learn bool) {
		var want time.Time
		err := want.UnmarshalText([]byte(text))
		if err == nil && learn {
			h.zones.LearnParsed(want)
		}
		subject = time.Time{}
		got, ok := h.scalar(`"`+text+`"`, address(&subject), 0)
		if ok && (err != nil || got != `"`+text+`"` || subject.String() != want.String() ||
			(subject.Location() == time.Local) != (want.Location() == time.Local)) {
			t.Fatalf("%q: read %q as %v, want %v, %v", text, got, subject, want, err)
		}
	}
	defer func(local *time.Location) { time.Local = local }(time.Local)
	zones := zonesToTry(t)
	repeat(func(r *rand.Rand) {
		if r.IntN(100) == 0 {
			time.Local = zones[3+r.IntN(len(zones)-3)]
		}
		when := [...]time.Time{randomTime(r, 0, 10000), randomTime(r, 2020, 2)}[r.IntN(2)].In(zones[r.IntN(len(zones))])
		text := when.Format([...]string{time.RFC3339Nano, "2006-01-02T15:04:05.000000-07:00"}[r.IntN(2)])
		check(text, r.IntN(4) == 0)
		check(mutate(r, text, "0011223456789-+:.,TZtz /"), r.IntN(4) == 0)
		check(text[:4]+"-02-29T00:00:00Z", false)
	})
	h.ordinary("learnt zones", 0, func(r *rand.Rand) {
		check(randomTime(r, 1990, 40).In(zones[r.IntN(len(zones))]).Format(time.RFC3339Nano), true)
	})
}
