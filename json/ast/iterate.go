package ast

import (
	"iter"

	"github.com/mach/mach/internal/alloc"
)

// keyChunk is how much memory the keys of one iteration share.
const keyChunk = 256

func (n Node) opensWith(bracket byte) bool { return n.text != "" && n.text[0] == bracket }

// Members iterates over an object in document order, repeated keys included, and
// over nothing for other kinds. The keys are copies. The loop may edit the tree, but
// may or may not see those edits to this object.
func (n Node) Members() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) { n.members(yield) }
}

func (n Node) members(yield func(string, Node) bool) {
	if n = n.current(); !n.opensWith('{') {
		return
	}
	if n = n.indexed(); !n.Exists() {
		return
	}
	if l := n.list(); l != nil {
		for _, member := range l.items {
			if !member.removed && !yield(member.key, member.value) {
				return
			}
		}
		return
	}
	var chunk, scratch []byte
	for t, at, end := n.tree, n.at+1, n.tree.closer(n.at); at < end; at = t.after(at + 1) {
		if !yield(t.copyKey(at, end, &chunk, &scratch), t.node(at+1)) {
			return
		}
	}
}

// copyKey returns a copy of the key at a token, in an object that closes at end. The copy
// becomes *chunk, whose spare capacity takes the next keys.
func (t *tree) copyKey(at, end int, chunk, scratch *[]byte) string {
	switch key := t.key(at, scratch); {
	case len(key) > keyChunk:
		*chunk = appendText(nil, key)
	case len(key) > cap(*chunk)-len(*chunk):
		*chunk = append(make([]byte, 0, max(len(key), t.keyBytes(at, end))), key...)
	default: // after the previous key, whose bytes never change
		*chunk = append((*chunk)[len(*chunk):], key...)
	}
	return alloc.AsString(*chunk)
}

// keyBytes returns the room for the keys from the token at, until about keyChunk.
func (t *tree) keyBytes(at, end int) (size int) {
	for ; at < end && size < keyChunk; at = t.after(at + 1) {
		size += t.tokens[at].End() - t.tokens[at].Offset() - len(`""`)
	}
	return size
}

// Elements is like [Node.Members] for an array.
func (n Node) Elements() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) { n.elements(yield) }
}

func (n Node) elements(yield func(int, Node) bool) {
	if n = n.current(); !n.opensWith('[') {
		return
	}
	if n = n.indexed(); !n.Exists() {
		return
	}
	if l := n.list(); l != nil {
		for i, length := 0, len(l.items); i < min(length, len(l.items)) && yield(i, l.items[i].value); {
			i++
		}
		return
	}
	for t, i, at, end := n.tree, 0, n.at+1, n.tree.closer(n.at); at < end && yield(i, t.node(at)); {
		i, at = i+1, t.after(at)
	}
}
