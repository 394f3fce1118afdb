package suites

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	vmihailenco "github.com/vmihailenco/msgpack/v5"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
	"github.com/mach/mach/msgpack"
)

// binaryCornerSuites look for gaps in kspack and MessagePack, beyond the cases of the means.
func binaryCornerSuites() []harness.Suite {
	peer := entrants.Get(entrants.Msgpack, "vmihailenco")
	peers := []entrants.Library{peer, entrants.Get(entrants.Msgpack, "shamaton")}
	corners := func(format string, own []cases.Case, further ...harness.Case) harness.Suite {
		libraries := append([]entrants.Library{entrants.Get(format, entrants.Mach)}, peers...)
		s := suite(format+"-corners", "shapes away from the common case, against the reflection peers",
			bothWays(slices.Concat(cases.BinaryCorners(), own), libraries...), further)
		s.Baseline = peer.Name
		return s
	}
	subject := entrants.Get(entrants.Msgpack, entrants.Mach)
	subject.NewDecoder = func(r io.Reader) entrants.Decoder { return msgpack.NewDecoder(r) }
	peer.NewDecoder = func(r io.Reader) entrants.Decoder { return vmihailenco.NewDecoder(r) }
	pair, small := []entrants.Library{subject, peer}, cases.Pick(cases.BinaryCorners(), "lone-float", "one-entry")
	return []harness.Suite{
		corners(entrants.Msgpack, cases.MsgpackCorners(), slices.Concat(
			jobs.Grouped("stream-of-1", jobs.Each(small, decodingRepeats(1), pair)),
			jobs.Grouped("stream-of-20", jobs.Each(small, decodingRepeats(20), pair)),
			jobs.Grouped("cut-short", jobs.Each(small, refusingCutInput, pair)))...),
		corners(entrants.KSPack, cases.KSPackCorners()),
	}
}

// decodingRepeats is the job of making a Decoder and reading a value count times.
func decodingRepeats(count int) jobs.Job[cases.Specimen] {
	return func(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
		one, err := libraries[0].Marshal(s.Value)
		stream, in := bytes.Repeat(one, count), new(body)
		return jobs.Enter(libraries, func(l entrants.Library) *harness.Entrant {
			target, reset := s.Target()
			read := func() (err error) {
				in.text.Reset(stream)
				d := l.NewDecoder(in)
				for i := 0; i < count && err == nil; i++ {
					reset()
					err = d.Decode(target)
				}
				return err
			}
			return l.Entrant(jobs.Repeating(read), func() error { return errors.Join(read(), jobs.Equivalent(target, s.Value)) })
		}), err
	}
}

// refusingCutInput is the job of Unmarshal on a value that lacks its last byte.
func refusingCutInput(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	whole, err := libraries[0].Marshal(s.Value)
	return jobs.Enter(libraries, func(l entrants.Library) *harness.Entrant {
		target, reset := s.Target()
		refuse := func() error {
			if reset(); l.Unmarshal(whole[:len(whole)-1], target) == nil {
				return fmt.Errorf("no error for %d of %d bytes", len(whole)-1, len(whole))
			}
			return nil
		}
		return l.Entrant(jobs.Repeating(refuse), refuse)
	}), err
}
