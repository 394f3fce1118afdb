package json

import (
	"bytes"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonenc"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
)

// Valid reports whether data is one JSON value.
func Valid(data []byte) bool { return jsonscan.Valid(data) }

// Compact appends src to dst without its insignificant white space.
func Compact(dst *bytes.Buffer, src []byte) error {
	e := jsonenc.Get()
	value, valid := e.Compact(&e.Out, src)
	if valid {
		if len(e.Out.B) == 0 && alloc.MayHold(dst, value) { // it is a part of src, which writing could change
			e.Out.Reserve(len(value))
			value = alloc.Append(e.Out.B, value)
		}
		alloc.Write(dst, value)
	}
	e.Release()
	if !valid {
		return jsonwire.CompactError(src)
	}
	return nil
}

// Indent appends src to dst with each element on a line of its own, which starts
// with prefix and one indent for each level. The first line gets no prefix, and
// white space at the end of src is kept.
func Indent(dst *bytes.Buffer, src []byte, prefix, indent string) error {
	e := jsonenc.Get()
	valid := e.AppendLayout(&e.Out, src, &jsonwire.Layout{Indented: true, Prefix: prefix, Indent: indent})
	alloc.Write(dst, e.Out.B)
	e.Release()
	if !valid {
		return jsonwire.IndentError(src)
	}
	end := len(src)
	for jsonwire.IsSpace(src[end-1]) {
		end--
	}
	alloc.Write(dst, src[end:])
	return nil
}

// shortHTML is the length up to which an encoder costs more than it saves.
const shortHTML = 128

// HTMLEscape appends src to dst with <, >, &, U+2028 and U+2029 escaped, so that it
// is safe within an HTML script element.
func HTMLEscape(dst *bytes.Buffer, src []byte) {
	alloc.GrowBuffer(dst, len(src))
	if len(src) <= shortHTML {
		dst.Write(jsonwire.AppendHTMLSafe(dst.AvailableBuffer(), src))
		return
	}
	e := jsonenc.Get()
	for len(src) > 0 {
		src = e.EscapeHTML(src)
		alloc.Write(dst, e.Out.B)
		e.Out.Reset()
	}
	e.Release()
}
