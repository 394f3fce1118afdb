package ast

import (
	"math/bits"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonseek"
)

// located makes the edits at the places that generated code finds in one run. It
// returns Malformed wherever anyValue has to do the work, or to tell what is wrong.
func (s *splicer) located(pos int, group []route) int {
	places, end := s.steps.locate(&s.Locator, pos, group)
	if end == jsonseek.Malformed {
		return end
	}
	s.out = alloc.Uncleared(s.locatedSize(places, group))
	ok := true
	for i := 0; ok && i < len(places); i++ {
		switch p, r := &places[i], group[bits.TrailingZeros16(places[i].Paths)]; {
		case p.End == 0:
			ok = s.addLacking(p, group)
		case s.deletes(r):
			s.dropItem(int(p.Start), int(p.End))
		default:
			s.out = alloc.Append(append(s.out, s.Data[s.copied:p.Value]...), s.value(r)) // the text is short
			s.copied = int(p.End)
		}
	}
	if !ok {
		return jsonseek.Malformed
	}
	return end
}

// locatedSize returns the room for the result, as closely as it can: less is a cheaper allocation.
func (s *splicer) locatedSize(places []jsonseek.Place, group []route) int {
	size := len(s.Data)
	for i := range places {
		p := &places[i]
		if p.End == 0 {
			return len(s.Data) + s.growth()
		}
		size += len(s.value(group[bits.TrailingZeros16(p.Paths)])) - int(p.End-p.Value)
	}
	return size
}

// addLacking adds the items that a container lacks, and reports whether it could.
func (s *splicer) addLacking(p *jsonseek.Place, all []route) bool {
	group, opener, depth := make([]route, 0, jsonseek.MaxPaths), s.Data[p.Start]-2, int(p.Depth)
	for i, r := range all {
		if r.next += int32(depth); p.Paths>>i&1 != 0 {
			if group = append(group, r); !s.steps[r.next].Enters(opener) {
				return false
			}
		}
	}
	s.addItems(opener, trimmedEnd(s.Data[:p.Start]), depth, group, int(p.Value))
	return s.fault == nil
}
