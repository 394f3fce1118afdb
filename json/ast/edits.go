package ast

import (
	"sync"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/json"
)

// Set returns a copy of data with value at path. A [Node] is written as it stands,
// and any other value as by [json.Marshal].
//
// Objects and arrays that are missing or null on the way are created. [End], or an
// index equal to an array's length, appends; a greater index is an error. Set goes
// through the whole text, and checks what it skips as [Get] does.
func Set(data []byte, value any, path ...any) ([]byte, error) {
	e := pooledEdits.Get().(*Edits)
	e.Set(value, path...)
	return e.applyOnce(data)
}

// SetRaw is like [Set] for a value given as JSON text, which it validates.
func SetRaw(data, value []byte, path ...any) ([]byte, error) {
	e := pooledEdits.Get().(*Edits)
	e.SetRaw(value, path...)
	return e.applyOnce(data)
}

// Delete returns a copy of data without the member or element at path. It is not an
// error if there is none.
func Delete(data []byte, path ...any) ([]byte, error) {
	e := pooledEdits.Get().(*Edits)
	e.Delete(path...)
	return e.applyOnce(data)
}

// Edits is a list of changes to make in one pass and with one copy. The zero value
// is empty. Every path refers to the document as given, so a deletion moves no index,
// and no edit may lie at or within the place of another, unless both delete.
//
// Apply returns the first error that adding an edit met. Several goroutines may call
// Apply at once.
type Edits struct {
	steps  steps
	routes []route
	values []span // for each route; empty for a deletion
	text   []byte // the values
	err    error
}

type span struct{ start, end int }

var pooledEdits = sync.Pool{New: func() any { return new(editsForPool()) }}

func editsForPool() Edits {
	return Edits{steps: alloc.Unshared[step](), routes: alloc.Unshared[route](), values: alloc.Unshared[span](), text: alloc.Unshared[byte]()}
}

func (e *Edits) applyOnce(data []byte) ([]byte, error) {
	result, err := e.Apply(data)
	if e.worthPooling() {
		e.Reset()
		pooledEdits.Put(e)
	}
	return result, err
}

func (e *Edits) worthPooling() bool {
	return cap(e.text) <= 16*alloc.ChunkSize && cap(e.steps) <= alloc.ChunkSize
}

// Reset empties the list and keeps its memory.
func (e *Edits) Reset() {
	clear(e.steps)
	e.steps, e.routes, e.values, e.text = e.steps[:0], e.routes[:0], e.values[:0], e.text[:0]
	e.err = nil
}

// Set adds the edit that the package's [Set] makes. It encodes value at once.
func (e *Edits) Set(value any, path ...any) {
	start := len(e.text)
	var err error
	if text := jsonenc.AppendShort(e.text, value, 0); text != nil {
		e.text = text
	} else if e.text, err = appendValue(e.text, value); err == nil && nestsTooDeep(e.text[start:], len(path)) {
		err = errTooDeep
	}
	e.add(start, path, err)
}

// SetRaw adds the edit that the package's [SetRaw] makes. It copies value.
func (e *Edits) SetRaw(value []byte, path ...any) {
	start, err := len(e.text), errMalformed
	if pos := jsonwire.SkipSpace(value, 0); pos < len(value) {
		if end := validEnd(value, pos, 0); end != jsonseek.Malformed && !nestsTooDeep(value[pos:end], len(path)) {
			e.text, err = alloc.Append(e.text, value[pos:end]), nil
		}
	}
	e.add(start, path, located(err, value))
}

// Delete adds the edit that the package's [Delete] makes.
func (e *Edits) Delete(path ...any) {
	var err error
	if len(path) == 0 {
		err = errDeleteRoot
	}
	e.add(len(e.text), path, err)
}

// add adds an edit whose value is the text from start on.
func (e *Edits) add(start int, path []any, err error) {
	var r route
	if err == nil {
		r, err = e.steps.add(len(e.routes), path)
	}
	if err != nil {
		if e.err == nil {
			e.err = err
		}
		return
	}
	e.routes = append(e.routes, r)
	e.values = append(e.values, span{start, len(e.text)})
}

// growth bounds what the edits add to a text, unless keys repeat or need escapes.
func (e *Edits) growth() int {
	size := len(e.text)
	for i := range e.steps {
		size += len(`{"":}`) + len(e.steps[i].Key)
	}
	return size
}

func (e *Edits) value(r route) []byte { return e.text[e.values[r.id].start:e.values[r.id].end] }

func (e *Edits) deletes(r route) bool { return e.values[r.id].start == e.values[r.id].end }

// Apply returns a copy of data with the edits made.
func (e *Edits) Apply(data []byte) ([]byte, error) {
	if e.err != nil {
		return nil, e.err
	}
	var buffer [fewRoutes]route
	return e.splice(data, 0, append(buffer[:0], e.routes...))
}

// nestsTooDeep reports whether a valid value is too deep to go within depth containers.
func nestsTooDeep(value []byte, depth int) bool {
	if depth+len(value)/2 <= jsonwire.MaxDepth {
		return false
	}
	var s jsonseek.Seeker
	s.Reset(value)
	s.Depth = depth
	return depth > jsonwire.MaxDepth || value[0]|0x20 == '{' && (depth >= jsonwire.MaxDepth || s.ValueEnd(0) == jsonseek.Malformed)
}

// appendValue appends a node as it stands, and other values as json.Append does.
func appendValue(dst []byte, value any) ([]byte, error) {
	switch v := value.(type) {
	case Node:
		return v.Append(dst)
	case *Node:
		if v != nil {
			return v.Append(dst)
		}
	}
	return json.Append(dst, value)
}
