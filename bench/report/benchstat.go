package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/mach/mach/bench/harness"
)

// Benchstat writes a line for each sample, in Go's benchmark format. The names have
// the keys job, case, format and lib, for benchstat's -row, -col and -filter.
func (d Document) Benchstat(w io.Writer) error {
	m := d.Machine
	var line benchfmt.Result
	for _, setting := range [][2]string{
		{"goos", m.OS}, {"goarch", m.Arch}, {"cpu", m.CPU}, {"governor", m.Governor}, {"gc", string(d.Method.GC)},
	} {
		line.Config = append(line.Config, benchfmt.Config{Key: setting[0], Value: []byte(setting[1]), File: true})
	}
	// As settings these would keep benchstat from comparing runs across an upgrade.
	if _, err := fmt.Fprintf(w, "# %s\n", strings.Join(append([]string{m.Go}, d.Versions()...), "\n# ")); err != nil {
		return err
	}
	writer := benchfmt.NewWriter(w)
	for _, r := range d.Reports {
		for _, row := range r.Rows {
			for _, e := range row.Results {
				line.Name, line.Iters = fmt.Appendf(nil, "%s-%d", benchmarkName(r, row, e), m.GOMAXPROCS), 1
				for _, s := range e.Samples {
					line.Values = benchmarkValues(r.Unit, s, e.Size)
					if err := writer.Write(&line); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func benchmarkName(r harness.Report, row harness.Row, e harness.Result) string {
	name := "Mach"
	parts := [][2]string{{"suite", r.Name}, {"job", row.Group}, {"case", row.Name}, {"format", e.Format}, {"lib", e.Name}}
	if e.Outcome != harness.Sound {
		parts = append(parts, [2]string{"outcome", string(e.Outcome)})
	}
	for _, part := range parts {
		if part[1] != "" {
			name += "/" + part[0] + "=" + strings.Join(strings.Fields(strings.ReplaceAll(Printable(part[1]), "/", " ")), "_")
		}
	}
	return name
}

func benchmarkValues(unit string, s harness.Sample, size float64) []benchfmt.Value {
	values := []benchfmt.Value{{Value: s.Nanoseconds, Unit: cmp.Or(unit, "ns/op")}}
	if unit == "" {
		values = append(values, benchfmt.Value{Value: s.Bytes, Unit: "B/op"}, benchfmt.Value{Value: s.Allocs, Unit: "allocs/op"})
	}
	if size > 0 {
		values = append(values, benchfmt.Value{Value: size, Unit: "encoded-B"})
	}
	if size > 0 && unit == "" {
		values = append(values, benchfmt.Value{Value: Throughput(size, s.Nanoseconds), Unit: "MB/s"})
	}
	for _, extra := range slices.Sorted(maps.Keys(s.Extra)) {
		values = append(values, benchfmt.Value{Value: s.Extra[extra], Unit: extra})
	}
	return values
}

// Throughput returns MB/s.
func Throughput(bytes, nanoseconds float64) float64 { return bytes / nanoseconds * 1e3 }
