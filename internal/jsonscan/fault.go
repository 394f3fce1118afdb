package jsonscan

import (
	"encoding/json"
	"errors"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonwire"
)

const (
	// shortLead is how much text encoding/json reads sooner than it can be passed over.
	shortLead = 512
	// faultReach covers the rest of the token or escape at which a scan stops.
	faultReach = 16
)

// opening returns a text that leads to a state within the container that a bracket opens,
// or at the top level.
func opening(bracket byte, state jsonwire.State) string {
	switch {
	case state == jsonwire.InString:
		return opening(bracket, jsonwire.BeforeValue) + `"`
	case state == jsonwire.AfterValue:
		return opening(bracket, jsonwire.BeforeValue) + `""`
	case bracket == 0:
		return ""
	case bracket == '[' && state == jsonwire.BeforeValue:
		return "[0,"
	}
	return string(bracket) + [jsonwire.Checkpoints]string{
		jsonwire.BeforeKey: `"":0,`, jsonwire.InKey: `"`, jsonwire.BeforeColon: `""`, jsonwire.BeforeValue: `"":`,
	}[state]
}

func mayBeInNumber(c byte) bool {
	return c-'0' <= 9 || c == '+' || c == '-' || c == '.' || c|0x20 == 'e'
}

// SyntaxError returns the error of encoding/json for the input, in which [Machine.Validate]
// has stopped at an offset. That package is slow, so it is given only the text near the
// fault, after the least that leads to the same state.
func (m *Machine) SyntaxError(at int) error {
	data := m.Data
	cut := max(0, at-faultReach)
	for cut > 0 && mayBeInNumber(data[cut-1]) { // no opening ends within a number
		cut--
	}
	if cut < shortLead {
		return jsonwire.SyntaxError(data)
	}
	s := &m.Scanner
	s.Reset(jsonwire.MaxDepth)
	cut, _ = m.ScanPiece(data[:cut], 0)
	var text []byte
	for depth := 1; depth < s.Depth; depth++ {
		text = append(text, opening(s.Open[depth], jsonwire.BeforeValue)...)
	}
	text = append(text, opening(s.Open[s.Depth], s.State)...)
	passed := cut - len(text)
	end := min(jsonwire.SkipSpace(data, at)+faultReach, len(data))
	err := jsonwire.SyntaxError(alloc.Append(text, data[cut:end]))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		syntax.Offset += int64(passed)
	}
	return err
}
