package suites

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/entrants"
	"github.com/mach/mach/bench/internal/jobs"
)

// validating is the job of Valid.
func validating(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	text := s.JSON
	return jobs.Enter(libraries, func(l entrants.Library) *harness.Entrant {
		valid := l.Valid
		if valid == nil {
			return nil
		}
		run := func(n int) error {
			for range n {
				if !valid(text) {
					return errors.New("refused valid text")
				}
			}
			return nil
		}
		return l.Entrant(run, func() error {
			if whole := bytes.TrimSpace(text); valid(whole[:len(whole)-1]) {
				return errors.New("accepted truncated text")
			}
			return run(1)
		})
	}), nil
}

// A reformatter appends src to dst with other white space.
type reformatter = func(dst *bytes.Buffer, src []byte) error

// compacting is the job of Compact, on indented text.
func compacting(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	return reformatting(s.JSON, indenter(std), libraries, func(l entrants.Library) reformatter { return l.Compact })
}

// indenting is the job of Indent, on compact text.
func indenting(s cases.Specimen, libraries []entrants.Library) ([]harness.Entrant, error) {
	return reformatting(s.JSON, json.Compact, libraries, indenter)
}

func indenter(l entrants.Library) reformatter {
	indent := l.Indent
	if indent == nil {
		return nil
	}
	return func(dst *bytes.Buffer, src []byte) error { return indent(dst, src, "", "  ") }
}

// reformatting times a function of each library on prepared text, into a reused buffer.
func reformatting(text []byte, prepare reformatter, libraries []entrants.Library, function func(entrants.Library) reformatter) ([]harness.Entrant, error) {
	var src, want bytes.Buffer
	err := errors.Join(prepare(&src, text), function(std)(&want, src.Bytes()))
	var dst bytes.Buffer
	return jobs.Enter(libraries, func(l entrants.Library) *harness.Entrant {
		reformat := function(l)
		if reformat == nil {
			return nil
		}
		run := func(n int) error {
			for range n {
				dst.Reset()
				if err := reformat(&dst, src.Bytes()); err != nil {
					return err
				}
			}
			return nil
		}
		return l.Entrant(run, func() error { return errors.Join(run(1), jobs.SameBytes(dst.Bytes(), want.Bytes())) })
	}), err
}
