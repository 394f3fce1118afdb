package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/cases"
	"github.com/mach/mach/bench/internal/machine"
	"github.com/mach/mach/bench/report"
)

// An output is a way to write results.
type output struct {
	name, extension string
	write           func(report.Document, io.Writer) error
}

var outputs = []output{
	{"text", ".txt", report.Document.Text},
	{"markdown", ".md", report.Document.Markdown},
	{"json", ".json", report.Document.JSON},
	{"benchstat", ".bench", report.Document.Benchstat},
	{"html", ".html", report.Document.HTML},
	{"svg", ".svg", report.Document.SVG},
}

// A file is where an output goes.
type file struct {
	path string
	output
}

// settings are the flags that every command has.
type settings struct {
	harness.Options
	flags    *flag.FlagSet
	testdata cases.Testdata
	procs    int
	cpus     []int
	shown    output
	files    []file
	quiet    bool
	progress progress
}

func newSettings(c command, stderr io.Writer) *settings {
	s := &settings{Options: harness.Defaults(), flags: flag.NewFlagSet(c.name, flag.ContinueOnError), shown: outputs[0], progress: newProgress(stderr)}
	if c.defaults != nil {
		c.defaults(&s.Options)
	}
	f := s.flags
	f.SetOutput(io.Discard)
	pattern := func(name, usage string, into **regexp.Regexp) {
		f.Func(name, usage, func(text string) (err error) {
			*into, err = regexp.Compile(text)
			return err
		})
	}
	mebibytes := func(name, usage string, into *int64) {
		f.Func(name, fmt.Sprintf("%s (default %d)", usage, *into>>20), func(text string) error {
			n, err := strconv.ParseUint(text, 10, 20)
			*into = int64(n) << 20
			return err
		})
	}
	pattern("case", "run only the cases whose job/name matches `regexp`", &s.Cases)
	pattern("only", "run only the entrants whose name in the tables matches `regexp`", &s.Entrants)
	f.IntVar(&s.Rounds, "rounds", s.Rounds, "samples of each entrant; 4 can tell a difference, and 6 give an interval")
	f.DurationVar(&s.SampleTime, "time", s.SampleTime, "length of a sample")
	f.StringVar((*string)(&s.GC), "gc", string(s.GC), "the collector's `mode`: forced (between samples), default, or off (until -memlimit)")
	mebibytes("live", "`MiB` of heap that stay allocated", &s.LiveHeap)
	mebibytes("memlimit", "memory limit in `MiB` for -gc off", &s.MemoryLimit)
	f.IntVar(&s.procs, "procs", 0, "GOMAXPROCS")
	f.Func("cpus", "run on this `list` of CPUs, such as 0-3,8", func(text string) (err error) {
		s.cpus, err = machine.ParseCPUs(text)
		return err
	})
	f.Func("numa", "run on the CPUs of this NUMA `node`", func(text string) error {
		node, err := strconv.Atoi(text)
		if err == nil {
			s.cpus, err = machine.NodeCPUs(node)
		}
		return err
	})
	profiled := fmt.Sprintf(" of mach, or of -only, to `file` and measure nothing; each case runs for %d times -time", harness.ProfileSamples)
	f.StringVar(&s.CPUProfile, "cpuprofile", "", "write a CPU profile"+profiled)
	f.StringVar(&s.HeapProfile, "memprofile", "", "write a heap profile"+profiled)
	f.StringVar((*string)(&s.testdata), "testdata", "../../shared/testdata", "`directory` that holds corpus/, the public documents")
	f.Func("format", "`name` of what goes to standard output: text, markdown, json, benchstat, html or svg", func(name string) (err error) {
		s.shown, err = findOutput(name, func(o output) string { return o.name })
		return err
	})
	f.Func("o", "also write `file`, by its extension: .txt, .md, .json, .bench, .html or .svg; may be repeated", func(path string) error {
		o, err := findOutput(strings.ToLower(filepath.Ext(path)), func(o output) string { return o.extension })
		s.files = append(s.files, file{path, o})
		return err
	})
	f.BoolVar(&s.quiet, "q", false, "leave out the progress, and on standard output the machine and the legend")
	return s
}

func findOutput(want string, key func(output) string) (output, error) {
	var keys []string
	for _, o := range outputs {
		if keys = append(keys, key(o)); key(o) == want {
			return o, nil
		}
	}
	return output{}, fmt.Errorf("%q is not one of %s", want, strings.Join(keys, ", "))
}

// parse takes flags before, between and after the operands.
func (s *settings) parse(args []string) (operands []string, err error) {
	var literal []string
	if end := slices.Index(args, "--"); end >= 0 {
		args, literal = args[:end], args[end+1:]
	}
	for {
		if err := s.flags.Parse(args); err != nil || s.flags.NArg() == 0 {
			return append(operands, literal...), err
		}
		operands, args = append(operands, s.flags.Arg(0)), s.flags.Args()[1:]
	}
}

// apply places the process, and finds out before a long run whether it could be saved.
func (s *settings) apply(inputs []string) error {
	paths := []string{s.CPUProfile, s.HeapProfile}
	for _, f := range s.files {
		paths = append(paths, f.path)
	}
	for _, path := range paths {
		if err := checkOutput(path, inputs); err != nil {
			return err
		}
	}
	if s.cpus != nil {
		if err := machine.Pin(s.cpus); err != nil {
			return err
		}
	}
	if s.procs < 0 {
		return errors.New("-procs must be positive")
	}
	runtime.GOMAXPROCS(s.procs) // 0 leaves it
	if !s.quiet {
		s.Progress = s.progress.show
	}
	return nil
}

func checkOutput(path string, inputs []string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	existing, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, input := range inputs {
		if read, err := os.Stat(input); err == nil && os.SameFile(existing, read) {
			return fmt.Errorf("writing %s would destroy an input", path)
		}
	}
	return nil
}

func (s *settings) write(document report.Document, stdout io.Writer) (failures error) {
	for _, f := range s.files {
		var content bytes.Buffer
		err := f.write(document, &content)
		if err == nil {
			err = os.WriteFile(f.path, content.Bytes(), 0o666)
		}
		failures = errors.Join(failures, err)
	}
	if s.quiet {
		document.Legend = ""
	}
	return errors.Join(failures, s.shown.write(document, stdout))
}
