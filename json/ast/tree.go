package ast

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
)

// Parse validates data and returns its value as a tree. It notes where each token
// lies, in eight bytes, and decodes nothing until it is asked for. The tree refers to
// data, which may be up to 2 GiB long. On an error the node carries the error too.
func Parse(data []byte) (Node, error) {
	if len(data) > jsonscan.MaxIndexed {
		return failure(errTooLarge), errTooLarge
	}
	e := jsonenc.Get()
	e.SetInput(data)
	e.Out.Reserve(2*min(len(data), 4<<20) + 16<<10) // for tokens of four bytes; Index grows it
	// Tokens hold no pointers, and the buffer is empty, so it starts an allocation
	// and is aligned.
	buffer := unsafe.Slice((*jsonscan.Token)(unsafe.Pointer(unsafe.SliceData(e.Out.B))), cap(e.Out.B)/int(unsafe.Sizeof(jsonscan.Token{})))
	tokens, valid := e.Index(buffer, jsonwire.MaxDepth)
	if valid && &tokens[0] == &buffer[0] {
		tokens = jsonscan.CopyTokens(tokens, 0)
	}
	e.Release()
	if !valid {
		err := located(errMalformed, data)
		return failure(err), err
	}
	return (&tree{text: alloc.AsString(data), tokens: tokens}).node(0), nil
}

// ParseString is like [Parse], without the copy that a conversion would make.
func ParseString(document string) (Node, error) { return Parse(alloc.AsBytes(document)) }

// copiedTree returns a tree for a copy of a valid value.
func copiedTree(text []byte) Node {
	if text[0]|0x20 == '{' || len(text) > jsonscan.MaxIndexed {
		return treeOf(alloc.Append(nil, text))
	}
	return new(leaf).hold(text)
}

// leaf is the tree of a scalar. Most values that are set are short, and one allocation
// then holds all of it.
type leaf struct {
	tree
	token [1]jsonscan.Token
	short [shortScalar]byte
}

const shortScalar = 24

// hold makes l the tree of a copy of text.
func (l *leaf) hold(text []byte) Node {
	if len(text) <= shortScalar {
		l.text = alloc.AsString(l.short[:copy(l.short[:], text)])
	} else {
		l.text = alloc.AsString(alloc.Append(nil, text))
	}
	l.token[0], l.tokens = jsonscan.OnlyToken(len(text)), l.token[:]
	return Node{l.text, &l.tree, 0}
}

// emptyTree returns a tree for {} or []. It is there to be edited, so its list is open.
func emptyTree(text string) Node {
	t := new(struct {
		tree
		brackets [2]jsonscan.Token
		opened   changes
		list     list
	})
	t.text, t.brackets, t.tokens = text, jsonscan.EmptyTokens(), t.brackets[:]
	t.changes, t.opened.changed = &t.opened, t.opened.fewChanged[:]
	t.list.items, t.list.isObject = t.list.few[:0], text[0] == '{'
	n := Node{text, &t.tree, 0}
	n.setList(&t.list)
	return n
}

// tree is a valid text with its index. Readers write only to tables, and to the
// closing tokens, whose Start counts the long searches of their container.
type tree struct {
	text   string
	tokens []jsonscan.Token
	// tables has for a large container's token a map[string]int32 or an []int32,
	// with the tokens of its values, and for its closing token their number.
	tables  atomic.Pointer[sync.Map]
	changes *changes // nil until the first edit
	depth   int      // how many containers are around a tree that an edit put within another
	err     error    // set instead of the rest, for the node of a failure
}

const (
	// nearItems is how many items of a container are always searched one by one.
	nearItems = 32
	// longSearches is how often a search may go further before a table is built,
	// which costs about as much as that many.
	longSearches = 8
	// noToken is the outcome of a search that finds nothing.
	noToken = 0
)

func (t *tree) node(at int) Node {
	first := &t.tokens[at]
	last := first
	if first.Opens() {
		last = &t.tokens[at+first.Span()-1]
	}
	return Node{t.text[first.Offset():last.End()], t, at}
}

// closer returns the last token of the value at a token.
func (t *tree) closer(at int) int { return at + t.tokens[at].Span() - 1 }

// after returns the token that follows the value at a token.
func (t *tree) after(at int) int { return at + t.tokens[at].Span() }

// key returns the key at a token, which is valid for as long as the text and
// *scratch are.
func (t *tree) key(at int, scratch *[]byte) string {
	token := &t.tokens[at]
	if token.Plain() {
		return t.text[token.Offset()+1 : token.End()-1]
	}
	return unquoted(alloc.AsBytes(t.text[token.Offset():token.End()]), scratch)
}

// child takes a step into the container at a token, which begins with opener.
func (t *tree) child(at int, opener byte, next step) int {
	if opener == '{' {
		return t.member(at, next.Key)
	}
	return t.element(at, next.Index)
}

// member returns the token of the first value for key in an object.
func (t *tree) member(object int, key string) int {
	ahead, found := t.tokens[object].NearMember(t.text, key, nearItems)
	at := object + ahead
	if found {
		return at + 1
	}
	for end, n := t.closer(object), 0; at < end; at, n = t.after(at+1), n+1 {
		token := &t.tokens[at]
		switch quoted := t.text[token.Offset():token.End()]; {
		case n == 0 && at-object > 2*nearItems && t.deservesTable(end), n == nearItems && t.deservesTable(end):
			return int(table(t, object, (*tree).memberTable)[key])
		case token.Plain() && quoted[1:len(quoted)-1] == key, !token.Plain() && spells(alloc.AsBytes(quoted), key):
			return at + 1
		}
	}
	return noToken
}

// element returns the token of an array's element.
func (t *tree) element(array, index int) int {
	at, end := array+1, t.closer(array)
	if index > nearItems && t.deservesTable(end) {
		if elements := table(t, array, (*tree).elementTable); index < len(elements) {
			return int(elements[index])
		}
		return noToken
	}
	for ; at < end; at, index = t.after(at), index-1 {
		if index == 0 {
			return at
		}
	}
	return noToken
}

// values counts the keys and values directly within a container.
func (t *tree) values(container int) int {
	count := func(limit int) (n int) {
		for at, end := container+1, t.closer(container); at < end && n < limit; at = t.after(at) {
			n++
		}
		return n
	}
	if n := count(2 * nearItems); n < 2*nearItems {
		return n
	}
	return table(t, t.closer(container), func(*tree, int) int { return count(len(t.tokens)) })
}

// deservesTable counts a long search of the container that ends at closer.
func (t *tree) deservesTable(closer int) bool {
	searches := &t.tokens[closer].Start
	return atomic.LoadUint32(searches) >= longSearches || atomic.AddUint32(searches, 1) >= longSearches
}

// table returns what build makes of a token, and keeps it. Readers that race may
// each build one.
func table[T any](t *tree, at int, build func(*tree, int) T) T {
	if t.tables.Load() == nil {
		t.tables.CompareAndSwap(nil, new(sync.Map))
	}
	tables, key := t.tables.Load(), &t.tokens[at]
	found, ok := tables.Load(key)
	if !ok {
		found, _ = tables.LoadOrStore(key, build(t, at))
	}
	return found.(T)
}

func (t *tree) memberTable(object int) map[string]int32 {
	members := map[string]int32{}
	var scratch []byte
	for at, end := object+1, t.closer(object); at < end; at = t.after(at + 1) {
		key := t.key(at, &scratch)
		if !t.tokens[at].Plain() {
			key = cloned(key)
		}
		if members[key] == noToken {
			members[key] = int32(at + 1)
		}
	}
	return members
}

func (t *tree) elementTable(array int) (elements []int32) {
	for at, end := array+1, t.closer(array); at < end; at = t.after(at) {
		elements = append(alloc.Grow(elements, 1), int32(at))
	}
	return elements
}
