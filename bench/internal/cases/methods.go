package cases

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
)

// Ticket has ordinary fields beside ones with their own methods.
type Ticket struct {
	ID       int64    `json:"id"`
	Title    string   `json:"title"`
	Priority Priority `json:"priority"`
	Owner    string   `json:"owner"`
	Opened   UnixTime `json:"opened"`
	Closed   bool     `json:"closed"`
}

func newTicket(r source) Ticket {
	return Ticket{
		ID: r.Int64N(1e6), Title: r.words(5), Priority: Priority(r.IntN(len(priorities))),
		Owner: r.email(), Opened: UnixTime{r.time().Unix()}, Closed: r.flip(),
	}
}

// Priority is an enumeration that is written by name.
type Priority int

var priorities = []string{"low", "normal", "urgent"}

// MarshalText implements encoding.TextMarshaler.
func (p Priority) MarshalText() ([]byte, error) { return []byte(priorities[p]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Priority) UnmarshalText(text []byte) error {
	i := slices.Index(priorities, string(text))
	if i < 0 {
		return fmt.Errorf("unknown priority %q", text)
	}
	*p = Priority(i)
	return nil
}

// UnixTime is a struct that is written as a number.
type UnixTime struct{ Seconds int64 }

// MarshalJSON implements json.Marshaler.
func (t UnixTime) MarshalJSON() ([]byte, error) {
	return strconv.AppendInt(make([]byte, 0, 20), t.Seconds, 10), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *UnixTime) UnmarshalJSON(text []byte) (err error) {
	t.Seconds, err = strconv.ParseInt(string(text), 10, 64)
	return err
}

// DelegatingOrder hands its whole object to encoding/json, as types that set
// defaults do, whichever library calls it.
type DelegatingOrder Order

// UnmarshalJSON implements json.Unmarshaler.
func (o *DelegatingOrder) UnmarshalJSON(text []byte) error {
	o.Status = "new"
	return json.Unmarshal(text, (*Order)(o))
}

// Delegating returns the case that shows where changing the import gains little.
func Delegating() Case {
	return seeded("calls-encoding/json", func(r source) DelegatingOrder { return DelegatingOrder(newOrder(r)) })
}
