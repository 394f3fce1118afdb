package json

import (
	"io"

	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/plan"
)

// Encoder writes JSON values to a stream.
type Encoder struct {
	// Servers make one for each response, so it is kept small.
	w      io.Writer
	err    error // the writer's, which ends the stream
	funcs  *Funcs
	layout *indentation // nil for none
	flags  jsonenc.Flags
}

type indentation struct{ prefix, indent string }

// NewEncoder returns an encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return &Encoder{w: w} }

// NewEncoder is like the package's [NewEncoder].
func (c Config) NewEncoder(w io.Writer) *Encoder {
	return &Encoder{w: w, funcs: c.Funcs, flags: c.encoding().Flags}
}

// SetIndent has later values set out as by [Indent]. Two empty strings turn that off.
func (enc *Encoder) SetIndent(prefix, indent string) {
	if enc.layout = nil; prefix != "" || indent != "" {
		enc.layout = &indentation{prefix, indent}
	}
}

// SetEscapeHTML says whether <, > and & are escaped in later values.
func (enc *Encoder) SetEscapeHTML(on bool) {
	enc.flags = enc.flags&^jsonenc.NoEscapeHTML | plan.FlagIf(!on, jsonenc.NoEscapeHTML)
}

// Encode writes the JSON for v and a newline, in one call of Write.
func (enc *Encoder) Encode(v any) error {
	if enc.err != nil {
		return enc.err
	}
	e, o := jsonenc.Get(), enc.funcs.encoding(enc.flags)
	err := e.Encode(v, &o)
	if err == nil && enc.layout != nil {
		err = e.Indent(enc.layout.prefix, enc.layout.indent)
	}
	if err == nil {
		e.Out.Reserve(1)
		_, err = enc.w.Write(append(e.Out.B, '\n'))
		enc.err = err
	}
	e.Release()
	return err
}
