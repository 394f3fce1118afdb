package ast

import (
	"strconv"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/json"
)

// Node is a JSON value, or the reason why there is none. It is a small handle: copies
// of a node of a tree, and the nodes found within it, see each other's edits.
// A node whose place is set or deleted from above keeps its value, apart from the tree.
//
// A node from the package's [Get] or [GetMany] is only text. Each lookup in it scans,
// and its first edit makes it the root of a tree of its own.
//
// Any number of goroutines may read a tree at once. An edit needs the whole tree to
// itself, as a write to a map does.
//
// The zero Node is missing. It encodes as null, and [Node.Set] builds on it.
type Node struct {
	text string // as it was before any edit
	tree *tree
	at   int // the value's first token in tree
}

// Kind is the kind of a JSON value.
type Kind uint8

// The kinds. Missing is that of a node that has no value, for whatever reason.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	if k > Object {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return [...]string{"missing", "null", "bool", "number", "string", "array", "object"}[k]
}

var kindByFirstByte = func() (kinds [256]Kind) {
	for kind, firsts := range [...]string{Null: "n", Bool: "tf", Number: "-0123456789", String: `"`, Array: "[", Object: "{"} {
		for _, c := range firsts {
			kinds[c] = Kind(kind)
		}
	}
	return kinds
}()

func failure(err error) Node { return Node{tree: &tree{err: err}} }

// NewObject returns a new tree that is an empty object.
func NewObject() Node { return emptyTree("{}") }

// NewArray returns a new tree that is an empty array.
func NewArray() Node { return emptyTree("[]") }

// From returns a new tree for a Go value, encoded as by [json.Marshal].
func From(value any) (Node, error) {
	text, err := appendValue(nil, value)
	if err != nil {
		return failure(err), err
	}
	return Parse(text)
}

func treeOf(text []byte) Node {
	n, _ := Parse(text) // the node carries any error
	return n
}

// indexed returns n as a node of a tree, if it has a value.
func (n Node) indexed() Node {
	if n.tree == nil && n.text != "" {
		return n.parsed()
	}
	return n
}

func (n Node) parsed() Node { return treeOf(alloc.AsBytes(n.text)) }

// Kind returns the kind of the value.
func (n Node) Kind() Kind {
	if n = n.current(); n.text == "" {
		return Missing
	}
	return kindByFirstByte[n.text[0]]
}

// Exists reports whether there is a value, be it null.
func (n Node) Exists() bool { return n.text != "" }

// IsZero reports whether there is no value, so that the tag omitzero leaves it out.
func (n Node) IsZero() bool { return !n.Exists() }

// Err returns why there is no value, or nil if there is one.
func (n Node) Err() error {
	switch {
	case n.Exists():
		return nil
	case n.tree == nil:
		return ErrNotFound
	}
	return n.tree.err
}

// Len returns the number of members or elements, and 0 for other kinds. Each member
// with a repeated key counts.
func (n Node) Len() int {
	kind := n.Kind()
	if kind < Array {
		return 0
	}
	if n.tree == nil && kind == Array { // counting needs no index
		var s jsonseek.Seeker
		s.Reset(alloc.AsBytes(n.text))
		_, lacking, _ := s.NextElement(1, len(n.text))
		return len(n.text) - lacking
	}
	if n = n.current().indexed(); !n.Exists() {
		return 0
	}
	if l := n.list(); l != nil {
		return len(l.items) - l.removed
	}
	if kind == Object {
		return n.tree.values(n.at) / 2
	}
	return n.tree.values(n.at)
}

// Get returns the value at path within n. If there is none, or n has none, the
// result carries the first error.
func (n Node) Get(path ...any) Node {
	switch {
	case !n.Exists():
		return n
	case n.tree == nil:
		if len(path) > 0 {
			n, _ = GetString(n.text, path...) // the node carries any error
		}
		return n
	}
	if t := n.tree; t.changes == nil {
		at := n.at
		for i, element := range path {
			token := &t.tokens[at]
			first := t.text[token.Offset()]
			if key, isKey := element.(string); isKey && first == '{' {
				if ahead, found := token.NearMember(t.text, key, nearItems); found {
					at += ahead + 1
					continue
				}
			}
			next := stepOf(element)
			if !next.Enters(first) {
				return failedStep(next, i, ErrKind)
			}
			if at = t.child(at, first, next); at == noToken {
				return failedStep(next, i, ErrNotFound)
			}
		}
		return t.node(at)
	}
	return n.getEdited(path)
}

// getEdited is Get for a tree that has edits, which may lead into other trees.
func (n Node) getEdited(path []any) Node {
	for i, element := range path {
		next := stepOf(element)
		if n = n.current(); !next.Enters(n.text[0]) {
			return failedStep(next, i, ErrKind)
		}
		var inner Node
		if l := n.list(); l == nil {
			if at := n.tree.child(n.at, n.text[0], next); at != noToken {
				inner = n.tree.node(at)
			}
		} else if found := l.find(next); found != nil {
			inner = found.value
		}
		if n = inner; !n.Exists() {
			return failedStep(next, i, ErrNotFound)
		}
	}
	return n
}

// Raw returns the text of the value, or nil if there is none. Unless the value has
// been edited that is part of the input, so the caller must not change it.
func (n Node) Raw() []byte {
	if n.edited() {
		return n.appendTo(nil)
	}
	return alloc.AsBytes(n.text)
}

// Append appends the text of the value to dst. What has not been edited is copied as
// it stands. The zero Node gives null, and one that carries an error gives that.
func (n Node) Append(dst []byte) ([]byte, error) {
	switch {
	case n.Exists():
		return n.appendTo(dst), nil
	case n.tree == nil:
		return appendText(dst, "null"), nil
	}
	return dst, n.Err()
}

// MarshalJSON is like [Node.Append] to a new slice.
func (n Node) MarshalJSON() ([]byte, error) { return n.Append(nil) }

// UnmarshalJSON makes n a new tree for a copy of data.
func (n *Node) UnmarshalJSON(data []byte) error {
	parsed, err := Parse(alloc.Append(nil, data))
	if err == nil {
		*n = parsed
	}
	return err
}

// Clone returns a new tree for the value, which shares no memory with n or its input.
func (n Node) Clone() Node {
	if !n.Exists() {
		return n
	}
	return treeOf(n.appendTo(nil))
}

// Decode stores the value in the target of the pointer v, as [json.Unmarshal] does.
func (n Node) Decode(v any) error {
	if !n.Exists() {
		return n.Err()
	}
	return json.UnmarshalString(alloc.AsString(n.Raw()), v)
}
