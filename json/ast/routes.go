package ast

import (
	"cmp"
	"slices"
	"sync"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/internal/jsonwire"
)

// steps holds several paths, one after another, for one pass to follow together.
type steps []step

// route is how far one of those paths has been followed.
type route struct {
	next, end int32 // within the steps
	id        int32
	met       bool // the container being walked has the item for the next step
}

// fewRoutes is how many routes are kept on the stack and searched one by one.
const fewRoutes = 8

// add appends a path and returns the route at its start.
func (s *steps) add(id int, path []any) (route, error) {
	if len(path) > jsonwire.MaxDepth {
		return route{}, errTooDeep
	}
	first := len(*s)
	*s = slices.Grow(*s, len(path))
	*s = (*s)[:first+len(path)]
	added := (*s)[first:][:len(path)]
	for i, element := range path {
		next := &added[i]
		if key, isKey := element.(string); isKey {
			next.Key, next.Index, next.Keyed = key, noIndex, true
		} else if *next = stepOf(element); next.Index == noIndex {
			return route{}, failed(*next, i, ErrPath)
		}
	}
	return route{next: int32(first), end: int32(len(*s)), id: int32(id)}, nil
}

func (r route) arrived() bool { return r.next == r.end }

func (r route) advanced() route { return route{next: r.next + 1, end: r.end, id: r.id} }

// locate returns the places of group within the value at pos, and the end of that value. If
// generated code cannot find them in one run, it returns none and Malformed.
func (s steps) locate(l *jsonseek.Locator, pos int, group []route) ([]jsonseek.Place, int) {
	ok := 0 < len(group) && len(group) <= jsonseek.MaxPaths && pos < len(l.Data) && l.CanLocate()
	for i := 0; ok && i < len(group); i++ {
		ok = l.SetPath(i, s[group[i].next:group[i].end])
	}
	if ok {
		if places, end, found := l.Locate(pos); found {
			return places, end
		}
	}
	return nil, jsonseek.Malformed
}

// keyMatcher finds the routes that go on through each key of one object.
type keyMatcher struct {
	filter jsonseek.Filter
	byKey  map[string][]int // only for many routes
}

func (s steps) matcher(group []route) (m keyMatcher) {
	if len(group) > fewRoutes {
		m.byKey = make(map[string][]int, len(group))
	}
	for i, r := range group {
		if next := &s[r.next]; next.Keyed {
			m.filter.Add(next.Key)
			if m.byKey != nil {
				m.byKey[next.Key] = append(m.byKey[next.Key], i)
			}
		}
	}
	return m
}

// throughKey marks the routes of group whose next step is key as met, and appends
// them to dst after that step.
func (s steps) throughKey(dst, group []route, m keyMatcher, key string) []route {
	if m.byKey != nil {
		for _, i := range m.byKey[key] {
			group[i].met, dst = true, append(dst, group[i].advanced())
		}
		return dst
	}
	for i := range group {
		if next := &s[group[i].next]; next.Key == key && next.Keyed {
			group[i].met, dst = true, append(dst, group[i].advanced())
		}
	}
	return dst
}

// sortedByIndex appends the routes of group that can enter an array to dst, in the
// order in which they do.
func (s steps) sortedByIndex(dst, group []route) []route {
	for _, r := range group {
		if s[r.next].Index != noIndex {
			dst = append(dst, r)
		}
	}
	if len(dst) > 1 {
		slices.SortStableFunc(dst, func(a, b route) int { return cmp.Compare(s[a.next].Index, s[b.next].Index) })
	}
	return dst
}

// throughIndex takes the routes to one element from the front of sorted, and appends
// them to dst after that step. Each End is an element of its own.
func (s steps) throughIndex(dst, sorted []route) (inner, rest []route) {
	n, index := 1, s[sorted[0].next].Index
	for n < len(sorted) && index != endIndex && s[sorted[n].next].Index == index {
		n++
	}
	for _, r := range sorted[:n] {
		dst = append(dst, r.advanced())
	}
	return dst, sorted[n:]
}

// keyOf returns a member's key, which is valid for as long as data and *scratch are.
func keyOf(data []byte, m jsonseek.Member, scratch *[]byte) string {
	if m.Plain {
		return alloc.AsString(data[m.Start+1 : m.KeyEnd-1])
	}
	return unquoted(data[m.Start:m.KeyEnd], scratch)
}

// unquoted is like keyOf for any valid string.
func unquoted(quoted []byte, scratch *[]byte) string {
	text, _ := jsonwire.Unquote(quoted, scratch)
	return alloc.AsString(text)
}

// spells reports whether a valid string stands for key. It allocates only for a long
// string with escapes.
func spells(quoted []byte, key string) bool {
	const longestSpelling, longestReplacement = len(`\u0061`), len("\ufffd")
	if n := len(quoted) - 2; n > longestSpelling*len(key) || len(key) > longestReplacement*n {
		return false
	}
	scratch := keyScratch.Get().(*[]byte)
	same := unquoted(quoted, scratch) == key
	if cap(*scratch) <= alloc.ChunkSize {
		keyScratch.Put(scratch)
	}
	return same
}

var keyScratch = sync.Pool{New: func() any { return new([]byte) }}
