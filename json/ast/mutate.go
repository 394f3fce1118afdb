package ast

import (
	"strings"
	"unicode/utf8"
)

// Set puts a copy of value at path within n, by the rules of the package's [Set].
// With no path it replaces n itself, in its tree. After an error nothing has changed.
func (n *Node) Set(value any, path ...any) error {
	var m mutation
	m.Set(value, path...)
	return m.apply(n)
}

// SetRaw is like [Node.Set] for a value given as JSON text, which it validates.
func (n *Node) SetRaw(value []byte, path ...any) error {
	var m mutation
	m.SetRaw(value, path...)
	return m.apply(n)
}

// Insert is like [Node.Set] for a path that ends in an index, but moves the elements
// from there on up by one.
func (n *Node) Insert(value any, path ...any) error {
	m := mutation{inserts: true}
	if m.Set(value, path...); m.err == nil {
		if len(path) == 0 || m.steps[len(path)-1].Index == noIndex {
			return errInsertPlace
		}
		m.steps[len(path)-1].Keyed = false
	}
	return m.apply(n)
}

// Delete removes the member or element at path within n. It is not an error if there
// is none.
func (n *Node) Delete(path ...any) error {
	var m mutation
	m.Delete(path...)
	return m.apply(n)
}

// mutation is one edit to a tree. Repeated keys can lead it to several places, so it
// finds them all before it changes any.
type mutation struct {
	Edits
	inserts bool
	above   int // how many containers are around the node that the path starts from
	actions []func()
}

func (m *mutation) apply(n *Node) error {
	if m.err != nil {
		return m.err
	}
	root := n.indexed()
	if !m.deleting() {
		if m.above = root.depth(); m.above > 0 && nestsTooDeep(m.text, m.above+len(m.steps)) {
			return errTooDeep
		}
	}
	switch {
	case root.Exists():
		m.visit(root.current(), 0, func(value Node) { root.change().replacements[root.at] = value })
	case root.tree != nil:
		return root.Err()
	case !m.deleting():
		m.build(0, func(value Node) { root = value })
	}
	if m.err != nil {
		return m.err
	}
	for _, action := range m.actions {
		action()
	}
	*n = root
	return nil
}

func (m *mutation) deleting() bool { return m.deletes(m.routes[0]) }

// build plans to put in place the value that the path needs from depth on.
func (m *mutation) build(depth int, put func(Node)) {
	rest := m.routes[0]
	rest.next += int32(depth)
	text, err := m.splice([]byte("null"), depth, []route{rest})
	var value Node
	if err == nil {
		value, err = Parse(text)
	}
	if err != nil {
		m.err = err
		return
	}
	value.tree.depth = m.above + depth
	m.actions = append(m.actions, func() { put(value) })
}

// visit plans the edit within n, which is depth steps along the path.
func (m *mutation) visit(n Node, depth int, replace func(Node)) {
	if depth == len(m.steps) || n.text == "null" && !m.deleting() {
		m.build(depth, replace)
		return
	}
	next, last := m.steps[depth], depth == len(m.steps)-1
	if !next.Enters(n.text[0]) {
		if !m.deleting() {
			m.err = failed(next, depth, ErrKind)
		}
		return
	}
	l := n.open()
	switch found := l.find(next); {
	case found == nil && m.deleting():
	case found == nil || last && m.inserts:
		m.addItem(l, next, depth)
	case last && m.deleting():
		m.actions = append(m.actions, func() { l.remove(next) })
	default:
		for each := found; each != nil; each = each.repeat {
			m.visit(each.value.current(), depth+1, func(value Node) { each.value = value })
		}
	}
}

// addItem plans a new item for a step.
func (m *mutation) addItem(l *list, next step, depth int) {
	added, index := new(item), len(l.items)
	switch {
	case l.byKey != nil && !utf8.ValidString(next.Key):
		m.err = failed(next, depth, errKeyEncoding)
	case l.byKey != nil:
		added.key, added.before = strings.Clone(next.Key), string(appendKey(nil, next.Key))
	case next.Index <= index:
		index = next.Index
	case next.Index != endIndex:
		m.err = failed(next, depth, ErrNotFound)
	}
	m.build(depth+1, func(value Node) {
		added.value = value
		l.insert(index, added)
	})
}
