package ast

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/internal/jsonwire"
)

// GetMany is like [Get] for several paths, in one pass that needs nothing after the last value.
// A path that leads to no value gives a node that carries the reason. The error is
// for a malformed text or path.
func GetMany(data []byte, paths ...Path) ([]Node, error) {
	f := fetchers.Get().(*fetcher)
	nodes, err := f.fetch(data, paths)
	if max(cap(f.steps), cap(f.scratch)) <= alloc.ChunkSize {
		clear(f.steps)
		f.Data, f.steps, f.nodes = nil, f.steps[:0], nil
		fetchers.Put(f)
	}
	return nodes, err
}

var fetchers = sync.Pool{New: func() any { return &fetcher{steps: alloc.Unshared[step]()} }}

func (f *fetcher) fetch(data []byte, paths []Path) ([]Node, error) {
	f.Reset(data)
	f.nodes, f.pending = make([]Node, len(paths)), len(paths)
	var buffer [fewRoutes]route
	group := slices.Grow(buffer[:0], len(paths))[:len(paths)]
	for i, path := range paths {
		var err error
		if group[i], err = f.steps.add(i, path); err != nil {
			return nil, err
		}
	}
	pos := jsonwire.SkipSpace(data, 0)
	if !f.located(pos, group) && f.value(pos, 0, group) == jsonseek.Malformed {
		return nil, located(errMalformed, data)
	}
	return f.nodes, nil
}

// fetcher is the state of GetMany. Its methods return the end of what they have
// walked, or Malformed; once nothing is pending they return at once, with any offset.
type fetcher struct {
	jsonseek.Seeker
	steps   steps
	nodes   []Node
	pending int
	scratch []byte
}

func (f *fetcher) settle(r route, n Node) {
	f.nodes[r.id] = n
	f.pending--
}

func (f *fetcher) fail(r route, depth int, err error) {
	f.settle(r, failedStep(f.steps[r.next], depth, err))
}

// shortFetch is the length up to which one run through a whole text costs less than
// leaving generated code at each step.
const shortFetch = 512

// located settles every route from one such run, if it can.
func (f *fetcher) located(pos int, group []route) bool {
	if len(f.Data) > shortFetch {
		return false
	}
	var l jsonseek.Locator
	l.Reset(f.Data)
	places, end := f.steps.locate(&l, pos, group)
	for _, p := range places {
		if p.End != 0 && validEnd(f.Data, int(p.Value), int(p.Depth)+1) != int(p.End) {
			return false
		}
	}
	for _, p := range places {
		for paths := p.Paths; paths != 0; paths &= paths - 1 {
			switch r := group[bits.TrailingZeros16(paths)]; {
			case f.nodes[r.id] != Node{}: // a repeated key
			case p.End != 0:
				f.settle(r, Node{text: alloc.AsString(f.Data[p.Value:p.End])})
			default:
				r.next += int32(p.Depth)
				if f.steps[r.next].Enters(f.Data[p.Start] - 2) {
					f.fail(r, int(p.Depth), ErrNotFound)
				} else {
					f.fail(r, int(p.Depth), ErrKind)
				}
			}
		}
	}
	return end != jsonseek.Malformed
}

// value settles every route of group, which it overwrites.
func (f *fetcher) value(pos, depth int, group []route) int {
	if pos == len(f.Data) {
		return jsonseek.Malformed
	}
	first, inner, end := f.Data[pos], group[:0], 0
	for _, r := range group {
		if end == 0 && (r.arrived() || first|0x20 != '{') {
			if end = validEnd(f.Data, pos, depth); end == jsonseek.Malformed {
				return end
			}
		}
		switch {
		case r.arrived():
			f.settle(r, Node{text: alloc.AsString(f.Data[pos:end])})
		case f.steps[r.next].Enters(first):
			inner = append(inner, r)
		default:
			f.fail(r, depth, ErrKind)
		}
	}
	switch {
	case len(inner) > 0 && first == '{':
		return f.object(pos+1, depth, inner)
	case len(inner) > 0:
		return f.array(pos+1, depth, inner)
	case end > 0:
		return end
	}
	return f.rest(pos+1, depth)
}

// rest skips the rest of a container.
func (f *fetcher) rest(pos, depth int) int {
	if f.pending == 0 || pos == jsonseek.Malformed {
		return pos
	}
	f.Depth = depth
	return f.ContainerEnd(pos)
}

func (f *fetcher) object(pos, depth int, group []route) int {
	var buffer [fewRoutes]route
	matcher := f.steps.matcher(group)
	for unmet := len(group); unmet > 0 && pos != jsonseek.Malformed; {
		f.Depth = depth + 1
		m, status := f.NextMember(pos, matcher.filter)
		switch status {
		case jsonseek.Failed:
			return jsonseek.Malformed
		case jsonseek.Closed:
			for _, r := range group {
				if !r.met {
					f.fail(r, depth, ErrNotFound)
				}
			}
			return m.Start + 1
		}
		inner := f.steps.throughKey(buffer[:0], group, matcher, keyOf(f.Data, m, &f.scratch))
		if len(inner) == 0 || f.nodes[inner[0].id] != (Node{}) { // not wanted, or a repeated key
			pos = f.ValueEnd(m.Value)
			continue
		}
		unmet -= len(inner)
		pos = f.value(m.Value, depth+1, inner)
	}
	return f.rest(pos, depth)
}

func (f *fetcher) array(pos, depth int, group []route) int {
	var buffer [fewRoutes]route
	sorted := f.steps.sortedByIndex(group[:0], group)
	for passed := 0; len(sorted) > 0 && pos != jsonseek.Malformed; {
		f.Depth = depth + 1
		index := f.steps[sorted[0].next].Index
		start, _, status := f.NextElement(pos, index-passed)
		switch status {
		case jsonseek.Failed:
			return jsonseek.Malformed
		case jsonseek.Closed:
			for _, r := range sorted {
				f.fail(r, depth, ErrNotFound)
			}
			return start + 1
		}
		var inner []route
		inner, sorted = f.steps.throughIndex(buffer[:0], sorted)
		pos, passed = f.value(start, depth+1, inner), index+1
	}
	return f.rest(pos, depth)
}
