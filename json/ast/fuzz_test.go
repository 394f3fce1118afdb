package ast_test

import (
	"bytes"
	std "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json/ast"
)

// checkAnyText gives text, which need not be JSON, to everything that reads one, and
// returns a record of the outcomes.
func checkAnyText(t *testing.T, text []byte, path ast.Path) string {
	t.Helper()
	valid := std.Valid(text)
	root, err := ast.Parse(text)
	if _, isSyntax := errors.AsType[*std.SyntaxError](err); valid != (err == nil) || !valid && !isSyntax {
		t.Fatalf("Parse(%.200q): error %v, but valid = %v", text, err, valid)
	}
	got, getErr := ast.Get(text, path...)
	if getErr == nil && !std.Valid(got.Raw()) || valid && !bytes.Equal(got.Raw(), root.Get(path...).Raw()) {
		t.Fatalf("Get(%.200q, %v) = %.200q, %v", text, path, got.Raw(), getErr)
	}
	many, manyErr := ast.GetMany(text, path, ast.Path{"a"}, ast.Path{1})
	if manyErr == nil && !bytes.Equal(many[0].Raw(), got.Raw()) || valid && manyErr != nil {
		t.Fatalf("GetMany(%.200q, %v): error %v, or not what Get gave", text, path, manyErr)
	}
	set, setErr := ast.Set(text, "new", path...)
	deleted, deleteErr := ast.Delete(text, path...)
	if valid {
		if want := decoded(t, text); !reflect.DeepEqual(rebuilt(t, root), want) {
			t.Fatalf("the tree of %.200q differs from encoding/json's", text)
		}
		if other := root.Clone(); (other.Delete(path...) == nil) != (deleteErr == nil) {
			t.Fatalf("deleting %v from %.200q: the tree disagrees with the error %v", path, text, deleteErr)
		} else if deleteErr == nil {
			expectValue(t, "Delete", deleted, decoded(t, other.Raw()))
		}
		if (root.Set("new", path...) == nil) != (setErr == nil) {
			t.Fatalf("setting %v in %.200q: the tree disagrees with the error %v", path, text, setErr)
		} else if setErr == nil {
			expectValue(t, "Set", set, decoded(t, root.Raw()))
		}
	}
	return fmt.Sprintf("%q %q %q %v %v %v %v", got.Raw(), set, deleted, getErr, manyErr, setErr, deleteErr)
}

func checkBothEngines(t *testing.T, text []byte, path ast.Path) {
	t.Helper()
	got := checkAnyText(t, text, path)
	testkit.Portably(func() {
		if want := checkAnyText(t, text, path); got != want {
			t.Fatalf("the engines differ on %q at %v:\n%s\n%s", text, path, got, want)
		}
	})
}

func TestJSONTestSuite(t *testing.T) {
	for _, file := range testkit.Files(t, "jsontestsuite/test_parsing/*.json") {
		t.Run(file.Name, func(t *testing.T) {
			if _, err := ast.Parse(file.Data); file.Name[0] != 'i' && (err == nil) != (file.Name[0] == 'y') {
				t.Fatalf("Parse: error %v", err)
			}
			checkBothEngines(t, file.Data, nil)
			checkBothEngines(t, file.Data, ast.Path{0})
			checkBothEngines(t, fmt.Appendf(nil, `{"x":%s,"a":1}`, file.Data), ast.Path{"a"})
		})
	}
}

func TestDamagedDocuments(t *testing.T) {
	fence := testkit.NewFence(t, 1<<20)
	testkit.Seeds(t, 300, func(t *testing.T, seed uint64) {
		w := newWriter(seed)
		whole := []byte(w.value(3))
		for _, path := range w.paths(decoded(t, whole), 6) {
			text := bytes.Clone(whole)
			if at := w.IntN(len(text)); w.IntN(3) == 0 {
				text = text[:at] // the rest still follows it in memory
			} else {
				text[at] = w.pick(`"`, `\`, "[", "]", "{", "}", ",", ":", " ", "\x00", "\xff", "1")[0]
			}
			checkBothEngines(t, text, path)
			checkBothEngines(t, fence.AtEnd(text), path)
		}
	})
}

func FuzzDocument(f *testing.F) {
	f.Add([]byte(`{"a":[1,{"b":"\"]"}],"a":null}`), "/a/1/b")
	f.Add([]byte(`[[], {"\u0061" : 1e5}, "é"]`), "/-")
	f.Add([]byte(newWriter(3).value(3)), "/0")
	f.Fuzz(func(t *testing.T, text []byte, pointer string) {
		if path, err := ast.ParsePointer(pointer); err == nil && len(text) < 5000 {
			checkBothEngines(t, text, path)
		}
	})
}

// FuzzPaths checks that any key can be spelt in both forms, and that a text is either
// a path or a clear error.
func FuzzPaths(f *testing.F) {
	for _, seed := range []string{"", "a.b", "/~01/-", `\`, "0", "#(x)", "-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		document, setErr := ast.Set([]byte("{}"), 7, text)
		var dotted []byte
		for _, c := range []byte(text) {
			dotted = append(dotted, '\\', c)
		}
		for spelling, parse := range map[string]func(string) (ast.Path, error){
			"/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(text): ast.ParsePointer,
			string(dotted): ast.ParseDotted,
		} {
			if _, err := parse(text); err != nil && !errors.Is(err, ast.ErrPath) {
				t.Fatalf("%q: error %v", text, err)
			}
			path, err := parse(spelling)
			if n, _ := ast.Get(document, path...); err != nil || setErr == nil && n.IntOr(0) != 7 {
				t.Fatalf("%q does not lead to the key %q: %v, %v", spelling, text, err, n.Err())
			}
		}
	})
}
