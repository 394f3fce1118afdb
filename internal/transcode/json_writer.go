package transcode

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jsonwire"
	"github.com/mach/mach/internal/pack"
)

// jsonWriter is the sink that makes compact JSON.
type jsonWriter struct {
	// untagged is set for the JSON form of a message, in which no key is special and the
	// schema tells which numbers are floats.
	untagged    bool
	forProtobuf bool

	b     []byte // every value in it is followed by a comma
	depth int
	// alone is set from the start of a map of one member until its value, unless the key is no tag.
	alone bool
}

func (w *jsonWriter) reset(inputSize int) { w.b = emptied(w.b, inputSize) }

func (w *jsonWriter) result() []byte { return w.b[:max(len(w.b)-1, 0)] }

func (w *jsonWriter) Key(it *pack.Item) error {
	key, err := keyText(it)
	if err != nil {
		return err
	} else if it.Class == pack.ClassString && hasKeyPrefix(key) && !w.untagged {
		return errors.New("in JSON this key would stand for one that is not a string")
	}
	w.alone = w.alone && isTag(key)
	return w.quote(key, ':')
}

func (w *jsonWriter) quote(text []byte, after byte) error {
	if jsonwire.ASCIIEnd(text, 0) == len(text) {
		w.b = append(append(append(w.b, '"'), text...), '"', after)
		return nil
	} else if !utf8.Valid(text) {
		return errors.New("JSON cannot hold a string that is not valid UTF-8")
	}
	w.b = append(jsonwire.AppendQuoted(w.b, alloc.AsString(text), false), after)
	return nil
}

func (w *jsonWriter) Value(it *pack.Item) error {
	underTag := w.alone
	w.alone = false
	switch it.Class {
	case pack.ClassNull:
		w.b = append(w.b, "null"...)
	case pack.ClassBool:
		w.b = strconv.AppendBool(w.b, it.Bits != 0)
	case pack.ClassInt:
		w.b = strconv.AppendInt(w.b, int64(it.Bits), 10)
	case pack.ClassUint:
		w.b = strconv.AppendUint(w.b, it.Bits, 10)
	case pack.ClassFloat:
		return w.float(it)
	case pack.ClassString:
		if underTag {
			return errors.New("in JSON this map would stand for binary data, a time or an extension")
		}
		return w.quote(it.Text, ',')
	case pack.ClassBinary:
		return w.tagged(binaryTag, base64.StdEncoding.AppendEncode(nil, it.Text))
	case pack.ClassExtension:
		return w.tagged(extensionTag, base64.StdEncoding.AppendEncode(fmt.Appendf(nil, "%d:", it.Extension), it.Text))
	case pack.ClassArray:
		return w.open('[')
	case pack.ClassMap:
		w.alone = it.Bits == 1 && !w.untagged
		return w.open('{')
	}
	w.b = append(w.b, ',')
	return nil
}

// float writes a float32 as the float64 of the same value, since that is how it is read.
func (w *jsonWriter) float(it *pack.Item) error {
	f, start := math.Float64frombits(it.Bits), len(w.b)
	if it.Width == 4 {
		f = float64(math.Float32frombits(uint32(it.Bits)))
	}
	switch name := nonFiniteName(f); {
	case name != "" && w.forProtobuf:
		return w.tagged(floatTag, []byte(name))
	case name != "":
		return fmt.Errorf("JSON cannot hold %s", name)
	case w.untagged:
		w.b = jsonwire.AppendFloat(w.b, f, 8*int(it.Width))
	default:
		w.b = jsonwire.AppendFloat(w.b, f, 64)
		if f == math.Trunc(f) && !slices.Contains(w.b[start:], 'e') {
			w.b = append(w.b, ".0"...)
		}
	}
	w.b = append(w.b, ',')
	return nil
}

func (w *jsonWriter) Time(t time.Time) error {
	w.alone = false
	return w.tagged(timeTag, t.AppendFormat(make([]byte, 0, len(time.RFC3339Nano)), time.RFC3339Nano))
}

// tagged writes text, which needs no escapes, under a tag.
func (w *jsonWriter) tagged(tag string, text []byte) error {
	if err := w.open('{'); err != nil {
		return err
	}
	w.b = append(append(append(w.b, '"'), tag...), `":"`...)
	w.b = append(append(w.b, text...), '"')
	return w.End(pack.ClassMap)
}

func (w *jsonWriter) open(bracket byte) error {
	if w.depth++; w.depth > jsonwire.MaxDepth {
		return errTooDeep
	}
	w.b = append(w.b, bracket)
	return nil
}

func (w *jsonWriter) End(c pack.Class) error {
	if w.depth--; w.b[len(w.b)-1] == ',' {
		w.b = w.b[:len(w.b)-1]
	}
	if c == pack.ClassMap {
		w.b = append(w.b, "},"...)
	} else {
		w.b = append(w.b, "],"...)
	}
	return nil
}
