// Package infer reads a user's JSON or NDJSON and makes the Go type that holds it.
package infer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mach/mach/bench/internal/cases"
)

// Of a longer series of messages, a sample within these bounds is measured.
const (
	maxMessages     = 1000
	maxMessageBytes = 1 << 20
)

// A Sample is the messages of a file, decoded into their inferred type.
type Sample struct {
	cases.Specimen
	Notes []string // what a reader of the results should know about the type
}

// File reads one JSON value, or several that follow one another.
func File(path string) (Sample, error) {
	stored, err := os.ReadFile(path)
	if err != nil {
		return Sample{}, err
	}
	return Parse(path, stored)
}

// Parse is File for bytes that are already read. An error begins with name:line:column.
func Parse(name string, stored []byte) (Sample, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), stored)
	if err != nil {
		return Sample{}, fmt.Errorf("%s: %w", name, err)
	}
	root := new(shape)
	messages, offset, err := split(text, root)
	if err != nil {
		return Sample{}, Located(name, text, offset, err)
	}
	sample, err := decode(messages, root, len(text))
	if err != nil {
		return Sample{}, fmt.Errorf("%s: %w", name, err)
	}
	return sample, nil
}

// split returns the values of a text and shows them to root, or else returns the offset
// of the first fault.
func split(text []byte, root *shape) (messages []json.RawMessage, offset int, err error) {
	for rest := text; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r == 0 || r == utf8.RuneError && size == 1 {
			return nil, len(text) - len(rest), fmt.Errorf("the byte %#02x is not UTF-8 text: save the file as UTF-8, or as UTF-16 with a byte order mark", rest[0])
		}
		rest = rest[size:]
	}
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		start := int(decoder.InputOffset())
		var message json.RawMessage
		switch err := decoder.Decode(&message); {
		case err == nil:
			tokens := json.NewDecoder(bytes.NewReader(message))
			tokens.UseNumber()
			if err := root.observe(tokens, 0); err != nil {
				return nil, int(decoder.InputOffset()+tokens.InputOffset()) - len(message) - 1, err
			}
			messages = append(messages, message)
		case err == io.EOF && len(messages) == 0:
			return nil, 0, errors.New("the file holds no JSON value")
		case err == io.EOF:
			return messages, 0, nil
		case err == io.ErrUnexpectedEOF:
			return nil, len(bytes.TrimRight(text, " \t\r\n")), errors.New("the file ends within a JSON value")
		default:
			// A Decoder's offsets drift from value to value; those of Unmarshal are exact.
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], &message)); ok {
				return nil, start + int(syntax.Offset) - 1, syntax
			}
			return nil, start, err
		}
	}
}

// Located puts name:line:column before a fault of a text. Lines and characters count from 1.
func Located(name string, text []byte, offset int, fault error) error {
	before := text[:offset]
	line, column := 1+bytes.Count(before, []byte("\n")), 1+utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("%s:%d:%d: %w", name, line, column, fault)
}

func decode(messages []json.RawMessage, root *shape, size int) (sample Sample, err error) {
	var b builder
	t := b.typeOf(root, "$", 0, false)
	if sample.Notes = b.notes; b.rounded {
		sample.Notes = append(sample.Notes, "The file has numbers that a float64 may not keep. The generic jobs round them, in every format.")
	}
	stride := max((len(messages)-1)/maxMessages, size/maxMessageBytes) + 1
	var specimens []cases.Specimen
	// A fixed step would meet only one kind of message where kinds take turns.
	random := rand.New(rand.NewPCG(1, 0))
	for group := range slices.Chunk(messages, stride) {
		pick := random.IntN(len(group))
		// A line's end is the same work whichever system saved the file. No string holds a bare CR.
		text := bytes.ReplaceAll(group[pick], []byte("\r\n"), []byte("\n"))
		value := reflect.New(t).Interface()
		if err := json.Unmarshal(text, value); err != nil {
			return sample, fmt.Errorf("value %d fits no Go type: %w", len(specimens)*stride+pick+1, err)
		}
		specimens = append(specimens, cases.Specimen{Value: value, JSON: text, Target: cases.ZeroedOf(t)})
	}
	if len(specimens) < len(messages) {
		sample.Notes = append(sample.Notes, fmt.Sprintf("Of the %d messages, %d from throughout the file are measured.", len(messages), len(specimens)))
	}
	sample.Specimen = cases.Together(specimens)
	return sample, nil
}
