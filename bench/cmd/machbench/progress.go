package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/mach/mach/bench/report"
)

// progress keeps to one line on a terminal, and elsewhere writes a line for each case.
type progress struct {
	w        io.Writer
	terminal bool
}

func newProgress(w io.Writer) progress {
	f, isFile := w.(*os.File)
	return progress{w, isFile && term.IsTerminal(int(f.Fd()))}
}

func (p progress) show(name string, done, total int) {
	format := "[%d/%d] %s\n"
	if p.terminal {
		format = "[%d/%d] %.65s"
	}
	p.clear()
	_, _ = fmt.Fprintf(p.w, format, done+1, total, report.Printable(name))
}

func (p progress) clear() {
	if p.terminal {
		_, _ = io.WriteString(p.w, "\r\x1b[K")
	}
}
