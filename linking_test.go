package mach_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFormatsDoNotLinkTheNetwork(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	output, err := exec.Command("go", "list", "-deps", "./json/...", "./proto", "./msgpack", "./kspack", "./gob").Output()
	if imports := strings.Fields(string(output)); err != nil || !slices.Contains(imports, "reflect") || slices.Contains(imports, "net") {
		t.Errorf("the formats import %v, %v", imports, err)
	}
}

func TestTheLinkerDropsUnusedMethods(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	program := filepath.Join(t.TempDir(), "linked")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "./testdata/linked").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	code, err := os.ReadFile(program)
	hasMain, hasUncalled := bytes.Contains(code, []byte("main.main")), bytes.Contains(code, []byte("main.value.Uncalled"))
	if err != nil || !hasMain || hasUncalled {
		t.Errorf("error %v; main is linked: %t; the method is linked: %t", err, hasMain, hasUncalled)
	}
}
