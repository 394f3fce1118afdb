package json

import (
	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonenc"
)

var standardEncoding jsonenc.Options

// Marshal returns the JSON for v, as [encoding/json.Marshal] does.
func Marshal(v any) ([]byte, error) { return jsonenc.Marshal(nil, v, &standardEncoding) }

// Append appends the JSON for v to dst. On an error it returns dst unchanged.
func Append(dst []byte, v any) ([]byte, error) { return jsonenc.Marshal(dst, v, &standardEncoding) }

// MarshalString is like [Marshal], without the copy that a conversion would make.
func MarshalString(v any) (string, error) { return Config{}.MarshalString(v) }

// MarshalIndent is like [Marshal], with the result set out as by [Indent].
func MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	return Config{}.MarshalIndent(v, prefix, indent)
}

// Marshal is like the package's [Marshal].
func (c Config) Marshal(v any) ([]byte, error) { return c.append(nil, v) }

// Append is like the package's [Append].
func (c Config) Append(dst []byte, v any) ([]byte, error) { return c.append(dst, v) }

func (c *Config) append(dst []byte, v any) ([]byte, error) {
	o := c.encoding()
	return jsonenc.Marshal(dst, v, &o)
}

// MarshalString is like the package's [MarshalString].
func (c Config) MarshalString(v any) (string, error) {
	text, err := c.append(nil, v)
	return alloc.AsString(text), err // nothing else refers to text
}

// MarshalIndent is like the package's [MarshalIndent].
func (c Config) MarshalIndent(v any, prefix, indent string) (text []byte, err error) {
	e, o := jsonenc.Get(), c.encoding()
	if err = e.Encode(v, &o); err == nil {
		err = e.Indent(prefix, indent)
	}
	if err == nil {
		text = e.Out.AppendTo(nil)
	}
	e.Release()
	return text, err
}
