package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/claims"
	"github.com/mach/mach/bench/internal/concurrent"
	"github.com/mach/mach/bench/internal/load"
	"github.com/mach/mach/bench/internal/suites"
	"github.com/mach/mach/bench/internal/sweep"
	"github.com/mach/mach/bench/lab"
	"github.com/mach/mach/bench/recommend"
	"github.com/mach/mach/bench/report"
)

// A command is one use of machbench.
type command struct {
	name, operands, about string
	defaults              func(*harness.Options) // where they are not harness.Defaults
	// prepare defines the command's own flags.
	prepare func(*settings) measurement
}

type measurement func(ctx context.Context, operands []string) (report.Document, error)

var commands = []command{
	{name: "compare", operands: "[FILE...]", about: "measure every format on JSON or NDJSON files, or on built-in cases", prepare: comparing},
	{name: "recommend", operands: "[FILE...]", about: "name the format and library that suit the data and your needs", prepare: recommending},
	{name: "sweep", about: "vary generated data, and find where the cost of a byte changes", prepare: sweeping},
	{
		name: "concurrent", about: "measure round trips on 1 to 1,000 goroutines", prepare: concurrently,
		defaults: func(o *harness.Options) {
			o.SampleTime, o.GC, o.LiveHeap = 50*time.Millisecond, harness.GCDefault, 8<<20
		},
	},
	{
		name: "load", about: "drive an order service on loopback over HTTP and gRPC, and find the knee in P99", prepare: loading,
		defaults: func(o *harness.Options) { o.Rounds, o.SampleTime, o.GC = 4, 250*time.Millisecond, harness.GCDefault },
	},
	{name: "claims", about: "measure the speed-ups that other libraries have published", prepare: claiming},
	{
		name: "suite", operands: "NAME...", about: "run the suites behind mach's published figures", prepare: suite,
		defaults: func(o *harness.Options) { o.Rounds = 5 },
	},
}

func comparing(s *settings) measurement {
	choose := dataFlag(s, "profile,logs,config,floats,twitter,github")
	return func(ctx context.Context, files []string) (report.Document, error) {
		data, err := choose(files)
		if err != nil {
			return report.Document{}, err
		}
		return lab.Compare(ctx, s.Options, data...)
	}
}

// dataFlag defines -data. Its function returns the files, if any, and else the cases named.
func dataFlag(s *settings, standard string) func(files []string) ([]lab.Data, error) {
	var known []string
	for _, d := range lab.BuiltIn("") {
		known = append(known, d.Name)
	}
	names := s.flags.String("data", standard, "without files, this `list` of built-in cases: "+strings.Join(known, ", ")+"; or all")
	return func(files []string) (data []lab.Data, failures error) {
		for _, path := range files {
			d, err := lab.File(path)
			data, failures = append(data, d), errors.Join(failures, err)
		}
		if len(files) > 0 {
			return data, failures
		}
		all := lab.BuiltIn(string(s.testdata))
		if *names == "all" {
			return all, nil
		}
		for name := range strings.SplitSeq(*names, ",") {
			i := slices.Index(known, name)
			if i < 0 {
				return nil, fmt.Errorf("no built-in case %q: there are %s", name, strings.Join(known, ", "))
			}
			data = append(data, all[i])
		}
		return data, nil
	}
}

func recommending(s *settings) measurement {
	choose := dataFlag(s, "profile")
	var needs recommend.Needs
	s.flags.BoolVar(&needs.OtherLanguages, "languages", false, "programs in other languages must read the data")
	s.flags.BoolVar(&needs.Readable, "readable", false, "people must be able to read the data")
	s.flags.StringVar((*string)(&needs.Schema), "schema", "allowed", "a schema or generated code is `none`, allowed or required")
	s.flags.StringVar((*string)(&needs.Evolution), "evolution", "add", "old data must be read after you `add` and remove fields, or also rename them")
	s.flags.StringVar((*string)(&needs.Goal), "goal", "speed", "what matters most: `speed` or size")
	from := s.flags.String("from", "", "measure nothing, and use the JSON `file` that compare wrote")
	return func(ctx context.Context, files []string) (measured report.Document, err error) {
		if err := needs.Validate(); err != nil {
			return measured, err
		}
		if *from == "" {
			var data []lab.Data
			if data, err = choose(files); err == nil {
				measured, err = lab.CompareTyped(ctx, s.Options, data...)
			}
		} else if len(files) > 0 {
			return measured, errors.New("give -from or files, not both")
		} else if measured, err = recommend.Read(*from); err != nil {
			return report.Document{}, err
		}
		document, adviceErr := recommend.From(measured, needs)
		return document, errors.Join(err, adviceErr)
	}
}

func sweeping(s *settings) measurement {
	o := sweep.Defaults()
	s.flags.Uint64Var(&o.Seed, "seed", o.Seed, "of the generated data")
	parts := s.flags.String("vary", strings.Join(o.Parts, ","), "`list` of what to vary; covering is a sample in which every two levels meet")
	kinds := s.flags.String("kinds", strings.Join(o.Kinds, ","), "`list` of the kinds that fields have in turn")
	return func(ctx context.Context, _ []string) (report.Document, error) {
		o.Parts, o.Kinds = strings.Split(*parts, ","), strings.Split(*kinds, ",")
		return sweep.Run(ctx, s.Options, o)
	}
}

func concurrently(s *settings) measurement {
	// Handing a value over a channel needs its static type.
	runs := map[string]func(context.Context, harness.Options, cases.Case, []int) (report.Document, error){
		"profile": concurrent.Run[cases.Profile], "logs": concurrent.Run[cases.Events],
		"config": concurrent.Run[cases.Configuration], "floats": concurrent.Run[cases.Result],
	}
	const known = "profile, logs, config or floats"
	name := s.flags.String("data", "profile", "the built-in `case`: "+known)
	list := s.flags.String("goroutines", "1,10,100,1000", "`list` of the numbers of goroutines")
	return func(ctx context.Context, _ []string) (report.Document, error) {
		var counts []int
		for text := range strings.SplitSeq(*list, ",") {
			n, err := strconv.Atoi(text)
			if err != nil {
				return report.Document{}, fmt.Errorf("-goroutines: %q is not a number", text)
			}
			counts = append(counts, n)
		}
		if runs[*name] == nil {
			return report.Document{}, fmt.Errorf("the data is %s, not %q", known, *name)
		}
		return runs[*name](ctx, s.Options, cases.Pick(cases.Samples(), *name)[0], counts)
	}
}

func loading(s *settings) measurement {
	o := load.Defaults()
	s.flags.IntVar(&o.Items, "items", o.Items, "items of each order")
	s.flags.Float64Var(&o.Rate, "rate", o.Rate, "requests a second of the first step")
	s.flags.Float64Var(&o.Step, "step", o.Step, "`factor` from one rate to the next")
	s.flags.Float64Var(&o.MaxRate, "max-rate", o.MaxRate, "the highest rate to try")
	s.flags.IntVar(&o.Connections, "connections", o.Connections, "the most requests under way")
	s.flags.DurationVar(&o.Latency, "latency", 0, fmt.Sprint("delay that each request asks for by X-Latency-Ms, up to ", load.MaxLatency))
	s.flags.Float64Var(&o.Errors, "errors", 0, "`share` of requests, from 0 to 1, that ask for a 503 by X-Resp-Type")
	return func(ctx context.Context, _ []string) (report.Document, error) { return load.Run(ctx, s.Options, o) }
}

func claiming(s *settings) measurement {
	return func(ctx context.Context, _ []string) (report.Document, error) {
		return claims.Run(ctx, s.Options, s.testdata)
	}
}

func suite(s *settings) measurement {
	return func(ctx context.Context, names []string) (report.Document, error) {
		if len(names) == 0 {
			return report.Document{}, fmt.Errorf("name a suite: %s, or all", strings.Join(suites.Names(), ", "))
		}
		return suites.Run(ctx, names, s.testdata, s.Options)
	}
}
