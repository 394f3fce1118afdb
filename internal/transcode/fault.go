package transcode

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/limit"
	"github.com/mach/mach/internal/pack"
)

var (
	errCutShort = errors.New("the input ends within a value")
	errTooDeep  = fmt.Errorf("%w: the limit is %d", limit.ErrTooDeep, jsonwire.MaxDepth)
)

// fault is an error in the data, at an offset within the current value.
type fault struct {
	offset int
	path   []string // innermost first
	cause  error
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Error gives the path as a JSON Pointer, cut to a length that can be read, and quoted if
// it has anything that a terminal would not show as it is.
func (f *fault) Error() string {
	const stepsShown, runesShown = 8, 64 // at either end; of each step
	if len(f.path) == 0 {
		return f.cause.Error()
	}
	steps := f.path
	if len(steps) > 2*stepsShown {
		steps = slices.Concat(steps[:stepsShown], []string{"..."}, steps[len(steps)-stepsShown:])
	}
	pointer := ""
	for _, step := range steps {
		if short := fmt.Sprintf("%.*s", runesShown, step); short != step {
			step = short + "..."
		}
		pointer = "/" + pointerEscapes.Replace(step) + pointer
	}
	if quoted := strconv.Quote(pointer); len(quoted) != len(pointer)+len(`""`) {
		pointer = quoted
	}
	return fmt.Sprintf("at %s: %v", pointer, f.cause)
}

// faultAt makes a fault of err, unless that is nil or already knows its place.
func faultAt(offset int, err error) error {
	switch e := err.(type) {
	case nil, *fault:
		return err
	case *pack.DecodeError:
		offset, err = int(e.Offset), e.Err
	}
	if err == io.ErrUnexpectedEOF {
		err = errCutShort
	}
	return &fault{offset: offset, cause: err}
}

// within notes that err, if there is one, arose under a key or an index.
func within(err error, step string) error {
	if err == nil {
		return nil
	}
	f := faultAt(0, err).(*fault)
	f.path = append(f.path, step)
	return f
}

// withoutOffset is for a fault in JSON that was made on the way, and that nobody sees.
func withoutOffset(err error) error {
	if f, ok := err.(*fault); ok {
		f.offset = 0
	}
	return err
}

// faultInJSON returns a fault with the path to the token at an offset of valid text.
func faultInJSON(text []byte, offset int, cause error) error {
	type level struct {
		key   []byte // quoted; nil in an array and between members
		index int    // negative in an object
	}
	var open []level
	for i := 0; i <= offset && i < len(text); {
		end, last := i+1, len(open)-1
		switch c := text[i]; {
		case c == '"':
			if end = jsonwire.StringEnd(text, i); last >= 0 && open[last].index < 0 && open[last].key == nil {
				open[last].key = text[i:end]
			}
		case c == '[' && i < offset:
			open = append(open, level{})
		case c == '{' && i < offset:
			open = append(open, level{index: -1})
		case c == ']' || c == '}':
			open = open[:last]
		case c == ',' && open[last].index >= 0:
			open[last].index++
		case c == ',':
			open[last].key = nil
		}
		i = end
	}
	f := &fault{offset: offset, cause: cause}
	for _, l := range slices.Backward(open) {
		if l.index >= 0 {
			f.path = append(f.path, strconv.Itoa(l.index))
		} else if key, ok := jsonwire.Unquote(l.key, new([]byte)); ok {
			f.path = append(f.path, string(key))
		}
	}
	return f
}

func bytePlace(offset int64) string { return fmt.Sprintf(": byte %d", offset) }
