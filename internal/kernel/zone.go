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
	spans [zoneSpans]zoneSpan
	next  int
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

// LearnWritten remembers the zone of t for [FormatTime].
func (z *Zones) LearnWritten(t time.Time) {
	if TimeLayoutKnown() {
		z.add(t, t, func(*zoneSpan) uint64 { return uint64(uintptr(unsafe.Pointer(t.Location()))) })
	}
}

// LearnParsed remembers for [ParseTime] the location that package time chose for t.
// That is Local while Local has the same offset, so the span is Local's.
func (z *Zones) LearnParsed(t time.Time) {
	if TimeLayoutKnown() {
		z.add(t, t.In(time.Local), func(s *zoneSpan) uint64 { return spellOffset(s.offset) })
	}
}

func (z *Zones) add(t, bounds time.Time, key func(*zoneSpan) uint64) {
	_, offset := t.Zone()
	if offset%60 != 0 || offset <= -secondsPerDay || offset >= secondsPerDay || t.Location() == time.UTC {
		return
	}
	s := &z.spans[z.next]
	z.next = (z.next + 1) % zoneSpans
	*s = zoneSpan{start: math.MinInt64, offset: int64(offset), loc: t.Location(), local: time.Local}
	start, end := bounds.ZoneBounds()
	if !start.IsZero() {
		s.start = start.Unix() + year1970
	}
	if s.length = math.MaxUint64; !end.IsZero() {
		s.length = uint64(end.Unix() + year1970 - s.start)
	}
	if s.text = 'Z' | 1<<56; offset != 0 {
		s.text = spellOffset(s.offset) | 6<<56
	}
	s.key = key(s)
}

// spellOffset returns the word that a load of a text such as "+01:00" gives.
func spellOffset(seconds int64) uint64 {
	sign := uint64('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	twoDigits := func(n int64) uint64 { return uint64('0'+n/10) | uint64('0'+n%10)<<8 }
	return sign | twoDigits(seconds/3600)<<8 | ':'<<24 | twoDigits(seconds/60%60)<<32
}
