package mach

import "fmt"

// Marker is a [Codec] from outside this module that can encode for a [Fallback].
type Marker interface {
	Codec
	// Mark returns the byte that stands for the format in stored data, 0x80 or above.
	Mark() byte
}

// These bytes are stored data and never change.
const (
	markPrefix    = 0xC1 // begins no JSON, gob, kspack or MessagePack
	firstUserMark = 0x80
)

// marks gives the mark of each format by its name. Protobuf can begin with
// markPrefix, and letters keep the clash to field numbers above 1,000.
var marks = map[string]byte{
	"json":      'j',
	"gob":       'g',
	"kspack":    'k',
	"msgpack":   'm',
	"proto":     'p',
	"protojson": 'P',
}

func markOf(c Codec) (byte, error) {
	if m, ok := c.(Marker); ok {
		if m.Mark() < firstUserMark {
			return 0, fmt.Errorf("mach: codec %q has the reserved mark %#02x", c.Name(), m.Mark())
		}
		return m.Mark(), nil
	}
	if mark, ok := marks[c.Name()]; ok {
		return mark, nil
	}
	return 0, fmt.Errorf("mach: codec %q has no mark: it must implement Marker", c.Name())
}

// formatOf returns the name of the format that has the mark, or "".
func formatOf(mark byte) string {
	for name, m := range marks {
		if m == mark {
			return name
		}
	}
	return ""
}
