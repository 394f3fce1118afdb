// Machbench measures serialization formats and libraries on your data and your
// machine, and recommends one. Run it in the bench directory:
//
//	go run ./cmd/machbench compare sample.json
//
// docs/lab.md is its manual.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/mach/mach/bench/internal/load"
	"github.com/mach/mach/bench/internal/suites"
	"github.com/mach/mach/bench/report"
)

// The exit statuses.
const (
	succeeded   = 0
	failed      = 1
	misused     = 2
	interrupted = 130
)

func main() {
	serveChildren()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt does not wait for the results
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// serveChildren does not return in a process that a command has started.
func serveChildren() {
	suites.ServeChild()
	load.ServeChild()
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	i := slices.IndexFunc(commands, func(c command) bool { return len(args) > 0 && c.name == args[0] })
	if i < 0 {
		if len(args) == 1 && slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
			return say(stdout, succeeded, usage())
		}
		return say(stderr, misused, usage())
	}
	c := commands[i]
	s := newSettings(c, stderr)
	measure := c.prepare(s)
	operands, err := s.parse(args[1:])
	if errors.Is(err, flag.ErrHelp) {
		s.flags.SetOutput(stdout)
		say(stdout, succeeded, fmt.Sprintf("usage: machbench %s [flags] %s\n\n%s\n", c.name, c.operands, c.about))
		s.flags.PrintDefaults()
		return succeeded
	} else if err == nil && c.operands == "" && len(operands) > 0 {
		err = fmt.Errorf("unexpected argument %q", operands[0])
	}
	if err != nil {
		return say(stderr, misused, fmt.Sprintf("machbench: %v (see machbench %s -h)", err, c.name))
	}
	if err = s.apply(operands); err == nil {
		var document report.Document
		document, err = measure(ctx, operands)
		document.Interrupted = document.Interrupted || ctx.Err() != nil
		s.progress.clear()
		if len(document.Reports) > 0 {
			err = errors.Join(err, s.write(document, stdout))
		} else if err == nil && ctx.Err() == nil && !s.Profiling() {
			err = errors.New(strings.Join(append(document.Notes, "nothing was measured: check -case and -only"), "\n"))
		}
	}
	switch {
	case err != nil:
		for line := range strings.SplitSeq(err.Error(), "\n") {
			say(stderr, failed, "machbench: "+report.Printable(line))
		}
		return failed
	case ctx.Err() != nil:
		return interrupted
	}
	return succeeded
}

// say writes a line and returns the status. There is nowhere to report that it could not.
func say(w io.Writer, status int, line string) int {
	_, _ = fmt.Fprintln(w, line)
	return status
}

func usage() string {
	text := "usage: machbench COMMAND [flags] [arguments]\n\n"
	for _, c := range commands {
		text += fmt.Sprintf("  %-11s %s\n", c.name, c.about)
	}
	return text + "\nmachbench COMMAND -h lists the flags of a command."
}
