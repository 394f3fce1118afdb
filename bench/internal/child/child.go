// Package child runs a function in a new process of this program.
package child

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"time"
)

// A Task is a function that a child can run. Its request and reply travel as JSON.
type Task[Request, Reply any] struct {
	Variable string // of the environment; in the child it holds the request
	Do       func(context.Context, Request) (Reply, error)
}

// Serve must come first in a program that starts the task. In the task's child it
// does the task and exits.
func (t Task[Request, Reply]) Serve() {
	text, isChild := os.LookupEnv(t.Variable)
	if !isChild {
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var request Request
	err := errors.Join(os.Unsetenv(t.Variable), json.Unmarshal([]byte(text), &request))
	if err == nil {
		reply, doErr := t.Do(ctx, request)
		err = errors.Join(doErr, json.NewEncoder(os.Stdout).Encode(reply))
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Command returns the child, not yet started. The end of ctx interrupts it.
func (t Task[Request, Reply]) Command(ctx context.Context, request Request) (*exec.Cmd, error) {
	self, selfErr := os.Executable()
	text, err := json.Marshal(request)
	command := exec.CommandContext(ctx, self)
	command.Env = append(os.Environ(), t.Variable+"="+string(text), fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0)))
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, 5*time.Second
	return command, errors.Join(selfErr, err)
}

// Call does the task in a child that has these further NAME=value settings.
func (t Task[Request, Reply]) Call(ctx context.Context, request Request, env ...string) (reply Reply, err error) {
	command, err := t.Command(ctx, request)
	if err != nil {
		return reply, err
	}
	var complaint strings.Builder
	command.Env, command.Stderr = append(command.Env, env...), &complaint
	text, runErr := command.Output()
	err = json.Unmarshal(text, &reply)
	switch {
	case ctx.Err() != nil: // an interrupted child gives what it has, if anything
		return reply, nil
	case runErr != nil:
		return reply, fmt.Errorf("child process: %w: %s", runErr, strings.TrimSpace(complaint.String()))
	}
	return reply, err
}
