//go:build goexperiment.jsonv2

package jsondialect

import (
	"bytes"
	"encoding"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/mach/mach/internal/plan"
)

const version2 = true

// InvalidUTF8 is what is written for a byte of a string that is not UTF-8.
const InvalidUTF8 = "\ufffd"

var (
	marshalerTo     = reflect.TypeFor[jsonv2.MarshalerTo]()
	unmarshalerFrom = reflect.TypeFor[jsonv2.UnmarshalerFrom]()

	marshalers = []reflect.Type{marshalerTo, reflect.TypeFor[json.Marshaler](), reflect.TypeFor[encoding.TextAppender](), reflect.TypeFor[encoding.TextMarshaler]()}
	methods    = slices.Concat(marshalers, []reflect.Type{unmarshalerFrom, reflect.TypeFor[json.Unmarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()})
)

// has reports whether a *t implements one of the interfaces.
func has(t reflect.Type, interfaces ...reflect.Type) bool {
	return slices.ContainsFunc(interfaces, reflect.PointerTo(t).Implements)
}

// DecodesItself reports whether t has UnmarshalJSONFrom. The engines know that of Number.
func DecodesItself(t reflect.Type) bool {
	return t != reflect.TypeFor[json.Number]() && has(t, unmarshalerFrom)
}

// EncodesItself is like [DecodesItself] for MarshalJSONTo.
func EncodesItself(t reflect.Type, addressable bool) bool {
	return t != reflect.TypeFor[json.Number]() && has(t, marshalerTo) && (addressable || t.Implements(marshalerTo))
}

// HasNewerRule reports whether t is a struct with a tag that only encoding/json can follow.
func HasNewerRule(t reflect.Type) (found bool) {
	if t.Kind() != reflect.Struct {
		return false
	}
	plan.Fields(t, func(sf reflect.StructField) plan.Tag {
		tag, target := readTag(sf), quotedTarget(sf.Type)
		found = found || tag.Has("embed") || tag.Has("case:") || tag.Has("format:") ||
			strings.ContainsFunc(tag.Name, unicode.IsControl) ||
			tag.Has("string") && (DecodesItself(target) || EncodesItself(target, true)) // the method can ask for the option
		return tag
	})
	return found
}

// readTag takes an option, and a name with a quote or backslash, as far as it is a word.
func readTag(sf reflect.StructField) plan.Tag {
	tag := plan.ParseTag(sf.Tag.Get("json"))
	if strings.ContainsAny(tag.Name, "\\'\"`") {
		tag.Name = leadingWord(tag.Name)
	}
	tag.Name = string([]rune(tag.Name))
	for i, option := range tag.Options {
		word := leadingWord(option)
		if (word == "case" || word == "format") && strings.HasPrefix(option, word+":") {
			word += ":"
		}
		tag.Options[i] = word
	}
	if !sf.IsExported() && tag.Name != "" { // an embedded struct, whose methods reflection cannot call
		t := quotedTarget(sf.Type)
		tag.Skip = tag.Skip || has(t, methods...) || tag.Has("omitzero") && has(t, reflect.TypeFor[interface{ IsZero() bool }]())
	}
	return tag
}

func leadingWord(s string) string {
	for i, r := range s {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsNumber(r)) {
			return s[:i]
		}
	}
	return s
}

// CallsNilReceiver reports whether the interface v holds a nil pointer whose method is called.
func CallsNilReceiver(v reflect.Value) bool {
	return v.Elem().Kind() == reflect.Pointer && v.Elem().IsNil() && slices.Contains(marshalers, v.Type())
}

// SortsAsWritten reports whether map keys of type t are sorted after what is not
// UTF-8 in them has been replaced.
func SortsAsWritten(t reflect.Type) bool { return t.Kind() != reflect.String || has(t, methods...) }

// failing replays the error of a method.
type failing struct{ err error }

func (f *failing) UnmarshalJSON([]byte) error { return f.err }

// MethodFailure says whether the error of an unmarshal method stops decoding, and
// returns it as it is reported.
func MethodFailure(err error) (stops bool, _ error) {
	_, stops = err.(*jsontext.SyntacticError)
	return stops, json.Unmarshal([]byte("0"), &failing{err})
}

// SetCause sets the field that an UnmarshalTypeError has for it.
func SetCause(err *json.UnmarshalTypeError, cause error) { err.Err = cause }

// Unquote returns the content of the string within a field tagged "string", which
// must be well-formed Unicode.
func Unquote(text []byte) ([]byte, error) {
	content, err := jsontext.AppendUnquote(nil, text)
	if err != nil {
		_, err = MethodFailure(err) // a SyntaxError
	}
	return content, err
}

// Path returns the keys and indexes, each after a dot, that lead to the token
// which has the byte before end. The text must be valid that far.
func Path(text []byte, end int) string {
	dec := jsontext.NewDecoder(bytes.NewReader(text), json.DefaultOptionsV1())
	for dec.InputOffset() < int64(end) {
		if _, err := dec.ReadToken(); err != nil {
			break
		}
	}
	return strings.ReplaceAll(string(dec.StackPointer()), "/", ".")
}
