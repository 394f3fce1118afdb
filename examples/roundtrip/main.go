// Command roundtrip decodes the JSON that the go command prints about a package,
// encodes it again, and compares both steps with encoding/json.
package main

import (
	"bytes"
	std "encoding/json"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"reflect"
	"time"

	"github.com/mach/mach"
	"github.com/mach/mach/json"
)

// Package is part of what "go list -json" prints.
type Package struct {
	ImportPath string
	Name       string
	Doc        string
	Standard   bool
	GoFiles    []string
	Imports    []string
	Deps       []string `json:",omitempty"`
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	input, err := exec.Command("go", "list", "-json", "net/http").Output()
	if err != nil {
		return fmt.Errorf("running go list: %w", err)
	}
	var ours, theirs Package
	if err := errors.Join(json.Unmarshal(input, &ours), std.Unmarshal(input, &theirs)); err != nil {
		return err
	}
	output, err := json.Marshal(&ours)
	expected, stdErr := std.Marshal(&theirs)
	if err := errors.Join(err, stdErr); err != nil {
		return err
	}
	if !reflect.DeepEqual(ours, theirs) || !bytes.Equal(output, expected) {
		return errors.New("the results differ from those of encoding/json")
	}

	fmt.Printf("%s has %d files and %d dependencies (%d bytes of JSON).\n", ours.ImportPath, len(ours.GoFiles), len(ours.Deps), len(input))
	fmt.Println("Values and bytes equal those of encoding/json. Engine:", mach.Engine())
	compare("Unmarshal", func() error { return json.Unmarshal(input, new(Package)) }, func() error { return std.Unmarshal(input, new(Package)) })
	compare("Marshal", func() error { _, err := json.Marshal(&ours); return err }, func() error { _, err := std.Marshal(&ours); return err })
	return nil
}

func compare(name string, ours, theirs func() error) {
	fmt.Printf("%-9s  mach %v, encoding/json %v\n", name, timeOf(ours), timeOf(theirs))
}

// timeOf gives a rough figure. The bench module measures with care.
func timeOf(call func() error) time.Duration {
	const calls = 2000
	start := time.Now()
	for range calls {
		if err := call(); err != nil {
			log.Fatal(err)
		}
	}
	return time.Since(start) / calls
}
