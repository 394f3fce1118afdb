package ast

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonenc"
)

// Set puts a copy of value at path within n, by the rules of the package's [Set].
// With no path it replaces n itself, in its tree. After an error nothing has changed.
func (n *Node) Set(value any, path ...any) error {
	if len(path) == 1 && n.tree != nil && n.Exists() && n.setScalar(value, stepOf(path[0])) {
		return nil
	}
	m := mutations.Get().(*mutation)
	m.Set(value, path...)
	return m.applyOnce(n)
}

// setScalar makes the usual edit, which needs no plan: a short scalar becomes one item
// of a container. It reports false for all else, and then nothing has changed.
func (n Node) setScalar(value any, next step) bool {
	container := n.current()
	if !next.Enters(container.text[0]) {
		return false
	}
	var buffer [shortScalar]byte
	text := jsonenc.AppendShort(buffer[:0], value, 0)
	if text == nil {
		return false
	}
	l := container.open()
	found := l.find(next)
	switch {
	case found == nil:
		added := new(struct {
			item
			leaf
		})
		if l.prepare(&added.item, next) != nil {
			return false
		}
		found, added.value = &added.item, added.hold(text)
		l.insert(len(l.items), found)
	case found.repeat == nil:
		found.value = new(leaf).hold(text)
	default:
		return false
	}
	found.value.tree.depth = n.depth() + 1
	return true
}

// SetRaw is like [Node.Set] for a value given as JSON text, which it validates.
func (n *Node) SetRaw(value []byte, path ...any) error {
	m := mutations.Get().(*mutation)
	m.SetRaw(value, path...)
	return m.applyOnce(n)
}

// Insert is like [Node.Set] for a path that ends in an index, but moves the elements
// from there on up by one.
func (n *Node) Insert(value any, path ...any) error {
	m := mutations.Get().(*mutation)
	m.inserts = true
	if m.Set(value, path...); m.err == nil {
		if len(path) == 0 || m.steps[len(path)-1].Index == noIndex {
			m.err = errInsertPlace
		} else {
			m.steps[len(path)-1].Keyed = false
		}
	}
	return m.applyOnce(n)
}

// Delete removes the member or element at path within n. It is not an error if there
// is none.
func (n *Node) Delete(path ...any) error {
	m := mutations.Get().(*mutation)
	m.Delete(path...)
	return m.applyOnce(n)
}

// mutation is one edit to a tree. Repeated keys can lead it to several places, so it
// finds them all before it changes any.
type mutation struct {
	Edits
	inserts bool
	above   int  // how many containers are around the node that the path starts from
	root    item // gets the value for that node itself
	actions []action
}

// action gives an item a value and perhaps inserts it in a list, or else removes from a
// list what the path's last step leads to.
type action struct {
	item  *item
	value Node
	list  *list
	index int
}

var mutations = sync.Pool{New: func() any { return &mutation{Edits: editsForPool(), actions: alloc.Unshared[action]()} }}

func (m *mutation) applyOnce(n *Node) error {
	err := m.apply(n)
	if m.worthPooling() && cap(m.actions) <= alloc.ChunkSize {
		m.Reset()
		clear(m.actions)
		m.inserts, m.above, m.root.value, m.actions = false, 0, Node{}, m.actions[:0]
		mutations.Put(m)
	}
	return err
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
		m.visit(root.current(), 0, &m.root)
	case root.tree != nil:
		return root.Err()
	case !m.deleting():
		m.build(0, action{item: &m.root})
	}
	if m.err != nil {
		return m.err
	}
	for _, a := range m.actions {
		if a.item == nil {
			a.list.remove(m.steps[len(m.steps)-1])
		} else if a.item.value = a.value; a.list != nil {
			a.list.insert(a.index, a.item)
		}
	}
	if value := m.root.value; value.Exists() && root.Exists() {
		root.replace(value)
	} else if value.Exists() {
		root = value
	}
	*n = root
	return nil
}

func (m *mutation) deleting() bool { return m.deletes(m.routes[0]) }

// build plans an action with the value that the path needs from depth on.
func (m *mutation) build(depth int, a action) {
	text, err := m.text, error(nil)
	if rest := m.routes[0]; depth < len(m.steps) {
		rest.next += int32(depth)
		text, err = m.splice([]byte("null"), depth, []route{rest})
	}
	if err == nil {
		a.value = copiedTree(text)
		err = a.value.Err()
	}
	if err != nil {
		m.err = err
		return
	}
	a.value.tree.depth = m.above + depth
	m.actions = append(alloc.Grow(m.actions, 1), a)
}

// visit plans the edit within n, which is depth steps along the path and is the value of holder.
func (m *mutation) visit(n Node, depth int, holder *item) {
	if depth == len(m.steps) || n.text == "null" && !m.deleting() {
		m.build(depth, action{item: holder})
		return
	}
	next, last := m.steps[depth], depth == len(m.steps)-1
	if !next.Enters(n.text[0]) {
		if !m.deleting() {
			m.err = failed(next, depth, ErrKind)
		}
		return
	}
	if !last {
		if inner, ok := n.passThrough(next); ok {
			m.visit(inner, depth+1, nil)
			return
		}
	}
	l := n.open()
	switch found := l.find(next); {
	case found == nil && m.deleting():
	case found == nil || last && m.inserts:
		m.addItem(l, next, depth)
	case last && m.deleting():
		m.actions = append(alloc.Grow(m.actions, 1), action{list: l})
	default:
		for each := found; each != nil; each = each.repeat {
			m.visit(each.value.current(), depth+1, each)
		}
	}
}

// passThrough returns the container that a step leads to, if an edit within that need
// not open n: n has few items, and only one of them is meant.
func (n Node) passThrough(next step) (inner Node, ok bool) {
	if n.list() != nil {
		return inner, false
	}
	var scratch []byte
	t, isObject := n.tree, n.text[0] == '{'
	for i, at, end := 0, n.at+1, t.closer(n.at); at < end; i, at = i+1, t.after(at) {
		meant := i == next.Index
		if isObject {
			meant = t.key(at, &scratch) == next.Key
			at++
		}
		if i == nearItems || meant && inner.Exists() {
			return inner, false
		} else if meant {
			inner = t.node(at).current()
		}
	}
	return inner, inner.opensWith('{') || inner.opensWith('[')
}

// addItem plans a new item for a step.
func (m *mutation) addItem(l *list, next step, depth int) {
	added := new(item)
	if err := l.prepare(added, next); err != nil {
		m.err = failed(next, depth, err)
	}
	index := len(l.items)
	if !l.isObject {
		index = min(index, next.Index)
	}
	m.build(depth+1, action{item: added, list: l, index: index})
}

// prepare checks that a step can add an item to l, and gives the item any key.
func (l *list) prepare(added *item, next step) error {
	switch {
	case l.isObject && !utf8.ValidString(next.Key):
		return errKeyEncoding
	case l.isObject:
		added.before = alloc.AsString(appendKey(make([]byte, 0, len(next.Key)+len(`"":`)), next.Key))
		if added.key = added.before[1 : len(added.before)-2]; len(added.key) != len(next.Key) { // it has escapes
			added.key = strings.Clone(next.Key)
		}
	case next.Index > len(l.items) && next.Index != endIndex:
		return ErrNotFound
	}
	return nil
}
