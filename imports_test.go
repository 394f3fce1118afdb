package mach_test

import (
	"os/exec"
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
