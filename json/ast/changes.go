package ast

import (
	"math/bits"
	"slices"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonwire"
)

// changes are the edits of a tree. They lie over its text and index, which stay as
// they are.
type changes struct {
	// changed has a bit for each token that has a change.
	changed      []uint64
	replacements map[int]Node  // each the root of a tree that nothing else replaces
	root         *list         // the list of the first token, which spares most trees a map
	lists        map[int]*list // of the others
	depths       []uint16      // of each token; nil until an edit starts below the root
	fewChanged   [1]uint64     // the memory of changed in a small tree
}

// list is a container that has been opened for editing. Until it is edited it spells
// the same text.
type list struct {
	items    []*item
	isObject bool
	byKey    map[string]*item    // nil for an array, and while the members are few
	removed  int                 // how many items are only marked as removed
	padding  string              // the white space before the closing bracket
	few      [fewItems / 2]*item // the memory of items at first
}

type item struct {
	key           string
	before, after string // the text from the previous comma, and up to the next
	value         Node
	repeat        *item // another member with the same key
	removed       bool
}

func (c *changes) has(at int) bool { return c.changed[at/64]>>(at%64)&1 != 0 }

// next returns the first changed token from at, or at least end if none is before it.
func (c *changes) next(at, end int) int {
	for ; at < end; at = (at | 63) + 1 {
		if word := c.changed[at/64] >> (at % 64); word != 0 {
			return at + bits.TrailingZeros64(word)
		}
	}
	return end
}

func (t *tree) edits() *changes {
	if t.changes == nil {
		c := new(changes)
		if t.changes, c.changed = c, c.fewChanged[:]; len(t.tokens) >= 64 {
			c.changed = make([]uint64, len(t.tokens)/64+1)
		}
	}
	return t.changes
}

// change marks the token of n as changed.
func (n Node) change() *changes {
	c := n.tree.edits()
	c.changed[n.at/64] |= 1 << (n.at % 64)
	return c
}

// replace makes value the node that replaces n.
func (n Node) replace(value Node) {
	c := n.change()
	if c.replacements == nil {
		c.replacements = map[int]Node{}
	}
	c.replacements[n.at] = value
}

// depth returns how many containers are around n, which is about to be edited.
func (n Node) depth() int {
	t := n.tree
	if t == nil {
		return 0
	}
	if n.at == 0 {
		return t.depth
	}
	c := t.edits()
	if c.depths == nil {
		c.depths = make([]uint16, len(t.tokens))
		t.noteDepths(0, len(t.tokens), 0)
	}
	return t.depth + int(c.depths[n.at])
}

// noteDepths notes the depth of the values from the token at up to end, and of all within them.
func (t *tree) noteDepths(at, end int, depth uint16) {
	for ; at < end; at = t.after(at) {
		if t.changes.depths[at] = depth; t.tokens[at].Opens() {
			t.noteDepths(at+1, t.closer(at), depth+1)
		}
	}
}

// current returns the node that has replaced n, or else n.
func (n Node) current() Node {
	if n.tree != nil && n.tree.changes != nil {
		return n.replacement()
	}
	return n
}

func (n Node) replacement() Node {
	if c := n.tree.changes; c.has(n.at) {
		if other, ok := c.replacements[n.at]; ok {
			return other
		}
	}
	return n
}

// list returns the list of a current node of a tree, if it has been opened.
func (n Node) list() *list {
	switch c := n.tree.changes; {
	case c == nil:
		return nil
	case n.at == 0:
		return c.root
	default:
		return c.lists[n.at]
	}
}

func (n Node) setList(l *list) {
	switch c := n.change(); {
	case n.at == 0:
		c.root = l
	case c.lists == nil:
		c.lists = map[int]*list{n.at: l}
	default:
		c.lists[n.at] = l
	}
}

// edited reports whether the text of n may be out of date.
func (n Node) edited() bool {
	return n.tree != nil && n.tree.changes != nil && n.tree.changedWithin(n.at)
}

func (t *tree) changedWithin(at int) bool { return t.changes.next(at, t.after(at)) < t.after(at) }

// open returns the list of a current node that is a container of a tree.
func (n Node) open() *list {
	if l := n.list(); l != nil {
		return l
	}
	t, items := n.tree, make([]item, n.Len())
	l := &list{isObject: n.text[0] == '{'}
	if l.items = l.few[:0]; len(items) > len(l.few) {
		l.items = make([]*item, 0, len(items))
	}
	if l.isObject && len(items) > fewItems {
		l.byKey = make(map[string]*item, len(items))
	}
	var keys keyCopier
	pos, end := t.tokens[n.at].Offset()+1, t.closer(n.at)
	for at := n.at + 1; at < end; at = t.after(at) {
		next := &items[len(l.items)]
		if l.isObject {
			next.key = keys.copy(t, at, end)
			at++
		}
		next.value, next.before = t.node(at), t.text[pos:t.tokens[at].Offset()]
		if pos += len(next.before) + len(next.value.text); t.after(at) < end {
			comma := jsonwire.SkipSpace(alloc.AsBytes(t.text), pos)
			next.after, pos = t.text[pos:comma], comma+1
		}
		if first := l.find(step{Key: next.key, Index: endIndex}); first == nil {
			l.insert(len(l.items), next)
		} else {
			next.repeat, first.repeat, l.items = first.repeat, next, append(l.items, next)
		}
	}
	l.padding = t.text[pos : t.tokens[end].End()-1]
	n.setList(l)
	return l
}

// find returns the first item that a step leads to, or nil.
func (l *list) find(next step) *item {
	switch {
	case l.isObject:
		return l.member(next.Key)
	case next.Index < len(l.items):
		return l.items[next.Index]
	}
	return nil
}

// fewItems is how many members a list searches one by one.
const fewItems = 12

func (l *list) member(key string) *item {
	if l.byKey != nil {
		return l.byKey[key]
	}
	for _, member := range l.items {
		if member.key == key && !member.removed {
			return member
		}
	}
	return nil
}

// insert adds an item. In an object, it must be the first with its key.
func (l *list) insert(index int, added *item) {
	if l.isObject && len(l.items) >= fewItems && l.byKey == nil {
		l.indexKeys()
	}
	if l.byKey != nil {
		l.byKey[added.key] = added
	}
	l.items = alloc.Insert(l.items, index, added)
}

func (l *list) indexKeys() {
	l.byKey = make(map[string]*item, cap(l.items))
	for _, member := range slices.Backward(l.items) {
		if !member.removed {
			l.byKey[member.key] = member
		}
	}
}

// remove removes the items that a step leads to.
func (l *list) remove(next step) {
	if !l.isObject {
		l.items[next.Index].value = Node{} // its neighbours keep the item alive
		l.items = alloc.Delete(l.items, next.Index)
		return
	}
	for member := l.member(next.Key); member != nil; member = member.repeat {
		member.removed, member.value = true, Node{}
		l.removed++
	}
	delete(l.byKey, next.Key)
	if 2*l.removed > len(l.items) { // in a copy, since a loop may be going over the items
		kept := make([]*item, 0, len(l.items)-l.removed)
		for _, member := range l.items {
			if !member.removed {
				kept = append(kept, member)
			}
		}
		l.items, l.removed = kept, 0
	}
}

// appendTo appends the text of a node that has a value.
func (n Node) appendTo(dst []byte) []byte {
	if n = n.current(); n.tree == nil || n.tree.changes == nil {
		return appendText(dst, n.text)
	}
	if cap(dst)-len(dst) < len(n.text) { // not slices.Grow, which cannot be preempted
		dst = alloc.Append(make([]byte, 0, len(n.text)+len(dst)*5/4+roomForEdits), dst)
	}
	if l := n.list(); l != nil {
		return appendText(l.appendTo(append(dst, n.text[0])), n.text[len(n.text)-1:])
	}
	t := n.tree
	copied, end := t.tokens[n.at].Offset(), t.after(n.at)
	for at := t.changes.next(n.at, end); at < end; at = t.changes.next(t.after(at), end) {
		dst = t.node(at).appendTo(appendText(dst, t.text[copied:t.tokens[at].Offset()]))
		copied = t.tokens[t.closer(at)].End()
	}
	return appendText(dst, t.text[copied:t.tokens[end-1].End()])
}

// roomForEdits is by how much an edited text may grow before it is copied again.
const roomForEdits = 64

func appendText(dst []byte, text string) []byte {
	if text == "" {
		return dst
	}
	return alloc.Append(dst, alloc.AsBytes(text))
}

func cloned(text string) string { return alloc.AsString(appendText(nil, text)) }

func (l *list) appendTo(dst []byte) []byte {
	first := true
	for _, next := range l.items {
		if next.removed {
			continue
		}
		if !first {
			dst = append(alloc.Grow(dst, 1), ',')
		}
		dst, first = appendText(next.value.appendTo(appendText(dst, next.before)), next.after), false
	}
	return appendText(dst, l.padding)
}
