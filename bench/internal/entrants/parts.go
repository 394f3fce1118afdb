package entrants

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/buger/jsonparser"
	"github.com/bytedance/sonic"
	sonicast "github.com/bytedance/sonic/ast"
	"github.com/minio/simdjson-go"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"github.com/valyala/fastjson"

	"github.com/mach/mach/json/ast"
)

// A Place is one path, spelt beforehand for each library.
type Place struct {
	Path              []any
	dotted            string
	keys, withBracket []string
}

// PlaceOf spells a path of keys and indexes.
func PlaceOf(path []any) Place {
	p := Place{Path: path}
	var escaped []string
	for _, element := range path {
		key := fmt.Sprint(element)
		p.keys, escaped = append(p.keys, key), append(escaped, gjson.Escape(key))
		if _, isIndex := element.(int); isIndex {
			key = "[" + key + "]"
		}
		p.withBracket = append(p.withBracket, key)
	}
	p.dotted = strings.Join(escaped, ".")
	return p
}

// Parts work on parts of a document; any may be nil. A lookup reports whether it found
// its value, and adds the value's text to *seen if that is not nil.
type Parts struct {
	Get func(text []byte, at *Place, seen *[]string) bool
	// Parse validates text and looks up each place.
	Parse func(text []byte, places []Place, seen *[]string) bool
	// Set returns a new text with NewValue at each place.
	Set func(text []byte, places []Place) ([]byte, error)
	// Edit finds the container of a place and stores NewValue in that node. It makes no text.
	Edit func(text []byte, at *Place) (container json.Marshaler, err error)
}

// NewValue is what Set stores.
const NewValue = "redacted"

var newValueText = []byte(`"` + NewValue + `"`)

// asString spares a peer the copy. The texts are never written to.
func asString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// note is how a lookup ends.
func note[Text string | []byte](seen *[]string, text Text) bool {
	if seen != nil {
		*seen = append(*seen, string(text))
	}
	return len(text) > 0
}

func machParts() Parts {
	var edits ast.Edits
	return Parts{
		Get: func(text []byte, at *Place, seen *[]string) bool {
			n, _ := ast.Get(text, at.Path...)
			return note(seen, n.Raw())
		},
		Parse: func(text []byte, places []Place, seen *[]string) bool {
			root, err := ast.Parse(text)
			found := err == nil
			for i := range places {
				found = found && note(seen, root.Get(places[i].Path...).Raw())
			}
			return found
		},
		Set: func(text []byte, places []Place) ([]byte, error) {
			if len(places) == 1 {
				return ast.Set(text, NewValue, places[0].Path...)
			}
			edits.Reset()
			for i := range places {
				edits.Set(NewValue, places[i].Path...)
			}
			return edits.Apply(text)
		},
		Edit: func(text []byte, at *Place) (json.Marshaler, error) {
			last := len(at.Path) - 1
			n, err := ast.Get(text, at.Path[:last]...)
			if err == nil {
				err = n.Set(NewValue, at.Path[last])
			}
			return &n, err
		},
	}
}

func gjsonParts() Parts {
	return Parts{
		Get: func(text []byte, at *Place, seen *[]string) bool {
			return note(seen, gjson.Get(asString(text), at.dotted).Raw)
		},
		Parse: func(text []byte, places []Place, seen *[]string) bool {
			found := gjson.ValidBytes(text)
			for i := range places {
				found = found && note(seen, gjson.Get(asString(text), places[i].dotted).Raw)
			}
			return found
		},
	}
}

func sjsonParts() Parts {
	return Parts{
		Set: func(text []byte, places []Place) (_ []byte, err error) {
			for i := 0; i < len(places) && err == nil; i++ {
				// After the first edit the text is sjson's own.
				text, err = sjson.SetBytesOptions(text, places[i].dotted, NewValue, &sjson.Options{Optimistic: true, ReplaceInPlace: i > 0})
			}
			return text, err
		},
	}
}

func noteSonic(seen *[]string, n *sonicast.Node) bool {
	if seen == nil {
		return n.Exists()
	}
	text, _ := n.Raw()
	return note(seen, text)
}

func sonicParts() Parts {
	return Parts{
		Get: func(text []byte, at *Place, seen *[]string) bool {
			n, err := sonic.GetFromString(asString(text), at.Path...)
			return err == nil && noteSonic(seen, &n)
		},
		Parse: func(text []byte, places []Place, seen *[]string) bool {
			root, err := sonic.GetFromString(asString(text))
			found := err == nil
			for i := range places {
				found = found && noteSonic(seen, root.GetByPath(places[i].Path...))
			}
			return found
		},
		Set: func(text []byte, places []Place) ([]byte, error) {
			root := sonicast.NewRaw(asString(text))
			for i := range places {
				n := root.GetByPath(places[i].Path...)
				if !n.Exists() {
					return nil, errors.New("not found")
				}
				*n = sonicast.NewString(NewValue)
			}
			return root.MarshalJSON()
		},
		Edit: func(text []byte, at *Place) (json.Marshaler, error) {
			last := len(at.Path) - 1
			n, err := sonic.GetFromString(asString(text), at.Path[:last]...)
			if err != nil {
				return nil, err
			} else if key, isKey := at.Path[last].(string); isKey {
				_, err = n.Set(key, sonicast.NewString(NewValue))
			} else {
				_, err = n.SetByIndex(at.Path[last].(int), sonicast.NewString(NewValue))
			}
			return &n, err
		},
	}
}

// fastjsonParts reuses its parser and arena, as that library advises.
func fastjsonParts() Parts {
	var parser fastjson.Parser
	var arena fastjson.Arena
	found := func(seen *[]string, v *fastjson.Value) bool {
		return v != nil && (seen == nil || note(seen, v.MarshalTo(nil)))
	}
	return Parts{
		Get: func(text []byte, at *Place, seen *[]string) bool {
			root, _ := parser.ParseBytes(text)
			return found(seen, root.Get(at.keys...))
		},
		Parse: func(text []byte, places []Place, seen *[]string) bool {
			root, err := parser.ParseBytes(text)
			all := err == nil
			for i := range places {
				all = all && found(seen, root.Get(places[i].keys...))
			}
			return all
		},
		Set: func(text []byte, places []Place) ([]byte, error) {
			root, err := parser.ParseBytes(text)
			if err != nil {
				return nil, err
			}
			arena.Reset()
			for i := range places {
				keys := places[i].keys
				root.Get(keys[:len(keys)-1]...).Set(keys[len(keys)-1], arena.NewString(NewValue))
			}
			return root.MarshalTo(make([]byte, 0, len(text)+len(places)*len(newValueText))), nil
		},
	}
}

func jsonparserGet(text []byte, at *Place, seen *[]string) bool {
	value, kind, _, err := jsonparser.Get(text, at.withBracket...)
	if seen != nil && kind == jsonparser.String {
		value = fmt.Appendf(nil, `"%s"`, value)
	}
	note(seen, value)
	return err == nil
}

func jsonparserParts() Parts {
	return Parts{
		Get: jsonparserGet,
		Parse: func(text []byte, places []Place, seen *[]string) bool {
			found := gjson.ValidBytes(text) // it has no validator of its own
			for i := range places {
				found = found && jsonparserGet(text, &places[i], seen)
			}
			return found
		},
		Set: func(text []byte, places []Place) (_ []byte, err error) {
			for i := 0; i < len(places) && err == nil; i++ {
				text, err = jsonparser.Set(text, newValueText, places[i].withBracket...)
			}
			return text, err
		},
	}
}

// simdjsonParts has no Set, since that library cannot replace every kind of value.
func simdjsonParts() Parts {
	var tape *simdjson.ParsedJson
	parse := func(text []byte, places []Place, seen *[]string) bool {
		var root simdjson.Iter
		var err error
		tape, root, err = simdjsonParse(text, tape)
		found := err == nil
		for i := range places {
			found = found && simdjsonFind(root, places[i].Path, seen)
		}
		return found
	}
	return Parts{Parse: parse, Get: func(text []byte, at *Place, seen *[]string) bool { return parse(text, []Place{*at}, seen) }}
}

func simdjsonFind(at simdjson.Iter, path []any, seen *[]string) bool {
	var object simdjson.Object
	var member simdjson.Element
	var array simdjson.Array
	for _, step := range path {
		if key, isKey := step.(string); isKey {
			if _, err := at.Object(&object); err != nil || object.FindKey(key, &member) == nil {
				return false
			}
			at = member.Iter
			continue
		}
		if _, err := at.Array(&array); err != nil {
			return false
		}
		elements := array.Iter()
		for range step.(int) {
			elements.Advance()
		}
		if kind, err := elements.AdvanceIter(&at); err != nil || kind == simdjson.TypeNone {
			return false
		}
	}
	if seen == nil {
		return true
	}
	text, err := at.MarshalJSON()
	return err == nil && note(seen, text)
}
