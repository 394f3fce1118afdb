package harness

import (
	"errors"
	"fmt"
	"io"
	"runtime/pprof"
	"time"
)

// Profile writes a CPU profile of the subject alone, running each selected case
// for about the given time. The collector runs as it does in any program.
func Profile(w io.Writer, s Suite, o Options, each time.Duration) error {
	defer holdLiveHeap()()
	var subjects []Entrant
	for _, c := range o.Selected(s) {
		entrants, err := c.Entrants()
		for _, e := range entrants {
			if e.Role == Subject && e.Run != nil {
				subjects, err = append(subjects, e), e.Check()
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.FullName(), err)
		}
	}
	if len(subjects) == 0 {
		return errors.New("nothing to profile: no selected case runs in this process")
	}
	if err := pprof.StartCPUProfile(w); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	for _, e := range subjects {
		for n, start := 1, time.Now(); time.Since(start) < each; n += 1 + n/16 {
			if err := e.Run(n); err != nil {
				return err
			}
		}
	}
	return nil
}
