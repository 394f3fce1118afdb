package pack

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"time"

	"github.com/mach/mach/internal/plan"
)

// KSPack is the format that docs/kspack.md describes.
var KSPack = &Format{
	spelling: kspack{}, name: "kspack", flag: kspackFormat,
	isKSPack: true, foldsCase: true, maxKey: ksMaxKey,
	null: "\x61\x00\x00", emptyMap: "\x10\x00\x04\x00\x00\x00\x00\x00\x00\x00",
}

type kspack struct{}

// The type codes. A number's has its width in the low four bits.
const (
	ksObject = 0x10
	ksArray  = 0x20
	ksString = 0x50
	ksBinary = 0x60
	ksShort  = 0x80 // added to ksString or ksBinary
	ksInt    = 0x10
	ksUint   = 0x20
	ksBool   = 0x31
	ksFloat  = 0x40
	ksNull   = 0x61
)

// The sizes of the three headers, which come before the key.
const (
	ksFixedHeader = 2
	ksShortHeader = 3
	ksLongHeader  = 6
)

const (
	ksMaxKey         = 254
	ksMaxShortString = 253
	ksMaxShortBinary = 255
	ksCountSize      = 4
)

var ksCodes = [...]byte{
	classNull: ksNull, classBool: ksBool, classInt: ksInt, classUint: ksUint, classFloat: ksFloat,
	classString: ksString, classBinary: ksBinary, classArray: ksArray, classMap: ksObject,
}

// ksTypes has the class of each type code, and the Go type that it has in an any.
var ksTypes = [256]struct {
	class class
	any   reflect.Type
}{
	ksObject: {classMap, objectType}, ksArray: {classArray, listType},
	ksString: {classString, stringType}, ksShort | ksString: {classString, stringType},
	ksBinary: {classBinary, bytesType}, ksShort | ksBinary: {classBinary, bytesType},
	ksInt | 1: {classInt, reflect.TypeFor[int8]()}, ksUint | 1: {classUint, reflect.TypeFor[uint8]()},
	ksInt | 2: {classInt, reflect.TypeFor[int16]()}, ksUint | 2: {classUint, reflect.TypeFor[uint16]()},
	ksInt | 4: {classInt, reflect.TypeFor[int32]()}, ksUint | 4: {classUint, reflect.TypeFor[uint32]()},
	ksInt | 8: {classInt, reflect.TypeFor[int64]()}, ksUint | 8: {classUint, reflect.TypeFor[uint64]()},
	ksFloat | 4: {classFloat, reflect.TypeFor[float32]()}, ksFloat | 8: {classFloat, reflect.TypeFor[float64]()},
	ksBool: {classBool, reflect.TypeFor[bool]()}, ksNull: {classNull, nil},
}

func ksHeaderSize(code byte) int {
	switch {
	case code&0x0F != 0:
		return ksFixedHeader
	case code&ksShort != 0:
		return ksShortHeader
	}
	return ksLongHeader
}

// KSPackUnmarshaler is implemented by types that decode a kspack item themselves.
type KSPackUnmarshaler interface {
	// UnmarshalKSPACK is given one whole item, with its header and any key.
	UnmarshalKSPACK(item []byte) error
}

func (kspack) anyType(code byte) reflect.Type { return ksTypes[code].any }

func (kspack) special(n *node) (kind, bool) {
	switch t := n.Type.Type; {
	case n.flags&decoding != 0 && reflect.PointerTo(t).Implements(reflect.TypeFor[KSPackUnmarshaler]()):
		return kindOwn, true
	case t.Kind() == reflect.Map && t.Key().Kind() != reflect.String:
		return n.refuse("its keys are not strings"), true
	case !opaque(t):
		return 0, false
	case n.has(binaryMethods):
		return kindBinary, true
	case n.has(textMethods):
		return kindText, true
	}
	return n.refuse("it has only unexported fields, and no binary or text marshal methods"), true
}

// opaque reports whether t is a struct that holds something, none of which a field shows.
func opaque(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	hides := false
	for sf := range t.Fields() {
		if sf.IsExported() {
			return false
		}
		hides = hides || sf.Name != "_" && sf.Type.Size() > 0 && sf.Tag.Get("json") != "-"
	}
	return hides && len(plan.Fields(t, ksPlainTag)) == 0
}

func ksPlainTag(sf reflect.StructField) plan.Tag {
	tag := plan.ParseTag(sf.Tag.Get("json"))
	if !plan.PlainName(tag.Name, " !#$%&()*+-./:<=>?@[]^_{|}~") { // unlike encoding/json, the format has no semicolon
		tag.Name = ""
	}
	return tag
}

// ksTag makes a field of an embedded time or the like, which flattening would lose. A type that is
// defined as a time has no marshal methods, and is then refused.
func ksTag(sf reflect.StructField) plan.Tag {
	tag, t := ksPlainTag(sf), sf.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if sf.Anonymous && tag.Name == "" && opaque(t) && (t.ConvertibleTo(timeType) || binaryMethods.eitherOn(t) || textMethods.eitherOn(t)) {
		tag.Name = sf.Name
	}
	return tag
}

func (kspack) layOut(n *node, in *inside) {
	for _, planned := range plan.Fields(n.Type.Type, ksTag) {
		f := &field{Field: planned, node: n.nodeOf(planned.Type)}
		if k := f.Type.Kind(); f.Has("omitempty") && k != reflect.Struct && k != reflect.Uintptr {
			f.omit = omitPlain
		}
		if len(f.Name) > ksMaxKey {
			in.refusal = fmt.Sprintf("the name %.32q... is longer than %d bytes", f.Name, ksMaxKey)
		}
		in.fields, in.byName[f.Name] = append(in.fields, f), f
	}
}

// size returns the key's length as an item states it.
func (k key) size() int {
	if k.named {
		return len(k.name) + 1
	}
	return 0
}

// ksAppendHeader writes an item up to the end of its key.
func ksAppendHeader(b []byte, code byte, k key, length uint64) []byte {
	b = append(b, code, byte(k.size()))
	b = binary.LittleEndian.AppendUint32(b, uint32(length))[:len(b)+ksHeaderSize(code)-ksFixedHeader]
	if k.named {
		b = append(append(b, k.name...), 0)
	}
	return b
}

func (kspack) appendKey(b []byte, name string) ([]byte, key) { return b, key{name, true} }

func (kspack) appendHead(b []byte, k key, h head) []byte {
	code := ksCodes[h.class]
	switch h.class {
	case classString:
		if h.bits <= ksMaxShortString {
			code |= ksShort
		}
		return ksAppendHeader(b, code, k, h.bits+1)
	case classBinary:
		if h.bits <= ksMaxShortBinary {
			code |= ksShort
		}
		return ksAppendHeader(b, code, k, h.bits)
	case classArray, classMap:
		return binary.LittleEndian.AppendUint32(ksAppendHeader(b, code, k, ksCountSize), uint32(h.bits))
	}
	code |= h.width
	b = ksAppendHeader(b, code, k, 0)
	return binary.LittleEndian.AppendUint64(b, h.bits)[:len(b)+int(code&0x0F)]
}

func (kspack) appendEnd(b []byte, start int, c class) []byte {
	if c == classString {
		return append(b, 0)
	} else if c >= classArray {
		binary.LittleEndian.PutUint32(b[start+ksFixedHeader:], uint32(len(b)-start-ksLongHeader-int(b[start+1])))
	}
	return b
}

// The members of a time.
const (
	ksSeconds = "s"
	ksNanos   = "n"
	ksZone    = "z"
)

func (s kspack) appendTime(b []byte, k key, t time.Time) []byte {
	if t.IsZero() {
		return s.appendHead(b, k, head{class: classMap})
	}
	return s.appendTimeMembers(b, k, t)
}

func (s kspack) appendTimeMembers(b []byte, k key, t time.Time) []byte {
	start, count := len(b), byte(0)
	b = s.appendHead(b, k, head{class: classMap})
	countAt := len(b) - ksCountSize
	member := func(name string, value int64, width uint8) {
		if name == ksSeconds || value != 0 {
			b = s.appendHead(b, key{name, true}, head{class: classInt, width: width, bits: uint64(value)})
			count++
		}
	}
	_, offset := t.Zone()
	member(ksSeconds, t.Unix(), 8)
	member(ksNanos, int64(t.Nanosecond()), 4)
	member(ksZone, int64(offset), 4)
	b[countAt] = count
	return s.appendEnd(b, start, classMap)
}

func littleEndian(b []byte) (v uint64) {
	for i, c := range b {
		v |= uint64(c) << (8 * i)
	}
	return v
}

func signExtend(v uint64, width uint8) uint64 {
	return uint64(int64(v<<(64-8*width)) >> (64 - 8*width))
}

func (kspack) parse(data []byte, it *item) error {
	code := data[it.start]
	if it.class = ksTypes[code].class; it.class == classInvalid {
		return it.unknownCode(data)
	}
	keyFrom := it.start + ksHeaderSize(code)
	if keyFrom > len(data) || keyFrom+int(data[it.start+1]) > len(data) {
		return cutShort(data)
	}
	if it.from = keyFrom + int(data[it.start+1]); it.from > keyFrom {
		if it.keyFrom, it.keyTo = keyFrom, it.from-1; data[it.keyTo] != 0 {
			return it.faultf("a key does not end in a zero byte")
		}
	}
	length, left := uint64(code&0x0F)+littleEndian(data[it.start+ksFixedHeader:keyFrom]), uint64(len(data)-it.from)
	if it.class >= classArray {
		if length < ksCountSize {
			return it.faultf("a container of %d bytes has no room for its count", length)
		}
		it.end, length = it.from+int(min(length, left+1)), ksCountSize
	}
	if length > left {
		return cutShort(data)
	}
	it.next = it.from + int(length)
	switch content := data[it.from:it.next]; it.class {
	case classString:
		if length == 0 || content[length-1] != 0 {
			return it.faultf("a string does not end in a zero byte")
		}
		it.bits = length - 1
	case classBinary:
		it.bits = length
	case classInt:
		it.width = uint8(length)
		it.bits = signExtend(littleEndian(content), it.width)
	default:
		it.width, it.bits = uint8(length), littleEndian(content)
	}
	return nil
}

func (kspack) passPlain(data []byte, pos int, c container) (int, int64) {
	for end := min(c.end, len(data)); c.left > 0 && end-pos >= ksShortHeader; c.left-- {
		code, keySize := data[pos], int(data[pos+1])
		from, size := pos+ksFixedHeader+keySize, int(code&0x0F)
		if code == ksShort|ksString {
			from, size = from+1, int(data[pos+ksFixedHeader])
		}
		next := from + size
		if size == 0 || next > end || ksClasses[code] == classInvalid || keySize > 0 && data[from-1] != 0 || code == ksShort|ksString && data[next-1] != 0 {
			break
		}
		pos = next
	}
	return pos, c.left
}

func (kspack) readKey(r *reader) ([]byte, bool, error) {
	it, err := r.peek()
	return r.data[it.keyFrom:it.keyTo], err == nil, err
}

func (kspack) readTime(r *reader, it *item) (time.Time, error) {
	if it.class != classMap {
		return time.Time{}, it.mismatch(timeType)
	}
	seconds, nanos, offset := time.Time{}.Unix(), int64(0), int64(0)
	c, err := r.enter(it)
	if err != nil {
		return time.Time{}, err
	}
	err = r.each(c, func() error {
		it, err := r.peek()
		if err != nil {
			return err
		}
		switch name, value := string(r.data[it.keyFrom:it.keyTo]), int64(it.bits); {
		case it.class == classInt && name == ksSeconds:
			seconds = value
		case it.class == classInt && name == ksNanos && it.bits < 1e9:
			nanos = value
		case it.class == classInt && name == ksZone && value == int64(int32(value)):
			offset = value
		default:
			return it.faultf("a time has no such member, or not with this value")
		}
		r.pos = it.next
		return nil
	})
	return ksTimeAt(seconds, nanos, offset), err
}

// ksTimeAt returns the time with the given members.
func ksTimeAt(seconds, nanos, offset int64) time.Time {
	t := time.Unix(seconds, nanos)
	if offset == 0 {
		return t.UTC()
	} else if _, local := t.Zone(); int64(local) == offset {
		return t
	}
	return t.In(time.FixedZone("", int(offset)))
}
