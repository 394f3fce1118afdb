package json

import (
	"io"

	"github.com/mach/mach/internal/jsonenc"
)

// Encoder writes JSON values to a stream.
type Encoder struct {
	w              io.Writer
	options        jsonenc.Options
	prefix, indent string
	err            error // the writer's, which ends the stream
}

// NewEncoder returns an encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return &Encoder{w: w} }

// NewEncoder is like the package's [NewEncoder].
func (c Config) NewEncoder(w io.Writer) *Encoder { return &Encoder{w: w, options: c.encoding()} }

// SetIndent has later values set out as by [Indent]. Two empty strings turn that off.
func (enc *Encoder) SetIndent(prefix, indent string) { enc.prefix, enc.indent = prefix, indent }

// SetEscapeHTML says whether <, > and & are escaped in later values.
func (enc *Encoder) SetEscapeHTML(on bool) {
	enc.options.Flags = enc.options.Flags&^jsonenc.NoEscapeHTML | flagIf(!on, jsonenc.NoEscapeHTML)
}

// Encode writes the JSON for v and a newline, in one call of Write.
func (enc *Encoder) Encode(v any) error {
	if enc.err != nil {
		return enc.err
	}
	e := jsonenc.Get()
	err := e.Encode(v, &enc.options)
	if err == nil && (enc.prefix != "" || enc.indent != "") {
		err = e.Indent(enc.prefix, enc.indent)
	}
	if err == nil {
		e.Out.Reserve(1)
		_, err = enc.w.Write(append(e.Out.B, '\n'))
		enc.err = err
	}
	e.Release()
	return err
}
