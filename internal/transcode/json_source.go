package transcode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/stream"
)

var errUTF8 = errors.New("the text is not valid UTF-8")

// position is a place in text. Both numbers count from 0, and column counts characters.
type position struct{ line, column int64 }

func (p position) after(text []byte) position {
	if lines := bytes.Count(text, []byte("\n")); lines > 0 {
		p, text = position{line: p.line + int64(lines)}, text[bytes.LastIndexByte(text, '\n')+1:]
	}
	for _, c := range text {
		if utf8.RuneStart(c) {
			p.column++
		}
	}
	return p
}

// jsonSource yields valid JSON in valid UTF-8.
type jsonSource struct {
	r           io.Reader
	readErr     error
	in          stream.Input
	machine     *jsonscan.Machine
	position    position // of the unread bytes
	start, size int      // of the current value within them
}

func newJSONSource(r io.Reader, machine *jsonscan.Machine) *jsonSource {
	return &jsonSource{r: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), machine: machine}
}

func (s *jsonSource) place(offset int) string {
	p := s.position.after(s.in.Unread()[:s.start+offset])
	return fmt.Sprintf(":%d:%d", p.line+1, p.column+1)
}

// held returns what has been read from the start of the current value on.
func (s *jsonSource) held() []byte { return s.in.Unread()[s.start:] }

// fill drops what is before the current value and reads, unless the input has ended.
func (s *jsonSource) fill() bool {
	if s.readErr != nil {
		return false
	}
	s.position = s.position.after(s.in.Unread()[:s.start])
	s.in.Consume(s.start)
	s.start, s.readErr = 0, s.in.ReadOnce(s.r, math.MaxInt)
	return true
}

// ended returns why fill failed, which at the end of the input is atEOF.
func (s *jsonSource) ended(atEOF error) error {
	if s.readErr == io.EOF {
		return atEOF
	}
	return s.readErr
}

func (s *jsonSource) next() ([]byte, error) {
	s.start += s.size
	for s.size = 0; ; {
		if s.start = jsonwire.SkipSpace(s.in.Unread(), s.start); len(s.held()) > 0 {
			break
		} else if !s.fill() {
			return nil, s.ended(io.EOF)
		}
	}
	s.machine.Scanner.Reset(jsonwire.MaxDepth)
	end, status := s.machine.ScanPiece(s.held(), 0)
	for status == jsonwire.Partial && s.fill() {
		end, status = s.machine.ScanPiece(s.held(), end)
	}
	if s.readErr == io.EOF {
		status = s.machine.Scanner.AtEOF(status)
	}
	// Only white space ends a bare word, or else 007 and 2024-01-02 would be sequences.
	if first := s.held()[0]; status == jsonwire.Complete && first != '"' && first|0x20 != '{' {
		for end == len(s.held()) && s.fill() {
		}
		if end < len(s.held()) && !jsonwire.IsSpace(s.held()[end]) {
			status = jsonwire.Invalid
		}
	}
	switch status {
	case jsonwire.Partial:
		return nil, s.ended(faultAt(len(s.held()), errCutShort))
	case jsonwire.TooDeep:
		return nil, faultAt(end, errTooDeep)
	case jsonwire.Invalid:
		return nil, syntaxFault(s.held(), end)
	}
	s.size = end
	return s.held()[:end], checkUTF8(s.held()[:end])
}

// syntaxFault words the fault that the scanner found at an offset of text.
func syntaxFault(text []byte, offset int) error {
	cause := jsonwire.SyntaxError(text)
	// The scanner stops at the start of a word or an escape, but the message names a character within it.
	if e, ok := cause.(*json.SyntaxError); ok {
		_, size := utf8.DecodeLastRune(text[:min(int(e.Offset), len(text))])
		offset = max(offset, int(e.Offset)-size)
	}
	switch r, size := utf8.DecodeRune(text[offset:]); {
	case r == 0:
		cause = errors.New("a zero byte: the input is binary, UTF-32, or UTF-16 without a byte order mark")
	case r == '\uFEFF':
		cause = errors.New("a byte order mark within the text")
	case r == utf8.RuneError && size == 1 && utf8.FullRune(text[offset:]):
		cause = fmt.Errorf("invalid byte 0x%02x: the input is binary, or not in UTF-8", text[offset])
	case size > 1:
		cause = fmt.Errorf("invalid character %q", r)
	}
	return faultAt(offset, cause)
}

func checkUTF8(text []byte) error {
	if utf8.Valid(text) {
		return nil
	}
	for i := 0; ; {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			return faultInJSON(text, i, errUTF8)
		}
		i += size
	}
}
