package ast_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
	"github.com/mach/mach/json/ast"
)

func TestEditsBelowTheRootCountItsDepth(t *testing.T) {
	const depth = 9998
	root := must(ast.ParseString(strings.Repeat("[", depth) + strings.Repeat("]", depth)))
	n := root.Get(slices.Repeat(ast.Path{0}, depth-1)...)
	for range 2 {
		if err := n.Set([]int{}, 0); err != nil {
			t.Fatal(err)
		}
		n = n.Get(0)
	}
	for i, err := range []error{n.Set([]int{}, 0), n.Set(1, 0, 0), n.SetRaw([]byte("[[]]")), n.Insert([]int{}, 0)} {
		if !errors.Is(err, json.ErrTooDeep) {
			t.Errorf("edit %d: error %v", i, err)
		}
	}
	if err := errors.Join(n.Set(1, 0), root.Clone().Err()); err != nil {
		t.Error(err)
	}
	if scalar := n.Get(0); !errors.Is(scalar.Set([]int{}), json.ErrTooDeep) {
		t.Error("a scalar that was set has lost its depth")
	}
}

func TestSetThroughMalformedTextIsASyntaxError(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for _, text := range []string{`{"a":x}`, `{"a":}`, `{"a":"`, `{"a":tru}`, `{"a":{"b":1`, `{"a":{"b":1 2}}`} {
			if _, err := ast.Set([]byte(text), 1, "a", "b"); !errors.As(err, new(*json.SyntaxError)) {
				t.Errorf("%s: error %v", text, err)
			}
		}
	})
}

func TestRepeatsAreFoundAtAnyDistance(t *testing.T) {
	fence := testkit.NewFence(t, 4096)
	long := strings.Repeat("k", 64)
	testkit.Engines(t, func(t *testing.T) {
		for _, c := range [][3]string{
			{"k", "k", "k"}, {"key", "key", `k\u0065y`}, {"key", `\u006bey`, "key"}, {"a/b", "a/b", `a\/b`},
			{"\t", `\t`, `\t`}, {"\ufffd", "\ufffd", "\xff"}, {long, long, long}, {long + "k", long + "k", long + "k"},
		} {
			for gap := range 260 {
				document := func(value int) []byte {
					return fmt.Appendf(nil, `{"%s":%d,%s"%s":%[2]d}`, c[1], value, strings.Repeat(" ", gap), c[2])
				}
				for _, text := range [][]byte{document(1), fence.AtEnd(document(1))} {
					if got, err := ast.Set(text, 2, c[0]); !bytes.Equal(got, document(2)) {
						t.Fatalf("%q: got %q, %v", text, got, err)
					}
				}
			}
		}
	})
}

func TestIndexOutgrowsItsBuffer(t *testing.T) {
	const size = 200_000
	testkit.Engines(t, func(t *testing.T) {
		root := must(ast.ParseString("[" + strings.Repeat(`1,"",`, size/2) + `"end"]`))
		if root.Len() != size+1 || root.Get(size).StringOr("") != "end" {
			t.Errorf("length %d, last element %s", root.Len(), root.Get(size).Raw())
		}
	})
}

// Generated code parses a number of a tree only if enough text follows it.
func TestFloatsWithinALongText(t *testing.T) {
	numbers := []string{"0.1", "-2.5e-7", "1.7976931348623157e308", "5e-324", "1e999", "2.2250738585072011e-308", "0." + strings.Repeat("3", 80)}
	root := must(ast.ParseString("[" + strings.Join(numbers, ",") + strings.Repeat(" ", 300) + "]"))
	testkit.Engines(t, func(t *testing.T) {
		for i, text := range numbers {
			got, err := root.Get(i).Float()
			if want, wantErr := strconv.ParseFloat(text, 64); (err == nil) != (wantErr == nil) || err == nil && got != want {
				t.Errorf("%s: got %v, %v; want %v, %v", text, got, err, want, wantErr)
			}
		}
	})
}

func TestShortTextsWithManyPlaces(t *testing.T) {
	var twice ast.Edits
	twice.Delete("a")
	twice.Delete("a")
	repeats := func(value string) string { return "{" + strings.Repeat(`"a":`+value+",", 12) + `"b":0}` }
	fence := testkit.NewFence(t, 4096) // at the start of a page, generated code can take the whole text
	testkit.Engines(t, func(t *testing.T) {
		if got := string(must(twice.Apply(fence.AtStart([]byte(`{"a":1,"b":2}`))))); got != `{"b":2}` {
			t.Errorf("deleting twice gave %s", got)
		}
		if got := string(must(ast.Set(fence.AtStart([]byte(repeats("1"))), 2, "a"))); got != repeats("2") {
			t.Errorf("setting every repeat gave %s", got)
		}
	})
}

func TestGetManyAgreesWithGetInShortTexts(t *testing.T) {
	fence := testkit.NewFence(t, 4096)
	paths := []ast.Path{{"a", "x"}, {"a", "y"}, {"a", 0}, {"b", 1}, {"b", ast.End}, {"b", "x"}, {"c"}}
	testkit.Engines(t, func(t *testing.T) {
		for _, text := range []string{
			`{"a":{"x":1,"x":2},"a":{"y":3},"b":[4,[5]],"c":6,"c":7}`, `{"a":[1],"a":{"x":2},"b":{"x":3}}`,
			`{"a":1,"c":2}`, `[]`, `{"c":1,"c":tru}`, `{"c":tru}`, `{"c":[1,],"a":{}}`,
		} {
			data := fence.AtStart([]byte(text))
			nodes, err := ast.GetMany(data, paths...)
			if _, getErr := ast.Get(data, "c"); (err != nil) != errors.As(getErr, new(*json.SyntaxError)) {
				t.Errorf("%s: error %v, but Get gave %v", text, err, getErr)
			}
			for i, n := range nodes {
				if want, err := ast.Get(data, paths[i]...); !bytes.Equal(n.Raw(), want.Raw()) || !reflect.DeepEqual(n.Err(), err) {
					t.Errorf("%v in %s: got %s, %v; want %s, %v", paths[i], text, n.Raw(), n.Err(), want.Raw(), err)
				}
			}
		}
	})
}

// Generated code leaves the last block's worth of levels to Go, wherever the block starts.
func TestSkippingCountsDepthExactly(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for _, outer := range []int{1, 9_870, 9_935, 9_936, 9_937, 9_999} {
			path := append(slices.Repeat([]any{0}, outer-1), 1)
			for shift := range 66 {
				for total, ok := range map[int]bool{10_000: true, 10_001: false} {
					inner := "[" + strings.Repeat(" ", shift) + strings.Repeat("[", total-outer-1) + strings.Repeat("]", total-outer)
					text := strings.Repeat("[", outer) + inner + ",1" + strings.Repeat("]", outer)
					if _, err := ast.GetString(text, path...); ok != (err == nil) {
						t.Fatalf("%d levels, %d of them entered, after %d spaces: error %v", total, outer, shift, err)
					}
				}
			}
		}
	})
}

func TestKeysThatDifferInOneByte(t *testing.T) {
	for length := 1; length < 20; length++ {
		key := func(at int) string { return (strings.Repeat("k", at) + "x" + strings.Repeat("k", length))[:length] }
		members := map[string]int{}
		for at := range length {
			members[key(at)] = at
		}
		object, _ := ast.From(members)
		for at := range length + 1 {
			if got := object.Get(key(at)).IntOr(int64(length)); got != int64(at) {
				t.Errorf("%q has %d, want %d", key(at), got, at)
			}
		}
	}
}
