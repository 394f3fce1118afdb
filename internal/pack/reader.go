package pack

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mach/mach/internal/limit"
)

// reader moves through items without knowing Go types.
type reader struct {
	format          *Format
	data            []byte
	pos             int
	depth, maxDepth int
	item            item // the last one parsed
	trace           *trace
}

// container is what is left of an array or a map.
type container struct {
	left int64 // elements or members, by its count
	end  int
}

// peek parses the next item and consumes nothing. The result is valid until the next call.
func (r *reader) peek() (*item, error) {
	r.item = item{start: r.pos}
	if r.pos >= len(r.data) {
		return &r.item, cutShort(r.data)
	}
	return &r.item, r.format.parse(r.data, &r.item)
}

// content returns the bytes of a text or an extension.
func (it *item) content(data []byte) []byte {
	to := it.from + int(it.bits)
	return data[it.from:to:to]
}

// enter moves into a container. The call of more that finds its end leaves it.
func (r *reader) enter(it *item) (container, error) {
	if r.depth >= r.maxDepth {
		return container{}, it.faultf("%w: the limit is %d", limit.ErrTooDeep, r.maxDepth)
	}
	r.depth++
	r.pos = it.next
	return container{int64(it.bits), it.end}, nil
}

// more reports whether another element or member follows. A sized container ends
// where it says, even if its count is higher.
func (r *reader) more(c *container) (bool, error) {
	switch sized := r.format.isKSPack; {
	case sized && r.pos > c.end:
		return false, faultAt(c.end, errOverrun)
	case sized && c.left < 0, sized && c.left == 0 && r.pos < c.end:
		return false, faultAt(r.pos, errSurplus)
	case c.left == 0, sized && r.pos == c.end:
		r.depth--
		return false, nil
	}
	c.left--
	return true, nil
}

// each calls visit for every element or member that is left, which it must consume.
func (r *reader) each(c container, visit func() error) error {
	for {
		more, err := r.more(&c)
		if !more {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
}

// skip checks and consumes one value.
func (r *reader) skip() error {
	it, err := r.peek()
	switch {
	case err != nil:
		return err
	case r.trace != nil && r.trace.target == it.start:
		return errReached
	case it.class < classArray:
		r.pos = it.next
		return nil
	}
	isMap, index := it.class == classMap, 0
	c, err := r.enter(it)
	if err != nil {
		return err
	} else if r.trace == nil {
		if !r.format.isKSPack {
			c.left = it.items()
		}
		return r.skipItems(c)
	}
	return r.each(c, func() (err error) {
		start := r.pos
		if isMap && !r.format.isKSPack {
			err = r.skip()
		}
		if err == nil {
			err = r.skip()
		}
		if err != nil {
			r.trace.path = append(r.trace.path, r.step(isMap, start, index))
		}
		index++
		return err
	})
}

// items returns how many items a container has in a format whose keys are items.
func (h head) items() int64 {
	switch h.class {
	case classArray:
		return int64(h.bits)
	case classMap:
		return 2 * int64(h.bits)
	}
	return 0
}

// skipItems checks and consumes the items that are left in c.
func (r *reader) skipItems(c container) error {
	for {
		r.pos, c.left = r.format.passPlain(r.data, r.pos, c)
		if more, err := r.more(&c); !more {
			return err
		} else if err := r.skip(); err != nil {
			return err
		}
	}
}

// skipAll checks that the rest of the input is one value.
func (r *reader) skipAll() error {
	if err := r.skip(); err != nil {
		return err
	}
	return r.atEnd()
}

func (r *reader) atEnd() error {
	if r.pos < len(r.data) {
		return faultAt(r.pos, errTrailing)
	}
	return nil
}

// trace collects the path to the first fault, or to the item at an offset.
type trace struct {
	target int
	path   []string // innermost first
}

var errReached = errors.New("reached the target of a trace")

// step names the element or member at start.
func (r *reader) step(isMap bool, start, index int) string {
	if !isMap {
		return "[" + strconv.Itoa(index) + "]"
	}
	r.pos = start
	switch it, err := r.peek(); {
	case it.keyTo > 0:
		return keyStep(r.data[it.keyFrom:it.keyTo])
	case err != nil || r.format.isKSPack:
		return ""
	case it.class == classString:
		return keyStep(it.content(r.data))
	case it.class == classInt:
		return fmt.Sprintf("[%d]", int64(it.bits))
	case it.class == classUint:
		return fmt.Sprintf("[%d]", it.bits)
	}
	return "[?]"
}

func keyStep(name []byte) string {
	const shown = 64 // characters
	if len(name) <= shown {
		return "." + string(name)
	}
	return fmt.Sprintf(".%.*s", shown, name)
}

func (t *trace) String() string {
	const shown = 16 // at either end
	steps := t.path
	if len(steps) > 2*shown {
		steps = slices.Concat(steps[:shown], []string{"..."}, steps[len(steps)-shown:])
	}
	slices.Reverse(steps)
	return strings.TrimPrefix(strings.Join(steps, ""), ".")
}

// explain completes the error that stopped decoding. A malformed input is reported
// before any mismatch with a type, so the result does not depend on how far an engine
// got, and no engine has to keep track of its path.
func explain(err error, data []byte, o *Options) *DecodeError {
	var t trace
	walk := func(target int) error {
		t = trace{target: target}
		r := reader{format: o.Format, data: data, maxDepth: o.depthLimit(), trace: &t}
		return r.skipAll()
	}
	malformed := walk(-1)
	if malformed != nil {
		err = malformed
	}
	fault := err.(*DecodeError) // the reader and the engine make no other
	if malformed == nil {
		_ = walk(int(fault.Offset))
	}
	fault.Field, fault.format = t.String(), o.Format.name
	return fault
}
