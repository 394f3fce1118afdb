// Package machine records where a measurement was made, and places this process on
// CPUs. It changes no setting of the system.
package machine

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/mach/mach"
)

// A Machine is the hardware and software of a run.
type Machine struct {
	CPU        string            `json:"cpu"`
	Cores      int               `json:"cores"`
	Governor   string            `json:"governor"`
	Affinity   []int             `json:"affinity,omitempty"` // the CPUs that the process may use
	GOMAXPROCS int               `json:"gomaxprocs"`
	OS         string            `json:"os"`
	Arch       string            `json:"arch"`
	Go         string            `json:"go"`
	Engine     string            `json:"engine"`
	Libraries  map[string]string `json:"libraries"` // versions, by module path
}

// Describe returns this machine, with the versions of those modules that are linked.
func Describe(modules ...string) Machine {
	m := Machine{
		CPU: cmp.Or(cpuid.CPU.BrandName, "unknown"), Cores: runtime.NumCPU(), Governor: "unknown", Affinity: affinity(),
		GOMAXPROCS: runtime.GOMAXPROCS(0), OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version(),
		Engine: fmt.Sprint(mach.Engine()), Libraries: map[string]string{},
	}
	first := append(m.Affinity, 0)[0]
	if name, err := os.ReadFile(fmt.Sprintf("/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", first)); err == nil {
		m.Governor = strings.TrimSpace(string(name))
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return m
	}
	versions := map[string]string{}
	for _, module := range info.Deps {
		if versions[module.Path] = module.Version; module.Replace != nil {
			versions[module.Path] = module.Replace.Version + " " + module.Replace.Path
		}
	}
	for _, module := range modules {
		if version, linked := versions[module]; linked {
			m.Libraries[module] = strings.TrimSpace(version)
		}
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			m.Libraries[info.Main.Path] = setting.Value
		}
	}
	return m
}

// maxCPUs is the size of the kernel's default CPU set.
const maxCPUs = 1024

// ParseCPUs reads a list such as 0-3,8.
func ParseCPUs(list string) (cpus []int, err error) {
	for span := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(strings.TrimSpace(span), "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil || first > last || last >= maxCPUs {
			return nil, fmt.Errorf("%q is not a list of CPUs such as 0-3,8", list)
		}
		for cpu := first; cpu <= last; cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus, nil
}

// NodeCPUs returns the CPUs of a NUMA node.
func NodeCPUs(node int) ([]int, error) {
	list, err := os.ReadFile(fmt.Sprintf("/sys/devices/system/node/node%d/cpulist", node))
	if err != nil {
		return nil, fmt.Errorf("no NUMA node %d: %w", node, err)
	}
	return ParseCPUs(string(list))
}
