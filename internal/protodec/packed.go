package protodec

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/protoplan"
)

// continued has the bits that say, in each byte of a word, that a varint goes on.
const continued = 0x8080808080808080

// servePacked appends a packed list.
func (d *machine) servePacked(s *site) bool {
	rest := d.from(d.start)
	packed, n := protowire.ConsumeBytes(rest)
	if n < 0 {
		return false
	}
	d.leave(rest[n:])
	kind, size := s.field.Kind, int(s.class.Bytes)
	count, ok := countPacked(packed, kind)
	if !ok || count == 0 {
		return ok
	}
	list := d.list(s.field)
	d.growPacked(s.class, list, count)
	room := unsafe.Add(list.Data, list.Len*size) // Grow left count elements from here
	list.Len += count
	switch {
	case protoplan.WireType(kind) != protowire.VarintType:
		alloc.Copy(unsafe.Slice((*byte)(room), count*size), packed) // generated code runs on little-endian CPUs only
		return true
	case size == 1:
		return readBools(unsafe.Slice((*bool)(room), count), packed)
	case size == 4:
		return readVarints(unsafe.Slice((*uint32)(room), count), packed, kind == protoreflect.Sint32Kind)
	}
	return readVarints(unsafe.Slice((*uint64)(room), count), packed, kind == protoreflect.Sint64Kind)
}

// countPacked returns the number of values in a packed list, and whether the last is whole.
func countPacked(packed []byte, kind protoreflect.Kind) (count int, whole bool) {
	if size := protoplan.ScalarSize(kind); protoplan.WireType(kind) != protowire.VarintType {
		return len(packed) / size, len(packed)%size == 0
	}
	rest := packed
	for ; len(rest) >= 8; rest = rest[8:] {
		count += bits.OnesCount64(continued &^ binary.LittleEndian.Uint64(rest))
	}
	for _, b := range rest {
		count += int(^b >> 7)
	}
	return count, len(packed) == 0 || packed[len(packed)-1] < 0x80
}

func readBools(list []bool, packed []byte) bool {
	if len(list) == len(packed) {
		for i, b := range packed {
			list[i] = b != 0
		}
		return true
	}
	for i := range list {
		v, n := protowire.ConsumeVarint(packed)
		if n < 0 {
			return false
		}
		list[i], packed = v != 0, packed[n:]
	}
	return true
}

func readVarints[T uint32 | uint64](list []T, packed []byte, zigzag bool) bool {
	if len(list) == len(packed) {
		for i, b := range packed {
			list[i] = T(b)
		}
	} else if !readMixedVarints(list, packed) {
		return false
	}
	if zigzag {
		for i, v := range list {
			list[i] = v>>1 ^ -(v & 1)
		}
	}
	return true
}

// readMixedVarints has no branch on a size of up to eight bytes, which cannot be predicted.
func readMixedVarints[T uint32 | uint64](list []T, packed []byte) bool {
	at := 0
	for i := range list {
		if at+8 <= len(packed) {
			word := binary.LittleEndian.Uint64(packed[at : at+8])
			if ends := continued &^ word; ends != 0 {
				word &= ends ^ (ends - 1)
				word = word&0x007F007F007F007F | word&0x7F007F007F007F00>>1
				word = word&0x00003FFF00003FFF | word&0x3FFF00003FFF0000>>2
				list[i] = T(word&0x000000000FFFFFFF | word&0x0FFFFFFF00000000>>4)
				at += bits.TrailingZeros64(ends)>>3 + 1
				continue
			}
		}
		v, n := protowire.ConsumeVarint(packed[at:])
		if n < 0 {
			return false
		}
		list[i], at = T(v), at+n
	}
	return true
}
