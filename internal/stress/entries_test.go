package stress

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/json"
	"github.com/mach/mach/json/ast"
	"github.com/mach/mach/msgpack"
	"github.com/mach/mach/proto"
)

// entry is a way into mach.
type entry struct {
	name  string
	suits func(format) bool // nil for every format
	call  func(document) error
}

func hasStreams(f format) bool      { return f.read != nil }
func describesItself(f format) bool { return !f.messages && f.Name() != "gob" }
func isJSON(f format) bool          { return f.Name() == "json" }

func named(name string) func(format) bool { return func(f format) bool { return f.Name() == name } }

func errorOf[T any](_ T, err error) error { return err }

func refused(err error) error {
	if err == nil {
		return errors.New("bad input was accepted")
	}
	return nil
}

// encodingEntries read a document's value.
var encodingEntries = []entry{
	{"Marshal", nil, func(d document) error { return errorOf(d.Marshal(d.value)) }},
	{"Append", nil, func(d document) error { return errorOf(d.Append(d.data[:len(d.data):len(d.data)], d.value)) }},
	{"Encoder", hasStreams, func(d document) error { return d.write(io.Discard, d.value) }},
	{"MarshalIndent", isJSON, func(d document) error { return errorOf(json.MarshalIndent(d.value, "", "")) }},
	{"SortedMaps", named("msgpack"), func(d document) error { return errorOf(msgpack.Config{SortedMaps: true}.Marshal(d.value)) }},
	{"Deterministic", named("proto"), func(d document) error { return errorOf(proto.Config{Deterministic: true}.Marshal(d.value)) }},
}

// decodingEntries read a document's data.
var decodingEntries = []entry{
	{"Unmarshal", nil, func(d document) error { return d.Unmarshal(d.data, newLike(d.target)) }},
	{"Decoder", hasStreams, func(d document) error { return d.read(d.stream(), newLike(d.target)) }},
	{"trickle", hasStreams, func(d document) error { return d.read(trickle{d.stream()}, newLike(d.target)) }},
	{"any", describesItself, func(d document) error { return d.Unmarshal(d.data, new(any)) }},
	{"skip", nil, func(d document) error {
		if d.messages {
			return d.Unmarshal(d.data, new(prototest.User))
		}
		return d.Unmarshal(d.data, new(struct{ Last int }))
	}},
	{"cut", nil, func(d document) error { return refused(d.Unmarshal(d.data[:len(d.data)-1], newLike(d.target))) }},

	{"RejectDuplicateKeys", isJSON, func(d document) error {
		err := json.Config{RejectDuplicateKeys: true}.Unmarshal(d.data, newLike(d.target))
		if _, repeats := errors.AsType[*json.DuplicateKeyError](err); repeats {
			return nil
		}
		return err
	}},
	{"Token", isJSON, func(d document) (err error) {
		for dec := json.NewDecoder(d.stream()); err == nil; {
			_, err = dec.Token()
		}
		if err == io.EOF {
			return nil
		}
		return err
	}},
}

// textEntries take any JSON text, and need no type.
var textEntries = []entry{
	{"Valid", isJSON, func(d document) error {
		if !json.Valid(d.data) {
			return errors.New("not valid")
		}
		return nil
	}},
	{"Compact", isJSON, func(d document) error { return json.Compact(new(bytes.Buffer), d.data) }},
	// Real indentation would make the output of deep nesting grow with its square.
	{"Indent", isJSON, func(d document) error { return json.Indent(new(bytes.Buffer), d.data, " ", "") }},
	{"HTMLEscape", isJSON, func(d document) error { json.HTMLEscape(new(bytes.Buffer), d.data); return nil }},

	{"ast.Get", isJSON, func(d document) error { return errorOf(ast.Get(d.data, "Last")) }},
	{"ast.GetMany", isJSON, func(d document) error { return errorOf(ast.GetMany(d.data, ast.Path{"Bulk"}, ast.Path{"Last"})) }},
	{"ast.Set", isJSON, func(d document) error { return errorOf(ast.Set(d.data, 3, "Last")) }},
	{"ast.SetRaw", isJSON, func(d document) error { return errorOf(ast.SetRaw([]byte(`{"a":1,"b":2}`), d.data, "a")) }},
	{"ast.Delete", isJSON, func(d document) error { return errorOf(ast.Delete(d.data, "First")) }},
	{"ast.Parse", isJSON, func(d document) error {
		root, err := ast.Parse(d.data)
		visit(root)
		return err
	}},
	{"ast.Node.Set", isJSON, editBulk},
	{"ast.Edits", isJSON, editEveryItem},
}

// stream returns the data as an encoder would have written it.
func (d document) stream() io.Reader {
	if d.messages {
		return io.MultiReader(bytes.NewReader(protowire.AppendVarint(nil, uint64(len(d.data)))), bytes.NewReader(d.data))
	}
	return bytes.NewReader(d.data)
}

// trickle reads a little at a time, as from a slow connection.
type trickle struct{ io.Reader }

func (t trickle) Read(room []byte) (int, error) { return t.Reader.Read(room[:min(len(room), 100)]) }

// visit reads every value of a tree, and finds each item again by its key or index.
func visit(n ast.Node) {
	n.StringOr("")
	n.FloatOr(0)
	for key, member := range n.Members() {
		n.Get(key)
		visit(member)
	}
	for i, element := range n.Elements() {
		n.Get(i)
		visit(element)
	}
}

func editBulk(d document) error {
	root, err := ast.Parse(d.data)
	path := ast.Path{"Last"}
	switch root.Get("Bulk").Kind() {
	case ast.Array:
		path = ast.Path{"Bulk", ast.End}
		err = errors.Join(err, root.Insert(3, "Bulk", 0), root.Delete("Bulk", 0))
	case ast.Object:
		path = ast.Path{"Bulk", "added"}
	}
	return errors.Join(err, root.Set(3, path...), root.Clone().Err())
}

// editEveryItem finds and replaces up to 20,000 items of the bulk, each by a path of its own.
func editEveryItem(d document) error {
	const most = 20_000
	root, err := ast.Parse(d.data)
	var paths []ast.Path
	for key := range root.Get("Bulk").Members() {
		// An edit concerns every member with its key.
		if len(paths) == most || len(paths) > 0 && paths[0][1] == key {
			break
		}
		paths = append(paths, ast.Path{"Bulk", key})
	}
	for i := range root.Get("Bulk").Elements() {
		if len(paths) == most {
			break
		}
		paths = append(paths, ast.Path{"Bulk", i})
	}
	var edits ast.Edits
	for _, path := range paths {
		edits.Set(0, path...)
		err = errors.Join(err, root.Set(0, path...))
	}
	return errors.Join(err, errorOf(ast.GetMany(d.data, paths...)), errorOf(edits.Apply(d.data)))
}

func suited(entries []entry, f format) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.suits != nil && !e.suits(f) })
}

func entriesFor(f format) []entry {
	return suited(slices.Concat(encodingEntries, decodingEntries, textEntries), f)
}

// eachEntry runs test for each entry that suits a format.
func eachEntry[T interface{ Run(string, func(T)) bool }](t T, f format, test func(T, entry)) {
	for _, e := range entriesFor(f) {
		t.Run(e.name, func(t T) { test(t, e) })
	}
}
