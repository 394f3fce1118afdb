package stress

import (
	"bytes"
	std "encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mach/mach"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/internal/testkit/random"
	"github.com/mach/mach/json"
	"github.com/mach/mach/json/ast"
)

const (
	durationVariable = "MACH_TEST_SOAK"
	formatVariable   = "MACH_TEST_SOAK_FORMAT"

	soakers = 64
	// keptResults is how many of its results a soaker holds on to. Each is checked
	// when it is dropped, after the calls and collections since.
	keptResults = 3
)

// specimen is a value with its encoding.
type specimen struct {
	format
	value any
	data  []byte
}

// A check tells whether the result of an earlier call is still what it was.
type check func() error

// soaker is one goroutine of the soak.
type soaker struct {
	*random.Source
	calls int
}

// exercise is one use of mach. It returns no check if it does not suit the specimen.
type exercise struct {
	name string
	run  func(*soaker, specimen) (check, error)
}

var exercises = []exercise{
	{"decode", (*soaker).decode},
	{"decode over a used value", (*soaker).decodeAgain},
	{"encode", (*soaker).encode},
	{"stream", (*soaker).stream},
	{"cut input", (*soaker).decodeCut},
	{"panic", (*soaker).panicInMethods},
	{"new type", (*soaker).useNewType},
	{"text functions", (*soaker).layOut},
	{"tree", (*soaker).editTree},
}

func TestSoak(t *testing.T) {
	duration := time.Duration(testkit.Cases(3000)) * time.Millisecond
	if text := os.Getenv(durationVariable); text != "" {
		var err error
		if duration, err = time.ParseDuration(text); err != nil {
			t.Fatalf("%s: %v", durationVariable, err)
		}
	}
	if only := os.Getenv(formatVariable); only != "" {
		defer func(all []format) { formats = all }(formats) // the methods call these too
		if formats = slices.DeleteFunc(slices.Clone(formats), func(f format) bool { return f.Name() != only }); len(formats) == 0 {
			t.Fatalf("%s names no format", formatVariable)
		}
	}
	specimens := soakSpecimens(t)

	// Either fails only if a flag of the test binary has started it already.
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	var before, after debug.GCStats
	debug.ReadGCStats(&before)

	var calls atomic.Int64
	var group sync.WaitGroup
	end := time.Now().Add(duration)
	for id := range soakers {
		group.Go(func() {
			s := soaker{Source: random.New(uint64(id))}
			if err := s.soak(specimens, func() bool { return t.Failed() || time.Now().After(end) }); err != nil {
				t.Error(err)
			}
			calls.Add(int64(s.calls))
		})
	}
	group.Wait()
	debug.ReadGCStats(&after)
	t.Logf("%s, %v: %d calls and %d collections in %v", runtime.Version(), mach.Engine(), calls.Load(), after.NumGC-before.NumGC, duration)
}

func soakSpecimens(t *testing.T) (all []specimen) {
	maker := valueMaker{random.New(1)}
	for _, f := range formats {
		for _, records := range []int{1, 1, 1, 2, 3, 12} {
			v := maker.valueFor(f, records)
			all = append(all, specimen{f, v, f.encoded(t, v)})
		}
	}
	return all
}

func (s *soaker) soak(specimens []specimen, done func() bool) error {
	var kept []check
	for !done() || s.calls == 0 {
		sp, e := random.Pick(s.Source, specimens...), random.Pick(s.Source, exercises...)
		explain := func(err error) error {
			if err != nil {
				return fmt.Errorf("%s, %s: %w", sp.Name(), e.name, err)
			}
			return nil
		}
		err := atDepth(s.IntN(100), func() error {
			c, err := e.run(s, sp)
			if c != nil {
				kept = append(kept, func() error { return explain(c()) })
			}
			return explain(err)
		})
		if err == nil && len(kept) > keptResults {
			err = kept[0]()
			kept = slices.Delete(kept, 0, 1)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(listOf(len(kept), func(i int) error { return kept[i]() })...)
}

func sameValue(got, want any) check {
	return func() error {
		if diff := difference(got, want); diff != "" {
			return errors.New(diff)
		}
		return nil
	}
}

// unmarshal decodes from a copy of data, which it then overwrites.
func (s *soaker) unmarshal(f format, data []byte, v any) error {
	s.calls++
	input := bytes.Clone(data)
	defer clear(input)
	return f.Unmarshal(input, v)
}

func (s *soaker) decode(sp specimen) (check, error) {
	got := newLike(sp.value)
	return sameValue(got, sp.value), s.unmarshal(sp.format, sp.data, got)
}

// decodeAgain has strings overwritten while the only other reference to them is on a
// stack, which the collector may have scanned already.
func (s *soaker) decodeAgain(sp specimen) (check, error) {
	got := newLike(sp.value)
	if err := s.unmarshal(sp.format, sp.data, got); err != nil {
		return nil, err
	}
	runtime.Gosched()
	old := leadingText(got)
	if err := s.unmarshal(sp.format, sp.data, got); err != nil {
		return nil, err
	}
	return sameValue(got, sp.value), errors.Join(do(block), sameValue(old, leadingText(sp.value))())
}

func leadingText(v any) string {
	if l, ok := v.(*ledger); ok {
		return l.Title
	}
	return v.(interface{ GetOneString() string }).GetOneString()
}

// encode works on a value that nothing else refers to.
func (s *soaker) encode(sp specimen) (check, error) {
	own := newLike(sp.value)
	if err := s.unmarshal(sp.format, sp.data, own); err != nil {
		return nil, err
	}
	s.calls++
	data, err := sp.Append(random.Pick(s.Source, nil, make([]byte, 0, s.IntN(2*len(sp.data)))), own)
	return func() error {
		got := newLike(sp.value)
		return errors.Join(s.unmarshal(sp.format, data, got), sameValue(got, sp.value)())
	}, err
}

func (s *soaker) stream(sp specimen) (check, error) {
	if sp.write == nil {
		return nil, nil
	}
	s.calls += 2
	pipe := &busyPipe{deed: random.Pick(s.Source, harmlessDeeds...), piece: 1 + len(sp.data)/(1+s.IntN(4))}
	got := newLike(sp.value)
	return sameValue(got, sp.value), errors.Join(sp.write(pipe, sp.value), sp.read(pipe, got))
}

// twice keeps what a failed call left in its target, to compare with what another left.
func twice(like any, fail func(target any) error) (check, error) {
	first, second := newLike(like), newLike(like)
	return sameValue(first, second), errors.Join(fail(first), fail(second))
}

func (s *soaker) decodeCut(sp specimen) (check, error) {
	return twice(sp.value, func(target any) error {
		if s.unmarshal(sp.format, sp.data[:len(sp.data)-1], target) == nil {
			return errors.New("no error")
		}
		return nil
	})
}

func (s *soaker) panicInMethods(sp specimen) (check, error) {
	s.calls++
	l, hasMethods := sp.value.(*ledger)
	if !hasMethods {
		return nil, expectPanic(func() error { return sp.write(&busyPipe{deed: panicNow}, sp.value) })
	}
	doomed := *l
	doomed.Last.deed = panicNow
	if err := expectPanic(func() error { _, err := sp.Marshal(&doomed); return err }); err != nil {
		return nil, err
	}
	data := bytes.Clone(sp.data)
	copy(data[random.Pick(s.Source, bytes.Index, bytes.LastIndex)(data, []byte(rest)):], panicNow)
	return twice(l, func(target any) error {
		return expectPanic(func() error { return s.unmarshal(sp.format, data, target) })
	})
}

// useNewType has code compiled and loaded while other code runs.
func (s *soaker) useNewType(sp specimen) (check, error) {
	const types = 200 // each stays for good, and slows every later collection
	if sp.messages {
		return nil, nil
	}
	field := reflect.StructField{Name: fmt.Sprint("Field", s.IntN(types)), Type: reflect.TypeFor[[]part]()}
	want := reflect.New(reflect.StructOf([]reflect.StructField{field}))
	want.Elem().Field(0).Set(reflect.ValueOf(listOf(3, valueMaker{s.Source}.part)))
	s.calls++
	data, err := sp.Marshal(want.Interface())
	if err != nil {
		return nil, err
	}
	return s.decode(specimen{sp.format, want.Interface(), data})
}

func (s *soaker) layOut(sp specimen) (check, error) {
	if !isJSON(sp.format) {
		return nil, nil
	}
	s.calls += 4
	var indented, compact, escaped bytes.Buffer
	err := errors.Join(json.Indent(&indented, sp.data, "", "\t"), json.Compact(&compact, indented.Bytes()))
	json.HTMLEscape(&escaped, compact.Bytes())
	return sameValue([]any{escaped.Bytes(), json.Valid(indented.Bytes())}, []any{sp.data, true}), err
}

func (s *soaker) editTree(sp specimen) (check, error) {
	if !isJSON(sp.format) {
		return nil, nil
	}
	s.calls += 4
	want, title := *sp.value.(*ledger), strings.Repeat("new", s.IntN(50))
	want.Title, want.Last = title, hook{reenter}
	edited, setErr := ast.Set(sp.data, want.Last, "Last")
	closing, getErr := ast.Get(edited, "Closing")
	tree, parseErr := ast.Parse(edited)
	return func() error {
		var got ledger
		return errors.Join(std.Unmarshal(tree.Raw(), &got), sameValue([]any{&got, closing.StringOr("")}, []any{&want, want.Closing})())
	}, errors.Join(setErr, getErr, parseErr, tree.Set(title, "Title"))
}
