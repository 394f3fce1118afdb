package cases

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// records is the length of the list in each variation.
const records = 50

// Account is the record that most variations start from. It has no tags.
type Account struct {
	ID        int64
	UserName  string
	Email     string
	Biography string
	Active    bool
	Balance   float64
	Logins    int
	Manager   *string
	Quota     *int64
	Roles     []string
	Home      *Address
}

func newAccount(r source) Account {
	return Account{
		ID: r.Int64N(1e9), UserName: r.name(), Email: r.email(), Biography: r.words(12), Active: r.flip(),
		Balance: r.decimal(1e4, 2), Logins: r.IntN(900), Manager: new(r.name()), Quota: new(r.Int64N(1e6)),
		Roles: list(r, 1+r.IntN(3), source.word), Home: new(newAddress(r)),
	}
}

// DecodeVariations returns ordinary departures from the text that a type's own
// encoder would write. They count towards the worst case only.
func DecodeVariations() []Case {
	plain := seeded("", listOf(records, newAccount))
	return append(valueVariations(),
		rewritten("keys-reordered", func(_ source, object []member) []member {
			slices.SortFunc(object, func(a, b member) int { return strings.Compare(a.key, b.key) })
			return object
		}),
		rewritten("keys-shuffled", func(r source, object []member) []member {
			r.Shuffle(len(object), reflect.Swapper(object))
			return object
		}),
		rewritten("keys-absent", func(r source, object []member) []member {
			return slices.DeleteFunc(object, func(member) bool { return r.IntN(3) == 0 })
		}),
		rewritten("keys-lower-case", func(_ source, object []member) []member {
			for i := range object {
				object[i].key = strings.ToLower(object[i].key)
			}
			return object
		}),
		Vary(plain, "indented", func(s *Specimen) (err error) {
			s.JSON, err = json.MarshalIndent(s.Value, "", "  ")
			return err
		}),
		Vary(nonASCII(), "unicode-escapes", func(s *Specimen) error {
			s.JSON = escapeNonASCII(s.JSON)
			return nil
		}),
		Vary(seeded("", listOf(records, newWideObject)), "3-of-40-keys", func(s *Specimen) error {
			s.Target = Zeroed[[]Summary]
			return nil
		}),
		Vary(plain, "used-destination", func(s *Specimen) error {
			s.Target = func() (any, func()) { return new([]Account), func() {} }
			return nil
		}),
	)
}

// EncodeVariations returns ordinary departures from a pointer to a full struct
// of plain text. They count towards the worst case only.
func EncodeVariations() []Case {
	return append(valueVariations(),
		seeded("keys-absent", listOf(records, newPatch)),
		Vary(seeded("", newOrder), "by-value", func(s *Specimen) error {
			s.Value = *s.Value.(*Order)
			return nil
		}),
	)
}

// valueVariations returns the variations that apply in both directions.
func valueVariations() []Case {
	return []Case{
		accounts("nulls", func(r source, a *Account) {
			a.Manager, a.Quota, a.Roles, a.Home = nil, maybe(r, *a.Quota), nil, nil
		}),
		accounts("escapes", func(r source, a *Account) {
			a.Biography = fmt.Sprintf("%q\n\t<b>%s</b> & C:\\%s\\%s\r\n", r.words(4), r.words(3), r.word(), r.word())
		}),
		nonASCII(),
		seeded("own-methods", listOf(records, newTicket)),
	}
}

func nonASCII() Case {
	return accounts("non-ascii", func(r source, a *Account) {
		a.UserName = r.pick("Zoë Müller", "山田 花子", "Ольга Петрова")
		a.Biography = strings.Join(list(r, 10, func(r source) string {
			return r.pick("château", "größer", "доставка", "倉庫から発送", "παραγγελία", "배송", "📦", "and")
		}), " ")
	})
}

// accounts returns a list of accounts, each after change.
func accounts(name string, change func(source, *Account)) Case {
	return seeded(name, listOf(records, func(r source) Account {
		a := newAccount(r)
		change(r, &a)
		return a
	}))
}

// rewritten returns a list of accounts whose text has had its members changed.
func rewritten(name string, change func(source, []member) []member) Case {
	texts := seeded("", listOf(records, func(r source) json.RawMessage {
		var object []member
		for field, value := range reflect.ValueOf(newAccount(r)).Fields() {
			object = append(object, member{field.Name, value.Interface()})
		}
		return writeObject(change(r, object))
	}))
	return Vary(texts, name, func(s *Specimen) error {
		s.Target = Zeroed[[]Account]
		return nil
	})
}

type member struct {
	key   string
	value any
}

func writeObject(object []member) json.RawMessage {
	texts := make([][]byte, len(object))
	for i, m := range object {
		texts[i] = fmt.Appendf(nil, "%q:%s", m.key, mustMarshal(m.value))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(texts, []byte(",")))
}

// escapeNonASCII spells text as encoders that write only ASCII do.
func escapeNonASCII(text []byte) (escaped []byte) {
	for _, unit := range utf16.Encode([]rune(string(text))) {
		if unit < utf8.RuneSelf {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// Summary names 3 of the 40 keys of its text.
type Summary struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Active bool   `json:"active"`
}

func newWideObject(r source) json.RawMessage {
	object := make([]member, 40)
	for i := range object {
		values := []any{r.words(3), r.IntN(1e6), r.flip(), r.hex(24), r.decimal(100, 2), nil, list(r, 2, source.word), newParcel(r)}
		object[i] = member{vocabulary[i%len(vocabulary)] + "_" + strconv.Itoa(i), values[i%len(values)]}
	}
	object[0], object[17], object[33] = member{"id", r.Int64N(1e9)}, member{"name", r.name()}, member{"active", r.flip()}
	return writeObject(object)
}

// Patch is a record of which about half is left out.
type Patch struct {
	ID      int64    `json:"id"`
	Name    string   `json:"name,omitempty"`
	Email   string   `json:"email,omitempty"`
	Logins  int      `json:"logins,omitempty"`
	Active  bool     `json:"active,omitempty"`
	Roles   []string `json:"roles,omitempty"`
	Manager *string  `json:"manager,omitempty"`
}

func newPatch(r source) Patch {
	return Patch{
		ID: r.Int64N(1e9), Name: r.pick("", r.name()), Email: r.pick("", r.email()), Logins: r.IntN(2),
		Active: r.flip(), Roles: list(r, r.IntN(2), source.word), Manager: maybe(r, r.name()),
	}
}
