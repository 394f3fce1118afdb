package jit

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/mach/mach/internal/jit/ir"
)

// describe writes the debugging aids that the environment asks for.
func describe(name string, origin uintptr, p ir.Program, image ir.Image) {
	if path := os.Getenv("MACH_LISTING"); path != "" {
		appendFile(path, listing(name, origin, p, image))
	}
	if os.Getenv("MACH_PERFMAP") == "1" {
		// perf looks in /tmp whatever TMPDIR says.
		appendFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), perfMap(name, origin, p, image))
	}
}

// listing shows each operation beside its address and machine code.
func listing(name string, origin uintptr, p ir.Program, image ir.Image) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "\n== %s (%d bytes)\n", name, len(image.Bytes))
	for i, in := range p.Instrs {
		start, end := image.Instrs[i], image.Instrs[i+1]
		if start == end {
			fmt.Fprintln(&out, in)
		} else {
			fmt.Fprintf(&out, "    %x  %-52v %x\n", origin+uintptr(start), in, image.Bytes[start:end])
		}
	}
	return out.Bytes()
}

// perfMap names each routine of the program in the format of perf's JIT interface.
func perfMap(name string, origin uintptr, p ir.Program, image ir.Image) []byte {
	var out bytes.Buffer
	start, cold := 0, name+" (cold)"
	finish := func(end int) {
		if end > start {
			fmt.Fprintf(&out, "%x %x mach:%s\n", origin+uintptr(start), end-start, strings.ReplaceAll(name, "\n", " "))
		}
	}
	for i, in := range p.Instrs {
		if in.Op == ir.OpFunc {
			finish(image.Instrs[i])
			start, name = image.Instrs[i], in.Text
		} else if in.Op == ir.OpNote && in.Text == ir.ColdNote {
			finish(image.Instrs[i])
			start, name = image.Instrs[i], cold
		}
	}
	finish(image.Instrs[len(p.Instrs)])
	return out.Bytes()
}

func appendFile(path string, text []byte) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = f.Write(text)
		if closeErr := f.Close(); err == nil {
			err = closeErr
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "mach:", err)
	}
}
