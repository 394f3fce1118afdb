package ast_test

import (
	"fmt"

	"github.com/mach/mach/json/ast"
)

var order = []byte(`{"id": 7, "user": {"name": "Ada", "token": "x1"}, "items": ["tea"]}`)

func ExampleGet() {
	name, err := ast.Get(order, "user", "name")
	fmt.Println(name.StringOr("nobody"), err)
	_, err = ast.Get(order, "items", 3)
	fmt.Println(err)
	// Output:
	// Ada <nil>
	// ast: path element 1 (3): no such value
}

func ExampleGetMany() {
	nodes, err := ast.GetMany(order, ast.Path{"id"}, ast.Path{"items", 0}, ast.Path{"coupon"})
	fmt.Println(nodes[0].IntOr(0), nodes[1].StringOr(""), nodes[2].Exists(), err)
	// Output: 7 tea false <nil>
}

func ExampleSet() {
	changed, err := ast.Set(order, "milk", "items", ast.End)
	fmt.Println(string(changed), err)
	// Output: {"id": 7, "user": {"name": "Ada", "token": "x1"}, "items": ["tea","milk"]} <nil>
}

func ExampleEdits() {
	var edits ast.Edits
	edits.Delete("user", "token")
	edits.Set(true, "audit", "seen")
	changed, err := edits.Apply(order)
	fmt.Println(string(changed), err)
	// Output: {"id": 7, "user": {"name": "Ada"}, "items": ["tea"],"audit":{"seen":true}} <nil>
}

func ExampleParse() {
	root, err := ast.Parse(order)
	if err != nil {
		fmt.Println(err)
		return
	}
	for key, value := range root.Members() {
		fmt.Println(key, value.Kind(), value.Len())
	}
	var items []string
	err = root.Get("items").Decode(&items)
	fmt.Println(items, err)
	// Output:
	// id number 0
	// user object 2
	// items array 1
	// [tea] <nil>
}

func ExampleNode_Set() {
	var n ast.Node
	fmt.Println(n.Set("b", "tags", ast.End), n.Insert("a", "tags", 0))
	fmt.Println(string(n.Raw()))
	// Output:
	// <nil> <nil>
	// {"tags":["a","b"]}
}

func ExampleFrom() {
	n, err := ast.From(map[string]int{"port": 80})
	fmt.Println(n.Get("port").IntOr(0), err)
	// Output: 80 <nil>
}

func ExampleParsePointer() {
	path, _ := ast.ParsePointer("/items/0")
	item, err := ast.Get(order, path...)
	fmt.Println(string(item.Raw()), err)
	// Output: "tea" <nil>
}
