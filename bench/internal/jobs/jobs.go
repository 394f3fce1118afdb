// Package jobs turns data and libraries into entrants that can be timed and checked.
package jobs

import (
	"slices"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
)

// A Job turns the data of a case into an entrant for each library that can do it.
type Job[Data any] func(Data, []entrants.Library) ([]harness.Entrant, error)

// Each returns a case for each of list, in which the libraries do the job.
func Each[Data any](list []cases.Named[Data], do Job[Data], libraries []entrants.Library) (made []harness.Case) {
	for _, c := range list {
		made = append(made, harness.Case{Name: c.Name, Entrants: func() ([]harness.Entrant, error) {
			data, err := c.Load()
			if err != nil {
				return nil, err
			}
			return do(data, libraries)
		}})
	}
	return made
}

// Enter collects the libraries' entrants. A library that sits out returns nil.
func Enter(libraries []entrants.Library, entrant func(entrants.Library) *harness.Entrant) (entered []harness.Entrant) {
	for _, l := range libraries {
		if e := entrant(l); e != nil {
			entered = append(entered, *e)
		}
	}
	return entered
}

// The groups of BothWays.
const (
	Decode = "decode"
	Encode = "encode"
)

// BothWays returns the cases of decoding and of encoding, in groups that have the prefix.
func BothWays(prefix string, list []cases.Case, libraries []entrants.Library) []harness.Case {
	return slices.Concat(
		Grouped(prefix+Decode, Each(list, Decoding, libraries)),
		Grouped(prefix+Encode, Each(list, Encoding, libraries)))
}

// Grouped puts the cases in a group.
func Grouped(group string, list []harness.Case) []harness.Case {
	for i := range list {
		list[i].Group = group
	}
	return list
}

// Repeating returns the loop of a call that is long enough not to need its own.
func Repeating(call func() error) func(n int) error {
	return func(n int) error {
		for range n {
			if err := call(); err != nil {
				return err
			}
		}
		return nil
	}
}
