package entrants

import (
	"encoding/gob"
	"reflect"
	"slices"
	"sync"

	"github.com/minio/simdjson-go"
)

func init() { // what JSON decodes into an interface
	gob.Register(map[string]any{})
	gob.Register([]any{})
}

// only is the Adapt of a library that takes nothing but a T.
func only[T any](v any) any {
	if _, ok := v.(T); !ok {
		return nil
	}
	return v
}

// asDocument makes anything but a struct or a map the one field of a document, since
// BSON has no other kind of message.
func asDocument(pointer any) any {
	p := reflect.ValueOf(pointer)
	t := p.Type().Elem()
	if t.Kind() == reflect.Struct || t.Kind() == reflect.Map {
		return pointer
	}
	// A struct of one field has the layout of that field.
	return reflect.NewAt(reflect.StructOf([]reflect.StructField{{Name: "V", Type: t}}), p.UnsafePointer()).Interface()
}

// vtMessage has the methods that vtprotobuf generates.
type vtMessage interface {
	SizeVT() int
	MarshalVT() ([]byte, error)
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
	Reset()
}

type vtPooledMessage interface {
	vtMessage
	ResetVT()
}

func vtAppend(dst []byte, v any) ([]byte, error) {
	m, start := v.(vtMessage), len(dst)
	size := m.SizeVT()
	dst = slices.Grow(dst, size)[:start+size]
	_, err := m.MarshalToSizedBufferVT(dst[start:])
	return dst, err
}

func vtUnmarshal(data []byte, v any) error {
	m := v.(vtMessage)
	m.Reset() // UnmarshalVT merges
	return m.UnmarshalVT(data)
}

// tapes are reused, as simdjson advises.
var tapes sync.Pool

func simdjsonUnmarshal(text []byte, v any) error {
	used, _ := tapes.Get().(*simdjson.ParsedJson)
	tape, root, err := simdjsonParse(text, used)
	if err != nil {
		return err
	}
	defer tapes.Put(tape)
	*v.(*any), err = root.Interface()
	return err
}

func simdjsonParse(text []byte, used *simdjson.ParsedJson) (tape *simdjson.ParsedJson, root simdjson.Iter, err error) {
	if tape, err = simdjson.Parse(text, used); err == nil {
		document := tape.Iter()
		document.Advance()
		_, _, err = document.Root(&root)
	}
	return tape, root, err
}
