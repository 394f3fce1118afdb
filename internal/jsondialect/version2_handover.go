//go:build goexperiment.jsonv2

package jsondialect

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"math"
	"reflect"
	"strings"
)

// Decode has encoding/json decode a valid text into the target of the pointer v.
func Decode(text []byte, v any, o Decoding) error {
	base := json.DefaultOptionsV1()
	if o.Number != nil || o.Func != nil {
		base = jsonv2.JoinOptions(base, jsonv2.WithUnmarshalers(jsonv2.UnmarshalFromFunc(o.intercept)))
	}
	err := jsonv2.Unmarshal(text, v, base,
		jsonv2.MatchCaseInsensitiveNames(!o.CaseSensitive), jsonv2.RejectUnknownMembers(o.RejectUnknown),
		jsontext.AllowDuplicateNames(!o.RejectDuplicates))
	// Only the message is left of the cause.
	if syntax, ok := err.(*json.SyntaxError); ok && o.RejectDuplicates && strings.HasPrefix(err.Error(), jsontext.ErrDuplicateName.Error()) {
		if at := int(syntax.Offset); at < len(text) && text[at] == '"' {
			return RepeatedKey(at)
		}
	}
	return err
}

// keyIsDue takes the innermost container and the number of its tokens so far.
func keyIsDue(container jsontext.Kind, length int64) bool { return container == '{' && length%2 == 0 }

// intercept gets a pointer to every value, and declines with ErrUnsupported.
func (o Decoding) intercept(dec *jsontext.Decoder, pointer any) error {
	if keyIsDue(dec.StackIndex(dec.StackDepth())) {
		return errors.ErrUnsupported
	}
	p := reflect.ValueOf(pointer)
	v := p.Elem()
	if o.Func != nil {
		if decode := o.Func(v.Type()); decode != nil {
			text, err := dec.ReadValue()
			if err != nil {
				return err
			}
			return decode(text, p.UnsafePointer())
		}
	}
	if o.Number == nil || v.Kind() != reflect.Interface || v.NumMethod() > 0 || dec.PeekKind() != '0' ||
		v.Elem().Kind() == reflect.Pointer && !v.Elem().IsNil() {
		return errors.ErrUnsupported
	}
	// The whole text is in the buffer, so the number can be seen before it is taken.
	rest := dec.UnreadBuffer()
	rest = rest[bytes.IndexAny(rest, "-0123456789"):]
	number := o.Number(rest[:len(rest)-len(bytes.TrimLeft(rest, "+-.0123456789Ee"))])
	if number == nil {
		return errors.ErrUnsupported
	}
	v.Set(reflect.ValueOf(number))
	return dec.SkipValue()
}

// Encode has encoding/json encode v.
func Encode(v any, o Encoding) ([]byte, error) {
	base := json.DefaultOptionsV1()
	if o.Float != nil || o.Func != nil {
		base = jsonv2.JoinOptions(base, jsonv2.WithMarshalers(jsonv2.MarshalToFunc(o.intercept)))
	}
	return jsonv2.Marshal(v, base,
		jsontext.EscapeForHTML(o.EscapeHTML), jsonv2.Deterministic(o.SortMaps),
		jsonv2.FormatNilSliceAsNull(!o.NilAsEmpty), jsonv2.FormatNilMapAsNull(!o.NilAsEmpty))
}

// intercept is like [Decoding.intercept].
func (o Encoding) intercept(enc *jsontext.Encoder, pointer any) error {
	if keyIsDue(enc.StackIndex(enc.StackDepth())) {
		return errors.ErrUnsupported
	}
	p := reflect.ValueOf(pointer)
	v := p.Elem()
	if o.Func != nil {
		if encode := o.Func(v.Type()); encode != nil {
			text, err := encode(nil, p.UnsafePointer())
			if err != nil {
				return err
			}
			return enc.WriteValue(text)
		}
	}
	if o.Float == nil || !v.CanFloat() || math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) || has(v.Type(), marshalers...) {
		return errors.ErrUnsupported
	}
	text := o.Float(nil, v.Float(), v.Type().Bits())
	if quoted, _ := jsonv2.GetOption(enc.Options(), jsonv2.StringifyNumbers); quoted {
		return enc.WriteToken(jsontext.String(string(text)))
	}
	return enc.WriteValue(text)
}
