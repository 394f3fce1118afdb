package ast

import (
	"slices"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/internal/jsonwire"
)

// splicer copies a text and makes edits on the way. Its methods take the group of
// routes that have reached a value within depth containers, and return the end of
// that value. After a fault they return Malformed.
type splicer struct {
	jsonseek.Locator
	*Edits
	out     []byte
	copied  int // the text before this offset is dealt with
	scratch []byte
	fault   error // nil if the fault is in the text
}

// mirrorFrom is how much text is worth copying while it is skipped.
const mirrorFrom = 4 << 10

// splice makes the edits of group in data, which is to go within depth containers.
func (e *Edits) splice(data []byte, depth int, group []route) ([]byte, error) {
	s := splicer{Edits: e}
	s.Seeker.Reset(data)
	pos, end := jsonwire.SkipSpace(data, 0), jsonseek.Malformed
	if depth == 0 {
		end = s.located(pos, group)
	}
	if end == jsonseek.Malformed && pos < len(data) && (data[pos]|0x20 == '{' || validEnd(data, pos, 0) != end) {
		size := len(data) + e.growth()
		if len(data) >= mirrorFrom {
			size += jsonseek.MirrorSlack
		}
		s.out, s.copied, s.fault = alloc.Uncleared(size), 0, nil
		end = s.anyValue(pos, depth, group)
	}
	switch {
	case s.fault != nil:
		return nil, s.fault
	case end == jsonseek.Malformed || jsonwire.SkipSpace(data, end) < len(data):
		return nil, located(errMalformed, data)
	}
	s.copyTo(len(data))
	return slices.Clip(s.out), nil // what lies beyond was never cleared
}

// prepare comes before skipping values that lie within depth containers.
func (s *splicer) prepare(depth int) {
	if s.Depth = depth; len(s.Data)-s.copied >= mirrorFrom && !s.Mirroring() {
		s.StartMirror(s.out[len(s.out):cap(s.out)], s.copied)
	}
}

// copyTo must come between skipping and any write to out.
func (s *splicer) copyTo(pos int) {
	if s.Mirroring() {
		n := max(0, min(s.StopMirror(), pos)-s.copied)
		s.out, s.copied = s.out[:len(s.out)+n], s.copied+n
	}
	if pos > s.copied {
		s.out, s.copied = alloc.Append(s.out, s.Data[s.copied:pos]), pos
	}
}

// drop leaves a part of the text out.
func (s *splicer) drop(start, end int) {
	s.copyTo(start)
	s.copied = end
}

// fail records that the step of r at a position in its path cannot be taken.
func (s *splicer) fail(r route, position int, err error) int {
	if s.fault == nil {
		s.fault = failed(s.steps[r.next], position, err)
	}
	return jsonseek.Malformed
}

// arrival returns the edit of group that is for the value itself, if there is one.
func (s *splicer) arrival(depth int, group []route) (r route, arrived bool) {
	i := slices.IndexFunc(group, route.arrived)
	if i < 0 {
		return r, false
	}
	if r = group[i]; len(group) > 1 && s.setsAny(group) {
		if depth == 0 {
			s.fault = ErrOverlap
		} else {
			s.fail(route{next: r.next - 1}, depth-1, ErrOverlap)
		}
	}
	return r, true
}

func (s *splicer) setsAny(group []route) bool {
	for _, r := range group {
		if !s.deletes(r) {
			return true
		}
	}
	return false
}

// anyValue handles a value that is not to be deleted.
func (s *splicer) anyValue(pos, depth int, group []route) int {
	first := s.Data[pos]
	_, replaced := s.arrival(depth, group)
	if !replaced && first != 'n' {
		for _, r := range group {
			if !s.steps[r.next].Enters(first) && !s.deletes(r) {
				if !hasKind(s.Data, pos) {
					return jsonseek.Malformed
				}
				return s.fail(r, depth, ErrKind)
			}
		}
		switch first {
		case '{':
			return s.object(pos+1, depth, group)
		case '[':
			return s.array(pos+1, depth, group)
		}
	}
	s.prepare(depth)
	end := s.ValueEnd(pos)
	if end == jsonseek.Malformed || !s.setsAny(group) {
		return end
	}
	if !replaced && string(s.Data[pos:end]) != "null" {
		return jsonseek.Malformed
	}
	s.drop(pos, end)
	if s.create(depth, group); s.fault != nil {
		return jsonseek.Malformed
	}
	return end
}

// item handles the member or element at start, whose value is at pos.
func (s *splicer) item(start, pos, depth int, group []route) int {
	if !slices.ContainsFunc(group, route.arrived) || s.setsAny(group) {
		return s.anyValue(pos, depth, group)
	}
	s.prepare(depth)
	end := s.ValueEnd(pos)
	if end != jsonseek.Malformed {
		s.dropItem(start, end)
	}
	return end
}

// dropItem leaves out an item and the comma before it. If that has gone with the
// previous item, or there is none, it leaves out any comma after it.
func (s *splicer) dropItem(start, end int) {
	if comma := trimmedEnd(s.Data[:start]) - 1; comma >= s.copied && s.Data[comma] == ',' {
		start = comma
	} else if after := jsonwire.SkipSpace(s.Data, end); after < len(s.Data) && s.Data[after] == ',' {
		end = jsonwire.SkipSpace(s.Data, after+1)
	}
	s.drop(start, end)
}

// trimmedEnd returns the length of text without the white space at its end.
func trimmedEnd(text []byte) int {
	end := len(text)
	for end > 0 && jsonwire.IsSpace(text[end-1]) {
		end--
	}
	return end
}

func (s *splicer) object(pos, depth int, group []route) int {
	var buffer [fewRoutes]route
	matcher := s.steps.matcher(group)
	for pos != jsonseek.Malformed {
		s.prepare(depth + 1)
		m, status := s.NextMember(pos, matcher.filter)
		switch status {
		case jsonseek.Failed:
			return jsonseek.Malformed
		case jsonseek.Closed:
			s.addMembers(trimmedEnd(s.Data[:m.Start]), depth, group, matcher)
			return s.unlessFailed(m.Start + 1)
		}
		if inner := s.steps.throughKey(buffer[:0], group, matcher, keyOf(s.Data, m, &s.scratch)); len(inner) > 0 {
			pos = s.item(m.Start, m.Value, depth+1, inner)
		} else {
			pos = s.ValueEnd(m.Value)
		}
	}
	return pos
}

func (s *splicer) array(pos, depth int, group []route) int {
	var buffer [fewRoutes]route
	sorted := s.steps.sortedByIndex(group[:0], group)
	for passed := 0; pos != jsonseek.Malformed; {
		if len(sorted) == 0 {
			s.prepare(depth)
			return s.ContainerEnd(pos)
		}
		s.prepare(depth + 1)
		index := s.steps[sorted[0].next].Index
		start, lacking, status := s.NextElement(pos, index-passed)
		switch status {
		case jsonseek.Failed:
			return jsonseek.Malformed
		case jsonseek.Closed:
			s.addElements(trimmedEnd(s.Data[:start]), depth, sorted, index-lacking)
			return s.unlessFailed(start + 1)
		}
		var inner []route
		inner, sorted = s.steps.throughIndex(buffer[:0], sorted)
		pos, passed = s.item(start, start, depth+1, inner), index+1
	}
	return pos
}

func (s *splicer) unlessFailed(end int) int {
	if s.fault != nil {
		return jsonseek.Malformed
	}
	return end
}
