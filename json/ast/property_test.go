package ast_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json/ast"
)

func eachSeed(t *testing.T, n int, test func(*testing.T, writer)) {
	testkit.Engines(t, func(t *testing.T) {
		testkit.Seeds(t, n, func(t *testing.T, seed uint64) { test(t, newWriter(seed)) })
	})
}

// checkReads compares every way to read the paths with the model.
func checkReads(t *testing.T, text []byte, model any, paths []ast.Path) {
	t.Helper()
	root, err := ast.Parse(text)
	many, manyErr := ast.GetMany(text, paths...)
	if err != nil || manyErr != nil {
		t.Fatalf("Parse: %v; GetMany: %v", err, manyErr)
	}
	for i, path := range paths {
		direct, err := ast.Get(text, path...)
		want, found := modelGet(model, path)
		if found != (err == nil) {
			t.Fatalf("Get %v: error %v, but found = %v", path, err, found)
		} else if found {
			expectValue(t, fmt.Sprint("Get ", path), direct.Raw(), want)
		}
		for name, n := range map[string]ast.Node{"GetMany": many[i], "Node.Get": root.Get(path...)} {
			if !bytes.Equal(n.Raw(), direct.Raw()) || !reflect.DeepEqual(n.Err(), err) {
				t.Fatalf("%s %v = %.80q, %v; Get gave %.80q, %v", name, path, n.Raw(), n.Err(), direct.Raw(), err)
			}
		}
	}
	if got := rebuilt(t, root); !reflect.DeepEqual(got, model) {
		t.Fatalf("the tree differs from encoding/json's: %.300s", text)
	}
}

func (w writer) paths(model any, n int) []ast.Path {
	paths := make([]ast.Path, n)
	for i := range paths {
		paths[i] = w.path(model)
	}
	return paths
}

func TestReadsAgreeWithMaps(t *testing.T) {
	fence := testkit.NewFence(t, 1<<20)
	eachSeed(t, 150, func(t *testing.T, w writer) {
		text := []byte(w.space() + w.value(4) + w.space())
		model := decoded(t, text)
		checkReads(t, fence.AtEnd(text), model, w.paths(model, 5))
		checkReads(t, fence.AtStart(text), model, w.paths(model, 2))
		checkReads(t, fence.AtStart(text), model, w.paths(model, 30))
	})
}

func TestSharedDocuments(t *testing.T) {
	for _, file := range testkit.Corpus(t) {
		model, w := decoded(t, file.Data), newWriter(1)
		paths := slices.DeleteFunc(w.paths(model, 30), func(p ast.Path) bool { return len(p) < 2 })[:6]
		t.Run(file.Name, func(t *testing.T) {
			testkit.Engines(t, func(t *testing.T) {
				checkReads(t, file.Data, model, paths)
				text, err := ast.Delete(file.Data, paths[0]...)
				if err != nil {
					t.Fatal(err)
				}
				expectValue(t, "Delete", text, modelDelete(model, paths[0]))
			})
		})
	}
}

func TestValuesLongerThanOneStepOfGeneratedCode(t *testing.T) {
	const size = 300_000
	testkit.Engines(t, func(t *testing.T) {
		for _, long := range []string{
			`"` + strings.Repeat("x", size) + `"`, `"` + strings.Repeat(`\\\"]`, size/5) + `"`,
			"[" + strings.Repeat("0,", size/2) + "0]", "1" + strings.Repeat(" ", size),
		} {
			text := []byte(`{"a":` + long + `,"b":[` + long + `,[` + long + `],2],"c":3}`)
			checkReads(t, text, decoded(t, text), []ast.Path{{"a"}, {"b", 2}, {"c"}, {"d"}})
		}
	})
}

func TestLongDocumentsKeepOtherBytes(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, w writer) {
		var before, after []string
		var edits ast.Edits
		for i := range 60 {
			item := w.value(2)
			if before = append(before, item); w.IntN(15) == 0 {
				item = w.value(1)
				edits.SetRaw([]byte(item), "list", i)
			}
			after = append(after, item)
		}
		document := func(items []string) []byte { return []byte(`{"list":[` + strings.Join(items, ",") + `],"end":0}`) }
		if got, err := edits.Apply(document(before)); !bytes.Equal(got, document(after)) || cap(got) != len(got) {
			t.Fatalf("Apply: other bytes than expected, or spare ones; error %v", err)
		}
	})
}

// The machine of a lookup lives on the stack, which may grow at the very entry to
// generated code.
func TestLookupsWhileTheStackGrows(t *testing.T) {
	text := []byte(`{"a":[1,2],"b":{"c":3}}`)
	var descend func(levels int)
	descend = func(levels int) {
		if levels > 0 {
			descend(levels - 1)
			return
		}
		n, _ := ast.Get(text, "b", "c")
		if changed, _ := ast.Delete(text, "a"); n.IntOr(0) != 3 || string(changed) != `{"b":{"c":3}}` {
			t.Errorf("got %s and %s", n.Raw(), changed)
		}
	}
	for levels := range 400 {
		var fresh sync.WaitGroup
		fresh.Go(func() { descend(levels) })
		fresh.Wait()
	}
}

func TestRandomEditsAgreeWithMaps(t *testing.T) {
	eachSeed(t, 100, func(t *testing.T, w writer) {
		text := []byte(w.value(3))
		model := decoded(t, text)
		root, _ := ast.Parse(text)
		for range 25 {
			path, raw := w.path(model), []byte(w.value(1))
			// The tree is edited through a node part of the way down.
			split := w.IntN(len(path) + 1)
			if !root.Get(path[:split]...).Exists() || split == len(path) && w.IntN(2) == 0 {
				split = 0
			}
			handle, before := root.Get(path[:split]...), bytes.Clone(text)
			want, ok := modelSet(model, decoded(t, raw), path, false)
			edited, err := ast.SetRaw(text, raw, path...)
			var treeErr error
			switch op := w.IntN(4); {
			case op == 0 && split < len(path):
				want, ok = modelDelete(model, path), true
				edited, err = ast.Delete(text, path...)
				treeErr = handle.Delete(path[split:]...)
			case op == 1 && split < len(path) && reflect.TypeOf(path[len(path)-1]).Kind() != reflect.String:
				want, ok = modelSet(model, decoded(t, raw), path, true)
				treeErr = handle.Insert(decoded(t, raw), path[split:]...)
				edited, err = root.Clone().Raw(), treeErr
			case op == 2 && split < len(path):
				scalar := []any{nil, true, "<", strings.Repeat("long", 9)}[w.IntN(4)]
				want, ok = modelSet(model, scalar, path, false)
				edited, err = ast.Set(text, scalar, path...)
				treeErr = handle.Set(scalar, path[split:]...)
			default:
				treeErr = handle.SetRaw(raw, path[split:]...)
			}
			if ok != (err == nil) || ok != (treeErr == nil) || !bytes.Equal(text, before) {
				t.Fatalf("%v in %s: errors %v and %v, want success = %v and the input intact", path, before, err, treeErr, ok)
			}
			if ok {
				text, model = edited, want
			}
			expectValue(t, fmt.Sprint("text after ", path), text, model)
			expectValue(t, fmt.Sprint("tree after ", path), root.Raw(), model)
			if got := rebuilt(t, root); !reflect.DeepEqual(got, model) {
				t.Fatalf("after %v the tree reads as %v, want %v", path, got, model)
			}
		}
	})
}

func TestEditsInOnePassAgreeWithMaps(t *testing.T) {
	eachSeed(t, 300, func(t *testing.T, w writer) {
		text := []byte(w.value(4))
		original := decoded(t, text)
		model := original
		var edits ast.Edits
		var taken, deleted []ast.Path
		for _, path := range w.paths(original, 1+w.IntN(40)) {
			overlaps := func(p ast.Path) bool { n := min(len(p), len(path)); return slices.Equal(p[:n], path[:n]) }
			_, exists := modelGet(original, path)
			raw := []byte(w.value(1))
			next, ok := modelSet(model, decoded(t, raw), path, false)
			_, okAlone := modelSet(original, nil, path, false)
			switch {
			case len(path) == 0 || slices.ContainsFunc(taken, overlaps) || slices.Contains(path, any(ast.End)):
				continue
			case exists && w.IntN(2) == 0:
				edits.Delete(path...)
				deleted = append(deleted, path)
			case ok && okAlone:
				edits.SetRaw(raw, path...)
				model = next
			}
			taken = append(taken, path)
		}
		// Deleting from the back moves no index that is still to be used.
		slices.SortFunc(deleted, func(a, b ast.Path) int { return strings.Compare(fmt.Sprintf("%4v", b), fmt.Sprintf("%4v", a)) })
		for _, path := range deleted {
			model = modelDelete(model, path)
		}
		got, err := edits.Apply(text)
		if err != nil {
			t.Fatal(err)
		}
		expectValue(t, "Apply", got, model)
	})
}
