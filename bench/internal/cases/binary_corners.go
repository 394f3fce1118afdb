package cases

import (
	"math/big"
	"slices"
	"time"

	_ "time/tzdata" // so that the case with a zone is the same on every system
)

type (
	link struct {
		Value int
		Next  *link
	}
	lowerCaseUser struct {
		Id    int64  `json:"id"`
		Name  string `json:"name"`
		Email string `json:"email"`
		Age   int32  `json:"age"`
	}
)

// BinaryCorners returns shapes away from the common case of kspack and MessagePack, among
// them those that suit mach least.
func BinaryCorners() []Case {
	return slices.Concat(Pick(Corners(), "lone-string", "lone-float", "one-entry", "empty-maps", "text-methods", "long-strings"), []Case{
		withoutText("empty-map", func(source) map[string]string { return map[string]string{} }),
		withoutText("small-values", func(r source) map[string]uint8 {
			return table(r, 100, func(r source) uint8 { return uint8(r.Uint32()) })
		}),
		withoutText("big-integers", listOf(100, func(r source) *big.Int { return big.NewInt(r.Int64N(1e6)) })),
		withoutText("double-pointers", listOf(100, func(r source) **int { return new(new(r.IntN(1e5))) })),
		withoutText("paragraphs", listOf(30, func(r source) string { return r.words(120) })),
		withoutText("linked-list", func(r source) (first link) {
			for range 3000 {
				first = link{r.IntN(1e5), new(first)}
			}
			return first
		}),
		converted("short-arrays", listOf(100, func(r source) []int { return []int{r.IntN(100), r.IntN(100)} }),
			func(short []int) [4]int { return [4]int{short[0], short[1]} }),
	})
}

// MsgpackCorners returns the further ones that only MessagePack can hold.
func MsgpackCorners() []Case {
	number := func(r source) int64 { return r.Int64N(1e5) }
	return []Case{
		withoutText("float-keys", func(r source) map[float64]int64 { return keyed(r, 50, source.Float64, number) }),
	}
}

// KSPackCorners returns the further ones that are about kspack's own rules. Its peers keep no
// zone, and are sent keys that match exactly.
func KSPackCorners() []Case {
	return []Case{
		converted("lower-case-keys", listOf(100, func(r source) lowerCaseUser { return lowerCaseUser(newUser(r)) }),
			func(u lowerCaseUser) User { return User(u) }),
		withoutText("decades-in-a-zone", func(r source) []time.Time {
			zone, err := time.LoadLocation("America/New_York")
			if err != nil {
				panic(err) // the database is linked in
			}
			return list(r, 100, func(r source) time.Time { return time.Unix(r.Int64N(17e8), 0).In(zone) })
		}),
	}
}

// withoutText is like seeded for a value that JSON need not be able to hold.
func withoutText[T any](name string, generate func(source) T) Case {
	return Case{name, func() (Specimen, error) {
		return Specimen{Value: new(generate(newSource())), Target: Zeroed[T]}, nil
	}}
}

// converted returns a case whose sender has a list of another type than its receiver.
func converted[Sent, Received any](name string, generate func(source) []Sent, convert func(Sent) Received) Case {
	sent := func() []Sent { return generate(newSource()) }
	return Vary(withoutText(name, func(source) (received []Received) {
		for _, v := range sent() {
			received = append(received, convert(v))
		}
		return received
	}), name, func(s *Specimen) error {
		s.Sent = new(sent())
		return nil
	})
}
