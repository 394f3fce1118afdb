package kernel

import (
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/mach/mach/internal/jit"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/testkit"
)

// harness runs one kernel on a buffer of its own.
type harness struct {
	jit.Machine
	zones  Zones
	buffer [4096]byte

	t            *testing.T
	thunk        jit.Routine
	runs, misses int
}

var harnessZones = ir.At(ir.State, unsafe.Offsetof(harness{}.zones))

// newHarness loads a kernel that ends in Succeed or Fail.
func newHarness(t *testing.T, kernel func(*ir.Builder)) *harness {
	testkit.NeedGenerated(t)
	h := &harness{t: t}
	if !jit.Kernels(t.Name(), func(e *jit.Emitter) {
		start := e.Here()
		kernel(e.Builder)
		e.Thunk(&h.thunk, start)
	}) {
		t.Fatal("the kernel was not loaded")
	}
	return h
}

// declining makes a whole kernel of code that declines by jumping to a label.
func declining(body func(b *ir.Builder, decline ir.Label)) func(*ir.Builder) {
	return func(b *ir.Builder) {
		body(b, b.Cold(b.Fail))
		b.Succeed()
	}
}

// address is for memory on the heap that the caller keeps alive.
func address[T any](p *T) uint64 { return uint64(ir.Addr(p)) }

const (
	margin   = 64
	filler   = 0xA5
	preserve = 0x5EED
)

// run calls the kernel with Cursor at text, and returns the bytes that Cursor passed.
// Nothing may be written before Cursor, or more than Reach bytes after those bytes.
func (h *harness) run(text string, a, b uint64) (passed string, ok bool) {
	h.t.Helper()
	used := h.buffer[:min(len(h.buffer), 4*margin+3*len(text))]
	for i := range used {
		used[i] = filler
	}
	copy(used[margin:], text)
	start := uintptr(address(&used[margin]))
	h.Regs[ir.Cursor], h.Regs[ir.A], h.Regs[ir.B] = start, uintptr(a), uintptr(b)
	h.Regs[ir.Limit], h.Regs[ir.Frame] = start+uintptr(len(text)), preserve
	ok = h.Try(h.thunk)
	n := int(h.Regs[ir.Cursor] - start)
	if h.runs++; !ok {
		h.misses++
	}
	if h.Regs[ir.Limit] != start+uintptr(len(text)) || h.Regs[ir.Frame] != preserve {
		h.t.Fatalf("%q, %#x: Limit or Frame changed", text, a)
	}
	for i, c := range used {
		if c != filler && (i < margin || i >= margin+max(len(text), n+Reach)) {
			h.t.Fatalf("%q, %#x: wrote at Cursor%+d", text, a, i-margin)
		}
	}
	return string(h.buffer[margin:][:n]), ok
}

// scalar is run for a kernel that must leave Cursor alone when it declines.
func (h *harness) scalar(text string, a, b uint64) (passed string, ok bool) {
	h.t.Helper()
	if passed, ok = h.run(text, a, b); !ok && passed != "" {
		h.t.Fatalf("%q, %#x: declined after passing %q", text, a, passed)
	}
	return passed, ok
}

// ordinary calls try many times, and fails if more than share of the runs decline.
func (h *harness) ordinary(name string, share float64, try func(*rand.Rand)) {
	h.t.Helper()
	h.runs, h.misses = 0, 0
	repeat(try)
	h.t.Logf("%s: declined %d of %d", name, h.misses, h.runs)
	if float64(h.misses) > share*float64(h.runs) {
		h.t.Errorf("%s: declined %d of %d", name, h.misses, h.runs)
	}
}

func repeat(try func(*rand.Rand)) {
	r := rand.New(rand.NewPCG(3, 0))
	for range max(2000, testkit.Cases(30000)) {
		try(r)
	}
}

// mutate replaces, inserts or drops one byte of text.
func mutate(r *rand.Rand, text, alphabet string) string {
	i, c := r.IntN(len(text)), alphabet[r.IntN(len(alphabet)):][:1]
	return text[:i] + [...]string{c, c, c + text[i:i+1], ""}[r.IntN(4)] + text[i+1:]
}
