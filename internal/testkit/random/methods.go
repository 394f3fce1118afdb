package random

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
)

// ErrRefused is the error of every method in this package.
var ErrRefused = errors.New("random: refused")

// Poison makes the unmarshal methods fail on input that contains it.
const Poison = "poison"

// Fault tells a marshal method how to misbehave.
type Fault uint8

// The ways in which a marshal method behaves.
const (
	Behave Fault = iota
	Refuse       // return ErrRefused
	Garble       // return malformed JSON
)

// Log is the state of a type with methods. It shows each unmarshal call, with
// its exact argument.
type Log struct {
	Text  string
	Calls uint8
	Fault Fault
}

// json has white space to drop and characters to escape.
func (l Log) json() ([]byte, error) {
	switch l.Fault {
	case Refuse:
		return nil, ErrRefused
	case Garble:
		return []byte([]string{``, `{"a":`, `1 2`, `[1,]`, "\"\n\""}[l.Calls%5]), nil
	}
	return fmt.Appendf(nil, " {\"<hex> \u2028\" : [ \"%x\",\n\t%d ] } ", l.Text, l.Calls), nil
}

func (l Log) text() ([]byte, error) {
	if l.Fault != Behave {
		return nil, ErrRefused
	}
	return []byte(l.Text), nil
}

func (l *Log) record(method string, data []byte) error {
	l.Text = method + string(data)
	l.Calls++
	return refusePoison(data)
}

func refusePoison(data []byte) error {
	if bytes.Contains(data, []byte(Poison)) {
		return ErrRefused
	}
	return nil
}

// ValueJSON marshals through a value receiver.
type ValueJSON struct{ Log Log }

func (v ValueJSON) MarshalJSON() ([]byte, error)     { return v.Log.json() }
func (v *ValueJSON) UnmarshalJSON(data []byte) error { return v.Log.record("json:", data) }

// PointerJSON marshals through its method only where it is addressable.
type PointerJSON struct{ Log Log }

func (p *PointerJSON) MarshalJSON() ([]byte, error)    { return p.Log.json() }
func (p *PointerJSON) UnmarshalJSON(data []byte) error { return p.Log.record("json:", data) }

// ValueText marshals through a value receiver.
type ValueText struct{ Log Log }

func (v ValueText) MarshalText() ([]byte, error)     { return v.Log.text() }
func (v *ValueText) UnmarshalText(data []byte) error { return v.Log.record("text:", data) }

// PointerText marshals through its method only where it is addressable.
type PointerText struct{ Log Log }

func (p *PointerText) MarshalText() ([]byte, error)    { return p.Log.text() }
func (p *PointerText) UnmarshalText(data []byte) error { return p.Log.record("text:", data) }

// BothMethods marshals as JSON where it is addressable, and as text elsewhere.
type BothMethods struct{ Log Log }

func (b *BothMethods) MarshalJSON() ([]byte, error)    { return b.Log.json() }
func (b BothMethods) MarshalText() ([]byte, error)     { return b.Log.text() }
func (b *BothMethods) UnmarshalJSON(data []byte) error { return b.Log.record("json:", data) }
func (b *BothMethods) UnmarshalText(data []byte) error { return b.Log.record("text:", data) }

// OneWord is stored directly in an interface.
type OneWord struct{ P *int8 }

func (o OneWord) MarshalJSON() ([]byte, error) {
	if o.P == nil {
		return []byte(`"none"`), nil
	}
	return fmt.Append(nil, *o.P), nil
}

// JSONInt is a scalar with JSON methods.
type JSONInt int

func (n JSONInt) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "[%d]", int(n)), nil }

func (n *JSONInt) UnmarshalJSON(data []byte) error {
	*n += JSONInt(len(data))
	return refusePoison(data)
}

// JSONMap has value receivers that also run on a nil map.
type JSONMap map[string]int

func (m JSONMap) MarshalJSON() ([]byte, error) { return fmt.Append(nil, len(m)), nil }

func (m JSONMap) UnmarshalJSON(data []byte) error {
	if m != nil {
		m[string(data)]++
	}
	return refusePoison(data)
}

// TextSlice is a slice with text methods.
type TextSlice []byte

func (s TextSlice) MarshalText() ([]byte, error) { return s, nil }

func (s *TextSlice) UnmarshalText(data []byte) error {
	*s = append(TextSlice{}, data...)
	return refusePoison(data)
}

// TextByte is a byte whose slices are lists rather than binary data.
type TextByte uint8

func (b TextByte) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "<%d>", uint8(b)), nil }

func (b *TextByte) UnmarshalText(data []byte) error {
	*b += TextByte(len(data))
	return refusePoison(data)
}

// PointerByte is a byte with a method on its pointer.
type PointerByte uint8

func (b *PointerByte) MarshalJSON() ([]byte, error) { return fmt.Append(nil, -int(*b)), nil }

// TextString is a string with text methods, which a map key may bypass.
type TextString string

func (s TextString) MarshalText() ([]byte, error) { return []byte(strconv.Quote(string(s))), nil }

func (s *TextString) UnmarshalText(data []byte) error {
	*s = "text:" + TextString(data)
	return refusePoison(data)
}

// TextKey is a struct that can be a map key. Distinct keys have distinct texts.
type TextKey struct {
	N     int16
	Fault Fault
}

func (k TextKey) MarshalText() ([]byte, error) {
	return Log{Text: fmt.Sprint("key&", k.N), Fault: k.Fault}.text()
}

func (k *TextKey) UnmarshalText(data []byte) error {
	for _, c := range data {
		k.N = k.N*31 + int16(c)
	}
	return refusePoison(data)
}

// EvenIsZero has an IsZero that disagrees with its zero value both ways.
type EvenIsZero struct{ N int8 }

func (e EvenIsZero) IsZero() bool { return e.N%2 == 0 && e.N != 0 }

// OddIsZero has IsZero on its pointer.
type OddIsZero int8

func (o *OddIsZero) IsZero() bool { return *o%2 != 0 }

// Zeroer is an interface type with IsZero.
type Zeroer interface{ IsZero() bool }

// Shape is an interface whose method means nothing to a format.
type Shape interface{ Corners() int }

// Square is a Shape by its pointer.
type Square struct {
	A int
	B string
}

func (*Square) Corners() int { return 4 }

// Circle is a Shape by value.
type Circle struct{ A float64 }

func (Circle) Corners() int { return 0 }
