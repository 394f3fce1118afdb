package gobguard

import (
	"go/token"
	"reflect"

	"github.com/mach/mach/internal/plan"
)

// layout is how encoding/gob reads a described type into one Go type. The Go type
// matters because that package reads a skipped interface by other rules, and
// reuses what it compiled for a Go type. A walk that parted from it at either
// would check other bytes than those that it takes for counts.
type layout struct {
	kind      kind
	skipped   bool // nothing receives the value
	mayPanic  bool // input can bring an unhashable key, or a field behind a nil embedded pointer
	length    uint64
	key, elem *layout
	fields    []*layout
}

// pairing is a described type and its destination, which is nil if the value is skipped.
type pairing struct {
	id     typeID
	target reflect.Type
}

// anyTarget stands for a destination that changes nothing in how a value is read,
// or that encoding/gob will refuse before it reads the value.
var anyTarget = reflect.TypeFor[any]()

var predefinedLayouts = [...]layout{
	oneUint: {kind: oneUint}, twoUints: {kind: twoUints}, counted: {kind: counted}, inInterface: {kind: inInterface},
}

var skippedInterface = layout{kind: inInterface, skipped: true}

// scope holds the layouts that encoding/gob compiles together: those of one
// struct's received fields, or of one skipped field.
type scope struct {
	layouts map[pairing]*layout
	first   map[reflect.Type]typeID // the description that each Go type met first
}

// layoutOf returns the layout of a whole value.
func (g *Guard) layoutOf(at int, p pairing) *layout {
	if l := g.layouts[p]; l != nil {
		return l
	}
	l := g.pair(at, p, &scope{}, 0)
	g.remember(p, l)
	return l
}

func (g *Guard) remember(p pairing, l *layout) {
	if g.layouts == nil {
		g.layouts = map[pairing]*layout{}
	}
	g.layouts[p] = l
	if len(g.late.descriptions) > 0 {
		g.late.layouts = append(g.late.layouts, p)
	}
}

func (g *Guard) pair(at int, p pairing, s *scope, depth int) *layout {
	d := g.lookUp(at, p.id)
	if d.kind == undefined {
		g.refusef(at, "type %d is of no kind", d.id)
	}
	base := anyTarget
	if p.target != nil {
		base = baseType(p.target)
		g.checkReuse(at, p, base, s)
	}
	switch {
	case d.kind == inInterface && p.target == nil:
		return &skippedInterface
	case d.kind <= inInterface:
		return &predefinedLayouts[d.kind]
	case depth >= MaxDepth:
		g.refuseDepth(at, MaxDepth)
	case d.kind == structure:
		return g.pairStruct(at, p, d, base, depth)
	}
	if l := s.layouts[p]; l != nil {
		return l
	}
	g.charge(at)
	l := &layout{kind: d.kind, length: d.length}
	if s.layouts == nil {
		s.layouts = map[pairing]*layout{}
	}
	s.layouts[p] = l
	key, elem := elementTypes(p.target, base)
	if d.kind == mapping {
		l.mayPanic = key != nil && shapeOf(key).open
		l.key = g.pair(at, pairing{d.key, key}, s, depth+1)
	}
	l.elem = g.pair(at, pairing{d.elem, elem}, s, depth+1)
	return l
}

func (g *Guard) pairStruct(at int, p pairing, d *description, base reflect.Type, depth int) *layout {
	if l := g.layouts[p]; l != nil {
		return l
	}
	l := &layout{kind: structure, fields: make([]*layout, len(d.fields))}
	g.remember(p, l)
	var received scope
	for i, f := range d.fields {
		if target, promoted := fieldType(p.target, base, f.name); target != nil {
			l.mayPanic = l.mayPanic || promoted
			l.fields[i] = g.pair(at, pairing{f.id, target}, &received, depth+1)
		} else {
			l.fields[i] = g.pair(at, pairing{f.id, nil}, &scope{}, depth+1)
		}
	}
	return l
}

// charge counts a step of work on descriptions, and keeps the sum in proportion
// to their size. Fields that share a deep type would make it quadratic.
func (g *Guard) charge(at int) {
	const allowance = 1024
	if g.work++; g.work > allowance+g.described {
		g.refusef(at, "type descriptions are too intricate")
	}
}

// checkReuse refuses a second description for a Go type if it disagrees with the
// first, since encoding/gob reads both by the first.
func (g *Guard) checkReuse(at int, p pairing, base reflect.Type, s *scope) {
	switch base.Kind() {
	case reflect.Struct, reflect.Array, reflect.Slice, reflect.Map:
	default:
		return
	}
	first, ok := s.first[p.target]
	if !ok {
		if s.first == nil {
			s.first = map[reflect.Type]typeID{}
		}
		s.first[p.target] = p.id
	} else if first != p.id && !g.readsAs(at, p.id, first, map[[2]typeID]bool{}, 0) {
		g.refusef(at, "cannot decode two different types into %v within one struct", p.target)
	}
}

// readsAs reports whether every value of type id means the same when read as type other.
func (g *Guard) readsAs(at int, id, other typeID, assumed map[[2]typeID]bool, depth int) bool {
	if id == other || assumed[[2]typeID{id, other}] {
		return true
	}
	if depth >= MaxDepth {
		g.refuseDepth(at, MaxDepth)
	}
	assumed[[2]typeID{id, other}] = true
	g.charge(at)
	a, b := g.lookUp(at, id), g.lookUp(at, other)
	if min(id, other) < firstUserID || a.kind != b.kind || a.length != b.length || len(a.fields) > len(b.fields) {
		return false
	}
	for i, f := range a.fields {
		g.charge(at)
		if f.name != b.fields[i].name || !g.readsAs(at, f.id, b.fields[i].id, assumed, depth+1) {
			return false
		}
	}
	return g.readsAs(at, a.key, b.key, assumed, depth+1) && g.readsAs(at, a.elem, b.elem, assumed, depth+1)
}

// maxPointers ends the descent into a pointer type that points to itself.
const maxPointers = 100

func baseType(t reflect.Type) reflect.Type {
	for i := 0; i < maxPointers && t.Kind() == reflect.Pointer; i++ {
		t = t.Elem()
	}
	return t
}

func elementTypes(target, base reflect.Type) (key, elem reflect.Type) {
	switch {
	case target == nil:
		return nil, nil
	case base.Kind() == reflect.Map:
		return base.Key(), base.Elem()
	case base.Kind() == reflect.Array || base.Kind() == reflect.Slice:
		return anyTarget, base.Elem()
	}
	return anyTarget, anyTarget
}

func fieldType(target, base reflect.Type, name string) (t reflect.Type, promoted bool) {
	switch {
	case target == nil:
		return nil, false
	case base.Kind() != reflect.Struct:
		return anyTarget, false
	}
	f := exportedFields(base)[name]
	return f.Type, f.promoted
}

type targetField struct {
	Type     reflect.Type
	promoted bool
}

var fieldsByType plan.Cache[map[string]targetField]

// exportedFields returns those that FieldByName finds in a struct, which would search all for each name.
func exportedFields(t reflect.Type) map[string]targetField {
	return *fieldsByType.GetOrBuild(plan.Key{Type: plan.TypeWord(t)}, func() *map[string]targetField {
		fields := map[string]targetField{}
		for _, f := range reflect.VisibleFields(t) {
			if token.IsExported(f.Name) { // as in encoding/gob; reflect has another view of a name that StructOf took
				fields[f.Name] = targetField{f.Type, len(f.Index) > 1}
			}
		}
		return &fields
	})
}
