package ast_test

import (
	"bytes"
	std "encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mach/mach/json/ast"
)

// The oracle is encoding/json's tree of maps and slices, with plain edits on it.

func decoded(t testing.TB, text []byte) (value any) {
	t.Helper()
	d := std.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	if err := d.Decode(&value); err != nil || !std.Valid(text) {
		t.Fatalf("not JSON (%v): %.300q", err, text)
	}
	return value
}

func expectValue(t testing.TB, what string, text []byte, want any) {
	t.Helper()
	if got := decoded(t, text); !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %.600v\nwant %.600v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func modelGet(value any, path ast.Path) (any, bool) {
	for _, element := range path {
		object, _ := value.(map[string]any)
		array, _ := value.([]any)
		found := false
		switch e := element.(type) {
		case string:
			value, found = object[e]
		case int:
			if found = e < len(array); found {
				value = array[e]
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

// modelSet leaves root as it is.
func modelSet(root, value any, path ast.Path, insert bool) (result any, ok bool) {
	if len(path) == 0 {
		return value, true
	}
	if key, isKey := path[0].(string); isKey {
		object, isObject := root.(map[string]any)
		changed := map[string]any{}
		maps.Copy(changed, object)
		changed[key], ok = modelSet(object[key], value, path[1:], insert)
		return changed, ok && (isObject || root == nil)
	}
	array, isArray := root.([]any)
	index, isIndex := path[0].(int)
	if !isIndex {
		index = len(array)
	}
	if !isArray && root != nil || index > len(array) {
		return nil, false
	}
	if array = slices.Clone(array); index == len(array) || insert && len(path) == 1 {
		array = slices.Insert(array, index, nil)
	}
	array[index], ok = modelSet(array[index], value, path[1:], insert)
	return array, ok
}

func modelDelete(root any, path ast.Path) any {
	if _, found := modelGet(root, path); !found {
		return root
	}
	above, last := path[:len(path)-1], path[len(path)-1]
	parent, _ := modelGet(root, above)
	switch p := parent.(type) {
	case map[string]any:
		p = maps.Clone(p)
		delete(p, last.(string))
		parent = p
	case []any:
		parent = slices.Delete(slices.Clone(p), last.(int), last.(int)+1)
	}
	root, _ = modelSet(root, parent, above, false)
	return root
}

// rebuilt reads a node through its own methods.
func rebuilt(t testing.TB, n ast.Node) any {
	object, array, count := map[string]any{}, []any{}, 0
	for key, value := range n.Members() {
		object[key] = rebuilt(t, value)
		count++
	}
	for i, value := range n.Elements() {
		if array = append(array, rebuilt(t, value)); i != count {
			t.Fatalf("element %d has the index %d", count, i)
		}
		count++
	}
	if n.Len() != count {
		t.Fatalf("Len = %d, but there are %d items", n.Len(), count)
	}
	return map[ast.Kind]any{
		ast.Missing: n.Err(), ast.Object: object, ast.Array: array, ast.String: n.StringOr("?"),
		ast.Bool: n.BoolOr(false), ast.Number: std.Number(n.Raw()),
	}[n.Kind()]
}

// writer makes documents with every spelling that a skipper could trip over.
type writer struct{ *rand.Rand }

func newWriter(seed uint64) writer { return writer{rand.New(rand.NewPCG(seed, 4))} }

func (w writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w writer) space() string {
	return w.pick("", "", "", "", "", " ", "\n\t", strings.Repeat(" ", w.IntN(70)))
}

func (w writer) key() string {
	return w.pick("a", "b", "c", "", "a.b", "0", "é", `q"`, `\`, "}", strings.Repeat("long", 11), fmt.Sprint("k", w.IntN(90)))
}

func (w writer) quoted(key string) string {
	text, _ := std.Marshal(key)
	if w.IntN(5) == 0 {
		return strings.Replace(string(text), "a", `\u0061`, 1)
	}
	return string(text)
}

func (w writer) value(depth int) string {
	switch kind := w.IntN(4 + 2*depth); {
	case kind < 2:
		return w.pick("null", "true", "false", "0", "-12.5e3", "12345678901234567890", strings.Repeat("7", 40))
	case kind < 4:
		var text strings.Builder
		for range w.IntN(12) {
			text.WriteString(w.pick(`\\`, `\"`, `\n`, "[", "]", "{", "}", ",", "é", `\u00e9`, strings.Repeat("x", w.IntN(40))))
		}
		return `"` + text.String() + `"`
	}
	count, isObject := w.IntN(5), w.IntN(2) == 0
	if w.IntN(12) == 0 {
		count, depth = 90, 1
	}
	var items []string
	seen := map[string]bool{}
	for i := range count {
		key := w.key()
		if seen[key] {
			key = fmt.Sprint("extra", i)
		}
		item := w.space() + w.value(depth-1) + w.space()
		if seen[key] = true; isObject {
			item = w.space() + w.quoted(key) + w.space() + ":" + item
		}
		items = append(items, item)
	}
	if isObject {
		return "{" + strings.Join(items, ",") + w.space() + "}"
	}
	return "[" + strings.Join(items, ",") + w.space() + "]"
}

// path mostly follows value, and sometimes leaves it.
func (w writer) path(value any) (path ast.Path) {
	for w.IntN(6) > 0 {
		object, _ := value.(map[string]any)
		array, _ := value.([]any)
		var element any
		switch stray := w.IntN(8) == 0; {
		case len(object) > 0 && !stray:
			element = slices.Sorted(maps.Keys(object))[w.IntN(len(object))]
		case len(array) > 0 && !stray:
			element = w.IntN(len(array))
		case w.IntN(2) == 0:
			return path
		default:
			element = []any{w.key(), w.key(), len(array), len(array) + 1, ast.End}[w.IntN(5)]
		}
		path = append(path, element)
		value, _ = modelGet(value, ast.Path{element})
	}
	return path
}
