package machine

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// Pin confines this process and its later children to the CPUs, and sets GOMAXPROCS
// to their number.
func Pin(cpus []int) error {
	var set unix.CPUSet
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	// Affinity belongs to a thread, and one not yet pinned may start another meanwhile.
	for pinned, found := map[int]bool{}, true; found; {
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		found = false
		for _, thread := range threads {
			if id, err := strconv.Atoi(thread.Name()); err == nil && !pinned[id] {
				pinned[id], found = true, true
				if err := unix.SchedSetaffinity(id, &set); err != nil && !errors.Is(err, unix.ESRCH) {
					return fmt.Errorf("cannot run on the CPUs %v: %w", cpus, err)
				}
			}
		}
	}
	granted := affinity()
	if len(granted) != set.Count() {
		return fmt.Errorf("of the CPUs %v, only %v can be used", cpus, granted)
	}
	runtime.GOMAXPROCS(len(granted))
	return nil
}

func affinity() (cpus []int) {
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) != nil {
		return nil
	}
	for cpu := range maxCPUs {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}
