//go:build unix

// Servicebench times servers on loopback with and without mach, and prints a table of
// requests per second and CPU time per request. Each server is a process of its own.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"time"
)

var (
	only     = flag.String("run", "", "time only the rows that match this `regexp`")
	rounds   = flag.Int("rounds", 9, "turns for each server")
	turn     = flag.Duration("turn", 250*time.Millisecond, "length of a turn")
	callers  = flag.Int("callers", 16, "requests in flight")
	liveMB   = flag.Int("live", 64, "MB of heap that each process keeps alive")
	profiles = flag.String("profiles", "", "`directory` for the servers' CPU profiles")

	serving  = flag.String("serve", "", "be the server of this `service`, as the program's own children are")
	withMach = flag.Bool("mach", false, "with -serve, use mach")
)

// A service answers an order with the same order and its total.
type service struct {
	name string
	// serve starts a server and returns its address.
	serve func(mach bool) (string, error)
	// dial returns a call that sends an order of about size bytes. It checks the first answer in full.
	dial func(address string, mach bool, size int) (call func() error, err error)
}

var errWrongAnswer = errors.New("the answer is wrong")

var services = []service{
	{"gin", serveGin, dialHTTP},
	{"net/http", serveHTTP, dialHTTP},
	{"gRPC", serveGRPC, dialGRPCWithBytes},
	{"gRPC, both ends", serveGRPC, dialGRPC},
}

func main() {
	flag.Parse()
	defer runtime.KeepAlive(liveHeap(*liveMB << 20))
	if err := run(); err != nil {
		log.Fatal("servicebench: ", err)
	}
}

func run() error {
	if i := slices.IndexFunc(services, func(s service) bool { return s.name == *serving }); i >= 0 {
		return beServer(services[i])
	}
	selected, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if *rounds < 1 || *callers < 1 || *turn <= 0 {
		return errors.New("-rounds, -callers and -turn must be positive")
	}
	fmt.Println("| Service | Requests/s before | After | Ratio | Server CPU per request before | After | Ratio |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- |")
	for _, s := range services {
		for _, kilobytes := range []int{1, 100} {
			if row := fmt.Sprintf("%s, %d KB", s.name, kilobytes); selected.MatchString(row) {
				if err := compare(row, s, kilobytes*1000); err != nil {
					return fmt.Errorf("%s: %w", row, err)
				}
			}
		}
	}
	return nil
}

// An entrant is a server, a client of it, and the figures of their turns.
type entrant struct {
	server        *child
	call          func() error
	rates, micros []float64
}

func compare(row string, s service, size int) (err error) {
	var before, after entrant
	entrants := []*entrant{&before, &after}
	for _, e := range entrants {
		if e.server, err = startServer(s, e == &after); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, e.server.stop()) }()
		if e.call, err = s.dial(e.server.address, e == &after, size); err != nil {
			return err
		}
		if _, err := load(e.call); err != nil { // opens connections, windows and pools
			return err
		}
	}
	for range *rounds {
		for _, e := range entrants {
			if err := e.takeTurn(); err != nil {
				return err
			}
		}
		slices.Reverse(entrants)
	}
	fmt.Printf("| %s | %.0f | %.0f | %.2fx | %.0f µs | %.0f µs | %.2fx |\n", row,
		median(before.rates), median(after.rates), median(after.rates)/median(before.rates),
		median(before.micros), median(after.micros), median(before.micros)/median(after.micros))
	return nil
}

func (e *entrant) takeTurn() error {
	cpuBefore, errBefore := e.server.cpu()
	start := time.Now()
	requests, err := load(e.call)
	elapsed := time.Since(start)
	cpuAfter, errAfter := e.server.cpu()
	e.rates = append(e.rates, float64(requests)/elapsed.Seconds())
	e.micros = append(e.micros, float64((cpuAfter-cpuBefore).Microseconds())/float64(requests))
	return errors.Join(errBefore, err, errAfter)
}

// load keeps all callers busy for one turn, and returns how many calls they made.
func load(call func() error) (requests int, err error) {
	var group sync.WaitGroup
	counts, failures := make([]int, *callers), make([]error, *callers)
	deadline := time.Now().Add(*turn)
	for i := range counts {
		group.Go(func() {
			for failures[i] == nil && time.Now().Before(deadline) {
				failures[i] = call()
				counts[i]++
			}
		})
	}
	group.Wait()
	for _, count := range counts {
		requests += count
	}
	return requests, errors.Join(failures...)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
