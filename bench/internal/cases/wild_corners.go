package cases

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"time"
)

type (
	envelope struct {
		Code int    `json:"code"`
		Data any    `json:"data"`
		Note string `json:"note"`
	}
	remoteCall struct {
		Method string          `json:"method"`
		Params json.RawMessage `json:"params"`
	}
	colour string
	stamp  struct{ time.Time }
)

// Corners returns shapes away from the common case, among them those that suit mach least.
func Corners() []Case {
	return []Case{
		seeded("lone-string", source.word),
		seeded("lone-float", func(r source) float64 { return r.decimal(100, 2) }),
		seeded("one-method", func(r source) struct{ At UnixTime } { return struct{ At UnixTime }{UnixTime{r.time().Unix()}} }),
		seeded("one-entry", func(r source) map[string]string { return table(r, 1, source.word) }),
		seeded("empty-maps", listOf(50, func(source) map[string]string { return map[string]string{} })),
		seeded("named-keys", func(r source) map[colour]int32 {
			return keyed(r, 20, func(r source) colour { return colour(r.key()) }, source.Int32)
		}),
		seeded("text-keys", func(r source) map[netip.Addr]int32 { return keyed(r, 50, source.address, source.Int32) }),
		seeded("text-methods", listOf(100, source.address)),
		seeded("raw-messages", listOf(50, func(r source) remoteCall { return remoteCall{r.word(), mustMarshal(newUser(r))} })),
		structInAny(),
		seeded("time-zones", listOf(100, func(r source) time.Time { return r.time().In(time.FixedZone("", 3600*(1+r.IntN(12)))) })),
		seeded("long-strings", listOf(4, func(r source) string { return r.words(10_000) })),
		seeded("small-maps", listOf(30, func(r source) map[uint16]float32 {
			return keyed(r, 3, func(r source) uint16 { return uint16(r.Int32()) }, source.Float32)
		})),
		seeded("embedded-times", listOf(100, func(r source) stamp { return stamp{r.time()} })),
		seeded("long-numbers", listOf(100, func(r source) json.Number { return json.Number(fmt.Sprint(r.Uint64()|1<<63) + fmt.Sprint(r.Uint64())) })),
		seeded("prose", func(r source) string {
			return strings.Join(list(r, 400, func(r source) string { return r.words(20) + " café" }), "\n")
		}),
		seeded("html", func(r source) string {
			return strings.Join(list(r, 500, func(r source) string { return `<p class="a">` + r.words(6) + "</p>" }), "\n")
		}),
	}
}

// structInAny is a response whose any holds the structs, and a target that is ready for them.
func structInAny() Case {
	wrapped := seeded("", func(r source) envelope { return envelope{200, new(list(r, 10, newUser)), r.word()} })
	return Vary(wrapped, "struct-in-any", func(s *Specimen) error {
		s.Target = func() (any, func()) {
			users := new([]User)
			target := &envelope{Data: users}
			return target, func() { *users, *target = nil, envelope{Data: users} }
		}
		return nil
	})
}

func (r source) address() netip.Addr { return netip.MustParseAddr(r.ip()) }

func keyed[K comparable, V any](r source, n int, key func(source) K, value func(source) V) map[K]V {
	entries := make(map[K]V, n)
	for len(entries) < n {
		entries[key(r)] = value(r)
	}
	return entries
}
