package pack

import (
	"fmt"
	"math"

	"github.com/mach/mach/internal/alloc"
)

// Class is what an [Item] is.
type Class = class

// The classes. Those from ClassArray on are containers.
const (
	ClassNull      = classNull
	ClassBool      = classBool
	ClassInt       = classInt
	ClassUint      = classUint
	ClassFloat     = classFloat
	ClassString    = classString
	ClassBinary    = classBinary
	ClassExtension = classExtension
	ClassArray     = classArray
	ClassMap       = classMap
)

// Item is a scalar, a text or the start of a container, for callers that have no Go type.
type Item struct {
	Class     Class
	Width     uint8 // of a number, in bytes
	Extension int8
	Bits      uint64 // a scalar's value or a container's count
	Text      []byte // of a string, a binary or an extension
}

// Peek reads until the next value is complete, and returns it. It consumes nothing, and
// checks only what it takes to find the end. An error's offset counts from the value.
func (s *Decoder) Peek() ([]byte, error) {
	size, err := s.measure()
	return s.Unread()[:size], err
}

// ItemReader reads one value item by item. A copy goes on from the same place.
type ItemReader struct{ r reader }

// Container is what an [ItemReader] has left of an array or a map.
type Container = container

// Items returns a reader of the value in data.
func (f *Format) Items(data []byte) ItemReader {
	return ItemReader{reader{format: f, data: data, maxDepth: MaxDepth}}
}

// Offset returns where the next item starts.
func (s *ItemReader) Offset() int { return s.r.pos }

// Skip checks and consumes one value.
func (s *ItemReader) Skip() error { return s.r.skip() }

// More reports whether another element or member follows, and else leaves the container.
func (s *ItemReader) More(c *Container) (bool, error) { return s.r.more(c) }

// Key reads the key of the next member.
func (s *ItemReader) Key(key *Item) (err error) {
	if s.r.format.isKSPack {
		*key = Item{Class: classString}
		key.Text, _, err = s.r.format.readKey(&s.r)
		return err
	}
	start := s.r.pos
	if _, err = s.Next(key); err == nil && key.Class >= classArray {
		return faultAt(start, fmt.Errorf("a key is %v", key.Class))
	}
	return err
}

// Next reads an item, and enters it if it is a container.
func (s *ItemReader) Next(next *Item) (Container, error) {
	it, err := s.r.peek()
	if err != nil {
		return container{}, err
	}
	*next = Item{Class: it.class, Width: it.width, Bits: it.bits}
	switch it.class {
	case classNull:
		next.Bits = 0
	case classBool:
		next.Bits = min(it.bits, 1)
	case classInt, classUint:
		if !s.r.format.isKSPack { // its widths and families say nothing of the number's type
			if next.Width = 8; int64(it.bits) >= 0 {
				next.Class = classInt
			}
		}
	case classString, classBinary, classExtension:
		next.Text, next.Extension = it.content(s.r.data), it.extension
	case classArray, classMap:
		c, err := s.r.enter(it)
		if err == nil && s.r.format.isKSPack {
			next.Bits = s.r.present(c)
		}
		return c, err
	}
	s.r.pos = it.next
	return container{}, nil
}

// present counts the items of the sized container just entered, which may claim more.
// It stops at a fault, and leaves that for whoever reads them.
func (r *reader) present(c container) (count uint64) {
	first := r.pos
	for ; r.pos < c.end; count++ {
		it, err := r.peek()
		if err != nil {
			break
		}
		r.pos = max(it.next, it.end)
	}
	r.pos = first
	return count
}

// ItemWriter appends values to B item by item, and refuses what its format cannot hold.
type ItemWriter struct {
	Format *Format
	B      []byte
	key    key
	open   []int // where each open container starts
}

// Key starts a member. The key's text must not change until its value is started.
func (w *ItemWriter) Key(it *Item) error {
	switch f := w.Format; {
	case !f.isKSPack:
		return w.Value(it)
	case it.Class != classString:
		return fmt.Errorf("%s cannot hold a key that is %v", f.name, it.Class)
	case len(it.Text) > f.maxKey:
		return fmt.Errorf("%s cannot hold a key of %d bytes: the limit is %d", f.name, len(it.Text), f.maxKey)
	}
	w.B, w.key = w.Format.appendKey(w.B, alloc.AsString(it.Text))
	return nil
}

// Value writes an item. A container must have its true count, and stays open until End.
func (w *ItemWriter) Value(it *Item) error {
	h, k := head{class: it.Class, width: it.Width, extension: it.Extension, bits: it.Bits}, w.key
	w.key = key{}
	switch {
	case it.Class < classString:
		w.B = w.Format.appendHead(w.B, k, h)
		return nil
	case it.Class == classExtension && w.Format.isKSPack:
		return fmt.Errorf("%s cannot hold extension %d of MessagePack", w.Format.name, it.Extension)
	case it.Class < classArray:
		h.bits = uint64(len(it.Text))
		w.B = w.Format.appendEnd(append(w.Format.appendHead(w.B, k, h), it.Text...), 0, it.Class)
	case len(w.open) == MaxDepth:
		return errTooDeep
	default:
		w.open = append(w.open, len(w.B))
		w.B = w.Format.appendHead(w.B, k, h)
	}
	return h.checkLength()
}

// End completes the innermost open container, which is of class c.
func (w *ItemWriter) End(c Class) error {
	start := w.open[len(w.open)-1]
	w.open = w.open[:len(w.open)-1]
	if w.Format.isKSPack && uint64(len(w.B)-start) > math.MaxUint32 {
		return errTooLong
	}
	if w.B = w.Format.appendEnd(w.B, start, c); w.Format.isKSPack && c == classMap {
		return w.unlikeTime(start)
	}
	return nil
}
