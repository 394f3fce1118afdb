package pack

import (
	"encoding/binary"
	"math"
	"reflect"
	"time"
)

// MessagePack is the format of msgpack.org, with the rules that docs/msgpack.md describes.
var MessagePack = &Format{spelling: msgpack{}, name: "msgpack", nilIsNull: true, lenient: true, null: "\xC0", emptyMap: "\x80"}

type msgpack struct{}

// The type codes. Each that ends in a width is followed by those of the greater widths.
const (
	mpFixMap   = 0x80
	mpFixArray = 0x90
	mpFixStr   = 0xA0
	mpNil      = 0xC0
	mpFalse    = 0xC2
	mpBin8     = 0xC4
	mpExt8     = 0xC7
	mpFloat32  = 0xCA
	mpUint8    = 0xCC
	mpInt8     = 0xD0
	mpFixExt1  = 0xD4
	mpStr8     = 0xD9
	mpArray16  = 0xDC
	mpMap16    = 0xDE
	mpNegative = 0xE0
)

// The extensions that hold a time.
const (
	mpTimestamp = -1
	mpMsgpTime  = 5  // tinylib/msgp's: 8 bytes of seconds, 4 of nanoseconds
	mpNodeTime  = 13 // a timestamp under another code
)

// mpFamily is the codes for one class: some that hold a small number themselves, and
// some that are followed by one of doubling widths.
type mpFamily struct {
	fixed, fixedCount byte
	first             byte
	narrowest, widest uint8
}

var mpFamilies = [...]mpFamily{
	classUint:      {0, 128, mpUint8, 1, 8},
	classInt:       {0, 0, mpInt8, 1, 8},
	classFloat:     {0, 0, mpFloat32, 4, 8},
	classBool:      {mpFalse, 2, 0, 1, 0},
	classNull:      {mpNil, 1, 0, 1, 0},
	classString:    {mpFixStr, 32, mpStr8, 1, 4},
	classBinary:    {0, 0, mpBin8, 1, 4},
	classExtension: {0, 0, mpExt8, 1, 4},
	classArray:     {mpFixArray, 16, mpArray16, 2, 4},
	classMap:       {mpFixMap, 16, mpMap16, 2, 4},
}

// mpHeads has the head that each code starts. Its width is that of the number that
// follows the code; if that is zero, its bits are the number.
var mpHeads = func() (heads [256]head) {
	for c := classNull; c <= classMap; c++ {
		f := mpFamilies[c]
		for n := range f.fixedCount {
			heads[f.fixed+n] = head{class: c, bits: uint64(n)}
		}
		for code, width := f.first, f.narrowest; width <= f.widest; code, width = code+1, 2*width {
			heads[code] = head{class: c, width: width}
		}
	}
	for i := range 5 {
		heads[mpFixExt1+i] = head{class: classExtension, bits: 1 << i}
	}
	for code := mpNegative; code < len(heads); code++ {
		heads[code] = head{class: classInt, bits: uint64(int8(code))}
	}
	return heads
}()

func (msgpack) anyType(code byte) reflect.Type {
	h := mpHeads[code]
	if h.class == classFloat && h.width == 4 {
		return reflect.TypeFor[float32]()
	} else if h.class == classExtension && (h.bits == 4 || h.bits == 8 || h.width == 1) {
		return timeType
	}
	return mpAnyTypes[h.class]
}

var mpAnyTypes = [...]reflect.Type{
	classBool: reflect.TypeFor[bool](), classInt: reflect.TypeFor[int64](), classUint: reflect.TypeFor[int64](),
	classFloat: reflect.TypeFor[float64](), classString: stringType, classBinary: bytesType,
	classArray: listType, classMap: objectType,
}

func (s msgpack) appendKey(b []byte, name string) ([]byte, key) {
	return append(s.appendHead(b, key{}, head{class: classString, bits: uint64(len(name))}), name...), key{}
}

func (msgpack) appendHead(b []byte, _ key, h head) []byte {
	needed := h.bits // has a bit set wherever a narrower number would lose one
	switch h.class {
	case classFloat:
		needed = 1 << (8*h.width - 1)
	case classInt:
		if v := int64(h.bits); v >= 0 {
			h.class = classUint
		} else if v >= mpNegative-256 {
			return append(b, byte(v))
		} else {
			needed = ^h.bits << 1
		}
	case classExtension:
		for code := byte(mpFixExt1); code < mpStr8; code++ {
			if mpHeads[code].bits == h.bits {
				return append(b, code, byte(h.extension))
			}
		}
	}
	f := &mpFamilies[h.class]
	if needed < uint64(f.fixedCount) {
		return append(b, f.fixed+byte(needed))
	}
	code, width := f.first, f.narrowest
	for needed>>(8*width) != 0 {
		code, width = code+1, 2*width
	}
	b = binary.BigEndian.AppendUint64(append(b, code), h.bits<<(64-8*width))[:len(b)+1+int(width)]
	if h.class == classExtension {
		b = append(b, byte(h.extension))
	}
	return b
}

func (msgpack) appendEnd(b []byte, _ int, _ class) []byte { return b }

// mpSecondBits is how many bits the middle form of a timestamp has for its seconds.
const mpSecondBits = 34

func (s msgpack) appendTime(b []byte, k key, t time.Time) []byte {
	start := func(size uint64) []byte {
		return s.appendHead(b, k, head{class: classExtension, extension: mpTimestamp, bits: size})
	}
	seconds, nanos := uint64(t.Unix()), uint64(t.Nanosecond())
	switch packed := nanos<<mpSecondBits | seconds; {
	case seconds>>mpSecondBits != 0:
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(start(12), uint32(nanos)), seconds)
	case packed > math.MaxUint32:
		return binary.BigEndian.AppendUint64(start(8), packed)
	}
	return binary.BigEndian.AppendUint32(start(4), uint32(seconds))
}

func bigEndian(b []byte) (v uint64) {
	for _, c := range b {
		v = v<<8 | uint64(c)
	}
	return v
}

func (msgpack) parse(data []byte, it *item) error {
	h, next := mpHeads[data[it.start]], it.start+1
	if h.class == classInvalid {
		return it.unknownCode(data)
	}
	if h.width > 0 {
		if next += int(h.width); next > len(data) {
			return cutShort(data)
		} else if h.bits = bigEndian(data[it.start+1 : next]); h.class == classInt {
			h.bits = signExtend(h.bits, h.width)
		}
	}
	if classString <= h.class && h.class <= classExtension {
		if h.class == classExtension {
			next++
		}
		if next > len(data) || h.bits > uint64(len(data)-next) {
			return cutShort(data)
		}
		h.extension, it.from = int8(data[next-1]), next
		next += int(h.bits)
	}
	it.head, it.next = h, next
	return nil
}

func (msgpack) passPlain(data []byte, pos int, c container) (int, int64) {
	for ; c.left > 0 && pos < len(data); c.left-- {
		size := int(mpItemSizes[data[pos]])
		if size == 0 || size > len(data)-pos {
			break
		}
		pos += size
	}
	return pos, c.left
}

func (msgpack) readKey(r *reader) ([]byte, bool, error) {
	it, err := r.peek()
	if err != nil || it.class != classString && it.class != classBinary {
		return nil, false, err
	}
	r.pos = it.next
	return it.content(r.data), true, nil
}

func (msgpack) readTime(r *reader, it *item) (time.Time, error) {
	var t time.Time
	switch r.pos = it.next; {
	case it.class == classString:
		if err := t.UnmarshalText(it.content(r.data)); err != nil {
			return t, faultAt(it.start, err)
		}
		return t, nil
	case it.class != classExtension:
		return t, it.mismatch(timeType)
	}
	t, ok := extensionTime(it.extension, it.content(r.data))
	if !ok {
		return t, it.faultf("extension %d of %d bytes is not a valid time", it.extension, it.bits)
	}
	return t, nil
}

func extensionTime(code int8, data []byte) (t time.Time, ok bool) {
	var seconds, nanos uint64
	switch standard := code == mpTimestamp || code == mpNodeTime; {
	case standard && (len(data) == 4 || len(data) == 8):
		packed := bigEndian(data)
		seconds, nanos = packed&(1<<mpSecondBits-1), packed>>mpSecondBits
	case standard && len(data) == 12:
		nanos, seconds = bigEndian(data[:4]), bigEndian(data[4:])
	case code == mpMsgpTime && len(data) == 12:
		seconds, nanos = bigEndian(data[:8]), bigEndian(data[8:])
	default:
		return t, false
	}
	return time.Unix(int64(seconds), int64(nanos)).UTC(), nanos < 1e9
}
