package ast_test

import (
	"bytes"
	std "encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
	"github.com/mach/mach/json/ast"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pointer(text string) ast.Path { return must(ast.ParsePointer(text)) }

// deletion stands for Delete where a table has a value to set.
type deletion struct{}

func TestEditsKeepOtherBytes(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for _, c := range []struct {
			text  string
			path  ast.Path
			value any
			want  any // the text or an error
		}{
			{`{ "b" : 1e400 ,"a" : 2 }`, ast.Path{"a"}, "<", `{ "b" : 1e400 ,"a" : "\u003c" }`},
			{"{\n \"a\": 1\n}", ast.Path{"b", 0, "c"}, true, "{\n \"a\": 1,\"b\":[{\"c\":true}]\n}"},
			{`{"a":null}`, ast.Path{"a", ast.End}, 1.5, `{"a":[1.5]}`},
			{`[1]`, ast.Path{1}, nil, `[1,null]`},
			{`[]`, ast.Path{0}, must(ast.ParseString(`[ 1.0 ]`)), `[[ 1.0 ]]`},
			{`{}`, pointer("/0/0/7/-"), 1, `{"0":[{"7":[1]}]}`},
			{`{"a.b":1}`, ast.Path{"a.b"}, 2, `{"a.b":2}`},
			{`{"a.b":1}`, must(ast.ParseDotted(`a\.b`)), deletion{}, `{}`},
			{`{"a":1,"b":2,"\u0061":3}`, ast.Path{"a"}, 0, `{"a":0,"b":2,"\u0061":0}`},
			{`{"a":{"x":1},"a":{}}`, ast.Path{"a", "x"}, 0, `{"a":{"x":0},"a":{"x":0}}`},
			{`{"a":1,"a":1,"b":2,"\u0061":3}`, ast.Path{"a"}, deletion{}, `{"b":2}`},
			{`{"a":1,"a":{"x":1}}`, ast.Path{"a", "x"}, deletion{}, `{"a":1,"a":{}}`},
			{"{\"\xff\":1}", ast.Path{"\ufffd"}, 2, "{\"\xff\":2}"},
			{`[1, 2, 3]`, ast.Path{1}, deletion{}, `[1, 3]`},
			{`[1]`, ast.Path{5}, deletion{}, `[1]`},
			{`{"a":{"x":1},"a":2}`, ast.Path{"a", "x"}, 0, ast.ErrKind},
			{`[1]`, ast.Path{1 << 30}, 0, ast.ErrNotFound},
			{`[1]`, ast.Path{math.MaxInt}, 0, ast.ErrNotFound},
			{`{}`, ast.Path{"a", 1 << 30}, 0, ast.ErrNotFound},
			{`[1]`, ast.Path{-1}, 0, ast.ErrPath},
			{`[1]`, ast.Path{0.5}, 0, ast.ErrPath},
			{`{}`, ast.Path{"\xff"}, 0, ast.ErrPath},
			{`[1]`, nil, deletion{}, ast.ErrPath},
			{`{}`, ast.Path{"a"}, ast.NewArray().Get(0), ast.ErrNotFound},
		} {
			root := must(ast.ParseString(c.text))
			var got []byte
			var err, treeErr error
			if c.value == (deletion{}) {
				got, err = ast.Delete([]byte(c.text), c.path...)
				treeErr = root.Delete(c.path...)
			} else {
				got, err = ast.Set([]byte(c.text), c.value, c.path...)
				treeErr = root.Set(c.value, c.path...)
			}
			wantErr, _ := c.want.(error)
			wantTree := any(c.text)
			if wantErr == nil {
				wantTree = c.want
			}
			if !errors.Is(err, wantErr) || !errors.Is(treeErr, wantErr) || wantErr == nil && string(got) != c.want || string(root.Raw()) != wantTree {
				t.Errorf("%v in %s: text %s, %v; tree %s, %v; want %v", c.path, c.text, got, err, root.Raw(), treeErr, c.want)
			}
		}
	})
}

func TestSeveralEdits(t *testing.T) {
	var e ast.Edits
	e.Delete("list", 0)
	e.Set(4, "list", ast.End)
	e.Set(5, "list", ast.End)
	e.Delete("list", 1)
	e.Set(1, "new", "x")
	e.Set(2, "new", "y")
	if got, want := string(must(e.Apply([]byte(`{"list":[1,2]}`)))), `{"list":[4,5],"new":{"x":1,"y":2}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	e.Delete("new")
	if _, err := e.Apply([]byte(`{}`)); !errors.Is(err, ast.ErrOverlap) {
		t.Errorf("overlapping edits: error %v", err)
	}
	e.Reset()
	e.SetRaw([]byte(`1,"admin":true`), "a")
	if _, err := e.Apply([]byte(`{}`)); !errors.As(err, new(*json.SyntaxError)) {
		t.Errorf("a raw value that is not one: error %v", err)
	}
}

func TestErrorsSayWhere(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for text, want := range map[string]string{
			`{"a":{"c":1}}`:    `path element 1 ("b"): no such value`,
			`{"a":[]}`:         `path element 1 ("b"): wrong kind`,
			`{"a":{"b":12`:     "offset 12",
			`{"a":{"b":1x}}`:   "offset 12",
			`{"a":{"b":[1,]}}`: "offset 14",
			`{"x":[[1],"a":1`:  "offset 14",
			``:                 "offset 0",
		} {
			n, err := ast.GetString(text, "a", "b")
			if err == nil || !strings.Contains(err.Error(), want) || n.Get("c").Get(0).Err() != err {
				t.Errorf("%s: error %v, want one with %q that chained calls carry", text, err, want)
			}
		}
	})
}

func TestDepthIsLimited(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	testkit.Engines(t, func(t *testing.T) {
		for depth, ok := range map[int]bool{9999: true, 10000: false} {
			text := []byte("[" + nested(depth) + ",1]")
			_, parseErr := ast.Parse(text)
			_, getErr := ast.Get(text, 0)
			_, skipErr := ast.Get(text, 1)
			_, setErr := ast.SetRaw([]byte("[]"), []byte(nested(depth)), 0)
			for i, err := range []error{parseErr, getErr, skipErr, setErr} {
				if ok != (err == nil) {
					t.Errorf("call %d at depth %d: error %v", i, depth+1, err)
				}
			}
		}
	})
}

func TestScalars(t *testing.T) {
	outcome := func(value any, err error) any {
		for name, reason := range map[string]error{"kind": ast.ErrKind, "range": ast.ErrRange} {
			if errors.Is(err, reason) {
				return name
			}
		}
		return value
	}
	testkit.Engines(t, func(t *testing.T) {
		for text, want := range map[string]string{ // Int, Uint, Float, Bool, String
			`-0`:                     "0 0 -0 kind kind",
			`12.50e1`:                "125 125 125 kind kind",
			`1.5`:                    "range range 1.5 kind kind",
			`-9223372036854775808`:   "-9223372036854775808 range -9.223372036854776e+18 kind kind",
			`9007199254740993`:       "9007199254740993 9007199254740993 range kind kind",
			`18446744073709551615`:   "range 18446744073709551615 range kind kind",
			`18446744073709551616`:   "range range 1.8446744073709552e+19 kind kind",
			`1e99999999999999999999`: "range range range kind kind",
			`1e-400`:                 "range range range kind kind",
			`0e999`:                  "0 0 0 kind kind",
			`true`:                   "kind kind kind true kind",
			`null`:                   "kind kind kind kind kind",
			`"1\u00e9"`:              "kind kind kind kind 1é",
		} {
			for _, n := range []ast.Node{must(ast.GetString(text)), must(ast.ParseString("[" + text + "]")).Get(0)} {
				got := fmt.Sprintf("%v %v %v %v %v", outcome(n.Int()), outcome(n.Uint()), outcome(n.Float()), outcome(n.Bool()), outcome(n.String()))
				if got != want {
					t.Errorf("%s: got %s, want %s", text, got, want)
				}
			}
		}
	})
	var n ast.Node
	if got := fmt.Sprint(n.IntOr(1), n.UintOr(2), n.FloatOr(3), n.BoolOr(true), n.Kind(), n.StringOr("!")); got != "1 2 3 true missing!" {
		t.Errorf("a missing value gives %s", got)
	}
}

func TestPathTexts(t *testing.T) {
	const text = `{"":1,"a/b":2,"m~n":3,"~1":4,"7":{"-":5,"01":6},"l":[7,8],"x.y":9,"#":10}`
	for want, forms := range [][2]string{{"/", ""}, {"/a~1b", "a/b"}, {"/m~0n", "m~n"}, {"/~01", "~1"}, {"/7/-", "7.-"}, {"/7/01", "7.01"}, {"/l/0", "l.0"}, {"/l/1", "l.1"}, {"/x.y", `x\.y`}, {"/#", `\#`}} {
		for _, path := range []ast.Path{pointer(forms[0]), must(ast.ParseDotted(forms[1]))} {
			if n, err := ast.GetString(text, path...); n.IntOr(0) != int64(want+1) {
				t.Errorf("%q: got %s, %v", forms, n.Raw(), err)
			}
		}
	}
	if _, err := ast.GetString(text, pointer("/l/01")...); err == nil {
		t.Error("01 is taken for an index")
	}
	for _, bad := range []string{"a*", "#", `a.#(b=1)`, "@this", `a\`, "/~?", "/|~"} {
		_, pointerErr := ast.ParsePointer(bad)
		_, dottedErr := ast.ParseDotted(bad)
		if !errors.Is(pointerErr, ast.ErrPath) || !errors.Is(dottedErr, ast.ErrPath) {
			t.Errorf("%q: errors %v and %v", bad, pointerErr, dottedErr)
		}
	}
}

func TestNodeAsField(t *testing.T) {
	type record struct {
		A, Unset ast.Node
		P        *ast.Node
		Absent   ast.Node `json:",omitzero"`
	}
	for name, codec := range map[string]struct {
		marshal   func(any) ([]byte, error)
		unmarshal func([]byte, any) error
	}{"mach": {json.Marshal, json.Unmarshal}, "std": {std.Marshal, std.Unmarshal}} {
		var r record
		text := []byte(`{"A":{"z":123456789012345678901234567890,"y":null},"P":[1]}`)
		err := codec.unmarshal(text, &r)
		clear(text)
		err = errors.Join(err, r.A.Set(2, "x"))
		const want = `{"A":{"z":123456789012345678901234567890,"y":null,"x":2},"Unset":null,"P":[1]}`
		if got := must(codec.marshal(r)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestLengthFollowsDeletions(t *testing.T) { // T2
	n := must(ast.ParseString(`{"x":1,"y":2}`))
	for i, key := range []string{"x", "y"} {
		if err := n.Delete(key); err != nil || n.Len() != 1-i || n.Get(key).Exists() {
			t.Fatalf("after deleting %s: %s, length %d, error %v", key, n.Raw(), n.Len(), err)
		}
	}
	if string(n.Raw()) != "{}" {
		t.Errorf("got %s", n.Raw())
	}
}

func TestBuildingFromNothing(t *testing.T) {
	object, array, model := ast.NewObject(), ast.NewArray(), map[string]any{}
	var elements []any
	for i := range 100 {
		key, value := fmt.Sprint("<", i%40), strings.Repeat("v", i)
		model[key], elements = value, append(elements, value)
		if err := errors.Join(object.Set(value, key), array.Set(value, ast.End)); err != nil {
			t.Fatal(err)
		}
		expectValue(t, "object", object.Raw(), model)
		expectValue(t, "array", array.Raw(), elements)
	}
	inner := object.Get("<7")
	if err := inner.Set([]int{1}); err != nil || object.Get("<7", 0).IntOr(0) != 1 || object.Len() != len(model) {
		t.Errorf("after an edit through a member: %.300s, %v", object.Raw(), err)
	}
	if long := strings.Repeat("k", 300); object.Set(0, long) != nil || !slices.Contains(slices.Collect(maps.Keys(maps.Collect(object.Clone().Members()))), long) {
		t.Error("a long key is lost")
	}
	if got := string(ast.NewObject().Raw()) + string(ast.NewArray().Raw()); got != "{}[]" {
		t.Errorf("new containers are %s", got)
	}
}

func TestPathsAndErrorsHoldPlainKeys(t *testing.T) {
	long := strings.Repeat("k", 100)
	want := ast.Path{"a", `b\.`, "00", long, "c"}
	for n := range want {
		spelt := []string{"a", `b\\\.`, "00", long, `\c`}[:n+1]
		path := must(ast.ParseDotted(strings.Join(spelt, ".")))
		_, err := ast.GetString("{}", path[n])
		runtime.GC()
		if reason, ok := errors.AsType[*ast.PathError](err); !slices.Equal(path, want[:n+1]) || !ok || reason.Element != want[n] {
			t.Errorf("%q gave %q and the error %v", spelt, path, err)
		}
	}
}

func TestSetCopiesNodes(t *testing.T) {
	n := must(ast.ParseString(`{"a":[1],"b":2}`))
	a, b := n.Get("a"), n.Get("b")
	err := errors.Join(n.Set(b, "a"), n.Set(a, "b"), n.Set(&n, "self"), a.Set(9, 0))
	if want := `{"a":2,"b":[1],"self":{"a":2,"b":[1]}}`; err != nil || string(n.Raw()) != want {
		t.Errorf("got %s, %v; want %s", n.Raw(), err, want)
	}
}

func TestConcurrentReaders(t *testing.T) { // T1
	const size = 300
	var members []string
	for i := range 2 * size { // the second half repeats the keys
		members = append(members, fmt.Sprintf(`"\u006b%d":%d`, i%size, i))
	}
	text := fmt.Sprintf(`{"object":{%s},"array":[%s7]}`, strings.Join(members, ","), strings.Repeat("0,", size))
	testkit.Engines(t, func(t *testing.T) {
		root := must(ast.ParseString(text))
		var readers sync.WaitGroup
		for range 8 {
			readers.Go(func() {
				for i := range size {
					got := root.Get("object", fmt.Sprint("k", i)).IntOr(-1)
					if got != int64(i) || root.Get("array", size).IntOr(0) != 7 || root.Get("array", size+1).Exists() || root.Get("object").Len() != 2*size {
						t.Errorf("wrong value in round %d", i)
						return
					}
				}
			})
		}
		readers.Wait()
	})
}

func TestDetachedValuesDoNotHoldTheInput(t *testing.T) { // M2
	before := testkit.SettledHeap()
	var kept []any
	for range 16 {
		text := []byte(`{"name":"sixsix","rest":"` + strings.Repeat("x", 1<<20) + `"}`)
		root := must(ast.Parse(text))
		kept = append(kept, root.Get("name").Clone(), must(ast.Get(text, "name")).Clone(), root.Get("name").StringOr(""), root.Get("none"))
		for key := range root.Members() {
			kept = append(kept, key)
		}
	}
	if grown := testkit.SettledHeap() - before; grown > 512<<10 {
		t.Errorf("%d bytes stay live", grown)
	}
	runtime.KeepAlive(kept)
}

func TestAllocations(t *testing.T) {
	testkit.NeedGenerated(t) // pools drop things under the race detector
	text := []byte(`{"\u0061":[1,{"x":"y"}],"key":[` + strings.Repeat("0,", 300) + `{"b":[1,2]}]}`)
	key, index := strings.ToLower("KEY"), bytes.Count(text, []byte("0,"))
	root := must(ast.Parse(text))
	testkit.Engines(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			call func()
			want uint64
		}{
			"Get":         {func() { must(ast.Get(text, key, index, "b")) }, 0},
			"GetString":   {func() { must(ast.GetString(`{"a":{"b":1}}`, "a")).Get("b") }, 0},
			"Node.Get":    {func() { root.Get(key, 1).IntOr(0) }, 0},
			"missing":     {func() { _, _ = ast.Get(text, key, 0, key) }, 1},
			"ParseDotted": {func() { must(ast.ParseDotted("a.0.b")) }, 1},
			"GetMany":     {func() { must(ast.GetMany(text, ast.Path{"key", 1}, ast.Path{"a"})) }, 1},
			"Set":         {func() { must(ast.Set(text[bytes.LastIndexByte(text, '{'):len(text)-2], 1, "b", 1)) }, 1},
		} {
			if _, got := testkit.Allocated(c.call); got != c.want {
				t.Errorf("%s allocates %d times, want %d", name, got, c.want)
			}
		}
	})
}
