package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/mach/mach/bench/harness"
	"github.com/mach/mach/bench/report"
)

func TestMain(m *testing.M) {
	serveChildren()
	os.Exit(m.Run())
}

// brief makes a command take as little time as it can, without the public documents.
func brief(command string, args ...string) []string {
	return slices.Concat([]string{command, "-rounds=1", "-time=20us", "-gc=default", "-live=8", "-testdata=absent"}, args)
}

func mustRun(t *testing.T, command string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := run(t.Context(), brief(command, args...), &stdout, &stderr); status != succeeded {
		t.Fatalf("%s %q: status %d: %s", command, args, status, &stderr)
	}
	return stdout.String()
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return name
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func results(t *testing.T, text string) (document report.Document) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document
}

func TestEveryCommandWritesEveryOutput(t *testing.T) {
	for want, args := range map[string][]string{
		`(?s)bson/mongo.*json/simdjson.*twitter is left out`:       {"compare", "-data=profile,twitter"},
		`use JSON with .*\n(?s).*Not gob`:                          {"recommend", "-readable"},
		`(?s)== nulls.*enum against string.*seed 7`:                {"sweep", "-seed=7", "-vary=nulls,order,unknown,pairs", "-only=mach|goccy"},
		`(?s)reused/goroutines=50.*channel/by-pointer`:             {"concurrent", "-goroutines=1,50", "-time=1ms"},
		`(?s)org/grpc v.*== knees.*grpc/official.*rate=200.* 50% `: {"load", "-rate=200", "-max-rate=200", "-time=10ms", "-errors=.5", "-only=grpc|json/mach"},
		`Protobuf over encoding/json +15.00x +proto/off`:           {"claims", "-case=user|floats|400B|person"},
		`(?s)== portable.*decode/user.*== proto.*vtproto`:          {"suite", "portable", "proto", "-case=/user"},
	} {
		t.Run(args[0], func(t *testing.T) {
			t.Chdir(t.TempDir())
			text := mustRun(t, args[0], append(args[1:], "-o=r.json", "-o=r.bench", "-o=r.html", "-o=r.md")...)
			if !regexp.MustCompile(want).MatchString(text) {
				t.Errorf("no %s in\n%s", want, text)
			}
			document, samples := results(t, read(t, "r.json")), 0
			for _, r := range document.Reports {
				for _, row := range r.Rows {
					for _, e := range row.Results {
						if samples += len(e.Samples); e.Outcome != harness.Sound || e.Nanoseconds <= 0 {
							t.Errorf("%s: %+v", row.FullName(), e)
						}
					}
				}
			}
			for lines := benchfmt.NewReader(strings.NewReader(read(t, "r.bench")), ""); lines.Scan(); samples-- {
				if _, ok := lines.Result().(*benchfmt.Result); !ok {
					t.Error(lines.Result())
				}
			}
			if samples != 0 || document.Machine.Go == "" || !strings.Contains(read(t, "r.md"), "| --- |") {
				t.Errorf("%d samples are not in the benchstat text, or the machine or the Markdown is missing", samples)
			}
		})
	}
}

func TestNamesFromFilesStayText(t *testing.T) {
	t.Chdir(t.TempDir())
	name := write(t, "<b>&|.json", `{"<script>\u001b[2J,": 1}`)
	text := mustRun(t, "compare", name, "-o=r.html", "-o=r.md")
	page := read(t, "r.html")
	if strings.Contains(text, "\x1b") || strings.Contains(page, "<b>") || strings.Contains(page, "<script") || !strings.Contains(page, "&lt;script&gt;") {
		t.Errorf("markup came through:\n%s", text)
	}
	if markdown := read(t, "r.md"); !strings.Contains(markdown, `\<b\>\&\|.json`) {
		t.Errorf("the name is not escaped in\n%s", markdown)
	}
	sources := regexp.MustCompile(`src="([^"]*)"`).FindAllStringSubmatch(page, -1)
	if len(sources) != 2 {
		t.Fatalf("%d charts", len(sources))
	}
	for _, source := range sources {
		svg, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(html.UnescapeString(source[1]), "data:image/svg+xml;base64,"))
		if err != nil || xml.Unmarshal(svg, new(struct{})) != nil || !strings.Contains(string(svg), "&lt;b&gt;&amp;|.json") {
			t.Errorf("a chart is not inline, or not well formed, or lacks the name: %v", err)
		}
	}
}

func TestMachKeepsAwkwardFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, content := range []string{
		`null`, `"text"`, `[]`, `[1, "a", null, {"b": [1.5]}]`, `{"id": 1, "ID": 2}`, `{"": 1, "a,\"b": 2}`,
		`{"n": 123456789012345678901234567890}`, "{\"a\": null}\n{\"a\": 0, \"b\": []}\n",
	} {
		for _, row := range results(t, mustRun(t, "compare", "-format=json", write(t, "f.json", content))).Reports[0].Rows {
			for _, e := range row.Results {
				if e.Role == harness.Subject && e.Format != "gob" && e.Outcome != harness.Sound {
					t.Errorf("%s: %s: %s: %s", content, row.Group, e, e.Fault)
				}
			}
		}
	}
}

func TestRecommendFromSavedResults(t *testing.T) {
	t.Chdir(t.TempDir())
	mustRun(t, "compare", "-data=profile", "-case=typed", "-o=r.json", "-o=r.svg")
	if text := mustRun(t, "recommend", "-from=r.json", "-goal=size"); !strings.Contains(text, "use Protobuf with") {
		t.Errorf("got\n%s", text)
	}
}

func TestIndentationDoesNotCountAgainstJSON(t *testing.T) {
	t.Chdir(t.TempDir())
	text := mustRun(t, "compare", "-format=json", "-only=json/mach", write(t, "f.json", "{\n    \"a\": [\n        1\n    ]\n}\n"))
	for _, row := range results(t, text).Reports[0].Rows {
		if size := row.Results[0].Size; size != float64(len(`{"a":[1]}`)) {
			t.Errorf("%s works on %v bytes", row.Group, size)
		}
	}
}

func TestRoundedNumbersAreTold(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string]string{
		`{"id": 1234567890123456789}`: "The generic jobs round them",
		`["a", 1234567890123456789]`:  "large integers are rounded",
	} {
		compared := mustRun(t, "compare", "-only=mach", "-o=r.json", write(t, "f.json", content))
		if advice := mustRun(t, "recommend", "-from=r.json"); !strings.Contains(compared, want) || !strings.Contains(advice, want) {
			t.Errorf("%s: no %q in one of\n%s\n%s", content, want, compared, advice)
		}
	}
}

func TestProfiles(t *testing.T) {
	t.Chdir(t.TempDir())
	mustRun(t, "compare", "-data=profile", "-case=typed-decode", "-only=json/std", "-cpuprofile=cpu", "-memprofile=heap")
	const gzipMagic = "\x1f\x8b"
	if !strings.HasPrefix(read(t, "cpu"), gzipMagic) || !strings.HasPrefix(read(t, "heap"), gzipMagic) {
		t.Error("a profile is not in pprof's format")
	}
}

// interrupter is a standard error that interrupts the run as its third case starts.
type interrupter func()

func (i interrupter) Write(line []byte) (int, error) {
	if strings.HasPrefix(string(line), "[3/") {
		i()
	}
	return len(line), nil
}

func TestInterruptGivesTheResultsSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stdout strings.Builder
	status := run(ctx, brief("compare", "-format=json"), &stdout, interrupter(cancel))
	if d := results(t, stdout.String()); status != interrupted || !d.Interrupted || len(d.Reports[0].Rows) != 2 {
		t.Errorf("status %d, results %+v", status, d)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	good := write(t, "good.json", "1")
	for want, args := range map[string][]string{
		"open absent.json":             {"compare", "absent.json"},
		"bad.json:2:2: invalid":        {"compare", good, write(t, "bad.json", "[\n x]")},
		"would destroy an input":       {"compare", good, "-o=./good.json"},
		"given twice":                  {"compare", good, good},
		"cannot write":                 {"compare", "-o", filepath.Join("absent", "r.json")},
		`".pdf" is not one of`:         {"compare", "-o=r.pdf"},
		`no GC mode "x"`:               {"compare", "-gc=x"},
		"not a list of CPUs":           {"compare", "-cpus=2-1"},
		"nothing was measured":         {"compare", "-case=absent"},
		`cannot vary "x"`:              {"sweep", "-vary=x"},
		"number of goroutines":         {"concurrent", "-goroutines=0"},
		`unexpected argument "a-host"`: {"load", "a-host"},
		"up to 1s":                     {"load", "-latency=2s"},
		"no format meets":              {"recommend", "-readable", "-schema=required"},
		"good.json: ":                  {"recommend", "-from", good},
		"cut.json:2:2: ":               {"recommend", "-from", write(t, "cut.json", "{\n x")},
		`no suite "x"`:                 {"suite", "x"},
		"usage: machbench COMMAND":     {"x"},
	} {
		var stdout, stderr strings.Builder
		if status := run(t.Context(), brief(args[0], args[1:]...), &stdout, &stderr); status == succeeded || !strings.Contains(stderr.String(), want) {
			t.Errorf("%q: status %d and %q, want %q", args, status, &stderr, want)
		}
	}
}
