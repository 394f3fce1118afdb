//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"
)

// A child is a server's process. It prints its address, then its CPU time for each
// line of input, and ends when its input does.
type child struct {
	address   string
	command   *exec.Cmd
	questions io.WriteCloser
	answers   io.Reader
}

func startServer(s service, mach bool) (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{command: exec.Command(self, "-serve", s.name, fmt.Sprint("-mach=", mach), fmt.Sprint("-live=", *liveMB), "-profiles", *profiles)}
	c.command.Stderr = os.Stderr
	if c.questions, err = c.command.StdinPipe(); err != nil {
		return nil, err
	}
	if c.answers, err = c.command.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := c.command.Start(); err != nil {
		return nil, err
	}
	if _, err := fmt.Fscanln(c.answers, &c.address); err != nil {
		return nil, errors.Join(err, c.stop())
	}
	return c, nil
}

func (c *child) cpu() (used time.Duration, err error) {
	if _, err = fmt.Fprintln(c.questions); err == nil {
		_, err = fmt.Fscanln(c.answers, &used)
	}
	return used, err
}

func (c *child) stop() error { return errors.Join(c.questions.Close(), c.command.Wait()) }

func beServer(s service) error {
	address, err := s.serve(*withMach)
	if err != nil {
		return err
	}
	if *profiles != "" {
		file, err := os.Create(filepath.Join(*profiles, fmt.Sprintf("%s-mach=%t.prof", url.PathEscape(s.name), *withMach)))
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	fmt.Println(address)
	for questions := bufio.NewScanner(os.Stdin); questions.Scan(); {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			return err
		}
		fmt.Println(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return nil
}

// liveHeap returns memory that, while it is kept, has the collector run as seldom as in
// a service with that much state. It touches as much again for garbage, as a long run would.
func liveHeap(size int) []byte {
	live := make([]byte, size)
	runtime.KeepAlive(bytes.Repeat([]byte{1}, size))
	runtime.GC()
	return live
}
