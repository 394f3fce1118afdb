package json_test

import (
	std "encoding/json"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/mach/mach/json"
)

// exportedNames lists a package's top-level names under this build's tags.
func exportedNames(t *testing.T, pkg *build.Package) map[string]bool {
	names := map[string]bool{}
	add := func(name *ast.Ident) {
		if name.IsExported() {
			names[name.Name] = true
		}
	}
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.File, *ast.GenDecl:
				return true
			case *ast.FuncDecl:
				if node.Recv == nil {
					add(node.Name)
				}
			case *ast.TypeSpec:
				add(node.Name)
			case *ast.ValueSpec:
				for _, name := range node.Names {
					add(name)
				}
			}
			return false
		})
	}
	return names
}

func TestExportedNames(t *testing.T) {
	standard, err := build.Import("encoding/json", "", 0)
	if err != nil {
		t.Skip("the source of encoding/json is not installed:", err)
	}
	ours, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	got, want := exportedNames(t, ours), exportedNames(t, standard)
	if !want["Marshal"] {
		t.Fatalf("found no Marshal in %s", standard.Dir)
	}
	for name := range want {
		if !got[name] {
			t.Errorf("%s is missing", name)
		}
	}
}

func TestCoderMethods(t *testing.T) {
	for ours, standard := range map[any]any{new(json.Decoder): new(std.Decoder), new(json.Encoder): new(std.Encoder)} {
		for method, want := range reflect.ValueOf(standard).Methods() {
			if got := reflect.ValueOf(ours).MethodByName(method.Name); !got.IsValid() || got.Type() != want.Type() {
				t.Errorf("%T has no method %s of type %v", ours, method.Name, want.Type())
			}
		}
	}
}

// These compile only if the types are aliases.
var (
	_ *std.Delim                 = (*json.Delim)(nil)
	_ *std.InvalidUnmarshalError = (*json.InvalidUnmarshalError)(nil)
	_ *std.Marshaler             = (*json.Marshaler)(nil)
	_ *std.MarshalerError        = (*json.MarshalerError)(nil)
	_ *std.Number                = (*json.Number)(nil)
	_ *std.RawMessage            = (*json.RawMessage)(nil)
	_ *std.SyntaxError           = (*json.SyntaxError)(nil)
	_ *std.Token                 = (*json.Token)(nil)
	_ *std.UnmarshalTypeError    = (*json.UnmarshalTypeError)(nil)
	_ *std.Unmarshaler           = (*json.Unmarshaler)(nil)
	_ *std.UnsupportedTypeError  = (*json.UnsupportedTypeError)(nil)
	_ *std.UnsupportedValueError = (*json.UnsupportedValueError)(nil)
)
