package transcode

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/mach/mach/internal/pack"
)

// What JSON has no type for is an object whose only member has one of these keys and a string.
const (
	binaryTag    = "$binary" // base64
	timeTag      = "$time"   // RFC 3339
	extensionTag = "$ext"    // the code, a colon and base64
	// floatTag holds NaN or an infinity on its way from another binary format to Protobuf.
	// It is not UTF-8, so no key of the user's is taken for it.
	floatTag = "\xff"
)

// keyPrefix is followed by the JSON form of a key that is not a string.
const keyPrefix = "$key:"

func isTag(key []byte) bool {
	return string(key) == binaryTag || string(key) == timeTag || string(key) == extensionTag
}

func hasKeyPrefix(key []byte) bool { return bytes.HasPrefix(key, []byte(keyPrefix)) }

// keyText returns the key that stands for it in JSON.
func keyText(it *pack.Item) ([]byte, error) {
	if it.Class == pack.ClassString {
		return it.Text, nil
	}
	w := jsonWriter{b: []byte(keyPrefix)}
	if err := w.Value(it); err != nil {
		return nil, err
	}
	return w.result(), nil
}

// parseBytes reads the string under binaryTag or extensionTag.
func parseBytes(tag string, text []byte) (pack.Item, error) {
	it := pack.Item{Class: pack.ClassBinary}
	if tag == extensionTag {
		digits, data, found := bytes.Cut(text, []byte(":"))
		code, err := strconv.ParseInt(string(digits), 10, 8)
		if err != nil || !found {
			return it, errors.New(extensionTag + " must hold a code from -128 to 127, a colon and base64")
		}
		it.Class, it.Extension, text = pack.ClassExtension, int8(code), data
	}
	var err error
	if it.Text, err = base64.StdEncoding.Strict().AppendDecode(nil, text); err != nil {
		return it, fmt.Errorf("%s: %w", tag, err)
	}
	return it, nil
}

var belowNanosecond = regexp.MustCompile(`[.,]\d{9}0*[1-9]`)

// parseTime reads the string under timeTag.
func parseTime(text []byte) (t time.Time, err error) {
	if t.UnmarshalText(text) != nil || len(text) > len("2006-01-02T15:04:05.999999999Z") && belowNanosecond.Match(text) {
		err = fmt.Errorf("%s must hold an RFC 3339 time in whole nanoseconds, not %.64q", timeTag, text)
	}
	return t, err
}
