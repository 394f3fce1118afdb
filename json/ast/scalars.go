package ast

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonseek"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/json"
)

// String returns a copy of a string's content.
func (n Node) String() (string, error) {
	text, ok := n.stringValue()
	return text, n.unless(ok, String)
}

// Bool returns the value of true or false.
func (n Node) Bool() (bool, error) { return n.BoolOr(false), n.unless(n.Kind() == Bool, Bool) }

// Int returns a whole number, however it is spelt: 1000, 1e3 or 1000.0.
func (n Node) Int() (int64, error) {
	i, ok := n.intValue()
	return i, n.unless(ok, Number)
}

// Uint is like [Node.Int] for a number that is not negative.
func (n Node) Uint() (uint64, error) {
	u, ok := n.uintValue()
	return u, n.unless(ok, Number)
}

// Float returns the float64 nearest to a number. It is an error if the number is too
// large, is so small that it would become zero, or is written as an integer whose
// digits a float64 does not keep.
func (n Node) Float() (float64, error) {
	f, ok := n.floatValue()
	return f, n.unless(ok, Number)
}

// StringOr is like [Node.String], with fallback in place of an error.
func (n Node) StringOr(fallback string) string {
	text, ok := n.stringValue()
	return or(text, ok, fallback)
}

// BoolOr is like [Node.Bool], with fallback in place of an error.
func (n Node) BoolOr(fallback bool) bool {
	return or(n.current().text == "true", n.Kind() == Bool, fallback)
}

// IntOr is like [Node.Int], with fallback in place of an error.
func (n Node) IntOr(fallback int64) int64 {
	i, ok := n.intValue()
	return or(i, ok, fallback)
}

// UintOr is like [Node.Uint], with fallback in place of an error.
func (n Node) UintOr(fallback uint64) uint64 {
	u, ok := n.uintValue()
	return or(u, ok, fallback)
}

// FloatOr is like [Node.Float], with fallback in place of an error.
func (n Node) FloatOr(fallback float64) float64 {
	f, ok := n.floatValue()
	return or(f, ok, fallback)
}

func or[T any](value T, ok bool, fallback T) T {
	if ok {
		return value
	}
	return fallback
}

// unless returns why n did not give a value of a kind, unless it did.
func (n Node) unless(ok bool, want Kind) error {
	if ok {
		return nil
	}
	return n.refusal(want)
}

func (n Node) refusal(want Kind) error {
	switch kind := n.Kind(); kind {
	case Missing:
		return n.Err()
	case want:
		return fmt.Errorf("ast: %w: %.40s", ErrRange, n.current().text)
	default:
		return fmt.Errorf("ast: %w: %v, not %v", ErrKind, kind, want)
	}
}

func (n Node) stringValue() (string, bool) {
	if n = n.current(); n.text == "" || n.text[0] != '"' {
		return "", false
	}
	if n.tree != nil && n.tree.tokens[n.at].Plain() {
		return cloned(n.text[1 : len(n.text)-1]), true
	}
	if len(n.text) > shortString { // worth the set-up of the decoder
		var text string
		err := json.UnmarshalString(n.text, &text)
		return text, err == nil
	}
	// Content is seldom longer than its spelling.
	scratch := make([]byte, 0, len(n.text)-2+jsonwire.UnquoteSlack)
	if text := unquoted(alloc.AsBytes(n.text), &scratch); len(scratch) == 0 {
		scratch = append(scratch, text...)
	}
	return alloc.AsString(scratch), true
}

// number returns the text of a number, or "".
func (n Node) number() string {
	if n = n.current(); n.text != "" && kindByFirstByte[n.text[0]] == Number {
		return n.text
	}
	return ""
}

func (n Node) intValue() (int64, bool) {
	digits, negative := strings.CutPrefix(n.number(), "-")
	switch u, ok := magnitude(digits); {
	case ok && negative && u <= 1<<63:
		return -int64(u), true
	case ok && u < 1<<63:
		return int64(u), true
	}
	return 0, false
}

func (n Node) uintValue() (uint64, bool) {
	digits, negative := strings.CutPrefix(n.number(), "-")
	if u, ok := magnitude(digits); ok && (!negative || u == 0) {
		return u, true
	}
	return 0, false
}

const uint64Digits = 20

// magnitude returns the value of a number without a sign, if that is a uint64.
func magnitude(text string) (uint64, bool) {
	if u, rest := leadingDigits(text); rest == "" {
		return u, text != ""
	}
	return scaledMagnitude(text)
}

// leadingDigits reads as many digits as cannot overflow.
func leadingDigits(text string) (u uint64, rest string) {
	i := 0
	for ; i < min(len(text), uint64Digits-1) && text[i]-'0' <= 9; i++ {
		u = 10*u + uint64(text[i]-'0')
	}
	return u, text[i:]
}

// scaledMagnitude is magnitude for any spelling.
func scaledMagnitude(text string) (uint64, bool) {
	var scale int64
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		scale, _ = strconv.ParseInt(text[e+1:], 10, 48) // an exponent out of range is clamped
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	all := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(all, "0")
	switch scale += int64(len(all) - len(digits) - len(fraction)); {
	case digits == "":
		return 0, true
	case scale < 0 || scale+int64(len(digits)) > uint64Digits:
		return 0, false
	}
	u, err := strconv.ParseUint(digits+strings.Repeat("0", int(scale)), 10, 64)
	return u, err == nil
}

func (n Node) floatValue() (f float64, ok bool) {
	const exactDigits = 15
	if n = n.current(); n.text == "" || kindByFirstByte[n.text[0]] != Number {
		return 0, false
	}
	if len(n.text) <= exactDigits {
		if u, rest := leadingDigits(n.text); rest == "" {
			return float64(int64(u)), true
		} else if d, end := jsonwire.ReadDecimal(alloc.AsBytes(n.text), 0); end > 0 {
			return d.Float64(), true
		}
	}
	if t := n.tree; t != nil {
		f, ok = jsonseek.Float(t.text[t.tokens[n.at].Offset():])
	}
	if !ok {
		var err error
		if f, err = jsonwire.ParseFloat(alloc.AsBytes(n.text), 64); err != nil {
			return 0, false
		}
	}
	if size := math.Abs(f); (size == 0 || size >= 1<<53) && !keepsDigits(f, n.text) {
		return 0, false
	}
	return f, true
}

// keepsDigits reports whether a zero or a large f may stand for the number in text.
func keepsDigits(f float64, text string) bool {
	if f == 0 {
		_, whole := magnitude(strings.TrimPrefix(text, "-"))
		return whole
	}
	if u, rest := leadingDigits(text); rest == "" && uint64(f) == u {
		return true
	}
	var buffer [32]byte
	return strings.ContainsAny(text, ".eE") ||
		string(strconv.AppendFloat(buffer[:0], f, 'f', -1, 64)) == text || string(strconv.AppendFloat(buffer[:0], f, 'f', 0, 64)) == text
}
