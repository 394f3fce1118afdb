// Command mach converts and prints JSON, MessagePack, kspack and Protobuf.
// Run it with --help, or see docs/command.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"time"

	"golang.org/x/term"

	"github.com/mach/mach/internal/transcode"
)

// The exit statuses.
const (
	statusOK = iota
	statusFailed
	statusUsage
)

// process is what the command sees of the world, apart from files.
type process struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	draft          draft
}

func main() {
	p := &process{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	signals := make(chan os.Signal, 1)
	for _, s := range endingSignals {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go p.dieOf(signals)
	os.Exit(p.run(os.Args[1:]))
}

// dieOf removes the draft on the first signal, and then lets that signal end the process:
// a shell stops its own loop only for a child that died so.
func (p *process) dieOf(signals <-chan os.Signal) {
	s := <-signals
	p.draft.discard()
	signal.Reset()
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(statusFailed)
}

// run carries out a command line and returns the exit status.
func (p *process) run(args []string) int {
	r, err := parseRequest(args)
	if err == nil {
		err = p.serve(r)
	} else if errors.Is(err, flag.ErrHelp) {
		_, err = io.WriteString(p.stdout, help)
	}
	if err == nil {
		return statusOK
	}
	status, advice := statusFailed, ""
	if _, ok := errors.AsType[usageError](err); ok {
		status, advice = statusUsage, "Run 'mach --help' for usage and examples.\n"
	}
	_, _ = fmt.Fprintf(p.stderr, "mach: %v\n%s", err, advice) // there is nowhere else to report to
	return status
}

func (p *process) serve(r *request) error {
	if r.descriptors != "" {
		set, err := os.ReadFile(r.descriptors)
		if err != nil {
			return named(r.descriptors, err)
		}
		if r.Schema, err = transcode.ParseSchema(set, r.message); errors.Is(err, transcode.ErrNoMessage) {
			return usagef("%s: %v", r.descriptors, err)
		} else if err != nil {
			return named(r.descriptors, err)
		}
	}
	in, name := p.stdin, "standard input"
	if r.input != standardStream {
		file, err := os.Open(r.input)
		if err != nil {
			return named(r.input, err)
		}
		defer func() { _ = file.Close() }() // it was only read
		in, name = file, r.input
	}
	return p.writeTo(r.output, func(out io.Writer) error {
		if file, ok := out.(*os.File); ok && r.To != transcode.JSON && term.IsTerminal(int(file.Fd())) {
			return usagef("%s is binary and is not written to a terminal: use -o FILE or a pipe", r.To)
		}
		if info := statOf(in); info != nil && info.Mode().IsRegular() && info.Size() > 0 && os.SameFile(info, statOf(out)) {
			return usagef("%s is also the output: use -o to replace it", name)
		}
		return r.Run(out, in, name)
	})
}

// statOf describes a stream that is a file, and else returns nil.
func statOf(stream any) fs.FileInfo {
	if file, ok := stream.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			return info
		}
	}
	return nil
}

// named words an error with the name that the user gave, and not that of a system call or a draft.
func named(name string, err error) error {
	switch e := err.(type) {
	case nil:
		return nil
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
