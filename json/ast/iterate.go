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
	var keys keyCopier
	for t, at, end := n.tree, n.at+1, n.tree.closer(n.at); at < end; {
		value := at + 1
		if !yield(keys.copy(t, at, end), t.node(value)) {
			return
		}
		at = t.after(value)
	}
}

// keyCopier copies the keys of one object to memory that they share.
type keyCopier struct {
	room    []byte // after the previous key, whose bytes never change
	scratch []byte
}

// copy returns a copy of the key at a token, in an object that closes at end.
func (c *keyCopier) copy(t *tree, at, end int) string {
	var key string
	if token := &t.tokens[at]; token.Plain() {
		const short = 16
		key = t.text[token.Start+1 : token.End()-1]
		if rest := t.text[token.Start+1:]; len(key) <= short && len(c.room) >= short && len(rest) >= short {
			// A copy of a fixed size needs no call. The next key overwrites its excess.
			*(*[short]byte)(c.room) = [short]byte(alloc.AsBytes(rest))
			key, c.room = alloc.AsString(c.room[:len(key)]), c.room[len(key):]
			return key
		}
	} else {
		key = t.key(at, &c.scratch)
	}
	if len(key) > len(c.room) {
		if len(key) > keyChunk {
			return cloned(key)
		}
		c.room = alloc.Uncleared(max(len(key), t.keyBytes(at, end)))
		c.room = c.room[:cap(c.room)]
	}
	copied := c.room[:len(key)]
	c.room = c.room[copy(copied, key):]
	return alloc.AsString(copied)
}

// keyBytes returns the room for the keys from the token at, until about keyChunk.
func (t *tree) keyBytes(at, end int) (size int) {
	for tokens := t.tokens[:end]; at < len(tokens)-1 && size < keyChunk; {
		size += tokens[at].End() - tokens[at].Offset() - len(`""`)
		if !tokens[at+1].Opens() { // a branch, as in Token.NearMember
			at += 2
			continue
		}
		at += 1 + tokens[at+1].Span()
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
