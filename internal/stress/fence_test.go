package stress

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
	"github.com/mach/mach/json/ast"
	"github.com/mach/mach/kspack"
	"github.com/mach/mach/msgpack"
	"github.com/mach/mach/proto"
)

// The tests in this file fail by a fault that kills the process, or by a result that
// differs from the one in ordinary memory.

// longestFenced is past every margin that generated code reads ahead by.
const longestFenced = 520

// eachLength covers every length, or an even spread of them in a scaled run.
func eachLength(most int, test func(n int)) {
	for n := 0; n <= most; n += max(1, most/testkit.Cases(most)) | 1 {
		test(n)
	}
}

// sharing returns the formats, and those that can point into their input doing so.
func sharing() []format {
	return append(formats[:len(formats):len(formats)],
		format{Codec: json.Config{ShareInput: true}}, format{Codec: msgpack.Config{ShareInput: true}},
		format{Codec: kspack.Config{ShareInput: true}}, format{Codec: proto.Config{ShareInput: true}, messages: true})
}

// endings returns values whose encodings end in n bytes or items of each kind.
func endings(f format, n int) []any {
	text := strings.Repeat("世\n", n)[:n/4*4] + plain(n%4)
	if f.messages {
		return []any{
			&three{OneString: plain(n)}, &three{OneString: text}, &three{OneBytes: []byte(text)}, &three{ListInt64: integers(10 * n / 4)},
			&three{ListDouble: floats(10 * n / 8)}, &three{ListBool: make([]bool, n)}, &three{OneString: text, FiveByteTag: 1 << (n % 63)},
			&three{Labels: map[string]string{text: ""}}, &three{OneUser: &prototest.User{Name: text}},
		}
	}
	type last struct {
		Text string
		N    int64
	}
	return []any{
		new(plain(n)), &text, new([]byte(text)), new(integers(10 * n / 4)), new(floats(10 * n / 8)), &last{text, 1 << (n % 63)},
		&map[string]bool{text[:min(n, 252)]: true},
	}
}

func TestInputBesideUnreadablePages(t *testing.T) {
	fence := testkit.NewFence(t, 16<<10)
	check := func(f format, data []byte, like any) {
		targets, texts := []any{like}, suited(textEntries, f)
		if !hasStreams(f) { // the others have shown what these would
			texts = nil
		} else if describesItself(f) {
			targets = append(targets, new(any), new(struct{ Other int }))
		}
		for _, place := range []func([]byte) []byte{fence.AtEnd, fence.AtStart} {
			fenced := place(data)
			for _, target := range targets {
				got, want := newLike(target), newLike(target)
				err, wantErr := f.Unmarshal(fenced, got), f.Unmarshal(data, want)
				if diff := difference(got, want); fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && diff != "" {
					t.Fatalf("%s, %q into %T: error %v, want %v; %s", f.Name(), data, got, err, wantErr, diff)
				}
			}
			for _, e := range texts {
				d := document{specimen{f, like, fenced}, like}
				err := e.call(d)
				if d.data = data; fmt.Sprint(err) != fmt.Sprint(e.call(d)) {
					t.Fatalf("%s of %q: error %v, want %v", e.name, data, err, e.call(d))
				}
			}
		}
	}
	for _, f := range sharing() {
		eachLength(longestFenced, func(n int) {
			for _, v := range endings(f, n) {
				data := f.encoded(t, v)
				check(f, data, v)
				check(f, data[:max(0, len(data)-1-n%9)], v)
			}
		})
	}
}

// viewAs returns memory, whose length is a multiple of the size of T, as a slice of T.
// T has no pointers, and the memory is aligned since it starts or ends a page.
func viewAs[T any](memory []byte) []T {
	var value T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(value)))
}

// flat has no pointers, and ends in fields that are narrower than a word.
type flat struct {
	Wide  int16
	Flag  bool
	Bytes [3]uint8
	Last  int16
}

// views returns values whose bulk is memory itself.
func views(f format, memory []byte) []any {
	text := alloc.AsString(memory)
	if f.messages {
		m := &three{OneString: text, OneBytes: memory, ListString: []string{text}, Labels: map[string]string{text: text}}
		if len(memory)%8 == 0 {
			m.ListInt32, m.ListSint64, m.ListFloat, m.ListFixed64 = viewAs[int32](memory), viewAs[int64](memory), viewAs[float32](memory), viewAs[uint64](memory)
		}
		return []any{m}
	}
	values := []any{&text, &memory, hold(text), new(viewAs[int8](memory)), hold(opaque{memory}), &map[string]int{text[:min(len(text), 250)]: 1}}
	if len(memory)%8 == 0 {
		values = append(values, new(viewAs[uint16](memory)), new(viewAs[float32](memory)), new(viewAs[float64](memory)), new(viewAs[int64](memory)))
	}
	return values
}

func TestValuesBesideUnreadablePages(t *testing.T) {
	fence := testkit.NewFence(t, longestFenced)
	for _, f := range formats {
		eachLength(longestFenced, func(n int) {
			for _, text := range []string{plain(n), plain(n%3) + strings.Repeat("é\n", n/3)} {
				want := views(f, append(make([]byte, 0, n+8), text...)) // the spare room aligns it
				for _, place := range []func([]byte) []byte{fence.AtEnd, fence.AtStart} {
					for i, v := range views(f, place([]byte(text))) {
						if diff := testkit.DiffBytes(f.encoded(t, v), f.encoded(t, want[i])); diff != "" {
							t.Fatalf("%s, %T of %d bytes: %s", f.Name(), v, n, diff)
						}
					}
				}
			}
		})
	}
}

// TestTargetsBesideUnreadablePages decodes into, and encodes from, values that have no
// room on one side. Protobuf messages have pointers, and so live on the heap alone.
func TestTargetsBesideUnreadablePages(t *testing.T) {
	fence := testkit.NewFence(t, 2*longestFenced*8)
	for _, f := range formats {
		for _, element := range []any{true, uint8(200), int16(-300), int32(1 << 20), float32(0.5), int64(1 << 40), 0.25, flat{1, true, [3]uint8{2, 3, 4}, 5}} {
			for n := 1; n <= max(testkit.Cases(36), 4) && !f.messages; n++ {
				array := reflect.New(reflect.ArrayOf(n, reflect.TypeOf(element))).Elem()
				for i := range n {
					array.Index(i).Set(reflect.ValueOf(element))
				}
				for _, view := range []func(array reflect.Value) any{
					func(a reflect.Value) any { return a.Addr().Interface() },
					func(a reflect.Value) any { return a.Index(n - 1).Addr().Interface() },
					pointerToSlice,
				} {
					want := view(array)
					data := f.encoded(t, want)
					atStart, atEnd := fence.Room(make([]byte, array.Type().Size()))
					for _, room := range [][]byte{atStart, atEnd} {
						got := view(reflect.NewAt(array.Type(), unsafe.Pointer(&room[0])).Elem()) // no pointers, and aligned
						err := f.Unmarshal(data, got)
						if diff := difference(got, want) + testkit.DiffBytes(f.encoded(t, got), data); err != nil || diff != "" {
							t.Fatalf("%s, %T: error %v; %s", f.Name(), got, err, diff)
						}
					}
				}
			}
		}
	}
}

func pointerToSlice(array reflect.Value) any {
	p := reflect.New(reflect.SliceOf(array.Type().Elem()))
	p.Elem().Set(array.Slice(0, array.Len()))
	return p.Interface()
}

func TestOutputBesideUnreadablePages(t *testing.T) {
	const prefix, longestRoom = "kept", 3500 // past the room from which output is written in place
	fence := testkit.NewFence(t, 2*(len(prefix)+longestRoom))
	type writer func(dst []byte) ([]byte, error)
	check := func(name string, room int, write writer) {
		want, wantErr := write([]byte(prefix))
		atStart, atEnd := fence.Room(append([]byte(prefix), make([]byte, room)...))
		for _, dst := range [][]byte{atStart, atEnd} {
			got, err := write(dst[:len(prefix)])
			if diff := testkit.DiffBytes(got, want); err != nil || wantErr != nil || diff != "" {
				t.Fatalf("%s into room for %d bytes: errors %v and %v; %s", name, room, err, wantErr, diff)
			}
		}
	}
	for _, f := range formats {
		eachLength(longestRoom, func(room int) {
			// Outputs of about the room's size, and one that leaves most of it spare.
			for _, n := range []int{max(0, room-room%23), room / 4} {
				values := endings(f, n)
				v := values[room%len(values)]
				check(f.Name(), room, func(dst []byte) ([]byte, error) { return f.Append(dst, v) })
				if !isJSON(f) {
					continue
				}
				text := f.encoded(t, v)
				check("text functions", room, func(dst []byte) ([]byte, error) {
					b := bytes.NewBuffer(dst)
					switch room % 3 {
					case 0:
						json.HTMLEscape(b, text)
					case 1:
						err := json.Compact(b, text)
						return b.Bytes(), err
					default:
						err := json.Indent(b, text, "", " ")
						return b.Bytes(), err
					}
					return b.Bytes(), nil
				})
				check("Node.Append", room, func(dst []byte) ([]byte, error) {
					node, _ := ast.Parse(text) // the node carries any error
					return node.Append(dst)
				})
			}
		})
	}
}
