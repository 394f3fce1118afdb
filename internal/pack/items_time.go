package pack

import (
	"errors"
	"time"
)

// Time consumes the next item if it is a time that RFC 3339 can spell. In kspack, which has
// no type for one, that is an object with just the members and widths that a time is given.
func (s *ItemReader) Time() (t time.Time, ok bool) {
	if s.r.pos >= len(s.r.data) {
		return t, false
	}
	size := 0
	if rest := s.r.data[s.r.pos:]; s.r.format.isKSPack && rest[0] == ksObject {
		t, size = ksTime(rest)
	} else if !s.r.format.isKSPack && mpHeads[rest[0]].class == classExtension {
		t, size = mpTime(rest)
	}
	s.r.pos += size
	return t, size > 0
}

// spellable reports whether RFC 3339 can spell t.
func spellable(t time.Time) bool {
	const far, day = 1 << 40, 24 * 60 * 60 // in seconds; far times overflow on the way to a year
	_, offset := t.Zone()
	return -far < t.Unix() && t.Unix() < far && 0 <= t.Year() && t.Year() <= 9999 && offset%60 == 0 && -day < offset && offset < day
}

// mpTime returns the time at the start of data and its size, which is 0 if there is none.
func mpTime(data []byte) (t time.Time, size int) {
	var it item
	if (msgpack{}).parse(data, &it) == nil && it.extension == mpTimestamp {
		if t, ok := extensionTime(mpTimestamp, data[it.from:it.next]); ok && spellable(t) {
			return t, it.next
		}
	}
	return t, 0
}

// ksTime is like mpTime, for data that starts with an object.
func ksTime(data []byte) (t time.Time, size int) {
	const seconds = "\x18\x02" + ksSeconds // how the first member starts
	var it item
	if (kspack{}).parse(data, &it) != nil || it.end > len(data) || it.end < it.next+len(seconds) || string(data[it.next:it.next+len(seconds)]) != seconds {
		return t, 0
	}
	r := reader{format: KSPack, data: data[:it.end], maxDepth: 1}
	t, err := kspack{}.readTime(&r, &it)
	if err != nil || !spellable(t) || string(kspack{}.appendTimeMembers(nil, key{}, t)[ksLongHeader:]) != string(data[it.from:it.end]) {
		return t, 0
	}
	return t, it.end
}

// Time writes a time. In kspack even the zero time gets its seconds, to tell it from an empty object.
func (w *ItemWriter) Time(t time.Time) error {
	if w.Format.isKSPack && len(w.open) == MaxDepth {
		return errTooDeep
	} else if w.Format.isKSPack {
		w.B, w.key = kspack{}.appendTimeMembers(w.B, w.key, t), key{}
		return nil
	} else if _, offset := t.Zone(); offset != 0 {
		return errors.New("msgpack cannot hold the zone of a time that is not in UTC")
	}
	w.B = w.Format.appendTime(w.B, key{}, t)
	return nil
}

// unlikeTime keeps the kspack object that ends B from being read as a time, by giving its
// first member 4 bytes in place of 8.
func (w *ItemWriter) unlikeTime(start int) error {
	t, size := ksTime(w.B[start:])
	if size == 0 {
		return nil
	} else if t.Unix() != int64(int32(t.Unix())) {
		return errors.New("in kspack this map would stand for a time")
	}
	member := start + ksLongHeader + int(w.B[start+1]) + ksCountSize
	upperHalf := member + ksFixedHeader + key{ksSeconds, true}.size() + 4
	w.B[member] = ksInt | 4
	w.B = kspack{}.appendEnd(append(w.B[:upperHalf], w.B[upperHalf+4:]...), start, classMap)
	return nil
}
