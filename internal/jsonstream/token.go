package jsonstream

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/mach/mach/internal/jsondec"
	"github.com/mach/mach/internal/jsondialect"
	"github.com/mach/mach/internal/jsonwire"
)

// expectation is what may come next among the tokens.
type expectation uint8

const (
	topValue expectation = iota
	firstElement
	element
	memberValue
	commaInArray
	firstKey
	key
	colon
	commaInObject
)

// leadUp is a shortest text after which each expectation holds.
var leadUp = [...]string{
	topValue: ``, firstElement: `[`, element: `[[],`, memberValue: `{"":`, commaInArray: `[[]`,
	firstKey: `{`, key: `{"":[],`, colon: `{"" `, commaInObject: `{"":[]`,
}

func (e expectation) takesValue() bool { return e <= memberValue }

func (e expectation) takesKey() bool { return e == firstKey || e == key }

func (e expectation) afterValue() expectation {
	switch e {
	case firstElement, element:
		return commaInArray
	case memberValue:
		return commaInObject
	case firstKey, key:
		return colon
	}
	return e
}

// afterSeparator returns what follows c, if that is the comma or colon that is due.
func (e expectation) afterSeparator(c byte) (expectation, bool) {
	switch {
	case e == commaInArray && c == ',':
		return element, true
	case e == commaInObject && c == ',':
		return key, true
	case e == colon && c == ':':
		return memberValue, true
	}
	return e, false
}

// peek returns the first byte of the next token, and consumes the space before it.
func (d *Decoder) peek() (byte, error) {
	var err error
	for i := 0; ; err = d.fill() {
		if i = jsonwire.SkipSpace(d.Unread(), i); i < len(d.Unread()) {
			c := d.Unread()[i]
			if i > 0 {
				d.pass(i)
			}
			return c, nil
		} else if err != nil {
			return 0, err
		} else if d.tooLarge(i) {
			return 0, jsonwire.SizeError(d.MaxSize)
		}
	}
}

// reachValue consumes the comma or colon that Token left before a value.
func (d *Decoder) reachValue() error {
	if d.next.takesValue() {
		return nil
	}
	c := byte('?')
	if d.next == commaInArray || d.next == colon {
		var err error
		if c, err = d.peek(); err != nil {
			return err
		}
	}
	next, ok := d.next.afterSeparator(c)
	if !ok {
		return d.misplaced(c, callDecode)
	}
	d.next = next
	d.Consume(1)
	return nil
}

// More reports whether another element or key follows.
func (d *Decoder) More() bool {
	if jsondialect.WholeTokens {
		return d.moreWhole()
	}
	c, err := d.peek()
	return err == nil && c != ']' && c != '}'
}

// Token returns the next token.
func (d *Decoder) Token() (json.Token, error) {
	if jsondialect.WholeTokens {
		return d.tokenWhole()
	}
	c, err := d.peek()
	for err == nil {
		next, ok := d.next.afterSeparator(c)
		if !ok {
			return d.token(c)
		}
		d.next = next
		d.Consume(1)
		c, err = d.peek()
	}
	return nil, err
}

func (d *Decoder) token(c byte) (json.Token, error) {
	switch next := d.next; {
	case (c == '[' || c == '{') && next.takesValue():
		if d.Options.MaxDepth < jsonwire.MaxDepth && len(d.outer) >= d.Options.MaxDepth {
			return nil, jsonwire.DepthError(d.Options.MaxDepth, d.Offset())
		}
		d.outer, d.next = append(d.outer, next.afterValue()), firstElement
		if c == '{' {
			d.next = firstKey
		}
	case c == ']' && (next == firstElement || next == commaInArray), c == '}' && (next == firstKey || next == commaInObject):
		d.outer, d.next = d.outer[:len(d.outer)-1], d.outer[len(d.outer)-1]
	case c == '"' && next.takesKey():
		text, err := d.scalar()
		if err == nil {
			d.next = colon
		}
		return text, err
	case next.takesValue() && c|0x20 != '}' && c != ',' && c != ':':
		value, err := d.scalar()
		if d.err == nil {
			d.next = next.afterValue()
		}
		return value, err
	default:
		return nil, d.misplaced(c, callToken)
	}
	d.Consume(1)
	return json.Delim(c), nil
}

func (d *Decoder) scalar() (any, error) {
	if d.err != nil {
		return nil, d.err
	}
	if end := d.shortScalarEnd(0); end > 0 {
		if v, ok := jsondec.PlainScalar(d.Unread()[:end], &d.Options); ok {
			d.took(end)
			return v, nil
		}
	}
	var v any
	if err := d.value(&v); err != nil {
		return nil, err
	}
	return v, nil
}

func callDecode(std *json.Decoder) error { return std.Decode(new(any)) }

func callToken(std *json.Decoder) error {
	_, err := std.Token()
	return err
}

// misplaced has encoding/json word the error for c, by bringing one of its decoders
// to the same expectation and making the same call.
func (d *Decoder) misplaced(c byte, call func(*json.Decoder) error) error {
	before := leadUp[d.next]
	std := json.NewDecoder(strings.NewReader(before + string([]byte{c})))
	for range strings.Count(before, "[") + strings.Count(before, "]") + strings.Count(before, "{") + strings.Count(before, `""`) {
		if _, err := std.Token(); err != nil {
			return err
		}
	}
	if d.next == key { // only a Token that fails at c gets past the comma
		_, _ = std.Token()
	}
	err := call(std)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		syntax.Offset = d.Offset()
	}
	return err
}
