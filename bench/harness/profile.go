package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

// ProfileSamples is the time for which an entrant is profiled, in samples.
const ProfileSamples = 100

// profile runs the entrants that the options name, or else the subjects. The
// collector is not forced: it runs as it does in any program.
func profile(ctx context.Context, s Suite, o Options) (err error) {
	heapRate := runtime.MemProfileRate
	defer func() { runtime.MemProfileRate = heapRate }()
	runtime.MemProfileRate = 0 // what setting up allocates stays out of the profile
	var runs []func(n int) error
	for _, c := range o.Selected(s) {
		entrants, err := o.enter(s, c)
		for _, e := range entrants {
			if e.Run != nil && (e.Role == Subject || o.Entrants != nil) {
				runs, err = append(runs, e.Run), errors.Join(err, Recovering(func() error { return e.Run(1) }))
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.FullName(), err)
		}
	}
	if len(runs) == 0 {
		return errors.New("nothing to profile: no selected case is a loop of calls in this process")
	}
	if o.CPUProfile != "" {
		file, createErr := os.Create(o.CPUProfile)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	runtime.MemProfileRate = heapRate
	for _, run := range runs {
		for n, start := 1, time.Now(); time.Since(start) < ProfileSamples*o.SampleTime && ctx.Err() == nil; n += 1 + n/16 {
			if err := Recovering(func() error { return run(n) }); err != nil {
				return err
			}
		}
	}
	if o.HeapProfile == "" {
		return nil
	}
	file, err := os.Create(o.HeapProfile)
	if err != nil {
		return err
	}
	runtime.GC() // the profile holds only what a collection has seen
	return errors.Join(pprof.Lookup("allocs").WriteTo(file, 0), file.Close())
}
