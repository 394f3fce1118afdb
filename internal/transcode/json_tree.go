package transcode

import (
	"bytes"
	"errors"
	"iter"
	"strings"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonscan"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/pack"
)

var errKeySpelling = errors.New(keyPrefix + " must be followed by a number, true, false, null, " + binaryTag + " or " + extensionTag)

// jsonTree is a valid text and the places of its tokens, which its methods take by number.
type jsonTree struct {
	machine *jsonscan.Machine
	lossy   bool // see [Job]
	text    []byte
	tokens  []jsonscan.Token

	item                     pack.Item
	keyScratch, valueScratch []byte
}

func (t *jsonTree) index(text []byte) error {
	if len(text) > jsonscan.MaxIndexed {
		return faultAt(0, errors.New("a JSON value of 2 GiB or more cannot be converted"))
	}
	t.text = text
	t.machine.SetInput(text)
	t.tokens, _ = t.machine.Index(t.tokens, jsonwire.MaxDepth)
	return nil
}

// first returns the first byte of a token.
func (t *jsonTree) first(at int) byte { return t.text[t.tokens[at].Offset()] }

// raw returns a key or a scalar as it is written.
func (t *jsonTree) raw(at int) []byte { return t.text[t.tokens[at].Offset():t.tokens[at].End()] }

// whole returns any value as it is written.
func (t *jsonTree) whole(at int) []byte {
	return t.text[t.tokens[at].Offset():t.tokens[at+t.tokens[at].Span()-1].End()]
}

func (t *jsonTree) fault(at int, err error) error {
	if err == nil {
		return nil
	}
	return faultInJSON(t.text, t.tokens[at].Offset(), err)
}

// values yields the elements of an array or the values of an object, whose keys are one
// token before them. A scalar has none.
func (t *jsonTree) values(at int) iter.Seq[int] {
	return func(yield func(int) bool) {
		keys := 0
		if t.first(at) == '{' {
			keys = 1
		}
		closer := at + t.tokens[at].Span() - 1
		for i := at + 1 + keys; i < closer && yield(i); i += t.tokens[i].Span() + keys {
		}
	}
}

// replacement is what half of a surrogate pair is unquoted as.
var replacement = []byte("\uFFFD")

// withoutReplacements takes every U+FFFD that was written on purpose out of a string in lower case.
var withoutReplacements = strings.NewReplacer("ufffd", "u0000", "\uFFFD", "?")

// unquote returns the content of a string, which may be built in *scratch.
func (t *jsonTree) unquote(at int, scratch *[]byte) ([]byte, error) {
	quoted := t.raw(at)
	if t.tokens[at].Plain() || bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	text, _ := jsonwire.Unquote(quoted, scratch)
	if bytes.Contains(text, replacement) {
		rest, _ := jsonwire.Unquote([]byte(withoutReplacements.Replace(strings.ToLower(string(quoted)))), new([]byte))
		if bytes.Contains(rest, replacement) {
			return nil, errors.New("UTF-8 cannot hold half of a surrogate pair")
		}
	}
	return text, nil
}

// soleKey returns the key of an object whose only member is a string, or else nil.
func (t *jsonTree) soleKey(at int) []byte {
	if t.tokens[at].Span() != 4 || t.first(at) != '{' || t.first(at+2) != '"' {
		return nil
	}
	key, _ := t.unquote(at+1, new([]byte)) // one that fails is no tag
	return key
}

// walk hands the items of a text to a sink.
func (t *jsonTree) walk(text []byte, to sink) error {
	if err := t.index(text); err != nil {
		return err
	}
	return t.value(0, to)
}

func (t *jsonTree) value(at int, to sink) error {
	if string(t.soleKey(at)) == timeTag {
		text, _ := t.unquote(at+2, &t.valueScratch) // one that fails is no time
		instant, err := parseTime(text)
		if err == nil {
			err = to.Time(instant)
		}
		return t.fault(at, err)
	}
	err := t.read(at)
	if err == nil {
		err = to.Value(&t.item)
	}
	class := t.item.Class
	if err != nil || class < pack.ClassArray {
		return t.fault(at, err)
	}
	for i := range t.values(at) {
		if class == pack.ClassMap {
			if err = t.readKey(i - 1); err == nil {
				err = to.Key(&t.item)
			}
			if err != nil {
				return t.fault(i-1, err)
			}
		}
		if err = t.value(i, to); err != nil {
			return err
		}
	}
	return t.fault(at, to.End(class))
}

// read sets t.item to what starts at a token.
func (t *jsonTree) read(at int) (err error) {
	switch t.first(at) {
	case 'n':
		t.item = pack.Item{Class: pack.ClassNull}
	case 'f':
		t.item = pack.Item{Class: pack.ClassBool}
	case 't':
		t.item = pack.Item{Class: pack.ClassBool, Bits: 1}
	case '"':
		t.item = pack.Item{Class: pack.ClassString}
		t.item.Text, err = t.unquote(at, &t.valueScratch)
	case '[':
		t.item = pack.Item{Class: pack.ClassArray, Bits: t.count(at)}
	case '{':
		if tag := t.soleKey(at); !isTag(tag) {
			t.item = pack.Item{Class: pack.ClassMap, Bits: t.count(at)}
		} else if t.item.Text, err = t.unquote(at+2, &t.valueScratch); err == nil {
			t.item, err = parseBytes(alloc.AsString(tag), t.item.Text)
		}
	default:
		t.item, err = parseNumber(alloc.AsString(t.raw(at)), t.lossy)
	}
	return err
}

func (t *jsonTree) count(at int) (n uint64) {
	for range t.values(at) {
		n++
	}
	return n
}

// readKey sets t.item to what a key stands for.
func (t *jsonTree) readKey(at int) error {
	key, err := t.unquote(at, &t.keyScratch)
	if t.item = (pack.Item{Class: pack.ClassString, Text: key}); err != nil || !hasKeyPrefix(key) {
		return err
	}
	inner, spelling := jsonTree{machine: t.machine}, key[len(keyPrefix):]
	if !jsonscan.Valid(spelling) || inner.index(spelling) != nil || string(inner.soleKey(0)) == timeTag {
		return errKeySpelling
	}
	if err = inner.read(0); err == nil && (inner.item.Class == pack.ClassString || inner.item.Class >= pack.ClassArray) {
		return errKeySpelling
	}
	t.item = inner.item
	return err
}
