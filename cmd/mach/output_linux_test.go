package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func expectFiles(t *testing.T, want string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	check(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	expect(t, strings.Join(names, " "), want)
}

func openFile(t *testing.T, name string, flag int) *os.File {
	file, err := os.OpenFile(name, flag, 0)
	check(t, err)
	t.Cleanup(func() { check(t, file.Close()) })
	return file
}

func runTo(stdout io.Writer, line string) result {
	var stderr strings.Builder
	status := (&process{stdin: strings.NewReader("1"), stdout: stdout, stderr: &stderr}).run(strings.Fields(line))
	return result{stderr: stderr.String(), status: status}
}

func TestOutputIsReplacedOnlyOnSuccess(t *testing.T) {
	inDirectory(t, map[string]string{"a.json": "[1]", "bad.json": "[1] [2"})
	for _, output := range []string{"a.json", "bad.json", "new.json"} {
		run("", "fmt bad.json -o "+output).mustFail(t, statusFailed, "bad.json:1:7: ")
	}
	run("1", "fmt -o absent/a.json").mustFail(t, statusFailed, "mach: absent/a.json: no such file")
	run("1", "fmt -o .").mustFail(t, statusFailed, "mach: .: is a directory")
	run("1", "fmt -o /dev/full").mustFail(t, statusFailed, "/dev/full: no space")
	expect(t, contentOf(t, "a.json")+contentOf(t, "bad.json"), "[1][1] [2")

	check(t, os.Chmod("a.json", 0o662))
	expect(t, pipe(t, "", "fmt a.json -o a.json"), "")
	expect(t, contentOf(t, "a.json"), "[\n  1\n]\n")
	info, err := os.Stat("a.json")
	if check(t, err); info.Mode() != 0o662 {
		t.Errorf("the mode became %v", info.Mode())
	}
	expectFiles(t, "a.json bad.json")
}

func TestOutputGoesThroughLinks(t *testing.T) {
	inDirectory(t, map[string]string{"old": "0"})
	check(t, os.MkdirAll("d/e", 0o755))
	for link, target := range map[string]string{"first": "d/second", "d/second": "../old", "e": "d/e", "dangling": "e/../new", "loop": "loop"} {
		check(t, os.Symlink(target, link))
	}
	for link, target := range map[string]string{"first": "old", "dangling": "d/new"} {
		pipe(t, "1", "fmt -o "+link)
		expect(t, contentOf(t, target), "1\n")
		if info, err := os.Lstat(link); err != nil || info.Mode().Type() != fs.ModeSymlink {
			t.Errorf("%s is no longer a link: %v", link, err)
		}
	}
	run("1", "fmt -o loop").mustFail(t, statusFailed, "loop: too many")
}

func TestOutputThatIsAlreadyOpen(t *testing.T) {
	inDirectory(t, map[string]string{"log": ""})
	log := openFile(t, "log", os.O_WRONLY)
	line := fmt.Sprintf("fmt -o /dev/fd/%d", log.Fd())
	runTo(log, line)
	runTo(log, "fmt")
	runTo(io.Discard, line)
	expect(t, contentOf(t, "log"), "1\n1\n1\n")
	runTo(log, "fmt log").mustFail(t, statusUsage, "log is also the output")

	check(t, unix.Mkfifo("fifo", 0o600))
	fifo := openFile(t, "fifo", os.O_RDONLY|unix.O_NONBLOCK)
	pipe(t, "2", "fmt -o fifo")
	got, err := io.ReadAll(fifo)
	check(t, err)
	expect(t, string(got), "2\n")
}

func TestInterruptLeavesNoDraft(t *testing.T) {
	inDirectory(t, map[string]string{"a.json": "0"})
	p := &process{stderr: io.Discard}
	p.stdin = io.LimitReader(&endless{text: "1\n", each: func(read int) {
		if read == 4 {
			p.draft.discard()
			expectFiles(t, "a.json")
		}
	}}, 8)
	if status := p.run([]string{"fmt", "-o", "a.json"}); status != statusFailed {
		t.Errorf("status %d", status)
	}
	expect(t, contentOf(t, "a.json"), "0")
}

func TestBinaryIsNotWrittenToATerminal(t *testing.T) {
	if _, err := os.Stat("/dev/ptmx"); err != nil {
		t.Skip(err)
	}
	terminal := openFile(t, "/dev/ptmx", os.O_RDWR|unix.O_NOCTTY)
	runTo(terminal, "convert --to msgpack").mustFail(t, statusUsage, "not written to a terminal")
	if r := runTo(terminal, "convert --to json"); r.status != statusOK {
		t.Error(r.stderr)
	}
}
