package protodec

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/mach/mach/internal/alloc"
	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/kernel"
	"github.com/mach/mach/internal/protoplan"
	pb "github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
)

// shortStride lets small messages show where the code can pause.
const shortStride = 1000

// longestRun decodes data with shared text, and returns the most bytes read between two exits.
func longestRun(t *testing.T, data []byte, m proto.Message) (longest int) {
	message, p := protoplan.Of(m)
	d := &machine{ShareInput: true, data: slices.Grow(data, kernel.Reach)}
	d.arena.Begin(len(data))
	d.Begin(0, p, protoplan.MaxDepth)
	d.Regs[ir.Cursor], d.Regs[ir.Limit] = alloc.AddressOf(d.data), alloc.AddressOf(d.data)+uintptr(len(data))
	for pc := entry(message, true); ; {
		from := d.Regs[ir.Cursor]
		d.pause = from + shortStride
		s := (*site)(d.Run(pc))
		longest = max(longest, int(d.Regs[ir.Cursor]-from))
		if s == nil {
			runtime.KeepAlive(m)
			return longest
		}
		if pc = s.Retry; !s.serve(d, s) {
			t.Fatal("generated code declined valid input")
		}
	}
}

func TestFieldsThatAllocateNothingStillPause(t *testing.T) {
	testkit.NeedGenerated(t)
	// Each level has a field after its submessage, which is read on the way out.
	deep := new(pb.Opaque)
	for range 2000 {
		deep = pb.Opaque_builder{OneOpaque: deep, Implicit: "sixteen letters."}.Build()
	}
	wide := &pb.Three{OneString: strings.Repeat("a", alloc.ChunkSize), OneBytes: make([]byte, alloc.ChunkSize)}
	for _, m := range []proto.Message{deep, wide} {
		data, _ := proto.Marshal(m)
		if got := longestRun(t, data, m.ProtoReflect().New().Interface()); got > shortStride+alloc.ChunkSize {
			t.Errorf("%T: read %d bytes without an exit", m, got)
		}
	}
}
