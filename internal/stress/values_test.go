package stress

import (
	"fmt"
	"strings"
	"time"

	"github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit/random"
)

// ledger and what it holds come back exactly from every format that takes Go values.
// So no slice or map is empty, and no pointer leads to a zero.
type ledger struct {
	Title   string
	Records []record
	Index   map[string]*record
	Last    hook
	Closing string
}

type record struct {
	Name    string
	Number  *int64
	Blob    []byte
	Tags    []string
	Parts   []*part
	Before  hook
	Grid    [][]float64
	Labels  map[string]string
	ByName  map[string]part
	Untyped any
	When    time.Time
	After   *wholeHook
	Next    *record
}

type part struct {
	Text   string
	Counts []int64
}

func listOf[T any](n int, item func(i int) T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = item(i)
	}
	return list
}

func mapOf[T any](n int, item func(i int) T) map[string]T {
	m := make(map[string]T, n)
	for i := range n {
		m[fmt.Sprint("key", i)] = item(i)
	}
	return m
}

func newUser(i int) *prototest.User {
	return &prototest.User{Id: int64(i), Name: fmt.Sprint("user ", i), Email: "user@example.com", Age: 30}
}

// valueMaker makes values from a seed.
type valueMaker struct{ *random.Source }

// count is a length that is small as a rule, and now and then outgrows a slab.
func (m valueMaker) count() int {
	if m.OneIn(40) {
		return 300
	}
	return 1 + m.IntN(3)
}

func (m valueMaker) text(int) string {
	return strings.Repeat(random.Pick(m.Source, "plain text ", "é\n<\"", "世界"), m.count()) + fmt.Sprint(m.Uint32())
}

func (m valueMaker) part(int) part {
	return part{m.text(0), listOf(m.count(), func(int) int64 { return m.Int64() >> m.IntN(64) })}
}

func (m valueMaker) hook() hook {
	if m.OneIn(2) {
		return hook{rest}
	}
	return hook{random.Pick(m.Source, harmlessDeeds...)}
}

func (m valueMaker) record(int) record {
	r := record{
		Name:    m.text(0),
		Number:  new(1 + m.Int64N(1000)),
		Blob:    []byte(m.text(0)),
		Tags:    listOf(m.count(), m.text),
		Parts:   listOf(1+m.IntN(3), func(i int) *part { return new(m.part(i)) }),
		Before:  m.hook(),
		Grid:    listOf(2, func(int) []float64 { return listOf(m.count(), func(int) float64 { return m.Float64() }) }),
		Labels:  mapOf(min(m.count(), 40), m.text),
		ByName:  mapOf(2, m.part),
		Untyped: map[string]any{"list": []any{m.text(0), m.Float64(), true}, "text": m.text(0)},
		When:    time.Unix(m.Int64N(1<<32), m.Int64N(1e9)).UTC(),
		After:   &wholeHook{m.hook()},
	}
	if m.OneIn(4) {
		r.Next = new(m.record(0))
	}
	return r
}

func (m valueMaker) ledger(records int) *ledger {
	return &ledger{m.text(0), listOf(records, m.record), mapOf(1, func(i int) *record { return new(m.record(i)) }), hook{rest}, m.text(0)}
}

// message is the counterpart of a ledger.
func (m valueMaker) message(records int) *prototest.Three {
	message := &prototest.Three{
		OneString:   m.text(0),
		OneBytes:    []byte(m.text(0)),
		OneUser:     newUser(m.IntN(1000)),
		MaybeString: new(m.text(0)),
		MaybeDouble: new(m.Float64()),
		ListInt64:   m.part(0).Counts,
		ListString:  listOf(m.count(), m.text),
		ListUser:    listOf(m.count(), newUser),
		Choice:      &prototest.Three_PickString{PickString: m.text(0)},
		Labels:      mapOf(min(m.count(), 40), m.text),
		Users:       mapOf(2, newUser),
	}
	message.ListThree = listOf(records, func(int) *prototest.Three { return m.message(0) })
	return message
}

func (m valueMaker) valueFor(f format, records int) any {
	if f.messages {
		return m.message(records)
	}
	return m.ledger(records)
}
