package gobguard

import (
	"errors"
	"fmt"

	"github.com/mach/mach/internal/limit"
)

type typeID int32

const (
	interfaceID = 8
	firstUserID = 64

	// maxDescribed bounds the bytes of the descriptions in one stream.
	maxDescribed = 1 << 20
)

// kind is the way in which a value is laid out.
type kind uint8

const (
	undefined   kind = iota
	oneUint          // bool, integer, float
	twoUints         // complex
	counted          // string, bytes, the output of a marshal method
	inInterface      // a name, descriptions, a type id, a length and a value
	array
	slice
	mapping
	structure
)

// description is what a sender says of one type.
type description struct {
	id        typeID
	kind      kind
	key, elem typeID
	length    uint64 // of an array
	fields    []field
	encoded   string // as it came, with its id; empty for a struct
}

type field struct {
	name string
	id   typeID
}

// predefined holds bool, int, uint, float, bytes, string, complex and interface.
var predefined = [...]description{
	1: {id: 1, kind: oneUint}, 2: {id: 2, kind: oneUint}, 3: {id: 3, kind: oneUint}, 4: {id: 4, kind: oneUint},
	5: {id: 5, kind: counted}, 6: {id: 6, kind: counted}, 7: {id: 7, kind: twoUints},
	interfaceID: {id: interfaceID, kind: inInterface},
}

// ErrRedefined is wrapped by the error for a second description of one type id.
var ErrRedefined = errors.New("type is described twice")

func (g *Guard) lookUp(at int, id typeID) *description {
	if id > 0 && int(id) < len(predefined) {
		return &predefined[id]
	}
	d := g.descriptions[id]
	if d == nil {
		g.refusef(at, "type %d is not described", id)
	}
	return d
}

// part is a member of a description, which is itself encoded as a struct.
type part uint8

const (
	commonPart part = iota // a struct of namePart and ownIDPart
	namePart
	ownIDPart
	keyPart
	elemPart
	lengthPart
	fieldsPart
)

// variants lists the fields of a description, of which one is present.
var variants = [...]struct {
	kind  kind
	parts []part
}{
	{array, []part{commonPart, elemPart, lengthPart}},
	{slice, []part{commonPart, elemPart}},
	{structure, []part{commonPart, fieldsPart}},
	{mapping, []part{commonPart, keyPart, elemPart}},
	{counted, []part{commonPart}}, // GobEncoder
	{counted, []part{commonPart}}, // BinaryMarshaler
	{counted, []part{commonPart}}, // TextMarshaler
}

// define reads the description whose negated id is at start.
func (g *Guard) define(start int) int {
	negated, at := g.typeID(start)
	d := &description{id: -negated}
	if d.id < firstUserID {
		g.refusef(start, "type id %d is reserved", d.id)
	}
	if g.descriptions[d.id] != nil {
		g.refuse(start, ErrRedefined)
	}
	variant, at := g.nextField(at, -1, len(variants))
	if variant >= 0 {
		d.kind = variants[variant].kind
		at = g.parts(at, variants[variant].parts, d)
		if variant, at = g.nextField(at, variant, len(variants)); variant >= 0 {
			g.refusef(start, "type %d is of two kinds", d.id)
		}
	}
	if g.described += at - start; g.described > maxDescribed {
		g.refuse(start, fmt.Errorf("%w: type descriptions exceed %d bytes", limit.ErrTooLarge, maxDescribed))
	}
	if d.kind != structure {
		d.encoded = string(g.frame[start:at])
	}
	if g.descriptions == nil {
		g.descriptions = map[typeID]*description{}
	}
	g.descriptions[d.id] = d
	if g.inValue {
		g.late.descriptions = append(g.late.descriptions, d.id)
		g.late.described += at - start
	}
	return at
}

func (g *Guard) parts(at int, parts []part, d *description) int {
	for i := -1; ; {
		if i, at = g.nextField(at, i, len(parts)); i < 0 {
			return at
		}
		switch parts[i] {
		case commonPart:
			at = g.parts(at, []part{namePart, ownIDPart}, d)
		case namePart:
			_, at = g.counted(at)
		case ownIDPart:
			_, at = g.typeID(at)
		case keyPart:
			d.key, at = g.typeID(at)
		case elemPart:
			d.elem, at = g.typeID(at)
		case lengthPart:
			d.length, at = g.uint(at)
			d.length = uint64(signed(d.length))
		case fieldsPart:
			d.fields, at = g.fields(at)
		}
	}
}

func (g *Guard) fields(start int) ([]field, int) {
	const nameField, fieldsOfField, usualFields = 0, 2, 16
	count, at := g.uint(start)
	fields := make([]field, 0, min(count, usualFields))
	for range count {
		var f field
		for i := -1; ; {
			if i, at = g.nextField(at, i, fieldsOfField); i < 0 {
				break
			}
			if i == nameField {
				start, at = g.counted(at)
				f.name = string(g.frame[start:at])
			} else {
				f.id, at = g.typeID(at)
			}
		}
		if f.name == "" {
			g.refusef(at, "field has no name")
		}
		fields = append(fields, f)
	}
	return fields, at
}
