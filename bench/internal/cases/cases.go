// Package cases holds the types and values that the benchmarks work on. The
// values are the same on every run and belong to no one format.
package cases

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
)

// Named is the data of a case. It is loaded when needed, so that it does not
// weigh on the heap of another case.
type Named[Data any] struct {
	Name string
	Load func() (Data, error)
}

// A Case is a named Specimen.
type Case = Named[Specimen]

// A Specimen is a value to encode, and what it takes to decode one.
type Specimen struct {
	Value  any    // a pointer, unless the case is about passing a value
	JSON   []byte // the text to decode
	Target Target

	Schema *Specimen  // the same data as a Protobuf message, if there is a schema
	Wire   []byte     // in a Schema, the bytes to decode
	Sent   any        // what a binary format's sender encoded, if that is not Value
	Rest   []Specimen // further messages of the same type, which one call also handles
}

// Messages returns s and the rest.
func (s Specimen) Messages() []Specimen { return append([]Specimen{s}, s.Rest...) }

// Together is the inverse of Messages.
func Together(messages []Specimen) Specimen {
	s := messages[0]
	s.Rest = messages[1:]
	return s
}

// Of returns the specimen of the value that pointer points to, with compact text.
func Of(pointer any) (Specimen, error) {
	text, err := json.Marshal(pointer)
	return Specimen{Value: pointer, JSON: text, Target: ZeroedOf(reflect.TypeOf(pointer).Elem())}, err
}

// Loaded returns a case whose specimen already exists.
func Loaded(name string, s Specimen) Case {
	return Case{name, func() (Specimen, error) { return s, nil }}
}

// A Target makes a destination to decode into, and a function that readies it
// for the next call.
type Target func() (pointer any, reset func())

// Zeroed is the Target whose reset stores the zero T.
func Zeroed[T any]() (pointer any, reset func()) {
	p := new(T)
	return p, func() {
		var zero T
		*p = zero
	}
}

// ZeroedOf is Zeroed for a type that is made at run time.
func ZeroedOf(t reflect.Type) Target {
	return func() (any, func()) {
		p := reflect.New(t)
		return p.Interface(), p.Elem().SetZero
	}
}

// Pick returns the cases of list that have one of the names.
func Pick(list []Case, names ...string) []Case {
	return slices.DeleteFunc(slices.Clone(list), func(c Case) bool { return !slices.Contains(names, c.Name) })
}

// Testdata is the directory of the public test files.
type Testdata string

// Main returns the cases that make the means.
func Main(dir Testdata) []Case {
	return []Case{
		TwitterCase(dir),
		document[Catalog](dir, "citm", "citm_catalog"),
		document[Canada](dir, "canada", "canada"),
		document[GitHubEvents](dir, "github", "github_events"),
		seeded("user", newUser),
		seeded("person", newPerson),
		seeded("floats", newResult),
		seeded("nested", newOrder),
		seeded("escaped-json", newBatch),
		seeded("maps", newInventory),
	}
}

// TwitterCase returns the twitter document alone.
func TwitterCase(dir Testdata) Case { return document[Twitter](dir, "twitter", "twitter") }

// Untyped returns c with its text decoded into maps and slices.
func Untyped(c Case) Case {
	return Vary(c, c.Name, func(s *Specimen) error {
		var tree any
		err := json.Unmarshal(s.JSON, &tree)
		s.Value, s.Target = tree, Zeroed[any]
		return err
	})
}

// Vary returns a case whose specimen is that of c after change.
func Vary(c Case, name string, change func(*Specimen) error) Case {
	return Case{name, func() (Specimen, error) {
		s, err := c.Load()
		if err == nil {
			err = change(&s)
		}
		return s, err
	}}
}

// document returns a case whose text is a file of the corpus, as it is stored.
func document[T any](dir Testdata, name, file string) Case {
	return Case{name, func() (Specimen, error) {
		text, err := gunzip(filepath.Join(string(dir), "corpus", file+".json.gz"))
		if err != nil {
			return Specimen{}, fmt.Errorf("reading a shared document (-testdata names their directory): %w", err)
		}
		value := new(T)
		return Specimen{Value: value, JSON: text, Target: Zeroed[T]}, json.Unmarshal(text, value)
	}}
}

func gunzip(path string) ([]byte, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return io.ReadAll(r)
}

// seeded returns a case whose value is generated and whose text is compact.
func seeded[T any](name string, generate func(source) T) Case {
	return Case{name, func() (Specimen, error) {
		value := generate(newSource())
		text, err := json.Marshal(&value)
		return Specimen{Value: &value, JSON: text, Target: Zeroed[T]}, err
	}}
}

// mustMarshal encodes a value of this package, all of which can be encoded.
func mustMarshal(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}
