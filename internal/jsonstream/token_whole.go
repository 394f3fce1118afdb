package jsonstream

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/limit"
)

// This file has Decode, More and Token under jsondialect.WholeTokens. An error of
// Decode or More ends the stream, and one of Token does not.

// lookahead is what the decoder has passed on its way to a token that it has not
// taken yet. To the caller that is still unread.
type lookahead struct {
	passed []byte
	// peeked is set by More, and ended by a Token that met the end of the stream.
	peeked, ended bool
}

func (l *lookahead) reset() { *l = lookahead{passed: l.passed[:0]} }

// pass consumes white space or a separator.
func (d *Decoder) pass(n int) {
	if jsondialect.WholeTokens {
		d.ahead.passed = alloc.Append(d.ahead.passed, d.Unread()[:n])
	}
	d.Consume(n)
}

// Buffered returns a copy of what has been read and not yet decoded.
func (d *Decoder) Buffered() []byte { return slices.Concat(d.ahead.passed, d.Unread()) }

// InputOffset returns the end of the last token, or the start of what was seen after it.
func (d *Decoder) InputOffset() int64 {
	passed := d.ahead.passed
	offset := d.Offset() - int64(len(passed))
	if !d.ahead.peeked && !d.ahead.ended {
		return offset
	}
	if space := jsonwire.SkipSpace(passed, 0); space < len(passed) && d.ahead.ended {
		return offset + int64(space) + 1
	} else if space < len(passed) {
		return offset + int64(space)
	} else if space = jsonwire.SkipSpace(d.Unread(), 0); space < len(d.Unread()) {
		return d.Offset() + int64(space)
	}
	return offset
}

// reachToken passes the separator that is due, and returns the byte after it. It
// fails if that separator is missing or out of place.
func (d *Decoder) reachToken() (byte, error) {
	c, err := d.peek()
	if next, ok := d.next.afterSeparator(c); ok && err == nil {
		d.next = next
		d.pass(1)
		c, err = d.peek()
	}
	if err != nil {
		return 0, err
	}
	closes := c == ']' || c == '}'
	fits := closes || strings.IndexByte(`"{[tfn-0123456789`, c) >= 0
	switch d.next {
	case commaInArray, commaInObject:
		fits = closes
	case element, key:
		fits = fits && !closes
	case colon:
		fits = false
	}
	if !fits {
		return 0, d.misplaced(c, callDecode)
	}
	return c, nil
}

// cut reports whether err is the end of the stream within a container.
func (d *Decoder) cut(err error) bool { return err == io.EOF && d.next != topValue }

func (d *Decoder) moreWhole() bool {
	d.ahead.peeked = true
	c, err := d.reachToken()
	if err == nil {
		return c != ']' && c != '}'
	}
	if d.err == nil && d.cut(err) {
		d.err = jsonwire.SyntaxError(nil)
	} else if d.err == nil {
		d.err = err
	}
	return d.err != io.EOF
}

func (d *Decoder) decodeWhole(v any) error {
	if d.next != topValue {
		c, err := d.reachToken()
		switch {
		case d.cut(err):
			err = io.ErrUnexpectedEOF
		case c == ']' || c == '}':
			err = d.misplaced(c, callDecode)
		case err == nil && c != '"' && d.next.takesKey():
			err = d.notAKey()
		}
		if d.err = err; err != nil {
			return err
		}
	}
	err := d.innerValue(v)
	if d.err == nil {
		d.next = d.next.afterValue()
		d.ahead.reset()
	}
	return err
}

// innerValue is like value, but the brackets that Token opened count towards the
// depth that any text may have.
func (d *Decoder) innerValue(v any) error {
	if len(d.outer) == 0 || d.Options.MaxDepth < jsonwire.MaxDepth {
		return d.value(v)
	}
	d.Options.MaxDepth -= len(d.outer)
	defer func() { d.Options.MaxDepth = jsonwire.MaxDepth }()
	err := d.value(v)
	if errors.Is(d.err, limit.ErrTooDeep) {
		d.err = jsonwire.NestingError()
		return d.err
	}
	return err
}

// notAKey returns the error for a value where a key is due. A fault within it comes first.
func (d *Decoder) notAKey() error {
	if _, err := d.measure(nil); err != nil {
		return err
	}
	return d.misplaced('0', callDecode)
}

func (d *Decoder) tokenWhole() (json.Token, error) {
	if d.err != nil {
		return nil, d.err
	}
	c, err := d.reachToken()
	opens := c == '[' || c == '{'
	switch {
	case err != nil:
		d.ahead.ended = d.ahead.ended || d.cut(err)
		return nil, err
	case opens && len(d.outer) >= jsonwire.MaxDepth:
		return nil, jsonwire.NestingError()
	case !opens && d.next.takesKey() && strings.IndexByte(`"]}`, c) < 0:
		return nil, d.notAKey()
	}
	before := d.Offset()
	token, err := d.token(c)
	if d.err = nil; d.Offset() > before {
		d.ahead.reset()
	}
	return token, err
}
