package suites

import (
	"slices"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/cases/pb"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
)

func protobufSuite(dir cases.Testdata) harness.Suite {
	everyone := entrants.Of(entrants.Proto)
	s := suite("proto", "Protobuf against the official runtime and vtprotobuf",
		jobs.Grouped(jobs.Decode, jobs.Each(cases.Protobuf(dir), decodingBesidePooled, everyone)),
		jobs.Grouped(jobs.Encode, jobs.Each(cases.Protobuf(dir), inVariant(pb.Plain, jobs.Encoding), everyone)),
		jobs.Grouped("round-trip", jobs.Each([]cases.Named[cases.Encoded]{cases.ProtobufUser()},
			inVariant(pb.Plain, jobs.RoundTrip), []entrants.Library{entrants.Get(entrants.Proto, entrants.Mach), std})))
	s.Baseline = "official"
	return s
}

// inVariant does a job on a message in the Go types of a variant of package pb.
func inVariant(variant string, do jobs.Job[cases.Specimen]) jobs.Job[cases.Encoded] {
	return func(e cases.Encoded, libraries []entrants.Library) ([]harness.Entrant, error) {
		s, err := e.Specimen(variant)
		if err != nil {
			return nil, err
		}
		return do(s, libraries)
	}
}

func decodingBesidePooled(e cases.Encoded, libraries []entrants.Library) ([]harness.Entrant, error) {
	plain, err := inVariant(pb.Plain, jobs.Decoding)(e, libraries)
	if err != nil {
		return nil, err
	}
	pooled, err := inVariant(pb.Pooled, jobs.Decoding)(e, []entrants.Library{entrants.VTPooled})
	return slices.Concat(plain, pooled), err
}
