package testkit

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// File is one file of the public test data.
type File struct {
	Name string // without its directory, or a final ".gz"
	Data []byte // decompressed
}

// Files reads the files of ../shared/testdata, beside the module, that match a
// slash-separated glob. Where there are none the test is skipped, or fails if
// CI is set.
func Files(t testing.TB, glob string) []File {
	t.Helper()
	pattern := filepath.Join(moduleRoot(t), "..", "shared", "testdata", filepath.FromSlash(glob))
	paths, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	if len(paths) == 0 {
		if os.Getenv("CI") != "" {
			t.Fatalf("no test data matches %s", pattern)
		}
		t.Skipf("no test data matches %s", pattern)
	}
	files := make([]File, len(paths))
	for i, path := range paths {
		if files[i], err = readFile(path); err != nil {
			t.Fatalf("reading %s: %v", path, err)
		}
	}
	return files
}

// Corpus reads the real JSON documents.
func Corpus(t testing.TB) []File {
	t.Helper()
	return Files(t, "corpus/*.json.gz")
}

func readFile(path string) (File, error) {
	name, compressed := strings.CutSuffix(filepath.Base(path), ".gz")
	data, err := os.ReadFile(path)
	if err != nil || !compressed {
		return File{name, data}, err
	}
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return File{}, err
	}
	data, err = io.ReadAll(r)
	return File{name, data}, err
}

// moduleRoot finds the directory above the test's own that holds this package.
// Looking for go.mod would stop at a nested module.
func moduleRoot(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		_, err := os.Stat(filepath.Join(dir, "internal", "testkit"))
		parent := filepath.Dir(dir)
		if err == nil || parent == dir {
			return dir
		}
		dir = parent
	}
}
