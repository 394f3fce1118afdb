package machine

import (
	"runtime"
	"slices"
	"testing"
)

func FuzzParseCPUs(f *testing.F) {
	for _, seed := range []string{"0-3,8\n", "", "-1", "3-1", "0-99999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		if cpus, err := ParseCPUs(list); err == nil && (len(cpus) == 0 || slices.Min(cpus) < 0 || slices.Max(cpus) >= maxCPUs) {
			t.Errorf("%q gives %v", list, cpus)
		}
	})
}

func TestParseCPUs(t *testing.T) {
	if got, err := ParseCPUs("0-2,8\n"); err != nil || !slices.Equal(got, []int{0, 1, 2, 8}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestPin(t *testing.T) {
	all := affinity()
	if all == nil {
		t.Skip("this system has no affinity")
	}
	defer func() {
		if err := Pin(all); err != nil {
			t.Error(err)
		}
	}()
	last := all[len(all)-1:]
	if err := Pin(last); err != nil || !slices.Equal(Describe().Affinity, last) || runtime.GOMAXPROCS(0) != 1 {
		t.Errorf("error %v, machine %+v", err, Describe())
	}
}
