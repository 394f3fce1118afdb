package gob_test

import (
	"bytes"
	"encoding/binary"
)

// These helpers spell messages that no encoder writes.

const (
	intID       = 2
	floatID     = 4
	stringID    = 6
	interfaceID = 8
)

func id(n int) int {
	if n < 0 {
		return ^n<<1 | 1
	}
	return n << 1
}

// join spells each int as an unsigned integer and each string with its length,
// and copies each []byte.
func join(parts ...any) (b []byte) {
	for _, part := range parts {
		switch part := part.(type) {
		case []byte:
			b = append(b, part...)
		case string:
			b = append(append(b, join(len(part))...), part...)
		case int:
			if part < 0x80 {
				b = append(b, byte(part))
				continue
			}
			digits := bytes.TrimLeft(binary.BigEndian.AppendUint64(nil, uint64(part)), "\x00")
			b = append(append(b, byte(-len(digits))), digits...)
		default:
			panic(part)
		}
	}
	return b
}

func frame(parts ...any) []byte { return join(string(join(parts...))) }

func sliceType(n, elem int) []byte { return frame(id(-n), 2, 2, id(elem), 0, 0) }

func arrayType(n, elem, length int) []byte {
	return frame(id(-n), 1, 2, id(elem), 1, id(length), 0, 0)
}

func mapType(n, key, elem int) []byte { return frame(id(-n), 4, 2, id(key), 1, id(elem), 0, 0) }

// structType takes a name and a type id for each field.
func structType(n int, fields ...any) []byte {
	b := join(id(-n), 3, 2, len(fields)/2)
	for i := 0; i < len(fields); i += 2 {
		b = append(b, join(1, fields[i], 1, id(fields[i+1].(int)), 0)...)
	}
	return frame(b, 0, 0)
}
