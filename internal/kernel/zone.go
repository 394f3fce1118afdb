package kernel

import (
	"math"
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// clock is how package time lays out a Time. That is private, so generated code
// relies on it only if [TimeLayoutKnown] has seen it hold.
type clock struct {
	wall uint64 // nanoseconds in the low 30 bits; if the top bit is set, seconds since 1885 above them
	ext  int64  // else seconds since the year 1
	loc  *time.Location
}

const (
	secondsPerDay = 24 * 60 * 60
	year1885      = 688117 * secondsPerDay // counted from the year 1
	year1970      = 719162 * secondsPerDay
	year10000     = 3652059 * secondsPerDay
	nanoBits      = 30
)

// TimeLayoutKnown reports whether generated code may read and write a time.Time.
var TimeLayoutKnown = sync.OnceValue(func() bool {
	theirs, ours := reflect.TypeFor[time.Time](), reflect.TypeFor[clock]()
	if theirs.Size() != ours.Size() || theirs.NumField() != ours.NumField() {
		return false
	}
	for i := range ours.NumField() {
		if a, b := theirs.Field(i), ours.Field(i); a.Name != b.Name || a.Type != b.Type || a.Offset != b.Offset {
			return false
		}
	}
	// The structs have just been shown to have the same fields.
	open := func(t time.Time) clock { return *(*clock)(unsafe.Pointer(&t)) }
	zone, now := time.FixedZone("", 60), time.Now()
	monotonic := open(now)
	return open(time.Unix(5, 7).UTC()) == clock{7, year1970 + 5, nil} &&
		open(time.Unix(5, 7).In(zone)) == clock{7, year1970 + 5, zone} &&
		(monotonic == open(now.Round(0)) ||
			monotonic.wall == 1<<63|uint64(now.Unix()+year1970-year1885)<<nanoBits|uint64(now.Nanosecond()))
})

// Zones tells generated code the offsets of a few locations, each for the span of
// time in which it is constant. Go looks one up whenever generated code misses it.
type Zones struct {
	spans  [zoneSpans]zoneSpan
	next   int
	missed uint8 // in writing
}

const zoneSpans = 16

type zoneSpan struct {
	// key is what is looked up: the address of the location when writing, and
	// the offset's text when reading.
	key        uint64
	start      int64 // seconds since the year 1
	length     uint64
	offset     int64
	text       uint64 // "Z" or "+01:00", with its length in the last byte
	loc, local *time.Location
}

// boundsEvery says how seldom a miss in writing looks up a zone's bounds. That takes three more
// look-ups, and is in vain where times have very many spans.
const boundsEvery = 8

// LearnWritten remembers the zone of t for [FormatTime].
func (z *Zones) LearnWritten(t time.Time) {
	if s := z.fill(t); s != nil {
		s.key = uint64(uintptr(unsafe.Pointer(s.loc)))
		if z.missed++; z.missed%boundsEvery == 1 {
			z.widen(s, t)
		}
	}
}

// Offset returns the offset of a time that [ZoneOffset] has declined, and now and then remembers its zone.
func (z *Zones) Offset(t time.Time) int {
	if z.missed%boundsEvery == 0 {
		z.LearnWritten(t)
	} else {
		z.missed++
	}
	_, offset := t.Zone()
	return offset
}

// LearnParsed remembers for [ParseTime] the location that package time chose for t.
// That is Local while Local has the same offset, so the span is Local's.
func (z *Zones) LearnParsed(t time.Time) {
	if s := z.fill(t); s != nil {
		s.key = spellOffset(s.offset)
		z.widen(s, t.In(time.Local))
	}
}

// fill has the next span cover the second of t, but for its key. It returns nil if generated
// code needs none for t, or could not use it.
func (z *Zones) fill(t time.Time) *zoneSpan {
	_, offset := t.Zone()
	if offset%60 != 0 || offset <= -secondsPerDay || offset >= secondsPerDay || t.Location() == time.UTC || !TimeLayoutKnown() {
		return nil
	}
	s := &z.spans[z.next]
	s.start, s.length, s.offset, s.loc, s.local = t.Unix()+year1970, 1, int64(offset), t.Location(), time.Local
	if s.text = 'Z' | 1<<56; offset != 0 {
		s.text = spellOffset(s.offset) | 6<<56
	}
	return s
}

// widen has a span from fill cover all the time around t in which its zone holds, and keeps it.
func (z *Zones) widen(s *zoneSpan, t time.Time) {
	start, end := t.ZoneBounds()
	// Where a zone's table of changes gives way to its yearly rule, the bounds can be too wide.
	agrees := func(edge time.Time) bool {
		from, until := edge.ZoneBounds()
		return from.Equal(start) && until.Equal(end)
	}
	if !start.IsZero() && !agrees(start) || !end.IsZero() && !agrees(end.Add(-time.Second)) {
		return
	}
	z.next = (z.next + 1) % zoneSpans
	if s.start = math.MinInt64; !start.IsZero() {
		s.start = start.Unix() + year1970
	}
	last := int64(math.MaxInt64)
	if !end.IsZero() {
		last = max(s.start, end.Unix()+year1970) // a rule for the end of a leap year can reverse them
	}
	s.length = uint64(last - s.start)
}

// spellOffset returns the word that a load of a text such as "+01:00" gives.
func spellOffset(seconds int64) uint64 {
	sign := uint64('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	twoDigits := func(n uint32) uint64 { return uint64('0'+n/10) | uint64('0'+n%10)<<8 }
	minutes := uint32(seconds) / 60
	return sign | twoDigits(minutes/60)<<8 | ':'<<24 | twoDigits(minutes%60)<<32
}
