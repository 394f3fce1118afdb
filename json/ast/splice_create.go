package ast

import (
	"unicode/utf8"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonwire"
)

// create writes a new value for a group that sets something.
func (s *splicer) create(depth int, group []route) {
	if r, arrived := s.arrival(depth, group); arrived {
		s.out = alloc.Append(s.out, s.value(r))
		return
	}
	opener := byte('[')
	for _, r := range group {
		if !s.deletes(r) && !makesArray(s.steps[r.next]) {
			opener = '{'
		}
	}
	for _, r := range group {
		if !s.deletes(r) && !s.steps[r.next].Enters(opener) {
			s.fail(r, depth, ErrKind)
			return
		}
	}
	s.writeByte(opener)
	s.addItems(opener, 0, depth, group, 0)
	s.writeByte(opener + 2)
}

// writeByte may have to grow a long text, where repeated keys multiply an edit.
func (s *splicer) writeByte(c byte) { s.out = append(alloc.Grow(s.out, 1), c) }

// addItems writes at pos the items that group sets and that a container lacks.
func (s *splicer) addItems(opener byte, pos, depth int, group []route, length int) {
	if opener == '{' {
		s.addMembers(pos, depth, group, s.steps.matcher(group))
	} else {
		s.addElements(pos, depth, s.steps.sortedByIndex(group[:0], group), length)
	}
}

// beginItem copies the text up to pos and then writes a comma, if one is needed.
func (s *splicer) beginItem(pos int) {
	s.copyTo(pos)
	if last := s.out[trimmedEnd(s.out)-1]; last != '{' && last != '[' {
		s.writeByte(',')
	}
}

// addMembers writes at pos the members that group sets and the object lacks.
func (s *splicer) addMembers(pos, depth int, group []route, matcher keyMatcher) {
	for i := range group {
		if group[i].met || s.deletes(group[i]) {
			continue
		}
		key := s.steps[group[i].next].Key
		if !utf8.ValidString(key) {
			s.fail(group[i], depth, errKeyEncoding)
			return
		}
		s.beginItem(pos)
		s.out = appendKey(alloc.Grow(s.out, len(key)+len(`"":`)), key)
		s.create(depth+1, s.steps.throughKey(make([]route, 0, 2), group, matcher, key))
	}
}

func appendKey(dst []byte, key string) []byte {
	return append(jsonwire.AppendQuoted(dst, key, true), ':')
}

// addElements writes at pos the elements that sorted sets beyond an array's length.
func (s *splicer) addElements(pos, depth int, sorted []route, length int) {
	var buffer [2]route
	for len(sorted) > 0 {
		first := sorted[0]
		var inner []route
		if inner, sorted = s.steps.throughIndex(buffer[:0], sorted); !s.setsAny(inner) {
			continue
		}
		if index := s.steps[first.next].Index; index != length && index != endIndex {
			s.fail(first, depth, ErrNotFound)
			return
		}
		s.beginItem(pos)
		s.create(depth+1, inner)
		length++
	}
}
