package suites

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/buger/jsonparser"
	"github.com/bytedance/sonic"
	sonicast "github.com/bytedance/sonic/ast"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"github.com/valyala/fastjson"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/json/ast"
)

// A place is one path, spelt beforehand for each library.
type place struct {
	path              []any
	dotted            string
	keys, withBracket []string
}

func placeOf(path []any) place {
	p := place{path: path}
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

// A partLibrary works on parts of a document. A lookup reports whether it found
// its value, and adds the value's text to *seen if that is not nil.
type partLibrary struct {
	name string
	role harness.Role
	get  func(text []byte, at *place, seen *[]string) bool
	// parse validates text and looks up each place.
	parse func(text []byte, places []place, seen *[]string) bool
	// set returns a new text with newValue at each place.
	set func(text []byte, places []place) ([]byte, error)
}

const newValue = "redacted"

var newValueText = []byte(`"` + newValue + `"`)

// asString spares a peer the copy. The texts are never written to.
func asString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// note is how a lookup ends.
func note[Text string | []byte](seen *[]string, text Text) bool {
	if seen != nil {
		*seen = append(*seen, string(text))
	}
	return len(text) > 0
}

func partLibraries() []partLibrary {
	return []partLibrary{machParts(), tidwallParts, sonicParts, fastjsonParts(), jsonparserParts}
}

func machParts() partLibrary {
	var edits ast.Edits
	return partLibrary{
		name: mach.name, role: harness.Subject,
		get: func(text []byte, at *place, seen *[]string) bool {
			n, _ := ast.Get(text, at.path...)
			return note(seen, n.Raw())
		},
		parse: func(text []byte, places []place, seen *[]string) bool {
			root, err := ast.Parse(text)
			found := err == nil
			for i := range places {
				found = found && note(seen, root.Get(places[i].path...).Raw())
			}
			return found
		},
		set: func(text []byte, places []place) ([]byte, error) {
			if len(places) == 1 {
				return ast.Set(text, newValue, places[0].path...)
			}
			edits.Reset()
			for i := range places {
				edits.Set(newValue, places[i].path...)
			}
			return edits.Apply(text)
		},
	}
}

// getAndCopy is about the least that a Set to new bytes could cost.
var getAndCopy = partLibrary{
	name: "get+copy", role: harness.Shown,
	set: func(text []byte, places []place) ([]byte, error) {
		_, err := ast.Get(text, places[0].path...)
		return bytes.Clone(text), err
	},
}

var tidwallParts = partLibrary{
	name: "gjson/sjson",
	get: func(text []byte, at *place, seen *[]string) bool {
		return note(seen, gjson.Get(asString(text), at.dotted).Raw)
	},
	parse: func(text []byte, places []place, seen *[]string) bool {
		found := gjson.ValidBytes(text)
		for i := range places {
			found = found && note(seen, gjson.Get(asString(text), places[i].dotted).Raw)
		}
		return found
	},
	set: func(text []byte, places []place) (_ []byte, err error) {
		for i := 0; i < len(places) && err == nil; i++ {
			// After the first edit the text is sjson's own.
			text, err = sjson.SetBytesOptions(text, places[i].dotted, newValue, &sjson.Options{Optimistic: true, ReplaceInPlace: i > 0})
		}
		return text, err
	},
}

func noteSonic(seen *[]string, n *sonicast.Node) bool {
	if seen == nil {
		return n.Exists()
	}
	text, _ := n.Raw()
	return note(seen, text)
}

var sonicParts = partLibrary{
	name: "sonic",
	get: func(text []byte, at *place, seen *[]string) bool {
		n, err := sonic.GetFromString(asString(text), at.path...)
		return err == nil && noteSonic(seen, &n)
	},
	parse: func(text []byte, places []place, seen *[]string) bool {
		root, err := sonic.GetFromString(asString(text))
		found := err == nil
		for i := range places {
			found = found && noteSonic(seen, root.GetByPath(places[i].path...))
		}
		return found
	},
	set: func(text []byte, places []place) ([]byte, error) {
		root := sonicast.NewRaw(asString(text))
		for i := range places {
			n := root.GetByPath(places[i].path...)
			if !n.Exists() {
				return nil, errors.New("not found")
			}
			*n = sonicast.NewString(newValue)
		}
		return root.MarshalJSON()
	},
}

// fastjsonParts reuses its parser and arena, as that library advises.
func fastjsonParts() partLibrary {
	var parser fastjson.Parser
	var arena fastjson.Arena
	found := func(seen *[]string, v *fastjson.Value) bool {
		return v != nil && (seen == nil || note(seen, v.MarshalTo(nil)))
	}
	return partLibrary{
		name: "fastjson",
		get: func(text []byte, at *place, seen *[]string) bool {
			root, _ := parser.ParseBytes(text)
			return found(seen, root.Get(at.keys...))
		},
		parse: func(text []byte, places []place, seen *[]string) bool {
			root, err := parser.ParseBytes(text)
			all := err == nil
			for i := range places {
				all = all && found(seen, root.Get(places[i].keys...))
			}
			return all
		},
		set: func(text []byte, places []place) ([]byte, error) {
			root, err := parser.ParseBytes(text)
			if err != nil {
				return nil, err
			}
			arena.Reset()
			for i := range places {
				keys := places[i].keys
				root.Get(keys[:len(keys)-1]...).Set(keys[len(keys)-1], arena.NewString(newValue))
			}
			return root.MarshalTo(make([]byte, 0, len(text)+len(places)*len(newValueText))), nil
		},
	}
}

func jsonparserGet(text []byte, at *place, seen *[]string) bool {
	value, kind, _, err := jsonparser.Get(text, at.withBracket...)
	if seen != nil && kind == jsonparser.String {
		value = fmt.Appendf(nil, `"%s"`, value)
	}
	note(seen, value)
	return err == nil
}

var jsonparserParts = partLibrary{
	name: "jsonparser",
	get:  jsonparserGet,
	parse: func(text []byte, places []place, seen *[]string) bool {
		found := gjson.ValidBytes(text) // it has no validator of its own
		for i := range places {
			found = found && jsonparserGet(text, &places[i], seen)
		}
		return found
	},
	set: func(text []byte, places []place) (_ []byte, err error) {
		for i := 0; i < len(places) && err == nil; i++ {
			text, err = jsonparser.Set(text, newValueText, places[i].withBracket...)
		}
		return text, err
	},
}
