package protoenc

import (
	"testing"
	"weak"

	"github.com/mach/mach/internal/jit/ir"
	"github.com/mach/mach/internal/protoplan"
	pb "github.com/mach/mach/internal/prototest"
	"github.com/mach/mach/internal/testkit"
)

// handOvers returns a chain of messages that ends in siblings, each with a part for
// the official runtime.
func handOvers(depth, siblings int) (root *pb.Edition, chain []weak.Pointer[pb.Edition]) {
	root = new(pb.Edition)
	for range siblings {
		root.DelimitedList = append(root.DelimitedList, &pb.Edition{Lazy: new(pb.Lazy)})
	}
	for range depth {
		chain = append(chain, weak.Make(root))
		root = &pb.Edition{Delimited: root}
	}
	return root, chain
}

func TestOpenMessagesArePinnedOnce(t *testing.T) {
	testkit.NeedGenerated(t)
	const depth, siblings = 100, 5
	root, chain := handOvers(depth, siblings)
	message, p := protoplan.Of(root)
	e := machines.New().(*machine)
	e.Begin(0, p, 0)
	e.Regs[ir.Cursor], e.Regs[ir.Limit] = e.end, e.end-stride
	visits, served := 0, 0
	for s := (*site)(e.Run(entry(message, false))); s != nil; s = (*site)(e.Run(s.Retry)) {
		handsOver := s.message != nil && !s.message.Covered
		for level := e.Level(); handsOver && level > 0 && e.Frame(level).Slots[slotPins] == 0; level-- {
			visits++
		}
		if err := s.serve(e, s); err != nil {
			t.Fatal(err)
		}
		if !handsOver {
			continue
		}
		// User code may drop every reference between the open messages.
		served++
		root.Delimited = nil
		testkit.LiveHeap()
		for i, link := range chain {
			m := link.Value()
			if m == nil {
				t.Fatalf("message %d was collected after hand-over %d", i, served)
			}
			m.Delimited = nil
		}
	}
	if served != siblings || visits > depth+siblings {
		t.Errorf("%d hand-overs visited %d frames", served, visits)
	}
}
