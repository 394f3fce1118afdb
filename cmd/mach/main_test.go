package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/mach/mach/internal/testkit"
)

type result struct {
	stdout, stderr string
	status         int
}

// runFrom runs a command line, whose words are separated by spaces.
func runFrom(stdin io.Reader, line string) result {
	var stdout, stderr bytes.Buffer
	p := process{stdin: stdin, stdout: &stdout, stderr: &stderr}
	status := p.run(strings.Fields(line))
	return result{stdout.String(), stderr.String(), status}
}

func run(stdin, line string) result { return runFrom(strings.NewReader(stdin), line) }

// pipe runs command lines that must succeed, each on the output of the one before.
func pipe(t testing.TB, data string, lines ...string) string {
	t.Helper()
	for _, line := range lines {
		r := run(data, line)
		if r.status != statusOK || r.stderr != "" {
			t.Fatalf("mach %s of %s: status %d: %s", line, testkit.Clip(data), r.status, r.stderr)
		}
		data = r.stdout
	}
	return data
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if diff := testkit.DiffBytes([]byte(got), []byte(want)); diff != "" {
		t.Error(diff)
	}
}

func (r result) mustFail(t *testing.T, status int, message string) {
	t.Helper()
	if r.status != status || !strings.Contains(r.stderr, message) {
		t.Errorf("status %d and %q, want %d and %q", r.status, testkit.Clip(r.stderr), status, message)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inDirectory moves to a new directory that has the given names and contents.
func inDirectory(t testing.TB, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		check(t, os.WriteFile(name, []byte(content), 0o644))
	}
}

func contentOf(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	check(t, err)
	return string(data)
}

func TestCommandLines(t *testing.T) {
	inDirectory(t, map[string]string{"a.json": `{"a":[1]}`, "B.MSGPACK": "\x91\x01", "plain": "2", "-x.json": "3", "c.bin": "\x04"})
	for line, want := range map[string]string{
		"fmt a.json":                            "{\n  \"a\": [\n    1\n  ]\n}\n",
		"get /a/0 a.json":                       "1\n",
		"get /0 B.MSGPACK":                      "1\n",
		"fmt plain":                             "2\n",
		"fmt -- -x.json":                        "3\n",
		"fmt c.bin --from msgpack":              "4\n",
		"--from=msgpack fmt c.bin":              "4\n",
		"fmt":                                   "5\n",
		"fmt - -o -":                            "5\n",
		"convert --to json B.MSGPACK":           "[1]\n",
		"convert a.json --to msgpack":           "\x81\xa1a\x91\x01",
		"get --from json /a/0 a.json -o=-":      "1\n",
		"convert plain --from msgpack -to json": "50\n",
		"--help":                                help,
		"help":                                  help,
		"get -h":                                help,
	} {
		t.Run(line, func(t *testing.T) { expect(t, pipe(t, "5", line), want) })
	}
}

func TestHelpExamples(t *testing.T) {
	const order = `{"items":[{"price":3}]}`
	inDirectory(t, map[string]string{"order.json": order, "orders.ndjson": order, "config.json": order, "order.msgpack": "\x80",
		"order.pb": "\x08\x01", "shop.binpb": descriptorSet(t)})
	_, examples, _ := strings.Cut(help, "Examples:\n")
	examples, _, _ = strings.Cut(examples, "\n\n")
	for example := range strings.Lines(strings.ReplaceAll(examples, "shop.Order", "mach.test.User")) {
		line, _, _ := strings.Cut(strings.TrimPrefix(example, "  mach "), "<")
		pipe(t, "\x80", line)
	}
	expect(t, pipe(t, "", "get /items/0/price order.kspack"), "3\n")
}

func TestBadUsage(t *testing.T) {
	inDirectory(t, map[string]string{"set.binpb": descriptorSet(t)})
	for line, message := range map[string]string{
		"":                      "give a command",
		"print":                 `unknown command "print"`,
		"fmt --pretty":          "not defined: -pretty",
		"fmt -o":                "needs an argument",
		"fmt -o=":               "name of a file is empty",
		"fmt --to msgpack":      "--to is for convert",
		"fmt a.mpk -o a.mpk":    "a.mpk is a name for msgpack",
		"get /a -o a.kspack":    "a.kspack is a name for kspack",
		"fmt a.json b.json":     "reads one file",
		"fmt a.yaml":            "a.yaml: unknown extension: give --from",
		"fmt --from yaml":       "give json, msgpack, kspack or proto",
		"convert a.json":        "needs --to",
		"convert -o a.txt":      "needs --to",
		"get":                   "needs a pointer",
		"get .a.b":              "not a JSON Pointer",
		"get /a~":               "not a JSON Pointer",
		"fmt a.pb":              "needs --descriptors",
		"fmt --delimited":       "need --from proto",
		"fmt --discard-unknown": "needs --from proto",
		"fmt a.pb --descriptors set.binpb --message User": `no such message: "User"`,
	} {
		t.Run(line, func(t *testing.T) { run("1", line).mustFail(t, statusUsage, message) })
	}
}

func TestUnreadableInput(t *testing.T) {
	inDirectory(t, map[string]string{"blank.json": " \r\n", "empty.msgpack": "", "empty.kspack": "", "a.proto": `syntax = "proto3";`})
	check(t, os.Mkdir("folder", 0o755))
	for line, message := range map[string]string{
		"fmt":               "standard input: the input is empty",
		"fmt blank.json":    "blank.json: the input is empty",
		"fmt empty.msgpack": "empty.msgpack: the input is empty",
		"fmt empty.kspack":  "empty.kspack: the input is empty",
		"fmt absent.json":   "mach: absent.json: ",
		"fmt folder":        "folder: ",
		"fmt --from proto --descriptors a.proto --message A": "a.proto: not a descriptor set",
	} {
		t.Run(line, func(t *testing.T) { run("", line).mustFail(t, statusFailed, message) })
	}
}

// sequences has the same two values in every format that can hold them.
func sequences(t *testing.T) map[string][2]string {
	inDirectory(t, map[string]string{"set.binpb": descriptorSet(t)})
	all := map[string][2]string{}
	for _, format := range []string{"json", "msgpack", "kspack", "proto --delimited" + userFlags} {
		all[format] = [2]string{pipe(t, `{"age":1}`, "convert --to "+format), pipe(t, `{"age":2}`, "convert --to "+format)}
	}
	return all
}

func TestValueOnPipeIsPrintedAtOnce(t *testing.T) {
	converse := func(t *testing.T, line string, values [2]string) {
		stdin, typed := io.Pipe()
		printed, stdout := io.Pipe()
		stuck := time.AfterFunc(time.Minute, func() { printed.CloseWithError(os.ErrDeadlineExceeded) })
		defer stuck.Stop()
		status := make(chan int, 1)
		go func() {
			status <- (&process{stdin: stdin, stdout: stdout, stderr: io.Discard}).run(strings.Fields(line))
		}()
		for i, want := range []string{"1\n", "2\n"} {
			_, err := io.WriteString(typed, values[i])
			check(t, err)
			got, err := bufio.NewReader(printed).ReadString('\n')
			check(t, err)
			expect(t, got, want)
		}
		if check(t, typed.Close()); <-status != statusOK {
			t.Error("the command failed")
		}
	}
	converse(t, "fmt", [2]string{"1\r\n", "2\n"}) // the first three bytes could be a byte order mark
	for format, values := range sequences(t) {
		converse(t, "get /age --from "+format, values)
	}
}

func TestSequenceInAnyPieces(t *testing.T) {
	for format, values := range sequences(t) {
		whole := values[0] + values[1]
		expect(t, runFrom(iotest.OneByteReader(strings.NewReader(whole)), "get /age --from "+format).stdout, "1\n2\n")

		r := run(whole[:len(whole)-2], "get /age --from "+format)
		r.mustFail(t, statusFailed, "the input ends within a")
		expect(t, r.stdout, "1\n")

		broken := io.MultiReader(strings.NewReader(whole), iotest.ErrReader(io.ErrClosedPipe))
		runFrom(broken, "fmt --from "+format).mustFail(t, statusFailed, io.ErrClosedPipe.Error())
	}
}

// endless repeats a text, and calls each before every read.
type endless struct {
	text string
	at   int
	each func(read int)
}

func (e *endless) Read(p []byte) (int, error) {
	e.each(e.at)
	n := copy(p, e.text[e.at%len(e.text):])
	e.at += n
	return n, nil
}

func TestSequenceIsNotKept(t *testing.T) {
	const total, allowed = 8 << 20, 2 << 20
	inDirectory(t, map[string]string{"set.binpb": descriptorSet(t)})
	for _, format := range []string{"json", "msgpack", "kspack", "proto --delimited" + userFlags} {
		value := pipe(t, `{"age":1,"name":"`+strings.Repeat("x", 30000)+`"}`, "convert --to "+format)
		count, before, grown := total/len(value), testkit.SettledHeap(), int64(0)
		in := &endless{text: value, each: func(read int) {
			if read == (count-1)*len(value) {
				grown = testkit.SettledHeap() - before
			}
		}}
		r := runFrom(io.LimitReader(in, int64(count*len(value))), "get /age --from "+format)
		if expect(t, r.stdout, strings.Repeat("1\n", count)); grown > allowed {
			t.Errorf("%s: the heap grew by %d bytes", format, grown)
		}
	}
}

func TestClosedOutputEndsTheRun(t *testing.T) {
	printed, stdout := io.Pipe()
	check(t, printed.Close())
	var stderr strings.Builder
	p := process{stdin: &endless{text: "[1]\n", each: func(int) {}}, stdout: stdout, stderr: &stderr}
	status := p.run([]string{"fmt"})
	result{stderr: stderr.String(), status: status}.mustFail(t, statusFailed, io.ErrClosedPipe.Error())
}
