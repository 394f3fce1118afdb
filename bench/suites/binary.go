package suites

import (
	"bytes"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"time"

	shamaton "github.com/shamaton/msgpack/v2"
	"github.com/tinylib/msgp/msgp"
	vmihailenco "github.com/vmihailenco/msgpack/v5"

	"github.com/mach/mach/bench/cases"
	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/kspack"
	"github.com/mach/mach/msgpack"
)

var (
	machMsgpack = library{name: "mach", role: harness.Subject, marshal: msgpack.Marshal, unmarshal: msgpack.Unmarshal}
	machKSPack  = library{name: "mach", role: harness.Subject, marshal: kspack.Marshal, unmarshal: kspack.Unmarshal}

	vmihailencoMsgpack = library{name: "vmihailenco", marshal: vmihailenco.Marshal, unmarshal: vmihailenco.Unmarshal}
	shamatonMsgpack    = library{name: "shamaton", marshal: shamaton.Marshal, unmarshal: shamaton.Unmarshal}
	generatedMsgpack   = library{
		name:    "msgp",
		marshal: func(v any) ([]byte, error) { return v.(msgp.Marshaler).MarshalMsg(nil) },
		unmarshal: func(data []byte, v any) error {
			_, err := v.(msgp.Unmarshaler).UnmarshalMsg(data)
			return err
		},
	}
)

// binarySuites hold kspack and MessagePack against the same MessagePack peers. Every
// library has its default settings, and decodes what it wrote itself.
func binarySuites(dir cases.Testdata) []harness.Suite {
	list := slices.Concat(cases.Main(dir), cases.Sizes())
	race := func(name, about string, libraries ...library) harness.Suite {
		return harness.Suite{Name: name, About: about, Baseline: libraries[1].name, Cases: slices.Concat(
			grouped("decode", each(list, binaryDecoding, libraries)),
			grouped("encode", each(list, binaryEncoding, libraries)))}
	}
	return []harness.Suite{
		race("msgpack", "MessagePack against the reflection peers", machMsgpack, vmihailencoMsgpack, shamatonMsgpack),
		race("msgpack-generated", "MessagePack against generated code", machMsgpack, generatedMsgpack),
		race("kspack", "kspack against the reflection peers' MessagePack", machKSPack, vmihailencoMsgpack, shamatonMsgpack),
		race("kspack-generated", "kspack against generated MessagePack code", machKSPack, generatedMsgpack),
		suite("kspack-person", "a kspack round trip against encoding/json",
			each([]cases.Case{cases.PersonCase()}, binaryRoundTrip, []library{machKSPack, std})),
	}
}

// A binaryStep is one timed call, given what the library wrote and an empty target.
type binaryStep func(l *library, value any, written []byte, target any) error

func binaryDecoding(s cases.Specimen, libraries []library) ([]harness.Entrant, error) {
	return binaryJob(s, libraries, true, func(l *library, _ any, written []byte, target any) error {
		return l.unmarshal(written, target)
	}), nil
}

// binaryEncoding also shows the floor for the subject: one allocation and a copy.
func binaryEncoding(s cases.Specimen, libraries []library) ([]harness.Entrant, error) {
	entrants := binaryJob(s, libraries, false, func(l *library, value any, _ []byte, _ any) error {
		_, err := l.marshal(value)
		return err
	})
	written, err := libraries[0].marshal(s.Value)
	return append(entrants, harness.Entrant{Name: "copy", Role: harness.Shown, Check: entrants[0].Check, Run: func(n int) error {
		for range n {
			runtime.KeepAlive(bytes.Clone(written))
		}
		return nil
	}}), err
}

func binaryRoundTrip(s cases.Specimen, libraries []library) ([]harness.Entrant, error) {
	return binaryJob(s, libraries, true, func(l *library, value any, _ []byte, target any) error {
		data, err := l.marshal(value)
		if err != nil {
			return err
		}
		return l.unmarshal(data, target)
	}), nil
}

func binaryJob(s cases.Specimen, libraries []library, fillsTarget bool, step binaryStep) []harness.Entrant {
	return enter(libraries, func(l library) *harness.Entrant {
		target, reset := s.Target()
		written, err := l.marshal(s.Value)
		return l.entrant(func(n int) error {
			defer reset()
			for range n {
				if fillsTarget {
					reset()
				}
				if err := step(&l, s.Value, written, target); err != nil {
					return err
				}
			}
			return nil
		}, func() error {
			defer reset()
			if err := errors.Join(err, l.unmarshal(written, target)); err != nil {
				return err
			} else if !equivalent(reflect.ValueOf(target), reflect.ValueOf(s.Value)) {
				return errors.New("the value does not survive a round trip")
			}
			return nil
		})
	})
}

// equivalent is equality but for what some of the formats do not keep: a time's zone,
// and whether an empty slice or map is nil.
func equivalent(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return !a.IsValid() && !b.IsValid()
	} else if t, ok := reflect.TypeAssert[time.Time](a); ok && a.Kind() == reflect.Struct {
		return t.Equal(b.Interface().(time.Time))
	}
	same := true
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return equivalent(a.Elem(), b.Elem())
	case reflect.Struct:
		for i := range a.NumField() {
			same = same && equivalent(a.Field(i), b.Field(i))
		}
	case reflect.Slice, reflect.Array:
		same = a.Len() == b.Len()
		for i := range a.Len() {
			same = same && equivalent(a.Index(i), b.Index(i))
		}
	case reflect.Map:
		same = a.Len() == b.Len()
		for key, value := range a.Seq2() {
			same = same && equivalent(value, b.MapIndex(key))
		}
	default:
		return a.Equal(b)
	}
	return same
}
