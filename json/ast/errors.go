package ast

import (
	"errors"
	"fmt"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/json"
)

// The errors of this package wrap one of these, or a [json.SyntaxError].
var (
	// ErrNotFound means that there is no such key or index.
	ErrNotFound = errors.New("no such value")
	// ErrKind means that a value is of another kind than the path or method needs.
	ErrKind = errors.New("wrong kind of value")
	// ErrRange means that a number does not fit the type asked for.
	ErrRange = errors.New("number would lose digits")
	// ErrPath means that a path is malformed, whatever the document.
	ErrPath = errors.New("invalid path")
	// ErrOverlap means that one of several edits lies at or within the place of another.
	ErrOverlap = errors.New("edits overlap")
)

// PathError tells which element of a path failed.
type PathError struct {
	Position int // of the element within the path, from 0
	Element  any // a string, an int or End; nil if it had another type
	Err      error
}

func (e *PathError) Error() string {
	return fmt.Sprintf("ast: path element %d (%#v): %v", e.Position, e.Element, e.Err)
}

// Unwrap returns Err.
func (e *PathError) Unwrap() error { return e.Err }

var (
	errElementType = fmt.Errorf("%w: an element must be a string, an int that is not negative, or End", ErrPath)
	errKeyEncoding = fmt.Errorf("%w: a new key must be UTF-8", ErrPath)
	errDeleteRoot  = fmt.Errorf("ast: %w: the whole document cannot be deleted", ErrPath)
	errInsertPlace = fmt.Errorf("ast: %w: the path of an insertion must end in an index", ErrPath)
	errTooDeep     = fmt.Errorf("ast: %w", json.ErrTooDeep)
	errTooLarge    = fmt.Errorf("ast: %w for a tree", json.ErrTooLarge)

	// errMalformed stands for a fault in the text until located replaces it.
	errMalformed = errors.New("ast: malformed JSON")
)

// located replaces errMalformed by an error for the first fault in text.
func located(err error, text []byte) error {
	if err != errMalformed {
		return err
	}
	if fault, ok := errors.AsType[*json.SyntaxError](jsonwire.SyntaxError(text)); ok {
		return fmt.Errorf("ast: offset %d: %w", fault.Offset, fault)
	}
	return errTooDeep // valid on its own, so too deep for the place that it was meant for
}

// failed returns the error for s at a position in its path.
func failed(s step, position int, err error) error { return failedStep(s, position, err).Err() }

// failedStep returns the node that carries that error. A missing key is an everyday
// outcome, so one allocation holds it all. The key is copied, so that paths can stay on
// their callers' stacks.
func failedStep(s step, position int, err error) Node {
	f := new(struct {
		tree
		reason PathError
		key    string
		short  [shortScalar]byte
	})
	f.err, f.reason.Position, f.reason.Err = &f.reason, position, err
	switch {
	case s.Keyed:
		f.key = alloc.AsString(append(f.short[:0], s.Key...))
		f.reason.Element = boxedKey(&f.key)
	case s.Index == endIndex:
		f.reason.Element = End
	case s.Index != noIndex:
		f.reason.Element = s.Index
	default:
		f.reason.Err = errElementType
	}
	return Node{tree: &f.tree}
}
