package gob_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/mach/mach/gob"
	"github.com/mach/mach/internal/testkit"
)

type (
	counts    struct{ M map[int]int }
	twoCounts struct{ A, B counts }
)

func init() { gob.RegisterName("twoCounts", twoCounts{}) }

func TestBadInputIsRefusedCheaply(t *testing.T) {
	const many = 1 << 24
	// B's integer would be read as the count of A's map.
	disguised := join(mapType(65, intID, intID), structType(66, "M", 65), structType(67, "M", intID), structType(68, "A", 66, "B", 67))
	for name, c := range map[string]struct {
		data []byte
		into any
		want string
	}{
		"frame length":        {join(many, 1), new(int), "unexpected EOF"},
		"slice count":         {join(sliceType(65, intID), frame(id(65), 0, many, 1)), new([]int), ""},
		"map count":           {join(mapType(65, intID, intID), frame(id(65), 0, many, 1, 1)), new(map[int]int), ""},
		"map of structs":      {join(structType(65, "X", floatID), mapType(66, 65, 65), frame(id(66), 0, many)), new(map[point]point), ""},
		"nested counts":       {join(sliceType(65, 65), frame(id(65), 0, bytes.Repeat([]byte{100}, 200))), new(nest), ""},
		"skipped count":       {join(mapType(65, intID, intID), structType(66, "ID", intID, "M", 65), frame(id(66), 2, many)), new(user), ""},
		"field count":         {frame(id(-65), 3, 2, many, 0), new(user), "no name"},
		"string length":       {frame(id(stringID), 0, many), new(string), "exceeds the input"},
		"array length":        {join(arrayType(65, intID, 2), frame(id(65), 0, 1, 1)), new([2]int), "array of 2"},
		"array in interface":  {join(structType(65, "X", floatID), arrayType(66, 65, many), frame(id(interfaceID), 0, "unknown", id(66), 0)), new(any), "exceeds the input"},
		"array of itself":     {join(arrayType(65, 65, 1), frame(id(interfaceID), 0, "unknown", id(65), 0)), new(any), "too deeply"},
		"disguised count":     {join(disguised, frame(id(68), 2, 1, many, 0, 0)), new(twoCounts), "two different types"},
		"disguised inside":    {join(disguised, frame(id(interfaceID), 0, "twoCounts", id(68), 8, 2, 1, many, 0, 0)), new(any), "two different types"},
		"skipped nil":         {mustMarshal(t, record{Flag: true, Any: []any{nil}}), new(struct{ Flag bool }), "cannot skip"},
		"field number":        {join(structType(65, "ID", intID), frame(id(65), 2, 1, 0)), new(user), "field number"},
		"integer":             {frame(id(intID), 0, []byte{0x80}), new(int), "invalid integer"},
		"unknown type":        {frame(id(65), 0), new(user), "not described"},
		"reserved type":       {sliceType(9, intID), new([]int), "reserved"},
		"type twice":          {join(sliceType(65, intID), sliceType(65, intID)), new([]int), "twice"},
		"type of two kinds":   {frame(id(-65), 2, 0, 1, 0, 0), new([]int), "two kinds"},
		"type of no kind":     {join(frame(id(-65), 0), frame(id(65), 0)), new([]int), "no kind"},
		"bytes after a value": {frame(id(intID), 0, 1, 1), new(int), "unexpected data"},
	} {
		for way, decode := range decoders(gob.Config{}) {
			var err error
			size, _ := testkit.Allocated(func() { err = decode(c.data, c.into) })
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "at offset") || size > 32<<10 {
				t.Errorf("%s, %s: error %v after %d bytes, want %q and an offset", name, way, err, size, c.want)
			}
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for _, v := range samples() {
		data := mustMarshal(t, v)
		for way, decode := range decoders(gob.Config{}) {
			for n := 1; n < len(data); n++ {
				if err := decode(data[:n], fresh(v)); err == nil || errors.Is(err, io.EOF) {
					t.Fatalf("%s of %d bytes of %T: error %v", way, n, v, err)
				}
			}
		}
		if err := gob.Unmarshal(append(data, 0), fresh(v)); err == nil {
			t.Errorf("%T: no error for a byte too many", v)
		}
	}
	if err := gob.Unmarshal(nil, new(int)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("no data: error %v", err)
	}
}

func TestHostileDescriptions(t *testing.T) {
	chain := func(length int, link func(n, next int) []byte) (b []byte) {
		for n := 100; n < 100+length; n++ {
			b = append(b, link(n, n+1)...)
		}
		return append(b, structType(100+length, "N", intID)...)
	}
	var sharers []any
	for range 300 {
		sharers = append(sharers, "Skipped", 100)
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"deep structs":  {join(chain(10_001, func(n, next int) []byte { return structType(n, "Next", next) }), frame(id(100), 0)), "too deeply"},
		"deep slices":   {join(chain(10_001, sliceType), structType(65, "Skipped", 100), frame(id(65), 0)), "too deeply"},
		"shared slices": {join(chain(300, sliceType), structType(65, sharers...), frame(id(65), 0)), "too intricate"},
		"long name":     {structType(65, strings.Repeat("N", 1<<20), intID), "too large"},
	} {
		if err := gob.Unmarshal(c.data, new(list)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: error %v, want %q", name, err, c.want)
		}
	}
}

func TestDepthOfInput(t *testing.T) {
	nested := func(depth int) []byte { return append(bytes.Repeat([]byte{1}, depth-1), 0) }
	for way, decode := range decoders(gob.Config{MaxDepth: 1 << 30}) {
		for depth, want := range map[int]error{10_000: nil, 10_001: gob.ErrTooDeep, 1 << 20: gob.ErrTooDeep} {
			if err := decode(join(sliceType(65, 65), frame(id(65), 0, nested(depth))), new(nest)); !errors.Is(err, want) {
				t.Errorf("%s, depth %d: error %v, want %v", way, depth, err, want)
			}
			skipped := join(sliceType(65, 65), structType(66, "ID", intID, "Skipped", 65), frame(id(66), 2, nested(depth-1), 0))
			if err := decode(skipped, new(user)); !errors.Is(err, want) {
				t.Errorf("%s, skipped depth %d: error %v, want %v", way, depth, err, want)
			}
		}
	}
}

// The time that a panic takes to leave encoding/gob grows with the square of its depth.
func TestInputCannotPanicFromTheDepths(t *testing.T) {
	type embedder struct {
		*user
		V any
	}
	gob.RegisterName("map", map[any]any{})
	gob.RegisterName("embedder", embedder{})
	for depth, want := range map[int]string{20: "panic while decoding", 500: "too deeply"} {
		unhashable := join(bytes.Repeat(join(1, 0, "map", id(65), 0, 0), depth), 1, "map", id(65), 0, 0, 0, 0)
		behindNil := join(bytes.Repeat(join(1, "embedder", id(65), 0), depth), 2, 2, make([]byte, depth+1))
		for into, data := range map[any][]byte{
			new(map[any]any): join(mapType(65, interfaceID, interfaceID), frame(id(65), 0, unhashable)),
			new(embedder):    join(structType(65, "V", interfaceID, "ID", intID), frame(id(65), behindNil)),
		} {
			if err := gob.Unmarshal(data, into); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%T at depth %d: error %v, want %q", into, depth, err, want)
			}
		}
	}
}

func TestConfiguredLimits(t *testing.T) {
	const depth = 6 // three structs and three interfaces
	data := mustMarshal(t, box{box{box{1}}})
	for config, want := range map[gob.Config]error{
		{MaxSize: len(data), MaxDepth: depth}: nil,
		{MaxSize: len(data) - 1}:              gob.ErrTooLarge,
		{MaxDepth: depth - 1}:                 gob.ErrTooDeep,
	} {
		for way, decode := range decoders(config) {
			var got box
			if err := decode(data, &got); !errors.Is(err, want) || (got.V == nil) != (want != nil) {
				t.Errorf("%s with %+v: got %v, %v; want error %v", way, config, got, err, want)
			}
		}
	}
}

func TestCyclesAndDepthOfValues(t *testing.T) {
	chain := func(length int) (l *list) {
		for range length {
			l = &list{Next: l}
		}
		return l
	}
	ring, boxed, slice, table, key := chain(3), &box{}, nest{nil}, map[string]any{}, map[*box]int{}
	ring.Next.Next.Next, boxed.V, slice[0], table["k"] = ring.Next, boxed, slice, table
	key[&box{key}] = 1
	for _, v := range []any{ring, boxed, slice, table, key, [1]any{ring}, chain(10_001)} {
		if _, err := gob.Marshal(v); !errors.Is(err, gob.ErrTooDeep) {
			t.Errorf("Marshal of %T: error %v", v, err)
		}
		if err := gob.NewEncoder(io.Discard).Encode(v); !errors.Is(err, gob.ErrTooDeep) {
			t.Errorf("Encode of %T: error %v", v, err)
		}
	}

	type child struct {
		N      int
		parent *child // not sent, so no cycle
	}
	self, shared, shrinking := &child{}, chain(2), make(nest, 2)
	self.parent, shrinking[1] = self, shrinking[:1]
	for _, v := range []any{chain(10_000), self, &[]*list{shared, shared}, &shrinking} {
		data, err := gob.Marshal(v)
		if err := errors.Join(err, gob.Unmarshal(data, fresh(v))); err != nil {
			t.Errorf("%T: %v", v, err)
		}
	}
}
