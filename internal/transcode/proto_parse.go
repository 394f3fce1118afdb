package transcode

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/kernel"
)

// encodeJSON returns the message that a valid text stands for. It may overwrite parts of the text.
// If the text was made from another format, no tag in it is a key that the user wrote.
func (c *converter) encodeJSON(text []byte, made bool) ([]byte, error) {
	tree, md, w := &c.tree, c.Schema.message.Descriptor(), &c.wire
	if err := tree.index(text); err != nil {
		return nil, err
	}
	w.preparer, w.b = preparer{tree, c.Schema}, w.b[:0]
	if err := w.message(0, md); err != nil {
		return nil, err
	}
	for at := 0; made && at < len(tree.tokens); at++ {
		if err := tree.checkUntagged(at); err != nil {
			return nil, err
		}
	}
	if w.object(0, md) {
		return w.b, nil
	}
	data, err := c.Schema.appendOfficially(w.b[:0], text, md)
	if err == nil {
		return data, nil
	}
	for at := range tree.tokens { // protojson may take half of a surrogate pair for the end of the text
		if tree.first(at) != '"' {
			continue
		} else if _, err := tree.unquote(at, &tree.valueScratch); err != nil {
			return nil, tree.fault(at, err)
		}
	}
	return nil, locateInJSON(text, withoutPrefix(err))
}

// appendOfficially has protojson, which holds every rule, read a message.
func (s *Schema) appendOfficially(dst, text []byte, md protoreflect.MessageDescriptor) ([]byte, error) {
	m := dynamicpb.NewMessage(md)
	if err := (protojson.UnmarshalOptions{Resolver: s.types}).Unmarshal(text, m); err != nil {
		return dst, err
	}
	return encoding.Append(dst, m)
}

// checkUntagged refuses an object with a tag that no field has taken off, and that a map or a
// Struct would take for a key.
func (t *jsonTree) checkUntagged(at int) error {
	if !t.tokens[at].Opens() || t.first(at) != '{' {
		return nil
	} else if tag := t.soleKey(at); isTag(tag) {
		return t.fault(at, fmt.Errorf("the field cannot hold this %s", tag))
	} else if string(tag) == floatTag {
		return t.fault(at, fmt.Errorf("the field cannot hold %s", bytes.Trim(t.raw(at+2), `"`)))
	}
	for value := range t.values(at) {
		if hasKeyPrefix(t.raw(value - 1)[1:]) {
			return t.fault(value-1, errors.New("the key must be a string"))
		}
	}
	return nil
}

var lineAndColumn = regexp.MustCompile(`(?s)^(?:syntax error )?\(line (\d+):(\d+)\): (.*)`)

// locateInJSON makes a fault of an error of protojson, which has its place only in its wording.
func locateInJSON(text []byte, err error) error {
	const causeShown = 200 // bytes; it may quote a value of any length
	match := lineAndColumn.FindStringSubmatch(err.Error())
	if match == nil {
		return faultAt(0, err)
	}
	line, _ := strconv.Atoi(match[1])
	column, _ := strconv.Atoi(match[2])
	rest := text
	for range line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	for range column - 1 {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	cause := match[3][:kernel.WholeRunes([]byte(match[3]), causeShown)]
	return faultInJSON(text, len(text)-len(rest), errors.New(cause))
}

// preparer goes through a text beside its schema before protojson does. It refuses the
// numbers that protojson would round, and takes off the tags that suit their fields, by
// blanking them, so that nothing moves. All other faults are left to protojson.
type preparer struct {
	*jsonTree
	schema *Schema
}

func (p preparer) message(at int, md protoreflect.MessageDescriptor) error {
	switch formOf(md) {
	case asField:
		return p.field(at, md.Fields().Get(0))
	case asChoice:
		return p.choice(at)
	case asText:
		if md.FullName() == timestampName {
			p.untag(at, timeTag)
		}
		return nil
	case asAny:
		return p.any(at)
	}
	return p.members(at, func(key string, value int) error {
		if fd := p.fieldOf(md, key); fd != nil {
			return p.field(value, fd)
		}
		return nil
	})
}

// members calls visit for each member, if the value is an object.
func (p preparer) members(at int, visit func(key string, value int) error) error {
	if p.first(at) != '{' {
		return nil
	}
	for value := range p.values(at) {
		key, _ := p.unquote(value-1, &p.keyScratch)
		if err := visit(alloc.AsString(key), value); err != nil {
			return err
		}
	}
	return nil
}

func (p preparer) fieldOf(md protoreflect.MessageDescriptor, key string) protoreflect.FieldDescriptor {
	if len(key) > 2 && key[0] == '[' {
		if extension, err := p.schema.types.FindExtensionByName(protoreflect.FullName(key[1 : len(key)-1])); err == nil {
			return extension.TypeDescriptor()
		}
	} else if fd := md.Fields().ByJSONName(key); fd != nil {
		return fd
	}
	return md.Fields().ByTextName(key)
}

// choice checks a Value, in which every number becomes a float64.
func (p preparer) choice(at int) error {
	if c := p.first(at); c == '-' || c-'0' <= 9 {
		return p.float(at, 64)
	}
	for value := range p.values(at) {
		if err := p.choice(value); err != nil {
			return err
		}
	}
	return nil
}

func (p preparer) any(at int) error {
	var held protoreflect.MessageType
	_ = p.members(at, func(key string, value int) error {
		if key == anyTypeKey && p.first(value) == '"' {
			url, _ := p.unquote(value, &p.valueScratch)
			held, _ = p.schema.types.FindMessageByURL(string(url))
		}
		return nil
	})
	if held == nil {
		return nil
	} else if formOf(held.Descriptor()) == asObject {
		return p.message(at, held.Descriptor())
	}
	return p.members(at, func(key string, value int) error {
		if key == anyValueKey {
			return p.message(value, held.Descriptor())
		}
		return nil
	})
}

func (p preparer) field(at int, fd protoreflect.FieldDescriptor) error {
	if fd.IsMap() {
		return p.members(at, func(_ string, value int) error {
			if key := p.raw(value - 1); fd.MapKey().Kind() != protoreflect.StringKind && hasKeyPrefix(key[1:]) {
				blank(key[:len(keyPrefix)])
				key[len(keyPrefix)] = '"'
			}
			return p.single(value, fd.MapValue())
		})
	} else if !fd.IsList() {
		return p.single(at, fd)
	}
	for element := range p.values(at) {
		if err := p.single(element, fd); err != nil {
			return err
		}
	}
	return nil
}

func (p preparer) single(at int, fd protoreflect.FieldDescriptor) error {
	switch fd.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return p.message(at, fd.Message())
	case protoreflect.FloatKind:
		return p.float(at, 32)
	case protoreflect.DoubleKind:
		return p.float(at, 64)
	case protoreflect.BytesKind:
		p.untag(at, binaryTag)
	}
	return nil
}

func (p preparer) float(at, bitSize int) error {
	if p.tokens[at].Opens() {
		p.untag(at, floatTag)
		return nil
	}
	number := p.raw(at)
	if number[0] == '"' {
		number, _ = p.unquote(at, &p.valueScratch)
	}
	if !jsonwire.IsNumber(number) {
		return nil
	}
	_, err := parseFloat(alloc.AsString(number), bitSize, p.lossy)
	return p.fault(at, err)
}

// untag leaves only the string of a value that has the tag.
func (p preparer) untag(at int, tag string) {
	if string(p.soleKey(at)) == tag {
		blank(p.text[p.tokens[at].Offset():p.tokens[at+2].Offset()])
		blank(p.text[p.tokens[at+2].End():p.tokens[at+3].End()])
	}
}

// blank turns text into white space with the same lines.
func blank(text []byte) {
	for i, c := range text {
		text[i] = min(c, ' ')
	}
}
