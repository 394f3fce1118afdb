// Package suites says which libraries do which jobs on which cases.
package suites

import (
	"slices"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
)

var (
	mach  = entrants.Get(entrants.JSON, entrants.Mach)
	std   = entrants.Get(entrants.JSON, entrants.Std)
	sonic = entrants.Get(entrants.JSON, "sonic")
)

// All returns every suite.
func All(dir cases.Testdata) []harness.Suite {
	typed := cases.Main(dir)
	var untyped []cases.Case
	for _, c := range typed {
		untyped = append(untyped, cases.Untyped(c))
	}
	everyone := entrants.Of(entrants.JSON)

	portable := suite("portable", "MACH_JIT=off against encoding/json", bothWays(typed, mach, std))
	portable.Env = []string{"MACH_JIT=off"}
	startup := suite("startup", "the first call in a new process", firstCalls(dir))
	startup.Baseline = sonic.Name

	return slices.Concat([]harness.Suite{
		suite("decode", "Unmarshal into structs",
			jobs.Each(typed, jobs.Decoding, everyone),
			weighted(harness.WorstOnly, jobs.Each(cases.DecodeVariations(), jobs.Decoding, everyone)),
			weighted(harness.Uncounted, jobs.Each([]cases.Case{cases.Delegating()}, jobs.Decoding, everyone))),
		suite("encode", "Marshal from structs",
			jobs.Each(typed, jobs.Encoding, everyone),
			weighted(harness.WorstOnly, jobs.Each(cases.EncodeVariations(), jobs.Encoding, everyone))),
		portable,
		startup,
		suite("any-decode", "Unmarshal into any", jobs.Each(untyped, decodingBesideRebuild, everyone)),
		suite("any-encode", "Marshal from any", jobs.Each(untyped, jobs.Encoding, everyone)),
		suite("text", "Valid, Compact and Indent",
			jobs.Grouped("valid", jobs.Each(typed, validating, everyone)),
			jobs.Grouped("compact", jobs.Each(typed, compacting, everyone)),
			jobs.Grouped("indent", jobs.Each(typed, indenting, everyone))),
		suite("stream-decode", "a new Decoder for each stream", jobs.Each(cases.Streams(dir), streamDecoding, everyone)),
		suite("stream-encode", "a new Encoder for each stream", jobs.Each(cases.Streams(dir), streamEncoding, everyone)),
		suite("options", "matching options against sonic's ConfigDefault",
			bothWays(typed, entrants.MachSharing, std.As(harness.Shown), entrants.Get(entrants.JSON, "sonic-default").As(harness.Peer), entrants.SonicSharing)),
		suite("unseen", "shapes that nothing is tuned to", bothWays(cases.Unseen(), everyone...)),
		gobSuite(dir),
		protobufSuite(dir),
		protobufCornersSuite(dir),
	}, wildSuites(), astSuites(dir), binarySuites(dir), binaryCornerSuites())
}

func suite(name, about string, lists ...[]harness.Case) harness.Suite {
	return harness.Suite{Name: name, About: about, Baseline: std.Name, Cases: slices.Concat(lists...)}
}

func bothWays(list []cases.Case, libraries ...entrants.Library) []harness.Case {
	return jobs.BothWays("", list, libraries)
}

func weighted(weight harness.Weight, list []harness.Case) []harness.Case {
	for i := range list {
		list[i].Weight = weight
	}
	return list
}
