// Package jsonstream reads JSON values and tokens from a stream.
package jsonstream

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"

	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/stream"
)

// Decoder implements the Decoder of package json.
type Decoder struct {
	Reader  io.Reader
	Options jsondec.Options
	MaxSize int // 0 for no bound

	stream.Input
	err error // ends the stream for Decode
	// valueBytes counts what Decode has consumed, but not Token's brackets and
	// separators. The offset of a syntax error in encoding/json counts the same.
	valueBytes int64
	lastSize   int
	next       expectation
	outer      []expectation // what each open container's parent expects next
	ahead      lookahead
}

// Decode reads the next value into v.
func (d *Decoder) Decode(v any) error {
	if d.err != nil {
		return d.err
	}
	if jsondialect.WholeTokens {
		return d.decodeWhole(v)
	}
	if err := d.reachValue(); err != nil {
		return err
	}
	err := d.value(v)
	if d.err == nil {
		d.next = d.next.afterValue()
	}
	return err
}

// value decodes the value, with any white space before it, at the start of the unread bytes.
func (d *Decoder) value(v any) error {
	var readErr error
	start := jsonwire.SkipSpace(d.Unread(), 0)
	if start == len(d.Unread()) && !d.tooLarge(start) {
		readErr = d.fill()
		start = jsonwire.SkipSpace(d.Unread(), start)
	}
	size, err := 0, error(nil)
	if d.probablyComplete(start) {
		size, err = jsondec.UnmarshalLeading(d.withinLimit(), v, &d.Options)
	}
	if size == 0 {
		if size = d.shortScalarEnd(start); size == 0 {
			if size, d.err = d.measure(readErr); d.err != nil {
				return d.err
			}
		}
		err = jsondec.UnmarshalValid(d.Unread()[:size], v, &d.Options)
	}
	if duplicate, ok := err.(*jsonwire.DuplicateKeyError); ok {
		duplicate.Offset += d.Offset()
	}
	d.took(size)
	return err
}

// shortScalarEnd returns the end of the scalar at start if that is short, valid and surely
// whole, and otherwise 0.
func (d *Decoder) shortScalarEnd(start int) int {
	const short = 256 // Go has passed so much before a machine is ready
	text := d.Unread()[:min(start+short, len(d.Unread()))]
	if end, valid := jsonwire.ScalarEnd(text, start); valid && end < len(text) && !d.tooLarge(end) {
		return end
	}
	return 0
}

// took consumes a value.
func (d *Decoder) took(size int) {
	d.lastSize = size
	d.valueBytes += int64(size)
	d.Consume(size)
}

// probablyComplete guesses whether the container at start has been read to its end.
// If so it is decoded at once, which is undone if the guess was wrong.
func (d *Decoder) probablyComplete(start int) bool {
	if start == len(d.Unread()) || d.Unread()[start]|0x20 != '{' {
		return false
	}
	if d.lastSize > 0 && len(d.Unread()) > 2*d.lastSize {
		return true
	}
	last := len(d.Unread()) - 1
	for jsonwire.IsSpace(d.Unread()[last]) {
		last--
	}
	return d.Unread()[last] == d.Unread()[start]+2
}

func (d *Decoder) tooLarge(size int) bool { return d.MaxSize > 0 && size > d.MaxSize }

func (d *Decoder) withinLimit() []byte {
	if d.tooLarge(len(d.Unread())) {
		return d.Unread()[:d.MaxSize]
	}
	return d.Unread()
}

// fill reads once, but never more than shows a value to be too large.
func (d *Decoder) fill() error {
	limit := math.MaxInt
	if d.MaxSize > 0 && d.MaxSize < limit {
		limit = d.MaxSize + 1 - len(d.Unread())
	}
	return d.ReadOnce(d.Reader, limit)
}

// measure reads until a valid value is complete, and returns its end. readErr is
// what the last read returned along with its bytes.
func (d *Decoder) measure(readErr error) (int, error) {
	m := jsonscan.Get()
	m.Scanner.Reset(d.Options.MaxDepth)
	end, status := m.ScanPiece(d.Unread(), 0)
	for status == jsonwire.Partial && readErr == nil && !d.tooLarge(len(d.Unread())) {
		readErr = d.fill()
		end, status = m.ScanPiece(d.Unread(), end)
	}
	if readErr == io.EOF {
		status = m.Scanner.AtEOF(status)
	}
	m.Release()

	switch {
	case d.tooLarge(end) || status == jsonwire.Partial && d.tooLarge(len(d.Unread())):
		return 0, jsonwire.SizeError(d.MaxSize)
	case status == jsonwire.Complete:
		return end, nil
	case status == jsonwire.TooDeep && d.Options.MaxDepth < jsonwire.MaxDepth:
		return 0, jsonwire.DepthError(d.Options.MaxDepth, d.Offset()+int64(end))
	case status != jsonwire.Partial:
		return 0, d.syntaxError()
	case readErr == io.EOF && jsonwire.SkipSpace(d.Unread(), 0) < len(d.Unread()):
		return 0, io.ErrUnexpectedEOF
	}
	return 0, readErr
}

// syntaxError has encoding/json word the fault in the unread bytes.
func (d *Decoder) syntaxError() error {
	err := json.NewDecoder(bytes.NewReader(d.Unread())).Decode(new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		syntax.Offset += d.valueBytes
	}
	return err
}
