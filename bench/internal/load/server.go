// Package load drives a real order service, in a process of its own, at rising rates.
// The service listens on loopback only, and nothing else can be the target.
package load

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/internal/child"
)

// The headers, or gRPC metadata, with which a request asks for trouble.
const (
	latencyHeader = "X-Latency-Ms"
	typeHeader    = "X-Resp-Type"
	// MaxLatency caps the delay that a request can ask for.
	MaxLatency = time.Second
)

var errInjected = errors.New("the request asked for an error")

// inject obeys the headers. Any error but errInjected is the request's fault.
func inject(ctx context.Context, header func(name string) string) error {
	latency, kind := cmp.Or(header(latencyHeader), "0"), cmp.Or(header(typeHeader), "ok")
	milliseconds, err := strconv.ParseUint(latency, 10, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("%s must be a whole number of milliseconds, not %q", latencyHeader, latency)
	} else if kind != "ok" && kind != "error" {
		return fmt.Errorf("%s must be ok or error, not %q", typeHeader, kind)
	}
	if milliseconds > 0 {
		select {
		case <-time.After(time.Duration(min(milliseconds, uint64(MaxLatency.Milliseconds()))) * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if kind == "error" {
		return errInjected
	}
	return nil
}

// ports are where the service listens. A gRPC server has one codec, so there is one for each.
type ports struct {
	HTTP int
	GRPC map[string]int
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

var serverTask = child.Task[harness.Options, struct{}]{Variable: "MACHBENCH_SERVER", Do: serve}

// ServeChild must come first in a program that calls Run, which starts that program again.
func ServeChild() { serverTask.Serve() }

// serve writes its ports, and serves until its standard input ends. That happens
// also if the parent is killed.
func serve(ctx context.Context, method harness.Options) (done struct{}, err error) {
	defer method.PrepareHeap()()
	stopped := make(chan error, len(grpcCodecs)+2)
	start := func(serve func(net.Listener) error) int {
		listener, listenErr := net.Listen("tcp", loopback(0))
		if listenErr != nil {
			err = listenErr
			return 0
		}
		go func() { stopped <- serve(listener) }()
		return listener.Addr().(*net.TCPAddr).Port
	}
	p := ports{HTTP: start(newHTTPServer().Serve), GRPC: map[string]int{}}
	for _, c := range grpcCodecs {
		p.GRPC[c.name] = start(newGRPCServer(c.codec).Serve)
	}
	if err := cmp.Or(err, json.NewEncoder(os.Stdout).Encode(p)); err != nil {
		return done, err
	}
	go func() {
		_, err := io.Copy(io.Discard, os.Stdin)
		stopped <- err
	}()
	select {
	case err = <-stopped:
	case <-ctx.Done():
	}
	return done, err
}

// startServer returns once the service listens.
func startServer(method harness.Options) (p ports, stop func() error, err error) {
	command, err := serverTask.Command(context.Background(), method)
	if err != nil {
		return p, nil, err
	}
	command.Stderr = os.Stderr
	lifeline, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return p, nil, err
	} else if err := command.Start(); err != nil {
		return p, nil, err
	}
	stop = func() error { return errors.Join(lifeline.Close(), command.Wait()) }
	line, err := bufio.NewReader(out).ReadBytes('\n')
	if err := cmp.Or(err, json.Unmarshal(line, &p)); err != nil {
		return p, nil, errors.Join(fmt.Errorf("the service did not start: %w", err), stop())
	}
	return p, stop, nil
}
