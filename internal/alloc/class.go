package alloc

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/mach/mach/internal/plan"
)

// Use says how generated code takes memory from a [Slot].
type Use uint8

const (
	// Slab memory is cut up into slice elements or single values.
	Slab Use = iota
	// Objects are allocated one by one, and the span lists their addresses.
	Objects
	// Maps are like Objects, and the span lists empty maps.
	Maps
	// Entries are working memory, which is cleared and used again.
	Entries
)

// listed reports whether a span has addresses, and not the values themselves.
func (u Use) listed() bool { return u == Objects || u == Maps }

// levels is how many slots a nesting class has. Each depth has its own, since an open
// run holds all the room of its slot, and the depths from levels-1 on share the last.
const levels = 18

// Traits are the parts of a class other than its type.
type Traits struct {
	Use Use
	// Nests is set if a run of values may contain another run of the class.
	Nests bool
	// Exposed is set if user code is handed addresses within the values. Their
	// memory is then never cleared or used twice.
	Exposed bool
}

// Class is a type that generated code allocates. It has the same slots in every arena.
type Class struct {
	*plan.Type
	Traits
	Slot int // the first of its slots

	slice *plan.Type
	typed shortcuts
	size  divisor
}

var (
	classes   plan.Cache[Class]
	slotCount atomic.Int64
)

// ClassOf returns the class of t, which must not have size zero.
func ClassOf(t *plan.Type, traits Traits) *Class {
	variant, slots := uint64(traits.Use), 1
	if traits.Nests {
		variant, slots = variant|1<<8, levels
	}
	if traits.Exposed {
		variant |= 1 << 9
	}
	return classes.GetOrBuild(plan.Key{Type: plan.TypeWord(t.Type), Variant: variant}, func() *Class {
		return &Class{t, traits, int(slotCount.Add(int64(slots))) - slots, plan.TypeOf(reflect.SliceOf(t.Type)), shortcutsOf(t.Type), divisorOf(t.Bytes)}
	})
}

// SlotAt returns the slot for a run that starts in a frame of the given depth.
func (c *Class) SlotAt(depth uintptr) int {
	if c.Nests {
		return c.Slot + int(min(depth, levels-1))
	}
	return c.Slot
}

// view returns n values at p as a slice, which is valid until the header is used again.
func (c *Class) view(header *plan.Slice, p unsafe.Pointer, n int) reflect.Value {
	*header = plan.Slice{Data: p, Len: n, Cap: n}
	return c.slice.ValueAt(unsafe.Pointer(header))
}

// allocate returns kept, zeroed memory for at least n values.
func (a *Arena) allocate(c *Class, n int) (p unsafe.Pointer, capacity int) {
	if size := uintptr(n) * c.Bytes; c.Pointers == nil && (size <= ChunkSize || size > Piece) {
		// To the collector, all types without pointers are the same. Grow would clear them in one piece.
		p, capacity = makeSlice[uint64](int(size+7)/8), n
	} else if c.typed.allocate != nil && size <= ChunkSize {
		p, capacity = c.typed.allocate(n), n
	} else if n == 1 {
		p, capacity = c.New(), 1
	} else {
		h := &a.headers[0]
		c.view(h, nil, 0).Grow(n)
		p, capacity, h.Data = h.Data, h.Cap, nil
	}
	a.Keep(p)
	return p, capacity
}

// one returns a new item for the list of a span.
func (c *Class) one() unsafe.Pointer {
	if c.Use == Objects {
		return c.New()
	} else if c.typed.newMap != nil {
		return c.typed.newMap()
	}
	return reflect.MakeMap(c.Type.Type).UnsafePointer() // a map is one pointer
}

// move copies n values to dst, if that is not nil, and clears the originals if asked to.
func (a *Arena) move(c *Class, dst, src unsafe.Pointer, n int, clears bool) {
	switch size := uintptr(n) * c.Bytes; {
	case dst != nil || !clears:
	case c.typed.clear != nil && size <= Piece:
		c.typed.clear(src, n)
		return
	case size <= 512:
		c.Clear(src, n)
		return
	}
	step := perPiece(c.Bytes)
	for done := 0; done < n; done += step {
		offset := uintptr(done) * c.Bytes
		from := c.view(&a.headers[0], unsafe.Add(src, offset), min(step, n-done))
		if dst != nil {
			reflect.Copy(c.view(&a.headers[1], unsafe.Add(dst, offset), from.Len()), from)
		}
		if clears {
			from.Clear()
		}
	}
	a.headers[0].Data, a.headers[1].Data = nil, nil
}
