package json_test

import (
	"bytes"
	std "encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
)

// The checks in this file end the test or subtest at the first difference.

type (
	encodeFunc func(v any) ([]byte, error)
	decodeFunc func(data []byte, v any) error

	// target makes a destination. Every call gives an equal one in new memory.
	target func() random.Destination
)

func zeroOf(t reflect.Type) target {
	return func() random.Destination { return random.Destination{Pointer: reflect.New(t).Interface()} }
}

func zero[T any]() target { return zeroOf(reflect.TypeFor[T]()) }

func holding[T any](value func() T) target {
	return func() random.Destination { return random.Destination{Pointer: new(value())} }
}

func prefilled(t reflect.Type, seed uint64, large bool) target {
	return func() random.Destination {
		s := random.New(seed)
		s.Large = large
		return s.Destination(t)
	}
}

var (
	errReader = errors.New("the reader failed")
	errWriter = errors.New("the writer failed")

	sentinels = []error{io.EOF, io.ErrUnexpectedEOF, errReader, errWriter, random.ErrRefused, json.ErrTooLarge, json.ErrTooDeep}
)

// describeError renders all of an error that must match the standard one.
func describeError(err error) string {
	if err == nil {
		return "no error"
	}
	text := fmt.Sprintf("%T", err)
	for _, sentinel := range sentinels {
		if err == sentinel {
			return fmt.Sprintf("%q itself", err)
		}
		if errors.Is(err, sentinel) {
			text += fmt.Sprintf(" wrapping %q", sentinel)
		}
	}
	switch e := err.(type) {
	case *json.UnmarshalTypeError:
		text += fmt.Sprintf(" Type=%v Struct=%q Field=%q", e.Type, e.Struct, e.Field)
	case *json.MarshalerError:
		text += fmt.Sprintf(" Type=%v Err=%s", e.Type, describeError(e.Err))
	case *json.UnsupportedTypeError:
		text += fmt.Sprint(" Type=", e.Type)
	}
	if !exactErrors {
		return text
	}
	text += fmt.Sprintf(" %q", err)
	switch e := err.(type) {
	case *json.SyntaxError:
		text += fmt.Sprint(" Offset=", e.Offset)
	case *json.DuplicateKeyError:
		text += fmt.Sprintf(" Key=%q Offset=%d", e.Key, e.Offset)
	case *json.UnmarshalTypeError:
		text += fmt.Sprint(" Offset=", e.Offset)
	case *json.UnsupportedValueError:
		text += fmt.Sprint(" Value.Kind=", e.Value.Kind())
	}
	return text
}

func diffErrors(got, want error) string {
	if describeError(got) == describeError(want) {
		return ""
	}
	return fmt.Sprintf("errors differ\n  got:  %s\n  want: %s", showError(got), showError(want))
}

func showError(err error) string {
	if err == nil || exactErrors {
		return testkit.Clip(describeError(err))
	}
	return testkit.Clip(fmt.Sprintf("%s (%v)", describeError(err), err))
}

// watch runs one case. It fails the test with the case's description if run
// returns a problem, and also shows the description if run panics.
func watch(t *testing.T, describe func() string, run func() (problem string)) {
	t.Helper()
	if testkit.Tracing() {
		t.Log(describe())
	}
	returned := false
	defer func() {
		if !returned {
			t.Logf("while running\n%s", describe())
		}
	}()
	problem := run()
	returned = true
	if problem != "" {
		t.Fatalf("%s\n%s", problem, describe())
	}
}

func showType(v any) string { return "type:  " + testkit.Clip(fmt.Sprintf("%T", v)) }

func showInput(text string) string { return "input: " + testkit.Clip(fmt.Sprintf("%#q", text)) }

func showValue(v any) string {
	if p := reflect.ValueOf(v); p.Kind() == reflect.Pointer && !p.IsNil() {
		v = p.Elem()
	}
	return testkit.Clip(fmt.Sprintf("%+v", v))
}

func diffOutputs(got []byte, gotErr error, want []byte, wantErr error) string {
	if problem := diffErrors(gotErr, wantErr); problem != "" {
		return problem
	}
	if diff := testkit.DiffBytes(got, want); diff != "" {
		return fmt.Sprintf("outputs differ %s\nwhole: %s", diff, testkit.Clip(string(want)))
	}
	return ""
}

func compareEncodes(t *testing.T, v any, encode, oracle encodeFunc) {
	t.Helper()
	want, wantErr := oracle(v)
	watch(t, func() string { return showType(v) }, func() string {
		got, err := encode(v)
		return diffOutputs(got, err, want, wantErr)
	})
}

func checkMarshal(t *testing.T, v any) {
	t.Helper()
	compareEncodes(t, v, json.Marshal, std.Marshal)
}

// returning is the oracle that always gives text.
func returning(text string) encodeFunc {
	return func(any) ([]byte, error) { return []byte(text), nil }
}

// viaAppend encodes after a prefix, with room bytes to spare, and reports an
// error of its own if Append harms the prefix or the memory past the capacity.
func viaAppend(appendTo func([]byte, any) ([]byte, error), room int) encodeFunc {
	const prefix = "prefix"
	fence := strings.Repeat("#", 128)
	return func(v any) ([]byte, error) {
		memory := []byte(prefix + strings.Repeat("?", room) + fence)
		out, err := appendTo(memory[:len(prefix):len(prefix)+room], v)
		out, kept := bytes.CutPrefix(out, []byte(prefix))
		if !kept || !bytes.HasPrefix(memory, []byte(prefix)) || !bytes.HasSuffix(memory, []byte(fence)) {
			return nil, harmError("Append wrote outside the spare capacity of dst")
		}
		return out, err
	}
}

// harmError is a fault that an adapter noticed. No oracle returns this type.
type harmError string

func (e harmError) Error() string { return string(e) }

func viaMarshalString(marshal func(any) (string, error)) encodeFunc {
	return func(v any) ([]byte, error) {
		text, err := marshal(v)
		return []byte(text), err
	}
}

func viaUnmarshalString(unmarshal func(string, any) error) decodeFunc {
	return func(data []byte, v any) error { return unmarshal(string(data), v) }
}

// recycling decodes from a buffer that goes on with misleading bytes, reports
// any write to it, and overwrites it afterwards as a server would.
func recycling(decode decodeFunc) decodeFunc {
	const beyond = `0e1"]} `
	return func(data []byte, v any) error {
		original := string(data) + beyond
		buffer := []byte(original)
		err := decode(buffer[:len(data)], v)
		if string(buffer) != original {
			return harmError("the input was written to")
		}
		clear(buffer)
		return err
	}
}

func compareDecodes(t *testing.T, text string, fresh target, decode, oracle decodeFunc) {
	t.Helper()
	got, want := fresh(), fresh()
	wantErr := oracle([]byte(text), want.Pointer)
	describe := func() string {
		return fmt.Sprintf("%s\n%s\nheld:  %s", showType(want.Pointer), showInput(text), showValue(fresh().Pointer))
	}
	watch(t, describe, func() string {
		err := decode([]byte(text), got.Pointer)
		if problem := diffErrors(err, wantErr); problem != "" {
			return problem
		}
		if _, unspecified := err.(*json.DuplicateKeyError); unspecified {
			return ""
		}
		if diff := testkit.Diff(got, want); diff != "" {
			return fmt.Sprintf("targets differ %s\n  got:  %s\n  want: %s\n  after %s", diff, showValue(got.Pointer), showValue(want.Pointer), showError(err))
		}
		return ""
	})
}

func checkUnmarshal(t *testing.T, fresh target, texts ...string) {
	t.Helper()
	for _, text := range texts {
		compareDecodes(t, text, fresh, recycling(json.Unmarshal), std.Unmarshal)
	}
}

// expectDecoded checks a decode against a value written out in the test.
func expectDecoded[T any](t *testing.T, decode decodeFunc, text string, want T) {
	t.Helper()
	compareDecodes(t, text, zero[T](), decode, func(_ []byte, v any) error {
		*v.(*T) = want
		return nil
	})
}

// places has a T in each kind of position, and a field after them.
type places[T any] struct {
	Field   T
	Pointer *T
	Slice   []T
	Array   [2]T
	Map     map[string]T
	Last    int
}

func placed[T any](v T) *places[T] {
	return &places[T]{v, &v, []T{v, v}, [2]T{v, v}, map[string]T{"k": v}, 1}
}

func placedText(text string) string {
	return strings.ReplaceAll(`{"Field":@,"Pointer":@,"Slice":[@,@],"Array":[@,@],"Map":{"k":@},"Last":1}`, "@", text)
}

// checkMarshalPlaced encodes each value alone and in every position.
func checkMarshalPlaced[T any](t *testing.T, values ...T) {
	t.Helper()
	for _, v := range values {
		checkMarshal(t, v)
		checkMarshal(t, placed(v))
	}
}

// checkUnmarshalPlaced decodes each text into a T alone and in every position.
func checkUnmarshalPlaced[T any](t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		checkUnmarshal(t, zero[T](), text)
		checkUnmarshal(t, zero[places[T]](), placedText(text))
	}
}

// cases runs named checks as subtests under both engines.
type cases []struct {
	name  string
	check func(t *testing.T)
}

func (all cases) run(t *testing.T) {
	testkit.Engines(t, func(t *testing.T) {
		for _, c := range all {
			t.Run(c.name, c.check)
		}
	})
}

func nested(open, middle, closer string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(closer, depth)
}
