// Package suites says which libraries do which jobs on which cases.
package suites

import (
	"slices"

	"github.com/mach/mach/bench/cases"
	"github.com/mach/mach/bench/harness"
)

// All returns every suite.
func All(dir cases.Testdata) []harness.Suite {
	typed := cases.Main(dir)
	var untyped []cases.Case
	for _, c := range typed {
		untyped = append(untyped, cases.Untyped(c))
	}
	everyone := append(slices.Clone(jsonLibraries), sonicDefault.as(harness.Shown))

	portable := suite("portable", "MACH_JIT=off against encoding/json", bothWays(typed, mach, std))
	portable.Env = []string{"MACH_JIT=off"}
	startup := suite("startup", "the first call in a new process", firstCalls(dir))
	startup.Baseline = sonicStd.name

	return slices.Concat([]harness.Suite{
		suite("decode", "Unmarshal into structs",
			each(typed, decoding, everyone),
			weighted(harness.WorstOnly, each(cases.DecodeVariations(), decoding, everyone)),
			weighted(harness.Uncounted, each([]cases.Case{cases.Delegating()}, decoding, everyone))),
		suite("encode", "Marshal from structs",
			each(typed, encoding, everyone),
			weighted(harness.WorstOnly, each(cases.EncodeVariations(), encoding, everyone))),
		portable,
		startup,
		suite("any-decode", "Unmarshal into any", each(untyped, decodingBesideRebuild, everyone)),
		suite("any-encode", "Marshal from any", each(untyped, encoding, everyone)),
		suite("text", "Valid, Compact and Indent",
			grouped("valid", each(typed, validating, jsonLibraries)),
			grouped("compact", each(typed, compacting, jsonLibraries)),
			grouped("indent", each(typed, indenting, jsonLibraries))),
		suite("stream-decode", "a new Decoder for each stream", each(cases.Streams(dir), streamDecoding, jsonLibraries)),
		suite("stream-encode", "a new Encoder for each stream", each(cases.Streams(dir), streamEncoding, jsonLibraries)),
		suite("options", "matching options against sonic's ConfigDefault",
			bothWays(typed, machFast, std.as(harness.Shown), sonicDefault, sonicShared)),
		suite("unseen", "shapes that nothing is tuned to", bothWays(cases.Unseen(), everyone...)),
		gobSuite(dir),
		protobufSuite(dir),
	}, astSuites(dir), binarySuites(dir))
}

func suite(name, about string, lists ...[]harness.Case) harness.Suite {
	return harness.Suite{Name: name, About: about, Baseline: std.name, Cases: slices.Concat(lists...)}
}

// A job turns the data of a case into an entrant for each library that can do it.
type job[Data any] func(Data, []library) ([]harness.Entrant, error)

// each returns a case for each of list, in which the libraries do the job.
func each[Data any](list []cases.Named[Data], do job[Data], libraries []library) (made []harness.Case) {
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

// enter collects the libraries' entrants. A library that sits out returns nil.
func enter(libraries []library, entrant func(library) *harness.Entrant) (entrants []harness.Entrant) {
	for _, l := range libraries {
		if e := entrant(l); e != nil {
			entrants = append(entrants, *e)
		}
	}
	return entrants
}

func bothWays(list []cases.Case, libraries ...library) []harness.Case {
	return slices.Concat(
		grouped("decode", each(list, decoding, libraries)),
		grouped("encode", each(list, encoding, libraries)))
}

func grouped(group string, list []harness.Case) []harness.Case {
	for i := range list {
		list[i].Group = group
	}
	return list
}

func weighted(weight harness.Weight, list []harness.Case) []harness.Case {
	for i := range list {
		list[i].Weight = weight
	}
	return list
}
