package json_test

import (
	"bytes"
	std "encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// hook's methods run whatever a test gives them.
type hook struct {
	encode func() ([]byte, error)
	decode func(data []byte) error
}

func (h hook) MarshalJSON() ([]byte, error)     { return h.encode() }
func (h *hook) UnmarshalJSON(data []byte) error { return h.decode(data) }

// hooked has work for the codec on both sides of a method.
type hooked struct {
	Before []string
	Hook   hook
	After  []string
}

const hookedText = `{"Before":["a","b"],"Hook":{"A":1,"name":"n"},"After":["c","d"]}`

// checkHooked decodes and encodes a hooked whose methods both call during.
func checkHooked(t *testing.T, during func()) {
	t.Helper()
	var seen string
	v := hooked{Hook: hook{
		encode: func() ([]byte, error) { during(); return []byte(seen), nil },
		decode: func(data []byte) error { during(); seen = string(data); return nil },
	}}
	if err := json.Unmarshal([]byte(hookedText), &v); err != nil {
		t.Fatal(err)
	}
	compareEncodes(t, &v, json.Marshal, returning(hookedText))
}

func growStack(frames int) byte {
	var pad [1 << 10]byte
	if frames > 0 {
		pad[frames%len(pad)] = growStack(frames - 1)
	}
	return pad[frames/2%len(pad)]
}

func panicOf(f func() error) (recovered any) {
	defer func() { recovered = recover() }()
	_ = f() // an error in place of a panic shows as a nil result
	return nil
}

func TestUserMethods(t *testing.T) {
	cases{
		{"re-enter", func(t *testing.T) {
			checkHooked(t, func() {
				checkHooked(t, func() {
					checkUnmarshal(t, zero[everyKind](), everyKindText, everyKindText[:100])
					checkMarshal(t, placed("inner"))
				})
			})
		}},
		{"move the stack and collect", func(t *testing.T) {
			checkHooked(t, func() {
				growStack(500)
				runtime.GC()
			})
		}},
		{"panic", checkPanicsPassThrough},
		{"append to the argument", func(t *testing.T) {
			v := hooked{Hook: hook{decode: func(data []byte) error {
				runtime.KeepAlive(append(data, "xxxxxxxx"...))
				return nil
			}}}
			if err := recycling(json.Unmarshal)([]byte(hookedText), &v); err != nil || fmt.Sprint(v.After) != "[c d]" {
				t.Errorf("After = %q, error %v", v.After, err)
			}
		}},
		{"reuse the result", func(t *testing.T) {
			calls, buffer := 0, make([]byte, 0, 64)
			counter := hook{encode: func() ([]byte, error) {
				calls++
				return fmt.Append(buffer, calls), nil
			}}
			compareEncodes(t, []any{counter, map[string]hook{"b": counter, "a": counter}, strings.Repeat("x", 70_000), &counter}, json.Marshal,
				returning(`[1,{"a":2,"b":3},"`+strings.Repeat("x", 70_000)+`",4]`))
		}},
		{"see the fields before it", func(t *testing.T) {
			var v hooked
			var seen []string
			v.Hook.decode = func([]byte) error {
				seen = append(seen, fmt.Sprint(v.Before, v.After))
				return nil
			}
			if err := json.Unmarshal([]byte(hookedText), &v); err != nil || fmt.Sprint(seen) != "[[a b] []]" {
				t.Errorf("the method saw %q, error %v", seen, err)
			}
		}},
		{"not called before a syntax error", func(t *testing.T) {
			v := hooked{Hook: hook{decode: func([]byte) error { t.Error("the method was called"); return nil }}}
			if err := json.Unmarshal([]byte(hookedText+"x"), &v); err == nil {
				t.Error("no error")
			}
		}},
		{"drop the last reference", checkDroppedParent},
		{"return a type error", func(t *testing.T) {
			checkUnmarshal(t, holding(func() []hooked {
				return []hooked{{Hook: hook{decode: func(data []byte) error { return std.Unmarshal(data, new(random.Rival)) }}}}
			}), "["+hookedText+"]")
		}},
	}.run(t)
}

func checkPanicsPassThrough(t *testing.T) {
	// An error as the panic's value must not be taken for the method's result.
	for _, cause := range []any{"boom", random.ErrRefused} {
		v := &hooked{Before: []string{"x"}, Hook: hook{
			encode: func() ([]byte, error) { panic(cause) },
			decode: func([]byte) error { panic(cause) },
		}}
		for name, call := range map[string]func() error{
			"Marshal":   func() error { _, err := json.Marshal(map[string]any{"k": []any{v}}); return err },
			"Encode":    func() error { return json.NewEncoder(new(bytes.Buffer)).Encode(v) },
			"Unmarshal": func() error { return json.Unmarshal([]byte(hookedText), v) },
			"Decode":    func() error { return json.NewDecoder(strings.NewReader(hookedText)).Decode(v) },
		} {
			if got := panicOf(call); got != cause {
				t.Errorf("%s panicked with %v, want %v", name, got, cause)
			}
			checkHooked(t, func() {}) // the state that the panic abandoned does no harm
		}
	}
}

// checkDroppedParent has a method cut the only path to the struct that is being
// visited, then collect it and fill the heap with lookalikes.
func checkDroppedParent(t *testing.T) {
	type child struct {
		Hook *hook
		Rest [8]string
	}
	var root struct{ Child *child }
	var decoys []*child
	drop := func() {
		root.Child = nil
		runtime.GC()
		for range 2000 {
			decoys = append(decoys, new(child))
		}
	}
	h := &hook{
		encode: func() ([]byte, error) { drop(); return []byte("0"), nil },
		decode: func([]byte) error { drop(); return nil },
	}
	const text = `{"Child":{"Hook":0,"Rest":["a","","","","","","","z"]}}`

	root.Child = &child{Hook: h, Rest: [8]string{0: "a", 7: "z"}}
	compareEncodes(t, &root, json.Marshal, returning(text))
	root.Child = &child{Hook: h}
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		t.Fatal(err)
	}
	for _, decoy := range decoys {
		if diff := testkit.Diff(decoy, new(child)); diff != "" {
			t.Fatal("an unrelated object was written to", diff)
		}
	}
}
